"""Tells test cases from other code."""

from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Snapshot


def is_test(snapshot: Snapshot, ref: Ref) -> bool:
    """A test case; or a whole test file, where the cases are callbacks with no name."""
    in_test_file = snapshot.roles[ref.path] is Role.TEST
    if ref.is_file:
        return in_test_file
    symbol = snapshot.symbol(ref)
    marks = " ".join(each.partition("(")[0] for each in symbol.decorators).lower()
    is_marked = (
        "test" in marks or "fact" in marks or (in_test_file and "test" in symbol.short_name.lower())
    )
    return symbol.kind == "function" and is_marked and (in_test_file or "test]" in marks)
