"""A Rust panic, with or without its backtrace."""

import re
from collections.abc import Iterator

from context_aware.search.traces.cleaning import plain_path
from context_aware.search.traces.formats.stacks import LONGEST_MESSAGE, stacks, without_brackets
from context_aware.search.traces.frames import Frame, Trace

_FUNCTION = re.compile(r"\s*\d{1,4}: +(?:0x\w+ - )?(\S.*)")
_PLACE = re.compile(r"\s*at (.+):(\d{1,9})$")
_COLUMN = re.compile(r"(?<=\d):\d+$")
_PANIC_PLACE = re.compile(r"(?<!\S)(\S+\.rs):(\d{1,9})(?::\d+)?:?$")
_START = re.compile(r"panicked at|^Error: ")
_HASH = re.compile(r"h[0-9a-f]{16}$")
_RUNTIME = ("std.", "core.", "alloc.", "test.", "__", "_start", "rust_begin_unwind", "rust_panic")


def read(lines: list[str]) -> Iterator[Trace]:
    panics = {row for row, line in enumerate(lines) if "panicked at" in line}
    for trace in stacks("rust", lines, _frames(lines), _START):
        first = trace.frames[-1].row
        rows = range(first - 1, max(first - LONGEST_MESSAGE, 0) - 1, -1)
        row = next((each for each in rows if each in panics), None)
        if row is None:
            yield trace
            continue
        # A release build has no places in its backtrace, and only the panic gives one.
        if any(frame.path and not frame.is_runtime for frame in trace.frames):
            panics.remove(row)
        yield trace._replace(error=_message(lines, row))
    for row in sorted(panics):
        if place := _PANIC_PLACE.search(lines[row]):
            frame = Frame(row, plain_path(place[1]), int(place[2]), "", "")
            yield Trace("rust", _message(lines, row), (frame,))


def _message(lines: list[str], row: int) -> str:
    return " ".join(lines[row : row + (2 if lines[row].endswith(":") else 1)]).strip()


def _frames(lines: list[str]) -> Iterator[Frame]:
    for row, line in enumerate(lines):
        if not (match := _FUNCTION.match(line)):
            continue
        function, name = match[1], _name(match[1])
        place = _PLACE.match(_COLUMN.sub("", "".join(lines[row + 1 : row + 2])))
        frame = Frame(row, "", None, function, name, is_closure="{closure" in function)
        if place:
            yield frame._replace(row=row + 1, path=plain_path(place[1]), line=int(place[2]))
        elif "::" in function or name.startswith(_RUNTIME):
            yield frame._replace(is_runtime=name.startswith(_RUNTIME))


def _name(function: str) -> str:
    """`<m::S<T> as m::Trait>::go::{{closure}}` is `m.S.go`."""
    text = without_brackets(function, "[]").replace("->", "")
    if "<impl " in text:
        module, _, implemented = text.partition("<impl ")
        text = module + implemented.rpartition(" for ")[2]
    head, _, rest = without_brackets(text.lstrip("<"), "<>").partition(">")
    parts = (head.partition(" as ")[0].rpartition(" ")[2].lstrip("&*") + rest).split("::")
    return ".".join(part for part in parts if part.isidentifier() and not _HASH.match(part))
