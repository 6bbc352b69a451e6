"""Rust: the crates that Cargo.lock names, and the toolchain's standard library."""

import os
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec import Struct, ValidationError, convert

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module
from context_aware.libraries.answers import Absence
from context_aware.libraries.cache import Memo
from context_aware.libraries.ecosystem import Ecosystem, Entrance, Library, names_in
from context_aware.libraries.files import Files, Folder
from context_aware.repo.files.root import ancestors

_STANDARD = ("std", "core", "alloc", "proc_macro")
_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
_is_plain = re.compile(r"\w[\w.+-]*").fullmatch  # so that it is one part of a path


class _Locked(Struct):
    name: str
    version: str
    source: str = ""  # empty for a folder of the user's own
    dependencies: list[str] = []  # a name, and a version if the name has several


class Cargo(Ecosystem):
    language = "rust"
    suffixes = (".rs",)

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        super().__init__(root, homes, memo)
        self._toml = cache(self._read_toml)
        self._lock = cache(self._read_lock)
        self._sources = cache(_sources)
        self._cargo = os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")

    def entrances(
        self, name: Outside, home: str, importer: Library | None
    ) -> Iterator[Entrance | Absence]:
        crate, names = name.module, names_in(name.member)
        if crate in _STANDARD:
            if library := next(self.installed(crate, home), None):
                yield from self._enter(library, names)
            else:
                yield "without source"
            return
        folder = importer.files.path if importer and isinstance(importer.files, Folder) else home
        declared = self._declared(folder).get(crate)
        package = declared.get("package", crate) if declared else crate
        for locked in self._dependencies(folder, home):
            is_named = _crate_name(locked.name) == _crate_name(str(package))
            library = self._library(locked, home) if is_named or declared is None else None
            if library and (is_named or self._target(library).get("name") == crate):
                yield from self._enter(library, names)
                return
            if is_named and locked.source:
                yield "without source" if self._is_packed(locked) else "missing"
                return
        if declared is not None and "path" not in declared and not importer:
            yield "missing"  # never fetched for this project, or the lock file would name it

    def installed(self, name: str, home: str) -> Iterator[Library]:
        if name in _STANDARD:
            yield from self._standard(name, home)
            return
        for locked in (*self._dependencies(home, home), *self._lock(home)):
            if locked.name == name and (library := self._library(locked, home)):
                yield library

    def member_files(self, files: Files, path: str, owner: str) -> Iterable[str]:
        name = owner.encode()
        extends = re.compile(rb"(?m)^\s*(?:unsafe )?impl\b[^{;]*\b%b\b" % re.escape(name))
        sources = self._sources(files, path.partition("/")[0] if "/" in path else "")
        return [other for other, text in sources.items() if name in text and extends.search(text)]

    def _enter(self, library: Library, names: list[str]) -> Iterator[Entrance]:
        root = posixpath.normpath(str(self._target(library).get("path", "src/lib.rs")))
        if not library.files.has_file(root):
            return
        yield Entrance(library, Module(root, posixpath.dirname(root)), names)
        if len(names) == 1:  # an exported macro belongs to the root, wherever it is written
            defines = re.compile(rb"macro_rules! *%b\b" % re.escape(names[0]).encode())
            for path, text in self._sources(library.files, posixpath.dirname(root)).items():
                if b"#[macro_export" in text and defines.search(text):
                    yield Entrance(library, Module(path), names)

    def _target(self, library: Library) -> dict[str, Any]:
        assert isinstance(library.files, Folder)
        return _table(self._toml(library.files.path, "Cargo.toml"), "lib")

    def _declared(self, folder: str) -> dict[str, dict[str, Any]]:
        """A manifest's dependencies, by the names that code uses for them."""
        manifest = self._toml(folder, "Cargo.toml")
        shared: dict[str, Any] = {}
        for each in ancestors(folder):
            shared = shared or _table(self._toml(each, "Cargo.toml"), "workspace", "dependencies")
        targets = [manifest, *(_table(manifest, "target", e) for e in _table(manifest, "target"))]
        return {
            _crate_name(name): _table(shared, name) | _table(target, section, name)
            for target in targets
            for section in _SECTIONS
            for name in _table(target, section)
        }

    def _dependencies(self, folder: str, home: str) -> list[_Locked]:
        """The locked versions that the crate in a folder uses."""
        package, lock = _table(self._toml(folder, "Cargo.toml"), "package"), self._lock(home)
        users = [each for each in lock if each.name == package.get("name")]
        users = [each for each in users if each.version == package.get("version")] or users
        wanted = {" ".join(each.split()[:2]) for user in users[:1] for each in user.dependencies}
        return [each for each in lock if wanted & {each.name, f"{each.name} {each.version}"}]

    def _library(self, locked: _Locked, home: str) -> Library | None:
        name, version = locked.name, locked.version
        if not (_is_plain(name) and _is_plain(version) and locked.source):
            return None
        if locked.source.startswith("git+"):
            store, commit = os.path.join(self._cargo, "git", "checkouts"), locked.source[-40:]
            folders = [
                os.path.join(store, repository, each, *inside)
                for repository in self.disk.names(store)
                for each in self.disk.names(store, repository)
                if commit.startswith(each)
                for inside in ((), (name,), ("crates", name))
            ]
        else:
            store = os.path.join(self._cargo, "registry", "src")
            folders = [os.path.join(store, e, f"{name}-{version}") for e in self.disk.names(store)]
        for folder in filter(self.disk.is_folder, folders):
            if _table(self._toml(folder, "Cargo.toml"), "package").get("name") == name:
                return Library(name, version, self.folder(folder), home)
        return None

    def _is_packed(self, locked: _Locked) -> bool:
        store = os.path.join(self._cargo, "registry", "cache")
        packed = f"{locked.name}-{locked.version}.crate"
        return any(packed in self.disk.names(store, each) for each in self.disk.names(store))

    def _standard(self, name: str, home: str) -> Iterator[Library]:
        """rustup's `rust-src` component, of the toolchain that the project gets."""
        rustup = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
        wishes = [os.environ.get("RUSTUP_TOOLCHAIN")]
        for folder in ancestors(home):
            for file in ("rust-toolchain.toml", "rust-toolchain"):
                channel = _table(self._toml(folder, file), "toolchain").get("channel")
                wishes.append(channel or self.disk.text(folder, file).strip())
        wishes.append(self._toml(rustup, "settings.toml").get("default_toolchain"))
        wish = next(filter(None, wishes), "")
        for toolchain in self.disk.names(rustup, "toolchains"):
            folder = os.path.join(rustup, "toolchains", toolchain, "lib/rustlib/src/rust/library")
            if f"{toolchain}-".startswith(f"{wish}-") and self.disk.is_folder(folder, name):
                files = self.folder(os.path.join(folder, name))
                yield Library(name, toolchain, files, home, f"Rust {toolchain}", is_standard=True)

    def _read_lock(self, home: str) -> list[_Locked]:
        def read() -> list[_Locked]:
            lock = self._toml(self.nearest(home, "Cargo.lock") or home, "Cargo.lock")
            with suppress(ValidationError):
                return convert(lock.get("package"), list[_Locked])
            return []

        return self.memo.remember(home, list[_Locked], read)

    def _read_toml(self, folder: str, name: str) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return tomllib.loads(self.disk.text(folder, name))
        return {}


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _crate_name(package: str) -> str:
    return package.replace("-", "_")


def _sources(files: Files, folder: str) -> dict[str, bytes]:
    return {path: files.peek(path) for path in files.files_in(folder, deep=True)}
