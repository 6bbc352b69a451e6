// Work that no one waits for: noticing other writers, and fetching what surrounds the items.

import { NOT_FOUND, call, sentence } from "./api.js";
import { reloadWithNotes } from "./notes.js";
import { isIdle, reload, settled } from "./queue.js";
import { report, shownItem, state, update, watch } from "./state.js";

const BUSY_PULSE_MS = 300;
const IDLE_PULSE_MS = 1000;
const ITEMS_AT_ONCE = 6;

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
  if (isMended && state.error === state.damage) update({ error: "" });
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

/** One short step, so that an edit or a search does not wait for all of them. False if done. */
async function fetchSome() {
  const { view, name, dependencies, selected } = state;
  if (!view?.revision) return false;
  const missing = view.items.map((item) => item.id).filter((id) => !dependencies.has(id));
  const lacksRanking = !state.ranking && (view.start.task || view.start.trace);
  if (lacksRanking && !missing.includes(selected)) {
    const ranking = await call("ranking", { start: view.start });
    if (view === state.view) update({ ranking });
  } else if (missing.length) {
    const ids = missing.includes(selected) ? [selected] : missing.slice(-ITEMS_AT_ONCE);
    const found = await call("dependencies", { name, ids });
    const all = new Map([...dependencies, ...ids.map((id) => [id, found[id] ?? []])]);
    const isCurrent = dependencies === state.dependencies && view === state.view;
    if (isCurrent) update({ dependencies: all });
  }
  return Boolean(lacksRanking || missing.length);
}

async function fetchSurroundings() {
  if (isFetching) return;
  isFetching = true;
  for (let hasMore = true; hasMore; ) {
    await settled();
    const { view } = state;
    hasMore = await fetchSome().catch((error) => {
      if (view === state.view && !state.damage && error.status !== NOT_FOUND) report(error);
      return view !== state.view;
    });
  }
  isFetching = false;
}

export function startBackground() {
  watch(["view", "ranking"], fetchSurroundings);
  watch(["selected", "preview"], () => locateLibraryItem().catch(report));
  // The code has most likely changed when a person comes back from the editor.
  addEventListener("focus", () => !state.offline && state.view && reloadWithNotes());
  pulse();
}
