"""The indexed paths, as the languages ask about them when they look for a module."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Tree
from context_aware.model.facts import Role, stem_of
from context_aware.repo.files.listing import paths_under
from context_aware.repo.files.reading import read_indexed
from context_aware.repo.files.roles import role_of
from context_aware.repo.git.clones import OWN, clone_of, prefix_of
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import terms

if TYPE_CHECKING:
    from context_aware.graph.resolve.clones import Clones


class IndexedTree(Tree):
    def __init__(self, root: str, snapshot: Snapshot, gone: Collection[str] = ()) -> None:
        """`gone` are paths that count as if they were still there, with no text."""
        self.root_name = os.path.basename(root)
        self._paths: Collection[str] = {*snapshot.roles, *gone} if gone else snapshot.roles
        self._gone = gone
        self.files_with_stem = cache(self._files_with_stem)
        self._root = root
        self._snapshot = snapshot
        self._has_package = cache(snapshot.has_package)
        self.clones: Collection[str] = snapshot.history.heads
        self.has_clones = any(self.clones)  # below the root
        self._files_by_clone = cache(lambda name: self.by_clone(self.files_named(name)))

    def clone_of(self, path: str) -> str:
        return clone_of(path, self.clones) if self.has_clones else OWN

    def path_inside(self, path: str) -> str:
        """Relative to its clone."""
        return path.removeprefix(prefix_of(self.clone_of(path)))

    def role_inside(self, path: str) -> Role:
        """By the path in its clone, since the clone's own name and place say nothing."""
        return role_of(self.path_inside(path), "")

    @cached_property
    def across_clones(self) -> "Clones":
        from context_aware.graph.resolve.clones import Clones

        return Clones(self)

    def has_file(self, path: str) -> bool:
        return path in self._paths

    def has_folder(self, path: str) -> bool:
        at = bisect_left(self._sorted_paths, path + "/")
        return not path or any(
            each.startswith(path + "/") for each in self._sorted_paths[at : at + 1]
        )

    def files_under(self, folder: str) -> list[str]:
        return paths_under(self._sorted_paths, folder) if folder else self._sorted_paths

    def files_with(self, word: str) -> list[str]:
        return self._snapshot.files_with(terms(word))

    def has_package(self, name: str) -> bool:
        return self._has_package(name)

    def text(self, path: str) -> str:
        """Empty for a file that is missing, or is listed by path only."""
        if path not in self._snapshot.roles or not (entry := self._snapshot.entry(path)).has_text:
            return ""
        return read_indexed(self._root, entry)

    def files_named(self, name: str) -> list[str]:
        ending = "/" + name
        same_stem = self.files_with_stem(name.partition(".")[0])
        return [path for path in same_stem if path.endswith(ending) or path == name]

    def files_named_in(self, clone: str, name: str) -> list[str]:
        return self._files_by_clone(name).get(clone, [])

    def by_clone(self, paths: Iterable[str]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in paths:
            groups[self.clone_of(path)].append(path)
        return groups

    def _files_with_stem(self, stem: str) -> list[str]:
        """The files whose name is this, up to its first dot."""
        gone = (path for path in self._gone if stem_of(path) == stem)
        return sorted({*self._snapshot.files_with_stem(stem), *gone})

    def folder_names(self) -> Collection[str]:
        return self._folders.keys()

    def folders_named(self, name: str) -> list[str]:
        return self._folders.get(name, [])

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self._paths) if self._gone else self._snapshot.sorted_paths

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: set[str] = set()
        for folder in {path.rpartition("/")[0] for path in self._paths}:
            while folder and folder not in folders:
                folders.add(folder)
                folder = folder.rpartition("/")[0]
        by_name = defaultdict(list)
        for folder in sorted(folders):
            by_name[folder.rpartition("/")[2]].append(folder)
        return by_name
