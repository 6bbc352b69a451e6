"""Finds a project's Python environment from the files that describe it."""

import os
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from context_aware.libraries.disk import Disk
from context_aware.libraries.ecosystem import version_order
from context_aware.libraries.python_managers import managed_prefixes
from context_aware.repo.files.root import ancestors

_USUAL_NAMES = (".venv", "venv", "env", ".env", ".conda")
_SITE_NAMES = ("site-packages", "dist-packages")
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class Environment(NamedTuple):
    version: str
    standard: str | None  # the standard library's folder
    sites: list[str]  # in the order of `sys.path`
    own: list[str]  # the project's folders on it, which are no library's
    is_borrowed: bool  # nothing ties it to this project
    prefix: str


def find_environment(disk: Disk, root: str, home: str) -> Environment:
    folders = [each for each in ancestors(home) if len(each) >= len(root)]
    prefix = next(_prefixes(disk, folders))
    tied = (disk.real(e) for folder in folders for e in managed_prefixes(disk, folder))
    is_borrowed = root not in (*ancestors(prefix), *ancestors(disk.real(prefix)))
    is_borrowed = is_borrowed and disk.real(prefix) not in tied
    config = dict(re.findall(r"(?m)^([\w-]+) *= *(.*?)\s*$", disk.text(prefix, "pyvenv.cfg")))
    libs = _lib_folders(disk, prefix, "")
    version = config.get("version") or config.get("version_info") or ""
    version = version or (os.path.basename(libs[0]) if libs else "")
    version = ".".join(map(str, version_order(version)[:3]))
    bases = _base_prefixes(disk, config["home"]) if "home" in config else [prefix]
    standard = next(
        (e for b in bases for e in _lib_folders(disk, b, version) if disk.is_file(e, "os.py")), None
    )
    sites = [os.path.join(lib, "site-packages") for lib in _lib_folders(disk, prefix, version)]
    if standard and (not config or config.get("include-system-site-packages") == "true"):
        sites += _system_sites(standard)
    real = dict.fromkeys(disk.real(each) for each in sites if disk.is_folder(each))
    sites = [each for each in real if os.path.basename(each) in _SITE_NAMES]
    added = [each for site in sites for each in _added_folders(disk, site)]
    own = [e for e in added if root in ancestors(e) and set(sites).isdisjoint(ancestors(e))]
    sites += [each for each in added if each not in own]
    return Environment(version, standard, sites, own, is_borrowed, prefix)


def _prefixes(disk: Disk, folders: list[str]) -> Iterator[str]:
    """The project's own environment, an activated one, and then the default interpreter."""
    for folder in folders:
        for name in _USUAL_NAMES:
            prefix = os.path.join(folder, name)
            if disk.is_file(prefix, "pyvenv.cfg") or disk.is_folder(prefix, "conda-meta"):
                yield prefix
    if active := os.environ.get("VIRTUAL_ENV"):
        yield active
    for folder in folders:
        yield from (e for e in managed_prefixes(disk, folder) if disk.is_file(e, "pyvenv.cfg"))
    if active := os.environ.get("CONDA_PREFIX"):
        yield active
    for program in disk.programs("python3", "python"):
        folder = os.path.dirname(program)
        above = os.path.dirname(folder)
        if os.path.basename(folder) == "shims":
            candidates = _pyenv_prefixes(disk, above, folders[0])
        else:
            candidates = [above] if disk.is_file(above, "pyvenv.cfg") else []
            real = os.path.dirname(disk.real(program))
            candidates += [os.path.dirname(real), real]
        yield from (each for each in candidates if _lib_folders(disk, each, ""))
    yield sys.base_prefix


def _pyenv_prefixes(disk: Disk, pyenv: str, home: str) -> list[str]:
    texts = [os.environ.get("PYENV_VERSION", "").replace(":", " ")]
    texts += [disk.text(each, ".python-version") for each in ancestors(home)]
    chosen = " ".join([*texts, disk.text(pyenv, "version")]).split()[:1]
    names = sorted(disk.names(pyenv, "versions"), key=version_order, reverse=True)
    fitting = [name for name in names for each in chosen if f"{name}.".startswith(each + ".")]
    return [os.path.join(pyenv, "versions", name) for name in fitting]


def _base_prefixes(disk: Disk, programs: str) -> list[str]:
    linked = os.path.dirname(disk.real(os.path.join(programs, "python3")))
    return [os.path.dirname(programs), programs, os.path.dirname(linked)]


def _lib_folders(disk: Disk, prefix: str, version: str) -> list[str]:
    """Those of a version, if one is given; the newest first."""
    found = [
        os.path.join(prefix, lib, name)
        for lib in ("lib", "lib64")
        for name in sorted(disk.names(prefix, lib), key=version_order, reverse=True)
        if re.fullmatch(r"(python|pypy)3\.\d\d?t?", name)
        and (not version or version_order(name) == version_order(version)[:2])
        and not disk.entries(os.path.join(prefix, lib))[name].is_symlink()
    ]
    return found or [each for each in [os.path.join(prefix, "Lib")] if disk.is_folder(each)]


def _system_sites(standard: str) -> list[str]:
    lib, name = os.path.split(standard)
    local = os.path.join(os.path.dirname(lib), "local", "lib", name)
    return [
        os.path.join(os.path.expanduser("~"), ".local", "lib", name, "site-packages"),
        *(os.path.join(folder, site) for folder in (local, standard) for site in _SITE_NAMES),
        os.path.join(lib, "python3", "dist-packages"),
    ]


def _added_folders(disk: Disk, site: str) -> Iterator[str]:
    """Editable installs. Lines of code are skipped, and so is a folder that is no distribution."""
    for name in disk.names(site):
        text = disk.text(site, name) if name.endswith((".pth", "_finder.py")) else ""
        if name.startswith("__editable__") and name.endswith(".py"):
            mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", text))
            lines = [os.path.dirname(each) for each in re.findall(r"': '([^']+)'", mapping)]
        else:
            lines = text.splitlines() if name.endswith(".pth") else []
        for line in lines:
            if line.strip() and not line.startswith(("#", "import ", "import\t")):
                folder = disk.real(os.path.join(site, line.rstrip()))
                tops = (folder, os.path.dirname(folder))
                if folder.startswith(site + os.sep) or any(
                    disk.is_file(top, each) for top in tops for each in _BUILD_FILES
                ):
                    yield folder
