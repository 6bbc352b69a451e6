"""A project that stays open checks no file while nothing happens, and misses no change."""

import mmap
import os
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import git, write
from support.edits import CHANGES, TREE, names

from context_aware import Project
from context_aware.repo.files import stamps

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's events are used")

OMEGA = "def omega(): ...\n"


def where(project, symbol):
    return sorted(path for path, text in names(project) if symbol in text)


@pytest.fixture
def rest(monkeypatch):
    """Calls until a call looks at no file, and fails if none does so."""
    monkeypatch.setattr(stamps, "CLOCK_TICK_NS", 20_000_000)
    looked_at, lstat = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda p, **more: looked_at.append(p) or lstat(p, **more))

    def call_until_idle(project):
        for _ in range(12):
            looked_at.clear()
            project.status()
            if not any(str(path).endswith(".py") for path in looked_at):
                return project
            time.sleep(0.005)
        pytest.fail("each call still checks the files")

    return call_until_idle


@pytest.fixture
def watched(tmp_path, rest):
    def open_project(*, in_git=True, files=TREE, inside=".", progress=None):
        root = write(tmp_path / "outer" / "shop", files)
        (root / "empty").mkdir()
        if in_git:
            git(root, "init", "-q")
        return rest(stack.enter_context(Project(root / inside, progress=progress)))

    with ExitStack() as stack:
        yield open_project


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("name", CHANGES)
def test_a_change_just_before_a_call_is_seen(watched, name, in_git):
    project, (change, symbol, paths) = watched(in_git=in_git), CHANGES[name]
    change(project.root)
    assert where(project, symbol) == paths


def test_a_write_through_a_new_hard_link_outside_the_tree(watched, rest, tmp_path):
    project = watched()
    for number in range(2):  # the second time, the file is a new one under the old name
        os.link(project.root / "a/one.py", link := tmp_path / f"link{number}")
        rest(project)
        link.write_text(f"def omega{number}(): ...\n")
        assert where(project, f"omega{number}") == ["a/one.py"]
        write(tmp_path, {"saved": "def alpha(): ...\n"})
        (tmp_path / "saved").replace(project.root / "a/one.py")
        rest(project)


def test_a_write_through_a_memory_map(watched):
    project = watched()
    with open(project.root / "a/one.py", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[4:9] = b"omega"
    assert where(project, "omega") == ["a/one.py"]


def test_new_and_moved_folders_are_watched_too(watched, rest, tmp_path):
    project = watched()
    (project.root / "new/deep").mkdir(parents=True)
    (tmp_path / "far/inner").mkdir(parents=True)
    (tmp_path / "far").rename(project.root / "near")
    for path in ("near/inner/x.py", "new/deep/x.py"):
        rest(project)
        write(project.root, {path: OMEGA})
        assert path in where(project, "omega")


def test_a_folder_that_stops_being_an_environment(watched, rest):
    project = watched(files=TREE | {"env/pyvenv.cfg": "", "env/lib/.keep": ""})
    (project.root / "env/pyvenv.cfg").unlink()
    (project.root / "env/lib/.keep").unlink()
    rest(project)
    write(project.root, {"env/lib/x.py": OMEGA})
    assert where(project, "omega") == ["env/lib/x.py"]


def test_files_that_git_is_told_to_track(watched, rest):
    project = watched(files=TREE | {"node_modules/p/x.py": OMEGA})
    git(project.root, "add", "-f", "hidden", "node_modules")
    assert where(project, "gamma") == ["hidden/three.py"]
    rest(project)
    (project.root / "node_modules/p").rename(project.root / "node_modules/q")
    assert where(project, "omega") == []


@pytest.mark.parametrize("file", ["{root}/.git/info/exclude", "{home}/.config/git/ignore"])
def test_ignore_rules_outside_the_tree(watched, own_home, file):
    project = watched()
    path = Path(file.format(root=project.root, home=own_home))
    write(path.parent, {path.name: "deep\n"})
    assert where(project, "delta") == []


def test_an_ignore_file_that_included_settings_name(watched, rest, own_home):
    project = watched()
    steps = {
        ".gitconfig": "[include]\npath = more\n",
        "more": "[core]\nexcludesFile = ~/rules\n",
        "rules": "deep\n",
    }
    for name, text in steps.items():
        assert where(rest(project), "delta")
        write(own_home, {name: text})
    assert where(project, "delta") == []


def test_an_ignore_file_above_the_root(watched):
    project = watched(inside="a")
    write(project.root.parent, {".gitignore": "deep\n"})
    assert where(project, "delta") == []


def test_another_tree_takes_the_place_of_the_root(watched, rest, tmp_path):
    project = watched(in_git=False)
    (tmp_path / "outer").rename(tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "outer")
    rest(project)
    write(project.root, {"a/one.py": OMEGA})
    assert where(project, "omega") == ["a/one.py"]


def test_more_events_than_the_kernel_keeps(watched, rest):
    project = watched()
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for number in range(min(most, 50_000)):
        os.utime(project.root / ("logo.png", "hidden/three.py")[number % 2])
    os.utime(project.root / "a/one.py")
    (project.root / "late").mkdir()
    rest(project)
    write(project.root, {"late/x.py": OMEGA})
    assert where(project, "omega") == ["late/x.py"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_takes_no_event_from_its_parent(watched):
    parent = os.getpid()
    # The child ends when it has seen the edit, and before it has stored it.
    project = watched(progress=lambda *_: os.getpid() == parent or os._exit(0))
    write(project.root, {"a/one.py": OMEGA})
    if not (child := os.fork()):
        try:
            project.status()
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert where(project, "omega") == ["a/one.py"]
