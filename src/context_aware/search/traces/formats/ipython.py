"""IPython and Jupyter: a heading, then numbered source with an arrow at the failing line."""

import re
from collections.abc import Iterator

from context_aware.search.traces.formats.python import python_frame
from context_aware.search.traces.frames import Frame, Trace

_LONGEST_EXCERPT = 60
_HEADINGS = (
    re.compile(r"File (?P<path>[^\"].*?):(?P<line>\d{1,9})(?:, in (?P<name>[\w<>.]+).*)?$"),
    re.compile(r"(?P<path>.*?(?:\.py[cx]?|>)) in (?P<name>[\w<>.]+)(?:\(.*)?$"),
    re.compile(r"(?P<path>(?:Cell|Input) In ?\[\d*\])(?:, line (?P<line>\d{1,9})|, in .*)"),
)
_ARROW = re.compile(r"-*> *(\d{1,9})(?:\s(.*))?$")
_ERROR = re.compile(r"(?:\w+\.)*[A-Z]\w*(?::\s|:$|(?<=Error)$)")


def read(lines: list[str]) -> Iterator[Trace]:
    frames: list[Frame] = []
    for row, line in enumerate(lines):
        if heading := _heading(line):
            number, source = _marked(lines, row)
            printed = heading.groupdict()
            number = int(printed["line"]) if printed.get("line") else number
            function = printed.get("name") or ""
            # Prose such as "x.py in general" has neither a number nor parameters.
            if number or line.endswith(")"):
                frames.append(python_frame(row, heading["path"], number, function, source))
        elif frames and ((error := _ERROR.match(line)) or "most recent call" in line):
            yield Trace("ipython", line if error else "", tuple(frames))
            frames = []
    if frames:
        yield Trace("ipython", "", tuple(frames))


def _heading(line: str) -> re.Match[str] | None:
    line = line.strip()
    if not line or line[0].isdigit() or line.startswith(("-", 'File "')):
        return None
    return next(filter(None, (pattern.match(line) for pattern in _HEADINGS)), None)


def _marked(lines: list[str], heading: int) -> tuple[int | None, str]:
    """The number and the source of the line that has the arrow."""
    for line in lines[heading + 1 : heading + _LONGEST_EXCERPT]:
        if arrow := _ARROW.match(line.strip()):
            return int(arrow[1]), arrow[2] or ""
        if line and not line.lstrip()[0].isdigit() and line.strip() != "(...)":
            break
    return None, ""
