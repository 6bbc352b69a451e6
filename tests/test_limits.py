"""Input past a limit of docs/limits.md is refused, and input within it costs in proportion.

Each command runs under caps on its memory and its CPU time, so nothing here is timed.
"""

import json
import os
import subprocess
import sys

import pytest
from support import write

from context_aware import Project, UsageError

resource = pytest.importorskip("resource")

SPARSE = object()  # stands for 4 GiB, which take no room on the disk
SOURCE = {"a.py": "def alpha():\n    return 1\n"}


def capped(root, *arguments, stdin=subprocess.DEVNULL):
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if sys.platform == "linux":  # others refuse or ignore it
            resource.setrlimit(resource.RLIMIT_AS, (600 * 2**20,) * 2)

    return subprocess.run(
        [sys.executable, "-P", *arguments],
        cwd=root,
        env={**os.environ, "MALLOC_ARENA_MAX": "1"},  # or each thread reserves 64 MiB
        stdin=stdin,
        capture_output=True,
        encoding="utf-8",
        preexec_fn=limit,
        timeout=200,
    )


def command(root, files, arguments, **options):
    write(root, {path: "" if text is SPARSE else text for path, text in files.items()})
    for path in (path for path, text in files.items() if text is SPARSE):
        os.truncate(root / path, 2**32)
    return capped(root, "-m", "context_aware", *arguments.split(), **options)


def assert_refused(done, cause):
    assert (done.returncode in (1, 2), done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert cause in done.stderr


REFUSED = {
    "trace": ({"log": SPARSE}, "discover --trace log", "1,000,000 characters"),
    "large ignore file": ({".gitignore": SPARSE}, "status", ".gitignore is over 2 MiB"),
    "long ignore file": ({"a/.gitignore": "x\n" * 10_001}, "status", "10,000 lines"),
    "broken ignore file": ({".gitignore": b"\xff\xfea"}, "status", ".gitignore is not text"),
    "notes": ({".agent-notes.md": SPARSE}, "notes add x", "larger than 2 MiB"),
    "set": ({".agent-context/a.json": SPARSE}, "context show a", "larger than 2 MiB"),
    "deep set": ({".agent-context/a.json": '{"a":' + "[" * 10**6}, "context show a", "damaged"),
    "config": ({".mcp.json": SPARSE}, "init --agent claude", "larger than 2 MiB"),
    "deep config": ({".mcp.json": "[" * 10**6}, "init --agent claude", "cannot edit .mcp.json"),
    "glob": ({}, "query a --path [z-a]", "not a path pattern"),
    "repeats": ({}, "query --regex ((a{999}){999}){999}", "repeats too often"),
    "recursion": (SOURCE, "query --regex (?R)", "make the pattern simpler"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_input_past_a_limit_is_refused_in_one_line(tmp_path, name):
    files, arguments, cause = REFUSED[name]
    assert_refused(command(tmp_path, files, arguments), cause)


@pytest.mark.parametrize("arguments", ["discover -", "discover --trace -"])
def test_an_endless_stdin(tmp_path, arguments):
    with open("/dev/zero", "rb") as endless:
        assert_refused(command(tmp_path, {}, arguments, stdin=endless), "1,000,000 characters")


def test_a_config_that_is_a_pipe(tmp_path):
    os.mkfifo(tmp_path / ".mcp.json")
    assert_refused(command(tmp_path, {}, "init --agent claude"), "not a regular file")


def test_huge_and_deep_sources_and_manifests_stop_nothing(tmp_path):
    names = ["pyproject.toml", "package.json", "tsconfig.json", "Cargo.toml", "go.mod", "pom.xml"]
    files = SOURCE | dict.fromkeys([*names, "README.md"], SPARSE)
    files |= {f"deep/{name}": "a = " * name.endswith("toml") + "[\n" * 20_000 for name in names}
    files |= {"big.py": b"x = 1\n" * (50 * 2**20 // 6), "deep/b.ts": "import {c} from 'c'\nc()\n"}
    files |= {"nested.js": "function f() {\n" * 300 + "}\n" * 300}
    for arguments in ("map", "map deep", "retrieve deep/b.ts"):
        assert command(tmp_path, files, arguments).returncode == 0
        files = {}
    status = Project(tmp_path).status()
    too_large = {each.path for each in status.skipped if each.reason == "larger than 2 MiB"}
    assert too_large == {*names, "README.md", "big.py"}
    assert status.symbols == 1 + 40
    assert "nested.js" in {each.path for each in status.skipped}
    (tmp_path / "big.py").unlink()


CALLS = {
    "query": (1_000_000, lambda project, n: project.query("alpha".ljust(n))),
    "task": (1_000_000, lambda project, n: project.discover("alpha".ljust(n))),
    "id": (4096, lambda project, n: project.retrieve("alpha".ljust(n))),
    "ids": (10_000, lambda project, n: project.retrieve(["alpha"] * n)),
    "glob": (4096, lambda project, n: project.query("alpha", path="a" * n)),
    "regex": (100_000, lambda project, n: project.query(f"a{{{n - 1}}}", regex=True)),
    "budget": (10**9, lambda project, n: project.discover("alpha", budget=n)),
    "depth": (10, lambda project, n: project.refs("alpha", depth=n)),
    "note": (20_000, lambda project, n: project.add_note("a" * n)),
    "topic": (200, lambda project, n: project.add_note("a", topic="a" * n)),
    "set name": (60, lambda project, n: project.sets.add("a" * n, "alpha")),
}


def test_each_limit_is_where_the_manual_says(make):
    project = make(SOURCE)
    for most, call in CALLS.values():
        call(project, most)
        with pytest.raises(UsageError):
            call(project, most + 1)


GONE = [{"id": f"file:{n}", "mode": "full"} for n in range(40_000)]
# Each took, or would take, minutes if its cost grew with the square of its size.
WITHIN = {
    "open comments": ({".agent-notes.md": "<!--\n" * 100_000 + "- kept\n"}, "notes list", "kept"),
    "open fences": (
        {".agent-notes.md": "".join("`" * n + "\n" * 300 for n in range(700, 2, -1)) + "- kept"},
        "notes list",
        "kept",
    ),
    "notes on one symbol": (
        {".agent-notes.md": "".join(f"- Note {n}\n  - on: alpha\n" for n in range(3000))},
        "discover alpha",
        "Notes left out",
    ),
    "colons in a tie": (
        {".agent-notes.md": f"- kept\n  - on: `file{':a' * 200_000}` <!-- code:0 -->\n"},
        "notes list",
        "(gone)",
    ),
    "stars in an ignore file": ({".gitignore": "*a" * 20 + "*b\n", "a" * 200: ""}, "index", "3 f"),
    "stars in a glob": ({"a" * 200: "alpha"}, f"query alpha --path {'*a' * 20}*b", "Nothing"),
    "one long line": ({"b.txt": "needle " * 290_000}, "query --regex l", "file:b.txt"),
    "brackets in a trace": (
        {"log": "System.Exception\n" + f"   at Shop.{'<' * 19_000}()\n" * 50},
        "discover --trace log",
        "trace:1",
    ),
    "gone items": (
        {".agent-context/a.json": json.dumps({"version": 1, "items": GONE})},
        "context show a",
        "39997 more",
    ),
}


@pytest.mark.parametrize("name", WITHIN)
def test_awkward_input_within_the_limits_is_answered(tmp_path, name):
    files, arguments, expected = WITHIN[name]
    done = command(tmp_path, SOURCE | files, arguments)
    assert (done.returncode, done.stderr) == (0, "")
    assert expected in done.stdout


REPEATED = """
import sys
sys.path.append(sys.argv[1])
from support import parsers
for unit in ["/* ", '"\\\\', ", ", "# \\n", "<!-- context_aware: start -->", "- ", "\\n", " ", "`"]:
    for check in parsers.SAMPLES.keys() - {parsers.trace, parsers.patch}:
        check(unit * (150_000 // len(unit)))
"""


def test_no_parser_stalls_on_a_repeated_piece(tmp_path):
    done = capped(tmp_path, "-c", REPEATED, os.path.dirname(__file__))
    assert (done.returncode, done.stderr) == (0, "")
