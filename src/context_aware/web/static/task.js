// The form that a discovery starts from. The task and the budget are saved as they are typed.

import { $, fill, h } from "./dom.js";
import { discover, revise } from "./editing.js";
import { state, update, watch } from "./state.js";

const TYPING_PAUSE_MS = 500;
const SAVED_AT_ONCE = ["task", "budget"]; // the rest decides the items, and waits for Discover
// Starts that only the command line sets. They stay until they are removed here.
const OTHERS = { commit: "commit", last_change: "last change" };

let draft = {}; // the fields that were edited, until the set has them; a reload keeps it
let draftKey = "";
let sending = "";
let timer;

function savedValues() {
  const { start, budget } = state.view ?? { start: {}, budget: $("budget").defaultValue };
  const empty = { task: "", trace: "", base: "", diff: false, commit: "", last_change: "" };
  return { ...empty, ...start, budget: String(budget), "has-trace": Boolean(start.trace) };
}

const values = () => ({ ...savedValues(), ...draft });

function setDraft(fields) {
  draft = fields;
  try {
    if (draftKey) sessionStorage[draftKey] = JSON.stringify(draft);
  } catch {
    // A full store only means that a reload forgets the draft.
  }
  draw();
}

/** Gives a function that forgets these fields, unless they have been edited again. */
function forgetting(fields) {
  const sent = Object.fromEntries(fields.map((field) => [field, draft[field]]));
  const isNewer = ([field, value]) => value !== sent[field];
  return () => setDraft(Object.fromEntries(Object.entries(draft).filter(isNewer)));
}

function typedStart() {
  const { task, trace, base, diff, commit, last_change, "has-trace": hasTrace } = values();
  const text = (value, isUsed = true) => (isUsed && value.trim() ? value : "");
  const texts = { task: text(task), trace: text(trace, hasTrace), base: text(base, diff).trim() };
  return { ...texts, diff, commit, last_change };
}

const unsavedFields = () =>
  SAVED_AT_ONCE.filter((field) => field in draft && $(field).validity.valid);

/** Call it before anything reads the set. */
export function saveForm() {
  clearTimeout(timer);
  const names = unsavedFields();
  const fields = Object.fromEntries(
    names.map((name) => [name, name === "budget" ? state.budget : draft[name]]),
  );
  if (!names.length || !state.view?.revision || sending === JSON.stringify(fields)) return;
  const sent = (sending = JSON.stringify(fields));
  revise(fields, forgetting(names), saveForm).then(() => sending === sent && (sending = ""));
}

function submit(event) {
  event.preventDefault();
  const start = typedStart();
  if (!Object.values(start).some(Boolean)) {
    update({ error: "Describe a task, paste a stack trace, or tick Current diff." });
    return $("task").focus();
  }
  saveForm();
  discover(start, event.submitter === $("refine"), forgetting(Object.keys(draft)));
}

function edited({ target }) {
  setDraft({ ...draft, [target.id]: target.type === "checkbox" ? target.checked : target.value });
  update({ error: "" });
  clearTimeout(timer);
  timer = setTimeout(saveForm, TYPING_PAUSE_MS);
}

function draw() {
  const now = values();
  for (const id of ["task", "trace", "base", "budget"]) {
    if ($(id).value !== now[id]) $(id).value = now[id];
  }
  for (const id of ["has-trace", "diff"]) $(id).checked = now[id];
  $("trace").hidden = !now["has-trace"];
  $("base").hidden = !now.diff;
  const remover = ([field, label]) =>
    now[field] &&
    h(
      "button",
      {
        type: "button",
        class: "quiet",
        title: `Leave out ${now[field]}`,
        onclick: () => setDraft({ ...draft, [field]: "" }),
      },
      `${label} ×`,
    );
  fill($("other-starts"), Object.entries(OTHERS).map(remover));

  const saved = savedValues();
  const waits = ([field, value]) => field !== "task" && value !== saved[field];
  let unsaved = unsavedFields().length ? "Not saved yet" : "";
  if (Object.entries(typedStart()).some(waits)) unsaved = "Discover to apply the form";
  if (!$("budget").validity.valid) unsaved = "The budget is not valid";
  update({ unsaved, budget: $("budget").validity.valid ? Number(now.budget) : state.budget });
}

/** Each set has its own draft. Saving as takes it along, and so does the opening of the page. */
function switchDraft() {
  const isCarried = !draftKey || state.view;
  if (draftKey && isCarried) delete sessionStorage[draftKey];
  draftKey = `${location.pathname} ${state.name}`;
  setDraft({ ...JSON.parse(sessionStorage[draftKey] ?? "{}"), ...(isCarried ? draft : {}) });
}

export function startTask() {
  $("start").onsubmit = submit;
  $("start").oninput = edited;
  document.addEventListener("visibilitychange", saveForm);
  watch(["name"], switchDraft);
  let hadFile = false;
  watch(["view"], () => {
    draw();
    const hasFile = Boolean(state.view?.revision);
    if (hasFile && !hadFile) setTimeout(saveForm); // what was typed before there was a set
    hadFile = hasFile;
  });
  watch(["about"], () => {
    $("refine").hidden = !state.about.model;
    $("refine").title =
      `Discover, then send the candidates to ${state.about.model} to correct them`;
  });
}
