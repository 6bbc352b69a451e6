"""What keeps large trees cheap: work that is kept, shared or spared."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from support import git, ids, write

from context_aware import Project
from context_aware.indexing import refresh

MANY = {f"m{n}.py": f"def work{n}():\n    return {n}\n" for n in range(60)}


class Counting:
    """A project, and the number of files that its last call parsed."""

    def __init__(self, root):
        self.project = Project(root, progress=self._count)
        self._parsed = 0

    def _count(self, done, total):
        self._parsed += 1

    def parses(self, *part):
        self._parsed = 0
        self.project.index(*part)
        return self._parsed


def everything(project):
    pack = project.discover("work7 and extra", explain=True)
    return pack.render("json"), project.retrieve(".", mode="list").render("json")


def fresh_copy(root, where):
    shutil.copytree(root, where, ignore=shutil.ignore_patterns(".context_aware"))
    return Project(where)


@pytest.fixture
def repository(tmp_path):
    """On `main`. The branch `other` changes one file, adds one and deletes one."""
    root = write(tmp_path / "main", {f"app/{path}": text for path, text in MANY.items()})
    git(root, "init", "-qb", "main")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Start")
    git(root, "checkout", "-qb", "other")
    write(root, {"app/m7.py": "def work7():\n    extra()\n", "app/new.py": "def extra(): ...\n"})
    git(root, "rm", "-q", "app/m8.py")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Do extra work")
    git(root, "checkout", "-q", "main")
    return root


def test_a_switch_of_branches_parses_only_the_files_that_differ(repository):
    counting = Counting(repository)
    assert counting.parses() == 60
    git(repository, "checkout", "-q", "other")
    assert counting.parses() == 2


@pytest.mark.parametrize("folder", [".", "app"])
def test_a_new_worktree_parses_only_the_files_that_differ(repository, tmp_path, folder):
    write(repository, {"app/m9.py": "def uncommitted(): ...\n", "app/mine.py": "secret = 1\n"})
    before = everything(Project(repository / folder))
    git(repository, "worktree", "add", "-q", tmp_path / "second", "other")
    counting = Counting(tmp_path / "second" / folder)
    assert counting.parses() == 3
    answers = everything(counting.project)
    assert everything(Project(repository / folder)) == before

    for root in (repository, tmp_path / "second"):
        shutil.rmtree(root / folder / ".context_aware")
    assert counting.parses() == 60
    assert everything(counting.project) == answers


def test_a_new_worktree_has_its_own_parts(repository, tmp_path):
    Project(repository).index("app/m1.py")
    git(repository, "worktree", "add", "-q", tmp_path / "second", "other")
    assert Project(tmp_path / "second").status().files == 60


def with_other_version(index):
    with closing(sqlite3.connect(index)) as connection:
        connection.execute("PRAGMA user_version = 7")


def without_symbols(index):
    with closing(sqlite3.connect(index)) as connection:
        connection.execute("DROP TABLE symbols")


@pytest.mark.parametrize(
    "spoil", [with_other_version, without_symbols, lambda index: index.write_text("x" * 9000)]
)
def test_a_new_worktree_does_without_an_unusable_index(repository, tmp_path, spoil):
    with Project(repository) as project:
        project.index()
    spoil(repository / ".context_aware/context.db")
    git(repository, "worktree", "add", "-q", tmp_path / "second", "other")
    counting = Counting(tmp_path / "second")
    assert counting.parses() == 60
    assert ids(counting.project.query("extra"))[0] == "function:app/new.py:extra"


def test_an_interrupted_index_goes_on_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "SECONDS_PER_STEP", 0)
    root = write(tmp_path / "root", MANY)

    def interrupt(done, total):
        if done == 41:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Project(root, progress=interrupt).index()
    counting = Counting(root)
    assert counting.parses() == 20
    assert everything(counting.project) == everything(fresh_copy(root, tmp_path / "copy"))


def test_another_writer_may_get_in_between_two_steps(tmp_path, monkeypatch):
    from context_aware.store import database

    monkeypatch.setattr(refresh, "SECONDS_PER_STEP", 0)
    root = write(tmp_path / "root", MANY)
    patiently, begun, others = database.patiently, [], []

    def let_another_in(connection, statement):
        begun.extend([statement] * (statement == "BEGIN IMMEDIATE"))
        if len(begun) == 10 and not others:
            others.append(Counting(root))
            write(root, {"late.py": "def extra(): ...\n"})
            others.append(others[0].parses())
        return patiently(connection, statement)

    monkeypatch.setattr(database, "patiently", let_another_in)
    counting = Counting(root)
    assert (counting.parses(), others[1]) == (9, 52)
    assert everything(counting.project) == everything(fresh_copy(root, tmp_path / "copy"))
