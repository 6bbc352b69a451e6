"""Looks up a file's lines by their text and by their words."""

import re
from functools import cached_property
from itertools import accumulate

from context_aware.repo.files.reading import split_lines

_CUT_QUOTE = 40  # a quote this long may be the start of a line that was wrapped
_LONGEST_CALL = 8  # lines
_COMMENT_MARKS = ("//", "# ", "/*", "* ", "*/")


class SourceLines:
    def __init__(self, text: str) -> None:
        self._lines = split_lines(text)

    def quoted(self, source: str) -> list[int]:
        quote = _squeezed(source)
        if quote in self._numbers_by_text or len(quote) < _CUT_QUOTE:
            return self._numbers_by_text.get(quote, [])
        starts = self._numbers_by_text.get(quote[:_CUT_QUOTE] + "\n", [])
        return [n for n in starts if _squeezed(self._lines[n - 1]).startswith(quote)]

    def with_word(self, word: str) -> list[int]:
        return self._numbers_by_word.get(word, [])

    def calling(self, name: str) -> list[int]:
        return [number for number in self.with_word(name + "(") if self.is_code(number)]

    def are_one_call(self, one: int, other: int) -> bool:
        """Compilers differ on which line of a long call they record."""
        first, last = sorted((one, other))
        if last - first > _LONGEST_CALL:
            return False
        depths = accumulate(
            each.count("(") - each.count(")") for each in self._lines[first - 1 : last - 1]
        )
        return all(depth > 0 for depth in depths)

    def is_code(self, line: int) -> bool:
        text = "".join(self._lines[line - 1 : line]).strip()
        return bool(text) and not f"{text} ".startswith(_COMMENT_MARKS)

    @cached_property
    def _numbers_by_text(self) -> dict[str, list[int]]:
        """A long line is also listed under its start plus a newline, for quotes that were cut."""
        numbers: dict[str, list[int]] = {}
        for number, text in enumerate(map(_squeezed, self._lines), 1):
            numbers.setdefault(text, []).append(number)
            if len(text) > _CUT_QUOTE:
                numbers.setdefault(text[:_CUT_QUOTE] + "\n", []).append(number)
        return numbers

    @cached_property
    def _numbers_by_word(self) -> dict[str, list[int]]:
        """A word that is called is also listed with its bracket."""
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(self._lines, 1):
            words = set(re.findall(r"[\w$]+\(?", line))
            for word in words | {each.rstrip("(") for each in words}:
                numbers.setdefault(word, []).append(number)
        return numbers


def _squeezed(source: str) -> str:
    """Ignores spaces and the style of quotes, which a formatter may have changed."""
    return "".join(source.split()).replace("'", '"')
