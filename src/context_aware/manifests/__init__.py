"""Reads the files that declare a project. Nothing in them is run."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache

from context_aware.manifests import jvm, packages, python
from context_aware.manifests.manifest import Manifest

_READERS: dict[str, Callable[[str], Manifest]] = {
    "pyproject.toml": python.pyproject,
    "package.json": packages.package_json,
    "Cargo.toml": packages.cargo,
    "go.mod": packages.go_mod,
    "pom.xml": jvm.pom,
    "composer.json": packages.composer,
    "setup.cfg": python.setup_cfg,
    "setup.py": python.setup_py,
    **dict.fromkeys(
        ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"), jvm.gradle
    ),
    "requirements.txt": python.requirements,
}
_ONLY_NAMED = {
    "CMakeLists.txt": "CMake",
    "*.csproj": ".NET",
    "Gemfile": "Bundler",
    "*.gemspec": "RubyGems",
    "Package.swift": "Swift package",
    "build.sbt": "sbt",
}
_ENDINGS = tuple(name.lstrip("*") for name in (*_READERS, *_ONLY_NAMED))


def is_manifest(path: str) -> bool:
    return path.endswith(_ENDINGS) and bool(posixpath.basename(path) in _READERS or _tool(path))


@lru_cache(maxsize=64)
def read_manifest(path: str, text: str) -> Manifest:
    reader = _READERS.get(posixpath.basename(path))
    if reader is None:
        return Manifest(name=f"{_tool(path)} manifest", remark="not read: retrieve this id")
    try:
        return reader(text).tidied()
    except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
        reason = " ".join(str(error).split())[:100]
        return Manifest(remark=f"cannot be read: {reason or 'it is nested too deeply'}")
    except (TypeError, AttributeError, LookupError):
        return Manifest(remark="cannot be read: a field has the wrong type")


def _tool(path: str) -> str:
    name = posixpath.basename(path)
    return next((tool for each, tool in _ONLY_NAMED.items() if fnmatchcase(name, each)), "")
