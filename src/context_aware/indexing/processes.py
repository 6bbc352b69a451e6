"""Starts worker processes, and keeps one waiting: a start costs more than a changed file."""

import atexit
import os
import subprocess
import sys
from contextlib import suppress

Process = subprocess.Popen[bytes]

# -P keeps the current folder, which may be the indexed code, off the worker's import path.
_START = """
import sys
sys.path += sys.argv[1:]
from context_aware.indexing.{module} import serve
serve()
"""

_READ = ("PYTHON", "LANG", "LC_")  # the starts of the variables that can change a worker's results

# Shared by all projects, since each batch names its root. A spare ends when its stdin closes.
_spares: list[tuple[Process, object]] = []


def start(module: str = "worker") -> Process:
    script = _START.format(module=module)
    command = [sys.executable, "-P", "-c", script, *filter(os.path.isabs, sys.path)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def end(process: Process) -> None:
    with suppress(OSError), process:
        process.kill()


def take_spare() -> Process | None:
    try:
        process, conditions = _spares.pop()
    except IndexError:
        return None
    if conditions == _conditions() and process.poll() is None:
        return process
    end(process)
    return None


def keep_as_spare(process: Process, most: int) -> None:
    _spares.append((process, _conditions()))
    with suppress(IndexError):
        end(_spares.pop(most)[0])


@atexit.register
def end_spare() -> None:
    while _spares:
        if process := take_spare():
            end(process)


def _conditions() -> object:
    """What a new process would inherit, and would read."""
    variables = {name: value for name, value in os.environ.items() if name.startswith(_READ)}
    return os.getpid(), sys.executable, list(sys.path), variables
