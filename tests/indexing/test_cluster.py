"""`index --scheduler`, on a real scheduler and real workers."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from support import ids, run, write
from support.clusters import HOST, Cluster, Tap, listening, until

import context_aware
from context_aware import ContextAwareError, Project, UsageError

PATIENCE = "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "Qk9HVVM" * 9
FEW = {"a.py": "def a(): ...\n"}
# Twenty batches, so that most are unsent when the first comes back.
FLEET = {
    **{f"notes/n{n}.txt": f"remark {n}\n" for n in range(1200)},
    **{f"app/m{n}.py": f"from app.pay import charge\ndef buy{n}(): charge()\n" for n in range(40)},
    "app/pay.py": "def charge():\n    return 'visible marker'\n",
    "app/broken.py": "def (:\ndef whole(): ...\n",
    "app/old.py": b"def caf\xe9(): ...\n",
    "web/cart.ts": "export class Cart { total() { return 1 } }\n",
    "svc/main.go": "package main\nfunc Serve() {}\n",
    "empty.py": "",
    "blob.dat": b"\0binary marker",
    "large.txt": "x" * 2**21 + "!",
    ".env": "TOKEN=named-secret\n",
    "deploy.yaml": KEY,
    "deploy16.yaml": KEY.encode("utf-16"),
}


def answers(project):
    status = project.status()
    replies = (
        project.discover("charge the cart total"),
        project.query("remark 1100"),
        project.refs("app/pay.py:charge"),
        project.retrieve(["web", "svc", "app/old.py", "app/broken.py"], mode="skeleton"),
    )
    counts = (status.files, status.symbols, status.languages, status.skipped)
    return counts, [reply.render("json") for reply in replies]


@pytest.fixture(scope="module")
def fleet_folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("fleet") / "private-place", FLEET)


@pytest.fixture(scope="module")
def local_answers(fleet_folder):
    return answers(Project(fleet_folder))


@pytest.fixture
def fleet(fleet_folder, local_answers):
    shutil.rmtree(fleet_folder / ".context_aware", ignore_errors=True)
    return fleet_folder


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def with_workers(cluster, count):
    for worker in cluster.workers[count:]:
        cluster.kill(worker)
    until(lambda: cluster.count("workers") == len(cluster.workers))
    while len(cluster.workers) < count:
        cluster.add_worker()
    return cluster


@pytest.fixture
def closed_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind((HOST, 0))
        yield f"tcp://{HOST}:{holder.getsockname()[1]}"


def children(process, module):
    found = []
    for child in process.children():
        with suppress(psutil.Error):
            found += [child] * (f"indexing.{module} " in " ".join(child.cmdline()))
    return found


def midway(root, action):
    return Project(root, progress=lambda done, _: done == 1 and action())


def one_line(done, code=1):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1), done.stderr
    return done.stderr


def test_the_workers_parse_and_see_neither_the_root_nor_secrets(running, fleet, local_answers):
    cluster, reports, held, me = with_workers(running, 2), [], [], psutil.Process()

    def look(done, total):
        reports.append((done, total))
        if done % 100 == 1:
            held.append(cluster.count("tasks"))
            assert children(me, "worker") == []
            (client,) = children(me, "cluster.client")
            assert (listening(client), client.children()) == ([], [])

    with closing(Tap(cluster.address)) as tap:
        Project(fleet, progress=look).index(scheduler=tap.address)
    for worker in cluster.workers:
        (parser,) = children(worker, "worker")
        assert parser.io_counters().write_chars > 1000
    assert b"visible marker" in tap.sent
    private = (b"private-place", b"named-secret", b"Qk9HVVM", b"deploy", b"binary marker")
    assert [text for text in private if text in tap.sent] == []

    to_read = len(FLEET) - 1
    assert reports == [(done, to_read) for done in range(1, to_read + 1)]
    assert 0 < max(held) <= 12  # six in flight, and as many whose release is on its way
    until(lambda: cluster.count("tasks") == 0)
    assert children(me, "cluster.client") == []
    assert answers(Project(fleet)) == local_answers


def test_a_file_with_a_masked_value_is_parsed_here(running, make):
    cluster = with_workers(running, 2)
    project = make({**FEW, "db.py": "def connect():\n    return login(password='plum7tart')\n"})
    with closing(Tap(cluster.address)) as tap:
        project.index(scheduler=tap.address)
    assert b"def a()" in tap.sent and b"plum" not in tap.sent
    assert "password='«masked»'" in project.retrieve("connect").items[0].text


def test_a_worker_that_is_killed_midway_changes_nothing(running, fleet, local_answers):
    cluster = with_workers(running, 2)
    victim = cluster.workers[1]
    killer = threading.Timer(1, cluster.kill, [victim])

    def fail():
        victim.suspend()  # so that it dies with batches in its hands
        killer.start()

    midway(fleet, fail).index(scheduler=cluster.address)
    killer.join()
    assert answers(Project(fleet)) == local_answers


def test_a_file_that_crashes_the_parser_costs_that_file(running, make):
    (worker,) = with_workers(running, 1).workers
    for idle in children(worker, "worker"):
        idle.kill()
    until(lambda: not children(worker, "worker"))
    slow = "".join(f"def f{n}(a):\n    return g(a, [{n}])\n" for n in range(8000)) + "# needle\n"
    project = make({"slow.py": slow})

    def crash():
        until(lambda: [p for p in children(worker, "worker") if is_parsing(p)])[0].kill()

    def is_parsing(parser):
        with suppress(psutil.Error):
            return any("tree_sitter_python" in each.path for each in parser.memory_maps())

    thread = threading.Thread(target=crash)
    thread.start()
    status = project.index(scheduler=running.address)
    thread.join()
    assert [each.reason for each in status.skipped] == [
        "searched as plain text: the parser crashed"
    ]
    assert ids(project.query("needle")) == ["file:slow.py"]
    assert running.count("workers") == 1


def test_ctrl_c_is_one_line_and_leaves_nothing_behind(running, tmp_path):
    cluster = with_workers(running, 0)
    until(lambda: cluster.count("tasks") == 0)
    command = [sys.executable, "-P", "-m", "context_aware", "index", "--scheduler", cluster.address]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with psutil.Popen(command, cwd=write(tmp_path, FEW), start_new_session=True, **pipes) as cli:
        until(lambda: cluster.count("tasks"))
        (client,) = cli.children()
        os.killpg(cli.pid, signal.SIGINT)
        output, errors = cli.communicate(timeout=60)
    assert (cli.returncode, output, errors.strip()) == (130, b"", b"context_aware: interrupted")
    assert not client.is_running()
    until(lambda: cluster.count("tasks") == 0)


def test_a_worker_that_joins_later_with_other_code_is_refused(running, make, tmp_path):
    cluster = with_workers(running, 0)
    until(lambda: cluster.count("tasks") == 0)
    other = tmp_path / "other"
    shutil.copytree(Path(context_aware.__file__).parent, other / "context_aware")
    query = other / "context_aware/languages/python/python.scm"
    original = query.read_text()
    query.write_text("")

    def join():
        until(lambda: cluster.count("tasks"))
        cluster.add_worker(PYTHONPATH=str(other))

    def assert_refused(cause):
        with pytest.raises(ContextAwareError, match=rf"^the worker tcp://{HOST}:\d+ {cause}.*it$"):
            project.index(scheduler=cluster.address)

    project, thread = make(FEW), threading.Thread(target=join)
    thread.start()
    try:
        assert_refused("has another version of context-aware-engine's code")
        thread.join()
        query.write_text(original)
        grammar = "Name: tree-sitter-go\nVersion: 0.1\n"
        write(other, {"tree_sitter_go-0.1.dist-info/METADATA": grammar})
        assert_refused(r"has another version of tree-sitter-go \(0.1, not")
    finally:
        thread.join()
        with_workers(cluster, 0)
    assert project.status().symbols == 1


def test_a_worker_without_the_package_is_refused(running, tmp_path):
    cluster = with_workers(running, 0)
    absent = "raise ModuleNotFoundError(name='context_aware')"
    cluster.add_worker(PYTHONPATH=str(write(tmp_path / "bare", {"context_aware.py": absent})))
    done = run("index", "--scheduler", cluster.address, cwd=write(tmp_path / "root", FEW))
    with_workers(cluster, 0)
    assert f"the worker tcp://{HOST}:" in one_line(done)
    assert "cannot import context_aware; install" in done.stderr


def test_a_scheduler_without_workers_is_one_line(running, tmp_path, monkeypatch):
    monkeypatch.setenv(PATIENCE, "3s")
    done = run("index", "--scheduler", with_workers(running, 0).address, cwd=write(tmp_path, FEW))
    assert "has had no workers for 3 s" in one_line(done)


def test_a_scheduler_that_dies_is_one_line(make, tmp_path, capfd):
    with Cluster(tmp_path) as cluster:
        killer = threading.Thread(
            target=lambda: until(lambda: cluster.count("tasks")) and cluster.scheduler.kill()
        )
        killer.start()
        project = make(FEW)
        with pytest.raises(ContextAwareError, match=r"^lost the scheduler at tcp.*try again$"):
            project.index(scheduler=cluster.address)
        killer.join()
    assert capfd.readouterr() == ("", "")
    assert project.status().symbols == 1


def test_an_unreachable_scheduler_is_one_line(closed_address, tmp_path, monkeypatch):
    monkeypatch.setenv(PATIENCE, "0.2s")
    done = run("index", "--scheduler", closed_address, cwd=write(tmp_path, FEW))
    assert f"no Dask scheduler answered at {closed_address}" in one_line(done)


@pytest.mark.parametrize("more", [(), ("--embedding-model", "./never-reached")])
def test_the_missing_extra_is_one_line(closed_address, tmp_path, monkeypatch, more):
    absent = write(tmp_path / "bare", {"dask.py": "raise ModuleNotFoundError(name='dask')"})
    monkeypatch.setenv("PYTHONPATH", str(absent))
    done = run("index", "--scheduler", closed_address, *more, cwd=write(tmp_path / "root", FEW))
    assert "with its extra `cluster`" in one_line(done)


def test_only_the_argument_names_a_scheduler_and_only_changes_need_one(
    closed_address, make, monkeypatch
):
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", closed_address)
    project = make({**FEW, "dask.yaml": f"scheduler-address: {closed_address}\n"})
    assert project.index().symbols == 1
    assert project.index(scheduler=closed_address).symbols == 1
    assert "distributed" not in sys.modules
    # The index is up to date, so an address that slipped through would still not be used.
    for address in ("", " ", "tcp://", ":1", HOST, f"{HOST}:0", f"{HOST}:70000", "inproc://a:1"):
        with pytest.raises(UsageError, match="is not a scheduler's address"):
            project.index(scheduler=address)
    assert "give tcp://HOST:PORT" in one_line(run("index", "--scheduler", "", cwd=project.root), 2)
