"""Decides for each frame of a trace whether it is the project's, and where it is."""

from enum import StrEnum
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.search.traces.files import Candidate, Fit, candidates_for
from context_aware.search.traces.frames import Frame, Trace
from context_aware.search.traces.positions import Certainty, Evidence, SourceFile, Spot

# The less the paths agree, the more the file's content has to.
_NEEDED = {
    Fit.SURE: Evidence.AGAINST,
    Fit.LIKELY: Evidence.NAME,
    Fit.WEAK: Evidence.NAME_AND_LINE,
    Fit.OTHER_MODULE: Evidence.QUOTE_AND_LINE,
}


class Origin(StrEnum):
    PROJECT = "project"
    LIBRARY = "library"  # or the runtime
    AMBIGUOUS = "ambiguous"
    UNMATCHED = "unmatched"


class Located(NamedTuple):
    frame: Frame
    origin: Origin
    ref: Ref | None = None  # the file, for its top level or for a function that it no longer has
    line: int | None = None  # the failing line in today's file
    certainty: Certainty = Certainty.UNKNOWN
    is_guess: bool = False  # the nearest of several namesakes, in a file that has changed
    rivals: tuple[Ref, ...] = ()  # of an ambiguous frame


class _Match(NamedTuple):
    candidate: Candidate
    spot: Spot


def locate_all(graph: Graph, traces: list[Trace]) -> list[list[Located]]:
    """One result for each frame of each trace, in the same order."""
    locator = _Locator(graph)
    return [locator.locate(trace) for trace in traces]


class _Locator:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._file = cache(lambda path: SourceFile(graph, path))
        self._matches = cache(self._find_matches)

    def locate(self, trace: Trace) -> list[Located]:
        found = [
            self._matches(trace.format, frame._replace(row=0), _callee(inner))
            for frame, inner in zip_longest(trace.frames, trace.frames[1:])
        ]
        pairs = list(zip(trace.frames, (matches for matches, _ in found), strict=True))
        roots = self._roots(pairs)
        chosen = [
            self._best([each for each in matches if _is_accepted(frame, each, roots)])
            for frame, matches in pairs
        ]
        chosen = self._in_known_clones(chosen)
        has_drifted = any(len(best) == 1 and best[0].spot.has_drifted for best in chosen)
        return [
            _located(frame, best, has_drifted)
            if best
            else Located(frame, Origin.LIBRARY if is_library else Origin.UNMATCHED)
            for frame, best, (_, is_library) in zip(trace.frames, chosen, found, strict=True)
        ]

    def _in_known_clones(self, chosen: list[list[_Match]]) -> list[list[_Match]]:
        """Of namesakes in several clones, those in a clone that other frames are surely in."""
        clone_of = self._graph.tree.clone_of
        known = {clone_of(best[0].candidate.path) for best in chosen if len(best) == 1}
        return [[e for e in best if clone_of(e.candidate.path) in known] or best for best in chosen]

    def _roots(self, pairs: list[tuple[Frame, list[_Match]]]) -> set[tuple[str, str]]:
        """Where the project was on the other machine, going by the surest frames."""
        sure, others = set(), set()
        for frame, matches in pairs:
            best = self._best(list(filter(_is_enough, matches)))
            if len(best) == 1 and frame.path and frame.package is None:
                if best[0].candidate.fit is Fit.SURE or best[0].spot.evidence > Evidence.NAME:
                    sure.add(_root(frame, best[0]))
                else:
                    others.add(_root(frame, best[0]))
        return sure or others

    def _find_matches(self, format: str, frame: Frame, callee: str) -> tuple[list[_Match], bool]:
        candidates, is_library = candidates_for(self._graph, format, frame)
        if any(each.fit is Fit.SURE for each in candidates):
            candidates = [each for each in candidates if each.fit is Fit.SURE]
        elif not frame.source:
            candidates = [each for each in candidates if each.fit is not Fit.OTHER_MODULE]
        matches = [_Match(each, self._file(each.path).spot(frame, callee)) for each in candidates]
        return matches, is_library

    def _best(self, matches: list[_Match]) -> list[_Match]:
        def rank(match: _Match) -> tuple[int, ...]:
            path, fit, shared = match.candidate
            return fit, shared, match.spot.evidence, self._graph.snapshot.roles[path] is Role.SOURCE

        top = max(map(rank, matches), default=None)
        return [each for each in matches if rank(each) == top]


def _callee(inner: Frame | None) -> str:
    """A closure is not called by the name of the function around it."""
    return "" if inner is None or inner.is_closure else inner.short_name


def _root(frame: Frame, match: _Match) -> tuple[str, str]:
    """What is left of the two paths without their common end."""
    theirs, ours = frame.path.split("/"), match.candidate.path.split("/")
    while theirs and ours and theirs[-1] == ours[-1]:
        del theirs[-1], ours[-1]
    return "/".join(part for part in theirs if part != "."), "/".join(ours)


def _is_enough(match: _Match) -> bool:
    return match.spot.evidence >= _NEEDED[match.candidate.fit]


def _is_accepted(frame: Frame, match: _Match, roots: set[tuple[str, str]]) -> bool:
    root = _root(frame, match)
    if match.candidate.fit is Fit.SURE or (frame.path and root in roots):
        return True
    if root == ("", ""):  # the very path, relative to the project
        return match.spot.evidence >= Evidence.NONE
    if roots and root[0] and frame.package is None:  # the project is known to be elsewhere
        return _is_enough(match) and match.spot.evidence > Evidence.NAME
    return _is_enough(match)


def _located(frame: Frame, best: list[_Match], has_drifted: bool) -> Located:
    refs = tuple(Ref(each.candidate.path, at) for each in best for at in each.spot.positions)
    if len(refs) > 1:
        return Located(frame, Origin.AMBIGUOUS, rivals=refs)
    spot = best[0].spot
    if has_drifted and spot.certainty in (Certainty.UNCHECKED, Certainty.UNKNOWN):
        # The trace is of another version, so a bare number vouches for no line and no symbol.
        ref = refs[0] if spot.evidence >= Evidence.NAME else Ref(refs[0].path)
        return Located(frame, Origin.PROJECT, ref, is_guess=spot.is_by_number)
    return Located(frame, Origin.PROJECT, refs[0], spot.line, spot.certainty)
