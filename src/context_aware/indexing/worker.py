"""A process that reads files for the indexer: requests on stdin, records on stdout."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import IO

from msgspec import msgpack

from context_aware.indexing.records import read_record, record_of

READY = b"ready"

# A path under the root, or a path with the bytes that another machine has read.
File = str | tuple[str, bytes]
# The root (its name need not be text), the files, and how their parser failed before.
Batch = tuple[bytes, Sequence[File], str]


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(4) + message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """The next message, or None if the other side has gone."""
    size = int.from_bytes(stream.read(4))
    message = stream.read(size)
    return message if size and len(message) == size else None


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    gc.set_threshold(100_000)  # extraction makes many objects and hardly any cycles
    # Imported now, so that a broken install is not taken for a fault of each file.
    import ftfy  # noqa: F401

    import context_aware.languages.core.extractor  # noqa: F401

    send(sys.stdout.buffer, READY)
    while message := receive(sys.stdin.buffer):
        root, files, parser_failure = msgpack.decode(message, type=Batch)
        records = [
            read_record(os.fsdecode(root), file, parser_failure)
            if isinstance(file, str)
            else record_of(*file, parser_failure)
            for file in files
        ]
        send(sys.stdout.buffer, msgpack.encode(records))
