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
from context_aware.search.traces.positions import Agreement, Certainty, Placement, SourceFile

# The less the paths agree, the more the file's content has to.
_NEEDED = {
    Fit.SURE: Agreement.AGAINST,
    Fit.LIKELY: Agreement.NAME,
    Fit.WEAK: Agreement.NAME_AND_LINE,
    Fit.OTHER_MODULE: Agreement.QUOTE_AND_LINE,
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
    place: Placement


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
        has_drifted = any(len(best) == 1 and best[0].place.has_drifted for best in chosen)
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
                if best[0].candidate.fit is Fit.SURE or best[0].place.agreement > Agreement.NAME:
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
        matches = [_Match(each, self._file(each.path).place(frame, callee)) for each in candidates]
        return matches, is_library

    def _best(self, matches: list[_Match]) -> list[_Match]:
        def rank(match: _Match) -> tuple[int, ...]:
            path, fit, shared = match.candidate
            is_source = self._graph.snapshot.roles[path] is Role.SOURCE
            return fit, shared, match.place.agreement, is_source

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
    return match.place.agreement >= _NEEDED[match.candidate.fit]


def _is_accepted(frame: Frame, match: _Match, roots: set[tuple[str, str]]) -> bool:
    root = _root(frame, match)
    if match.candidate.fit is Fit.SURE or (frame.path and root in roots):
        return True
    if root == ("", ""):  # the very path, relative to the project
        return match.place.agreement >= Agreement.NONE
    if roots and root[0] and frame.package is None:  # the project is known to be elsewhere
        return _is_enough(match) and match.place.agreement > Agreement.NAME
    return _is_enough(match)


def _located(frame: Frame, best: list[_Match], has_drifted: bool) -> Located:
    refs = tuple(Ref(each.candidate.path, at) for each in best for at in each.place.positions)
    if len(refs) > 1:
        return Located(frame, Origin.AMBIGUOUS, rivals=refs)
    place = best[0].place
    if has_drifted and place.certainty in (Certainty.UNCHECKED, Certainty.UNKNOWN):
        # The trace is from another version of the code, so a line number alone is not trusted.
        ref = refs[0] if place.agreement >= Agreement.NAME else Ref(refs[0].path)
        return Located(frame, Origin.PROJECT, ref, is_guess=place.is_by_number)
    return Located(frame, Origin.PROJECT, refs[0], place.line, place.certainty)
