"""Rust: the crates that Cargo.lock names, and the toolchain's standard library."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module
from context_aware.libraries.answers import Absence, NoSource
from context_aware.libraries.cache import Memo
from context_aware.libraries.ecosystem import Ecosystem, Entrance, Library, is_path_part, names_in
from context_aware.libraries.files import Files, Folder
from context_aware.manifests import cargo
from context_aware.manifests.cargo import CargoToml, Locked, crate_name
from context_aware.manifests.manifest import strings_in, toml_or_empty
from context_aware.repo.files.root import ancestors

_STANDARD = ("std", "core", "alloc", "proc_macro")


class Cargo(Ecosystem):
    language = "rust"
    suffixes = (".rs",)
    source_command = "rustup component add rust-src"

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        super().__init__(root, homes, memo)
        self._manifest = cache(lambda folder: cargo.parse(self.disk.text(folder, "Cargo.toml")))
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
                yield NoSource(self.source_command)
            return
        folder = importer.files.path if importer and isinstance(importer.files, Folder) else home
        declared = self._declared(folder).get(crate)
        package = declared.get("package", crate) if declared else crate
        for locked in self._dependencies(folder, home):
            is_named = crate_name(locked.name) == crate_name(str(package))
            library = self._library(locked, home) if is_named or declared is None else None
            if library and (is_named or self._manifest_of(library).lib.name == crate):
                yield from self._enter(library, names)
                return
            if is_named and locked.source:
                yield NoSource("cargo fetch") if self._is_packed(locked) else "missing"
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
        root = posixpath.normpath(self._manifest_of(library).library_root)
        if not library.files.has_file(root):
            return
        yield Entrance(library, Module(root, posixpath.dirname(root)), names)
        if len(names) == 1:  # an exported macro belongs to the root, wherever it is written
            defines = re.compile(rb"macro_rules! *%b\b" % re.escape(names[0]).encode())
            for path, text in self._sources(library.files, posixpath.dirname(root)).items():
                if b"#[macro_export" in text and defines.search(text):
                    yield Entrance(library, Module(path), names)

    def _manifest_of(self, library: Library) -> CargoToml:
        assert isinstance(library.files, Folder)
        return self._manifest(library.files.path)

    def _declared(self, folder: str) -> dict[str, dict[str, Any]]:
        shared = (self._manifest(each).workspace.dependencies for each in ancestors(folder))
        return self._manifest(folder).declared(next(filter(None, shared), {}))

    def _dependencies(self, folder: str, home: str) -> list[Locked]:
        """The locked versions that the crate in a folder uses."""
        package, lock = self._manifest(folder).package, self._lock(home)
        users = [each for each in lock if each.name == package.name]
        users = [each for each in users if each.version == package.version] or users
        wanted = {" ".join(each.split()[:2]) for user in users[:1] for each in user.dependencies}
        return [each for each in lock if wanted & {each.name, f"{each.name} {each.version}"}]

    def _library(self, locked: Locked, home: str) -> Library | None:
        name, version = locked.name, locked.version
        if not (is_path_part(name) and is_path_part(version) and locked.source):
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
            if self._manifest(folder).package.name == name:
                return Library(name, version, self.folder(folder), home)
        return None

    def _is_packed(self, locked: Locked) -> bool:
        store = os.path.join(self._cargo, "registry", "cache")
        packed = f"{locked.name}-{locked.version}.crate"
        return any(packed in self.disk.names(store, each) for each in self.disk.names(store))

    def _standard(self, name: str, home: str) -> Iterator[Library]:
        """rustup's `rust-src` component, of the toolchain that the project gets."""
        rustup = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
        choices = [os.environ.get("RUSTUP_TOOLCHAIN")]
        for folder in ancestors(home):
            for file in ("rust-toolchain.toml", "rust-toolchain"):
                text = self.disk.text(folder, file)
                choices += [*strings_in(toml_or_empty(text, dict), ("toolchain", "channel"))]
                choices.append(text.strip())
        settings = toml_or_empty(self.disk.text(rustup, "settings.toml"), dict)
        choices.append(settings.get("default_toolchain"))
        choice = next(filter(None, choices), "")
        for toolchain in self.disk.names(rustup, "toolchains"):
            folder = os.path.join(rustup, "toolchains", toolchain, "lib/rustlib/src/rust/library")
            if f"{toolchain}-".startswith(f"{choice}-") and self.disk.is_folder(folder, name):
                files = self.folder(os.path.join(folder, name))
                yield Library(name, toolchain, files, home, f"Rust {toolchain}", is_standard=True)

    def _read_lock(self, home: str) -> list[Locked]:
        def read() -> list[Locked]:
            folder = self.nearest(home, "Cargo.lock") or home
            return cargo.parse_lock(self.disk.text(folder, "Cargo.lock"))

        return self.memo.remember(home, list[Locked], read)


def _sources(files: Files, folder: str) -> dict[str, bytes]:
    return {path: files.peek(path) for path in files.files_in(folder, deep=True)}
