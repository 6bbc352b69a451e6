"""Where Poetry, Pipenv and uv keep a project's environment, by their own rules and settings."""

import os
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any

from platformdirs import user_cache_dir, user_config_dir, user_data_dir

from context_aware.libraries.disk import Disk
from context_aware.libraries.ecosystem import version_order


def managed_prefixes(disk: Disk, folder: str) -> Iterator[str]:
    """The environments of the project in a folder, the best first."""
    if (chosen := os.environ.get("UV_PROJECT_ENVIRONMENT")) and disk.is_file(folder, "uv.lock"):
        yield os.path.join(folder, chosen)
    if disk.is_file(folder, "poetry.lock") or disk.is_file(folder, "pyproject.toml"):
        yield from _poetry(disk, folder)
    if disk.is_file(folder, "Pipfile"):
        yield from _pipenv(disk, folder)


def _poetry(disk: Disk, folder: str) -> Iterator[str]:
    settings = os.environ.get("POETRY_CONFIG_DIR") or user_config_dir("pypoetry", False, None, True)
    files = _toml(disk, folder, "poetry.toml"), _toml(disk, settings, "config.toml")

    def setting(name: str, default: str) -> str:
        variable = "POETRY_" + name.upper().replace(".", "_").replace("-", "_")
        found = [os.environ.get(variable), *(_text_at(each, name.split(".")) for each in files)]
        return next(filter(None, found), default)

    data = os.environ.get("POETRY_HOME") or user_data_dir("pypoetry", False, None, True)
    store = (
        setting("virtualenvs.path", os.path.join("{cache-dir}", "virtualenvs"))
        .replace("{cache-dir}", setting("cache-dir", user_cache_dir("pypoetry", False)))
        .replace("{data-dir}", setting("data-dir", data))
        .replace("{project-dir}", folder)
    )
    store = os.path.join(folder, os.path.expanduser(store.replace("\0", "")))
    names = _named_for(disk, store, os.path.normcase(folder))
    # `poetry env use` records which of a project's environments is meant.
    chosen = _toml(disk, store, "envs.toml") if len(names) > 1 else {}
    for name in names:
        project, _, version = name.rpartition("-py")
        if _text_at(chosen, [project, "minor"]) == version:
            yield os.path.join(store, name)
    yield from (os.path.join(store, name) for name in names)


def _pipenv(disk: Disk, folder: str) -> Iterator[str]:
    # Unlike most programs, it uses Linux's folder on macOS too.
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    default = "~/.virtualenvs" if sys.platform == "win32" else os.path.join(data, "virtualenvs")
    store = os.path.expanduser(os.path.expandvars(os.environ.get("WORKON_HOME") or default))
    store = os.path.join(folder, store)
    if named := disk.text(folder, ".venv").strip():  # as a file, it holds a path or a name
        yield os.path.join(folder if os.path.dirname(named) else store, named)
    if named := os.environ.get("PIPENV_CUSTOM_VENV_NAME", ""):
        yield os.path.join(store, named)
    for name in _named_for(disk, store, os.path.join(folder, "Pipfile")):
        yield os.path.join(store, name)


def _named_for(disk: Disk, store: str, path: str) -> list[str]:
    """Both tools put a hash of the project's path into the name. The newest Python first."""
    code = urlsafe_b64encode(sha256(os.fsencode(path)).digest()).decode()[:8]
    names = [name for name in disk.names(store) if f"-{code}" in name]
    return sorted(names, key=version_order, reverse=True)


def _toml(disk: Disk, *parts: str) -> dict[str, Any]:
    if text := disk.text(*parts):
        import tomllib

        with suppress(ValueError, RecursionError):
            return tomllib.loads(text)
    return {}


def _text_at(table: object, keys: list[str]) -> str:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, str) else ""
