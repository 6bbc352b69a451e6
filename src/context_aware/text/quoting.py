"""Puts users' text into a message so that it stays text."""

import re
from collections.abc import Callable, Sequence

_LONGEST = 300


def code(text: str) -> str:
    """A Markdown code span on one line. It also reads well as plain text."""
    text = re.sub(r"\r\n?|\n", " ", text)
    fence = backtick_fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def brief(text: str, limit: int = _LONGEST) -> str:
    return code(text if len(text) <= limit else text[: limit - 1] + "…")


def printable(name: str) -> str:
    """A file's name need not be text. Such a name is written with escapes."""
    return ascii(name)[1:-1] if re.search("[\ud800-\udfff]", name) else name


def first_few(names: Sequence[str], most: int, write: Callable[[str], str] = str) -> str:
    """As in "a, b and 3 more"."""
    more = len(names) - most
    return ", ".join(map(write, names[:most])) + f" and {more} more" * (more > 0)


def around(line: str, column: int, length: int) -> str:
    """A piece of a long line that shows this column, with a mark at each cut."""
    start = max(0, min(column - length // 4, len(line) - length))
    return "…" * (start > 0) + line[start : start + length] + "…" * (start + length < len(line))


def backtick_fence(text: str, shortest: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(shortest, longest_run + 1)
