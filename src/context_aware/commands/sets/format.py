"""What a set's file holds."""

import re
from hashlib import blake2b
from typing import Annotated, Literal

from msgspec import DecodeError, Meta, Struct, json
from msgspec.structs import replace

from context_aware.model.request import Request
from context_aware.model.results import DEFAULT_BUDGET, Mode, PackRole
from context_aware.repo.files.reading import decode

VERSION = 2  # the first had no `removed` and no `probability`

_Count = Annotated[int, Meta(ge=0, le=10**9)]


class FormatError(Exception):
    """The message completes "the set ..."."""


# A field that is not understood would be lost by the next write, so it is refused.
class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    mode: Mode | Literal["excerpt"]
    role: PackRole = "added"
    pinned: bool = False
    chosen: bool = False  # by a person, so discovering again keeps it
    reasons: tuple[str, ...] = ()
    digest: str = ""  # of its source when it was saved
    tokens: _Count = 0  # the size of an excerpt
    gaps: tuple[tuple[_Count, _Count], ...] = ()  # the lines that it leaves out
    marks: tuple[_Count, ...] = ()  # its marked lines; both count from its first line
    members: tuple[str, ...] | None = None  # those that a class's skeleton shows; None for all
    dependencies: _Count | None = None  # how many it names
    probability: Annotated[float, Meta(ge=0, le=1)] | None = None  # that the task changes it

    @property
    def is_choice(self) -> bool:
        """An entry that was written by hand has the role `added`, and may have nothing else."""
        return self.chosen or self.pinned or self.role == "added"

    def in_mode(self, mode: Mode) -> "Entry":
        return replace(self, mode=mode, tokens=0, gaps=(), dependencies=None)


class Removed(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """An entry that was taken out, so that it can return as it was."""

    item: Entry
    position: _Count = 0
    by: str = ""  # the id that was dropped; empty if it left for the budget
    alone: bool = False  # the drop does not cover what lies inside it


class Saved(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = VERSION
    request: Request = Request()
    budget: Annotated[int, Meta(ge=1)] = DEFAULT_BUDGET
    items: tuple[Entry, ...]  # the most important first
    dropped: tuple[str, ...] = ()
    removed: tuple[Removed, ...] = ()  # in the order in which they left

    @property
    def dropped_alone(self) -> set[str]:
        return {each.by for each in self.removed if each.alone}.intersection(self.dropped)

    @property
    def revision(self) -> str:
        """Of the content, so that an edit by hand counts and a change of line ends does not."""
        return blake2b(json.encode(self), digest_size=8).hexdigest()


class _Header(Struct):
    version: Annotated[int, Meta(ge=1)]


def written(saved: Saved) -> bytes:
    return json.format(json.encode(saved), indent=2) + b"\n"


def parsed(data: bytes) -> Saved:
    text = ""
    try:
        text = data.decode() if data.isascii() else decode(data)[0]
        if (version := json.decode(text, type=_Header).version) > VERSION:
            raise FormatError(
                f"has format {version}, from a newer context_aware; upgrade to use it"
            )
        saved = json.decode(text, type=Saved)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise FormatError(
            f"is damaged ({_by_line(str(error), text)}); mend or delete it"
        ) from error
    if len({entry.id for entry in saved.items}) < len(saved.items):
        raise FormatError("is damaged (it has an id twice); mend or delete it")
    return replace(saved, version=VERSION)


def _by_line(message: str, text: str) -> str:
    """msgspec counts bytes, and editors count lines."""
    if not (place := re.search(r" \(byte (\d+)\)$", message)):
        return message
    line = text.encode()[: int(place[1])].count(b"\n") + 1
    return f"{message[: place.start()]}, in line {line}"
