"""Follows each router up through those that it is mounted on, to the prefixes of its routes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from context_aware.graph.resolve.resolver import Resolver
from context_aware.graph.resolve.tree import IndexedTree
from context_aware.graph.resolve.values import Found, Imported
from context_aware.model.facts import Written
from context_aware.model.ids import Ref
from context_aware.model.routing import Mount, Prefix, Routing
from context_aware.store.snapshot import Snapshot

_MOST_PREFIXES, _MOST_LEVELS, _MOST_CONSTANTS = 8, 8, 4
_EXPRESSION = re.compile(r"\$\{([\w.]+)\}")
_VALUE = re.compile(r"""=\s*f?(["'`])([^"'`]*)\1(?: as const)?;?$""")


class _Router(NamedTuple):
    """A file, a definition in it, or a local variable of that."""

    path: str
    name: str = ""
    local: str = ""


class Prefixes:
    """It has a resolver of its own, since it is kept for as long as its snapshot is."""

    def __init__(
        self, snapshot: Snapshot, tree: IndexedTree, facts: dict[str, list[Routing]]
    ) -> None:
        self._snapshot, self._tree, self._facts = snapshot, tree, facts
        self._resolver = Resolver(snapshot, tree)
        self._own = cache(self._own_prefixes)
        self._above = cache(self._find)
        self._mounts: dict[_Router, list[tuple[str, Mount]]] = defaultdict(list)
        self._global: dict[str, str] = {}  # by folder
        for path, fact in ((path, each) for path, listed in facts.items() for each in listed):
            if isinstance(fact, Prefix) and fact.is_global:
                self._global[posixpath.dirname(path)] = self.text(path, fact.path, fact.offset)
            elif isinstance(fact, Mount) and (child := self._child(path, fact)):
                parent = self._router(path, fact.router, fact.offset) if fact.router else None
                if child != parent:
                    self._mounts[child].append((path, fact))

    def of(self, path: str, router: str, offset: int) -> list[str]:
        """One for each way in which the router is served."""
        found = self._above(path, router, offset, ())
        folders = [each for each in self._global if path.startswith(each + "/") or not each]
        start = self._global[max(folders, key=len)] if folders and not router else ""
        return [join(start, each) for each in found]

    def text(self, path: str, written: str, offset: int, depth: int = 0) -> str:
        """With the values of the constants in it, where those are plain strings."""

        def value(found: re.Match[str]) -> str:
            for each in self._resolver.named(path, [Written(found[1], offset)]):
                if isinstance(each, Found):
                    symbol = self._snapshot.symbol(ref := each.refs[0])
                    if symbol.kind == "variable" and (literal := _VALUE.search(symbol.signature)):
                        text = literal[2]
                        text = text.replace("{", "${") if literal[0].strip("= ")[0] == "f" else text
                        return self.text(ref.path, text, symbol.span[0], depth + 1)
            return found[0]

        return _EXPRESSION.sub(value, written) if depth < _MOST_CONSTANTS else written

    def _find(self, path: str, name: str, offset: int, seen: tuple[_Router, ...]) -> list[str]:
        """A router that is mounted nowhere is served as the function or the file around it is."""
        own: list[str] = []
        for router in self._routers(path, name, offset):
            if router in seen or len(seen) > _MOST_LEVELS:
                continue
            own = own or self._own(router.path).get(router, [])
            mounts = self._mounts.get(router, [])
            if router.local:  # a local that is set again is another router
                mounts = [each for each in mounts if each[1].offset < offset][-1:] or mounts
            prefixes = (
                join(above, self.text(home, mount.path, mount.offset), last)
                for home, mount in mounts
                for above in self._above(home, mount.router, mount.offset, (*seen, router))
                for last in ([] if mount.replaces_prefix else own) or [""]
            )
            if found := list(dict.fromkeys(islice(prefixes, _MOST_PREFIXES))):
                return found
        return own or [""]

    def _routers(self, path: str, name: str, offset: int) -> Iterator[_Router]:
        if name:
            yield self._router(path, name, offset)
        for position, symbol in self._resolver.view(path).around(offset):
            yield _Router(path, symbol.name)
            if symbol.is_type:
                for ref in self._resolver.classes.lineage(Ref(path, position))[1:]:
                    yield _Router(ref.path, self._snapshot.symbol(ref).name)
        yield _Router(path)

    def _router(self, path: str, name: str, offset: int) -> _Router:
        for value in self._resolver.named(path, [Written(name, offset)]) if name else ():
            if isinstance(value, Found):
                return _Router(value.refs[0].path, self._snapshot.symbol(value.refs[0]).name)
            if isinstance(value, Imported) and value.module.file:
                return _Router(value.module.file)
        around = self._resolver.view(path).around(offset)
        return _Router(path, next((symbol.name for _, symbol in around), ""), name)

    def _child(self, path: str, mount: Mount) -> _Router | None:
        if not mount.is_module:
            return self._router(path, mount.child, mount.offset) if mount.child else None
        folder = path
        while folder and "/" in mount.child:
            folder = posixpath.dirname(folder)
            if self._tree.has_file(file := posixpath.join(folder, mount.child)):
                return _Router(file)
        modules = self._resolver.modules.find(self._resolver.view(path), mount.child)
        files = (each.module.file for each in modules if isinstance(each, Imported))
        return next((_Router(file) for file in files if file), None)

    def _own_prefixes(self, path: str) -> dict[_Router, list[str]]:
        found = defaultdict(list)
        for fact in self._facts.get(path, ()):
            if isinstance(fact, Prefix) and not fact.is_global:
                router = self._router(path, fact.router, fact.offset)
                found[router].append(self.text(path, fact.path, fact.offset))
        return found


def join(*paths: str) -> str:
    """With one slash between them, and none at the start."""
    return re.sub("//+", "/", "/".join(filter(None, paths))).lstrip("/")
