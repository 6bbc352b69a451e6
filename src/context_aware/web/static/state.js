// All that the page knows. Each part watches the fields that it draws.

export const state = {
  about: null, // the project's name, the first set and the chat model
  index: null, // how many files and symbols there are
  progress: null, // the files done and to do, while indexing
  sets: [],
  name: "",
  view: null, // the open set, as the server last sent it
  budget: 8000, // as typed
  unsaved: "", // why the set does not have all that is in the form
  leaving: [], // the ids whose drop is on its way
  undo: [], // earlier and later versions of the set
  redo: [],
  selected: null, // an item's id
  preview: null, // an item that is shown, but is not in the set
  ranking: null,
  dependencies: new Map(), // what each item uses
  users: new Map(), // what uses an item, once asked for
  notes: [],
  detailTab: "source",
  sideTab: "add",
  busy: "", // what the server is doing for us
  flash: "",
  error: "",
  offline: "",
  damage: "", // why the set's file cannot be read
  failures: [], // edits that were not made
  notices: [], // each has a text, and may have actions
  editor: "",
  libraryFiles: new Map(), // where a library's item is on disk
};

const watchers = [];

export function watch(fields, draw) {
  watchers.push({ fields, draw });
}

let held = null; // the fields that changed while a button is pressed

function drawChanged(changed) {
  for (const { fields, draw } of watchers) {
    if (fields.some((field) => changed.includes(field))) draw();
  }
}

export function update(changes) {
  const changed = Object.keys(changes).filter((field) => state[field] !== changes[field]);
  Object.assign(state, changes);
  if (held) held.push(...changed);
  else drawChanged(changed);
}

/** A button that is drawn again between its press and its release would lose the click. */
export function holdDrawingDuringClicks() {
  const release = () => {
    const changed = held ?? [];
    held = null;
    drawChanged(changed);
  };
  addEventListener("pointerdown", ({ button, target }) => {
    if (button === 0 && target.closest("button, a")) held ??= [];
  });
  for (const name of ["click", "keydown", "pointercancel"]) addEventListener(name, release, true);
  addEventListener("pointerup", () => setTimeout(release));
}

export function report(error) {
  update(error.isOffline ? { offline: error.message } : { error: error.message });
}

let flashTimer;

export function flash(text) {
  clearTimeout(flashTimer);
  flashTimer = setTimeout(() => update({ flash: "" }), 2500);
  update({ flash: text });
}

export const listedItems = () =>
  (state.view?.items ?? []).filter((item) => !state.leaving.includes(item.id));

export const selectedItem = () => state.view?.items.find((item) => item.id === state.selected);

export const shownItem = () => state.preview ?? selectedItem();

export const select = (id) => update({ selected: id, preview: null });
