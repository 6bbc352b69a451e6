// The selected item with its controls and source, or what stands there when there is none.

import { $, counted, fill, h, number, prose } from "./dom.js";
import { add, cutOut, drop, setMode, togglePin } from "./editing.js";
import { coveringItem } from "./links.js";
import { MODES, isCode, percent, reasonsOf, title } from "./naming.js";
import { noteCard } from "./notes.js";
import { preview } from "./offers.js";
import { editorLink } from "./preferences.js";
import { reload } from "./queue.js";
import { shownItem, state, update, watch } from "./state.js";

const MOST_LINES = 5000;
// For items that the ranker gave no probability.
const GROUNDS = {
  added: "Your choice",
  change: "Certain: from git",
  changed: "Certain: from git",
  trace: "Certain: from the trace",
  frame: "Matched to the trace",
};

const button = (label, key, onclick, more = {}) =>
  h("button", { "data-key": key, title: `${label} (${key})`, onclick, ...more }, label);

function modeButtons(current, choose) {
  const one = (mode, at) =>
    button(MODES[mode], at + 1, () => choose(mode), { "aria-pressed": current === mode });
  return h("span", { class: "joined" }, ["full", "skeleton", "list"].map(one));
}

const controls = ({ id, pinned }) => [
  modeButtons(state.view.entries.get(id).mode, (mode) => setMode(id, mode)),
  button("Pin", "p", () => togglePin(id), { "aria-pressed": pinned }),
  button("Drop", "x", () => drop(id), { class: "once" }),
];

function previewControls(item) {
  const mode = item.mode === "excerpt" ? "full" : item.mode; // whole, less what is dropped
  return [
    h("span", { class: "tag" }, "Preview"),
    modeButtons(mode, (other) => preview(item.id, other)),
    coveringItem(item.id, state.view)
      ? h("button", { class: "once", onclick: () => cutOut(item.id) }, "Drop")
      : h("button", { class: "primary once", onclick: () => add(item.id, mode) }, "Add"),
    h("button", { class: "quiet", onclick: () => update({ preview: null }) }, "Close"),
  ];
}

function sureness({ probability, role }) {
  if (probability !== undefined) return `${percent(probability)} likely to change`;
  return GROUNDS[role] ?? "Not ranked: here for context";
}

function place(item) {
  const text = isCode(item) ? `${item.path}:${item.start_line}-${item.end_line}` : item.id;
  const isFile = item.path && item.path !== "." && item.kind !== "trace";
  const own = isFile && `${state.about.root}/${item.path}`;
  const file = item.library ? state.libraryFiles.get(item.id) : own;
  if (!file) return text;
  const line = (isCode(item) && item.marked_lines[0]) || item.start_line || 1;
  return h("a", { href: editorLink(file, line), title: `Open in ${state.editor} (o)` }, text);
}

function drawHeading(item) {
  fill(
    $("heading"),
    h(
      "div",
      { class: "top" },
      h("h2", { title: item.id }, title(item)),
      h("div", { class: "controls" }, state.preview ? previewControls(item) : controls(item)),
    ),
    h(
      "p",
      { class: "place" },
      place(item),
      item.library && ` · ${item.library}`,
      ` · ${counted(item.tokens, "token")}`,
      !state.preview && ` · ${sureness(item)}`,
    ),
    h(
      "ul",
      { class: "reasons" },
      !state.preview && reasonsOf(item).map((reason) => h("li", {}, prose(reason))),
      item.remark && h("li", { class: "remark" }, prose(item.remark)),
    ),
    item.notes.map(noteCard),
  );
}

function drawSource(item) {
  const isVerbatim = isCode(item) && ["full", "excerpt"].includes(item.mode);
  let next = item.start_line;
  const line = (runs) => {
    const text = runs.map(([, part]) => part).join("");
    const gap = item.mode === "excerpt" && text.match(/^(?:\S+ )?… lines \d+-(\d+) left out$/);
    const at = isVerbatim && !gap ? next : "";
    next = gap ? Number(gap[1]) + 1 : next + 1;
    const kind = gap ? "gap" : item.marked_lines.includes(at) ? "marked" : "";
    return h(
      "div",
      { class: kind, "data-line": at },
      gap ? text : runs.map(([style, part]) => (style ? h("span", { class: style }, part) : part)),
    );
  };
  const hidden = item.lines.length - MOST_LINES;
  fill(
    $("source"),
    h(
      "pre",
      { class: isVerbatim ? "numbered" : "" },
      item.lines.slice(0, MOST_LINES).map(line),
      hidden > 0 && h("div", { class: "gap" }, `… ${counted(hidden, "more line")} in the copy`),
    ),
  );
}

function blank() {
  const { view, progress, index, busy } = state;
  const says = (heading, ...rest) => [h("h2", {}, heading), rest];
  if (progress) {
    const [value, max] = progress;
    return says(
      "Indexing",
      h("progress", { value, max }),
      h("p", {}, `${number(value)} of ${counted(max, "file")}. Later runs read only what changed.`),
    );
  }
  if (busy) return says(`${busy}…`, h("progress"));
  if (!view) return says("This set cannot be shown", h("button", { onclick: reload }, "Try again"));
  return says(
    view.revision ? "This set is empty" : "What are you working on?",
    h(
      "p",
      {},
      "Describe a task, paste a stack trace or start from the current diff, then press ",
      h("kbd", {}, "Ctrl"),
      " ",
      h("kbd", {}, "Enter"),
      ". Or search, and add code yourself.",
    ),
    index &&
      h(
        "p",
        { class: "faint" },
        `${counted(index.files, "file")} and ${counted(index.symbols, "symbol")} indexed`,
      ),
  );
}

function drawItem() {
  const item = shownItem();
  $("detail").classList.toggle("is-blank", !item);
  if (!item) return;
  drawHeading(item);
  drawSource(item);
}

export function startDetail() {
  watch(["view", "selected", "preview", "editor", "libraryFiles"], drawItem);
  watch(["selected", "preview"], () => $("source").scrollTo(0, 0));
  watch(["view", "preview", "busy", "progress"], () => fill($("blank"), !shownItem() && blank()));
}
