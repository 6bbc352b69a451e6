"""Finds the notes that go with a reply: with the items that they are about, or at a pack's end."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from context_aware.model.ids import Ref
from context_aware.model.results import Item, Note
from context_aware.notes.bullets import Bullet, Tie
from context_aware.notes.search import relevant
from context_aware.notes.ties import Ties, paths_in
from context_aware.reply.codebase import Codebase

_MOST_FOR_A_TASK = 5


class ReplyNotes:
    """A pack has a `task`, if only an empty one."""

    def __init__(self, codebase: Codebase, bullets: Sequence[Bullet], task: str | None) -> None:
        self._codebase = codebase
        self._ties = Ties(codebase.root, codebase.snapshot, codebase.lines)
        self._checked = cache(self._ties.checked)
        self._by_line = cache(self._arranged)
        self._is_pack = task is not None
        self._relevant = relevant(bullets, task) if task else []
        self._by_path: dict[str, list[tuple[Bullet, Tie]]] = defaultdict(list)
        for bullet, tie in ((each, tie) for each in bullets for tie in each.ties):
            # A digest means a full id, which names its file without opening it.
            for path in paths_in(tie) if tie.digest else {r.path for r in self._ties.refs(tie)}:
                self._by_path[path].append((bullet, tie))

    def about(self, item: Item | None) -> list[Note]:
        if item is None:
            return list(map(self._checked, self._relevant[:_MOST_FOR_A_TASK]))
        tests = (self._names, self._holds, self._is_on_key_file)
        ties = self._near(item)
        found = (bullet for bullet, tie in ties if any(test(item, tie) for test in tests))
        return list(map(self._checked, dict.fromkeys(found)))

    def placed(self, items: Sequence[Item]) -> dict[Note, str | None]:
        near = [(item, *each) for item in items for each in self._near(item)]
        places: dict[Bullet, str | None] = {}
        for is_about in (self._names, self._holds):
            for item, bullet, tie in near:
                if bullet not in places and is_about(item, tie):
                    places[bullet] = item.id
        on_key_files = [bullet for item, bullet, tie in near if self._is_on_key_file(item, tie)]
        others = dict.fromkeys(each for each in self._relevant + on_key_files if each not in places)
        places |= dict.fromkeys(list(others)[:_MOST_FOR_A_TASK])
        return {self._checked(bullet): id_ for bullet, id_ in places.items()}

    def _near(self, item: Item) -> list[tuple[Bullet, Tie]]:
        """The ties in an item's file, less those to symbols outside it."""
        ordered = self._by_line(item.path)
        whole_file, first, last = (
            bisect_left(ordered, (line, 0)) for line in (1, item.start_line, item.end_line + 1)
        )
        positions = {at for _, at in (*ordered[:whole_file], *ordered[first:last])}
        return [self._by_path[item.path][at] for at in sorted(positions)]

    def _arranged(self, path: str) -> list[tuple[int, int]]:
        """The positions of a file's ties, each after its symbol's line, or 0 if it has none."""
        symbol = self._codebase.facts.symbol
        return sorted(
            (symbol(ref).name_line if ref.path == path and not ref.is_file else 0, at)
            for at, (_, tie) in enumerate(self._by_path.get(path, ()))
            for ref in self._ties.refs(tie) or [Ref(path)]
        )

    def _is_on_key_file(self, item: Item, tie: Tie) -> bool:
        return self._is_pack and item.role == "key" and Ref(item.path) in self._ties.refs(tie)

    def _names(self, item: Item, tie: Tie) -> bool:
        return any(self._codebase.id_of(ref) == item.id for ref in self._ties.refs(tie))

    def _holds(self, item: Item, tie: Tie) -> bool:
        """True if the item shows the symbol, or is the class or file that had it."""
        if item.mode == "list":
            return False
        if not (refs := self._ties.refs(tie)):
            place = tie.id.partition(":")[2]
            return place.startswith(
                (f"{item.path}:{item.name}.", item.id.removeprefix("file:") + ":")
            )
        symbols = (
            self._codebase.facts.symbol(r) for r in refs if r.path == item.path and not r.is_file
        )
        return any(item.start_line <= symbol.name_line <= item.end_line for symbol in symbols)
