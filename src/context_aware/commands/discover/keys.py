"""Chooses the key items: the code that the task most likely has to change."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.reasons import reasons_for
from context_aware.model.ids import Ref
from context_aware.model.results import Item, Mode
from context_aware.reply.codebase import Codebase, is_shown
from context_aware.reply.render import item_tokens
from context_aware.search.ranking.ranker import Ranking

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


class Keys(NamedTuple):
    chosen: dict[Ref, Item]  # the likeliest first
    deserving: list[str]  # the ids that a larger budget would make keys


def choose_keys(
    codebase: Codebase,
    ranking: Ranking,
    chances: Mapping[Ref, float],
    room: int,
    shown: Sequence[Item] = (),
) -> Keys:
    """Leaves some of the room for support. What is `shown` already is not repeated."""
    return _Chooser(codebase, ranking, chances, room).choose(shown)


class _Chooser:
    def __init__(
        self, codebase: Codebase, ranking: Ranking, chances: Mapping[Ref, float], room: int
    ) -> None:
        self._codebase = codebase
        self._ranking = ranking
        self._chances = chances
        self._budget = room

    def choose(self, shown: Sequence[Item]) -> Keys:
        likely = [ref for ref, chance in self._chances.items() if chance >= _KEY_CHANCE]
        chosen: dict[Ref, Item] = {}
        deserving, spent = set(), 0
        for ref in likely[:1] + sorted(likely[1:_MOST_KEYS], key=self._worth, reverse=True):
            is_best = ref == likely[0]
            limit = int(self._budget * (_BEST_KEY_SHARE if is_best else _KEY_SHARE)) - spent
            if not is_shown(self._codebase.item(ref, "list"), [*shown, *chosen.values()]):
                deserving.add(ref)
                if item := self._key(ref, limit, is_best, [*shown, *chosen.values()]):
                    # It may hold smaller ones that were chosen before it.
                    chosen = {r: o for r, o in chosen.items() if not is_shown(o, [item])}
                    chosen[ref] = item
                    spent = sum(each.tokens for each in chosen.values())
        left = [r for r in likely if r in deserving and r not in chosen]
        left = [r for r in left if not is_shown(self._codebase.item(r, "list"), chosen.values())]
        return Keys(
            {ref: chosen[ref] for ref in likely if ref in chosen},
            [self._codebase.id_of(ref) for ref in likely if ref in chosen or ref in left],
        )

    def _worth(self, ref: Ref) -> float:
        """Several short functions may be a better bet than a long one."""
        start, end = (
            (0, 4 * _TEXT_FILE_TOKENS) if ref.is_file else self._codebase.graph.span_of(ref)
        )
        is_class = not ref.is_file and self._codebase.snapshot.symbol(ref).kind == "class"
        size = min(end - start, 4 * _TEXT_FILE_TOKENS) if is_class else end - start
        return float(self._chances[ref] / (size + _ITEM_BYTES) ** _COST_EFFECT)

    def _item(self, ref: Ref, mode: Mode) -> Item:
        reasons = reasons_for(self._ranking, ref, 1 + (self._chances[ref] >= _LEADING_CHANCE))
        return replace(self._codebase.item(ref, mode), role="key", reasons=reasons)

    def _key(self, ref: Ref, limit: int, is_best: bool, others: Collection[Item]) -> Item | None:
        item = self._fitted(ref, limit, is_best, others)
        return item and replace(item, tokens=item_tokens(item))

    def _fitted(self, ref: Ref, limit: int, is_best: bool, others: Collection[Item]) -> Item | None:
        codebase, is_leading = self._codebase, self._chances[ref] >= _LEADING_CHANCE
        item = codebase.with_enclosing(self._item(ref, "full"), ref)
        if item.kind == "class" and self._is_better_outlined(item, others):
            if not is_leading:
                return None
            item = self._item(ref, "skeleton")
        is_long_text = ref.is_file and item_tokens(item) > _TEXT_FILE_TOKENS
        if not is_long_text and item_tokens(item) <= limit:
            counts = (_BEST_DEPENDENCIES,) * is_best + (_LEADING_DEPENDENCIES,) * is_leading
            with_names = (codebase.with_dependencies(item, ref, most) for most in counts)
            return next((each for each in with_names if item_tokens(each) <= limit), item)
        if not is_leading or item.mode == "list":
            return None
        share = int(self._budget * (_BEST_EXCERPT_SHARE if is_best else _EXCERPT_SHARE))
        room = min(limit, share, _TEXT_FILE_TOKENS * (1 + is_best) if ref.is_file else share)
        if is_best and room > _TEXT_FILE_TOKENS:
            item = codebase.with_dependencies(item, ref, _BEST_DEPENDENCIES)
        weights = self._ranking.evidence.term_weights["all"]
        return codebase.cut(item, ref, room, weights, fill=item.kind == "function")

    def _is_better_outlined(self, item: Item, others: Collection[Item]) -> bool:
        """A class's methods compete on their own, so only a small class is given whole."""
        has_key_member = any(
            o.path == item.path and o.name.startswith(item.name + ".") for o in others
        )
        return has_key_member or item_tokens(item) > self._budget * _SMALL_CLASS_SHARE
