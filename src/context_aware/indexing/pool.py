"""Runs workers, and goes on when one of them hangs or dies.

`concurrent.futures` cannot say which file broke a pool or stop one task, and its spawned
workers import the caller's main script again.
"""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from queue import Empty, Queue

from msgspec import msgpack

from context_aware.errors import ContextAwareError
from context_aware.indexing import processes
from context_aware.indexing.options import IndexOptions
from context_aware.indexing.processes import Process
from context_aware.indexing.records import path_record
from context_aware.indexing.worker import READY, Batch, File, receive, send
from context_aware.model.facts import FileRecord, Role
from context_aware.repo.files.stamps import cores

SECONDS_PER_BATCH = 30.0
_MAX_WORKERS = 8  # more would only wait for the one writer
_FILES_PER_WORKER = 40  # fewer are not worth a process's start
_BATCH = 16
_BACKLOG = 8
_MOST_FAILED_STARTS = 3

_Results = Queue[list[FileRecord] | Exception]


def read_records(
    root: str, paths: Sequence[str], options: IndexOptions
) -> Generator[FileRecord, None, None]:
    """A record for each path, in no particular order."""
    if options.scheduler is not None and paths:
        from context_aware.indexing.cluster import read_on_cluster

        return read_on_cluster(options.scheduler, root, paths, options.check)
    count = min(cores(), _MAX_WORKERS, -(-len(paths) // _FILES_PER_WORKER))
    return _records(root, paths, count, int(options.keeps_worker), options.check)


def records_of(files: Sequence[tuple[str, bytes]], spares: int) -> list[FileRecord]:
    """For paths with their bytes, in one process. Up to `spares` processes stay for later calls."""
    return list(_records("", files, 1, spares, lambda: None))


def _records(
    root: str, files: Sequence[File], count: int, spares: int, check: Callable[[], None]
) -> Generator[FileRecord, None, None]:
    pending: deque[Batch] = deque(
        (os.fsencode(root), files[at : at + _BATCH], "") for at in range(0, len(files), _BATCH)
    )
    results: _Results = Queue(_BACKLOG)
    workers = [_Worker(pending, results, spares) for _ in range(count)]
    try:
        waiting = len(files)
        while waiting:
            check()
            for worker in workers:
                worker.stop_if_stuck()
            try:
                result = results.get(timeout=0.2)
            except Empty:
                continue
            if isinstance(result, Exception):
                raise result
            waiting -= len(result)
            yield from result
        for worker in workers:
            worker.finish()
    finally:
        for worker in workers:
            worker.close()


class _Worker:
    """A thread that feeds one process, and starts another if that one is lost."""

    def __init__(self, pending: deque[Batch], results: _Results, spares: int) -> None:
        self._spares = spares
        self._pending = pending
        self._results = results
        self._retries: deque[Batch] = deque()
        self._process: Process | None = None
        self._killing = threading.Lock()  # a process that is handed on must not be killed
        self._waiting_since: float | None = None
        self._was_stuck = False
        self._failed_starts = 0
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop_if_stuck(self) -> None:
        since = self._waiting_since
        if since is not None and time.monotonic() - since > SECONDS_PER_BATCH:
            self._was_stuck = True
            self._kill()

    def finish(self) -> None:
        """Gives an idle process the time to become the spare."""
        self._thread.join(0.2)

    def close(self) -> None:
        self._is_closed = True
        while self._thread.is_alive():
            self._kill()
            with suppress(Empty):
                self._results.get_nowait()  # the thread may be waiting for room
            self._thread.join(0.01)

    def _kill(self) -> None:
        with self._killing:
            if self._process:
                self._process.kill()

    def _run(self) -> None:
        try:
            while (self._retries or self._pending) and not self._is_closed:
                self._serve_until_lost()
        except Exception as error:
            self._results.put(error)

    def _next_batch(self) -> Batch | None:
        try:
            return (self._retries or self._pending).popleft()
        except IndexError:
            return None

    def _serve_until_lost(self) -> None:
        spare = processes.take_spare()
        process = spare or processes.start()
        self._process, self._was_stuck = process, False
        is_reusable = False
        try:
            is_reusable = (spare is not None or self._has_started(process)) and self._feed(process)
        finally:
            with self._killing:
                self._process = None
                is_reusable = is_reusable and not (self._is_closed or self._was_stuck)
            if is_reusable and self._spares:
                processes.keep_as_spare(process, self._spares)
            else:
                processes.end(process)

    def _has_started(self, process: Process) -> bool:
        if self._receive(process) == READY:
            return True
        self._failed_starts += 1
        if self._failed_starts < _MOST_FAILED_STARTS:
            return False
        raise ContextAwareError(
            f"an indexing process did not start with {sys.executable};"
            " try again, or install the package again"
        )

    def _feed(self, process: Process) -> bool:
        """False if the process is lost."""
        assert process.stdin
        while not self._is_closed and (batch := self._next_batch()):
            with suppress(OSError):  # a lost process shows as a missing answer
                send(process.stdin, msgpack.encode(batch))
            if (message := self._receive(process)) is None:
                self._retry(*batch)
                return False
            self._results.put(msgpack.decode(message, type=list[FileRecord]))
        return True

    def _receive(self, process: Process) -> bytes | None:
        assert process.stdout
        self._waiting_since = time.monotonic()
        message = receive(process.stdout)
        self._waiting_since = None
        return message

    def _retry(self, root: bytes, files: Sequence[File], earlier_failure: str) -> None:
        """Retries files singly, then the failing one as plain text, then lists only its path."""
        failure = f"took over {SECONDS_PER_BATCH:g} s" if self._was_stuck else "crashed"
        if len(files) > 1:
            self._retries += ((root, [file], "") for file in files)
        elif not earlier_failure:
            self._retries.append((root, files, failure))
        else:
            reason = f"not read, since reading it {failure}"
            path = files[0] if isinstance(files[0], str) else files[0][0]
            self._results.put([path_record(path, Role.LISTED, reason)])
