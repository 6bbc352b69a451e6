"""The user's cache folder, and the removal of what is no longer used. A failure costs only space.

A file's modification time is the day of its last use, since few systems keep access times.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

DAY = 24 * 60 * 60
KEPT_SECONDS = 60 * DAY
_DATABASE_SUFFIXES = ("", "-wal", "-shm", "-journal", ".new")


def cache_path(*parts: str) -> str:
    from platformdirs import user_cache_dir  # most calls never need it

    return os.path.join(user_cache_dir("context_aware"), *parts)


def mark_used(path: str) -> None:
    if _age(path) > DAY:
        with suppress(OSError):
            os.utime(path)


def is_pruning_due(folder: str) -> bool:
    """True once a day."""
    marker = os.path.join(folder, ".pruned")
    if os.path.exists(marker) and abs(_age(marker)) < DAY:
        return False
    try:
        with open(marker, "wb"):
            os.utime(marker)
    except OSError:
        return False
    return True


def paths_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [each.path for each in entries if not each.is_symlink()]
    except OSError:
        return []


def prune_files(paths: Iterable[str], most_bytes: int) -> None:
    """Removes the unused ones, and then the least recently used until the rest fit."""
    found = []
    for path in paths:
        with suppress(OSError):
            status = os.lstat(path)
            found.append((status.st_mtime, status.st_size, path))
    oldest, total = time.time() - KEPT_SECONDS, 0
    for used, size, path in sorted(found, reverse=True):
        total += size
        if used < oldest or total > most_bytes:
            with suppress(OSError):
                os.remove(path)


def prune_databases(paths: Iterable[str]) -> None:
    """Removes the unused ones among the `.db` files, with what SQLite keeps beside them."""
    for path in paths:
        if path.endswith(".db") and _age(path) > KEPT_SECONDS:
            for suffix in _DATABASE_SUFFIXES:
                with suppress(OSError):
                    os.remove(path + suffix)


def _age(path: str) -> float:
    try:
        return time.time() - os.lstat(path).st_mtime
    except OSError:
        return 0
