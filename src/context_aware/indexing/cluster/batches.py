"""Reads files for a cluster, and decides which of them leave the machine."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from context_aware.indexing import pool
from context_aware.indexing.records import path_record, record_of
from context_aware.model.facts import FileRecord, Role
from context_aware.repo.files.notebooks import is_notebook
from context_aware.repo.files.reading import (
    UnreadableError,
    as_served,
    decode,
    read_bytes,
    unmasked,
)
from context_aware.repo.files.roles import refusal_by_text

# Enough work to outweigh what Dask spends on a task, and little to lose with a worker.
_BYTES = 256 * 1024
_FILES = 64


class Batch(NamedTuple):
    to_send: list[tuple[str, bytes]]
    kept_local: list[FileRecord]  # the records of files that are not sent


def batches(root: str, paths: Iterable[str]) -> Iterator[Batch]:
    batch, size = Batch([], []), 0
    for path in paths:
        try:
            data = read_bytes(root, path)
        except UnreadableError as error:
            batch.kept_local.append(path_record(path, Role.LISTED, str(error)))
        else:
            if _is_refused(path, data):
                batch.kept_local.append(record_of(path, data))  # which does not parse it
            elif _has_secrets(path, data):
                batch.kept_local.extend(pool.records_of([(path, data)], spares=1))
            else:
                batch.to_send.append((path, data))
                size += len(data)
        if size >= _BYTES or len(batch.to_send) + len(batch.kept_local) >= _FILES:
            yield batch
            batch, size = Batch([], []), 0
    if batch.to_send or batch.kept_local:
        yield batch


def _has_secrets(path: str, data: bytes) -> bool:
    text = decode(data)[0]
    # A notebook is sent with its outputs.
    return as_served(path, text) != unmasked(path, text) or (
        is_notebook(path) and as_served("", text) != text
    )


def _is_refused(path: str, data: bytes) -> bool:
    try:
        return refusal_by_text(path, decode(data)[0]) is not None
    except UnicodeError:
        return True
