"""Reads stack traces out of any text, and matches their frames to the project.

Every task passes through `find_traces`, so the rest is imported only by those who have a trace:
`locating.locate_all` and `folding.fold`.
"""

from context_aware.search.traces.finding import find_traces
from context_aware.search.traces.frames import Frame, Trace

__all__ = ["Frame", "Trace", "find_traces"]
