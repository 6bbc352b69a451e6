// Relates ids to the set's items.

import { parsed } from "./naming.js";

// A range that runs past the end of its file is added as a shorter one.
const RANGE_END = /(?<=^file:.*:\d+-)\d+$/;

const isOwn = (item, id) =>
  item.id.replace(RANGE_END, "") === id.replace(RANGE_END, "") || item.id.startsWith(`${id}(`);

/** The items that stand for an id: itself or an overload of it, then the classes and file around. */
function itemsFor(id, items) {
  const { path, name } = parsed(id);
  const near = items.filter((item) => item.path === path && item.start_line > 0);
  const classes = near.filter((item) => item.kind === "class" && name.startsWith(`${item.name}.`));
  return [
    ...near.filter((item) => isOwn(item, id)),
    ...classes.sort((a, b) => b.name.length - a.name.length),
    ...near.filter((item) => item.id === `file:${path}`),
  ];
}

export const ownItem = (id, view) => view?.items.find((item) => isOwn(item, id));

/** The item that has this id, or else one that has all of its source. */
export function coveringItem(id, view) {
  const isDropped = view?.dropped.includes(id);
  const isWhole = (item) => !isDropped && view.entries.get(item.id).mode === "full";
  return ownItem(id, view) ?? itemsFor(id, view?.items ?? []).find(isWhole);
}

/** Pairs of ids: an item, and another that it uses. */
export function edgesOf(items, dependencies) {
  return items.flatMap((item) => {
    const used = (dependencies.get(item.id) ?? []).map((id) => itemsFor(id, items)[0]);
    // That a method uses its own class says nothing.
    const isAround = (other) => other.path === item.path && item.name.startsWith(`${other.name}.`);
    const others = [...new Set(used)].filter(
      (other) => other && other !== item && !isAround(other),
    );
    return others.map((other) => [item.id, other.id]);
  });
}
