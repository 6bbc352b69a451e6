"""Tells whether files have changed, without opening them.

On a large tree this file also runs as a program, on each other core. So it imports none of ours.
"""

import marshal
import os
import sys
import time
from collections.abc import Callable
from operator import attrgetter

UNTRUSTED = 0  # a stamp that never proves a file unchanged
NEVER_READ = 1  # the stamp of a file that is refused by its name, and so never opened

FILES_PER_PROCESS = 12_000  # fewer are not worth a process's start
_MOST_PROCESSES = 8
CLOCK_TICK_NS = 2_000_000_000  # the coarsest file clock in use, FAT's

# Renaming a folder can put another file of the same size and times at a path.
_fields = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_mode", "st_ino")

_Share = tuple[str, list[str], list[int]]  # the base, paths, and their known stamps


class Stamper:
    def __init__(self, base: str) -> None:
        self._base = base
        now = time.time_ns()
        self._recent_from, self._recent_to = now - CLOCK_TICK_NS, now + 60 * CLOCK_TICK_NS

    def of_path(self, path: str) -> int:
        try:
            return self.of_status(os.lstat(self._base + path))
        except OSError:
            return UNTRUSTED

    def of_status(self, status: os.stat_result) -> int:
        # A second edit within the same tick of the file clock would leave the times as they are.
        start, end = self._recent_from, self._recent_to
        is_recent = start <= status.st_mtime_ns < end or start <= status.st_ctime_ns < end
        return UNTRUSTED if is_recent else hash(_fields(status))


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def outdated(base: str, known: dict[str, int]) -> list[str]:
    """The paths whose stamp no longer holds. `base` ends with a separator."""
    paths, stamps = list(known), list(known.values())
    count = max(min(cores(), _MOST_PROCESSES, len(paths) // FILES_PER_PROCESS), 1)
    size = len(paths) // count + 1
    starts = range(0, size * count, size)
    own, *others = [(base, paths[at : at + size], stamps[at : at + size]) for at in starts]
    waits = [_start_helper(share) for share in others]
    return _outdated(own) + [path for wait in waits for path in wait()]


def _outdated(share: _Share) -> list[str]:
    base, paths, stamps = share
    found, lstat = [], os.lstat
    for path, stamp in zip(paths, stamps, strict=True):
        try:
            if stamp != NEVER_READ and stamp != hash(_fields(lstat(base + path))):
                found.append(path)
        except OSError:
            found.append(path)
    return found


def _start_helper(share: _Share) -> Callable[[], list[str]]:
    """Returns a function that waits for the helper, and does the work if the helper fails."""
    import subprocess

    command, pipe = [sys.executable, "-I", "-S", __file__], subprocess.PIPE
    try:
        helper = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert helper.stdin
        with helper.stdin:
            helper.stdin.write(marshal.dumps(share))
    except OSError:
        return lambda: _outdated(share)

    def wait() -> list[str]:
        with helper:
            assert helper.stdout
            output = helper.stdout.read()
        return list(marshal.loads(output)) if helper.returncode == 0 else _outdated(share)

    return wait


if __name__ == "__main__":
    sys.stdout.buffer.write(marshal.dumps(_outdated(marshal.loads(sys.stdin.buffer.read()))))
