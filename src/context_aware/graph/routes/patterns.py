"""Matches a URL against a route's path, however its framework writes parameters."""

import re
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

_PARAMETER = re.compile(
    r"\$?\{(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>|\[\[?[^\[\]]*\]\]?|:\w+(?:\([^()]*\))?[?*+]?|\*+\w*"
)
_is_rest = re.compile(r"^\*|^\{\*|\.\.\.|<path:|:path\}|:\.[*+]|^:\w+[*+]$").search
_is_optional = re.compile(r"\?\}?$|^\[\[|^\{\w+=").search
_OPTIONAL_GROUP = re.compile(r"\(([/.]?):(\w+)\)")
_ORIGIN = re.compile(r"^\w+://[^/]*")
# What a parameter becomes while a path is split.
_ONE, _OPTIONAL, _REST = "\0", "\1", "\2"
_MOST_SEGMENTS, _LONGEST_PATH = 30, 500


class Fit(IntEnum):
    """How a route's segment matches a URL's. Routers prefer the higher ones."""

    REST = 0
    PARAMETER = 1
    PARTIAL = 2
    LITERAL = 3


class _Segment(NamedTuple):
    fit: Fit
    glob: str
    is_optional: bool


class Match(NamedTuple):
    """Better matches compare as greater."""

    has_literal: bool
    is_whole: bool  # else one of the two lacks a prefix that the other has
    fits: tuple[Fit, ...]  # for each segment of the URL
    is_plain: bool  # the route has no catch-all


def match(route: str, url: str, may_lack_prefix: bool = False) -> Match | None:
    """The URL may have parameters too, which match only the route's."""
    segments, asked = _segments(route), _segments(_path_of(url))
    if url.startswith("${"):
        asked, may_lack_prefix = asked[1:], True
    is_plain = all(each.fit is not Fit.REST for each in segments)
    if (fits := _fits(segments, asked)) is not None:
        whole = Match(max(fits, default=Fit.LITERAL) >= Fit.PARTIAL, True, fits, is_plain)
        if whole.has_literal or not may_lack_prefix:
            return whole
    else:
        whole = None
    shorter = [(segments[n:], asked) for n in range(1, len(segments))]
    shorter += [(segments, asked[n:]) for n in range(1, len(asked))]
    for own, other in shorter if may_lack_prefix and segments else ():
        if (fits := _fits(own, other)) and fits[0] is Fit.LITERAL:
            return Match(True, False, (Fit.REST,) * (len(asked) - len(fits)) + fits, is_plain)
    return whole


def is_below(route: str, url: str) -> bool:
    """Whether a route starts with a URL."""
    asked = _segments(_path_of(url))
    own = _segments(route)[: len(asked)]
    fits = _fits(own, asked)
    return fits is not None and (not fits or fits[0] >= min(asked[0].fit, Fit.PARTIAL))


def literal_segments(route: str) -> list[str]:
    return [each.glob for each in _segments(route) if each.fit is Fit.LITERAL]


def spellings(url: str) -> tuple[set[str], set[str]]:
    """The literal segments that accept the first of a URL's, and those that accept any."""
    asked = _segments(_path_of(url))[url.startswith("${") :]
    forms = [set(_literal_forms(each)) for each in asked]
    return set[str]().union(*forms[:1]), set[str]().union(*forms)


def _path_of(url: str) -> str:
    """Without its origin, query and fragment."""
    return re.split(r"\?(?![}/]|$)|#|\?$", _ORIGIN.sub("", url), maxsplit=1)[0]


@lru_cache(maxsize=8192)
def _segments(path: str) -> tuple[_Segment, ...]:
    def mark(found: re.Match[str]) -> str:
        is_unknown_start = found.start() <= 1 and found[0].startswith("$")
        if is_unknown_start or _is_rest(found[0]):
            return _REST
        return _OPTIONAL if _is_optional(found[0]) else _ONE

    marked = _PARAMETER.sub(mark, _OPTIONAL_GROUP.sub(r"\1{\2?}", path[:_LONGEST_PATH]))
    return tuple(map(_segment, filter(None, marked.casefold().split("/"))))[:_MOST_SEGMENTS]


def _segment(text: str) -> _Segment:
    glob = re.sub(f"(?:\\.?{_OPTIONAL}|[{_ONE}{_REST}])+", "*", text.replace("[", "[[]"))
    if text == _REST:
        return _Segment(Fit.REST, glob, True)
    fit = Fit.PARAMETER if glob == "*" else Fit.PARTIAL if "*" in glob else Fit.LITERAL
    return _Segment(fit, glob, text == _OPTIONAL)


def _fits(route: tuple[_Segment, ...], url: tuple[_Segment, ...]) -> tuple[Fit, ...] | None:
    """The best way to match the whole of both."""
    ways: dict[int, tuple[Fit, ...]] = {0: ()}  # by how many of the URL's segments they cover
    for segment in route:
        longer = dict(ways) if segment.is_optional else {}
        for done, fits in ways.items():
            for end in range(done + 1, len(url) + 1):
                if _accepts(segment, url[end - 1]):
                    way = fits + (segment.fit,) * (end - done)
                    longer[end] = max(longer.get(end, way), way)
                if segment.fit is not Fit.REST:
                    break
        if not (ways := longer):
            return None
    return ways.get(len(url))


def _accepts(segment: _Segment, given: _Segment) -> bool:
    if segment.fit is Fit.LITERAL:
        return segment.glob in _literal_forms(given)
    return fnmatchcase(given.glob, segment.glob)


def _literal_forms(given: _Segment) -> tuple[str, str]:
    """A client often ends its URL with a query that it computes, and a user with a format."""
    return given.glob.removesuffix("*"), given.glob.removesuffix(".json")
