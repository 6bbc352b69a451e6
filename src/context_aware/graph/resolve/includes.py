"""What a file sees through the headers that it includes, directly or not."""

from __future__ import annotations

from typing import TYPE_CHECKING

from context_aware.graph.resolve.values import Imported

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

_MOST_HEADERS = 500  # the nearest ones; a name from beyond them is a guess


class Includes:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._direct = resolver.memo.cached(self._find_direct)
        self._all = resolver.memo.cached(self._find_all, most=200)
        self._announced = resolver.memo.cached(self._find_announced)

    def sees(self, user: str, path: str) -> bool:
        return path == user or path in self._direct(user) or path in self._all(user)

    def announces(self, user: str, qualified: str) -> bool:
        """True if the file sees a forward declaration of a class."""
        if qualified in self._announced(user):
            return True
        return any(qualified in self._announced(path) for path in self._all(user))

    def _find_direct(self, path: str) -> list[str]:
        resolver = self._resolver
        view = resolver.view(path)
        names = [each.module for each in view.outline.imports if each.module]
        return [
            found.module.file
            for name in names
            for found in resolver.modules.find(view, name)
            if isinstance(found, Imported) and found.is_certain and found.module.file
            if resolver.facts.entry(found.module.file).language
        ]

    def _find_all(self, user: str) -> set[str]:
        seen, pending = {user}, [user]
        for path in pending:
            if len(seen) > _MOST_HEADERS:
                break
            pending += (each for each in self._direct(path) if each not in seen)
            seen.update(self._direct(path))
        return seen

    def _find_announced(self, path: str) -> set[str]:
        return set(self._resolver.facts.outline(path).namespaces.announced)
