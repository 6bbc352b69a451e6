"""The command line: flags, exit codes and streams."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from itertools import chain, repeat
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from support import run, write

from context_aware import Project
from context_aware.cli import progress
from context_aware.cli.main import cli

COMMAND = [sys.executable, "-P", "-m", "context_aware"]
FILES = {
    "shop/orders.py": 'class Order:\n    def refund(self):\n        return "café 退款"\n',
    "shop/cards.py": "def refund():\n    return 1\n",
    "shop/broken.py": "def broken(:\n",
    "long.txt": "A line of text.\n" * 20_000,
    "uv.lock": "",
}
REFUND = "function:shop/orders.py:Order.refund"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("shop"), FILES)
    Project(root).index()
    return root


def answer(*arguments, **options):
    done = run(*arguments, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_root_is_found_or_named_before_or_after_the_command(root, tmp_path):
    expected = Project(root).query("refund").render("xml") + "\n"
    assert answer("query", "refund", cwd=root / "shop") == expected
    assert answer("--root", root, "query", "refund", cwd=tmp_path) == expected
    assert answer("query", "refund", "--root", root, cwd=tmp_path) == expected


def test_flags_reach_the_project(root):
    project = Project(root)
    flags = "--regex --mode list --type class --path shop --limit 1 --budget 500 --format markdown"
    options = {"mode": "list", "type": "class", "path": "shop", "limit": 1, "budget": 500}
    replies = {
        f"query ref.nd {flags}": project.query("ref.nd", regex=True, **options).render("markdown"),
        "retrieve Order cards.py --mode skeleton --format json": project.retrieve(
            ["Order", "cards.py"], mode="skeleton"
        ).render("json"),
        "retrieve long.txt --budget 300": project.retrieve("long.txt", budget=300).render(),
        "discover fix refund --budget 300": project.discover("fix refund", budget=300).render(),
    }
    for line, expected in replies.items():
        assert answer(*line.split(), cwd=root) == expected + "\n"


def test_no_hits_is_an_answer(root):
    assert "Nothing matches" in answer("query", "zebra", cwd=root)


def test_status(root):
    status = json.loads(answer("status", "--format", "json", cwd=root))
    assert (status["files"], status["languages"]) == (4, {"python": 3, "text": 1})
    assert status["skipped"][1] == {"path": "uv.lock", "reason": "lock file"}
    text = answer("status", cwd=root)
    assert "shop/broken.py: syntax error near line 1" in text
    assert "  lock file (1)\n    uv.lock" in text


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["query", ""], 2, "empty"),
        (["query", "(", "--regex"], 2, "regular expression"),
        (["query", "refund", "--budget", "5"], 2, "too small"),
        (["query", "refund", "--mode", "all"], 2, "skeleton"),
        (["query", "->"], 2, "`--` before"),
        (["discover", "--verbose is ignored"], 2, "`--` before"),
        (["query", "two", "words"], 2, "(words). Put quotes"),
        (["init", "shop", "--root", "."], 2, "not both"),
        (["discover"], 2, "task"),
        (["discover", "-"], 2, "empty"),
        (["retrieve", "orders.py:9-2"], 2, "malformed range"),
        (["serach"], 2, "No such command"),
        (["retrieve", "Ordre"], 1, "class:shop/orders.py:Order"),
        (["retrieve", "refund"], 1, "ambiguous"),
        (["status", "--root", "no\nwhere"], 1, "does not exist"),
        (["status", "--root", "uv.lock"], 1, "not a folder"),
        (["index", "nowhere"], 1, "does not exist"),
    ],
)
def test_errors_are_one_line(root, arguments, code, cause):
    done = run(*arguments, cwd=root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert done.stderr.startswith("context_aware: ")
    assert cause in done.stderr


def test_text_that_starts_with_a_dash(root):
    assert REFUND in answer("discover", "--", "- fix Order.refund", cwd=root)


def test_help_and_version_touch_nothing(tmp_path):
    assert "discover" in answer("--help", cwd=tmp_path)
    assert "version" in answer("--version", cwd=tmp_path)
    done = run(cwd=tmp_path)
    assert (done.returncode, "Commands:" in done.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("group", [[], ["context"], ["notes"]])
def test_the_help_cuts_no_summary_short(group):
    listed = CliRunner().invoke(cli, [*group, "--help"], terminal_width=78).output
    assert "..." not in listed.split("Commands:")[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_task_on_stdin(root, encoding):
    task = "Order.refund says café\r\nand should not\r\n".encode(encoding)
    pack = json.loads(answer("discover", "-", "--format", "json", cwd=root, stdin=task))
    assert pack["task"] == "Order.refund says café\nand should not"
    assert pack["symbols"][0]["id"] == REFUND


def test_output_is_utf_8_whatever_the_locale(root):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert "café 退款" in answer("retrieve", REFUND, cwd=root, env=environment)


def in_shell(line, cwd):
    script = ["sh", "-c", line, "sh", *COMMAND]
    return subprocess.run(script, cwd=cwd, capture_output=True, text=True)


def test_a_closed_pipe_is_silent(root):
    done = in_shell('"$@" retrieve long.txt | head -1', root)
    assert (done.stdout, done.stderr) == ("<context_aware_context>\n", "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_one_line(root):
    done = in_shell('"$@" query refund > /dev/full', root)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left" in done.stderr


def test_closed_streams(tmp_path):
    write(tmp_path, {f"m{n}.py": "" for n in range(100)})
    assert in_shell('"$@" index <&- 2>&-', tmp_path).stdout.startswith("100 files")
    done = in_shell('"$@" retrieve nothing 2>&-', tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    done = in_shell('"$@" discover - <&-', tmp_path)
    assert (done.returncode, "empty" in done.stderr) == (2, True)


def test_a_current_folder_that_was_deleted(tmp_path):
    done = in_shell('mkdir gone; cd gone; rmdir ../gone; "$@" status', tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "current folder" in done.stderr


def test_the_progress_bar_is_for_terminals_only(tmp_path):
    files = {f"m{n}.py": "x = 1\n" for n in range(120)}
    summary = "120 files and 120 symbols are indexed.\n"
    assert answer("index", cwd=write(tmp_path / "piped", files)) == summary
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "index"],
        cwd=write(tmp_path / "watched", files),
        stdout=subprocess.PIPE,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
    ) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # how Linux says that the other side has closed
            while data := os.read(ours, 4096):
                screen += data
        os.close(ours)
        assert process.stdout.read().decode() == summary
    assert b"Indexing" in screen
    assert b"120/120" in screen
    assert screen.rfind(b"\x1b[?25h") > screen.rfind(b"\x1b[?25l")  # the cursor is back


def test_a_long_index_tells_a_log_how_far_it_is(tmp_path, monkeypatch):
    seconds = chain([1000], repeat(1060))  # the first file takes a minute, and the rest no time
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    root = write(tmp_path, {f"m{n}.txt": "x\n" for n in range(120)})
    done = CliRunner().invoke(cli, ["--root", str(root), "index"])
    assert done.stderr == "Indexing: 1 of 120 files; if stopped, the next call resumes\n"
    assert done.stdout == "120 files and 0 symbols are indexed.\n"


def test_a_script_needs_no_main_guard(tmp_path):
    root = write(tmp_path / "project", {f"m{n}.py": "x = 1\n" for n in range(100)})
    script = f"from context_aware import Project\nprint(Project({str(root)!r}).status().files)\n"
    write(tmp_path, {"script.py": script})
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("100\n", "")


def test_indexed_code_is_never_imported(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef refund(): ...\n"
    modules = [
        "ftfy",
        "msgspec",
        "signal",
        "tree_sitter",
        "sitecustomize",
        "context_aware/__init__",
    ]
    root = write(tmp_path / "project", {f"{name}.py": trap for name in modules})
    write(root, {"app.py": "import ftfy\ndef main():\n    ftfy.refund()\n"})
    assert "function:ftfy.py:refund" in answer("retrieve", "main", cwd=root)
    assert not (tmp_path / "ran").exists()
