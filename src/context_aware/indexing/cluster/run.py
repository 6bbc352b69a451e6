"""Keeps a Dask cluster supplied with batches, and notices when it can no longer finish them."""

import asyncio
import operator
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from pkgutil import resolve_name
from typing import Any

import dask.config
from dask.task_spec import Task
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker
from msgspec import DecodeError, msgpack

from context_aware.errors import ContextAwareError
from context_aware.indexing.cluster.batches import Batch
from context_aware.indexing.cluster.versions import own_versions
from context_aware.model.facts import FileRecord

# Named and not imported, so that the scheduler, which unpickles tasks, needs none of our code.
_TASK = "context_aware.indexing.cluster.task"

_MOST_BYTES_IN_FLIGHT = 64 * 2**20
_BATCHES_PER_THREAD = 3
_POLL_SECONDS = 0.5


async def run(address: str, batches: Iterator[Batch], answer: Callable[[bytes], None]) -> None:
    """Calls `answer` with lists of records as msgpack. While it blocks, nothing more is read."""
    timeout = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    client = Client(  # type: ignore[no-untyped-call]
        address, asynchronous=True, set_as_default=False, direct_to_workers=False
    )
    try:
        await asyncio.wait_for(client, timeout)
    except (OSError, AssertionError) as error:
        raise ContextAwareError(
            f"no Dask scheduler answered at {address} within {timeout:g} s; check the address,"
            " and that the scheduler is running"
        ) from error
    await _Run(address, client, timeout).feed(batches, answer)


class _Run:
    def __init__(self, address: str, client: Any, timeout: float) -> None:
        self._address = address
        self._client = client
        self._timeout = timeout
        self._id = uuid.uuid4().hex
        self._versions = msgpack.encode(own_versions())
        self._threads = 0

    async def feed(self, batches: Iterator[Batch], answer: Callable[[bytes], None]) -> None:
        watch = asyncio.create_task(self._watch())
        sizes: dict[asyncio.Task[bytes], int] = {}  # of the batches in flight
        batch = next(batches, None)
        while batch or sizes:
            while batch and self._has_room(sizes):
                if batch.kept_local:
                    await asyncio.to_thread(answer, msgpack.encode(batch.kept_local))
                if batch.to_send:
                    size = sum(len(data) for _, data in batch.to_send)
                    sizes[asyncio.create_task(self._records(batch.to_send))] = size
                batch = await asyncio.to_thread(next, batches, None)
            done, _ = await asyncio.wait(
                [watch, *sizes], timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            for task in done:
                await asyncio.to_thread(answer, task.result())
                del sizes[task]

    def _has_room(self, sizes: dict[asyncio.Task[bytes], int]) -> bool:
        # With no workers, a waiting task is what makes an adaptive cluster start some.
        wanted = _BATCHES_PER_THREAD * max(self._threads, 1)
        return len(sizes) < wanted and sum(sizes.values()) < _MOST_BYTES_IN_FLIGHT

    async def _watch(self) -> bytes:
        """Ends only by raising. Dask itself would wait for workers for ever."""
        last_seen = time.monotonic()
        while True:
            if self._client.status != "running":
                raise self._lost()
            try:
                threads = await asyncio.wait_for(self._client.nthreads(), self._timeout)
            except OSError as error:
                raise self._lost() from error
            self._threads = sum(threads.values())
            if threads:
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > self._timeout:
                raise ContextAwareError(
                    f"the scheduler at {self._address} has had no workers for"
                    f" {self._timeout:g} s; start some with `dask worker {self._address}`"
                )
            await asyncio.sleep(_POLL_SECONDS)

    async def _records(self, files: list[tuple[str, bytes]]) -> bytes:
        try:
            message: bytes = await self._extracted(msgpack.encode(files))
        except ContextAwareError:
            raise
        except ImportError as error:
            raise ContextAwareError(
                f"{await self._failing_worker()} cannot import {error.name or error}; install the"
                " same version of context-aware-engine there as here, and restart it"
            ) from error
        except KilledWorker as error:
            raise ContextAwareError(
                f"workers keep dying, the last at {error.last_worker.address}; see their logs"
            ) from error
        except (Exception, asyncio.CancelledError) as error:
            is_cancelled = isinstance(error, CancelledError | asyncio.CancelledError)
            if is_cancelled or self._client.status != "running":
                raise self._lost() from error
            raise ContextAwareError(
                f"the cluster at {self._address} failed with {error!r}; see its logs, and check"
                " that it has the same version of Dask as this machine"
            ) from error
        if _paths_in(message) != sorted(path for path, _ in files):
            raise ContextAwareError(
                f"a worker of {self._address} did not return records of the files that it was"
                " sent; install context-aware-engine on the workers again"
            )
        return message

    async def _extracted(self, files: bytes) -> Any:
        future = self._client.submit(
            operator.call,
            Task(None, resolve_name, f"{_TASK}:extract"),
            self._id,
            self._versions,
            files,
            key=f"context_aware-{uuid.uuid4().hex}",
        )
        try:
            return await future
        finally:
            future.release()

    async def _failing_worker(self) -> str:
        """A task's error does not say where it was raised."""
        asked = self._client.run(resolve_name, f"{_TASK}:__name__", on_error="return")
        try:
            found = await asyncio.wait_for(asked, self._timeout)
        except OSError:
            found = {}
        failed = sorted(address for address, name in found.items() if name != _TASK)
        return f"the worker {failed[0]}" if failed else "a worker"

    def _lost(self) -> ContextAwareError:
        return ContextAwareError(
            f"lost the scheduler at {self._address}; check that it is running, and try again"
        )


def _paths_in(message: bytes) -> list[str] | None:
    try:
        return sorted(each.entry.path for each in msgpack.decode(message, type=list[FileRecord]))
    except (DecodeError, TypeError):
        return None
