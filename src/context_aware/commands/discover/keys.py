"""Offers the key items: the code that the task most likely has to change."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from context_aware.commands.discover.reasons import reasons_for
from context_aware.commands.discover.selection import Selection
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import is_shown
from context_aware.reply.fitter import Form
from context_aware.reply.forms import in_mode, with_fewer_names
from context_aware.search.ranking.result import Ranking

# Shares of the room.
_KEY_SHARE = 0.78
_BEST_KEY_SHARE = 0.88
_BEST_EXCERPT_SHARE, _EXCERPT_SHARE = 0.6, 0.18
_SMALL_CLASS_SHARE = 0.08

_MOST_KEYS = 24
# Chances, relative to the best one's. An item below the first is padding.
_KEY_CHANCE, _LEADING_CHANCE = 0.008, 0.25
_COST_EFFECT = 0.7  # at 1, the order would be that of chance per token
_ITEM_BYTES = 400  # what an item's markup costs, in bytes of source
_BEST_DEPENDENCIES, _LEADING_DEPENDENCIES = 10, 3
_TEXT_FILE_TOKENS = 900  # a longer file that has no symbols is cut to its matches


def offer_keys(selection: Selection, ranking: Ranking, chances: Mapping[Ref, float]) -> None:
    """Leaves some of the room for support."""
    codebase, fitter, room = selection.codebase, selection.fitter, selection.fitter.room
    likely = [r for r, p in chances.items() if p >= _KEY_CHANCE and r not in selection.taken]

    def worth(ref: Ref) -> float:
        """Several short functions may be a better bet than a long one."""
        start, end = (0, 4 * _TEXT_FILE_TOKENS) if ref.is_file else codebase.graph.span_of(ref)
        is_class = not ref.is_file and codebase.snapshot.symbol(ref).kind == "class"
        size = min(end - start, 4 * _TEXT_FILE_TOKENS) if is_class else end - start
        return float(chances[ref] / (size + _ITEM_BYTES) ** _COST_EFFECT)

    chosen: dict[Ref, Item] = {}
    for ref in likely[:1] + sorted(likely[1:_MOST_KEYS], key=worth, reverse=True):
        is_best = ref == likely[0]
        limit = room * (_BEST_KEY_SHARE if is_best else _KEY_SHARE) - (room - fitter.room)
        forms = _forms(selection, ranking, ref, chances[ref] >= _LEADING_CHANCE, is_best, room)
        if not selection.shows(ref) and (item := selection.offer(forms, ref, limit)):
            for inner in [r for r, other in chosen.items() if is_shown(other, [item])]:
                fitter.withdraw(chosen.pop(inner).id)
            chosen[ref] = item
    for position, ref in enumerate(likely[:_MOST_KEYS]):
        if ref in chosen:
            selection.subjects[ref] = chances[ref]
            selection.positions[chosen[ref].id] = position
        if ref in chosen or not selection.shows(ref):
            selection.wanted.append(codebase.id_of(ref))


def _forms(
    selection: Selection, ranking: Ranking, ref: Ref, is_leading: bool, is_best: bool, room: int
) -> Iterator[Form]:
    codebase, cost = selection.codebase, selection.fitter.cost
    item = codebase.with_enclosing(codebase.item(ref, "full"), ref)
    reasons = reasons_for(ranking, ref, 1 + is_leading) if ref.path in ranking.files else ()
    item = replace(item, role="key", reasons=reasons)
    if item.kind == "class":
        # A class's methods compete on their own, so only a small class is given whole.
        others = (each for each in selection.fitter.items if each.path == item.path)
        has_key_member = any(each.name.startswith(item.name + ".") for each in others)
        if has_key_member or cost(item) > room * _SMALL_CLASS_SHARE:
            if not is_leading:
                return
            item = in_mode(codebase, item, ref, "skeleton", "")
    if cost(item) <= min(selection.fitter.room, _TEXT_FILE_TOKENS if ref.is_file else room):
        counts = [_BEST_DEPENDENCIES] if is_best else []
        counts += [_LEADING_DEPENDENCIES] if is_leading else []
        yield from with_fewer_names(codebase, item, ref, counts)
    if not is_leading or item.mode == "list":
        return
    most = int(room * (_BEST_EXCERPT_SHARE if is_best else _EXCERPT_SHARE))
    if ref.is_file:
        most = min(most, _TEXT_FILE_TOKENS * (1 + is_best))
    if is_best and most > _TEXT_FILE_TOKENS:
        item = codebase.with_dependencies(item, ref, _BEST_DEPENDENCIES)
    weights, fill = ranking.term_weights, item.kind == "function"
    yield lambda size: codebase.cut(item, ref, min(size, most), weights, fill=fill)
