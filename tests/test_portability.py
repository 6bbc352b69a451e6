"""What Windows and macOS lack or do otherwise, imitated where the tests run."""

import os
import shutil
import time

import pytest
from support import commit_all, git, ids, repository, run, write

from context_aware import ContextAwareError, Project

# As `sitecustomize`, it holds for the workers too.
NOT_POSIX = """
import os, signal, subprocess, sys, warnings
import filelock  # it chooses its own way to lock
for name in "fork sched_getaffinity chown getuid setsid killpg mkfifo".split():
    if hasattr(os, name):
        delattr(os, name)
del signal.SIGPIPE, signal.SIGALRM, signal.SIGHUP
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "termios"]))
warnings.filterwarnings("error", category=EncodingWarning, module="context_aware")
"""


def test_the_commands_need_neither_posix_nor_a_default_encoding(tmp_path):
    site = write(tmp_path / "site", {"sitecustomize.py": NOT_POSIX})
    files = {"店/a.py": "import json\r\ndef café():\r\n    json.loads('€')\r\n", ".gitignore": "x"}
    root = write(tmp_path / "root", files)
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONWARNDEFAULTENCODING": "1"}
    for arguments, expected in {
        "discover café --save job": "json.loads('€')",
        "notes add € --on 店\\a.py": "on: file:店/a.py",
        "context show job": "<![CDATA[€]]>",
        "map": "店/",
        "init --agent codex": "Restart",
    }.items():
        done = run(*arguments.split(), cwd=root, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
        assert expected in done.stdout and "\r" not in done.stdout


LOCKED = """
import sys
def refuse(event, arguments):
    if event in ("open", "os.scandir") and str(arguments[0]).endswith(("held.py", "busy/")):
        raise PermissionError(13, "Used by another process")
sys.addaudithook(refuse)
"""


def test_what_another_program_holds_is_indexed_once_it_is_free(tmp_path):
    site = write(tmp_path / "site", {"sitecustomize.py": LOCKED})
    root = write(tmp_path / "root", {"held.py": "def a(): ...\n", "busy/b.py": "def b(): ...\n"})
    run("init", cwd=root)
    time.sleep(2.1)  # so that the times are trusted
    for _ in range(2):
        status = run("status", cwd=root, env={**os.environ, "PYTHONPATH": str(site)}).stdout
        assert "held.py: Used by another process" in status and "busy" in status
    assert run("index", cwd=root).stdout == "2 files and 2 symbols are indexed.\n"


def test_no_child_inherits_stdin(tmp_path):
    """On Windows, one that does hangs the MCP server."""
    root = write(tmp_path / "root", {"a.py": "def a(): ...\n"})
    git(root, "init", "-q")
    tools = write(tmp_path / "bin", {"git": f"#!/bin/sh\ncat >> '{tmp_path}/read'\nexit 1\n"})
    (tools / "git").chmod(0o755)
    environment = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    done = run("index", cwd=root, env=environment, stdin=b"for the server")
    assert done.stdout.startswith("1 files and 1 symbols")  # a worker would have choked on it
    assert (tmp_path / "read").read_bytes() == b""


def test_a_path_in_another_case_where_the_file_system_takes_it(make, monkeypatch):
    project = make({"Shop/Café.py": "def a(): ...\n"})
    project.index("Shop/Café.py")  # so that no module is first imported as if on macOS
    monkeypatch.setattr("sys.platform", "darwin")
    for name in ("exists", "lexists"):
        real = getattr(os.path, name)
        monkeypatch.setattr(os.path, name, lambda p, real=real: "/shop" in str(p) or real(p))
    assert project.index("shop").parts == ("Shop",)
    assert ids(project.retrieve("shop/cafe\u0301.py:a")) == ["function:Shop/Café.py:a"]


def refusing(function, times):
    """As Windows does while another program has the file open."""
    refusals = iter(range(times))

    def refuse_at_first(*paths):
        if paths[-1].endswith((".md", ".json")) and next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        function(*paths)

    return refuse_at_first


def test_a_file_that_is_open_elsewhere_is_waited_for_and_never_lost(make, monkeypatch):
    project, replace = make({"a.py": "def a(): ...\ndef b(): ...\n"}), os.replace
    for change in (lambda: project.add_note("first"), lambda: project.sets.add("job", "a")):
        monkeypatch.setattr(os, "replace", refusing(replace, 3))
        change()
    monkeypatch.setattr(os, "replace", refusing(replace, 999))
    for change in (lambda: project.add_note("second"), lambda: project.sets.add("job", "b")):
        with pytest.raises(ContextAwareError, match="Access is denied"):
            change()
    assert [note.text for note in project.notes()] == ["first"]
    assert ids(project.sets.show("job")) == ["function:a.py:a"]
    monkeypatch.setattr(os, "remove", refusing(os.remove, 3))
    project.sets.delete("job")
    assert project.sets.list() == ()


@pytest.mark.parametrize("format", ["json", "xml", "markdown", "brief"])
def test_names_that_are_not_utf_8(tmp_path, format):
    bad, files = "caf\udce9", {"a.py": "def a(): ...\n"}
    root = repository(tmp_path / bad, files | {f"{bad}.py": "def b(): ...\n", f"{bad}/c.py": "1\n"})
    clone = repository(root / f"clone-{bad}", files)
    write(clone, {"a.py": "def a(): return 2\n"})
    write(root, {"a.py": "def a(): return 1\n", f"{bad}.py": "2\n", f"new-{bad}.py": "3\n"})
    git(root, "mv", f"{bad}/c.py", "c.py")
    project = Project(root)
    for reply in (project.discover(diff=True), project.discover(commit="HEAD")):
        assert r"caf\udce9.py (its name is not" in reply.render("markdown")
        assert "def a()" in reply.render(format).encode().decode()
    for reply in (project.map(), project.query("b"), project.refs("a.py:a")):
        assert reply.render(format).encode()


OLD_GIT = """#!/bin/sh
case "$*" in
    version) echo "git version {version}"; exit;;
    *--no-commit-header*) exit 129;;
esac
exec {real} "$@"
"""


def test_an_old_git_works_and_an_older_one_is_named(tmp_path, monkeypatch):
    root, real = repository(tmp_path / "root", {"a.py": "def a(): ...\n"}), shutil.which("git")
    git(root, "checkout", "-qb", "topic")
    commit_all(root, {"a.py": "def a(): return 1\n"}, "Return one\n\ncommit is a word here")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def install(version):
        write(tmp_path, {"bin/git": OLD_GIT.format(version=version, real=real)})
        (tmp_path / "bin/git").chmod(0o755)

    install("2.30.2")
    assert "commit is a word here" in Project(root).discover(commit="HEAD").render()
    assert "Return one" in Project(root).discover(base="main").render()
    install("2.17.1 (Apple Git-112)")
    with pytest.raises(ContextAwareError, match=r"git 2\.17 is too old.*2\.25 or later"):
        Project(root).discover(commit="HEAD")
