"""Counts what happens to a tree, with Linux's inotify.

The kernel queues an event before the call that caused it returns, so a count that is read after an
edit has the edit. The file events of macOS and Windows come with a delay, and are not used.
"""

import errno
import os
import weakref
from collections.abc import Iterator
from contextlib import suppress

from inotify_simple import INotify, flags, masks

from context_aware.repo.files.listing import LEFT_OUT
from context_aware.repo.files.stamps import NEVER_READ, UNTRUSTED
from context_aware.repo.git.ls_files import ENVIRONMENT_MARK

_CHANGES = masks.ALL_EVENTS & ~(flags.ACCESS | flags.OPEN | flags.CLOSE_NOWRITE)
_USERS_LIMIT = "/proc/sys/fs/inotify/max_user_watches"
_SHARE_OF_LIMIT = 0.1  # editors and other servers draw on the same limit


class Events:
    """Any method may raise an `OSError`, after which the count cannot be trusted."""

    def __init__(self, root: str) -> None:
        with open(_USERS_LIMIT, "rb") as file:
            self._most_watches = int(file.read()) * _SHARE_OF_LIMIT
        self._base = os.path.join(root, "")
        self._inotify = INotify()
        self.close = weakref.finalize(self, self._inotify.close)
        self._count = 0
        self._newest_watch = 0
        self._files: dict[str, int] = {}  # those watched, with their stamps
        self._folders: set[str] = set()  # those watched; empty if there may be new ones

    def count(self) -> int:
        """Stays the same only if nothing has changed, and nothing new is watched."""
        for event in self._inotify.read(timeout=0):
            self._count += 1
            if event.mask & (flags.ISDIR | flags.Q_OVERFLOW) or event.name == ENVIRONMENT_MARK:
                self._folders.clear()
        return self._count

    def watch(self, stamps: dict[str, int]) -> None:
        """Each file has its own watch, since its folder is not told of a write by a hard link."""
        read = {path: stamp for path, stamp in stamps.items() if stamp != NEVER_READ}
        self._check_room(len(read))
        if not self._folders:
            for folder in self._walk():
                self._folders.add(folder)
                self._check_room(len(read))
        # Git may track files where the walk does not go.
        for folder in {path.rpartition("/")[0] for path in stamps} - self._folders:
            while folder not in self._folders:
                self._add(folder)
                self._folders.add(folder)
                folder = folder.rpartition("/")[0]
        for path, stamp in read.items():
            if stamp == UNTRUSTED or stamp != self._files.get(path):
                self._add(path)
        self._files = read

    def _walk(self) -> Iterator[str]:
        """Ignored folders too, which is cheaper than asking git about each."""
        self._add("")
        pending = [""]
        while pending:
            yield (folder := pending.pop())
            # The folder above tells when one comes back, or can be read again.
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                entries = {each.name: each for each in os.scandir(self._base + folder)}
                if folder and ENVIRONMENT_MARK in entries:
                    continue
                for name, entry in entries.items():
                    if name not in LEFT_OUT and entry.is_dir(follow_symlinks=False):
                        pending.append(os.path.join(folder, name))
                        with suppress(PermissionError):
                            self._add(pending[-1])

    def _add(self, path: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            watch = self._inotify.add_watch(self._base + path, _CHANGES | flags.DONT_FOLLOW)
            if watch > self._newest_watch:  # what happened before it is not known
                self._newest_watch = watch
                self._count += 1

    def _check_room(self, files: int) -> None:
        if files + len(self._folders) > self._most_watches:
            raise OSError(errno.ENOSPC, "the tree needs too many watches")
