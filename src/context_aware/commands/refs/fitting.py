"""Fits the lists of `refs` to a budget: first the places, then their source lines."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from context_aware.model.notices import Call, Notice
from context_aware.model.results import BRIEF_BUDGET, PROSE_KINDS, Mention
from context_aware.reply.document import (
    NAME_GROUPS,
    ROW_GROUPS,
    Document,
    Entry,
    Name,
    Part,
    Row,
    parts_of_group,
)
from context_aware.reply.fitter import Fitter
from context_aware.reply.formats import document_tokens, renderers_for
from context_aware.reply.replies import References, document_of
from context_aware.text.tokens import count_tokens

_LINES_AT_ONCE = 10  # of a row, so that a part of a long one can be shown
_LONGEST_TOKENS = 8  # characters, on average over a reply's source lines
_PLACES_SHARE = 0.6  # of the room, before any place gets its source line
_PROSE_SHARE = 0.1  # of the budget, for comments and documents
_IN_PROSE = "mentions in comments and documents"
_MENTION_TOKENS = 100  # with a long id and line
_SAMPLE = 10_000  # characters


def fitted(
    whole: References,
    unlisted: Counter[bool],
    notices: Sequence[Notice],
    options: Mapping[str, object],
    fitter: Fitter,
) -> References:
    """`unlisted` counts further mentions, by whether they are in prose.

    `options` are those of the call, for the one that gets the rest.
    """
    fitter.notice(*notices)
    document = document_of(whole)
    rows = [each for part in document.parts for each in _pieces(part)]
    main, prose = _in_turns([p for p in rows if not _is_prose(p)]), list(filter(_is_prose, rows))
    # A common word fills many comments, so they get little of a brief unless its budget is raised.
    for_prose = fitter.budget * _PROSE_SHARE + max(fitter.budget - BRIEF_BUDGET, 0)
    size = sum(len(each.text) for row in rows if isinstance(row, Row) for each in row.references)
    may_fit = size <= fitter.room * _LONGEST_TOKENS and not unlisted
    if may_fit and fitter.output.is_brief:
        may_fit = fitter.cost(*prose) <= for_prose
    if may_fit and (reply := fitter.as_it_is(whole)):
        return reply
    fitter.frame(document._replace(parts=()))
    with fitter.within(fitter.room * _PLACES_SHARE):
        all(fitter.offer([_without_source(part)]) for part in main)
    all(fitter.offer([part]) for part in main)
    placed = {part.key for part in fitter.parts if isinstance(part, Row)}
    rest = (part for part in main if isinstance(part, Row) and part.key not in placed)
    all(fitter.offer([_without_source(part)]) for part in rest)
    with fitter.within(for_prose):
        all(fitter.offer([part]) for part in prose)
    enough = _tokens_of(document, fitter) + unlisted.total() * _MENTION_TOKENS
    enough += max(fitter.budget, BRIEF_BUDGET * fitter.output.is_brief)

    def omission() -> Notice:
        kept = _kept(whole, fitter.parts)
        totals = {group: len(getattr(whole, group)) for group in (*ROW_GROUPS, *NAME_GROUPS)}
        counts = {group: total - len(getattr(kept, group)) for group, total in totals.items()}
        totals[_IN_PROSE] = _prose_count(whole)
        counts[_IN_PROSE] = totals[_IN_PROSE] - _prose_count(kept)
        totals["mentions"] -= totals[_IN_PROSE]
        counts["mentions"] -= counts[_IN_PROSE]
        for group, count in (("mentions", unlisted[False]), (_IN_PROSE, unlisted[True])):
            totals[group] += count
            counts[group] += count
        lost = [f"{count} {group} (of {totals[group]})" for group, count in counts.items() if count]
        bare = [p for p in fitter.parts if isinstance(p, Row) and not p.references[0].text]
        lost += [f"the source of {_line_count(bare)} listed lines"] if bare else []
        call = Call("refs", whole.id, **options, budget=enough)
        return (f"The budget left out {', '.join(lost)}; ", call, " has more.") if lost else ""

    return fitter.finish(lambda parts: _kept(whole, parts), omission)


def _pieces(part: Part) -> Iterator[Part]:
    if not isinstance(part, Row) or part.group == "paths":
        yield part
        return
    for start in range(0, len(part.references), _LINES_AT_ONCE):
        yield part._replace(references=part.references[start : start + _LINES_AT_ONCE])


def _in_turns(parts: Sequence[Part]) -> list[Part]:
    """So that each list is cut to about the same length. Imports and names tell least."""
    lists = {group: parts_of_group(parts, group) for group in (*ROW_GROUPS, *NAME_GROUPS)}
    last = [lists.pop(group) for group in ("importers", *NAME_GROUPS)]
    turns = [*zip_longest(*lists.values(), *(each[:2] for each in last))]
    turns += zip_longest(*(each[2:] for each in last))
    return [part for turn in turns for part in turn if part]


def _is_prose(part: Part) -> bool:
    first = part.references[0] if isinstance(part, Row) else None
    return isinstance(first, Mention) and first.kind in PROSE_KINDS


def _prose_count(reply: References) -> int:
    return sum(each.kind in PROSE_KINDS for each in reply.mentions)


def _without_source(part: Part) -> Part:
    if not isinstance(part, Row) or part.group == "definitions":
        return part
    return part._replace(references=tuple(replace(each, text="") for each in part.references))


def _line_count(parts: Sequence[Part]) -> int:
    return sum(len(part.references) for part in parts if isinstance(part, Row))


def _kept(whole: References, parts: Sequence[Part]) -> References:
    """With only these parts, in its own order."""
    shown: dict[tuple[str, str, str, int], Entry] = {}
    for row in (part for part in parts if isinstance(part, Row)):
        for group in ("tests", "callers") if row.group == "tests" else (row.group,):
            shown |= {(group, each.id, each.path, each.line): each for each in row.references}
    lists: dict[str, tuple[object, ...]] = {}
    for group in set(ROW_GROUPS) - {"paths"}:
        keys = ((group, each.id, each.path, each.line) for each in getattr(whole, group))
        lists[group] = tuple(shown[key] for key in keys if key in shown)
    lists["paths"] = tuple(p.references for p in parts if isinstance(p, Row) and p.group == "paths")
    names = {part for part in parts if isinstance(part, Name)}
    for group in NAME_GROUPS:
        lists[group] = tuple(each for each in getattr(whole, group) if (group, each) in names)
    return replace(whole, **lists)


def _tokens_of(document: Document, fitter: Fitter) -> int:
    """A large one is judged by a sample, since counting takes longer than finding it did."""
    text = renderers_for(fitter.output.format)[0].render(document)
    if len(text) <= _SAMPLE:
        return document_tokens(document, fitter.output.format)
    sample = "\n".join(text.split("\n")[:: len(text) // _SAMPLE + 1])
    return count_tokens(sample) * len(text) // len(sample) * 5 // 4
