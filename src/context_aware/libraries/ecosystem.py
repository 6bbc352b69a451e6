"""The interface of an ecosystem: where its libraries are, and which module has a name."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module
from context_aware.libraries.answers import Absence
from context_aware.libraries.cache import Memo
from context_aware.libraries.files import Files, Folder
from context_aware.repo.files.root import ancestors
from context_aware.text.quoting import printable

STUB_SUFFIXES = (".pyi", ".d.ts", ".d.mts", ".d.cts")
is_path_part = re.compile(r"\w[\w.+-]*").fullmatch  # no separator, and not `..`


class Library(NamedTuple):
    name: str  # as ids have it
    version: str
    files: Files
    home: str  # the folder of the project's build file that leads to it
    title: str = ""  # what it is installed as, if that is not its name and version
    mount: str = ""  # the folder that its own imports take it to be in
    stubs_first: bool = False  # a stub hides the file that it describes
    is_standard: bool = False

    def __str__(self) -> str:
        return self.title or f"{self.name} {self.version or '(version unknown)'}"


class Entrance(NamedTuple):
    """A module of a library, and the names to follow from there."""

    library: Library
    module: Module
    names: list[str]


class Ecosystem(ABC):
    language: str
    suffixes: tuple[str, ...]  # no other file is ever served
    implicit_imports: tuple[Outside, ...] = ()
    source_command = ""  # fetches the source of what is installed without it

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        self.root = root
        self.homes = homes
        self.memo = memo
        self.disk = memo.disk
        self.folder = cache(self._folder)
        self.top_of = cache(self._top_of)

    @abstractmethod
    def entrances(
        self, name: Outside, home: str, importer: Library | None
    ) -> Iterator[Entrance | Absence]:
        """The best first. An absence counts if none of them leads to the name."""

    @abstractmethod
    def installed(self, name: str, home: str) -> Iterator[Library]:
        """The library that a home uses under a name, then the other versions that it reaches."""

    def package_files(self, files: Files, package: str, key: str) -> Iterable[str]:
        """The files that may define a top-level name of a package, by the name's key."""
        return ()

    def member_files(self, files: Files, path: str, owner: str) -> Iterable[str]:
        """The files that may add members to a type that another defines."""
        return ()

    def nearest(self, home: str, name: str) -> str | None:
        """The first folder, from a home upward, that holds a file."""
        return next((each for each in ancestors(home) if self.disk.is_file(each, name)), None)

    def _top_of(self, home: str) -> str:
        """The clone that holds a home, or else the root."""
        inside = (each for each in ancestors(home) if len(each) > len(self.root))
        return next(filter(self.is_clone, inside), self.root)

    def is_clone(self, folder: str) -> bool:
        return self.disk.is_folder(folder, ".git") or self.disk.is_file(folder, ".git")

    def _folder(self, path: str, stem: str = "") -> Folder:
        return Folder(self.disk, path, self.suffixes, stem)


def borrowed(library: Library, folder: str) -> Library:
    """One that may well be another version than the project runs with."""
    home = os.path.expanduser("~")
    folder = "~" + folder.removeprefix(home) if home in ancestors(folder) else folder
    return library._replace(title=f"{library}, from outside the project: {printable(folder)}")


def names_in(dotted: str) -> list[str]:
    return [each for each in dotted.split(".") if each]


def version_order(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"[0-9]{1,18}", version)]
