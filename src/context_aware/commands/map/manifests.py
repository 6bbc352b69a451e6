"""The manifests of a folder, as items."""

import posixpath
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from context_aware.commands.map.folders import Folders, Node
from context_aware.commands.map.listing import some
from context_aware.manifests import is_manifest, read_manifest
from context_aware.manifests.manifest import BY_PATTERN, Manifest
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase, remarked
from context_aware.reply.fitter import Fitter
from context_aware.text.quoting import around

_NAMES_IN_A_MANIFEST = (100_000, 90, 45, 24, 15, 9, 6, 3, 0)
_TOKENS_FOR_A_NAME = 80  # of the budget, since a long list says less than the tree does
_LONGEST_ABOUT = 160
_CATALOG = "gradle/libs.versions.toml"


class Manifests:
    def __init__(self, codebase: Codebase, folders: Folders) -> None:
        self._codebase, self._folders = codebase, folders
        self.read = cache(self._read)
        self.paths = self._find()

    def home(self, path: str) -> Node:
        return self._folders.at(path.rpartition("/")[0])

    def offer(self, fitter: Fitter, paths: Sequence[str], is_short_of_room: bool) -> None:
        """The lists of the first folder's manifests shorten before one of those is left out."""
        first = [path for path in paths if self.home(path) is self.home(paths[0])]
        paths = [*sorted(first, key=self._says_little), *paths[len(first) :]]
        if is_short_of_room:
            paths = [path for path in paths if self._is_worth_a_line(path)]
        longest = max(fitter.budget // _TOKENS_FOR_A_NAME, 15) if is_short_of_room else 100_000
        for most in (each for each in _NAMES_IN_A_MANIFEST if each <= longest):
            if sum(fitter.cost(self._item(path, most)) for path in first) <= fitter.room:
                break
        all(fitter.offer([self._item(path, most)]) for path in paths)

    def _find(self) -> list[str]:
        """Those at the top, then those of the folders with source, the largest first."""
        top = self._folders.top
        found = (each.path for each in top.files if is_manifest(each.path) and each.has_text)
        paths = [path for path in found if self.home(path) is top or self.home(path).source_files]
        if clones := self._folders.clones:  # of those, the modules are a level too deep
            clone_of = self._codebase.graph.tree.clone_of
            own = clone_of(top.path + "/")
            paths = [path for path in paths if self.home(path) in clones or clone_of(path) == own]
        return sorted(paths, key=lambda path: (-self.home(path).worth, path.count("/"), path))

    def _read(self, path: str) -> Manifest:
        tree = self._codebase.graph.tree
        manifest, folder = read_manifest(path, self._codebase.text(path)), path
        while folder and ".gradle" in posixpath.basename(path):
            folder = posixpath.dirname(folder)
            if tree.has_file(catalog := posixpath.join(folder, _CATALOG)):
                from context_aware.manifests.gradle import with_catalog

                return with_catalog(manifest, tree.text(catalog))
        return manifest

    def _says_little(self, path: str) -> tuple[bool, bool, bool]:
        manifest = self.read(path)
        return not manifest.about, not manifest.name, not manifest.dependencies

    def _is_worth_a_line(self, path: str) -> bool:
        manifest = self.read(path)
        return bool(manifest.name or manifest.lists or manifest.remark not in ("", BY_PATTERN))

    def _item(self, path: str, most: int) -> Item:
        manifest = self.read(path)
        title = ": ".join(filter(None, (manifest.name, manifest.about)))
        lines = [around(title, 0, _LONGEST_ABOUT)] if title else []
        lists = [
            (label, names, most if is_main else most // 3)
            for label, names, is_main in manifest.lists
        ]
        if twin := self._twin(path):
            lists = [
                (label, [f"as in {twin}"], 1) for label, _, _ in lists if label == "dependencies"
            ]
        lines += (f"{label}: {some(_short(names), room)}" for label, names, room in lists)
        item = remarked(self._codebase.item(Ref(path), "list"), manifest.remark)
        if any(len(names) > room for _, names, room in lists):
            item = remarked(item, "cut: retrieve this id")
        mode = "skeleton" if len(lines) > 1 else item.mode
        return replace(item, mode=mode, text="\n".join(lines) or item.text)

    def _twin(self, path: str) -> str:
        """A manifest beside it, for another build tool, that lists the same and says more."""
        own = set(self.read(path).dependencies)
        for name, other in self.home(path).inside.items():
            if own and other.entry and other.entry.has_text and is_manifest(other.path):
                is_earlier = self._says_little(other.path) < self._says_little(path)
                if is_earlier and own == set(self.read(other.path).dependencies):
                    return name
        return ""


def _short(names: Sequence[str]) -> list[str]:
    """Without a Maven group that the name before has too, as in `org.a:b, :c`."""
    groups = [name.partition(":")[0] if ":" in name and "." in name else "" for name in names]
    return [
        name.removeprefix(group) if group == before else name
        for name, group, before in zip(names, groups, ["", *groups], strict=False)
    ]
