"""Takes off what terminals, loggers and mail programs add to a trace."""

import re

_LONGEST_LINE = 20_000  # C++ templates make frames of thousands of characters
_ESCAPED_FRAMES = ("\\n  File ", "\\n\\tat ", "\\n    at ")
_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "SEVERE", "CRITICAL")
_MOST_PREFIXES = 8


def without_colours(text: str) -> str:
    """Pasting often loses the escape character, or spells it out."""
    return re.sub(
        r"(?:\x1b|␛|\\x1b|\\033|\\u001b)\[[\d;]{0,30}[A-Za-z]|\[\d[\d;]{0,30}m(?!s)", "", text
    )


def plain_lines(text: str) -> list[str]:
    lines = []
    for line in text.replace("\xa0", " ").split("\n"):
        is_escaped = any(sign in line for sign in _ESCAPED_FRAMES)
        lines += _unescaped(line) if is_escaped else [line]
    return [_without_log_prefix(line[:_LONGEST_LINE]).rstrip() for line in _unquoted(lines)]


def plain_path(printed: str) -> str:
    path = printed.strip().replace("\\", "/")
    if "://" in path:
        from urllib.parse import unquote

        path = unquote(path.partition("://")[2].partition("?")[0])
    return path


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _unescaped(line: str) -> list[str]:
    """Splits a trace that a JSON log has put into one string."""
    pieces = [
        piece.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "").replace('\\"', '"')
        for piece in line.split("\\\\")
    ]
    return "\\".join(pieces).split("\n")


def _unquoted(lines: list[str]) -> list[str]:
    """A `>` quotes only if a neighbour has it too: pytest and pdb mark single lines with one."""
    depths = [0, *(_quote_marks(line).count(">") for line in lines), 0]
    unquoted = []
    for row, line in enumerate(lines):
        depth = min(depths[row + 1], max(depths[row], depths[row + 2]))
        unquoted.append(line.split(">", depth)[-1].removeprefix(" ") if depth else line)
    return unquoted


def _quote_marks(line: str) -> str:
    return line[: len(line) - len(line.lstrip("> "))]


def _without_log_prefix(line: str) -> str:
    """Leaves the indentation after the prefix. Uses no pattern, which would have to be compiled."""
    before, bar, after = line.partition("| ")
    if bar and len(before.split()) <= 1 and len(before) < 60:  # from Docker or an exception group
        line = after
    for _ in range(_MOST_PREFIXES):
        word, space, rest = line.partition("] " if line.startswith("[") else " ")
        if not space or not _is_prefix(word):
            break
        line = rest
    return line


def _is_prefix(word: str) -> bool:
    if word.startswith("["):
        return len(word) < 80 and not word.startswith(("[cause", "[Previous"))
    is_time = word[:2].isdigit() and (word[2:3] == ":" or word[4:5] in ("-", "/"))
    return (is_time and word[3:4].isdigit()) or word.rstrip(":").removesuffix("ING") in _LEVELS
