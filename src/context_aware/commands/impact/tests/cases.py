"""The test cases of a file: functions, or blocks with a title."""

from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.graph.testing import is_test
from context_aware.languages.test_blocks import titled_blocks
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Snapshot


class Case(NamedTuple):
    ref: Ref  # the file, for a block
    first: int  # lines
    last: int
    title: str = ""  # of a block


def is_test_case(snapshot: Snapshot, ref: Ref) -> bool:
    """Unlike a fixture or a helper that only has "test" in its name."""
    if ref.is_file or not is_test(snapshot, ref):
        return False
    symbol = snapshot.symbol(ref)
    marks = " ".join(each.partition("(")[0] for each in symbol.decorators).lower()
    if symbol.is_local or "fixture" in marks or symbol.short_name == "TestMain":
        return False
    if ref.path.endswith(".go"):
        return symbol.short_name.startswith("Test")
    is_marked = bool(marks) and not ref.path.endswith(".py")
    return is_marked or symbol.short_name.lower().startswith("test")


def cases_in(graph: Graph, path: str) -> list[Case]:
    snapshot = graph.snapshot
    if not snapshot.entry(path).language:
        return []
    functions = [
        Case(Ref(path, position), symbol.start_line, symbol.end_line)
        for position, symbol in enumerate(snapshot.outline(path).symbols)
        if symbol.kind == "function" and is_test_case(snapshot, Ref(path, position))
    ]
    blocks = titled_blocks(graph.source(path)) if snapshot.entry(path).is_test else []
    return [*functions, *(Case(Ref(path), each.first, each.last, each.title) for each in blocks)]
