"""Finds what uses a whole file: its imports, and the calls and tags that render it."""

from collections.abc import Iterator

from context_aware.graph.callers import ImportSite, Site, module_name, user_at
from context_aware.graph.dependencies import Graph
from context_aware.graph.resolve.values import Imported
from context_aware.languages.core.language import Module
from context_aware.model.facts import WILDCARD, stem_of
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key


def importers_of_file(graph: Graph, path: str) -> Iterator[ImportSite]:
    """An import of its whole package counts in a file that has one of its names."""
    outline, names = graph.snapshot.outline(path), {module_name(path)}
    if _is_markup(graph, path):
        names.add(stem_of(path))
    if not graph.resolver.view(path).language.has_prototypes:  # an include names only its file
        names.update(each.name for each in outline.symbols if "." not in each.name)
    package = Module(package=outline.package)
    for other in sorted({each for name in names for each in graph.files_with_name(name)} - {path}):
        view = graph.resolver.view(other)
        for statement in view.outline.imports:
            for edge in graph.edges.of_import(other, statement).edges:
                if edge.targets[0].path == path:
                    yield ImportSite(other, statement.line, edge.is_exact)
            for value in graph.resolver.modules.imported(view, statement):
                if isinstance(value, Imported) and value.module == package:
                    is_exact = value.is_certain and statement.alias != WILDCARD
                    yield ImportSite(other, statement.line, is_exact)


def renderers_of_file(graph: Graph, path: str) -> Iterator[Site]:
    """The calls and tags that render a template or a component."""
    names = {stem_of(path), module_name(path)} if _is_markup(graph, path) else set()
    names |= {name_key(each) for each in names}
    keys = [name_key(each) for each in names]
    for other in sorted({each for name in names for each in graph.files_with_name(name)} - {path}):
        view = graph.resolver.view(other)
        aliases = {
            each.alias
            for each in view.outline.imports
            if any(key in name_key(each.module) for key in keys)
        }
        for use in view.usage.uses:
            first, _, rest = use.expression.partition(".")
            if rest == "()" and (first in aliases or name_key(first).endswith(tuple(keys))):
                for edge in graph.edges.of_use(other, use).edges:
                    if edge.targets == (Ref(path),):
                        yield Site(user_at(view, use.offset), use, edge.name, edge.is_exact)


def _is_markup(graph: Graph, path: str) -> bool:
    """One with no code in it has no language."""
    language = graph.resolver.view(path).language
    return language.is_template or not language.name
