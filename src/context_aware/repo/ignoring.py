"""The ignore files of a folder outside git."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from context_aware.repo.reading import decode

IGNORE_FILE = ".gitignore"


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
        from pathspec import GitIgnoreSpec

        entry = self._entry
        if not entry.is_file(follow_symlinks=False) or not os.access(entry.path, os.R_OK):
            return []
        with open(entry.path, "rb") as file:
            text, _ = decode(file.read())
        rules = []
        for line in reversed(text.split("\n")):
            is_for_folders = line.rstrip().endswith("/")
            try:
                spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if is_for_folders else line])
            except (ValueError, re.error):
                continue  # git, too, passes over a pattern that it cannot read
            for pattern in spec.patterns:
                if pattern.regex and pattern.include is not None:
                    rules.append(_Rule(pattern.regex, is_for_folders, pattern.include))
        return rules
