"""Gets records from a Dask cluster, through a process of ours that is the cluster's client.

In a process of its own, Dask cannot log to our streams, change the caller's logging or hold up
an exit, and reading and sending files takes no time from the one writer.
"""

import os
import re
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from queue import Empty, Queue

from msgspec import msgpack

from context_aware.errors import ContextAwareError, UsageError
from context_aware.indexing import processes
from context_aware.indexing.worker import receive, send
from context_aware.model.facts import FileRecord

# The address, the root (its name need not be text) and the paths.
Request = tuple[str, bytes, Sequence[str]]
# Some records, or why no more will come.
ClientMessage = list[FileRecord] | str

# Dask would fill in a host or a port that is left out.
_ADDRESS = r"(?:(?:tcp|tls)://)?(?:\w[\w.-]*|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})"


def check_address(address: str) -> None:
    match = re.fullmatch(_ADDRESS, address) if isinstance(address, str) else None
    if not match or not 0 < int(match[1]) < 2**16:
        raise UsageError(
            f"{address!r} is not a scheduler's address; give tcp://HOST:PORT or tls://HOST:PORT"
        )


def read_on_cluster(
    address: str, root: str, paths: Sequence[str], check: Callable[[], None]
) -> Generator[FileRecord, None, None]:
    process = processes.start("cluster.client")
    messages: Queue[bytes | None] = Queue(1)
    request = (address, os.fsencode(root), paths)
    thread = threading.Thread(target=_talk, args=(process, request, messages), daemon=True)
    thread.start()
    try:
        waiting = len(paths)
        while waiting:
            check()
            try:
                message = messages.get(timeout=0.2)
            except Empty:
                continue
            if message is None:
                raise ContextAwareError(
                    f"the process that talks to {address} has died; try again, or install the"
                    " extra `cluster` again"
                )
            answer: ClientMessage = msgpack.decode(message, type=ClientMessage)
            if isinstance(answer, str):
                raise ContextAwareError(answer)
            waiting -= len(answer)
            yield from answer
    finally:
        process.kill()  # the scheduler drops the tasks and results of a client that has gone
        while thread.is_alive():
            with suppress(Empty):
                messages.get_nowait()  # the thread may be waiting for room
            thread.join(0.01)
        processes.end(process)


def _talk(process: processes.Process, request: Request, messages: Queue[bytes | None]) -> None:
    assert process.stdin and process.stdout
    with suppress(OSError):  # a lost process shows as a missing answer
        send(process.stdin, msgpack.encode(request))
    while message := receive(process.stdout):
        messages.put(message)
    messages.put(None)
