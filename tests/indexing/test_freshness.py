"""Every answer is that of the tree as it is now, whatever the index held before."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from support import git, ids, run, write
from support.edits import CHANGES, TREE, edit_keeping_size_and_time, names

from context_aware import IdError, Project
from context_aware.repo.files import stamps


@pytest.fixture(scope="module")
def settled(tmp_path_factory):
    """A project for each use, whose files are old enough for their stamps to be trusted."""
    projects = {}
    for name in [*CHANGES, "idle", "widen", "git", "link", "ignored_link"]:
        root = write(tmp_path_factory.mktemp(name), TREE)
        (root / "empty").mkdir()
        for _ in range(100):  # twins, as an unpacked archive has them: all times are equal
            twins = [root / "a/one.py", root / "b/one.py"]
            for twin in twins:
                os.utime(twin, (1e9, 1e9))
            if len({twin.stat().st_ctime_ns for twin in twins}) == 1:
                break
        if name in ("git", "link", "ignored_link"):
            write(root, {f"a/more{n}.txt": "alpha" for n in range(10)})
            git(root, "init", "-q")
            git(root, "add", ".")
        projects[name] = Project(root)
        projects[name].init()
    time.sleep(2.1)
    return projects


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_to_a_settled_tree_shows_in_the_next_answer(settled, name):
    project, (change, symbol, paths) = settled[name], CHANGES[name]
    project.index()
    change(project.root)
    assert [path for path, text in names(project) if symbol in text] == paths


@pytest.mark.parametrize("name", ["idle", "git"])
def test_a_settled_tree_is_neither_walked_nor_read(settled, monkeypatch, name):
    project, opened = settled[name], []
    project.index()

    def spy(function):
        return lambda path, *more, **options: (
            opened.append(str(path)) or function(path, *more, **options)
        )

    monkeypatch.setattr(os, "scandir", spy(os.scandir))
    monkeypatch.setattr("builtins.open", spy(open))
    assert project.status().symbols == 3
    own = project.root / ".context_aware"
    assert {path for path in opened if str(project.root) in path} == {str(own), str(own / "owner")}


@pytest.mark.parametrize("name", ["link", "ignored_link"])
def test_a_tracked_folder_becomes_a_link_and_a_folder_again(settled, name):
    """Its files keep their stamps all along."""
    project, root = settled[name], settled[name].root
    before = names(project)
    write(root, {".git/info/exclude": "/a\n" if name == "ignored_link" else ""})
    (root / "a").rename(root / "c")
    (root / "a").symlink_to("c")
    if name == "link":  # git does not tell of an ignored one, which shows when source is read
        assert project.status().symbols == 3
    assert {item.path[0] for item in project.query("alpha").items} == {"c"}
    (root / "a").unlink()
    (root / "c").rename(root / "a")
    assert names(project) == before


def test_a_new_part_of_a_settled_tree_is_walked(settled):
    assert settled["widen"].index("b").symbols == 1
    assert settled["widen"].index("a").symbols == 3


def test_an_edit_of_equal_size_in_the_same_second(make):
    project = make(TREE)
    project.index()
    edit_keeping_size_and_time(project.root)
    assert ids(project.retrieve("omega", mode="list")) == ["function:a/one.py:omega"]
    with pytest.raises(IdError):
        project.retrieve("alpha", mode="list")


def test_only_changed_files_are_parsed_again(tmp_path):
    calls = []
    project = Project(write(tmp_path, TREE), progress=lambda *call: calls.append(call))
    project.index()
    calls.clear()
    write(tmp_path, {**TREE, "b/one.py": "def omega(): ...\n"})
    project.index()
    assert calls == [(1, 1)]


def test_a_switch_of_branches_and_a_rename(make):
    project = make({"a.py": "def alpha(): ...\n"})
    root = project.root
    git(root, "init", "-qb", "one")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "One")
    git(root, "checkout", "-qb", "two")
    write(root, {"a.py": "def omega(): ...\n"})
    git(root, "commit", "-qam", "Two")
    assert ids(project.query("alpha")) == []
    git(root, "checkout", "-q", "one")
    assert ids(project.query("alpha")) == ["function:a.py:alpha"]
    git(root, "mv", "a.py", "b.py")
    assert ids(project.query("alpha")) == ["function:b.py:alpha"]


def test_dependencies_follow_changes_to_other_files(make):
    project = make(
        {"app.py": "from lib import f\ndef main():\n    f()\n", "lib.py": "def f(): ...\n"}
    )

    def uses():
        return project.retrieve("main").items[0].dependencies

    assert uses() == ("function:lib.py:f",)
    write(project.root, {"lib.py": "from core import f\n", "core.py": "def f(): ...\n"})
    assert uses() == ("function:core.py:f",)
    write(project.root, {"lib/__init__.py": "def f(): ...\n"})
    assert uses() == ("function:lib/__init__.py:f",)


def test_a_file_that_changes_between_indexing_and_reading(tmp_path):
    edits = ["# moved down\ndef alpha():\n    return 2\n"]

    def edit(done, total):
        if edits:
            write(tmp_path, {"a.py": edits.pop()})

    project = Project(write(tmp_path, {"a.py": "def alpha():\n    return 1\n"}), progress=edit)
    assert project.retrieve("alpha").items[0].text == "def alpha():\n    return 2"


def test_many_files_that_change_between_indexing_and_reading(tmp_path):
    paths = [f"m{n}.py" for n in range(12)]

    def edit(done, total):
        if done == total == len(paths):
            write(tmp_path, dict.fromkeys(paths, "x = 2"))

    project = Project(write(tmp_path, dict.fromkeys(paths, "x = 1")), progress=edit)
    assert [item.text for item in project.retrieve(".").items] == ["x = 2"] * len(paths)


def test_more_changed_files_than_sqlite_has_variables(make, monkeypatch, caplog):
    """Stands for 40,000 files under the usual limit: no statement grows with their number."""
    limited = []

    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 100)
        limited.append(connection)
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect)
    old = {f"{folder}/m{n}.py": f"def old{n}(): ..." for folder in "abc" for n in range(300)}
    project = make(old)
    assert project.status().symbols == 900
    shutil.rmtree(project.root / "a")
    write(project.root, {f"{f}/m{n}.py": f"def new{n}(): old7()" for f in "bd" for n in range(300)})
    for path in (project.root / "c").iterdir():
        os.utime(path, (1e9, 1e9))
    monkeypatch.setattr(stamps, "CLOCK_TICK_NS", 0)  # so those of `c` only get new stamps
    assert {"function:b/m299.py:new299", "function:d/m299.py:new299"} <= set(
        ids(project.query("new299"))
    )
    assert len(project.retrieve(".", mode="list").items) == project.status().symbols == 900
    assert project.discover("new old7").items and limited
    assert not caplog.records  # "too many variables" would pass for damage, and a rebuild hide it


# Indexes that cannot be used


def execute(index, script):
    with closing(sqlite3.connect(index)) as connection:
        connection.executescript(script)


def from_the_old_tool(index):
    index.unlink()
    execute(index, "CREATE TABLE items (id, layer, content); CREATE TABLE edges (source, target)")


def overwrite_pages(index):
    data = index.read_bytes()
    index.write_bytes(data[:8192] + b"\xa5" * (len(data) - 8192))


DAMAGE = {
    "another version": lambda index: execute(index, "PRAGMA user_version = 2"),
    "0.1.1": from_the_old_tool,
    "not a database": lambda index: index.write_text("<<<<<<< HEAD\n" * 100),
    "empty": lambda index: index.write_text(""),
    "cut short": lambda index: os.truncate(index, index.stat().st_size // 2),
    "pages": overwrite_pages,
    "schema": lambda index: index.write_bytes(index.read_bytes().replace(b"TABLE", b"T\xffBLE")),
    "missing table": lambda index: execute(index, "DROP TABLE symbols"),
    "missing files": lambda index: execute(index, "DELETE FROM files"),
    "blobs": lambda index: execute(index, "UPDATE facts SET outline = x'0102'"),
    "roles": lambda index: execute(index, "UPDATE files SET role = 'sourcf'"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_an_unusable_index_is_rebuilt_with_one_warning(make, caplog, name):
    project = make({**TREE, ".context_aware/notes.txt": "mine"})
    project.index()
    DAMAGE[name](project.root / ".context_aware/context.db")
    for _ in range(2):
        assert ids(project.query("alpha")) == ["function:a/one.py:alpha"]
    assert ["building it again" in message for message in caplog.messages] == [True]
    assert (project.root / ".context_aware/notes.txt").read_text() == "mine"


def test_a_moved_project_keeps_its_parts(make, tmp_path):
    project = make(TREE)
    project.index("b")
    done = run("index", cwd=project.root.rename(tmp_path / "moved"))
    assert done.stdout.endswith(" in b.\n") and not done.stderr


def test_the_state_folder_can_be_deleted_at_any_time(make):
    project = make(TREE)
    before = names(project)
    shutil.rmtree(project.root / ".context_aware")
    assert names(project) == before
