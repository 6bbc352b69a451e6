"""What the resolver needs to know about files."""

from collections.abc import Callable
from typing import Protocol

from context_aware.model.facts import FileEntry, Outline, Reach, Symbol, Usage
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Named


class Facts(Protocol):
    """A snapshot of the index is one."""

    @property
    def entry(self) -> Callable[[str], FileEntry]: ...
    @property
    def outline(self) -> Callable[[str], Outline]: ...
    @property
    def usage(self) -> Callable[[str], Usage]: ...
    @property
    def named(self) -> Callable[[str], list[Named]]: ...
    @property
    def symbol(self) -> Callable[[Ref], Symbol]: ...
    def named_globally(self, key: str, reach: Reach) -> list[Named]: ...
    def named_in_package(self, key: str, package: str) -> list[Named]: ...
