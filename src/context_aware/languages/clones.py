"""Each language's rules for an import that leads from one clone into another."""

import posixpath
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import IntEnum
from functools import cache
from itertools import accumulate
from typing import Protocol

from context_aware.languages.core.language import Language, Module, Tree
from context_aware.manifests import go, read_manifest
from context_aware.manifests.manifest import relative_paths
from context_aware.model.facts import Role
from context_aware.repo.git.clones import OWN

_HEADER_FOLDERS = ("include", "src", "lib")


class WholeTree(Tree, Protocol):
    """The tree with all its clones."""

    clones: Collection[str]

    def clone_of(self, path: str) -> str: ...
    def role_inside(self, path: str) -> Role: ...
    def files_under(self, folder: str) -> list[str]: ...
    def files_named_in(self, clone: str, name: str) -> list[str]: ...


class Claim(IntEnum):
    """How well another clone's module answers an import."""

    NONE = 0
    GUESS = 1  # only the name agrees
    KNOWN = 2  # it is that clone's own name, or the importer's project requires or holds the clone
    LINKED = 3  # the importer's project names the clone by its path


class CloneRules:
    """The defaults. A file's manifests are those from its folder up to the root."""

    manifest_names: tuple[str, ...] = ()
    searches_near_importer = False  # so another clone is searched as if the importer were in it

    def __init__(self, tree: WholeTree) -> None:
        self.tree = tree
        self._above = cache(self._find_above)
        self._manifest = cache(lambda path: read_manifest(path, tree.text(path)))
        self._required = cache(lambda path: set(map(_normalized, self._manifest(path).required)))
        self._linked = cache(lambda path: relative_paths(tree.text(path)))

    def stays_inside(self, name: str, importer: str, find: Callable[[str], Module | None]) -> bool:
        """For an import that `find` gives no file or package for in the importer's own clone."""
        return False

    def replacements(self, name: str, importer: str) -> Iterable[str]:
        """The folders that the importer's manifests put in place of a package."""
        return ()

    def clones_to_search(self, language: Language, name: str, importer: str) -> Iterable[str]:
        return (OWN, *self.tree.clones) if language.find_module(name, importer, self.tree) else ()

    def claim(self, name: str, importer: str, clone: str, module: Module) -> Claim:
        top = name.strip("<>").partition("/")[0].partition(".")[0]
        is_known = _normalized(top) == _normalized(posixpath.basename(clone))
        return Claim.KNOWN if is_known else Claim.GUESS

    def linked_clones(self, importer: str) -> set[str]:
        """Those that are named by path, as in `file:../x` and `path = "../x"`."""
        places = (_beside(e, path) for e in self.manifests_of(importer) for path in self._linked(e))
        return {self.tree.clone_of(place + "/") for place in places} - {OWN}

    def requires(self, importer: str, names: set[str]) -> bool:
        return any(names & self._required(each) for each in self.manifests_of(importer))

    def manifests_of(self, path: str) -> list[str]:
        """The nearest first."""
        return self._above(posixpath.dirname(path))

    def _find_above(self, folder: str) -> list[str]:
        paths = (posixpath.join(folder, name) for name in self.manifest_names)
        above = self._above(posixpath.dirname(folder)) if folder else []
        return [*filter(self.tree.has_file, paths), *above]


class _Python(CloneRules):
    manifest_names = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile")
    searches_near_importer = True

    def stays_inside(self, name: str, importer: str, find: Callable[[str], Module | None]) -> bool:
        tree, clone, top = self.tree, self.tree.clone_of(importer), name.partition(".")[0]
        if own := find(name):  # a folder with no `__init__.py`, which may be no package at all
            files = tree.files_under(own.folder or "")
            return any(each.endswith(".py") and tree.clone_of(each) == clone for each in files)
        package = find(top)
        return top in sys.stdlib_module_names or bool(package and package.file)

    def clones_to_search(self, language: Language, name: str, importer: str) -> Iterable[str]:
        top = name.partition(".")[0]
        folders = (each + "/" for each in self.tree.folders_named(top))
        return OWN, *map(self.tree.clone_of, (*folders, *self.tree.files_named(top + ".py")))

    def claim(self, name: str, importer: str, clone: str, module: Module) -> Claim:
        names = {_normalized(posixpath.basename(clone)), _normalized(self._project(module.file))}
        prefixes = set(accumulate(map(_normalized, name.split(".")), "{}_{}".format))
        if names & prefixes or self.requires(importer, names):
            return Claim.KNOWN
        # Any project may have a lone `config`, and a name that is required is a library's.
        is_lone_file = "." not in name and module.folder is None
        return Claim.NONE if is_lone_file or self.requires(importer, prefixes) else Claim.GUESS

    def _project(self, path: str) -> str:
        """The name of the project that holds a file; empty if its clone declares none."""
        clone_of = self.tree.clone_of
        own = (each for each in self.manifests_of(path) if clone_of(each) == clone_of(path))
        return next(filter(None, (self._manifest(each).name for each in own)), "")


class _JavaScript(CloneRules):
    manifest_names = ("package.json",)

    def claim(self, name: str, importer: str, clone: str, module: Module) -> Claim:
        package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        nearest = next(map(posixpath.dirname, self.manifests_of(module.file)), None)
        is_known = nearest == clone or self.requires(importer, {_normalized(package)})
        return Claim.KNOWN if is_known else Claim.GUESS


class _Rust(_JavaScript):
    manifest_names = ("Cargo.toml",)


class _Ruby(CloneRules):
    manifest_names = ("Gemfile",)


class _Go(CloneRules):
    manifest_names = ("go.mod", "go.work")

    def replacements(self, name: str, importer: str) -> Iterator[str]:
        for path in self.manifests_of(importer):
            for old, new in self.tree.remember(_go_mod, path).replaced.items():
                module = old.partition(" ")[0]
                if new and new[0].startswith(".") and go.is_in_module(name, module):
                    yield _beside(path, new[0] + name.removeprefix(module))

    def claim(self, name: str, importer: str, clone: str, module: Module) -> Claim:
        top = name.partition("/")[0]
        is_known = "." in top or self.requires(importer, {_normalized(top)})
        return Claim.KNOWN if is_known else Claim.GUESS


class _C(CloneRules):
    def claim(self, name: str, importer: str, clone: str, module: Module) -> Claim:
        header = name.strip("<>")
        base = module.file.removesuffix(header).rstrip("/")
        if "/" in header:
            is_public = base in (clone, OWN) or posixpath.basename(base) in _HEADER_FOLDERS
        else:  # a bare `config.h` is more likely one that the importer's own build writes
            is_public = posixpath.basename(base) == "include"
        claim = super().claim(name, importer, clone, module)
        return claim if is_public or claim is Claim.KNOWN else Claim.NONE


_RULES = {
    "python": _Python,
    "javascript": _JavaScript,
    "rust": _Rust,
    "ruby": _Ruby,
    "go": _Go,
    "c": _C,
}


def rules_for(tree: WholeTree, family: str) -> CloneRules:
    return _RULES.get(family, CloneRules)(tree)


def _go_mod(tree: Tree, path: str) -> go.GoMod:
    return go.parse(tree.text(path))


def _normalized(name: str) -> str:
    """Equal for a project's name and the name that it is imported by."""
    return re.sub(r"[-.]", "_", name.lower())


def _beside(manifest: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(manifest), path))
