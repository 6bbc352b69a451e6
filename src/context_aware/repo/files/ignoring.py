"""The ignore files of a folder that git does not list."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from context_aware.errors import ContextAwareError
from context_aware.repo.files.globs import compiled_glob
from context_aware.repo.files.reading import MAX_FILE_BYTES, decode
from context_aware.repo.files.root import ancestors
from context_aware.repo.git.heads import common_store
from context_aware.repo.git.process import has_git_entry, run_git
from context_aware.repo.git.settings import folders_above, users_file

IGNORE_FILE = ".gitignore"
_MOST_LINES = 10_000


class _Rule(NamedTuple):
    regex: re.Pattern[str]
    is_for_folders: bool
    ignores: bool


class IgnoreFile:
    """Read when it is first asked, since most walks meet few paths that they do not know."""

    def __init__(self, prefix: str, file: str, outer: "IgnoreFile | None", above: str = "") -> None:
        """Its patterns start at `prefix`. If they start further out, `above` leads to the root."""
        self._prefix = prefix
        self._above = above
        self._file = file
        self._outer = outer

    def ignores(self, path: str, is_folder: bool) -> bool:
        """The last line that matches decides, or else the ignore file further out."""
        below = self._above + path[len(self._prefix) :]
        for regex, is_for_folders, ignores in self._rules:
            match = (is_folder or not is_for_folders) and regex.search(below)
            # pathspec marks a match of a folder above with a group. That folder was judged already.
            if match and not match.lastgroup:
                return ignores
        return self._outer is not None and self._outer.ignores(path, is_folder)

    @cached_property
    def _rules(self) -> list[_Rule]:
        rules = []
        for line in reversed(self._lines()):
            is_for_folders = line.rstrip().endswith("/")
            try:
                glob = compiled_glob(line.rstrip()[:-1] if is_for_folders else line)
            except ValueError:
                continue  # git, too, passes over a pattern that it cannot read
            if glob:
                rules.append(_Rule(glob[0], is_for_folders, glob[1]))
        return rules

    def _lines(self) -> list[str]:
        """Raises if the file is unreadable, since skipping it would serve ignored files."""
        path = self._file
        name = self._prefix + IGNORE_FILE if self._prefix else path
        if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
            return []
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        try:
            lines = decode(data)[0].removesuffix("\n").split("\n")
        except UnicodeError as error:
            raise ContextAwareError(f"{name} is not text; save it as UTF-8") from error
        if len(data) > MAX_FILE_BYTES or len(lines) > _MOST_LINES:
            raise ContextAwareError(f"{name} is over 2 MiB or {_MOST_LINES:,} lines; shorten it")
        return lines


def outer_ignore_files(folder: str) -> list[tuple[str, str]]:
    """What git would obey beside the folder's own ignore files, the weakest first.

    Each comes with the way to the folder from where its patterns start.
    """
    top = next(filter(has_git_entry, ancestors(folder := os.path.normpath(folder))), None)
    if top is None:
        return []
    of_repository = (_users_ignore_file(), os.path.join(common_store(top), "info", "exclude"))
    found = [(os.path.realpath(file), top) for file in of_repository]
    between = folders_above(folder, top)
    found += ((os.path.join(each, IGNORE_FILE), each) for each in reversed(between))
    ways = ((file, os.path.relpath(folder, start).replace(os.sep, "/")) for file, start in found)
    return [(file, "" if way == "." else way + "/") for file, way in ways if os.path.isfile(file)]


def _users_ignore_file() -> str:
    home = os.path.expanduser("~")
    named = run_git(home, "config", "--global", "--includes", "--path", "core.excludesFile")
    return os.fsdecode(named or b"").strip() or users_file("ignore")
