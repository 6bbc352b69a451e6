"""Keeps facts and answers in the user's cache folder. Losing any of it only costs time."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from msgspec import Struct, msgpack

from context_aware.indexing.fingerprint import code_checksum, fingerprint
from context_aware.libraries.disk import Disk, WatchedPaths
from context_aware.model.blobs import UNREADABLE, pack, unpack
from context_aware.repo.files import caches
from context_aware.repo.files.reading import digest
from context_aware.repo.files.writing import replace_file

T = TypeVar("T")

_MOST_WATCHED_PATHS = 4000  # checking more would cost a warm call too much, so we start afresh
_MOST_BYTES = 256 * 2**20
_SETTINGS = (
    *("HOME", "PATH", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_VERSION", "UV_PROJECT_ENVIRONMENT"),
    *("WORKON_HOME", "PIPENV_CUSTOM_VENV_NAME", "POETRY_VIRTUALENVS_PATH", "POETRY_HOME"),
    *("POETRY_CACHE_DIR", "POETRY_CONFIG_DIR", "POETRY_DATA_DIR"),
    *("JAVA_HOME", "GRADLE_USER_HOME", "GOROOT", "GOPATH", "GOMODCACHE"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"),
)


class _Saved(Struct, array_like=True):
    conditions: bytes
    watched: WatchedPaths
    answers: dict[str, bytes]


class Memo:
    """Cached answers. All are dropped when any path that was read for one of them changes."""

    def __init__(self, root: str, family: str, homes: list[str]) -> None:
        self._name = _name("answers", repr((root, family)).encode())
        settings = [os.environ.get(each) for each in _SETTINGS]
        code = fingerprint(""), code_checksum("libraries", "manifests", "graph/resolve")
        conditions = digest(repr((code, settings, homes)).encode())
        saved = _load(self._name, _Saved)
        if not (
            saved
            and saved.conditions == conditions
            and len(saved.watched) <= _MOST_WATCHED_PATHS
            and saved.watched.are_unchanged()
        ):
            saved = _Saved(conditions, WatchedPaths(), {})
        self._saved = saved
        self._saved_count = len(saved.answers)
        self.disk = Disk(saved.watched)

    def remember(self, question: object, kind: type[T], answer: Callable[[], T]) -> T:
        answers, key = self._saved.answers, repr(question)
        if key not in answers:
            answers[key] = msgpack.encode(answer())
        return msgpack.decode(answers[key], type=kind)

    def save(self) -> None:
        if len(self._saved.answers) > self._saved_count and self.disk.is_settled:
            self._saved_count = len(self._saved.answers)
            _store(self._name, self._saved)


def by_content(path: str, content: bytes, kind: type[T], extract: Callable[[], T]) -> T:
    """What follows from a file's path and bytes alone, so that no reinstall can outdate it."""
    name = _name("facts", repr((fingerprint(""), path)).encode() + content)
    if (facts := _load(name, kind)) is None:
        _store(name, facts := extract())
    return facts


def _name(group: str, key: bytes) -> str:
    return caches.cache_path("libraries", group, digest(key).hex())


def _load(path: str, kind: type[T]) -> T | None:
    with suppress(OSError, MemoryError, *UNREADABLE), open(path, "rb") as file:
        caches.mark_used(path)
        return unpack(file.read(), kind)
    return None


def _store(path: str, value: object) -> None:
    with suppress(OSError, UnicodeError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        replace_file(path, pack(value), sync=False)
    if caches.is_pruning_due(top := caches.cache_path("libraries")):
        groups = caches.paths_in(top)
        caches.prune_files((path for each in groups for path in caches.paths_in(each)), _MOST_BYTES)
