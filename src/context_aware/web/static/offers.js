// What can be added: search hits, the selected item's neighbours, and the ranking's runners-up.

import { call } from "./api.js";
import { $, fill, h, qualifiedName } from "./dom.js";
import { add } from "./editing.js";
import { isCovered } from "./links.js";
import { isCode, parsed, shortPath, title, titleParts } from "./naming.js";
import { report, selectedItem, state, update, watch } from "./state.js";

const TYPING_PAUSE_MS = 180;
const FIRST_SHOWN = 5;

let hits = null; // null while there is no search
let searching = Promise.resolve();
let timer;
const expanded = new Set();

async function preview(id) {
  const [item] = await call("preview", { id });
  update({ preview: item, detailTab: "source" });
}

function offer({ id, is_guess, is_mention }, mode) {
  const code = parsed(id);
  const label = `Add ${title(code)}`;
  const doubt = is_mention ? "mentions it · " : is_guess && "likely · ";
  return h(
    "div",
    { class: "offer", "data-id": id },
    h(
      "button",
      { class: "look", title: id, "data-key": id, onclick: () => preview(id).catch(report) },
      qualifiedName(titleParts(code)),
      h("span", { class: "about" }, doubt, shortPath(code.path)),
    ),
    isCovered(id, state.view?.items ?? [])
      ? h("span", { class: "tag" }, "in set")
      : h(
          "button",
          { class: "plus", "aria-label": label, title: label, onclick: () => add(id, mode) },
          "+",
        ),
  );
}

function section(heading, offers, mode, otherwise) {
  const open = offers.filter(
    ({ id }) => !isCovered(id, state.view.items) && !state.view.dropped.includes(id),
  );
  const shown = expanded.has(heading) ? open : open.slice(0, FIRST_SHOWN);
  const expand = () => {
    expanded.add(heading);
    draw();
  };
  return h(
    "section",
    { "aria-label": heading },
    h("h2", {}, heading),
    shown.map((each) => offer(each, mode)),
    shown.length < open.length &&
      h("button", { class: "quiet more", onclick: expand }, `${open.length - shown.length} more`),
    !open.length && (offers.length ? hint("All are in the set, or dropped.") : otherwise),
  );
}

const hint = (text) => h("p", { class: "faint" }, text);

export async function findUsers() {
  const item = selectedItem();
  if (!item || !isCode(item)) return;
  const { id } = item;
  const remember = (users) => update({ users: new Map(state.users).set(id, users) });
  remember("searching");
  remember(await call("users", { id }).catch(report));
}

function neighbours(item) {
  const [uses, users] = [state.dependencies.get(item.id), state.users.get(item.id)];
  const isFound = Boolean(users?.offers);
  const nothing = users?.notices?.length ? "None so far." : "None found.";
  const ask = h(
    "button",
    { class: "more", title: "Find callers (r)", onclick: findUsers },
    "Find callers",
  );
  const variablesLast = (uses ?? [])
    .map(parsed)
    .sort((a, b) => (a.kind === "variable") - (b.kind === "variable"));
  return [
    section(
      "Selected item uses",
      variablesLast,
      "skeleton",
      hint(uses ? "None found." : "Resolving…"),
    ),
    section(
      "Selected item is used by",
      users?.offers ?? [],
      "full",
      users ? hint(isFound ? nothing : "Searching…") : ask,
    ),
    ...(users?.notices ?? []).map(hint),
  ];
}

function draw() {
  const item = selectedItem();
  if (hits) {
    return fill(
      $("offers"),
      h(
        "section",
        { "aria-label": "Search results" },
        hits.map((hit) => offer(hit, "full")),
        !hits.length && hint("Nothing matches."),
      ),
    );
  }
  if (!item)
    return fill($("offers"), hint("Runners-up and neighbours appear here once there are items."));
  const { task, trace } = state.view.start;
  fill(
    $("offers"),
    (task || trace) &&
      section(
        "Runners-up",
        state.ranking ?? [],
        "full",
        hint(state.ranking ? "None found." : "Ranking…"),
      ),
    isCode(item) && neighbours(item),
  );
}

/** One search at a time, so that fast typing does not queue up work ahead of an edit. */
function search() {
  clearTimeout(timer);
  const text = $("search").value.trim();
  const isCurrent = () => text === $("search").value.trim();
  searching = searching
    .then(async () => {
      if (!isCurrent()) return;
      const found = text ? await call("search", { text }) : null;
      if (!isCurrent()) return;
      hits = found;
      draw();
    })
    .catch(report);
  return searching;
}

async function onKey(event) {
  if (event.ctrlKey || event.metaKey) return;
  const looks = [$("search"), ...$("offers").querySelectorAll(".look")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const from = event.target.closest(".offer")?.querySelector(".look") ?? event.target;
    looks[looks.indexOf(from) + step]?.focus();
  } else if (event.key === "+" && event.target.matches(".look")) {
    event.target.nextSibling.click();
  } else if (event.key === "Enter" && event.target === $("search") && !event.isComposing) {
    await search();
    if (hits?.length) add(hits[0].id);
  }
}

export function startOffers() {
  $("search").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  $("add").onkeydown = onKey;
  watch(["selected"], () => expanded.clear());
  watch(["view", "selected", "ranking", "dependencies", "users"], draw);
}
