// What can be added: search hits, the selected item's neighbours, and the ranking's runners-up.

import { NOT_FOUND, call } from "./api.js";
import { $, fill, h, prose, qualifiedName } from "./dom.js";
import { add } from "./editing.js";
import { coveringItem, ownItem } from "./links.js";
import { isCode, parsed, shortPath, title, titleParts } from "./naming.js";
import { settled } from "./queue.js";
import { report, select, selectedItem, state, update, watch } from "./state.js";

const TYPING_PAUSE_MS = 180;
const FIRST_SHOWN = 5;

let hits = null; // null while there is no search
let searching = Promise.resolve();
let timer;
let previews = 0;
const expanded = new Set();

const isCovered = (id) => Boolean(coveringItem(id, state.view));

export async function preview(id, mode) {
  const turn = (previews += 1);
  try {
    const [item] = await call("preview", { id, mode, name: state.name });
    if (turn === previews) update({ preview: item, detailTab: "source", error: "" });
  } catch (error) {
    if (error.status === NOT_FOUND) update({ ranking: null }); // it offered what is gone
    report(error);
  }
}

/** An item of the set is selected, and anything else is previewed. */
function look(id) {
  const own = ownItem(id, state.view);
  return own ? select(own.id) : preview(id);
}

/** `about` says why it is offered. */
function offer({ id, is_guess, about }, mode) {
  const code = parsed(id);
  const label = `Add ${title(code)}`;
  const remarks = [state.view?.dropped.includes(id) && "dropped", is_guess && "likely"];
  return h(
    "div",
    { class: "offer", "data-id": id },
    h(
      "button",
      { class: "look", title: id, "data-key": id, onclick: () => look(id) },
      qualifiedName(titleParts(code)),
      h("span", { class: "about" }, [...remarks, shortPath(code.path)].filter(Boolean).join(" · ")),
      about && h("span", { class: "about" }, prose(about)),
    ),
    isCovered(id)
      ? h("span", { class: "tag" }, "in set")
      : h(
          "button",
          { class: "plus once", "aria-label": label, title: label, onclick: () => add(id, mode) },
          "+",
        ),
  );
}

/** `redraw` draws what holds the section, once it is expanded. */
export function section(heading, offers, { mode, otherwise, first = FIRST_SHOWN, redraw = draw }) {
  const shown = expanded.has(heading) ? offers : offers.slice(0, first);
  const expand = () => {
    expanded.add(heading);
    redraw();
  };
  const more = offers.length - shown.length;
  return h(
    "section",
    { "aria-label": heading },
    h("h2", {}, heading, offers.length > 0 && h("span", { class: "faint" }, offers.length)),
    shown.map((each) => offer(each, mode)),
    more > 0 && h("button", { class: "quiet more", onclick: expand }, `${more} more`),
    !offers.length && otherwise,
  );
}

export const hint = (text) => h("p", { class: "faint" }, prose(text));

export async function findUsers() {
  const item = selectedItem();
  if (!item || !isCode(item)) return;
  const { id } = item;
  const remember = (users) => update({ users: new Map(state.users).set(id, users) });
  update({ sideTab: "add" });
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
  const used = (uses ?? []).map(parsed);
  const lateness = ({ id, kind }) => 2 * isCovered(id) + (kind === "variable");
  used.sort((a, b) => lateness(a) - lateness(b));
  const found = (isMention) => (users?.offers ?? []).filter((u) => !!u.is_mention === isMention);
  const mentions = found(true).map(({ id }) => ({ id }));
  return [
    section("Selected item is used by", found(false), {
      otherwise: users ? hint(isFound ? "None found." : "Searching…") : ask,
    }),
    (users?.notices ?? []).map(hint),
    mentions.length > 0 && section("Its name also stands in", mentions, { first: 2 }),
    section("Selected item uses", used, {
      mode: "skeleton",
      otherwise: hint(uses ? "None found." : "Resolving…"),
    }),
  ];
}

function runnersUp() {
  if (!state.view?.items.length)
    return hint("Runners-up and neighbours appear here once there are items.");
  const { start, dropped, gone } = state.view;
  const isOpen = ({ id }) => !isCovered(id) && !dropped.includes(id) && !gone.includes(id);
  const otherwise = hint(state.ranking ? "None that the set lacks." : "Ranking…");
  return (
    (start.task || start.trace) &&
    section("Runners-up", (state.ranking ?? []).filter(isOpen), { otherwise })
  );
}

const results = () =>
  h(
    "section",
    { "aria-label": "Search results" },
    hits.map((hit) => offer(hit)),
    !hits.length && hint("Nothing matches."),
  );

function draw() {
  const item = selectedItem();
  fill($("offers"), hits ? results() : runnersUp());
  fill($("neighbours"), item && isCode(item) && neighbours(item));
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

/** It searches for itself, since the list may be of an earlier or a later text. */
async function takeFirstHit(text) {
  const [hit] = text ? await call("search", { text }) : [];
  await settled(); // an edit that waits may add it
  if (hit) (isCovered(hit.id) ? look : add)(hit.id);
}

async function onKey(event) {
  if (event.ctrlKey || event.metaKey) return;
  const looks = [$("search"), ...$("add").querySelectorAll(".look")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const from = event.target.closest(".offer")?.querySelector(".look") ?? event.target;
    looks[looks.indexOf(from) + step]?.focus();
  } else if (event.key === "+" && event.target.matches(".look")) {
    event.target.nextSibling.click();
  } else if (event.key === "Enter" && event.target === $("search") && !event.isComposing) {
    await takeFirstHit($("search").value.trim()).catch(report);
  }
}

export function startOffers() {
  $("search").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  $("add").onkeydown = onKey;
  watch(["view", "selected", "ranking", "dependencies", "users"], draw);
}
