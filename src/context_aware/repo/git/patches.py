"""Reads git's patch format."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from context_aware.repo.files.reading import UNPRINTABLE_NAME, as_served, decode, with_plain_lines
from context_aware.repo.git.clones import prefix_of
from context_aware.text.quoting import printable

NOT_READ = "not read: the change is too large"  # as a patch's problem
MOST_BYTES = 2 * 2**20  # of hunks, in one change

Status = Literal["added", "deleted", "modified", "renamed"]

_HUNK = re.compile(r"@@ -(\d+)(,0)?\S* \+(\d+)(,0)?\S* @@ ?(.*)")
_NEXT_FILE = b"\ndiff --git "
_SUBMODULE_MODE = " 160000"


class Line(NamedTuple):
    """On the side that lacks the line, its number is that of the next line there."""

    old: int
    new: int
    text: str  # with its sign
    heading: str  # git's guess at the function around its hunk


class Patch:
    """The change to one file."""

    def __init__(self, path: str, old_path: str, status: Status, body: bytes = b"") -> None:
        self.path = path
        self.old_path = old_path
        self.status = status
        self.body = body  # the hunks
        self.old_blob = self.new_blob = ""
        self.clone = ""  # the folder of its repository, which both paths start with
        self.problem = ""  # why it has no lines to show
        self.guess = ""  # a remark, if the file's encoding is not known

    @property
    def own_path(self) -> str:
        """Relative to its repository."""
        return self.path.removeprefix(prefix_of(self.clone))

    @cached_property
    def lines(self) -> list[Line]:
        return [] if self.problem else list(_lines(self.body))

    @property
    def counts(self) -> str:
        added, removed = self.body.count(b"\n+"), self.body.count(b"\n-")
        return f"+{added} -{removed}" if self.body else ""


def _lines(body: bytes) -> Iterator[Line]:
    # To git, only \n ends a line.
    body = re.sub(rb"\r(?!\n)", b" ", body).replace(b"\r\n", b"\n")
    old, new, heading = 0, 0, ""
    for text in decoded(body).removesuffix("\n").split("\n") if body else ():
        if match := _HUNK.match(text):
            old, new = int(match[1]) + bool(match[2]), int(match[3]) + bool(match[4])
            heading = match[5]
        elif not text.startswith("\\"):  # "No newline at end of file"
            yield Line(old, new, text or " ", heading)
            old += not text.startswith("+")
            new += not text.startswith("-")


def text_of(data: bytes, path: str) -> str:
    """Of a whole file, as we serve it."""
    return as_served(path, decoded(data))


def decoded(data: bytes) -> str:
    # `decode` imports ftfy, which is slow, and most code is ASCII.
    return with_plain_lines(data.decode()) if data.isascii() else decode(data)[0]


def read_patches(output: Iterable[bytes]) -> Iterator[Patch]:
    """From git's output in pieces. One that has far over `MOST_BYTES` may lack some of them."""
    return map(_patch, islice(_sections(output), 1, None))


def _sections(output: Iterable[bytes]) -> Iterator[bytes]:
    held, tail = bytearray(), b"\n"  # the tail may be the start of a mark
    for chunk in output:
        *ends, rest = (tail + chunk).split(_NEXT_FILE)
        for end in ends:
            yield b"".join((held, end))
            held.clear()
        if len(held) < 2 * MOST_BYTES:
            held += rest[: -len(_NEXT_FILE)]
        tail = rest[-len(_NEXT_FILE) :]
    yield b"".join((held, tail))


def _patch(section: bytes) -> Patch:
    head, mark, rest = section.partition(b"\n@@ ")
    names, _, header = os.fsdecode(head).partition("\n")
    renamed = re.findall(r"(?m)^rename (?:from|to) (.+)$", header)
    # Unless the file is renamed, the two names are the same, whatever spaces they hold.
    old_path, path = (
        map(unquoted, renamed) if renamed else [unquoted(names[: len(names) // 2])[2:]] * 2
    )
    status: Status = "renamed" if renamed else "modified"
    if header.startswith(("new file", "deleted file")):
        status = "added" if header.startswith("new") else "deleted"
    patch = Patch(printable(path), printable(old_path), status, mark[1:] + rest)
    if re.search(rf"(?m)^(?:index \S+|\w+ file mode){_SUBMODULE_MODE}$", header):
        patch.problem = "submodule"
    elif blobs := re.search(r"(?m)^index (\w+)\.\.(\w+)", header):
        patch.old_blob, patch.new_blob = (
            each if each.strip("0") else "" for each in blobs.groups()
        )
    if "\nBinary files " in header:
        patch.problem = "binary or very large"
    elif not patch.body and header.startswith("old mode"):
        patch.problem = "permissions only"
    if patch.path != path:
        patch.problem = UNPRINTABLE_NAME
    return patch


def unquoted(name: str) -> str:
    """Git writes an unusual path as a C string."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(os.fsencode(name[1:-1]).decode("unicode_escape").encode("latin-1"))
