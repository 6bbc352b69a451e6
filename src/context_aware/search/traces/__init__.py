"""Reads stack traces out of any text, and matches their frames to the project.

Every task passes through `find_traces`, so a format is imported only if the text has its signs.
`locating.locate_all` and `folding.fold` are imported only by callers that have found a trace.
"""

from importlib import import_module

from context_aware.search.traces.cleaning import plain_lines, without_colours
from context_aware.search.traces.frames import Frame, Trace

__all__ = ["Frame", "Trace", "find_traces"]

_SCRIPTS = (".js:", ".mjs:", ".cjs:", ".jsx:", ".ts:", ".mts:", ".cts:", ".tsx:", ".vue:")
# A format is read if the text has a substring from each of its groups.
_SIGNS: dict[str, tuple[tuple[str, ...], ...]] = {
    "python": (('File "', 'File \\"', '.py", line ', ".py, line ", ".py("),),
    "pytest": ((".py:",), (": in ", "E   ", "Warning: ", "→ ")),
    "ipython": (("-> ",), (".py in ", ", in ", "Cell In")),
    "jvm": ((".java:", ".kt:", ".scala:", ".groovy:", "(Unknown Source", "(SourceFile"), ("at",)),
    "node": (_SCRIPTS, (" at ", "\tat ", "\nat ", "@")),
    "go": ((".go:",), (" +0x", "goroutine ", ")\n")),
    "rust": (("panicked at", "acktrace:", " at ./", " at /rustc/"), (".rs:", " 0: ")),
    "dotnet": ((":line ", "Exception", " [0x"), ("  at ", "\tat ", ".cs:")),
    "ruby": ((":in `", ":in '"),),
    "php": ((".php",), ("#0 ",)),
    "native": (("#0 ", "#1 ", "#0: "), ("0x", ") at ")),
}
_ESCAPES = ("\x1b", "␛", "[0m", "[39m")


def find_traces(text: str) -> list[Trace]:
    """In the order of the text. A cause, or a member of a group, is a trace of its own."""
    if any(sign in text for sign in _ESCAPES):
        text = without_colours(text)
    formats = [
        name
        for name, groups in _SIGNS.items()
        if all(any(sign in text for sign in group) for group in groups)
    ]
    if not formats:
        return []
    lines = plain_lines(text)
    traces: list[Trace] = []
    for name in formats:
        traces += import_module(f"{__package__}.formats.{name}").read(lines)
    return sorted(traces, key=lambda trace: min(frame.row for frame in trace.frames))
