// The project's notes, and the form that adds or edits one.

import { call } from "./api.js";
import { $, fill, h } from "./dom.js";
import { isCode, parsed, title } from "./naming.js";
import { reload } from "./queue.js";
import { flash, report, shownItem, state, update, watch } from "./state.js";

let ties = []; // the ids that the note in the form is about
let replaces = ""; // the note that is being edited

export function noteCard(note) {
  const tie = (id) => {
    const mark = note.gone.includes(id) ? "gone" : note.stale.includes(id) ? "stale" : "";
    return h(
      "span",
      { class: mark ? "tag warning" : "tag", title: id },
      mark && `${mark}: `,
      title(parsed(id)),
    );
  };
  return h(
    "article",
    { class: "note" },
    h("p", {}, note.text),
    note.topic && h("span", { class: "tag" }, `#${note.topic}`),
    note.on.map(tie),
    h("button", { class: "quiet", onclick: () => startEditing(note) }, "Edit"),
    h("button", { class: "quiet once", onclick: () => remove(note).catch(report) }, "Delete"),
  );
}

export const loadNotes = () => call("notes").then((notes) => update({ notes }), report);

/** A note is part of the pack, and takes tokens. */
export const reloadWithNotes = () => Promise.all([reload(), loadNotes()]);

const livingTies = (note) => note.on.filter((id) => !note.gone.includes(id));

/** A note is tied to a symbol or a whole file of the project. */
function onScreen() {
  const item = shownItem();
  if (!item || !isCode(item) || item.library) return [];
  return [item.kind === "file" ? `file:${item.path}` : item.id];
}

/** The tie follows the screen only until the note is begun. */
function drawForm() {
  const isBegun = replaces || $("note-text").value || document.activeElement === $("note-text");
  if (!isBegun) ties = onScreen();
  $("note-tie").hidden = !ties.length;
  fill($("note-target"), `On ${ties.map((id) => title(parsed(id))).join(", ")}`);
  $("note-retie").hidden = !onScreen().length || String(ties) === String(onScreen());
  fill($("note-retie"), `Tie to ${onScreen().map((id) => title(parsed(id)))}`);
  $("note-submit").textContent = replaces ? "Save note" : "Add note";
  $("note-cancel").hidden = !replaces;
}

function startEditing(note) {
  update({ sideTab: "notes" });
  if ($("note-text").value && replaces !== note.id) {
    return update({ error: "Save or clear the note that you are writing first." });
  }
  [replaces, ties] = [note.id, livingTies(note)];
  [$("note-text").value, $("note-topic").value] = [note.text, note.topic];
  $("note-is-tied").checked = true;
  $("note-text").focus();
  drawForm();
}

function clearForm() {
  if (replaces) $("note-topic").value = "";
  replaces = $("note-text").value = "";
  ties = onScreen();
  drawForm();
}

async function submit() {
  const on = $("note-is-tied").checked ? ties : [];
  const [text, topic] = [$("note-text").value, $("note-topic").value];
  update({ error: "" });
  await call("add-note", { text, topic, on, replaces });
  flash(replaces ? "Note saved" : "Note added");
  if ($("note-text").value === text) clearForm();
  await reloadWithNotes();
}

async function remove(note) {
  await call("delete-note", { id: note.id });
  const restore = async () => {
    await call("add-note", { text: note.text, topic: note.topic, on: livingTies(note) });
    update({ notices: [] });
    await reloadWithNotes();
  };
  const actions = { "Put it back": () => restore().catch(report) };
  update({ notices: [{ text: "The note is deleted.", actions }] });
  await reloadWithNotes();
}

export function startNotes() {
  $("note-form").onsubmit = (event) => {
    event.preventDefault();
    submit().catch(report);
  };
  $("note-cancel").onclick = clearForm;
  $("note-retie").onclick = () => {
    ties = onScreen();
    $("note-text").focus();
    drawForm();
  };
  watch(["view", "selected", "preview"], drawForm);
  watch(["notes"], () => {
    fill($("note-count"), state.notes.length > 0 && state.notes.length);
    fill(
      $("note-list"),
      [...state.notes].reverse().map(noteCard),
      !state.notes.length &&
        h("p", { class: "faint" }, "No notes yet. They are kept in .agent-notes.md."),
    );
  });
}
