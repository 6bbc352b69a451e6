"""Indexers killed at random moments, and readers of a tree that keeps changing."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from support import git, ids, write

from context_aware import Project

NAMES = "alpha bravo charlie delta echo foxtrot golf hotel".split()  # noqa: SIM905


def source(name, version):
    """Its function's name, lines and callee all tell the version."""
    callee = NAMES[version % len(NAMES)]
    head = f"from base import {callee}_base\n" + "\n" * (version % 5)
    return f"{head}def {name}_v{version}():\n    return {callee}_base({version})\n"


BASE = {"base.py": "".join(f"def {name}_base(n): ...\n" for name in NAMES)}


def start(script, *arguments):
    command = [sys.executable, "-P", "-c", script, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, start_new_session=True
    )


def assert_no_orphans(sessions):
    def running():
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) in sessions and process.status() != psutil.STATUS_ZOMBIE:
                    yield process

    for _ in range(300):
        if not (left := list(running())):
            return
        time.sleep(0.1)
    pytest.fail(f"left running: {left}")


# It speaks up at its n-th SQL statement, those inside FTS5 included, and works on meanwhile.
INDEXER = """
import sqlite3, sys
from context_aware import Project
from context_aware.indexing import refresh
refresh.SECONDS_PER_STEP /= 20_000  # so that there are half-done updates to find
count, connect = 0, sqlite3.connect
def counted(_):
    global count
    count += 1
    if count == int(sys.argv[2]):
        print("now", flush=True)
def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(counted)
    return connection
sqlite3.connect = traced
Project(sys.argv[1]).index()
print(count, flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("seed", range(5))
def test_a_killed_indexer_leaves_no_wrong_answer_and_loses_nothing(tmp_path, seed):
    """Ten kills for each seed: of first indexes for an even one, and of updates for an odd one."""
    chance, root, versions = random.Random(seed), write(tmp_path, BASE), {}
    index = root / ".context_aware/context.db"
    if seed >= 3:
        git(root, "init", "-q")

    def prepare(turn):
        for name in chance.sample(sorted(versions), len(versions) // 8):
            (root / f"{name}.py").unlink()
            del versions[name]
        for name in chance.sample([f"{name}{n}" for name in NAMES for n in range(4)], 20):
            versions[name] = turn
            write(root, {f"{name}.py": source(name, turn)})
        if seed % 2 == 0:
            shutil.rmtree(index.parent)

    sessions, cut_short = set(), 0
    with Project(root) as project:
        note = project.add_note("Keep me", on="alpha_base")
        saved = project.sets.add("job", "bravo_base")
        prepare(0)
        statements = int(start(INDEXER, root, 0).communicate("", timeout=120)[0])
        for turn in range(1, 11):
            prepare(turn)
            # Most often near either end, where the file is made and the work is committed.
            with start(INDEXER, root, 1 + int(statements * chance.betavariate(0.6, 0.6))) as victim:
                sessions.add(victim.pid)
                is_at_work = victim.stdout.readline() == "now\n"
                time.sleep(chance.choice([0, 0, 0.0005, 0.002]))
                victim.kill()
                cut_short += is_at_work and not victim.stdout.read()
            if turn % 5 == 1:
                continue  # the next one is killed as it recovers

            functions = {name: f"function:{name}.py:{name}_v{n}" for name, n in versions.items()}
            found = project.query("return", type="function", mode="list", limit=99, budget=10**5)
            assert sorted(ids(found)) == sorted(functions.values())
            callers = {each.id for each in project.refs("alpha_base").callers}
            assert callers == {functions[name] for name, n in versions.items() if n % 8 == 0}
            status = project.status()
            assert (status.files, status.symbols) == (len(versions) + 1, len(versions) + len(NAMES))
            assert (project.notes(), project.sets.show("job").revision) == ((note,), saved.revision)
            with closing(sqlite3.connect(index)) as connection:
                assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert cut_short
    assert_no_orphans(sessions)


READER = """
import json, random, sys, time
from context_aware import ContextAwareError, Project
from context_aware.indexing import refresh
refresh.SECONDS_PER_STEP /= 20_000
root, me, *names = sys.argv[1:]
chance = random.Random(me)
with Project(root) as project:
    for turn in range(15):
        name, began = chance.choice(names), time.monotonic()
        try:
            if turn % 3 == 0:
                item = project.retrieve(f"{name}.py").items[0]
                answer = [item.text, *item.dependencies]
            elif turn % 3 == 1:
                item = project.query(name, path=f"{name}.py", type="function").items[0]
                answer = [item.id, item.start_line, item.text]
            else:
                answer = [[each.id, each.line] for each in project.refs(f"{name}.py").callees]
        except ContextAwareError as error:
            assert "keeps changing" in str(error)
        else:
            print(json.dumps([name, began, time.monotonic(), answer]))
        if turn % 5 == 0:
            project.add_note(f"{me} {turn}")
    project.sets.add("job", f"{me}_base")
"""


def true_answers(name, version):
    text, line = source(name, version).rstrip(), 2 + version % 5
    callee = f"function:base.py:{NAMES[version % len(NAMES)]}_base"
    function = [f"function:{name}.py:{name}_v{version}", line, text[text.index("def") :]]
    return [[text, callee], function, [[callee, line + 1]]]


def test_eight_readers_get_what_was_true_at_some_time_during_the_call(tmp_path):
    root = write(tmp_path / "root", BASE | {f"{name}.py": source(name, 0) for name in NAMES})
    chance = random.Random(0)
    writes = {name: [(0.0, 0.0)] for name in NAMES}  # for each version: just before, just after
    readers = [start(READER, root, me, *NAMES) for me in NAMES]
    deadline = time.monotonic() + 300
    while any(each.poll() is None for each in readers) and time.monotonic() < deadline:
        name = chance.choice(NAMES)
        write(tmp_path, {"draft": source(name, len(writes[name]))})
        before = time.monotonic()
        (tmp_path / "draft").replace(root / f"{name}.py")
        writes[name].append((before, time.monotonic()))
        time.sleep(0.03)

    answers = []
    for reader in readers:
        reader.kill()
        output, errors = reader.communicate()
        assert reader.returncode == 0, errors
        answers += map(json.loads, output.splitlines())
    for name, began, ended, answer in answers:
        oldest = max(n for n, (_, after) in enumerate(writes[name]) if after <= began)
        newest = max(n for n, (before, _) in enumerate(writes[name]) if before <= ended)
        assert any(answer in true_answers(name, n) for n in range(oldest, newest + 1))
    assert len(answers) > 100  # of 120; a file that changes during every attempt is refused
    project = Project(root)
    assert len({note.text for note in project.notes()}) == 3 * len(NAMES)
    assert {item.name for item in project.sets.show("job").items} == {f"{n}_base" for n in NAMES}
    assert_no_orphans({reader.pid for reader in readers})
