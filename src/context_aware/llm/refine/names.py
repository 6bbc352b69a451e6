"""A repository's file names as a compact tree, opened as far as some room allows."""

import heapq
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from context_aware.model.facts import Role
from context_aware.text.terms import terms
from context_aware.text.tokens import count_tokens

_MORE_TOKENS = 12


@dataclass
class _Folder:
    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    count: int = 0  # of all the files below
    has_source: bool = False


class NameTree:
    """A line is `shop/: orders.py tax/(12)`, where `tax` is closed and holds 12 files.

    A folder's path ends in a slash, and the root's is empty.
    """

    def __init__(
        self, roles: Mapping[str, Role], words: Collection[str], likely: Sequence[str]
    ) -> None:
        self._words = set(words)
        self._nearness: dict[str, int] = {}  # of a folder: the rank of its likeliest file
        for rank, path in enumerate(likely):
            for slash in re.finditer("/", path):
                self._nearness.setdefault(path[: slash.end()], rank)
        self.folders = {"": _Folder()}
        for path in sorted(roles):
            *parts, name = path.split("/")
            above, folder = "", self.folders[""]
            for part in parts:
                above += part + "/"
                if above not in self.folders:
                    self.folders[above] = _Folder()
                    folder.folders.append(part + "/")
                folder = self.folders[above]
                folder.count += 1
                folder.has_source |= roles[path] is Role.SOURCE
            folder.files.append(name)

    def view(self, top: str, room: int) -> str:
        """The folders of likely files open first. Those without source open only under `top`."""
        lines: dict[str, dict[str, str]] = {}
        waiting: list[tuple[bool, int, int, str]] = []

        def open_(path: str, entries: dict[str, str]) -> None:
            lines[path] = entries
            for name in (each for each in self.folders[path].folders if each in entries):
                inner = path + name
                has_source = self.folders[inner].has_source and name != "migrations/"
                if has_source or top:
                    rank = self._nearness.get(inner, len(self._nearness))
                    heapq.heappush(waiting, (not has_source, rank, inner.count("/"), inner))

        open_(top, self._fitting(top, room))
        room -= _cost(top, lines[top])
        while waiting:
            path = heapq.heappop(waiting)[-1]
            folder = self.folders[path]
            if len(folder.files) + len(folder.folders) < room:
                entries = self._entries(path)
                if (cost := _cost(path, entries)) <= room:
                    open_(path, entries)
                    room -= cost

        text = []
        for path in sorted(lines):
            if shown := [each for name, each in lines[path].items() if path + name not in lines]:
                text.append(_line(path, shown))
        return "\n".join(text)

    def _entries(self, path: str) -> dict[str, str]:
        folder = self.folders[path]
        closed = {n: f"{quoted(n)}({self.folders[path + n].count})" for n in folder.folders}
        return closed | {name: quoted(name) for name in folder.files}

    def _fitting(self, path: str, room: int) -> dict[str, str]:
        """Of a folder too wide for the room, the names with the task's words come first."""
        entries = self._entries(path)
        if len(entries) < room and _cost(path, entries) <= room:
            return entries
        kept = {}
        room -= _cost(path, {}) + _MORE_TOKENS
        for name in sorted(entries, key=lambda name: -len(self._words.intersection(terms(name)))):
            if (room := room - count_tokens(" " + entries[name])) < 0:
                break
            kept[name] = entries[name]
        return kept | {"/": f"… and {len(entries) - len(kept)} more"}  # no name is a slash


def quoted(name: str) -> str:
    is_plain = name.isprintable() and " " not in name and '"' not in name
    return name if is_plain else json.dumps(name, ensure_ascii=not name.isprintable())


def _line(path: str, entries: Collection[str]) -> str:
    return f"{quoted(path or './')}: {' '.join(entries)}"


def _cost(path: str, entries: Mapping[str, str]) -> int:
    return count_tokens(_line(path, list(entries.values())) + "\n")
