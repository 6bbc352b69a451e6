"""Endpoints: whole URLs with their handlers, put together from the facts of single files."""

from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Role

_SERVED = (Role.SOURCE, Role.GENERATED, Role.EXAMPLE)  # a test's routes are not the project's


def routing_files(graph: Graph) -> list[str]:
    """With none, the rest of this package need not be imported."""
    snapshot = graph.snapshot
    return snapshot.derived(
        "routing files",
        lambda: [path for path in snapshot.files_with_routing() if snapshot.roles[path] in _SERVED],
    )
