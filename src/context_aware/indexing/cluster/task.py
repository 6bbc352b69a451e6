"""What a Dask worker runs.

Each of its threads hands files to a process of ours, as a local run does. So threads parse in
parallel and share no parser, and a parser that hangs or crashes leaves the Dask worker alone.
"""

import threading
from functools import lru_cache

from distributed import get_worker
from msgspec import msgpack

from context_aware.errors import ContextAwareError
from context_aware.indexing import pool, processes
from context_aware.indexing.cluster.versions import CODE, code_digest, versions_of

_IDLE_SECONDS = 10
_LOADED_CODE = code_digest()

_timing = threading.Lock()
_idle_timer: threading.Timer | None = None


def extract(run: str, versions: bytes, files: bytes) -> bytes:
    """Records for paths and their bytes, both as msgpack. Clients of any version call this."""
    worker = get_worker()
    if difference := _difference(run, versions):
        raise ContextAwareError(
            f"the worker {worker.address} has {difference}; install the same versions there as"
            " here, and restart it"
        )
    try:
        decoded = msgpack.decode(files, type=list[tuple[str, bytes]])
        return msgpack.encode(pool.records_of(decoded, spares=worker.state.nthreads))
    except ContextAwareError as error:
        raise ContextAwareError(f"on the worker {worker.address}, {error}") from None
    finally:
        _end_processes_when_idle()


@lru_cache(maxsize=16)
def _difference(run: str, versions: bytes) -> str:
    """Looked for once in each run, since a worker can outlive an upgrade of its packages."""
    processes.end_spare()
    wanted = msgpack.decode(versions, type=dict[str, str])
    for name, found in [*versions_of(wanted).items(), (CODE, _LOADED_CODE)]:
        if found != wanted.get(name):
            return f"another version of {name} ({found}, not {wanted.get(name)})"
    return ""


def _end_processes_when_idle() -> None:
    global _idle_timer
    with _timing:
        if _idle_timer:
            _idle_timer.cancel()
        _idle_timer = threading.Timer(_IDLE_SECONDS, processes.end_spare)
        _idle_timer.daemon = True
        _idle_timer.start()
