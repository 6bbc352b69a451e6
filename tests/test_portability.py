"""What Windows and macOS lack or do otherwise, imitated where the tests run."""

import os
import time

import pytest
from support import git, ids, run, write

from context_aware import ContextAwareError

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
