"""What a set's file holds."""

from hashlib import blake2b
from typing import Annotated, Literal

from msgspec import DecodeError, Meta, Struct, json

from context_aware.model.request import Request
from context_aware.model.results import DEFAULT_BUDGET, Mode, PackRole
from context_aware.repo.files.reading import decode

VERSION = 1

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


class Saved(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = VERSION
    request: Request = Request()
    budget: Annotated[int, Meta(ge=1)] = DEFAULT_BUDGET
    items: tuple[Entry, ...]  # the most important first
    dropped: tuple[str, ...] = ()

    @property
    def revision(self) -> str:
        """Of the content, so that an edit by hand counts and a change of line ends does not."""
        return blake2b(json.encode(self), digest_size=8).hexdigest()


class _Header(Struct):
    version: Annotated[int, Meta(ge=1)]


def written(saved: Saved) -> bytes:
    return json.format(json.encode(saved), indent=2) + b"\n"


def parsed(data: bytes) -> Saved:
    try:
        text = data.decode() if data.isascii() else decode(data)[0]
        if (version := json.decode(text, type=_Header).version) > VERSION:
            raise FormatError(
                f"has format {version}, from a newer context_aware; upgrade to use it"
            )
        saved = json.decode(text, type=Saved)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise FormatError(f"is damaged ({error}); mend or delete it") from error
    if len({entry.id for entry in saved.items}) < len(saved.items):
        raise FormatError("is damaged (it has an id twice); mend or delete it")
    return saved
