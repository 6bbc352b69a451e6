"""The findings of `impact`. Their fields are the JSON fields."""

from msgspec import Struct

from context_aware.model.results import Reference


class BrokenReference(Reference, frozen=True, kw_only=True):
    """A use that no longer fits. `id` is what holds it, and a doubtful one is `likely`."""

    reason: str


class Related(Struct, frozen=True, kw_only=True):
    """An unchanged place that probably needs the change too."""

    path: str
    id: str
    line: int  # 0 if the reason is about the whole file
    reason: str
    text: str = ""  # the source line, less its indentation


class Affected(Struct, frozen=True, kw_only=True):
    """A user of changed code, or an entry point that leads to it."""

    id: str
    path: str
    line: int
    chain: tuple[Reference, ...]  # each names what is used next, and the last what changed
    entry: str = ""  # a route such as `GET /orders`, `command` or `export`
    others: int = 0  # more users of the same changed definition, which are not listed


class SelectedTest(Struct, frozen=True, kw_only=True):
    id: str  # the file's, for a test that is a block with a title
    path: str
    selector: str  # as its runner names it
    reason: str = ""
    runner: str = ""  # empty if none of the commands runs it
