"""What the rest of the search sees of vectors."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from context_aware.model.ids import Ref
from context_aware.model.notices import Notice


class Similar(NamedTuple):
    cosines: dict[Ref, float]  # of the nearest symbols, best first
    notices: tuple[Notice, ...] = ()


class Nearest(Protocol):
    def __call__(self, text: str, has_path: Callable[[str], bool] = ..., /) -> Similar: ...


def nothing_near(text: str, has_path: Callable[[str], bool] = bool, /) -> Similar:
    """The `Nearest` that is used while semantic search is off."""
    return Similar({})
