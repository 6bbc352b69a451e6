"""Writes the tree of a folder: a line for each part, with its size, role and dependencies."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property

from context_aware.commands.map.about import (
    file_summary,
    folder_summary,
    introduction,
    readme_of,
)
from context_aware.commands.map.application import Fact
from context_aware.commands.map.folders import Folders, Node
from context_aware.commands.map.links import Links
from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Role
from context_aware.text.quoting import around

_ROLE_NAMES = {Role.LISTED: "assets"}
_LEAST_SHARE = 0.1  # of the lines, for a role to be named
_LONGEST_SUMMARY = 70
_OWN_FILES = "./"


def some(names: Sequence[str], most: int) -> str:
    """The first few, and how many more there are."""
    rest = len(names) - most
    return ", ".join([*names[:most], f"+{rest} more"] if rest > 0 else names)


class Listing:
    def __init__(self, graph: Graph, folders: Folders, links: Links, most_names: int) -> None:
        self._graph = graph
        self._folders = folders
        self._links = links
        self._most_names = most_names
        self._line = cache(self._write_line)
        self._short_names = cache(self._find_short_names)
        self._uses, self._used_by = self._outside_links()
        own_files = [each for each in folders.top.inside.values() if each.entry]
        used = self._used_beside(own_files, folders.top)
        self._used_by_own_files = [name for name in used if name != _OWN_FILES]

    def text(
        self, shown: Collection[Node], entry_points: Sequence[str], about: Sequence[Fact]
    ) -> str:
        top = self._folders.top
        facts = {"uses": self._uses, "used by": self._used_by}
        lines = [self._heading]
        lines += (f"{label}: {some(v, self._most_names)}" for label, v in facts.items() if v)
        if entry_points:
            lines.append(f"entry points: {some(entry_points, self._most_names - 1)}")
        # With no room for the tree, these would only keep the heading from fitting.
        lines += (f"{label}: {some(v, 3 * self._most_names - 2)}" for label, v in about if shown)
        tree = list(self._lines_under(top, shown, 0))
        if self._used_by_own_files:
            tree.insert(0, f"./ -> {some(self._used_by_own_files, self._most_names)}")
        if any(" -> " in line for line in tree):
            lines.append("a -> b: a uses b beside it, most used first; ./ is the files beside it")
        return "\n".join(lines + tree)

    @cached_property
    def _heading(self) -> str:
        top = self._folders.top
        languages = Counter(entry.language for entry in top.files if entry.language)
        written_in = some([name for name, _ in languages.most_common()], self._most_names)
        clones = _counted(len(self._folders.clones), "clone") if self._folders.clones else ""
        return "; ".join(filter(None, (clones, _size(top), written_in)))

    def left_out(self, shown: Collection[Node]) -> list[Node]:
        """The nodes that are not shown, although their parent is."""
        above = [self._folders.top, *shown]
        return [
            each for node in above for each in self._folders.children(node) if each not in shown
        ]

    def _lines_under(self, node: Node, shown: Collection[Node], depth: int) -> Iterator[str]:
        children = self._folders.children(node)
        listed = sorted((each for each in children if each in shown), key=lambda n: bool(n.entry))
        for child in listed:
            yield "\t" * depth + self._line(child, node)
            yield from self._lines_under(child, shown, depth + 1)
        if depth and not listed:
            return
        # A name alone costs little, and tells where to zoom in.
        hidden = [each for each in children if each not in shown]
        names = [_name(each, node) for each in hidden if not each.entry]
        if not names and not depth:
            names = [_name(each, node) for each in hidden]
        if hidden:
            most = 3 * self._most_names // depth if depth else 8 * self._most_names
            names = names[: min(len(shown) // (1 + 3 * depth), most)]
            rest = [f"+{len(hidden) - len(names)} more"] if len(hidden) > len(names) else []
            yield "\t" * depth + ("also: " if names else "") + ", ".join(names + rest)

    def _write_line(self, node: Node, above: Node) -> str:
        line = f"{_name(node, above)} {_size(node)}"
        if above is not self._folders.top and len(above.source_files) == len(above.files):
            line = line.removesuffix(", source")  # the line above says so
        summary = (file_summary if node.entry else folder_summary)(self._graph, node)
        if node in self._folders.clones:
            languages = Counter(each.language for each in node.source_files if each.language)
            line += "; " + " ".join([*(name for name, _ in languages.most_common(1)), "clone"])
            if not summary and (readme := readme_of(node)):
                summary = introduction(self._graph.tree.text(readme))
        if summary:
            line += f' "{around(summary, 0, _LONGEST_SUMMARY)}"'
        if not node.entry and (used := self._used_beside([node], above)):
            line += f" -> {some(used, self._most_names)}"
        return line

    def _used_beside(self, nodes: Sequence[Node], above: Node) -> list[str]:
        """The sibling folders that the nodes use. Uses of others show on an ancestor's line."""
        beside = self._short_names(above)

        def name(folder: str) -> str:
            while folder not in beside and folder != above.path:
                folder = posixpath.dirname(folder)
            return beside.get(folder, _OWN_FILES)

        counts: Counter[str] = Counter()
        for node in nodes:
            for used in filter(None, (self._links.used.get(entry.path) for entry in node.files)):
                folders = {ref.path.rpartition("/")[0] for ref in used}
                counts.update({name(f) for f in folders if above.holds(f) and not node.holds(f)})
        return _most_used_first(counts)

    def _find_short_names(self, above: Node) -> dict[str, str]:
        """By path. A chain goes by its first folder, unless other code lies in that too."""
        folders = [each for each in self._folders.children(above) if not each.entry]
        names = {each.path: each.name_in(above) for each in folders}
        firsts = Counter(names[e.path].partition("/")[0] for e in folders if e.source_files)
        return {
            path: first if firsts[first := name.partition("/")[0]] == 1 else name
            for path, name in names.items()
        }

    def _outside_links(self) -> tuple[list[str], list[str]]:
        top = self._folders.top
        uses: Counter[str] = Counter()
        used_by: Counter[str] = Counter()
        for path, used in self._links.used.items() if top.path else ():
            if top.holds(path):
                uses.update(
                    {_branch_point(r.path, top.path) for r in used if not top.holds(r.path)}
                )
            elif any(top.holds(ref.path) for ref in used):
                used_by[_branch_point(path, top.path)] += 1
        return _most_used_first(uses), _most_used_first(used_by)


def _branch_point(path: str, folder: str) -> str:
    """The start of a path, up to its first step away from a folder."""
    steps = path.split("/")
    shared = len(posixpath.commonprefix([steps, folder.split("/")]))
    return "/".join(steps[: shared + 1])


def _most_used_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))


def _name(node: Node, above: Node) -> str:
    return node.name_in(above).replace("\n", "␊") + ("" if node.entry else "/")


def _size(node: Node) -> str:
    lines, count = sum(entry.lines for entry in node.files), len(node.files)
    length = f"{round(lines / 1000)}k lines" if lines >= 10_000 else _counted(lines, "line")
    if entry := node.entry:
        role = "" if entry.role is Role.SOURCE else f", {entry.role}"
        return length + role if entry.has_text else entry.problem
    files_by_role = Counter(entry.role for entry in node.files)
    lines_by_role: Counter[Role] = Counter()
    for each in node.files:
        lines_by_role[each.role] += each.lines
    roles = "+".join(
        _ROLE_NAMES.get(role, role.value)
        for role, n in lines_by_role.most_common()
        if role is Role.SOURCE or n > _LEAST_SHARE * lines or files_by_role[role] > count / 2
    )
    return ", ".join(filter(None, (_counted(count, "file"), length, roles)))


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
