"""One clone's part of the tree, so that a language finds modules as if there were no other."""

import posixpath

from context_aware.languages.clones import WholeTree
from context_aware.languages.core.language import Language, Module, Tree


class CloneTree(Tree):
    """A search by name sees only the clone's files, but a path may lead out of the clone."""

    def __init__(self, whole: WholeTree, clone: str, top: str) -> None:
        """Paths are relative to `top`, which is the clone or the root."""
        self.root_name = posixpath.basename(top) or whole.root_name
        self._whole = whole
        self._clone = clone
        self._top = top

    def find(self, language: Language, name: str, importer: str) -> Module | None:
        """Takes and gives paths that are relative to the root."""
        if (module := language.find_module(name, self._inner(importer), self)) is None:
            return None
        file, folder, package = module
        return Module(
            file and self._outer(file),
            None if folder is None else self._outer(folder),
            package and self._outer_package(package),
        )

    def has_file(self, path: str) -> bool:
        return self._whole.has_file(self._outer(path))

    def has_folder(self, path: str) -> bool:
        return self._whole.has_folder(self._outer(path))

    def has_package(self, name: str) -> bool:
        return self._whole.has_package(self._outer_package(name))

    def text(self, path: str) -> str:
        return self._whole.text(self._outer(path))

    def files_under(self, folder: str) -> list[str]:
        return list(map(self._inner, self._whole.files_under(self._outer(folder))))

    def files_named(self, name: str) -> list[str]:
        return list(map(self._inner, self._whole.files_named_in(self._clone, name)))

    def folders_named(self, name: str) -> list[str]:
        found = self._whole.folders_named(name)
        return [self._inner(each) for each in found if self._holds_folder(each)]

    def _holds_folder(self, path: str) -> bool:
        return path != self._top and self._whole.clone_of(path + "/") == self._clone

    def _inner(self, path: str) -> str:
        return path[len(self._top) + 1 :] if self._top else path

    def _outer(self, path: str) -> str:
        joined = posixpath.normpath(posixpath.join(self._top, path))
        return "" if joined == "." else joined

    def _outer_package(self, name: str) -> str:
        """A package that is a folder has that folder's path between slashes for its name."""
        return f"/{self._outer(name.strip('/'))}/" if name.startswith("/") else name
