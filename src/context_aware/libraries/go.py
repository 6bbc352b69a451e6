"""Go: GOROOT, and the versions in the module cache that go.mod names."""

import os
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from platformdirs import user_config_dir

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module, words
from context_aware.libraries.answers import Absence
from context_aware.libraries.cache import Memo
from context_aware.libraries.ecosystem import Ecosystem, Entrance, Library, names_in, version_order
from context_aware.libraries.files import Files, Folder
from context_aware.manifests import go

_is_module_path = re.compile(r"\w[\w.~-]*(/\w[\w.~+-]*)*").fullmatch
_is_version = re.compile(r"v[\w.+-]+").fullmatch
_SYSTEMS = words(
    "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1"
    " windows zos"
)
_SYSTEM = {"win32": "windows"}.get(sys.platform, sys.platform.rstrip("0123456789"))


class Go(Ecosystem):
    language = "go"
    suffixes = (".go",)

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        super().__init__(root, homes, memo)
        self._mod_file = cache(lambda folder: go.parse(self.disk.text(folder, "go.mod")))
        self._goroot = cache(self._find_goroot)
        self._built = cache(_built_files)

    def entrances(
        self, name: Outside, home: str, importer: Library | None
    ) -> Iterator[Entrance | Absence]:
        path, own = name.module, self._own(home)
        if not _is_module_path(path) or path == "C" or go.is_in_module(path, own.module):
            return
        top = path.partition("/")[0]
        modules = [each for each in self._required(home) if go.is_in_module(path, each)]
        modules.sort(key=len, reverse=True)
        libraries = [e for each in modules or [top] for e in self.installed(each, home)]
        for library in libraries:
            folder = path[len(library.name) + 1 :]
            if any(library.files.files_in(folder)):
                yield Entrance(library, Module(package=f"/{folder}/"), names_in(name.member))
        if modules:
            if not any(self.installed(modules[0], home)):
                yield "missing"
        elif not importer and (not self._goroot(home) if "." not in top else own.module):
            yield "missing"

    def installed(self, name: str, home: str) -> Iterator[Library]:
        if not _is_module_path(name):
            return
        if name in (required := self._required(home)):
            yield from self._module(name, required[name], home)
        elif name.isidentifier() and (goroot := self._goroot(home)):
            version = self._go_version(goroot)
            if self.disk.is_folder(folder := os.path.join(goroot, "src", name)):
                yield Library(
                    name, version, self.folder(folder), home, f"Go {version}", is_standard=True
                )

    def package_files(self, files: Files, package: str, key: str) -> Iterable[str]:
        # Declarations start a line, or are indented once in a group.
        name = "_*".join(map(re.escape, key)).encode()
        declares = re.compile(rb"(?im)^(?:func |type |var |const |\t)(?:\w+, )*_*%b_*\b" % name)
        built = self._built(files, package.strip("/"))
        return [path for path, content in built.items() if declares.search(content)]

    def member_files(self, files: Files, path: str, owner: str) -> Iterable[str]:
        receives = re.compile(rb"(?m)^func \([^)]*\b%b\b" % re.escape(owner).encode())
        built = self._built(files, posixpath.dirname(path))
        return [other for other, content in built.items() if receives.search(content)]

    def _module(self, name: str, version: str, home: str) -> Iterator[Library]:
        own, top = self._own(home), self._module_folder(home)
        match own.replaced.get(f"{name} {version}") or own.replaced.get(name, [name, version]):
            case [source, version] if _is_module_path(source) and _is_version(version):
                vendored = os.path.join(top, "vendor", name)
                if self.disk.is_folder(vendored) and self.disk.real(vendored) == vendored:
                    folder = vendored
                elif not self.disk.is_folder(folder := self._cached(f"{source}@{version}")):
                    return
                yield Library(name, version, self.folder(folder), home, f"{source} {version}")
            case [relative]:
                files = self.folder(os.path.join(top, relative))
                if self._mod_file(files.path).module == name:
                    yield Library(name, "local", files, home, f"{name}, replaced by {relative}")

    def _required(self, home: str) -> dict[str, str]:
        """Since Go 1.17 the file lists indirect ones too; before, the highest version wins."""
        own = self._own(home)
        if version_order(_wanted_go(own)) >= [1, 17]:
            return own.required

        def closure() -> dict[str, str]:
            required, pending = dict(own.required), list(own.required.items())
            for name, version in pending:
                for library in self._module(name, version, home):
                    assert isinstance(library.files, Folder)
                    for other, wanted in self._mod_file(library.files.path).required.items():
                        if version_order(wanted) > version_order(required.get(other, "")):
                            required[other] = wanted
                            pending.append((other, wanted))
            return required

        return self.memo.remember(home, dict[str, str], closure)

    def _own(self, home: str) -> go.GoMod:
        return self._mod_file(self._module_folder(home))

    def _module_folder(self, home: str) -> str:
        return self.nearest(home, "go.mod") or home

    def _find_goroot(self, home: str) -> str | None:
        """The installed one, unless go.mod made it fetch a newer one."""
        programs = map(self.disk.real, self.disk.programs("go"))
        tops = [os.path.dirname(os.path.dirname(each)) for each in programs]
        chosen = self._setting("GOROOT")
        places = [chosen] if chosen else [e for t in tops for e in (t, os.path.join(t, "go"))]
        goroot = next((each for each in places if self.disk.is_file(each, "VERSION")), None)
        wanted = _wanted_go(self._own(home))
        if not goroot or version_order(wanted) > version_order(self._go_version(goroot)):
            store = self._cached("golang.org")
            for name in self.disk.names(store):
                if re.match(rf"toolchain@v[\d.]+-go{re.escape(wanted)}(\.0)?\.[a-z]", name):
                    return os.path.join(store, name)
        return goroot

    def _go_version(self, goroot: str) -> str:
        return "".join(self.disk.text(goroot, "VERSION").split()[:1]).removeprefix("go")

    def _cached(self, name: str) -> str:
        """The cache writes a capital as `!` and the small letter."""
        return os.path.join(self._cache, re.sub("[A-Z]", lambda m: "!" + m[0].lower(), name))

    @cached_property
    def _cache(self) -> str:
        gopath = self._setting("GOPATH").split(os.pathsep)[0] or os.path.expanduser("~/go")
        return self._setting("GOMODCACHE") or os.path.join(gopath, "pkg", "mod")

    def _setting(self, name: str) -> str:
        written = self.disk.text(user_config_dir("go", False, roaming=True), "env")
        return os.environ.get(name) or "".join(re.findall(rf"(?m)^{name}=(.*?)\s*$", written)[-1:])


def _wanted_go(own: go.GoMod) -> str:
    return max(own.go, own.toolchain.removeprefix("go"), key=version_order)


def _built_files(files: Files, folder: str) -> dict[str, bytes]:
    """A package's files, less tests and those that are not built on this system."""
    found = {}
    for path in files.files_in(folder):
        endings = set(posixpath.basename(path).removesuffix(".go").split("_")[1:][-2:])
        if not path.endswith("_test.go") and not endings & (_SYSTEMS - {_SYSTEM}):
            content = files.peek(path)
            constraint = re.search(rb"(?m)^//(?:go:build| \+build(?= ignore)) (.+)", content)
            if not constraint or _may_hold(constraint[1].decode(errors="replace")):
                found[path] = content
    return found


def _may_hold(constraint: str) -> bool:
    """Only the system and experiments are judged; any other tag may be on or off."""

    def may_hold(term: str) -> bool:
        tag = term.removeprefix("!")
        if tag not in _SYSTEMS and not tag.startswith(("unix", "ignore", "goexperiment.")):
            return True
        return (tag == _SYSTEM or (tag == "unix" and _SYSTEM != "windows")) == (tag == term)

    options = [each.split("&&") for each in "".join(constraint.split()).split("||")]
    return "(" in constraint or any(all(map(may_hold, each)) for each in options)
