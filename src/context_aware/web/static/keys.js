// Keyboard shortcuts, and the dialog that lists them.

import { $, fill, h } from "./dom.js";
import { drop, redo, setMode, togglePin, undo } from "./editing.js";
import { startNew } from "./header.js";
import { moveSelection } from "./items.js";
import { findUsers, preview } from "./offers.js";
import { toggleTheme } from "./preferences.js";
import { askForName, copy } from "./saving.js";
import { state, update } from "./state.js";

const onSelected =
  (action, ...rest) =>
  () =>
    state.selected && !state.preview && action(state.selected, ...rest);

const inMode = (mode) => () =>
  state.preview ? preview(state.preview.id, mode) : onSelected(setMode, mode)();

const focusIn = (sideTab, id) => () => {
  update({ sideTab });
  $(id).focus();
};

const showHelp = () => $("help-dialog").showModal();

const SHORTCUTS = [
  [["j", "ArrowDown"], "Next item", () => moveSelection(1)],
  [["k", "ArrowUp"], "Previous item", () => moveSelection(-1)],
  [["1"], "Full source", inMode("full")],
  [["2"], "Skeleton", inMode("skeleton")],
  [["3"], "One line", inMode("list")],
  [["p"], "Pin or unpin", onSelected(togglePin)],
  [["x", "Delete"], "Drop", onSelected(drop)],
  [["r"], "Find callers", findUsers],
  [["i"], "Impact of the diff", () => update({ sideTab: "impact" })],
  [["o"], "Open in the editor", () => $("heading").querySelector("a")?.click()],
  [["u"], "Undo", undo],
  [["U"], "Redo", redo],
  [["e"], "Edit the task", () => $("task").focus()],
  [["/"], "Search", focusIn("add", "search")],
  [["n"], "Write a note", focusIn("notes", "note-text")],
  [
    ["g"],
    "Source or graph",
    () => update({ detailTab: state.detailTab === "graph" ? "source" : "graph" }),
  ],
  [["c"], "Copy as XML", () => copy("xml")],
  [["m"], "Copy as Markdown", () => copy("markdown")],
  [["s"], "Save under a name", askForName],
  [["N"], "New set", startNew],
  [["t"], "Light or dark", toggleTheme],
  [["?"], "These keys", showHelp],
];
const ELSEWHERE = [
  [["Ctrl+Enter"], "Discover, or add the note"],
  [["+"], "Add the focused search hit"],
  [["Esc"], "Leave a field or a preview"],
];

function actionFor(event) {
  const { key, target } = event;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey) {
    if (key.toLowerCase() === "z" && !isTyping) return event.shiftKey ? redo : undo;
    if (key !== "Enter") return null;
    return () => {
      (target.form ?? $("start")).requestSubmit();
      target.blur(); // so that the single keys work on the result
    };
  }
  if (key === "Escape") return () => (isTyping ? target.blur() : update({ preview: null }));
  const hasOwnArrows = key.startsWith("Arrow") && target.matches("#source, select");
  if (isTyping || hasOwnArrows || event.altKey) return null;
  const action = SHORTCUTS.find(([keys]) => keys.includes(key))?.[2];
  // Left to the menu, a letter would switch to the set that starts with it.
  return action ?? (target === $("sets") && /^\S$/u.test(key) ? () => {} : null);
}

export function startKeys() {
  const label = (key) => h("kbd", {}, { ArrowDown: "↓", ArrowUp: "↑" }[key] ?? key);
  fill(
    $("keys"),
    [...SHORTCUTS, ...ELSEWHERE].map(([keys, job]) =>
      h("div", {}, h("dt", {}, keys.map(label)), h("dd", {}, job)),
    ),
  );
  $("help").onclick = showHelp;
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]"))
      return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
