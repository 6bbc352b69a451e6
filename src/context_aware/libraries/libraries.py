"""Looks up names in libraries. A cached answer imports none of the code that reads them."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from context_aware.graph.dependencies import Graph
from context_aware.graph.resolve.values import Imported, Outside
from context_aware.libraries.answers import LibraryAnswer, wildcard_sources
from context_aware.libraries.cache import Memo

if TYPE_CHECKING:
    from context_aware.libraries.catalog import Catalog

# By language family: the module and class, and the files that mark a part with its own libraries.
_ECOSYSTEMS = {
    "python": ("python", "Python", "pyproject.toml setup.py setup.cfg requirements.txt Pipfile"),
    "javascript": ("node", "Node", "package.json"),
    "jvm": ("java", "Java", "pom.xml build.gradle build.gradle.kts"),
    "go": ("go", "Go", "go.mod"),
    "rust": ("cargo", "Cargo", "Cargo.toml"),
}
_OWN_PACKAGE_PARTS = 3  # as in `com.example.shop`


class Libraries:
    """Holds for one snapshot."""

    def __init__(self, root: str, graph: Graph) -> None:
        self._root = root
        self._graph = graph
        self._homes = cache(self._find_homes)
        self._memo = cache(lambda family: Memo(root, family, self._homes(family)))
        self._catalog = cache(self._make_catalog)

    def resolve(self, path: str, names: Iterable[Outside]) -> dict[Outside, LibraryAnswer]:
        """For outside names that one of the project's files uses."""
        family = self._graph.resolver.view(path).language.family
        if family not in _ECOSYSTEMS:
            return dict.fromkeys(names, LibraryAnswer())
        place = os.path.join(self._root, *path.split("/"))
        homes = [each for each in self._homes(family) if place.startswith(os.path.join(each, ""))]
        answers = {name: self._resolve(family, homes[-1], path, name) for name in names}
        self._memo(family).save()
        return answers

    def catalogs(self) -> list[Catalog]:
        """Those of the project's languages first, since a name such as `os` is in several."""
        paths = self._graph.snapshot.roles
        return sorted(
            map(self._catalog, _ECOSYSTEMS),
            key=lambda each: not any(path.endswith(each.ecosystem.suffixes) for path in paths),
        )

    def _resolve(self, family: str, home: str, path: str, name: Outside) -> LibraryAnswer:
        resolver = self._graph.resolver
        view = resolver.view(path)
        if name.module.startswith("."):
            return LibraryAnswer()
        if name.module and not view.language.has_packages:
            # The project's own module hides an installed one of the same name.
            top = name.module.partition(".")[0] if family == "python" else name.module
            own = resolver.modules.find(view, top)
            if any(isinstance(e, Imported) and e.module.file and e.is_certain for e in own):
                return LibraryAnswer()
        wildcards = [] if name.module else list(wildcard_sources(resolver, path))
        answer = self._memo(family).remember(
            (home, name.module, name.member, wildcards),
            LibraryAnswer,
            lambda: self._catalog(family).answer(name, wildcards, home),
        )
        if answer.absence == "missing" and self._may_be_own(family, path, name):
            return LibraryAnswer()
        return answer

    def _may_be_own(self, family: str, path: str, name: Outside) -> bool:
        """Generated code, or code that a search path or a bundler's alias reaches."""
        tree = self._graph.tree
        if family == "jvm":
            package = [each for each in str(name).split(".") if each.islower()]
            return tree.has_package(".".join(package[:_OWN_PACKAGE_PARTS]))
        top = name.module.partition("." if family == "python" else "/")[0]
        is_searched = family in ("python", "javascript") and top != name.module
        clones = (tree.clone_of(each) for each in tree.folders_named(top))
        return is_searched and tree.clone_of(path) in clones

    def _find_homes(self, family: str) -> list[str]:
        """The root, then each clone and each folder with a build file, the shallowest first."""
        names = tuple("/" + name for name in _ECOSYSTEMS[family][2].split())
        folders = {posixpath.dirname(p) for p in self._graph.snapshot.roles if p.endswith(names)}
        folders.update(filter(None, self._graph.tree.clones))
        ordered = sorted((each.split("/") for each in folders), key=lambda p: (len(p), p))
        return [self._root, *(os.path.join(self._root, *parts) for parts in ordered)]

    def _make_catalog(self, family: str) -> Catalog:
        from context_aware.libraries.catalog import Catalog

        module, class_name, _ = _ECOSYSTEMS[family]
        ecosystem = getattr(import_module(f"{__package__}.{module}"), class_name)
        return Catalog(ecosystem(self._root, self._homes(family), self._memo(family)))
