"""Tells which of a file's many wildcard imports may bring a name, so that not all are asked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import Imported
from context_aware.languages.core.language import Module
from context_aware.model.facts import EXPORTED, WHOLE_FILE, WHOLE_MODULE, WILDCARD, Import, stem_of

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver


class Wildcards:
    """Those of one alias in one file. It reads no further than the names that were asked for."""

    def __init__(self, resolver: Resolver, path: str, alias: str) -> None:
        self._resolver = resolver
        self._path = path
        imports = reversed(resolver.view(path).outline.imports)
        self._statements = [each for each in imports if each.alias == alias]
        self._read = 0
        self._seen: set[Module] = set()
        self._first: dict[str, int] = {}  # the first statement that leads to each name
        self._unlisted: list[int] = []  # the statements whose names cannot be listed

    def that_may_bring(self, name: str, offset: int) -> Iterator[Import]:
        """The latest first."""
        statements = self._statements
        while name not in self._first and self._read < len(statements):
            self._read_next()
        first = self._first.get(name, len(statements))
        for positions in (
            [at for at in self._unlisted if at < first],
            range(first, len(statements)),
        ):
            for at in positions:
                if statements[at].scope[0] <= offset < statements[at].scope[1]:
                    yield statements[at]

    def _read_next(self) -> None:
        resolver, at = self._resolver, self._read
        pending = [(resolver.view(self._path), self._statements[at])]
        is_listed, modules, names = True, set[Module](), set[str]()
        for importer, statement in pending:
            is_plain = statement.module and not statement.member and not statement.values
            if not is_plain or statement.scope != WHOLE_FILE or importer.language.has_rooted_paths:
                is_listed = False
                continue
            for found in resolver.modules.find(importer, statement.module):
                if not isinstance(found, Imported):
                    continue
                if (module := found.module) in modules or module in self._seen:
                    continue
                modules.add(module)
                if not module.file or not resolver.facts.entry(module.file).language:
                    is_listed = False
                    continue
                view = resolver.view(module.file)
                pending += ((view, each) for each in view.outline.imports if _is_wildcard(each))
                names.update(_own_names(view))
                if module.folder is not None:
                    inside = resolver.tree.files_under(module.folder)
                    is_listed &= bool(inside)
                    names.update(stem_of(part) for path in inside for part in path.split("/"))
        # Only now, so that a call that fails on the way leaves nothing half read.
        self._read += 1
        self._seen |= modules
        self._first |= dict.fromkeys(names.difference(self._first), at)
        if not is_listed or WHOLE_MODULE in names:
            self._unlisted.append(at)


def _is_wildcard(statement: Import) -> bool:
    return statement.alias.removeprefix(EXPORTED) == WILDCARD


def _own_names(view: FileView) -> Iterator[str]:
    yield from (each.short_name for each in view.symbols if each.scope[0] == 0 < each.scope[1])
    for each in view.outline.imports:
        if view.language.exports_its_imports or each.alias.startswith(EXPORTED):
            yield each.alias.removeprefix(EXPORTED)
