// Runs the work on a set in order, and keeps the page's copy of the set current.

import { call } from "./api.js";
import { inListOrder } from "./naming.js";
import { flash, report, state, update } from "./state.js";

const DELETED = "The set's file was deleted. Undo writes it again.";

let queue = Promise.resolve();
let waiting = 0;

/** The edits that wait or run. Each has `reads`, which gives the part of a set that it rests on. */
export const pending = new Set();

export const settled = () => queue;
export const isIdle = () => waiting === 0;

export function enqueue(busy, work) {
  waiting += 1;
  if (waiting === 1) update({ busy });
  queue = queue.then(async () => {
    update({ busy });
    await work().catch(report);
    waiting -= 1;
    if (!waiting) update({ busy: "" });
  });
  return queue;
}

/** Keeps the selection, or moves it to the item that takes its place. */
export function show(sent, changes = {}) {
  const { items, removed = [] } = JSON.parse(sent.exported || '{"items": []}');
  const entries = new Map(items.map((each) => [each.id, each]));
  const rated = (item) => ({ ...item, probability: entries.get(item.id).probability });
  const view = { ...sent, items: sent.items.map(rated), entries, removed };
  const before = inListOrder(state.view?.items ?? []).map((item) => item.id);
  const after = inListOrder(view.items).map((item) => item.id);
  const wanted = "selected" in changes ? changes.selected : state.selected;
  const place = Math.min(Math.max(before.indexOf(wanted), 0), after.length - 1);
  const selected = after.includes(wanted) ? wanted : (after[place] ?? null);
  const isSameStart = JSON.stringify(view.start) === JSON.stringify(state.view?.start);
  const ranking = view.ranking ?? (isSameStart ? state.ranking : null);
  update({ ranking, ...changes, view, name: view.name, selected });
}

export async function load() {
  const [before, sent] = [state.view, await call("open", { name: state.name })];
  const changes = { dependencies: new Map(), users: new Map() };
  if (!before) return show(sent, { ...changes, error: "" });
  if (sent.revision === before.revision) {
    if (sent.xml !== before.xml) show(sent, { ...changes, ranking: null });
    return;
  }
  // Undoing past someone else's change would overwrite it.
  const undo = sent.revision ? [] : [before.exported];
  show(sent, { ...changes, undo, redo: [], notices: sent.revision ? [] : [{ text: DELETED }] });
  flash("Updated from elsewhere");
  for (const edit of pending) {
    edit.isOvertaken ||= String(edit.reads(before)) !== String(edit.reads(state.view));
  }
}

/** While the file is damaged, the page keeps what it has, under a warning. */
export const reload = () =>
  enqueue("Loading", () =>
    load().catch((error) => {
      if (!state.damage) throw error;
    }),
  );

export function open(name) {
  return enqueue("Loading", async () => {
    for (const edit of pending) edit.isOvertaken ||= Boolean(state.view);
    const fresh = { view: null, selected: null, preview: null, error: "", damage: "" };
    update({ ...fresh, name, notices: [], undo: [], redo: [] });
    if (!state.index) update({ index: await call("index") });
    await load();
  });
}
