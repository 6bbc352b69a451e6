// What went wrong or needs a decision, above the items.

import { $, counted, fill, h, prose } from "./dom.js";
import { drop, follow } from "./editing.js";
import { parsed, title } from "./naming.js";
import { state, update, watch } from "./state.js";

const MOST_GONE = 3;

function message(kind, text, actions = {}) {
  const button = ([label, onclick]) =>
    h("button", { class: label === "Dismiss" ? "quiet once" : "once", onclick }, label);
  return (
    text &&
    h("p", { class: kind }, h("span", {}, prose(text)), Object.entries(actions).map(button))
  );
}

const without = (field, value) => update({ [field]: state[field].filter((one) => one !== value) });

function failure(each) {
  const dismiss = () => without("failures", each);
  const retry = () => {
    dismiss();
    each.retry();
  };
  const isHere = each.name === state.name;
  const text = `Not done${isHere ? "" : ` in ${each.name}`}: ${each.label}. ${each.reason}`;
  return message("error", text, { ...(isHere && { "Try again": retry }), Dismiss: dismiss });
}

function gone({ id, successor, is_guess, problem }) {
  const [old, now] = [parsed(id), parsed(successor)];
  const name = `\`${title(old)}\``;
  const remove = { Drop: () => drop(id) };
  if (problem) return message("warning", `${name} cannot be found: ${old.path} is ${problem}.`);
  if (!successor) return message("warning", `${name} is gone from ${old.path}.`, remove);
  const place = now.path === old.path ? "" : ` in ${now.path}`;
  const text = `${name} ${is_guess ? "is gone, and may now be" : "is now"} \`${title(now)}\`${place}.`;
  return message("warning", text, { "Use it": () => follow(id, successor), ...remove });
}

function aboutTheCode({ whereabouts, problems, gone: ids }) {
  const shown = whereabouts.slice(0, MOST_GONE);
  const more = ids.length - shown.length;
  const isExplained = (path) => shown.some((each) => each.problem && parsed(each.id).path === path);
  return [
    shown.map(gone),
    more > 0 && message("warning", `Also gone, and listed last: ${counted(more, "item")}.`),
    Object.entries(problems)
      .filter(([path]) => !isExplained(path))
      .map(([path, problem]) => message("warning", `${path} is ${problem}.`)),
  ];
}

function draw() {
  fill(
    $("messages"),
    message("error", state.offline),
    message("error", state.damage),
    state.error !== state.damage &&
      message("error", state.error, { Dismiss: () => update({ error: "" }) }),
    state.failures.map(failure),
    state.view && aboutTheCode(state.view),
    state.notices.map((each) =>
      message("notice", each.text, { ...each.actions, Dismiss: () => without("notices", each) }),
    ),
  );
}

export const startMessages = () =>
  watch(["error", "offline", "damage", "failures", "notices", "view"], draw);
