"""Replaces a file atomically, so that neither a kill nor a full disk loses anything."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_ATTEMPTS, _SECONDS_BETWEEN_ATTEMPTS = 40, 0.05


def replace_file(
    target: str,
    data: bytes,
    draft: str = "",
    is_unchanged: Callable[[], bool] = lambda: True,
    *,
    sync: bool = True,
) -> bool:
    """Writes a draft and moves it in. False if the target is no longer as it was read.

    A cache can do without `sync`, which waits until the data would survive a power cut.
    """
    folder, name = os.path.split(target)
    draft = draft or os.path.join(folder, f".{name}.{os.urandom(6).hex()}")
    with suppress(FileNotFoundError):
        os.remove(draft)  # left by a kill
    try:
        with open(draft, "xb") as file:
            _copy_permissions(target, draft)
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())

        def move_in() -> bool:
            if is_current := is_unchanged():
                os.replace(draft, target)
            return is_current

        return once_closed(move_in)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)


def once_closed(change: Callable[[], T]) -> T:
    """Windows neither replaces nor removes a file that a reader or a virus scanner has open."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(PermissionError):
            return change()
        time.sleep(_SECONDS_BETWEEN_ATTEMPTS)
    return change()


def _copy_permissions(source: str, draft: str) -> None:
    with suppress(FileNotFoundError):
        status = os.stat(source)
        if hasattr(os, "chown"):
            with suppress(OSError):  # few users may give a file away
                os.chown(draft, status.st_uid, status.st_gid)
        os.chmod(draft, stat.S_IMODE(status.st_mode))
