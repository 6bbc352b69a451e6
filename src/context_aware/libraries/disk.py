"""Records every access to the file system, so that a cached answer can be proved current."""

import os
import stat
import time
from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from context_aware.repo.files.stamps import CLOCK_TICK_NS

MAX_FILE_BYTES = 8 * 1024 * 1024


class WatchedPaths(Struct, array_like=True):
    identities: dict[str, int] = {}  # which file or folder a path leads to
    stamps: dict[str, int] = {}  # and what it holds

    def __len__(self) -> int:
        return len(self.identities) + len(self.stamps)

    def are_unchanged(self) -> bool:
        return all(_identity(_status(p)) == n for p, n in self.identities.items()) and all(
            _stamp(_status(p)) == n for p, n in self.stamps.items()
        )


class Disk:
    """Holds for one call. What cannot be read counts as absent."""

    def __init__(self, watched: WatchedPaths) -> None:
        self.watched = watched
        self.is_settled = True  # nothing that was read could change again and keep its stamp
        self.entries = cache(self._entries)
        self._mode = cache(self._find_mode)

    def is_file(self, *parts: str) -> bool:
        return stat.S_ISREG(self._mode(os.path.join(*parts)))

    def is_folder(self, *parts: str) -> bool:
        return stat.S_ISDIR(self._mode(os.path.join(*parts)))

    def real(self, path: str) -> str:
        return os.path.realpath(path) if self._mode(path) else path

    def names(self, *parts: str) -> list[str]:
        return list(self.entries(os.path.join(*parts)))

    def text(self, *parts: str) -> str:
        return (self.read(os.path.join(*parts)) or b"").decode("utf-8-sig", errors="replace")

    def read(self, path: str) -> bytes | None:
        self.watch(path)
        return read_unwatched(path)

    def watch(self, path: str) -> None:
        status = _status(path)
        self.watched.stamps.setdefault(path, _stamp(status))
        if status and 0 <= time.time_ns() - status.st_ctime_ns < CLOCK_TICK_NS:
            self.is_settled = False

    def programs(self, *names: str) -> Iterator[str]:
        """Where the PATH has them. Unlike `shutil.which`, this notes where it looked."""
        for folder in filter(os.path.isabs, os.get_exec_path()):
            for name in names:
                if self.is_file(path := os.path.join(folder, name + ".exe" * (os.name == "nt"))):
                    yield path

    def _find_mode(self, path: str) -> int:
        status = _status(path)
        self.watched.identities.setdefault(path, _identity(status))
        return status.st_mode if status else 0

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        self.watch(folder)
        try:
            with os.scandir(folder) as found:
                return {each.name: each for each in sorted(found, key=lambda each: each.name)}
        except (OSError, ValueError):
            return {}


def read_unwatched(path: str) -> bytes | None:
    status = _status(path)
    if not status or not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
        return None
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _identity(status: os.stat_result | None) -> int:
    return hash((status.st_mode, status.st_ino)) if status else 0


def _stamp(status: os.stat_result | None) -> int:
    if status is None:
        return 0
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
