"""Offers what a model picked, in its order, and nothing of the ranker's beside it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.candidates import MOST_KEYS
from context_aware.commands.discover.selection import Selection
from context_aware.model.results import Item, PackRole
from context_aware.reply.fitter import Form
from context_aware.reply.forms import as_line
from context_aware.reply.places import Place

_SOURCE_SHARE = 0.88  # of the room; the rest is for support
_FILE_TOKENS = 1200  # a longer file or class is cut to its matches


class Pick(NamedTuple):
    place: Place
    reason: str


def offer_picks(selection: Selection, picks: Sequence[Pick], weights: Mapping[str, float]) -> None:
    """A line for each first, so that a long pick does not crowd out the later ones."""
    fitter = selection.fitter
    items = {}
    for position, (place, reason) in enumerate(picks):
        role: PackRole = "key" if position < MOST_KEYS else "candidate"
        item = replace(place.item("full"), role=role, reasons=(reason,))
        line = as_line(item) if place.lines else replace(place.item("list"), role=role)
        if selection.offer([replace(line, reasons=item.reasons)], place.ref):
            items[place] = item
            selection.positions[item.id] = position
            selection.wanted.append(item.id)
            selection.subjects |= {} if place.ref.is_file else {place.ref: 1 / (1 + position / 2)}
    with fitter.within(fitter.room * _SOURCE_SHARE):
        for place, item in items.items():
            selection.offer(_forms(selection, place, item, weights), place.ref)


def _forms(
    selection: Selection, place: Place, item: Item, weights: Mapping[str, float]
) -> Iterator[Form]:
    is_container = item.kind in ("file", "class") and not place.lines
    most = _FILE_TOKENS if is_container else selection.fitter.room
    if selection.fitter.cost(item) <= most:
        yield item
    if item.mode == "full":
        yield lambda size: place.codebase.cut(item, place.ref, min(size, most), weights)
