"""Python: the standard library, installed packages, and stubs for what has no source."""

import os
import posixpath
import re
import shlex
import sys
from collections.abc import Iterator
from functools import cache, cached_property, partial
from importlib.util import find_spec

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module
from context_aware.libraries.answers import Absence, NoSource
from context_aware.libraries.cache import Memo
from context_aware.libraries.ecosystem import (
    Ecosystem,
    Entrance,
    Library,
    borrowed,
    names_in,
    version_order,
)
from context_aware.libraries.python_environment import Environment, find_environment
from context_aware.repo.files.root import ancestors
from context_aware.text.quoting import printable

_TYPESHED = "typeshed"
_COMPILED = (".so", ".pyd", ".pyc")
_STUBS = "-stubs"


class Python(Ecosystem):
    language = "python"
    suffixes = (".py", ".pyi")

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        super().__init__(root, homes, memo)
        self._environment = cache(partial(find_environment, self.disk, root))
        self._distribution = cache(self._find_distribution)

    def entrances(
        self, name: Outside, home: str, importer: Library | None
    ) -> Iterator[Entrance | Absence]:
        parts, names = name.module.split("."), names_in(name.member)
        if not all(map(str.isidentifier, parts)):
            return
        top, environment = parts[0], self._environment(home)
        is_standard = self._is_standard(top, environment)
        sites = [] if is_standard else environment.sites
        found = self._package([*parts, *names], home, sites)
        stubs = self._package([top + _STUBS, *parts[1:], *names], home, sites)
        # Source has the documentation, but a stub may know names that are made at run time.
        libraries = [found, found and found._replace(stubs_first=True), stubs]
        if is_standard:
            libraries.append(next(self.installed(_TYPESHED, home), None))
        entrances = [e for each in libraries if each and (e := _entrance(each, parts, names))]
        yield from entrances
        if compiled := self._compiled([*parts, *names], environment):
            site, module = compiled
            place = os.path.relpath(site, self.root) if self.root in ancestors(site) else site
            yield NoSource(f"stubgen -m {module} -o {shlex.quote(printable(place))}")
        elif is_standard and not entrances:
            yield NoSource()
        elif not found and not is_standard and self._is_absent([*parts, *names], environment):
            yield "missing"

    def installed(self, name: str, home: str) -> Iterator[Library]:
        if name == _TYPESHED and self._typeshed:
            title = "typeshed's stubs of the standard library, for all Python versions"
            yield Library(name, "", self.folder(self._typeshed), home, title, is_standard=True)
        elif re.fullmatch(rf"\w+({_STUBS})?(/\w+)*", name):
            library = self._package(name.split("/"), home, self._environment(home).sites)
            if library and library.name == name:
                yield library

    def _package(self, parts: list[str], home: str, sites: list[str]) -> Library | None:
        """The first module or regular package on a dotted path; namespaces only lead to one."""
        environment = self._environment(home)
        namespace = None
        for site in filter(None, (environment.standard, *sites)):
            for length, part in enumerate(parts, 1):
                above, name = os.path.join(site, *parts[: length - 1]), "/".join(parts[:length])
                entries = self.disk.entries(above)
                entry = entries.get(part)
                is_folder = entry is not None and entry.is_dir(follow_symlinks=False)
                inside = self.disk.names(above, part) if is_folder else []
                if any("__init__" + suffix in inside for suffix in self.suffixes):
                    return self._library(name, site, home, is_package=True)
                if any(part + suffix in entries for suffix in self.suffixes):
                    return self._library(name, site, home, is_package=False)
                if not is_folder or part.startswith("__"):
                    break
                if length == len(parts):
                    namespace = namespace or self._library(name, site, home, is_package=True)
        return namespace

    def _library(self, name: str, site: str, home: str, is_package: bool) -> Library:
        environment = self._environment(home)
        above, last = os.path.split(os.path.join(site, *name.split("/")))
        files = self.folder(os.path.join(above, last)) if is_package else self.folder(above, last)
        mount = (name if is_package else posixpath.dirname(name)).replace(_STUBS, "")
        if is_standard := site == environment.standard:
            owner, version = "Python", environment.version
        else:
            owner, version = self._distribution(name, home)
        title = f"{owner} {version}" if version else ""
        library = Library(
            name, version, files, home, title, mount and mount + "/", is_standard=is_standard
        )
        is_borrowed = environment.is_borrowed and not is_standard
        return borrowed(library, environment.prefix) if is_borrowed else library

    def _find_distribution(self, name: str, home: str) -> tuple[str, str]:
        """The name and version of what installed a package."""
        infos = [
            (site, each, *each.rpartition(".")[0].split("-")[:2])
            for site in self._environment(home).sites
            for each in self.disk.names(site)
            if each.endswith((".dist-info", ".egg-info")) and "-" in each.rpartition(".")[0]
        ]
        plain = re.sub(r"\W", "_", name).lower()
        for _, _, owner, version in infos:
            if re.sub(r"\W", "_", owner).lower() == plain:
                return owner, version
        listed = re.compile(rf"(?m)^{re.escape(name)}(/|\.pyi?,|$)")
        for site, info, owner, version in sorted(infos, key=lambda e: plain not in e[2].lower()):
            listing = "RECORD" if info.endswith(".dist-info") else "top_level.txt"
            if listed.search(self.disk.text(site, info, listing)):
                return owner, version
        return name, ""

    def _is_absent(self, parts: list[str], environment: Environment) -> bool:
        """Also true of `google.cloud` where only `google.protobuf` is installed."""
        own = (name for folder in environment.own for name in self.disk.names(folder))
        if any(name.partition(".")[0] == parts[0] for name in own):
            return False
        for site in environment.sites:
            for length, part in enumerate(parts):
                entry = self.disk.entries(os.path.join(site, *parts[:length])).get(part)
                if entry is None:
                    break
                if entry.is_symlink():
                    return False
        return True

    def _compiled(self, parts: list[str], environment: Environment) -> tuple[str, str] | None:
        """The site and the name of a module on the dotted path that has no source."""
        for site in environment.sites:
            for length, part in enumerate(parts):
                names = self.disk.names(site, *parts[:length])
                if any(e.startswith(part + ".") and e.endswith(_COMPILED) for e in names):
                    return None if part + ".py" in names else (site, ".".join(parts[: length + 1]))
                if part not in names:
                    break
        return None

    def _is_standard(self, top: str, environment: Environment) -> bool:
        pattern = rf"(?m)^{top}: *(\d+\.\d+)-(\d+\.\d+)?"
        known = self._typeshed and re.search(pattern, self.disk.text(self._typeshed, "VERSIONS"))
        if not known or not environment.version:
            return top in sys.stdlib_module_names or top == "__main__"
        version = version_order(environment.version)[:2]
        is_in = version_order(known[1]) <= version <= version_order(known[2] or "99")
        return is_in and not top.startswith("typing_extensions")

    @cached_property
    def _typeshed(self) -> str | None:
        """The stubs that the `typeshed_client` package carries. It is found, not imported."""
        spec = find_spec("typeshed_client")
        if spec is None or spec.origin is None:
            return None
        return os.path.join(os.path.dirname(spec.origin), _TYPESHED)


def _entrance(library: Library, parts: list[str], names: list[str]) -> Entrance | None:
    """The longest start of the dotted path that is a module, as `os` is of `os.path`."""
    whole = [*parts, *names]
    depth = library.name.count("/") + 1
    for length in range(max(len(parts), depth), depth - 1, -1):
        path = "/".join(whole[:length])
        own = f"{path}/".removeprefix(library.mount).removesuffix("/")
        for suffix in (".pyi", ".py") if library.stubs_first else (".py", ".pyi"):
            if library.files.has_file(posixpath.join(own, "__init__" + suffix)):
                return Entrance(library, Module(f"{path}/__init__{suffix}", path), whole[length:])
            if library.files.has_file(own + suffix):
                return Entrance(library, Module(path + suffix), whole[length:])
        if library.files.has_folder(own):
            return Entrance(library, Module(folder=path), whole[length:])
    return None
