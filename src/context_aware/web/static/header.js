// The top bar: the set's name, whether it is saved, and its buttons.

import { $, counted, fill, h, number } from "./dom.js";
import { redo, undo } from "./editing.js";
import { open, pending } from "./queue.js";
import { state, watch } from "./state.js";
import { saveForm } from "./task.js";

function switchTo(name) {
  saveForm();
  return open(name);
}

/** Under a name that is free, so that the open set stays as it is. */
export async function startNew() {
  const taken = new Set([...state.sets.map((each) => each.name), state.name]);
  let name = "draft";
  for (let count = 2; taken.has(name); count += 1) name = `draft-${count}`;
  if (state.view?.revision !== "") await switchTo(name);
  $("task").focus();
}

function drawSets() {
  const names = [...new Set([...state.sets.map((each) => each.name), state.name])].sort();
  const drawn = [...$("sets").options].map((option) => option.value);
  // Drawing it again would close the menu while it is open.
  if (String(names) !== String(drawn))
    fill(
      $("sets"),
      names.map((name) => h("option", {}, name)),
    );
  $("sets").value = state.name;
}

function drawName() {
  document.title = `${state.name} · ${state.about.project} · ContextAware`;
  history.replaceState(null, "", `?${new URLSearchParams({ set: state.name })}`);
}

function trouble() {
  if (state.offline) return "Offline";
  if (state.damage) return "Cannot save";
  return state.failures.length ? `${counted(state.failures.length, "edit")} not saved` : "";
}

function drawStatus() {
  const { busy, progress, view, flash } = state;
  const doing = progress ? `Indexing ${number(progress[0])} of ${number(progress[1])} files` : busy;
  const resting = trouble() || (view?.revision ? state.unsaved || "All changes saved" : "");
  $("status").textContent = $("status").title = flash || (busy ? `${doing}…` : resting);
  $("status").className = flash ? "flash" : !busy && trouble() ? "trouble" : "";
  document.body.setAttribute("aria-busy", Boolean(busy));
}

function drawButtons() {
  $("undo").disabled = !state.view || !state.undo.length;
  $("redo").disabled = !state.view || !state.redo.length;
  $("save").disabled = !state.view?.revision;
  $("copy-xml").disabled = $("copy-markdown").disabled = !state.view?.items.length;
}

export function startHeader() {
  $("sets").onchange = () => switchTo($("sets").value);
  $("new").onclick = startNew;
  $("undo").onclick = undo;
  $("redo").onclick = redo;
  // A draft of the form outlives a reload. Other edits that wait, and a note, would not.
  addEventListener("beforeunload", (event) => {
    if ([...pending].some((edit) => !edit.isDraft) || $("note-text").value) event.preventDefault();
  });
  watch(["about"], () => fill($("project"), state.about.project));
  watch(["sets", "name"], drawSets);
  watch(["name"], drawName);
  const troubles = ["offline", "damage", "failures", "unsaved"];
  watch(["busy", "progress", "flash", "view", ...troubles], drawStatus);
  watch(["view", "undo", "redo"], drawButtons);
}
