"""The forms in which a piece of source can be offered, from the richest down."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from context_aware.model.ids import Ref
from context_aware.model.results import Item, Mode
from context_aware.reply.codebase import FOR_ALL_OF_IT, Codebase, remarked
from context_aware.reply.fitter import Fitter, Form, Output

TOO_LONG = f"too long for the budget: {FOR_ALL_OF_IT}"
_START_OF_A_LINE = 80  # an excerpt may clip the rest


def with_fewer_names(
    codebase: Codebase, item: Item, ref: Ref, counts: Iterable[int | None]
) -> Iterator[Item]:
    """The item with so many of its dependencies, and then with none looked for."""
    yield from (codebase.with_dependencies(item, ref, most) for most in counts)
    yield item


def shortened(
    codebase: Codebase,
    item: Item,
    ref: Ref,
    weights: Mapping[str, float] | None = None,
    marked: Collection[int] = (),
    counts: Iterable[int] = (),
) -> Iterator[Form]:
    """A skeleton, an excerpt, and one line. `counts` are for the skeleton's dependencies."""
    if item.mode == "full" and not marked and codebase.has_members(ref):
        yield from with_fewer_names(codebase, in_mode(codebase, item, ref, "skeleton"), ref, counts)
    if item.mode == "full":
        yield partial(codebase.cut, item, ref, weights=weights, marked=marked)
    yield in_mode(codebase, item, ref, "list")


def in_mode(codebase: Codebase, item: Item, ref: Ref, mode: Mode, remark: str = TOO_LONG) -> Item:
    other = remarked(codebase.item(ref, mode), remark)
    return replace(other, role=item.role, reasons=item.reasons, pinned=item.pinned)


def around_marks(codebase: Codebase, item: Item, ref: Ref, *, fill: bool = True) -> Iterator[Form]:
    """Whole, or else cut to its marked lines, of which at least one must stay."""

    def excerpt(size: int) -> Item | None:
        marks, source = item.marked_lines, codebase.lines(ref.path)
        cut = codebase.cut(replace(item, enclosing=""), ref, size, marked=marks, fill=fill)
        starts = ("".join(source[number - 1 : number])[:_START_OF_A_LINE] for number in marks)
        return cut if cut and (not marks or any(each in cut.text for each in starts)) else None

    yield item
    if item.mode == "full":
        yield excerpt


def as_line(item: Item) -> Item:
    """For what is no symbol or file, such as a range of lines."""
    return replace(item, mode="list", text=item.text.strip().partition("\n")[0][:120])


def first_within(forms: Iterable[Form], tokens: int) -> Item | None:
    part = Fitter(Output(None)).offer(forms, tokens)
    return part if isinstance(part, Item) else None
