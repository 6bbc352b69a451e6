"""What build files say about other clones. They are read as text, since a hint is all we need."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from context_aware.graph.resolve.tree import IndexedTree
from context_aware.repo.git.clones import OWN

_FILES = {
    "python": ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"),
    "javascript": ("package.json",),
    "go": ("go.mod", "go.work"),
    "rust": ("Cargo.toml",),
    "ruby": ("Gemfile",),
}
_COMMENT = r"(?m)(?:^|[ \t])(?:#|//).*"
_RELATIVE_PATH = r"(?<![\w./])\.\.?/[\w./@-]+"
_REQUIREMENT = (
    r"""(?m)(?:^[ \t]*(?:require )?|["'])([\w@][\w@./-]*+)(?= *(?:$|["'=<>~!;\[]|v\d|@ ))"""
)
_PYTHON_NAME = r"""(?m)(?:^|\bsetup\()[ \t]*name *= *["']?([\w.-]+)"""
_GO_REPLACEMENT = r"(?m)^(?:replace)?[ \t]*(\S+)(?: +v\S+)? +=> +(\.\S+)"


def spelt(name: str) -> str:
    """Equal for a project's name and the name that it is imported by."""
    return re.sub(r"[-.]", "_", name.lower())


class Manifests:
    """Of one language family. Those of a folder are the ones from there up to the root."""

    def __init__(self, tree: IndexedTree, family: str) -> None:
        self._tree = tree
        self._files = _FILES.get(family, ())
        self._above = cache(self._find_above)
        self._matches = cache(self._find_matches)

    def home_of(self, path: str) -> str | None:
        """The folder of the nearest one."""
        return next(map(posixpath.dirname, self._above(posixpath.dirname(path))), None)

    def requires(self, folder: str, names: set[str]) -> bool:
        return any(spelt(match[1]) in names for _, match in self._found(folder, _REQUIREMENT))

    def linked_clones(self, folder: str) -> set[str]:
        """Those that are named by path, as in `file:../x` and `path = "../x"`."""
        places = (_joined(home, match[0]) for home, match in self._found(folder, _RELATIVE_PATH))
        return {self._tree.clone_of(place + "/") for place in places} - {OWN}

    def python_project(self, path: str) -> str:
        """The name of the one that holds a file; empty if it has none."""
        folder, clone_of = posixpath.dirname(path), self._tree.clone_of
        for home, match in self._found(folder, _PYTHON_NAME):
            return match[1] if clone_of(home + "/") == clone_of(path) else ""
        return ""

    def go_replacements(self, folder: str, name: str) -> Iterator[str]:
        """The folders that an import path is replaced by."""
        for home, match in self._found(folder, _GO_REPLACEMENT):
            if f"{name}/".startswith(match[1] + "/"):
                yield _joined(home, match[2] + name[len(match[1]) :])

    def _found(self, folder: str, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
        for path in self._above(folder):
            yield from ((posixpath.dirname(path), each) for each in self._matches(path, pattern))

    def _find_matches(self, path: str, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, re.sub(_COMMENT, "", self._tree.text(path))))

    def _find_above(self, folder: str) -> list[str]:
        here = filter(self._tree.has_file, (posixpath.join(folder, name) for name in self._files))
        return [*here, *(self._above(posixpath.dirname(folder)) if folder else ())]


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
