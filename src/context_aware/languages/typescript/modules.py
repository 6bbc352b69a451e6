"""Finds the file that a specifier names: relative, by an alias, or in a workspace package."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from context_aware.languages.core.language import Tree
from context_aware.languages.typescript import aliases
from context_aware.manifests import jsonc, npm
from context_aware.manifests.manifest import strings_in

_SUFFIXES = (
    *("", ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"),
    *(".d.ts", ".d.mts", ".d.cts", ".vue"),
)
_COMPILED = r"(\.d)?\.[cm]?[jt]sx?$"
_OUTPUT_FOLDER = r"^(\./)?(dist|build|lib|out|esm|cjs)/((esm|cjs|types|src)/)?"


class _Settings(NamedTuple):
    base: str | None = None  # baseUrl
    paths: dict[str, Any] = {}  # noqa: RUF012
    paths_folder: str = ""


def find_module(name: str, importer: str, tree: Tree) -> str | None:
    found = (_file_at(path, tree) for path in _places(name.partition("?")[0], importer, tree))
    return next(filter(None, found), None)


def _read_json(tree: Tree, path: str) -> dict[str, Any]:
    return jsonc.read_object(tree.text(path))


def _join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def _file_at(path: str, tree: Tree) -> str | None:
    # `./a.js` is how a TypeScript file names `./a.ts`.
    stems = (path, re.sub(_COMPILED, "", path), _join(path, "index"))
    return next((stem + s for stem in stems for s in _SUFFIXES if tree.has_file(stem + s)), None)


def _places(name: str, importer: str, tree: Tree) -> Iterator[str]:
    folder = posixpath.dirname(importer)
    if name.startswith("."):
        yield _join(folder, name)
        yield from _in_package(_join(folder, name), "", tree)
        return
    settings = tree.remember(_settings_for, folder)
    for target in npm.mapped(settings.paths, name):
        yield _join(settings.paths_folder if settings.base is None else settings.base, target)
    if settings.base is not None:
        yield _join(settings.base, name)
    for path in aliases.places(name, folder, tree):
        yield path
        yield re.sub(r"(^|/)(dist|build|out)/", r"\1src/", path)
    parts = name.split("/")
    length = 2 if name.startswith("@") else 1
    if (package := tree.remember(_packages).get("/".join(parts[:length]))) is not None:
        yield from _in_package(package, "/".join(parts[length:]), tree)


def _in_package(folder: str, subpath: str, tree: Tree) -> Iterator[str]:
    manifest = tree.remember(_read_json, _join(folder, "package.json"))
    entries = npm.exported(manifest, subpath)
    if not subpath:
        entries += strings_in([manifest.get(key) for key in ("source", "types", "module", "main")])
    # A manifest names what is built; we want what it is built from.
    yield from (_join(folder, re.sub(_OUTPUT_FOLDER, "src/", entry)) for entry in entries)
    yield from (_join(folder, each) for each in [f"src/{subpath}", *entries, subpath] if manifest)


def _packages(tree: Tree, _: str) -> dict[str, str]:
    """The folder of each package in the repository; the shallowest if a name repeats."""
    manifests = sorted(tree.files_named("package.json"), key=lambda path: -path.count("/"))
    names = ((tree.remember(_read_json, path).get("name"), path) for path in manifests)
    return {name: posixpath.dirname(path) for name, path in names if isinstance(name, str)}


def _settings_for(tree: Tree, folder: str) -> _Settings:
    for name in ("tsconfig.json", "jsconfig.json"):
        if tree.has_file(path := _join(folder, name)):
            return _read_settings(tree, path)
    return tree.remember(_settings_for, posixpath.dirname(folder)) if folder else _Settings()


def _read_settings(tree: Tree, first: str) -> _Settings:
    """A file's own settings win over those that it extends, and then those that it refers to."""
    settings, files = _Settings(), [first]
    for path in files:
        config, folder = tree.remember(_read_json, path), posixpath.dirname(path)
        options = config.get("compilerOptions")
        options = options if isinstance(options, dict) else {}
        if settings.base is None and isinstance(options.get("baseUrl"), str):
            settings = settings._replace(base=_join(folder, options["baseUrl"]))
        if not settings.paths and isinstance(options.get("paths"), dict):
            settings = settings._replace(paths=options["paths"], paths_folder=folder)
        for other in strings_in([config.get("extends"), config.get("references")]):
            extended = _join(folder, other.removesuffix(".json") + ".json")
            if extended not in files and tree.has_file(extended):
                files.append(extended)
    return settings
