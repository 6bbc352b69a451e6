"""What keeps large trees cheap: work that is kept, shared or spared."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from support import git, ids, run, write

from context_aware import Project
from context_aware.indexing import refresh
from context_aware.repo.files import stamps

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


def test_a_new_worktree_starts_from_a_half_built_and_busy_index(repository, tmp_path, monkeypatch):
    monkeypatch.setattr(refresh, "SECONDS_PER_STEP", 0)
    git(repository, "worktree", "add", "-q", "--detach", tmp_path / "second")
    second, parsed = Counting(tmp_path / "second"), []

    def meanwhile(done, total):
        if done == 41:
            parsed.append(second.parses())

    Project(repository, progress=meanwhile).index()
    assert parsed == [20]
    assert everything(second.project) == everything(Project(repository))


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
    execute_waiting, begun, others = database.execute_waiting, [], []

    def let_another_in(connection, statement):
        begun.extend([statement] * (statement == "BEGIN IMMEDIATE"))
        if len(begun) == 10 and not others:
            others.append(Counting(root))
            write(root, {"late.py": "def extra(): ...\n"})
            others.append(others[0].parses())
        return execute_waiting(connection, statement)

    monkeypatch.setattr(database, "execute_waiting", let_another_in)
    counting = Counting(root)
    assert (counting.parses(), others[1]) == (9, 52)
    assert everything(counting.project) == everything(fresh_copy(root, tmp_path / "copy"))


def test_a_search_for_callers_stops_early_only_if_it_has_more_than_fit(make):
    caller = "from lib import often, seldom\ndef f{0}(x):\n    often(); x.seldom\n"
    files = {f"user{n:03}.py": caller.format(n) for n in range(520)}
    files |= {"lib.py": "def often(): ...\ndef seldom(): ...\n"}
    project = make(files | {"zz.py": "import lib\ndef last(): lib.seldom(); lib.often()\n"})

    def has_stopped(reply):
        return any("search stopped" in notice for notice in reply.notices)

    stopped = project.refs("lib.often", budget=1000)
    assert has_stopped(stopped)
    assert "None found" not in stopped.render("markdown")
    complete = project.refs("lib.often")
    assert (len(complete.callers), has_stopped(complete)) == (521, False)
    of_file = project.refs("lib.py", budget=1000)
    assert has_stopped(of_file) and of_file.importers and of_file.callers
    assert len(project.refs("lib.py").importers) > 520
    rare = project.refs("lib.seldom", budget=1000)
    assert ([each.id for each in rare.callers], has_stopped(rare)) == (
        ["function:zz.py:last"],
        False,
    )


def test_a_files_own_calls_do_not_stop_the_search_for_its_callers(make):
    files = {f"other{n:03}.py": "first = 1\n" for n in range(520)}
    files["lib.py"] = "def first(): ...\ndef second(): ...\n" + "first()\n" * 200
    project = make(files | {"user.py": "import lib\ndef use(): lib.second()\n"})
    assert [each.id for each in project.refs("lib.py").callers] == ["function:user.py:use"]
    assert project.refs("lib.py", budget=1000).callers == project.refs("lib.py").callers


def test_callers_that_a_stopped_search_did_not_reach_are_not_called_absent(make):
    files = {f"user{n:03}.py": "import lib\n" for n in range(520)}
    stopped = make(files | {"lib.py": ""}).refs("lib.py", budget=1000).render("markdown")
    assert "### Callers\nNone before the search stopped." in stopped


def test_an_ignore_file_that_leaves_nothing_is_named_as_the_cause(make):
    project = make({".gitignore": "/*\n!/debian/\n", "main.c": "int main(void) {}\n"})
    for reply in (project.discover("main"), project.query("main"), project.map()):
        assert "a `.gitignore` leaves out all" in reply.render()
    assert "a `.gitignore` leaves out all" in run("index", cwd=project.root).stdout


@pytest.fixture(scope="module")
def settled(tmp_path_factory):
    """Trees whose files are old enough for their stamps to be trusted."""
    roots = [write(tmp_path_factory.mktemp("settled"), MANY) for _ in range(3)]
    for root in roots:
        Project(root).init()
    time.sleep(2.1)
    return roots


@pytest.mark.parametrize("helper", ["works", "fails", "does not start"])
def test_stat_calls_that_are_shared_among_processes_miss_no_edit(settled, monkeypatch, helper):
    counting = Counting(root := settled.pop())
    assert counting.parses() == 60
    popen, started = subprocess.Popen, []

    def start(command, **options):
        if command[-1] == stamps.__file__:
            started.append(command)
            others = {"fails": [sys.executable, "-c", "exit(1)"], "does not start": ["absent"]}
            command = others.get(helper, command)
        return popen(command, **options)

    monkeypatch.setattr(subprocess, "Popen", start)
    monkeypatch.setattr(stamps, "FILES_PER_PROCESS", 10)
    monkeypatch.setattr(stamps, "cores", lambda: 3)
    assert (counting.parses(), len(started)) == (0, 2)
    write(root, {path: text + "edited = 1\n" for path, text in MANY.items()})
    assert counting.parses() == 60
