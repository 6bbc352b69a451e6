"""The part of `Tree` that all trees share."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, cast

from context_aware.languages.core.language import T, Tree


class Remembering:
    def remember(self, read: Callable[[Tree, str], T], argument: str = "") -> T:
        """What a language reads from the manifests, once for each tree."""
        if (read, argument) not in self._remembered:
            self._remembered[read, argument] = read(cast(Tree, self), argument)
        return cast(T, self._remembered[read, argument])

    @cached_property
    def _remembered(self) -> dict[Hashable, Any]:
        return {}
