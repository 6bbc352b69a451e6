"""JavaScript and TypeScript: node_modules, declarations first."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import cache

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module, words
from context_aware.libraries.answers import Absence, NoSource
from context_aware.libraries.cache import Memo
from context_aware.libraries.ecosystem import (
    STUB_SUFFIXES,
    Ecosystem,
    Entrance,
    Library,
    borrowed,
    names_in,
)
from context_aware.libraries.files import Folder
from context_aware.manifests import jsonc, npm
from context_aware.repo.files.root import ancestors

_MODULES = "node_modules"
_SPECIFIER = re.compile(r"((?:@\w[\w.-]*/)?\w[\w.-]*)(?:/([^?]*))?")
_BUILT_IN = words(
    """
    assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls
    trace_events tty url util v8 vm wasi worker_threads zlib
    """
)
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_CODE = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".jsx")
_CONDITIONS = ("types", "node", "import", "require", "default")
_DEEPEST = 5


class Node(Ecosystem):
    language = "typescript"
    suffixes = _CODE

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        super().__init__(root, homes, memo)
        self._manifest = cache(lambda path: jsonc.read_object(self.disk.text(path, "package.json")))

    def entrances(
        self, name: Outside, home: str, importer: Library | None
    ) -> Iterator[Entrance | Absence]:
        specifier, names = name.module.removeprefix("node:"), names_in(name.member)
        if not (match := _SPECIFIER.fullmatch(specifier)):
            return
        start = importer.files.path if importer and isinstance(importer.files, Folder) else home
        package, subpath = match[1], match[2] or ""
        if package in _BUILT_IN or specifier != name.module:
            types = self._nearest("@types/node", start, home)
            if types and types.files.has_file(path := specifier + ".d.ts"):
                types = types._replace(stubs_first=True, is_standard=True)
                yield Entrance(types, Module(path), names)
            else:
                yield NoSource("npm install -D @types/node" + "@latest" * bool(types))
            return
        own = self._nearest(package, start, home)
        types_name = "@types/" + package.lstrip("@").replace("/", "__")
        types = self._nearest(types_name, start, home)
        is_readable = False
        for library, endings in ((own, _DECLARATIONS), (types, _DECLARATIONS), (own, _CODE)):
            if library and (entry := self._entry(library, subpath, endings)):
                is_readable = True
                library = library._replace(stubs_first=entry.endswith(STUB_SUFFIXES))
                yield Entrance(library, Module(entry), names)
        if own and not is_readable:
            yield NoSource("" if types else f"npm install -D {shlex.quote(types_name)}")
        elif not own and not types and not self._may_be_elsewhere(package, start):
            yield "missing"

    def installed(self, name: str, home: str) -> Iterator[Library]:
        package = "@" + name if "/" in name else name
        if not (match := _SPECIFIER.fullmatch(package)) or match[2] is not None:
            return
        if library := self._nearest(package, home, home):
            yield library
        for folder in ancestors(home):
            for store in self._nested(os.path.join(folder, _MODULES), _DEEPEST):
                if library := self._library(package, store, home):
                    yield library

    def _nested(self, store: str, depth: int) -> Iterator[str]:
        """The other node_modules inside one. Not watched: an install also changes the outer one."""
        for name, entry in self.disk.entries(store).items() if depth else ():
            if entry.is_dir(follow_symlinks=False):
                if name.startswith("@") or name == ".pnpm":
                    yield from self._nested(entry.path, depth)
                elif os.path.isdir(inner := os.path.join(entry.path, _MODULES)):
                    yield inner
                    if not store.endswith(".pnpm"):
                        yield from self._nested(inner, depth - 1)

    def _nearest(self, package: str, start: str, home: str) -> Library | None:
        stores = (os.path.join(each, _MODULES) for each in (*ancestors(start), *ancestors(home)))
        return next(filter(None, (self._library(package, store, home) for store in stores)), None)

    def _library(self, package: str, store: str, home: str) -> Library | None:
        if not self.disk.is_folder(store) or not self.disk.is_folder(store, package):
            return None
        files = self.folder(os.path.join(store, package))
        manifest = self._manifest(files.path)
        # A link may lead into pnpm's store or to a checkout of this package, and nowhere else.
        if _MODULES not in files.path.split(os.sep) and manifest.get("name") != package:
            return None
        version = re.sub(r"[^\w.+-]", "", str(manifest.get("version", "")))[:60]
        title = f"{package} {version}" if version else ""
        library = Library(package.removeprefix("@"), version, files, home, title)
        # Above the root, a workspace's folder is the project's own. A stray one at home is not.
        above = os.path.dirname(store)
        is_stray = above != self.root and above in ancestors(self.root) and not self._is_ours(above)
        return borrowed(library, store) if is_stray else library

    def _is_ours(self, folder: str) -> bool:
        is_workspace = self.disk.is_file(folder, "pnpm-workspace.yaml")
        return is_workspace or "workspaces" in self._manifest(folder) or self.is_clone(folder)

    def _may_be_elsewhere(self, package: str, start: str) -> bool:
        """Yarn's Plug'n'Play keeps packages in archives, and a link that we refuse is there too."""
        stores = [os.path.join(each, _MODULES) for each in ancestors(start)]
        return self.nearest(start, ".pnp.cjs") is not None or any(
            self.disk.is_folder(store) and self.disk.is_folder(store, package) for store in stores
        )

    def _entry(self, library: Library, subpath: str, endings: tuple[str, ...]) -> str | None:
        assert isinstance(library.files, Folder)
        targets = npm.exported(self._manifest(library.files.path), subpath, _CONDITIONS)
        if not subpath or library.files.has_folder(subpath):
            inner = self._manifest(os.path.join(library.files.path, subpath))
            named = (inner.get(key) for key in ("types", "typings", "main", "module"))
            targets += (posixpath.join(subpath, each) for each in named if isinstance(each, str))
        for target in map(posixpath.normpath, [*targets, subpath or "index"]):
            stem = re.sub(r"(\.d)?\.[cm]?[jt]sx?$", "", target)
            paths = [stem + each for each in endings] + [f"{target}/index{e}" for e in endings]
            paths = paths if endings is _DECLARATIONS else [target, *paths]
            for path in map(posixpath.normpath, paths):
                is_wanted = path.endswith(_DECLARATIONS) == (endings is _DECLARATIONS)
                if is_wanted and library.files.has_file(path):
                    return path
        return None
