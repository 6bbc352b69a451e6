// The bar that shows where the tokens go: one segment an item, in the colour of its role.

import { $, fill, h, number } from "./dom.js";
import { compact } from "./editing.js";
import { grouped, title } from "./naming.js";
import { select, state, watch } from "./state.js";
import { saveForm } from "./task.js";

function shorten() {
  saveForm();
  compact();
}

function draw() {
  const { view, budget } = state;
  $("spending").hidden = !view?.items.length;
  if (!view) return;
  const groups = grouped(view.items);
  const rest = Math.max(view.tokens - groups.reduce((sum, group) => sum + group.tokens, 0), 0);
  const share = (tokens) => `${(100 * tokens) / Math.max(budget, view.tokens)}%`;
  const excess = view.tokens - budget;
  const segment = (item) =>
    h("span", {
      class: item.id === state.selected ? "segment selected" : "segment",
      "data-role": item.role,
      style: { width: share(item.tokens) },
      title: `${title(item)}: ${number(item.tokens)} tokens`,
      onclick: () => select(item.id),
    });
  const entry = (role, name, tokens) =>
    h(
      "span",
      { "data-role": role },
      h("i", { class: "dot" }),
      name,
      " ",
      h("b", {}, number(tokens)),
    );

  fill(
    $("spending"),
    h(
      "div",
      { class: "bar", "aria-hidden": true },
      groups.map((group) => group.items.map(segment)),
      h("span", {
        class: "segment",
        style: { width: share(rest) },
        title: "Task, notes and markup",
      }),
      excess > 0 && h("span", { class: "excess", style: { width: share(excess) } }),
    ),
    h(
      "div",
      { class: "legend" },
      groups.map((group) => entry(group.role, group.title, group.tokens)),
      rest > 0 && entry("rest", "Task and notes", rest),
      h(
        "span",
        { id: "total", class: excess > 0 ? "over" : "" },
        h("b", {}, number(view.tokens)),
        ` of ${number(budget)} tokens`,
        excess > 0 && `, ${number(excess)} over`,
      ),
      excess > 0 &&
        h(
          "button",
          { title: "Shorten or take out what is not pinned", onclick: shorten },
          "Compact",
        ),
    ),
  );
}

export const startBudget = () => watch(["view", "budget", "selected"], draw);
