"""Offers the source that a task most likely has to change, for a reader who cannot ask again."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from context_aware.commands.discover.candidates import MOST_KEYS, file_leads
from context_aware.commands.discover.pointers import Pointers
from context_aware.commands.discover.reasons import reasons_for
from context_aware.commands.discover.selection import Selection
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import is_shown
from context_aware.reply.fitter import Form
from context_aware.reply.forms import in_mode
from context_aware.search.ranking.result import Ranking

# Shares of the room.
_SOURCE_SHARE = 0.88
_BEST_EXCERPT_SHARE, _EXCERPT_SHARE = 0.6, 0.18
_SMALL_CLASS_SHARE = 0.08

_KEY_PROBABILITY = 0.1  # relative to the best one's
# An item earns its place if its probability is at least this for each of its tokens.
_LEAST_WORTH = 4.5e-5
_MARKUP_TOKENS, _BYTES_PER_TOKEN = 70, 4
_LEAST_LINE_PROBABILITY, _LEAST_FILE_PROBABILITY = 0.02, 0.03
_MOST_LINES, _MOST_WEAK_LINES = 8, 3
_BEST_DEPENDENCIES, _KEY_DEPENDENCIES = 8, 3
_TEXT_FILE_TOKENS = 900  # a longer file that has no symbols is cut to its matches


def offer_source(selection: Selection, ranking: Ranking, candidates: Mapping[Ref, float]) -> None:
    """The keys, and then the other candidates by their worth. Leaves some room for support."""
    codebase, fitter, room = selection.codebase, selection.fitter, selection.fitter.room
    likely = [ref for ref in candidates if not selection.shows(ref)]
    least = _KEY_PROBABILITY * max(candidates.values(), default=0)
    keys = [ref for ref in likely[:MOST_KEYS] if candidates[ref] >= least]

    def worth(ref: Ref) -> float:
        """Several short functions may be a better bet than a long one."""
        start, end = (0, 0) if ref.is_file else codebase.graph.span_of(ref)
        size = (end - start) // _BYTES_PER_TOKEN or _TEXT_FILE_TOKENS
        return candidates[ref] / (size + _MARKUP_TOKENS)

    wanted = [ref for ref in likely if ref in keys or worth(ref) >= _LEAST_WORTH]
    pointers, chosen = Pointers(codebase, ranking.task), dict[Ref, Item]()
    with fitter.within(room * _SOURCE_SHARE):
        for ref in wanted[:1] + sorted(wanted[1:], key=worth, reverse=True):
            place = keys.index(ref) if ref in keys else None
            forms = _forms(selection, ranking, pointers, ref, place, room)
            if not selection.shows(ref) and (item := selection.offer(forms, ref)):
                for inner in [r for r, other in chosen.items() if is_shown(other, [item])]:
                    fitter.withdraw(chosen.pop(inner).id)
                chosen[ref] = item
    for position, ref in enumerate(wanted):
        selection.positions[codebase.id_of(ref)] = position
        if ref in chosen and ref in keys:
            selection.subjects[ref] = candidates[ref] / candidates[keys[0]]
        is_outlined = ref not in keys and codebase.has_members(ref)
        if ref in chosen or not (selection.shows(ref) or is_outlined):
            selection.wanted.append(codebase.id_of(ref))


def offer_lines(selection: Selection, ranking: Ranking, candidates: Mapping[Ref, float]) -> None:
    """The other likely files, in case ours are wrong, and then the next symbols."""
    paths = {item.path for item in selection.fitter.items if item.role in ("key", "candidate")}
    leads = file_leads(ranking, candidates, _LEAST_FILE_PROBABILITY)
    refs = [ref for ref, _ in leads if ref.path not in paths]
    refs += (ref for ref, each in candidates.items() if each >= _LEAST_LINE_PROBABILITY)
    refs = [ref for ref in dict.fromkeys(refs) if not selection.shows(ref)]
    for ref in refs[: _MOST_WEAK_LINES if ranking.is_weak else _MOST_LINES]:
        line = selection.codebase.item(ref, "list")
        selection.positions.setdefault(line.id, len(selection.positions))
        selection.offer(
            [replace(line, role="candidate", reasons=reasons_for(ranking, ref, 1))], ref
        )


def _forms(
    selection: Selection,
    ranking: Ranking,
    pointers: Pointers,
    ref: Ref,
    place: int | None,
    room: int,
) -> Iterator[Form]:
    """`place` is that among the keys. Any other candidate is whole, or is not offered."""
    codebase, cost, is_key = selection.codebase, selection.fitter.cost, place is not None
    item = codebase.with_enclosing(codebase.item(ref, "full"), ref)
    reasons = reasons_for(ranking, ref, 2 if is_key else 1) if ref.path in ranking.files else ()
    item = replace(item, role="key" if is_key else "candidate", reasons=reasons)
    if item.kind == "class":
        # A class's methods compete on their own, so only a small class is given whole.
        others = (each for each in selection.fitter.items if each.path == item.path)
        has_shown_member = any(each.name.startswith(item.name + ".") for each in others)
        # But its own statements, such as Rails' callbacks, are in no method.
        statements = codebase.snapshot.outline(ref.path).statements
        is_own = any(owner == ref.position for owner, _, _ in statements)
        is_own = is_own and len(ranking.matching_words(ref)) > 1
        if (has_shown_member and not is_own) or cost(item) > room * _SMALL_CLASS_SHARE:
            yield from [in_mode(codebase, item, ref, "skeleton", "")] if is_key else ()
            return
    names = _BEST_DEPENDENCIES if place == 0 else _KEY_DEPENDENCIES
    if cost(item) <= min(selection.fitter.room, _TEXT_FILE_TOKENS if ref.is_file else room):
        yield from [codebase.with_own_dependencies(item, ref, names), item] if is_key else [item]
    if not is_key or item.mode == "list":
        return
    most = int(room * (_BEST_EXCERPT_SHARE if place == 0 else _EXCERPT_SHARE))
    if ref.is_file:
        most = min(most, _TEXT_FILE_TOKENS * (2 if place == 0 else 1))
    if place == 0 and most > _TEXT_FILE_TOKENS:
        item = codebase.with_own_dependencies(item, ref, names)
    weights, fill, pinned = ranking.term_weights, item.kind == "function", pointers.within(item)
    yield lambda size: codebase.cut(item, ref, min(size, most), weights, pinned=pinned, fill=fill)
