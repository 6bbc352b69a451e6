"""Several processes on one root, and runs that end badly."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from support import ids, run, write

from context_aware import Project

FILES = {f"m{n}.py": f"def work{n}():\n    return {n}\n" for n in range(30)}
BODY = "".join(f"def f{n}(a):\n    return g(a, [{n}])\n" for n in range(60))
MANY = {f"many/m{n}.py": BODY for n in range(120)}
WAITING = "context_aware: waiting for another process that is updating the index"


def start(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-P", *map(str, arguments)], text=True, **pipes, **options
    )


def is_sound(root):
    with closing(sqlite3.connect(root / ".context_aware/context.db")) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


EDITOR = """
import pathlib, sys
from context_aware import Project
root, me = pathlib.Path(sys.argv[1]), sys.argv[2]
for turn in range(2):
    text = f"def edit_{me}_{turn}(): ..."
    (root / f"own{me}.py").write_text(text)
    assert Project(root).retrieve(f"edit_{me}_{turn}").items[0].text == text
"""


def test_eight_processes_each_see_their_own_edits(tmp_path):
    write(tmp_path, FILES)
    for process in [start("-c", EDITOR, tmp_path, n) for n in range(8)]:
        _, errors = process.communicate(timeout=120)
        assert (process.returncode, set(errors.splitlines()) - {WAITING}) == (0, set())
    assert Project(tmp_path).status().symbols == len(FILES) + 8
    assert is_sound(tmp_path)


TOGETHER = """
import sys
from context_aware import Project
print(flush=True)
sys.stdin.readline()
print(Project(sys.argv[1]).query("work7").items[0].id)
"""


@pytest.mark.parametrize("damage", ["PRAGMA user_version = 2", "UPDATE facts SET outline = x'01'"])
def test_eight_processes_rebuild_an_unusable_index_once(tmp_path, damage):
    Project(write(tmp_path, FILES)).index()
    with closing(sqlite3.connect(tmp_path / ".context_aware/context.db")) as connection:
        connection.executescript(damage)
    processes = [start("-c", TOGETHER, tmp_path) for _ in range(8)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    outputs, errors = zip(*(process.communicate(timeout=120) for process in processes), strict=True)
    assert outputs == ("function:m7.py:work7\n",) * 8, errors
    assert "".join(errors).count("building it again") == 1
    assert is_sound(tmp_path)


def test_threads_share_a_project(make):
    project = make(FILES)
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda n: ids(project.query(f"work{n}"))[0], range(16)))
    assert found == [f"function:m{n}.py:work{n}" for n in range(16)]


PAUSING = """
import sys
from context_aware.cli import main, progress
def pause(self, done, total):
    if done == 20:
        print(flush=True)
        sys.stdin.readline()
progress.ProgressBar.update = pause
main.main()
"""


@pytest.fixture
def in_mid_index(tmp_path):
    """The command line, held in its transaction until it gets a line on stdin."""
    Project(write(tmp_path, FILES)).index()
    write(tmp_path, MANY)
    with start("-c", PAUSING, "index", cwd=tmp_path, start_new_session=True) as process:
        assert process.stdout.readline() == "\n"
        yield process
        process.kill()


def assert_ended(workers):
    _, alive = psutil.wait_procs(workers, timeout=0)
    for _ in range(600):
        if not (alive := [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]):
            return
        _, alive = psutil.wait_procs(alive, timeout=0.05)
    pytest.fail(f"left running: {alive}")


def test_the_next_call_recovers_from_kill_9(tmp_path, in_mid_index):
    workers = psutil.Process(in_mid_index.pid).children()
    in_mid_index.kill()
    done = run("status", "--format", "json", cwd=tmp_path)
    assert (json.loads(done.stdout)["files"], done.stderr) == (len(FILES) + len(MANY), "")
    assert is_sound(tmp_path)
    assert_ended(workers)


def test_ctrl_c_is_one_line_and_leaves_no_worker(tmp_path, in_mid_index):
    workers = psutil.Process(in_mid_index.pid).children()
    os.killpg(in_mid_index.pid, signal.SIGINT)
    output, errors = in_mid_index.communicate(timeout=60)
    assert (in_mid_index.returncode, output) == (130, "")
    assert errors.strip() == "context_aware: interrupted"
    assert_ended(workers)
    assert Project(tmp_path).status().files == len(FILES) + len(MANY)


def test_a_busy_index_is_waited_for_and_the_wait_can_be_interrupted(tmp_path, in_mid_index):
    patient, impatient = (start("-m", "context_aware", "index", cwd=tmp_path) for _ in range(2))
    assert patient.stderr.readline() == impatient.stderr.readline() == WAITING + "\n"
    impatient.send_signal(signal.SIGINT)
    assert impatient.communicate(timeout=60)[1].strip() == "context_aware: interrupted"
    first, _ = in_mid_index.communicate("\n", timeout=60)
    assert first.startswith("150 files")
    assert patient.communicate(timeout=60) == (first, "")


OVERFLOWING = """
import resource, sys
from context_aware import ContextAwareError, Project
project = Project(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
large = '{"version": 1, "items": [], "request": {"task": "%s"}}' % ("x " * 30_000)
for change in (lambda: project.add_note("€" * 20_000), lambda: project.sets.restore("job", large)):
    try:
        change()
    except ContextAwareError as error:
        print(error)
"""


def test_a_full_disk_loses_no_note_and_no_set(tmp_path):
    project = Project(write(tmp_path, FILES))
    note, saved = project.add_note("Keep me"), project.sets.add("job", "work1")
    output, _ = start("-c", OVERFLOWING, tmp_path).communicate(timeout=60)
    assert [line.startswith("cannot write") for line in output.splitlines()] == [True, True]
    assert (project.notes(), project.sets.show("job")) == ((note,), saved)


@pytest.mark.parametrize("room", [0, 20_000, 200_000])
def test_a_full_disk_is_one_line_and_the_next_call_recovers(tmp_path, room):
    git_ignore = write(tmp_path, MANY) / ".context_aware/.gitignore"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = run("index", cwd=tmp_path, preexec_fn=limit)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "free space" in done.stderr
    assert Project(tmp_path).status().files == len(MANY)
    assert git_ignore.read_text() == "*\n"
