"""The headings of Markdown and reStructuredText: a document's skeleton."""

import re

_MARKDOWN = (".md", ".mdx", ".markdown")
_UNDERLINED = (*_MARKDOWN, ".rst", ".txt")
_LONGEST_HEADING = 120


def headings(path: str, lines: list[str]) -> list[tuple[int, str]]:
    """Each heading's line number, and its text with a `#` for each level."""
    if not path.lower().endswith(_UNDERLINED):
        return []
    is_markdown = path.lower().endswith(_MARKDOWN)
    found = []
    levels: dict[str, int] = {}
    is_fenced = False
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        if is_markdown and line.startswith(("```", "~~~")):
            is_fenced = not is_fenced
        elif is_fenced or len(line) > _LONGEST_HEADING:
            continue
        elif is_markdown and re.match(r"#{1,6} \S", line):
            found.append((number, line.strip()))
        elif _is_underline(below) and any(map(str.isalnum, line)) and not line[0].isspace():
            level = levels.setdefault(below[0], len(levels) + 1)
            found.append((number, f"{'#' * level} {line.strip()}"))
    return found


def _is_underline(line: str) -> bool:
    return len(line) >= 3 and line[0] in '=-~^*"+#' and not line.rstrip().strip(line[0])
