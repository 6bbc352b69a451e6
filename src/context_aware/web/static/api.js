// Calls to the server. The address is relative, so it carries the token.

export const [NOT_FOUND, CONFLICT] = [404, 409];

const STOPPED =
  "The server does not answer. If it has stopped, run `context_aware review` and open its address.";

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export async function call(name, body = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    // Pasted text can hold half of a character, which JSON readers refuse.
    body: JSON.stringify(body, (_, value) => value?.toWellFormed?.() ?? value),
  }).catch(() => null);
  if (response?.ok) return response.json();
  const reason = await response?.json().then(
    (reply) => reply.error,
    () => null,
  );
  const message = reason ? sentence(reason) : STOPPED;
  throw Object.assign(new Error(message), { status: response?.status, isOffline: !reason });
}
