"""Finds an import's module among several clones: in the importer's own, or else in the others."""

import posixpath
import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, partial
from itertools import accumulate

from context_aware.graph.resolve.clone_tree import CloneTree
from context_aware.graph.resolve.manifests import Manifests, spelt
from context_aware.graph.resolve.tree import IndexedTree
from context_aware.graph.resolve.values import Imported
from context_aware.languages.core.language import Language, Module
from context_aware.model.facts import Role
from context_aware.repo.git.clones import OWN, prefix_of

_NOT_PUBLISHED = (Role.TEST, Role.EXAMPLE, Role.VENDORED)
_HEADER_FOLDERS = ("include", "src", "lib")


class _Claim(IntEnum):
    """How well another clone's module answers an import."""

    NONE = 0
    GUESS = 1  # only the name agrees
    KNOWN = 2  # it is that clone's own name, or the importer's project requires or holds the clone
    LINKED = 3  # the importer's project names the clone by its path


class Clones:
    """Holds for one snapshot."""

    def __init__(self, tree: IndexedTree) -> None:
        self._tree = tree
        self._view = cache(partial(CloneTree, tree))
        self._manifests = cache(partial(Manifests, tree))
        self.find = cache(self._find)

    def _find(self, language: Language, name: str, importer: str) -> list[Imported]:
        """Several, all uncertain, if several clones have an equal claim."""
        clone = self._tree.clone_of(importer)
        own = self._view(clone, clone).find(language, name, importer)
        claims = {}
        if not self._stays_inside(language, name, importer, own):
            claims = dict(self._claims(language, name, importer, clone))
        if (best := max(claims.values(), default=_Claim.NONE)) <= (
            _Claim.GUESS if own else _Claim.NONE
        ):
            return [Imported(own, language.name, clone)] if own else []
        chosen = [module for module, claim in claims.items() if claim is best]
        is_certain = best > _Claim.GUESS and len(chosen) == 1
        return [Imported(module, language.name, clone, is_certain) for module in chosen]

    def _stays_inside(self, language: Language, name: str, path: str, own: Module | None) -> bool:
        if name.startswith(".") or (own and (own.file or own.package is not None)):
            return True
        if language.family != "python":
            return False
        tree, clone, top = self._tree, self._tree.clone_of(path), name.partition(".")[0]
        if own:  # a folder with no `__init__.py`, which may be no package at all
            files = tree.files_under(own.folder or "")
            return any(each.endswith(".py") and tree.clone_of(each) == clone for each in files)
        package = self._view(clone, clone).find(language, top, path)
        return top in sys.stdlib_module_names or bool(package and package.file)

    def _claims(
        self, language: Language, name: str, importer: str, clone: str
    ) -> Iterator[tuple[Module, _Claim]]:
        tree, family, folder = self._tree, language.family, posixpath.dirname(importer)
        manifests = self._manifests(family)
        # A `replace` may lead to a module that calls itself something else.
        for place in manifests.go_replacements(folder, name) if family == "go" else ():
            if tree.has_package(package := language.package("", f"{place}/_")):
                yield Module(package=package), _Claim.LINKED
                return
        for other, module in self._offers(language, name, importer, clone):
            claim = self._claim_by_name(family, name, folder, other, module)
            is_held = clone in tree.clones and other.startswith(prefix_of(clone))
            if claim < _Claim.KNOWN and tree.role_inside(module.file) in _NOT_PUBLISHED:
                continue
            if other in manifests.linked_clones(folder):
                claim = _Claim.LINKED
            elif is_held and claim < _Claim.KNOWN:
                claim = _Claim(claim + 1)
            yield module, claim

    def _offers(
        self, language: Language, name: str, importer: str, clone: str
    ) -> Iterator[tuple[str, Module]]:
        """The other clones that have such a module."""
        tree, is_python = self._tree, language.family == "python"
        others: Iterable[str] = tree.clones
        if is_python:
            top = name.partition(".")[0]
            folders = (each + "/" for each in tree.folders_named(top))
            others = map(tree.clone_of, (*folders, *tree.files_named(top + ".py")))
        elif not language.find_module(name, importer, tree):
            return
        for other in sorted({OWN, *others} - {clone}):
            # Python looks around the importer, and the others at its settings.
            view = self._view(other, other if is_python else OWN)
            module = view.find(language, name, prefix_of(other) + "_" if is_python else importer)
            if module and (module.file or module.package is not None):
                yield tree.clone_of(module.file) if module.file else other, module

    def _claim_by_name(
        self, family: str, name: str, folder: str, clone: str, module: Module
    ) -> _Claim:
        manifests, parts = self._manifests(family), name.strip("<>").split("/")
        names = {spelt(posixpath.basename(clone))}
        is_plausible = True
        if family == "python":
            names.add(spelt(manifests.python_project(module.file)))
            starts = set(accumulate(map(spelt, name.split(".")), "{}_{}".format))
            is_known = bool(names & starts) or manifests.requires(folder, names)
            # Any project may have a lone `config`, and a name that is required is a library's.
            is_plausible = "." in name or module.folder is not None
            is_plausible = is_plausible and not manifests.requires(folder, starts)
        elif family in ("javascript", "rust"):
            package = spelt("/".join(parts[: 1 + name.startswith("@")]))
            is_known = manifests.home_of(module.file) == clone
            is_known = is_known or manifests.requires(folder, {package})
        elif family == "go":
            is_known = "." in parts[0] or manifests.requires(folder, {spelt(parts[0])})
        else:
            is_known = spelt(parts[0].partition(".")[0]) in names
            is_plausible = family != "c" or _is_public_header(name.strip("<>"), clone, module.file)
        return _Claim.KNOWN if is_known else _Claim.GUESS if is_plausible else _Claim.NONE


def _is_public_header(name: str, clone: str, path: str) -> bool:
    """A bare `config.h` is rather one that the importer's own build writes."""
    base = path.removesuffix(name).rstrip("/")
    if "/" not in name:
        return posixpath.basename(base) == "include"
    return base in (clone, OWN) or posixpath.basename(base) in _HEADER_FOLDERS
