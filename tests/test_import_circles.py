"""No modules import each other in a circle, even lazily or only for their types."""

from graphlib import TopologicalSorter

import grimp

# Names, modules and classes are resolved through each other, by way of the resolver.
RECURSIVE_PARTS = (
    "classes",
    "compounds",
    "conversions",
    "extensions",
    "generics",
    "global_names",
    "includes",
    "modules",
    "names",
    "namespaces",
    "overloads",
    "packages",
    "wildcards",
)
ALLOWED = [(f"graph.resolve.{part}", "graph.resolve.resolver") for part in RECURSIVE_PARTS]


def test_only_the_allowed_imports_close_a_circle():
    graph = grimp.build_graph("context_aware", cache_dir=None)
    imports = {each: set(graph.find_modules_directly_imported_by(each)) for each in graph.modules}
    for importer, imported in ALLOWED:
        imports.get(f"context_aware.{importer}", set()).discard(f"context_aware.{imported}")
    TopologicalSorter(imports).prepare()  # its error lists the modules of a circle
