"""Turns a pattern, written as in `.gitignore`, into a regular expression."""

import re

_STAR = re.escape("[^/]*")
# What stands between two stars of one name: classes, escaped and plain characters.
_BETWEEN_STARS = rf"{_STAR}((?:\[\^?\]?[^\]]*\]|\\[^/]|[^\[\\/()*])*?)(?={_STAR})"


def compiled_glob(line: str) -> tuple[re.Pattern[str], bool] | None:
    """With False for a pattern that starts with `!`; None for a comment or a blank line.

    Raises ValueError if the pattern makes no sense.
    """
    from pathspec import GitIgnoreSpec

    try:
        for pattern in GitIgnoreSpec.from_lines([line]).patterns:
            if pattern.regex and pattern.include is not None:
                return re.compile(_without_backtracking(pattern.regex.pattern)), pattern.include
    except re.error as error:
        raise ValueError(error.msg) from error
    return None


def _without_backtracking(regex: str) -> str:
    """Before another star, the first match is as good as any. Trying all takes exponential time."""
    return re.sub(_BETWEEN_STARS, r"(?>[^/]*?\1)", regex) if regex.count("[^/]*") > 1 else regex
