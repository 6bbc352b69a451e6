"""Spares a long-lived project the comparison of each file, for as long as nothing happens."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from context_aware.model.gaps import Gap
from context_aware.repo.files.mounts import mounts_around
from context_aware.repo.files.reading import READ_FAILED
from context_aware.repo.files.root import ancestors
from context_aware.repo.files.stamps import UNTRUSTED, Stamper
from context_aware.repo.git.clones import OWN, folder_of
from context_aware.repo.git.process import has_git_entry
from context_aware.repo.git.settings import listing_inputs
from context_aware.store.snapshot import Snapshot

if TYPE_CHECKING:
    from context_aware.repo.files.events import Events

_CHECKS_BEFORE_WATCHING = 3  # watching costs as much as a few, so a short run does without
# On any other, such as a folder that is shared with a virtual machine, a write may go untold.
_LOCAL_DISKS = {
    "bcachefs",
    "btrfs",
    "ext2",
    "ext3",
    "ext4",
    "f2fs",
    "overlay",
    "tmpfs",
    "xfs",
    "zfs",
}


class Mark(NamedTuple):
    """Two are equal only if no file, and no rule for listing files, changed between them."""

    events: "Events"
    event_count: int
    stamps: dict[str, int | None]  # of git's own files
    environment: dict[str, str]


class Watcher:
    def __init__(self, root: str) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._checks = 0
        self._is_off = sys.platform != "linux"
        self._events: Events | None = None
        self._place: object = None  # when the watches were made
        self._inputs: list[str] = []  # git's files
        self._inputs_found_at: object = None

    def close(self) -> None:
        with self._lock:
            self._turn_off()

    def mark(self) -> Mark | None:
        """None if there is no telling what has happened."""
        with self._lock, self._off_at_any_failure():
            if self._events and self._place != self._current_place():
                self._drop_watches()
            if self._events and UNTRUSTED not in (stamps := self._stamps_of_inputs()).values():
                return Mark(self._events, self._events.count(), stamps, dict(os.environ))
        return None

    def watch(self, snapshot: Snapshot) -> bool:
        """For a snapshot that was just found equal to the tree. False if it is not all watched."""
        with self._lock, self._off_at_any_failure():
            self._checks += 1
            if self._is_off or self._checks < _CHECKS_BEFORE_WATCHING or _has_refusals(snapshot):
                return False
            self._events = self._events or self._new_events()
            self._events.watch(snapshot.stamps)
            self._find_inputs(snapshot)
            return True
        return False

    @contextmanager
    def _off_at_any_failure(self) -> Iterator[None]:
        """Even Ctrl-C may have lost an event. Each call then compares all files."""
        try:
            yield
        except BaseException as error:
            self._turn_off()
            if not isinstance(error, OSError):
                raise

    def _new_events(self) -> "Events":
        from context_aware.repo.files.events import Events

        self._place = self._current_place()
        if not {kind for _, kind in mounts_around(self._root) or [("", "")]} <= _LOCAL_DISKS:
            raise OSError("its file system may not report every write")
        return Events(self._root)

    def _current_place(self) -> object:
        """Watches stay with a folder that is moved or mounted over. A fork shares their events."""
        status = os.stat(self._root)
        in_git = list(map(has_git_entry, ancestors(self._root)))
        return os.getpid(), status.st_dev, status.st_ino, mounts_around(self._root), in_git

    def _find_inputs(self, snapshot: Snapshot) -> None:
        clones, stamps = {OWN, *snapshot.history.heads}, self._stamps_of_inputs()
        state = clones, stamps, dict(os.environ)
        if state != self._inputs_found_at or UNTRUSTED in stamps.values():
            folders = (folder_of(self._root, clone) for clone in clones)
            self._inputs = sorted({file for each in folders for file in listing_inputs(each)})
            self._inputs_found_at = state

    def _stamps_of_inputs(self) -> dict[str, int | None]:
        stamper = Stamper("")
        stamps: dict[str, int | None] = {}
        for file in self._inputs:
            try:
                stamps[file] = stamper.of_status(os.stat(file))
            except OSError:
                stamps[file] = None
        return stamps

    def _drop_watches(self) -> None:
        if self._events:
            self._events.close()
        self._events = None

    def _turn_off(self) -> None:
        self._is_off = True
        self._drop_watches()


def _has_refusals(snapshot: Snapshot) -> bool:
    """A file that could not be read, or a repository that git refused, may mend with no event."""
    unsettled = (path for path, stamp in snapshot.stamps.items() if stamp == UNTRUSTED)
    return any(snapshot.entry(path).problem.startswith(READ_FAILED) for path in unsettled) or any(
        gap is Gap.UNREADABLE for _, gap in snapshot.gaps()
    )
