"""What the model is shown of the repository. Secret, unreadable and dropped code never is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from context_aware.commands.query.command import Query, query
from context_aware.errors import IdError, UsageError
from context_aware.graph.callers import users_of
from context_aware.llm.clipping import clipped
from context_aware.llm.refine.names import NameTree, quoted
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Fitter, Form, Output
from context_aware.reply.places import Dropped, Place
from context_aware.reply.replies import Reply
from context_aware.reply.short_forms import lead, short_source
from context_aware.search.ids.lookup import Lookup
from context_aware.search.ranking.result import Ranking
from context_aware.search.vectors.nearest import nothing_near
from context_aware.text.terms import terms

_WITH_SOURCE, _SOURCE_SHARE = 4, 0.4  # the likeliest candidates; their share of the room
_MOST_LEADS = 50
_SMALL_FILE_LINES = 80
_FOLLOWED, _FILES_SEARCHED, _MOST_LINKED = 4, 8, 10  # finding users is slow
_LONGEST_REQUEST = 300


class Material:
    def __init__(self, codebase: Codebase, ranking: Ranking, dropped: Dropped) -> None:
        self._codebase = codebase
        self._ranking = ranking
        self._dropped = dropped
        self._roles = {
            path: role
            for path, role in codebase.snapshot.roles.items()
            if role is not Role.LISTED and not dropped.has_file(path)
        }
        self.ranked = [path for path in ranking.files if path in self._roles]
        self._tree = NameTree(self._roles, ranking.task.sequence, self.ranked)

    def places(self, written: str) -> list[Place]:
        """A function's overloads, a range or a file. Nothing if it is invented or ambiguous."""
        codebase = self._codebase
        try:
            lookup = Lookup(codebase.root, codebase.snapshot, suggests=False)
            targets = lookup.find(re.sub(r"\(\)$", "", written.strip(" `\"'")))
        except (IdError, UsageError):
            return []
        if len({each.ref.path for each in targets}) != 1 or targets[0].ref.path not in self._roles:
            return []
        places = (Place(codebase, *each) for each in targets)
        places = (each for each in places if not codebase.is_overload_stub(each.ref))
        return [each for each in places if not self._dropped.has(each.item("list"))]

    def likeliest(self, room: int) -> str:
        """Source for the first few candidates, and a matching line for each file and the next."""
        codebase, weights = self._codebase, self._ranking.term_weights
        refs = [ref for ref in self._ranking.candidates() if ref.path in self._roles]
        firsts = (next((r for r in refs if r.path == path), Ref(path)) for path in self.ranked)
        fitter = Fitter(Output(room, "brief"))
        with fitter.within(room * _SOURCE_SHARE):
            for ref in refs[:_WITH_SOURCE]:
                if ref.is_file or not codebase.has_members(ref):
                    self._offer(fitter, self._forms(Place(codebase, ref), outlines=False))
        for ref in list(dict.fromkeys([*firsts, *refs]))[:_MOST_LEADS]:
            if not fitter.item(codebase.id_of(ref)):
                self._offer(fitter, [lead(codebase, ref, weights)])
        order = {path: place for place, path in enumerate(self.ranked)}
        return _written(sorted(fitter.items, key=lambda item: order[item.path]))

    def names(self, room: int) -> str:
        return self._tree.view("", room)

    def linked(self, refs: Iterable[Ref]) -> str:
        """The other files that these symbols use, and that use the first."""
        graph, linked = self._codebase.graph, Counter[str]()
        symbols = [ref for ref in refs if not ref.is_file][:_FOLLOWED]
        for ref in symbols:
            linked.update({each[0].path for each in graph.dependencies(ref).targets})
        if symbols:
            linked.update(
                {s.user.path for s in users_of(graph, symbols[:1], _FILES_SEARCHED).sites}
            )
        paths = [p for p in linked if self._roles.get(p) is Role.SOURCE and p not in self.ranked]
        paths.sort(key=lambda path: (-linked[path], path))
        return " ".join(map(quoted, paths[:_MOST_LINKED]))

    def read(self, written: str, room: int) -> str:
        folder = written.strip(" `\"'").removeprefix("./").strip("/") + "/"
        if folder in self._tree.folders:
            return self._tree.view(folder, room)
        if not (places := self.places(written)):
            return "There is no such name, or it could mean several."
        fitter = Fitter(Output(room, "brief"))
        for place in places:
            self._offer(fitter, self._forms(place, outlines=True))
        return _written(fitter.items)

    def search(self, pattern: str, room: int) -> str:
        asked = Query(pattern[:_LONGEST_REQUEST], is_regex=True, ignores_case=True)
        try:
            reply = query(self._codebase, asked, nothing_near, Output(room, "brief"))
        except UsageError as error:
            return clipped(f"Error: {error}", room)
        items = [replace(each, notes=()) for each in reply.items if self._may_show(each)]
        return _written(items, reply.notices)

    def _forms(self, place: Place, *, outlines: bool) -> Iterator[Form]:
        """Whole if it is small. Else a file or a class may be outlined, and the rest is cut."""
        codebase, ref, lines = place
        item, weights = place.item("full"), self._ranking.term_weights
        is_small = item.end_line < _SMALL_FILE_LINES and not self._dropped.is_partly_in(item)
        if lines or item.mode != "full" or (ref.is_file and is_small):
            yield item
        if item.mode != "full":
            return
        if outlines and not lines and codebase.has_members(ref):
            yield lambda size: self._outline(ref, size, weights)
        if lines or ref.is_file:
            yield lambda size: codebase.cut(item, ref, size, weights, fill=bool(lines))
        else:
            yield from short_source(codebase, item, ref, weights)

    def _outline(self, ref: Ref, size: int, weights: Mapping[str, float]) -> Item:
        """A line for each definition; if that is too long, only their names; then the likeliest."""
        item, symbols = self._codebase.item(ref, "skeleton"), self._codebase.facts.outline(ref.path)
        if clipped(item.text, size) == item.text and not self._dropped.is_partly_in(item):
            return item
        refs = [Ref(ref.path, at) for at, each in enumerate(symbols.symbols) if not each.is_local]
        refs = [r for r in refs if self._codebase.graph.is_inside(r, ref)]
        refs = [r for r in refs if not self._dropped.has_ref(r)]
        names = {each: self._codebase.facts.symbol(each).name for each in refs}
        chances = self._ranking.symbols

        def worth(each: Ref) -> tuple[float, float]:
            return chances.get(each, 0), sum(weights.get(t, 0) for t in terms(names[each]))

        listed = " ".join(names[each] for each in sorted(refs, key=worth, reverse=True))
        return replace(item, text=clipped(listed, size, " …"))

    def _offer(self, fitter: Fitter, forms: Iterable[Form]) -> None:
        if isinstance(item := fitter.offer(forms), Item) and not self._may_show(item):
            fitter.withdraw(item.id)

    def _may_show(self, item: Item) -> bool:
        has_source = item.mode in ("full", "excerpt")
        is_dropped = self._dropped.has(item) or (has_source and self._dropped.is_partly_in(item))
        return item.path in self._roles and not is_dropped


def _written(items: Sequence[Item], notices: Sequence[str] = ()) -> str:
    return Reply(items=tuple(items), notices=tuple(notices)).render("brief")
