"""What a C# file's project adds to its scope: the projects it refers to, and global usings."""

import posixpath
import re
from functools import cache, cached_property

from context_aware.languages.core.language import Tree
from context_aware.manifests import msbuild
from context_aware.model.facts import WILDCARD, Import

_SHARED_FILES = ("Directory.Build.props", "Directory.Build.targets")
_GLOBAL_USING = re.compile(
    r"(?m)(?:^|;)[ \t]*global\s+using\s+(?:static\s+)?(?:(\w+)\s*=\s*)?(?:global::)?([\w.]+)"
)


class Projects:
    """A project is known by its folder. What cannot be read is taken to allow everything."""

    def __init__(self, tree: Tree, _: str) -> None:
        self._tree = tree
        self._files: dict[str, list[str]] = {}
        for path in tree.files_under(""):
            if path.endswith(".csproj"):
                self._files.setdefault(posixpath.dirname(path), []).append(path)
        self._homes: dict[str, str | None] = {}
        self._reaches = cache(self._find_reaches)
        self._references = cache(self._find_references)
        self._in_file = cache(self._find_in_file)
        self._usings: dict[str | None, list[Import]] = {}

    def can_use(self, user: str, path: str) -> bool:
        own, other = self._home(user), self._home(path)
        if own is None or other is None or own == other:
            return True
        return self._reaches(own, other)

    def global_usings(self, path: str) -> list[Import]:
        if (home := self._home(path)) not in self._usings:
            usings = [
                msbuild.Using(name, alias)
                for each in self._files_with_global_usings
                if self._home(each) in (home, None)  # a file in no project may be linked in
                for alias, name in self._tree.remember(_global_usings, each)
            ]
            for each in self._settings(home) if home is not None else ():
                project = (
                    self._tree.remember(_parsed, each)
                    if "<Using" in self._tree.text(each)
                    else None
                )
                usings += project.usings() if project else ()
            self._usings[home] = [
                Import(alias or WILDCARD, name.partition(".")[0], name.partition(".")[2])
                for name, alias in dict.fromkeys(usings)
            ]
        return self._usings[home]

    @cached_property
    def _files_with_global_usings(self) -> list[str]:
        return [each for each in self._tree.files_with("global") if each.endswith(".cs")]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder, paths in self._files.items():
            for path in paths:
                found.setdefault(msbuild.project_name(path).lower(), []).append(folder)
        return found

    def _home(self, path: str) -> str | None:
        """The folder of the nearest project above a path."""
        folder = posixpath.dirname(path)
        if folder not in self._homes:
            is_last = folder in self._files or not folder
            own = folder if folder in self._files else None
            self._homes[folder] = own if is_last else self._home(folder)
        return self._homes[folder]

    def _settings(self, home: str) -> list[str]:
        """A project's own files, and those that it shares with the projects around it."""
        paths, folder = list(self._files[home]), home + "/_"
        while folder:
            folder = posixpath.dirname(folder).lstrip("/")
            paths += filter(self._tree.has_file, (posixpath.join(folder, n) for n in _SHARED_FILES))
        return paths

    def _find_reaches(self, home: str, other: str) -> bool:
        """Directly or not."""
        reached, pending = {home}, [home]
        for folder in pending:
            if (direct := self._references(folder)) is None or other in direct:
                return True
            pending += direct - reached
            reached |= direct
        return False

    def _find_references(self, home: str) -> set[str] | None:
        found = list(map(self._in_file, self._settings(home)))
        return None if None in found else {each for folders in found for each in folders or ()}

    def _find_in_file(self, path: str) -> list[str] | None:
        project = self._tree.remember(_parsed, path)
        if project is None or any("*" in each for each in project.items("ProjectReference")):
            return None
        return self._named_by(posixpath.dirname(path), project)

    def _named_by(self, folder: str, project: msbuild.Project) -> list[str]:
        found, names = [], project.items("Reference") + project.items("PackageReference")
        for each in project.items("ProjectReference"):
            path = posixpath.normpath(posixpath.join(folder, each))
            if path.endswith(".csproj") and self._tree.has_file(path):
                found.append(posixpath.dirname(path))
            else:  # its path has a variable, or another case
                names.append(msbuild.project_name(each))
        for each in project.items("Compile"):
            linked = self._home(posixpath.normpath(posixpath.join(folder, each)).lstrip("/"))
            found += [] if linked is None else [linked]
        by_name = (self._by_name.get(name.partition(",")[0].lower(), ()) for name in names)
        return found + [each for folders in by_name for each in folders]


def _global_usings(tree: Tree, path: str) -> list[tuple[str, str]]:
    text = tree.text(path)
    return _GLOBAL_USING.findall(text) if "global " in text else []


def _parsed(tree: Tree, path: str) -> msbuild.Project | None:
    return msbuild.parse(tree.text(path))
