"""gdb, lldb and the sanitizers."""

import re
from collections.abc import Iterator

from context_aware.search.traces.cleaning import plain_path
from context_aware.search.traces.formats.stacks import lines_above, without_brackets
from context_aware.search.traces.frames import Frame, Trace

_START = re.compile(r"(?<!\S)#(\d{1,9}):? +(0x[0-9a-fA-F]+ +)?(?:in )?(?:[\w.+-]+`)?")
_PLACE = re.compile(r"(.+?\.[\w+]{1,4}):(\d{1,9})(?::\d+)?$")
_SOURCE = re.compile(r"(\d{1,9})\t(.*)")
_ERROR = re.compile(r"Sanitizer: |received signal|terminated with|stop reason|runtime error: ")
_HEADING = re.compile(r" by (?:main )?thread|^Thread \d|allocated from:|created by")
_RUNTIME = ("__interceptor_", "__asan", "__sanitizer", "__libc_", "__GI_", "std.", "_start")
_MOST_WRAPS = 6


def read(lines: list[str]) -> Iterator[Trace]:
    run: list[Frame] = []
    error, previous = "", 0
    for row, line in enumerate(lines):
        if not (start := _START.search(line)):
            continue
        pieces = _pieces(line[start.end() :], lines[row + 1 : row + _MOST_WRAPS])
        frame = _frame(row + len(pieces) - 1, " ".join(pieces))
        if not frame.path and not start[2]:
            continue
        if not run or int(start[1]) <= previous:
            above = lines_above(lines, row, run)
            if run:
                yield Trace("native", error, tuple(reversed(run)))
            run, error = [], _error(above)
            # gdb shows the line at which it stopped.
            shown = [each for each in map(_SOURCE.match, above) if each]
            if shown and int(shown[-1][1]) == frame.line and not shown[-1][2].startswith("in "):
                is_missing = frame.path in shown[-1][2]
                frame = frame._replace(source="" if is_missing else shown[-1][2].strip())
        run.append(frame)
        previous = int(start[1])
    if run:
        yield Trace("native", error, tuple(reversed(run)))


def _error(above: list[str]) -> str:
    found = (line for pattern in (_ERROR, _HEADING) for line in above if pattern.search(line))
    return next(found, "").strip()


def _pieces(first: str, following: list[str]) -> list[str]:
    """gdb continues a long frame on indented lines."""
    pieces = [first]
    for line in following:
        if _PLACE.match(pieces[-1].rpartition(" ")[2]) or _START.search(line):
            break
        if not line.startswith(("    ", "at ")):
            break
        pieces.append(line.strip())
    return pieces


def _frame(row: int, text: str) -> Frame:
    call, _, last = text.rpartition(" at " if " at " in text else " ")
    place = _PLACE.match(last)
    call = call if place else text
    plain = without_brackets(call.replace("(anonymous namespace)::", ""), "<>")
    function = plain.partition("(")[0].partition(" from ")[0].strip().rpartition(" ")[2]
    is_closure = "{lambda" in plain or "'lambda" in plain or ")::operator()" in plain
    is_closure = is_closure or "::$_" in plain
    name = "" if "operator" in function else without_brackets(function, "[]").replace("::", ".")
    name = name if name.replace("~", "").replace(".", "").isidentifier() else ""
    path, line = (plain_path(place[1]), int(place[2])) if place else ("", None)
    is_runtime = name.startswith(_RUNTIME) or (not place and ".so" in text)
    return Frame(row, path, line, function, name, "", None, is_closure, is_runtime)
