"""Reads the files that declare a project, with one module for each format. Nothing is run."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib import import_module

from msgspec import ValidationError

from context_aware.manifests.manifest import SYNTAX_ERRORS, Manifest

# By a file's name or pattern: the module, and its function from text to `Manifest`.
# Imported only when a file needs it.
_READERS = {
    "pyproject.toml": "python.pyproject",
    "setup.cfg": "python.setup_cfg",
    "setup.py": "python.setup_py",
    "requirements.txt": "python.requirements",
    "Pipfile": "python.pipfile",
    "package.json": "npm.summary",
    "composer.json": "composer.summary",
    "Cargo.toml": "cargo.summary",
    "go.mod": "go.summary",
    "pom.xml": "maven.summary",
    "*.csproj": "msbuild.summary",
    "build.gradle": "gradle.summary",
    "build.gradle.kts": "gradle.summary",
    "settings.gradle": "gradle.summary",
    "settings.gradle.kts": "gradle.summary",
    "*.versions.toml": "gradle.catalog_summary",
    "Gemfile": "ruby.gemfile",
    "*.gemspec": "ruby.gemspec",
    "Package.swift": "swift.summary",
}
_ONLY_NAMED = {
    "CMakeLists.txt": "CMake",
    "build.sbt": "sbt",
}
_ENDINGS = tuple(name.lstrip("*") for name in (*_READERS, *_ONLY_NAMED))


def is_manifest(path: str) -> bool:
    return path.endswith(_ENDINGS) and bool(_look_up(_READERS | _ONLY_NAMED, path))


@lru_cache(maxsize=64)
def read_manifest(path: str, text: str) -> Manifest:
    """A file that cannot be read gives an empty one, whose remark says why."""
    if not (reader := _look_up(_READERS, path)):
        tool = _look_up(_ONLY_NAMED, path)
        return Manifest(name=f"{tool} manifest", remark="not read: retrieve this id")
    module, function = reader.split(".")
    read: Callable[[str], Manifest] = getattr(import_module(f"{__name__}.{module}"), function)
    try:
        return read(text).tidied()
    except (ValidationError, TypeError, AttributeError, LookupError):
        return Manifest(remark="cannot be read: a field has the wrong type")
    except SYNTAX_ERRORS as error:
        reason = " ".join(str(error).split())[:100]
        return Manifest(remark=f"cannot be read: {reason or 'it is nested too deeply'}")


def _look_up(table: dict[str, str], path: str) -> str:
    name = posixpath.basename(path)
    return next((value for pattern, value in table.items() if fnmatchcase(name, pattern)), "")
