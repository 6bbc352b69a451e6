"""What the formats that print the innermost frame first have in common."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from context_aware.search.traces.frames import Frame, Trace

LONGEST_MESSAGE = 12  # lines
_LONGEST_GAP = 8
_ERROR = re.compile(r"Error|Exception|Throwable|Caused by: |Suppressed: ")


def stacks(
    format: str, lines: list[str], frames: Iterable[Frame], error: re.Pattern[str] = _ERROR
) -> Iterator[Trace]:
    """Frames belong together until an error line, or a stretch of other text, parts them."""
    run: list[Frame] = []
    heading = ""
    for frame in frames:
        between = lines_above(lines, frame.row, run)
        found = next((line.strip() for line in reversed(between) if error.search(line)), "")
        if not run or found or frame.row - run[-1].row - 1 > _LONGEST_GAP:
            if run:
                yield Trace(format, heading, tuple(reversed(run)))
            run, heading = [], found
        run.append(frame)
    if run:
        yield Trace(format, heading, tuple(reversed(run)))


def lines_above(lines: list[str], row: int, earlier: Sequence[Frame] = ()) -> list[str]:
    """Where an error's message may be: just above a row, and below the earlier frames."""
    return lines[max(earlier[-1].row + 1 if earlier else 0, row - LONGEST_MESSAGE) : row]


def frames_after_at(lines: list[str], read: Callable[[int, str], Frame | None]) -> Iterator[Frame]:
    """Reads what follows `at`, with the next line if the frame was wrapped."""
    for row, line in enumerate(lines):
        if "at" not in line:
            continue
        _, at, rest = f" {line} ".replace("\t", " ").partition(" at ")
        if not at:
            continue
        frame = read(row, rest.strip())
        following = "".join(lines[row + 1 : row + 2]).strip()
        if not frame and line.split()[0] == "at" and " at " not in f" {following} ":
            frame = read(row, rest.strip() + following)
        if frame:
            yield frame


def without_brackets(name: str, pair: str) -> str:
    """Without type arguments or parameters, however they nest."""
    depth, kept = 0, []
    for character in name:
        if character == pair[0]:
            depth += 1
        elif character == pair[1] and depth:
            depth -= 1
        elif not depth:
            kept.append(character)
    return "".join(kept)
