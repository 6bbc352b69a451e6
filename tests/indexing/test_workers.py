"""Parser processes that hang, crash or never start."""

import signal
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest
from support import ids

from context_aware import ContextAwareError
from context_aware.indexing import pool


def problems(project):
    return {each.path: each.reason for each in project.status().skipped}


def workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * ("indexing.worker" in " ".join(child.cmdline()))
    return found


@contextmanager
def signalling(number, *, times, after_bytes=0):
    """Signals our next workers: at once, or when they have written a message of their own."""
    hit, is_over = set(), threading.Event()

    def watch():
        while len(hit) < times and not is_over.wait(0.002):
            for worker in set(workers()) - hit:
                with suppress(psutil.Error):
                    if worker.io_counters().write_chars >= after_bytes:
                        worker.send_signal(number)
                        hit.add(worker)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield hit
    finally:
        is_over.set()
        thread.join()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(pool, "SECONDS_PER_BATCH", 2)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # so that all it writes is messages


SLOW = "".join(f"def f{n}(a):\n    return g(a, [{n}])\n" for n in range(8000)) + "# needle\n"


@pytest.mark.parametrize(
    ("number", "reason"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "took over 2 s")]
)
def test_a_file_whose_worker_fails_is_reported_and_still_searched(make, impatient, number, reason):
    project = make({"slow.py": SLOW})
    with signalling(number, times=1, after_bytes=1):
        assert problems(project) == {"slow.py": f"searched as plain text: the parser {reason}"}
    assert ids(project.query("needle")) == ["file:slow.py"]
    assert workers() == []


def test_the_other_files_of_a_lost_batch_are_not_blamed(make, impatient):
    project = make({"a.py": "def a(): ...\n", "b.py": SLOW[:80_000].rpartition("def")[0]})
    with signalling(signal.SIGKILL, times=1, after_bytes=1) as hit:
        assert problems(project) == {}
    assert hit
    assert ids(project.retrieve(["a.py:a", "f7"])) == ["function:a.py:a", "function:b.py:f7"]


def test_a_worker_that_is_lost_as_it_starts_is_replaced(make):
    project = make({"a.py": "def a(): ...\n"})
    with signalling(signal.SIGKILL, times=1) as hit:
        assert project.status().symbols == 1
    assert hit


def test_workers_that_never_start_are_one_error_and_no_file_is_blamed(make):
    project = make({"a.py": "def a(): ...\n"})
    with signalling(signal.SIGKILL, times=99), pytest.raises(ContextAwareError, match="not start"):
        project.status()
    assert (project.status().symbols, problems(project)) == (1, {})
