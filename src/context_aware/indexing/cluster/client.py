"""The process that `read_on_cluster` starts: a request on stdin, answers on stdout."""

import asyncio
import os
import signal
import sys
import threading
from functools import partial

from msgspec import msgpack

from context_aware.errors import ContextAwareError
from context_aware.indexing.cluster import Request
from context_aware.indexing.cluster.batches import batches
from context_aware.indexing.worker import receive, send


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    answer = partial(send, os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Dask may be set up to log to stdout
    address, root, paths = msgpack.decode(receive(sys.stdin.buffer) or b"", type=Request)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()

    # Not `asyncio.run`, which on an error would first wait for Dask to wind down.
    loop = asyncio.new_event_loop()
    try:
        from context_aware.indexing.cluster.run import run

        loop.run_until_complete(run(address, batches(os.fsdecode(root), paths), answer))
        return
    except ContextAwareError as error:
        problem = str(error)
    except ImportError as error:
        problem = (
            f"cannot import {error.name or error}; install context-aware-engine with its extra"
            " `cluster` (pip install '.[cluster]' in a checkout)"
        )
    except Exception as error:
        problem = f"cannot use {address} ({error!r}); check the address and Dask's configuration"
    answer(msgpack.encode(" ".join(problem.split())))


def _end_with_the_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
