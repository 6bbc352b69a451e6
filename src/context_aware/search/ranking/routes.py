"""Puts the handler of a URL that a task names first. Like a path, a URL is no mere word."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from context_aware.model.ids import Ref

if TYPE_CHECKING:
    from context_aware.search.routes import Named

K = TypeVar("K")

# The least share of the softmax. No fit has seen enough routes to give them a weight.
_IN_TITLE, _IN_BODY, _UNSURE = 0.6, 0.25, 0.6


def handler_shares(named: Sequence["Named"]) -> dict[Ref, float]:
    """Several handlers divide the share of one."""
    shares: dict[Ref, float] = {}
    for each in named:
        share = (_IN_TITLE if each.is_in_first_line else _IN_BODY) * (
            1 if each.is_sure else _UNSURE
        )
        shares[each.ref] = max(share, shares.get(each.ref, 0))
    scale = max(shares.values(), default=0) / (sum(shares.values()) or 1)
    return {ref: share * scale for ref, share in shares.items()}


def lifted(shares: Mapping[K, float], least: Mapping[K, float]) -> dict[K, float]:
    """Some of the total is set aside for those in `least`, and the rest is shared as before."""
    rest = 1 - sum(least.values())
    mixed = {key: rest * shares.get(key, 0) + least.get(key, 0) for key in {**shares, **least}}
    return dict(sorted(mixed.items(), key=lambda each: -each[1]))
