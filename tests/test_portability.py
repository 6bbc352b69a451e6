"""What Windows and macOS lack or do otherwise, imitated where the tests run."""

import os

import pytest
from support import ids, run, write

from context_aware import ContextAwareError
from context_aware.repo import writing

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
    monkeypatch.setattr(writing, "_SECONDS_BETWEEN_ATTEMPTS", 0)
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
