""".NET and Mono."""

import re
from collections.abc import Iterator

from context_aware.search.traces.cleaning import plain_path
from context_aware.search.traces.formats.stacks import (
    frames_after_at,
    lines_above,
    without_brackets,
)
from context_aware.search.traces.frames import CONSTRUCTOR, Frame, Trace

_FRAME = re.compile(
    r"(?P<function>[\w.`+<>|$\[\],]+) ?\((?P<parameters>[^()]*)\)(?:\+MoveNext\(\))?"
    r"(?: ?\[0x\w+\]| <0x[^>]*>)?(?: ?in (?P<path>.+):(?:line ?)?(?P<line>\d{1,9}))?$"
)
_PARAMETERS = re.compile(r"$|[^ :]+ \w+(?:,|$)")
_GENERATED = re.compile(r"<([\w.$]+)>\$?(\w)?(?:__(\w+)\|)?")


def read(lines: list[str]) -> Iterator[Trace]:
    """The errors come first, outermost first; then their stacks, innermost first."""
    errors: list[str] = []
    run: list[Frame] = []
    for frame in frames_after_at(lines, _frame):
        between = lines_above(lines, frame.row, run)
        headings = [line for line in between if "Exception" in line]
        if run and (headings or any("End of inner" in line for line in between)):
            yield Trace("dotnet", errors.pop() if errors else "", tuple(reversed(run)))
            run = []
        if headings:
            errors = [each.strip() for line in headings for each in line.split("--->")]
            errors = list(filter(None, errors))
        run.append(frame)
    if run:
        yield Trace("dotnet", errors.pop() if errors else "", tuple(reversed(run)))


def _frame(row: int, text: str) -> Frame | None:
    match = _FRAME.match(text)
    if not match or "." not in match["function"] or not _PARAMETERS.match(match["parameters"]):
        return None
    if match["parameters"] in ("Native Method", "Unknown Source") or "index " in text[-12:]:
        return None  # the JVM's and Node's
    has_file = bool(match["path"]) and not match["path"].startswith("<")
    path, line = (plain_path(match["path"]), int(match["line"])) if has_file else ("", None)
    name, is_closure = _name(match["function"])
    is_runtime = not has_file and name.startswith(("System.", "Microsoft."))
    return Frame(row, path, line, match["function"], name, "", None, is_closure, is_runtime)


def _name(function: str) -> tuple[str, bool]:
    """The compiler names a lambda `<>c.<Load>b__0`, and an async method `<Load>d__2.MoveNext`."""
    text = re.sub(r"`\d+", "", without_brackets(function, "[]")).replace("+", ".")
    generated = _GENERATED.search(text)
    owner, _, method = text.rpartition(".")
    if generated:
        owner, method = text.partition("<")[0], generated[1]
    owners = [part for part in owner.split(".") if part]
    is_closure = generated is not None and generated[2] != "d"
    if method.lstrip(".") == "ctor" or owners[-1:] == [method]:
        method = CONSTRUCTOR
    elif method.lstrip(".") == "cctor":
        return ".".join(owners), True
    return ".".join([*owners, re.sub("^[gs]et_", "", method)]), is_closure
