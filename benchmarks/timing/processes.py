"""Runs a command for its output, its wall time and its peak memory."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

# Without bytecode, imports take two or three times as long as they do for users.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
Command = Sequence[str | Path]


class MeasurementError(Exception):
    pass


def run(command: Command, folder: Path, environment: Mapping[str, str] = ENVIRONMENT) -> str:
    """The output goes to a file, so that no reader competes with the command."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
        with started(command, cwd=folder, env=environment, **streams) as process:
            code = process.wait()
        output.seek(0)
        errors.seek(0)
        if code:
            said = " ".join((errors.read() or output.read()).decode(errors="replace").split())
            shown = " ".join(" ".join(map(str, command)).split())[:160]
            raise MeasurementError(f"`{shown}` ended with {code}: {said[-400:] or 'no output'}")
        return output.read().decode(errors="replace")


@contextmanager
def started(command: Command, **options: object) -> Iterator[subprocess.Popen]:
    """Neither the process nor its children outlive the block."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                parent = psutil.Process(process.pid)
                for each in [*parent.children(recursive=True), parent]:
                    with suppress(psutil.Error):
                        each.kill()


def git(folder: Path, *arguments: str | Path) -> str:
    return run(["git", "-c", f"core.hooksPath={os.devnull}", *arguments], folder)


def settle() -> None:
    """The index distrusts the stamp of a file that changed in the last two seconds."""
    time.sleep(2.2)


@contextmanager
def sampling_memory(samples: list[int]) -> Iterator[None]:
    """Appends the resident bytes of all our child processes together, ten times a second."""
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            total = 0
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += child.memory_info().rss
            samples.append(total)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
