"""The ignore files of a folder outside git."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from context_aware.errors import ContextAwareError
from context_aware.repo.files.globs import compiled_glob
from context_aware.repo.files.reading import MAX_FILE_BYTES, decode

IGNORE_FILE = ".gitignore"
_MOST_LINES = 10_000


class _Rule(NamedTuple):
    regex: re.Pattern[str]
    is_for_folders: bool
    ignores: bool


class IgnoreFile:
    """Read when it is first asked, since most walks meet few paths that they do not know."""

    def __init__(self, prefix: str, entry: os.DirEntry[str], outer: "IgnoreFile | None") -> None:
        self._prefix = prefix
        self._entry = entry
        self._outer = outer

    def ignores(self, path: str, is_folder: bool) -> bool:
        """The last line that matches decides, or else the ignore file further out."""
        below = path[len(self._prefix) :]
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
        entry, name = self._entry, self._prefix + IGNORE_FILE
        if not entry.is_file(follow_symlinks=False) or not os.access(entry.path, os.R_OK):
            return []
        with open(entry.path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        try:
            lines = decode(data)[0].removesuffix("\n").split("\n")
        except UnicodeError as error:
            raise ContextAwareError(f"{name} is not text; save it as UTF-8") from error
        if len(data) > MAX_FILE_BYTES or len(lines) > _MOST_LINES:
            raise ContextAwareError(f"{name} is over 2 MiB or {_MOST_LINES:,} lines; shorten it")
        return lines
