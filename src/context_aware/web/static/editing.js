// The edits of a set. One that cannot be made stays in view until it is tried again or dismissed.

import { CONFLICT, NOT_FOUND, call } from "./api.js";
import { counted, number } from "./dom.js";
import { MODES, inListOrder, parsed, title } from "./naming.js";
import { enqueue, load, pending, show } from "./queue.js";
import { flash, listedItems, state, update } from "./state.js";

const MOST_UNDOS = 100;
const ATTEMPTS = 3;
const OVERTAKEN = "It was changed elsewhere meanwhile.";

const named = (id) => `\`${title(parsed(id))}\``;

/**
 * `work` gets the set's name and revision. After someone else's change it is run again, unless
 * that change touched what it `reads`. `mayBeRefused` marks work whose errors lose no choice, and
 * `isDraft` work that the person did not ask for just now, which so leaves the messages up.
 */
function change(options, work) {
  const { label, busy = "Saving", reads = () => "", mayBeRefused, isDraft } = options;
  const edit = { reads, isDraft, isOvertaken: false };
  let name = state.name;
  pending.add(edit);
  if (!isDraft) update({ error: "", notices: [], flash: "" });

  async function attempt() {
    name = edit.isOvertaken ? name : state.name;
    for (let tries = 0; tries < ATTEMPTS && !edit.isOvertaken; tries += 1) {
      if (!state.view) throw new Error("The set cannot be shown.");
      try {
        return await work({ name, revision: state.view.revision });
      } catch (error) {
        if (error.status !== CONFLICT) throw error;
        await load();
      }
    }
    throw Object.assign(new Error(OVERTAKEN), { status: CONFLICT });
  }

  return enqueue(busy, () =>
    attempt()
      .catch((error) => {
        if (error.status === NOT_FOUND) update({ ranking: null }); // it offered what is gone
        if (mayBeRefused && error.status < 500 && error.status !== CONFLICT) throw error;
        const retry = options.retry ?? (() => change(options, work));
        const others = state.failures.filter((each) => each.label !== label);
        update({ failures: [...others, { label, name, reason: error.message, retry }] });
      })
      .finally(() => pending.delete(edit)),
  );
}

let joinable = null; // the undo steps, if the next edit may be a part of the last one

/**
 * `body` and `changes` are functions, since earlier edits may still change what they read. An edit
 * that `joins` is undone together with the one before it, if that one `isJoinable`.
 */
function edit(options, route, body, changes = () => ({})) {
  return change(options, async (target) => {
    const view = await call(route, { ...target, ...(await body()) });
    const isJoined = options.joins && joinable === state.undo;
    const undo = isJoined ? state.undo : [...state.undo, state.view.exported].slice(-MOST_UNDOS);
    const history = view.revision === target.revision ? {} : { undo, redo: [] };
    const failures = state.failures.filter((each) => each.label !== options.label);
    show(view, { ...history, failures, ...changes(view) });
    joinable = options.isJoinable && (history.undo || isJoined) ? state.undo : null;
    options.then?.();
  });
}

/** An edit of an item that is in the set, which rests on these fields of its entry. */
function editItem(verb, id, fields, route, body, retry) {
  const reads = ({ entries }) => [entries.has(id), fields.map((each) => entries.get(id)?.[each])];
  return edit({ label: verb.replace("%", () => named(id)), reads, retry }, route, () => {
    if (!state.view.entries.has(id)) throw new Error("It is no longer in the set.");
    return { id, ...body() };
  });
}

export const setMode = (id, mode) =>
  editItem(`Show % as “${MODES[mode]}”`, id, ["mode"], "add", () => ({ mode }));

export function togglePin(id) {
  let pinned; // settled at the first try, so that a second cannot turn it round
  const body = () => ({ pinned: (pinned ??= !state.view.entries.get(id).pinned) });
  return editItem("Pin or unpin %", id, [], "add", body);
}

/** The item leaves the list at once, so that the next key acts on the next item. */
export async function drop(id) {
  const ids = inListOrder(listedItems()).map((item) => item.id);
  const at = ids.indexOf(id);
  const selected = id === state.selected ? (ids[at + 1] ?? ids[at - 1] ?? null) : state.selected;
  update({ leaving: [...state.leaving, id], selected });
  await editItem(
    "Drop %",
    id,
    ["mode", "pinned"],
    "drop",
    () => ({}),
    () => drop(id),
  );
  const leaving = state.leaving.filter((each) => each !== id);
  update({ leaving, selected: state.selected ?? (state.view?.entries.has(id) ? id : null) });
}

/** For code that is in the set only as a part of a larger item. */
export const cutOut = (id) =>
  edit(
    { label: `Drop ${named(id)}`, reads: ({ entries }) => entries.has(id) },
    "drop",
    () => ({ id }),
    () => ({ preview: null }),
  );

function selectingNew(view) {
  const added = view.items.find((item) => !state.view.entries.has(item.id));
  return added ? { selected: added.id, preview: null } : { preview: null };
}

/** With no mode, in the form that a preview shows. */
export const add = (id, mode) =>
  edit(
    { label: `Add ${named(id)}`, reads: ({ entries }) => entries.get(id)?.mode },
    "add",
    async () => {
      const previewed = !mode && (await call("preview", { id, name: state.name }))[0].mode;
      return { id, mode: mode ?? (previewed === "skeleton" ? previewed : "full") };
    },
    selectingNew,
  );

export const putBack = (id) =>
  edit(
    { label: `Add back ${named(id)}` },
    "put-back",
    () => ({ id }),
    (view) => {
      if (view.tokens === state.view.tokens) flash("Discover may now find it");
      return selectingNew(view);
    },
  );

export const follow = (id, successor) =>
  edit(
    { label: `Use ${named(successor)}`, reads: ({ entries }) => entries.has(id) },
    "follow",
    () => ({ id, successor }),
    () => ({ selected: successor, preview: null }),
  );

/** Saves what is typed in the form. A run of such edits is one step to undo. */
export const revise = (fields, then, retry) =>
  edit(
    {
      label: "Save the task and the budget",
      reads: ({ start, budget }) => ["task" in fields && start.task, "budget" in fields && budget],
      ...{ isDraft: true, joins: true, isJoinable: true, then, retry },
    },
    "revise",
    () => fields,
    () => ({ ranking: state.ranking }),
  );

/** Choices made for one task can hide what the next one needs, so a discovery names them. */
function choicesNotice(view, startAfresh) {
  const chosen = JSON.parse(view.exported).items.filter((each) => each.chosen || each.pinned);
  const more = view.dropped.length > 3 ? ` and ${view.dropped.length - 3} more` : "";
  const kept = [
    view.dropped.length && `you dropped ${view.dropped.slice(-3).map(named).join(", ")}${more}`,
    chosen.length && `you pinned, added or resized ${counted(chosen.length, "item")}`,
  ].filter(Boolean);
  const text = `Your earlier choices still hold: ${kept.join(", and ")}.`;
  return kept.length ? [{ text, actions: { "Start afresh": startAfresh } }] : [];
}

export function discover(start, refine, then) {
  const { budget } = state;
  const startAfresh = () => {
    edit({ label: "Start afresh", isJoinable: true }, "clear", () => ({}));
    discover(start, refine);
  };
  const [label, busy] = refine ? ["Refine", "Refining"] : ["Discover", "Discovering"];
  return edit(
    { label, busy, mayBeRefused: true, joins: true, then },
    "discover",
    () => ({ start, refine, budget }),
    (view) => ({
      selected: null,
      preview: null,
      notices: [...choicesNotice(view, startAfresh), ...view.notices.map((text) => ({ text }))],
    }),
  );
}

export const compact = () =>
  edit(
    { label: "Compact", busy: "Compacting", mayBeRefused: true },
    "compact",
    () => ({ budget: state.budget }),
    (view) => {
      const modes = new Map(state.view.items.map((item) => [item.id, item.mode]));
      const shortened = view.items.filter((item) => item.mode !== modes.get(item.id)).length;
      const left = counted(modes.size - view.items.length, "item");
      const text = `Compacting took out ${left} and shortened ${number(shortened)}.`;
      return { notices: [{ text, actions: { Undo: undo } }] };
    },
  );

function travel(label, from, to) {
  if (!state[from].length && !pending.size) return;
  return change({ label, reads: (view) => view.revision }, async (target) => {
    if (!state[from].length) return;
    const view = await call("restore", { ...target, exported: state[from].at(-1) });
    const [rest, other] = [state[from].slice(0, -1), [...state[to], state.view.exported]];
    show(view, { [from]: rest, [to]: other });
  });
}

export const undo = () => travel("Undo", "undo", "redo");
export const redo = () => travel("Redo", "redo", "undo");

/** Copies the set and goes on in the copy. Undo then brings back the set that it `replaces`. */
export function saveAs(name, replaces) {
  const work = async () => {
    const { exported } = state.view;
    const view = await call("restore", { name, revision: replaces?.revision ?? "", exported });
    show(view, { undo: replaces ? [replaces.exported] : [], redo: [], damage: "" });
  };
  return new Promise((resolve, reject) => enqueue("Saving", () => work().then(resolve, reject)));
}
