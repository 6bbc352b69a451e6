"""The files of a folder as a tree, and the order in which its parts deserve a line."""

import heapq
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from context_aware.model.facts import FileEntry, Role

_WORTH_OF_OTHER_LINES = 0.02  # relative to a line of source
_LONGEST_COUNTED = 1000  # so that one table of data does not pass for a large subsystem
_WORTH_OF_A_FILE = 0.4  # relative to a folder of its size
_CORE_SHARE = 0.75  # a child with this much of a folder's worth stands for the folder
_WORTH_A_LEVEL_DOWN = 0.3  # breadth tells more than depth
_LEAST_SHARE_BESIDE_CLONES = 0.05
_LANDMARK_SHARES = (0.03, 0.3, 1)  # by depth: how much of the least worth a folder needs
_CHAIN_SHARE = 0.9  # a folder with this much of its worth in one child collapses into it
# Source that says little about a project, however much there is of it: numbered migrations,
# translations written as code, and hidden folders.
_is_aside = re.compile(
    r"(?i)(?:^|/)(?:migrate|migrations|alembic/versions)/(?:.*/)?v?\d"
    r"|(?:^|/)(?:locales?|lang|i18n)/[a-z]{2}(?:[_-]\w+)?[/.]|^\."
).search


class Node:
    """A folder, or with an `entry` a file. The root's path is empty."""

    def __init__(self, path: str, entry: FileEntry | None = None) -> None:
        self.path = path
        self.entry = entry
        self.inside: dict[str, Node] = {}
        self.files = [entry] if entry else []  # at any depth
        self.all_lines = min(entry.lines, _LONGEST_COUNTED) + 1 if entry else 0
        is_main = entry is not None and entry.role is Role.SOURCE and not _is_aside(path)
        self.main_lines = self.all_lines if is_main else 0

    @cached_property
    def source_files(self) -> list[FileEntry]:
        return [entry for entry in self.files if entry.role is Role.SOURCE]

    @property
    def worth(self) -> float:
        return self.main_lines + _WORTH_OF_OTHER_LINES * self.all_lines

    def name_in(self, above: "Node") -> str:
        return self.path[len(above.path) :].lstrip("/")

    def holds(self, path: str) -> bool:
        return not self.path or f"{path}/".startswith(f"{self.path}/")


class Folders:
    def __init__(self, path: str, entries: Iterable[FileEntry], clones: Iterable[str]) -> None:
        self.top = Node(path)
        self._folders = {path: self.top}
        for entry in entries:
            if self.top.holds(entry.path):
                folder, _, name = entry.path.rpartition("/")
                self.at(folder).inside[name] = Node(entry.path, entry)
        for folder in sorted(self._folders, key=len, reverse=True):  # none before those in it
            node = self._folders[folder]
            for each in node.inside.values():
                node.files += each.files
                node.all_lines += each.all_lines
                node.main_lines += each.main_lines
        self.clones = [self._folders[c] for c in clones if c != path and c in self._folders]
        self._children: dict[Node, list[Node]] = {}
        with_source = sum(each.worth for each in self.top.inside.values() if each.main_lines)
        self._is_about_source = with_source > self.top.worth / 2

    def at(self, path: str) -> Node:
        missing = []
        while path not in self._folders:
            missing.append(path)
            path = path.rpartition("/")[0]
        node = self._folders[path]
        for each in reversed(missing):
            node.inside[posixpath.basename(each)] = self._folders[each] = Node(each)
            node = self._folders[each]
        return node

    @cached_property
    def _above_clones(self) -> set[Node]:
        above = {self.top} if self.clones else set()
        for path in (clone.path for clone in self.clones):
            while (path := path.rpartition("/")[0]) != self.top.path:
                above.add(self._folders[path])
        return above

    def children(self, node: Node) -> list[Node]:
        """What is listed right under a folder, with chains collapsed, the worthiest first.

        Where there is source to show, a folder with none is not opened.
        """
        if self._is_about_source and not node.main_lines and node not in self._above_clones:
            return []
        if node not in self._children:
            is_at_top, inside = node is self.top, node.inside.values()
            found = [each for child in inside for each in _collapsed(child, is_at_top, self.clones)]
            self._children[node] = sorted(found, key=lambda each: (-each.worth, each.path))
        return self._children[node]

    def by_worth(self) -> Iterator[Node]:
        """Every node, none before the one that it is listed under. Clones come first."""
        given = dict.fromkeys(self._ways_to_clones(self.top))
        yield from given
        yield from (node for node in self._largest_first() if node not in given)

    def pruned(self, nodes: Iterable[Node], least_share: float) -> list[Node]:
        """Less those too small to earn a line. Near the top, a folder needs less."""
        depths, kept = dict.fromkeys(self.children(self.top), 0), []
        for node in nodes:
            if (depth := depths.get(node)) is None:
                continue
            is_landmark = not node.entry and not posixpath.basename(node.path).startswith(".")
            least = least_share * (_LANDMARK_SHARES[min(depth, 2)] if is_landmark else 1)
            is_clone = node in self.clones or node in self._above_clones
            if is_clone or node.worth >= least * self.top.worth:
                kept.append(node)
                depths.update(dict.fromkeys(self.children(node), depth + 1))
        return kept

    def _ways_to_clones(self, node: Node) -> Iterator[Node]:
        """The clones, the folders above them, and the large source folders beside those."""
        for child in self.children(node) if node in self._above_clones else ():
            if child in self.clones or child in self._above_clones:
                yield child
                yield from self._ways_to_clones(child)
            elif child.source_files and child.worth >= _LEAST_SHARE_BESIDE_CLONES * node.worth:
                yield child

    def _largest_first(self) -> Iterator[Node]:
        waiting: list[tuple[float, str, int, list[Node]]] = []
        given: set[Node] = set()

        def offer_children(node: Node, depth: int, way: list[Node]) -> None:
            for child in self.children(node):
                if depth and self.children(child) and child.worth >= _CORE_SHARE * node.worth:
                    # Alone, the line of a module's `src` would only repeat that of the module.
                    offer_children(child, depth, [*way, child])
                else:
                    worth = child.worth * _WORTH_A_LEVEL_DOWN**depth
                    worth *= _WORTH_OF_A_FILE if child.entry else 1
                    heapq.heappush(waiting, (-worth, child.path, depth, [*way, child]))

        offer_children(self.top, 0, [])
        while waiting:
            _, _, depth, way = heapq.heappop(waiting)
            yield from (node for node in way if node not in given)
            given.update(way)
            offer_children(way[-1], depth + 1, [])


def _collapsed(node: Node, is_at_top: bool, clones: Collection[Node]) -> Iterator[Node]:
    """Replaces a folder that only leads to its source by that source and its siblings.

    So `src` becomes `src/main/java/org/shop` and `src/test`. Folders at the top keep their line.
    """
    # Files of its own, such as a manifest, make a folder more than a link in a chain.
    while node.inside and node not in clones and not any(e.entry for e in node.inside.values()):
        main, *others = sorted(node.inside.values(), key=lambda each: (-each.worth, each.path))
        is_dominant = main.source_files and main.worth >= _CHAIN_SHARE * node.worth
        if others and (is_at_top or not is_dominant):
            break
        for each in others:
            yield from _collapsed(each, False, clones)
        node = main
    yield node
