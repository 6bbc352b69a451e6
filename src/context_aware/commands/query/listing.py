"""The brief of a search by pattern: every matching line, or else counts by file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.notices import Notice, Option
from context_aware.model.results import Item, Kind
from context_aware.reply.codebase import Codebase
from context_aware.reply.excerpt import block_at
from context_aware.reply.fitter import Fitter
from context_aware.reply.replies import Reply
from context_aware.reply.short_forms import short_source
from context_aware.search.query.hits import lines_by_symbol
from context_aware.search.query.pattern import FileMatches

_LEAST_LINE_TOKENS = 8
_FEW_LINES, _FEW_FUNCTIONS = 8, 3
_FUNCTION_LINES = 24  # a search shows where to look, and `retrieve` gives the rest
_FEW_FOR_BLOCKS, _LONGEST_BLOCK = 12, 12  # matching lines; lines of a block
_CONTEXT_SHARE = 0.4  # of the budget
_COUNTS_SHARE = 0.3


def list_matches(
    codebase: Codebase, found: Sequence[FileMatches], kind: Kind | None, fitter: Fitter
) -> Reply:
    """`found` has source first. Its lines are listed if they all fit, and then the others'."""
    roles = codebase.snapshot.roles
    source = [each for each in found if roles[each.path] is Role.SOURCE]
    others = found[len(source) :]
    listed: dict[Ref, Item] = {}
    for group in (source, others):
        with fitter.within(fitter.room - (_spared(others, fitter) if group is source else 0)):
            lines = _all_lines(codebase, group, kind, fitter)
        if not all(fitter.offer([item]) for item in lines.values()) or (group and not lines):
            break
        listed |= lines
    counted = found[len({ref.path for ref in listed}) :]
    with fitter.within(fitter.budget * _COUNTS_SHARE):
        ordered = sorted(counted, key=lambda f: (roles[f.path] is not Role.SOURCE, -len(f.columns)))
        all(fitter.offer([_count(codebase, each)]) for each in ordered)
    if not counted:
        wanted = {each.path: each for each in source or found}
        main = {ref: item for ref, item in listed.items() if ref.path in wanted}
        count = sum(len(item.marked_lines) for item in main.values())
        with fitter.within(fitter.budget * _CONTEXT_SHARE):
            if count <= _FEW_LINES:
                _offer_functions(codebase, main, fitter)
            for ref, item in main.items() if count <= _FEW_FOR_BLOCKS else ():
                if fitter.item(item.id) == item:
                    _offer_blocks(codebase, ref, item, wanted[ref.path].columns, fitter)

    def totals() -> Notice:
        total = _total(len(each.columns) for each in found)
        shown = {item.path for item in fitter.items}
        unlisted = [each for each in found if each in counted or each.path not in shown]
        if not unlisted and all(fitter.item(item.id) for item in listed.values()):
            return f"{total}." if found else ""
        unnamed = sum(each.path not in shown for each in found)
        rest = f", and {unnamed} of the files are not named" if unnamed else ""
        way_out = ("narrow it with ", Option("path"), ", or give a larger ", Option("budget"), ".")
        return f"{total}; not all lines are listed{rest}: ", *way_out

    return fitter.finish(
        lambda parts: Reply(items=tuple(p for p in parts if isinstance(p, Item))), totals
    )


def _spared(others: Sequence[FileMatches], fitter: Fitter) -> float:
    """For the counts of the other files, and for the totals."""
    return min(2 * _LEAST_LINE_TOKENS * (len(others) + 3), fitter.budget * _COUNTS_SHARE / 2)


def _all_lines(
    codebase: Codebase, found: Sequence[FileMatches], kind: Kind | None, fitter: Fitter
) -> dict[Ref, Item]:
    """Nothing unless all fit, since a part of them would be an arbitrary part."""
    if _LEAST_LINE_TOKENS * sum(len(each.columns) for each in found) > fitter.room:
        return {}
    items = dict(each for matches in found for each in _lines(codebase, matches, kind))
    return items if fitter.cost(*items.values()) <= fitter.room else {}


def _lines(
    codebase: Codebase, matches: FileMatches, kind: Kind | None
) -> Iterator[tuple[Ref, Item]]:
    symbols = codebase.snapshot.outline(matches.path).symbols
    groups = lines_by_symbol(symbols, list(matches.columns), kind)
    # Lines outside all symbols come first, where no name stands above them.
    for position in sorted(groups):
        ref = Ref(matches.path, position)
        yield ref, codebase.matches(ref, groups[position], matches.columns)


def _count(codebase: Codebase, matches: FileMatches) -> Item:
    return replace(
        codebase.item(Ref(matches.path), "list"), text=str(len(matches.columns)), remark=""
    )


def _offer_functions(codebase: Codebase, listed: dict[Ref, Item], fitter: Fitter) -> None:
    functions = {ref: item for ref, item in listed.items() if item.kind == "function"}
    for ref, item in functions.items() if len(functions) <= _FEW_FUNCTIONS else ():
        whole = replace(codebase.item(ref, "full"), marked_lines=item.marked_lines)
        pinned = _with_blocks(codebase, item)
        fitter.offer(short_source(codebase, whole, ref, {}, pinned, _FUNCTION_LINES))


def _with_blocks(codebase: Codebase, item: Item) -> set[int]:
    lines = codebase.lines(item.path)
    return {n for first in item.marked_lines for n in block_at(lines, first, _LONGEST_BLOCK)}


def _offer_blocks(
    codebase: Codebase, ref: Ref, item: Item, columns: Mapping[int, int], fitter: Fitter
) -> None:
    """A matching line says little without the arguments or the short body that it opens."""
    if not codebase.snapshot.entry(ref.path).language:
        return
    if len(shown := _with_blocks(codebase, item)) > len(item.marked_lines):
        fitter.offer([codebase.matches(ref, shown, columns)])


def _total(counts: Iterable[int]) -> str:
    lines, files = sum(counts := list(counts)), len(counts)
    return f"{lines:,} line{'' if lines == 1 else 's'} in {files:,} file{'' if files == 1 else 's'}"
