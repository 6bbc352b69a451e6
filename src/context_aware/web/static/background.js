// Work that no one waits for: noticing other writers, and fetching what surrounds the items.

import { call, sentence } from "./api.js";
import { reloadWithNotes } from "./notes.js";
import { isIdle, reload } from "./queue.js";
import { report, shownItem, state, update, watch } from "./state.js";

const BUSY_PULSE_MS = 300;
const IDLE_PULSE_MS = 1000;

let notesStamp = null;

async function lookForChanges() {
  const { view, name } = state;
  const { progress, sets, notes } = await call("pulse");
  const isSame = JSON.stringify(sets) === JSON.stringify(state.sets);
  update({ progress: isIdle() ? null : progress, sets: isSame ? state.sets : sets, offline: "" });
  notesStamp ??= notes;
  const hasNewNotes = notes !== notesStamp;
  if (view !== state.view || name !== state.name || !isIdle()) return;

  const saved = sets.find((each) => each.name === name);
  const isMended = state.damage && !saved?.problem;
  update({ damage: saved?.problem ? sentence(saved.problem) : "" });
  notesStamp = notes;
  if (hasNewNotes) reloadWithNotes();
  else if (isMended || (view && !state.damage && (saved?.revision ?? "") !== view.revision))
    reload();
}

async function pulse() {
  if (!document.hidden) await lookForChanges().catch(report);
  setTimeout(pulse, isIdle() ? IDLE_PULSE_MS : BUSY_PULSE_MS);
}

async function locateLibraryItem() {
  const { id, library } = shownItem() ?? {};
  if (!library || state.libraryFiles.has(id)) return;
  const file = await call("locate", { id });
  update({ libraryFiles: new Map(state.libraryFiles).set(id, file) });
}

let isFetching = false;

async function fetchSurroundings() {
  const { view, name, dependencies } = state;
  if (isFetching || !view?.revision) return;
  isFetching = true;
  try {
    const ids = view.items.map((item) => item.id).filter((id) => !dependencies.has(id));
    if (ids.length) {
      const found = await call("dependencies", { name, ids });
      const all = new Map([...dependencies, ...Object.entries(found)]);
      if (dependencies === state.dependencies) update({ dependencies: all });
    }
    if (!state.ranking && view === state.view && (view.start.task || view.start.trace)) {
      const ranking = await call("ranking", { start: view.start });
      if (view === state.view) update({ ranking });
    }
  } catch (error) {
    if (view === state.view) report(error);
  }
  isFetching = false;
  if (view !== state.view) fetchSurroundings();
}

export function startBackground() {
  watch(["view", "ranking"], fetchSurroundings);
  watch(["selected", "preview"], () => locateLibraryItem().catch(report));
  // The code has most likely changed when a person comes back from the editor.
  addEventListener("focus", () => !state.offline && state.view && reloadWithNotes());
  pulse();
}
