"""Go prints a frame on two lines: the function, then its place."""

import re
from collections.abc import Iterator

from context_aware.search.traces.cleaning import plain_path
from context_aware.search.traces.formats.stacks import lines_above, stacks, without_brackets
from context_aware.search.traces.frames import Frame, Trace

_PLACE = re.compile(r"(.*\.(?:go|s)):(\d{1,9})(?: \+0x\w+.*)?$")
_GOROUTINE = re.compile(r"goroutine \d+ .{0,200}:$|by (?:main )?goroutine|^Goroutine \d")
_CLOSURE = re.compile(r"(?:func|gowrap|deferwrap)?\d+$")


def read(lines: list[str]) -> Iterator[Trace]:
    for trace in stacks("go", lines, _frames(lines), _GOROUTINE):
        panic = ""
        for line in reversed(lines_above(lines, trace.frames[-1].row)):
            if _PLACE.match(line):
                break
            if "panic: " in line or "fatal error: " in line:
                panic = line.strip()
        yield trace._replace(error=panic or trace.error)


def _frames(lines: list[str]) -> Iterator[Frame]:
    for row, line in enumerate(lines):
        if not (place := _PLACE.match(line.rpartition("\t")[2].strip())):
            continue
        call = next(filter(None, reversed(lines[max(row - 2, 0) : row])), "")
        if "created by " in call:
            function = call.partition("created by ")[2].partition(" ")[0]
        elif call.endswith(")"):
            function = call.rpartition("(")[0].strip().rpartition(" ")[2]
        else:
            continue
        folder, slash, last = without_brackets(function, "[]").rpartition("/")
        package, *parts = last.replace("(*", "").replace(")", "").split(".")
        named = [part.partition("-")[0] for part in parts if part and not _CLOSURE.match(part)]
        name = ".".join([package, *named]) if named and named != ["glob"] else ""
        imported = (folder + slash + package).replace("%2e", ".").rpartition("/vendor/")[2]
        path, is_closure = plain_path(place[1]), len(named) < len(parts)
        if function:
            yield Frame(row, path, int(place[2]), function, name, "", imported, is_closure)
