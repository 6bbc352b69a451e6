"""Reads a task's text: its weighted terms, and the names and paths that it mentions."""

import math
import os
import re
from collections import Counter
from functools import cache, cached_property

from msgspec import json

from context_aware.search.ranking.cleaning import cleaned, prose_of
from context_aware.search.traces import Trace, find_traces
from context_aware.text.stop_words import STOP_TERMS, content_terms
from context_aware.text.terms import terms

COMMON_TERMS_PATH = os.path.join(os.path.dirname(__file__), "common_terms.json")

_LONGEST_TITLE = 300
_REQUEST_WORDS, _REPORT_WORDS = 25, 100
_OPENING_TERMS = 70
_MOST_TERMS = 3000
_MOST_MENTIONS = 600
_REPEAT_SATURATION = 3.0
_COMMON_DAMPING = 12
_PLAIN_WORD, _CAPITALISED_WORD, _CODE = 0.15, 0.4, 1.0

_DOTTED_NAME = re.compile(r"(?<!\w)[^\W\d]\w{0,99}(?:(?:\.|::|#|->)[^\W\d]\w{0,99}){0,12}")
_SEPARATOR = re.compile(r"\.|::|#|->")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]{1,300}\.[A-Za-z]\w{0,5}(?![\w/])")
_TRACE_HEADING = r"Traceback |goroutine |panic: |thread '|stack backtrace:|\S+\(.*\)$"
_QUOTED = re.compile(
    r"""(?x) `([^`\n]{4,120})` | "([^"\n]{6,120})" | “([^”\n]{4,120})”
    | (?<!\w) '([^'\n]{6,120})' (?!\w)"""
)
_MESSAGE = r"(?:[Ee]rror|Exception|[Ww]arning|panic): (.{12,300})"
_VALUE = r"""'[^']*'|"[^"]*"|`[^`]*`|\([^()]*\)|<[^<>]*>|\S*[\d_/]\S*|[:.] """
_PLACE = re.compile(r"(?:#L|:|\"?,? line )(\d{1,6})")


class Task:
    def __init__(self, text: str, *, is_trace: bool = False) -> None:
        """`is_trace` says that the text was given as a trace, whatever stands around that."""
        self.text = text
        self.traces = find_traces(text)
        self.is_only_a_trace = bool(self.traces) and (is_trace or _is_all_of(self.traces, text))
        said = cleaned(text)
        title, _, body = said.partition("\n")
        if self.is_only_a_trace:
            title = self.traces[-1].error.partition("\n")[0] or title
        self.title = title[:_LONGEST_TITLE]
        self.sequence = terms(said)
        self.prose = prose_of(body)  # after the title
        prose = terms(f"{self.title}\n{self.prose}")
        # How much each term counts, in each part of the task. A pasted log is only in "all".
        self.views = {
            "title": _weights(terms(self.title)),
            "opening": _weights(prose[:_OPENING_TERMS]),
            "prose": _weights(prose),
            "all": _weights(self.sequence),
        }
        self.words = set(re.findall(r"\w+", said))
        self.title_words = set(re.findall(r"\w+", self.title))
        self.names = _names(said)
        self.title_names = _names(self.title)
        self.places = _places(text)
        # 1 for a request of a sentence or two, and 0 for a report.
        words = max(len(text.split(maxsplit=_REPORT_WORDS)), _REQUEST_WORDS)
        self.brevity = max(math.log(_REPORT_WORDS / words, _REPORT_WORDS / _REQUEST_WORDS), 0)
        self.quotes = _quotes(said, self.traces)
        parts = (part for name, likeness in self.names.items() if likeness == 1 for part in name)
        self.identifiers = [each for each in dict.fromkeys(parts) if len(terms(each)) > 1]

    def words_for(self, wanted: list[str]) -> list[str]:
        """The task's own words for some of its terms."""
        return list(dict.fromkeys(self._spelling.get(term, term) for term in wanted))

    @cached_property
    def _spelling(self) -> dict[str, str]:
        words = dict.fromkeys(re.findall(r"\w{1,60}", self.text[:20_000]))
        pieces = [piece for word in words for piece in re.findall("[A-Z]?[a-z]+", word)]
        return {found[-1]: word for word in [*pieces, *reversed(words)] if (found := terms(word))}


def _is_all_of(traces: list[Trace], text: str) -> bool:
    rows, lines = [frame.row for each in traces for frame in each.frames], text.split("\n")
    before, after = lines[: min(rows)], lines[max(rows) + 1 :]
    words = [line for line in before + after if re.match(r"[^\s`]", line)]
    errors = "\n".join(each.error for each in traces)
    return all(
        re.match(_TRACE_HEADING, line) or line.strip() in errors or line.endswith(errors)
        for line in words
    )


def _weights(found: list[str]) -> dict[str, float]:
    counts = list(Counter(content_terms(found)).items())
    if len(counts) > _MOST_TERMS:  # a log's times and serial numbers match only by chance
        counts = [(term, n) for term, n in counts if not re.search(r"\d\d|^\d", term)] or counts
    if len(counts) > _MOST_TERMS:  # a log says the most at its two ends
        counts = counts[: _MOST_TERMS // 2] + counts[-_MOST_TERMS // 2 :]
    common = _common_terms()
    return {
        term: n
        * (_REPEAT_SATURATION + 1)
        / (n + _REPEAT_SATURATION)
        / (1 + _COMMON_DAMPING * common.get(term, 0))
        for term, n in counts
    }


@cache
def _common_terms() -> dict[str, float]:
    """The share of issues, in any project, that have a word such as "bug" or "expected"."""
    with open(COMMON_TERMS_PATH, "rb") as file:
        return json.decode(file.read(), type=dict[str, float])


def _names(text: str) -> dict[tuple[str, ...], float]:
    """Each dotted name, with how much it looks like code."""
    names: dict[tuple[str, ...], float] = {}
    whole = text.strip()
    for match in _DOTTED_NAME.finditer(text):
        word = match[0]
        before, after = (
            text[max(match.start() - 1, 0) : match.start()],
            text[match.end() : match.end() + 1],
        )
        parts = tuple(_SEPARATOR.split(word))
        is_marked = after == "(" or before in ("`", ".", "@") or word == whole
        if (
            is_marked
            or len(parts) > 1
            or "_" in word
            or re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", word)
        ):
            likeness = _CODE
        elif STOP_TERMS.issuperset(terms(word)):
            continue
        else:
            likeness = _CAPITALISED_WORD if word[0].isupper() else _PLAIN_WORD
        names[parts] = max(names.get(parts, 0), likeness)
    return dict(sorted(names.items(), key=lambda each: -each[1])[:_MOST_MENTIONS])


def quoted_texts(text: str) -> list[str]:
    found = (
        "".join(match.groups("")).strip().removesuffix("()") for match in _QUOTED.finditer(text)
    )
    return [each for each in dict.fromkeys(found) if len(each) > 3]


def _quotes(text: str, traces: list[Trace]) -> list[str]:
    """Quoted phrases, and the parts of error messages that stand between their values."""
    text = text[:20_000]
    errors = [*re.findall(_MESSAGE, text), *(each.error[:300] for each in traces)]
    parts = (part.strip() for error in errors for part in re.split(_VALUE, error))
    phrases = [part for part in parts if part.count(" ") >= 2]
    return list(dict.fromkeys(phrases + [each for each in quoted_texts(text) if " " in each]))


def _places(text: str) -> list[tuple[str, int]]:
    """Each path, with the line that follows it or else 0."""
    places = (
        (
            match[0].replace("\\", "/"),
            int(line[1]) if (line := _PLACE.match(text, match.end())) else 0,
        )
        for match in _PATH.finditer(text)
    )
    return list(dict.fromkeys(places))[:_MOST_MENTIONS]
