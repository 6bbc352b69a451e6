"""The definitions and files that a task names outright."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.search.ranking.task import Task
from context_aware.search.texts.screens import texts_of
from context_aware.store.snapshot import Named
from context_aware.text.terms import name_key

_MOST_NAMESAKES = 60  # a name with more definitions points nowhere
_MOST_OWNERS = 4
_MOST_LINES = 60
_MOST_TRACES, _MOST_FRAMES = 6, 40
_DRIFT = 3
_UNQUOTED_TEXT = 0.5  # a screen's text that the title does not quote
_OTHER_SPELLING = 0.4
_OUTSIDE_SOURCE = 0.2  # how much a namesake in a test or an example takes from the others


class Mentions:
    """Each map gives the strength of the evidence, from 0 to 1."""

    def __init__(self, graph: Graph, task: Task) -> None:
        self._snapshot = snapshot = graph.snapshot
        self._graph = graph
        self._definitions: dict[str, list[Named]] = defaultdict(list)
        keys = {name_key(part) for name in task.names | task.title_names for part in name}
        for each in snapshot.named_any(keys - {""}, _MOST_NAMESAKES):
            if not repeats_its_class(each.name):
                self._definitions[each.key].append(each)
        self.names = self._named(task.names)
        self.title_names = self._named(task.title_names)
        pairs = sorted({pair for parts in task.names for pair in pairwise(parts)})
        self.qualified = self._abbreviated(pairs) | self._members(pairs)
        self.paths = self._paths(task)
        self.lines = self._lines(task)
        self.frames = self._frames(task)
        self.texts = texts_of(graph.root, snapshot, task)
        self.showing = self._showing()
        # The code that shows a quoted text is as good as named.
        for ref, strength in self.showing.items():
            self.paths[ref.path] = max(self.paths.get(ref.path, 0), strength)
            self.lines[ref] = max(self.lines.get(ref, 0), strength)

    def _showing(self) -> dict[Ref, float]:
        strengths: dict[Ref, float] = {}
        for text in self.texts:
            files = len({step.ref.path for step in text.uses}) + text.left_out
            for step in text.uses:
                strength = (1 if text.is_in_title else _UNQUOTED_TEXT) / files
                strengths[step.ref] = max(strengths.get(step.ref, 0), strength)
        return strengths

    def _named(self, names: Mapping[tuple[str, ...], float]) -> dict[Ref, float]:
        likeness_of: dict[str, float] = {}
        for parts, likeness in names.items():
            for part in parts:
                likeness_of[part] = max(likeness_of.get(part, 0), likeness)
        strengths: dict[Ref, float] = defaultdict(float)
        roles = self._snapshot.roles
        for name, likeness in likeness_of.items():
            namesakes = self._definitions.get(name_key(name), ())
            spelt = {n.ref: n.name.rpartition(".")[2] == name for n in namesakes}
            weights = {ref: 1 if is_same else _OTHER_SPELLING for ref, is_same in spelt.items()}
            per_file = {ref.path: weight for ref, weight in weights.items()}
            rivals = sum(
                weight * (1 if roles[path] is Role.SOURCE else _OUTSIDE_SOURCE)
                for path, weight in per_file.items()
            )
            for ref, weight in weights.items():
                strengths[ref] = max(strengths[ref], likeness * weight / max(rivals, 1) ** 0.7)
        return dict(strengths)

    def _members(self, pairs: list[tuple[str, str]]) -> dict[Ref, float]:
        """`Class.method`, also where the class inherits the method."""
        strengths = {}
        for owner, member in pairs:
            classes = [
                n.ref for n in self._definitions.get(name_key(owner), ()) if n.kind == "class"
            ]
            classes.sort(key=lambda ref: self._snapshot.roles[ref.path] is not Role.SOURCE)
            members = {
                ref: None
                for owner_ref in classes[:_MOST_OWNERS]
                for ref in self._graph.resolver.classes.members_named(owner_ref, member)
            }
            for ref in members:
                strengths[ref] = 1 / len({each.path for each in members})
        return strengths

    def _abbreviated(self, pairs: list[tuple[str, str]]) -> dict[Ref, float]:
        """`qs.filter` and `np.where`: the qualifier is short for the class, or for the module."""
        strengths: dict[Ref, float] = defaultdict(float)
        for qualifier, name in pairs:
            refs = []
            for each in self._definitions.get(name_key(name), ()):
                *classes, own = each.name.split(".")
                owners = classes[-1:] or posixpath.splitext(each.ref.path)[0].split("/")
                is_source = self._snapshot.roles[each.ref.path] is Role.SOURCE
                if own == name and is_source and any(_is_short_for(qualifier, o) for o in owners):
                    refs.append(each.ref)
            for ref in refs:
                strengths[ref] = max(strengths[ref], 1 / len({each.path for each in refs}))
        return dict(strengths)

    def _lines(self, task: Task) -> dict[Ref, float]:
        """The functions at `path:line`; or near it, since the task may be of another version."""
        found: dict[Ref, float] = {}
        for written, line in [place for place in task.places if place[1]][:_MOST_LINES]:
            for path in self._files_at(written)[:2]:
                distances = {
                    Ref(path, position): max(each.start_line - line, line - each.end_line, 0)
                    for position, each in enumerate(self._snapshot.outline(path).symbols)
                    if each.kind == "function"
                }
                least = min([_DRIFT, *distances.values()])
                found |= {ref: 1 for ref, distance in distances.items() if distance <= least}
        return found

    def _paths(self, task: Task) -> dict[str, float]:
        """Paths, file names and dotted module names."""
        strengths: dict[str, float] = defaultdict(float)
        found = [self._files_at(path) for path in dict(task.places)]
        found += [self._module_files(parts) for parts in task.names if len(parts) > 1]
        for paths in found:
            for path in paths:
                strengths[path] = max(strengths[path], 1 / len(paths))
        return dict(strengths)

    def _files_at(self, path: str) -> list[str]:
        """The files that share the longest ending with a path, which may be another machine's."""
        parts = path.split("/")
        candidates = self._graph.tree.files_named(parts[-1])
        for start in range(len(parts)):
            ending = "/" + "/".join(parts[start:])
            matches = [each for each in candidates if f"/{each}".endswith(ending)]
            if matches and (start < len(parts) - 1 or len(parts) == 1 or ending[1:] in matches):
                return matches
        return []

    def _module_files(self, parts: tuple[str, ...]) -> list[str]:
        for end in range(len(parts), 1, -1):
            ending = "/" + "/".join(parts[:end])
            candidates = self._graph.tree.files_with_stem(parts[end - 1])
            if matches := [
                p for p in candidates if f"/{posixpath.splitext(p)[0]}".endswith(ending)
            ]:
                return matches
        return []

    def _frames(self, task: Task) -> dict[Ref, float]:
        """The nearer to where the error was raised, the stronger."""
        if not (traces := task.traces[:_MOST_TRACES]):
            return {}
        from context_aware.search.traces.locating import locate_all

        strengths: dict[Ref, float] = defaultdict(float)
        innermost = [each._replace(frames=each.frames[-_MOST_FRAMES:]) for each in traces]
        for frames in locate_all(self._graph, innermost):
            for depth, ref in enumerate(each.ref for each in reversed(frames) if each.ref):
                strengths[ref] = max(strengths[ref], 1 / (1 + depth))
        return dict(strengths)


def repeats_its_class(name: str) -> bool:
    """True for `Cart.Cart`, a constructor. A task that says "Cart" means the class."""
    owner, _, own = name.rpartition(".")
    return owner.rpartition(".")[2] == own


def _is_short_for(short: str, whole: str) -> bool:
    short, whole = name_key(short), name_key(whole)
    letters = iter(whole)
    is_in_order = short[:1] == whole[:1] and all(letter in letters for letter in short)
    return is_in_order or (len(short) > 2 and short in whole)
