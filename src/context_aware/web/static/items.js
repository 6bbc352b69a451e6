// The list of items, by role, with what is gone or dropped below it.

import { $, fill, h, number, pinIcon, prose, qualifiedName } from "./dom.js";
import { drop, putBack } from "./editing.js";
import {
  MODES,
  fileLabel,
  grouped,
  inListOrder,
  isCode,
  parsed,
  percent,
  reasonsOf,
  title,
  titleParts,
} from "./naming.js";
import { listedItems, select, state, watch } from "./state.js";

function row(item) {
  const isInAnother = item.mode === "list" && state.view.entries.get(item.id).mode === "full";
  return h(
    "button",
    { class: "item", "data-key": item.id, title: item.id, onclick: () => select(item.id) },
    h(
      "span",
      { class: "line" },
      qualifiedName(titleParts(item)),
      item.pinned && pinIcon(),
      state.view.changed.includes(item.id) && h("span", { class: "tag warning" }, "changed"),
      h(
        "span",
        { class: "chance", title: "The chance that the task changes it" },
        item.probability !== undefined && percent(item.probability),
      ),
      h("span", { class: `mode ${item.mode}` }, isInAnother ? "In another" : MODES[item.mode]),
      h("span", { class: "tokens" }, number(item.tokens)),
    ),
    h(
      "span",
      { class: "about" },
      isCode(item) && item.kind !== "file" && h("span", { class: "file" }, fileLabel(item.path)),
      prose(reasonsOf(item).join("; ")),
    ),
  );
}

function absent(heading, ids, label, action) {
  const line = (id) =>
    h(
      "div",
      { class: "absent", title: id },
      h("span", { class: "name" }, title(parsed(id))),
      h("button", { class: "quiet once", onclick: () => action(id) }, label),
    );
  return (
    ids.length > 0 && h("section", { "aria-label": heading }, h("h2", {}, heading), ids.map(line))
  );
}

function draw() {
  const { view } = state;
  if (!view) return fill($("items"));
  const group = ({ role, title, items, tokens }) =>
    h(
      "section",
      { "data-role": role, "aria-label": title },
      h(
        "h2",
        {},
        h("i", { class: "dot" }),
        title,
        h("span", { class: "faint" }, items.length),
        h("span", { class: "tokens" }, number(tokens)),
      ),
      items.map(row),
    );
  const forBudget = view.removed.filter((each) => !each.by).map((each) => each.item.id);
  fill(
    $("items"),
    grouped(listedItems()).map(group),
    absent("Gone from the code", view.gone, "Drop", drop),
    absent("Left out for the budget", forBudget, "Add back", putBack),
    absent("Dropped", view.dropped, "Add back", putBack),
  );
}

function markSelected() {
  // The focus is on the body if its button has gone, as after a drop or Compact.
  const hadFocus = document.activeElement.matches(".item, body");
  for (const each of $("items").querySelectorAll(".item")) {
    const isSelected = each.dataset.key === state.selected;
    each.setAttribute("aria-current", isSelected && !state.preview);
    each.tabIndex = isSelected ? 0 : -1; // Tab passes the list in one step, and arrows move in it
    if (isSelected && hadFocus) each.focus({ preventScroll: true });
  }
}

export function moveSelection(step) {
  const ids = inListOrder(listedItems()).map((item) => item.id);
  const next = ids[ids.indexOf(state.selected) + step];
  if (next) select(next);
}

export function startItems() {
  watch(["view", "leaving"], draw);
  watch(["view", "leaving", "notices", "failures", "selected", "preview"], markSelected);
  watch(["selected"], () =>
    $("items").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
  );
}
