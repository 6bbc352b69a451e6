// How roles, modes and ids read on the page.

// The most important first, which is the reverse of a pack.
const ROLES = {
  key: "To change",
  added: "Added",
  frame: "Frames",
  trace: "Traces",
  changed: "Changed code",
  change: "Changes",
  caller: "Callers",
  dependency: "Dependencies",
  test: "Tests",
  companion: "Often changed too",
  candidate: "Also matching",
};

const SYMBOL_KINDS = ["class", "function", "variable"];

export const MODES = { full: "Full", skeleton: "Skeleton", list: "One line", excerpt: "Excerpt" };

/** The items by role, in the order of the list. */
export function grouped(items) {
  return [...new Set([...Object.keys(ROLES), ...items.map((item) => item.role)])]
    .map((role) => {
      const members = items.filter((item) => item.role === role);
      if (role === "key") members.reverse(); // a pack has the best last
      if (["key", "candidate"].includes(role))
        members.sort((a, b) => (b.probability ?? 1) - (a.probability ?? 1));
      const tokens = members.reduce((sum, item) => sum + item.tokens, 0);
      return { role, title: ROLES[role] ?? role, items: members, tokens };
    })
    .filter((group) => group.items.length);
}

export const inListOrder = (items) => grouped(items).flatMap((group) => group.items);

const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** The kind, path and name in an id, for code that is known by its id alone. */
export function parsed(id) {
  const [, kind, path, name] = id.match(/^(class|function|variable):(.*?):(.*)$/s) ?? [];
  if (kind) return { id, kind, path, name };
  const place = id.replace(/^file:/, "");
  return { id, kind: "file", path: place.replace(/:\d+-\d+$/, ""), name: place };
}

export function title(item) {
  if (item.id.startsWith("trace:")) return `Trace ${item.id.slice("trace:".length)}`;
  if (item.kind === "file") return fileName(item.id.replace(/^file:/, "")) || item.path;
  if (item.kind === "diff") return item.id === "diff:." ? "The work so far" : fileName(item.path);
  if (!SYMBOL_KINDS.includes(item.kind)) return item.name || item.id;
  return parsed(item.id).name; // with the suffix that tells overloads apart
}

/** `Class.` and `method(Type)`, so that the class can give way first where room is short. */
export function titleParts(item) {
  const text = title(item);
  const at = SYMBOL_KINDS.includes(item.kind) ? text.split("(")[0].lastIndexOf(".") + 1 : 0;
  return [text.slice(0, at), text.slice(at)];
}

/** With the folder, where the file's name alone says nothing. */
export const fileLabel = (path) =>
  path
    .split("/")
    .slice(/^(__init__|index|mod)\./.test(fileName(path)) ? -2 : -1)
    .join("/");

export const reasonsOf = (item) =>
  item.reasons.length || item.role !== "added" ? item.reasons : ["added by hand"];

export const percent = (probability) =>
  probability < 0.01 ? "<1%" : `${Math.min(Math.round(100 * probability), 99)}%`;

/** The end of a path says the most, and a long one does not fit. */
export function shortPath(path) {
  const parts = path.split("/");
  return parts.length > 3 ? `…/${parts.slice(-2).join("/")}` : path;
}

export const isCode = (item) => item.start_line > 0;
