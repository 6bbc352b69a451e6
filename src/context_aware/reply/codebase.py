"""Builds items: a file or a symbol at one level of detail, read from disk."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, Protocol

from msgspec.structs import replace

from context_aware.errors import UsageError
from context_aware.graph.dependencies import Graph
from context_aware.graph.edges import Namesakes
from context_aware.languages import language_named
from context_aware.languages.core.language import Language
from context_aware.libraries.answers import Absence, LibraryAnswer, NoSource, how_to_get_source
from context_aware.model.facts import NO_PARENT, FileEntry, Outline, Symbol
from context_aware.model.ids import Ref, file_id, group_id, symbol_id
from context_aware.model.notices import Call, Option
from context_aware.model.overloads import is_overload_stub
from context_aware.model.results import Item, Mode
from context_aware.reply.excerpt import best_lines, only_lines, relevance
from context_aware.reply.skeleton import (
    added_members,
    file_skeleton,
    format_skeleton,
    one_line,
    symbol_skeleton,
)
from context_aware.repo.files.notebooks import CELL_LINES, is_notebook
from context_aware.repo.files.reading import read_indexed, split_lines
from context_aware.repo.secrets import MASK
from context_aware.search.ids.suffixes import positions_by_id
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import brief

if TYPE_CHECKING:
    from context_aware.libraries.libraries import Libraries

_SMALLEST_EXCERPT = 30
_MOST_LINES_AT_ONCE = 2_000_000
_MASKED = "secrets are masked"
FOR_ALL_OF_IT = "retrieve this id for all of it"
CUT = f"cut: {FOR_ALL_OF_IT}"


class Outlines(Protocol):
    """The index, or an ecosystem's libraries."""

    @property
    def entry(self) -> Callable[[str], FileEntry]: ...
    @property
    def outline(self) -> Callable[[str], Outline]: ...
    @property
    def symbol(self) -> Callable[[Ref], Symbol]: ...


class Codebase:
    """Holds for one snapshot."""

    def __init__(self, root: str, snapshot: Snapshot) -> None:
        self.root = root
        self.snapshot = snapshot
        self.facts: Outlines = snapshot
        self.graph = Graph(root, snapshot)
        self.lines = cache(lambda path: split_lines(self.text(path)))
        self.positions_by_id = cache(
            lambda path: positions_by_id(path, self.facts.outline(path).symbols)
        )

    @cached_property
    def libraries(self) -> Libraries:
        from context_aware.libraries.libraries import Libraries  # many replies need none

        return Libraries(self.root, self.graph)

    def text(self, path: str) -> str:
        return read_indexed(self.root, self.facts.entry(path))

    def id_of(self, ref: Ref) -> str:
        return file_id(ref.path) if ref.is_file else symbol_id(ref.path, self.facts.symbol(ref))

    def item(self, ref: Ref, mode: Mode, only: Collection[int] | None = None) -> Item:
        """With `only`, a class's skeleton has just the members at those positions."""
        item = self._listed(ref)
        entry = self.facts.entry(ref.path)
        if mode == "list" or not entry.has_text:
            return with_text(item, "list", item.text)
        if mode == "full":
            return with_text(item, mode, "\n".join(self.source(item)))
        language, outline = self._language(ref.path), self.facts.outline(ref.path)
        if language and not ref.is_file:
            text = symbol_skeleton(language, outline, ref.position, only)
            if item.kind == "class":
                others = self._members_elsewhere(ref)
                text += added_members(language, others, is_brief=only is not None)
        elif not language and outline.symbols:
            text = format_skeleton(outline, ref.position)
        else:
            text = file_skeleton(language, outline) or item.text
        return with_text(item, mode, text)

    def line_range(self, path: str, first: int, last: int) -> Item:
        item = self._listed(Ref(path))
        item = replace(item, id=f"{item.id}:{first}-{last}", start_line=first, end_line=last)
        return with_text(item, "full", "\n".join(self.source(item)))

    def with_dependencies(self, item: Item, ref: Ref, most: int | None = None) -> Item:
        """At most `most` names in all: the project's own first, and of those the most used."""
        if item.mode == "list":
            return item
        targets, outside, unresolved = self.graph.dependencies(ref)
        total = len(targets) + len(outside) + len(unresolved)
        room = total if most is None else most
        chosen = {namesakes for namesakes, _ in targets.most_common(room)}
        unresolved = unresolved[: room - len(chosen)]
        outside = outside[: room - len(chosen) - len(unresolved)]
        ids = (self.id_of_all(namesakes) for namesakes in targets if namesakes in chosen)
        item = replace(
            item,
            dependencies=tuple(ids),
            unresolved=tuple(unresolved),
            more_dependencies=max(total - room, 0),
        )
        answers = self.libraries.resolve(ref.path, outside) if outside else {}
        return with_outside(item, [(str(name), answer) for name, answer in answers.items()])

    def with_own_dependencies(self, item: Item, ref: Ref, most: int) -> Item:
        """The most used of the project's own, and no outside names."""
        targets = self.graph.dependencies(ref).targets
        chosen = {namesakes for namesakes, _ in targets.most_common(most)}
        ids = tuple(self.id_of_all(namesakes) for namesakes in targets if namesakes in chosen)
        return replace(item, dependencies=ids, more_dependencies=len(targets) - len(ids))

    def has_members(self, ref: Ref) -> bool:
        if ref.is_file:
            return bool(self.facts.outline(ref.path).symbols)
        if not self.facts.entry(ref.path).language:
            return any(s.parent == ref.position for s in self.facts.outline(ref.path).symbols)
        return self.facts.symbol(ref).kind == "class"

    def cut(
        self,
        item: Item,
        ref: Ref,
        size: int,
        weights: Mapping[str, float] | None = None,
        *,
        marked: Collection[int] = (),
        pinned: Collection[int] = (),
        fill: bool = True,
    ) -> Item | None:
        """The item with only its `marked` or else its relevant lines, in `size` tokens of text."""
        if size < _SMALLEST_EXCERPT:
            return None
        lines, first, weights = self.source(item), item.start_line, weights or {}
        scores = dict.fromkeys(marked, 1.0) or relevance(lines, first, weights)
        always = (
            sorted(pinned) if ref.is_file else [self.facts.symbol(ref).name_line, *sorted(pinned)]
        )
        kept = best_lines(lines, first, scores, size, always, weights, fill=fill or not scores)
        return remarked(self.cut_to(item, kept, weights), CUT) if kept else None

    def cut_to(
        self,
        item: Item,
        kept: Collection[int],
        weights: Mapping[str, float],
        columns: Mapping[int, int] | None = None,
    ) -> Item:
        language, first = self._language(item.path), item.start_line
        mark, source = language.comment_mark if language else "", self.source(item)
        text, gaps = only_lines(source, first, kept, mark, weights, columns)
        return with_text(replace(item, gaps=tuple(gaps)), "excerpt", text)

    def matches(
        self,
        ref: Ref,
        lines: Collection[int],
        columns: Mapping[int, int] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Item:
        """Just these lines, under the name of what holds them."""
        item = replace(
            self._listed(ref),
            marked_lines=tuple(sorted(lines)),
            remark=_remark(self.facts.entry(ref.path)),
        )
        return self.cut_to(item, lines, weights or {}, columns or {})

    def is_overload_stub(self, ref: Ref) -> bool:
        return not ref.is_file and is_overload_stub(
            self.facts.symbol(ref), self.facts.outline(ref.path)
        )

    def _members_elsewhere(self, ref: Ref) -> list[tuple[str, Symbol]]:
        return [(each.path, self.facts.symbol(each)) for each in self.graph.members_elsewhere(ref)]

    def _language(self, path: str) -> Language | None:
        name = self.facts.entry(path).language
        return language_named(name) if name else None

    def source(self, item: Item) -> list[str]:
        return self.lines(item.path)[item.start_line - 1 : item.end_line]

    def id_of_all(self, namesakes: Namesakes) -> str:
        first = namesakes[0]
        if len(namesakes) == 1:
            return self.id_of(first)
        return group_id(first.path, self.facts.symbol(first))

    def _listed(self, ref: Ref) -> Item:
        entry, outline = self.facts.entry(ref.path), self.facts.outline(ref.path)
        if ref.is_file:
            about = outline.doc or next((text for _, text in outline.headings), "")
            summary = f"{entry.lines} line{'s' * (entry.lines != 1)}" + f": {about}" * bool(about)
            return Item(
                id=file_id(ref.path),
                kind="file",
                path=ref.path,
                name=ref.path,
                start_line=1,
                end_line=max(entry.lines, 1),
                mode="list",
                text=summary if entry.has_text else "",
                remark=_remark(entry, entry.problem)
                if entry.has_text
                else f"listed by path only: {entry.problem}",
            )
        symbol = outline.symbols[ref.position]
        return Item(
            id=symbol_id(ref.path, symbol),
            kind=symbol.kind,
            path=ref.path,
            name=symbol.name,
            start_line=symbol.start_line,
            end_line=symbol.end_line,
            mode="list",
            text=one_line(symbol),
            remark=_remark(entry, f"its file is {entry.problem}" if entry.problem else ""),
        )

    def with_enclosing(self, item: Item, ref: Ref) -> Item:
        if ref.is_file or (parent := self.facts.symbol(ref).parent) == NO_PARENT:
            return item
        return replace(item, enclosing=one_line(self.facts.symbol(Ref(ref.path, parent))))


def with_outside(item: Item, answers: Sequence[tuple[str, LibraryAnswer]]) -> Item:
    """Adds outside names: by their ids, or else as they are written."""
    ids = (each.id for _, answer in answers for each in answer.definitions)
    absences = unresolved_names(answers)
    remedy = how_to_get_source(absences.values())
    return replace(
        item,
        dependencies=tuple(dict.fromkeys([*item.dependencies, *ids])),
        remark="; ".join(filter(None, (item.remark, remedy))),
        external=tuple(absences),
        missing=tuple(name for name, why in absences.items() if why == "missing"),
        without_source=tuple(name for name, why in absences.items() if isinstance(why, NoSource)),
    )


def unresolved_names(answers: Iterable[tuple[str, LibraryAnswer]]) -> dict[str, Absence | None]:
    """Less the members of a call's result, for which the call itself stands."""
    return {n: a.absence for n, a in answers if n and "()" not in n and not a.definitions}


def check_size(
    codebase: Codebase, typed: str, refs: Sequence[Ref], *way_out: str | Call | Option
) -> None:
    """Refuses a folder that would fill the memory if all of it were read."""
    lines = (codebase.snapshot.entry(ref.path).lines for ref in refs if ref.is_file)
    if len(refs) > 1 and any(total > _MOST_LINES_AT_ONCE for total in accumulate(lines)):
        size = f"over {_MOST_LINES_AT_ONCE:,} lines"
        raise UsageError((f"{brief(typed)} has {size}; name a part of it, or ", *way_out))


def is_shown(item: Item, others: Iterable[Item]) -> bool:
    """True if its source is inside that of another."""
    return any(
        other.mode == "full"
        and other.path == item.path
        and other.start_line <= item.start_line <= item.end_line <= other.end_line
        for other in others
    )


def has_line(item: Item, line: int) -> bool:
    """True if its text has this line of its file."""
    if item.mode not in ("full", "excerpt") or not item.start_line <= line <= item.end_line:
        return False
    return not any(first <= line <= last for first, last in item.gaps)


def _remark(entry: FileEntry, problem: str = "") -> str:
    return "; ".join(filter(None, (problem, CELL_LINES * is_notebook(entry.path))))


def with_text(item: Item, mode: Mode | Literal["excerpt"], text: str) -> Item:
    """The item says so just if this text has a mask, since that line is not as on disk."""
    remark = item.remark
    if MASK in text or _MASKED in remark:
        others = [each for each in remark.split("; ") if each and each != _MASKED]
        remark = "; ".join([*others, *[_MASKED] * (MASK in text)])
    return replace(item, mode=mode, text=text, remark=remark)


def remarked(item: Item, remark: str) -> Item:
    return replace(item, remark="; ".join(filter(None, (remark, item.remark))))
