import json
import subprocess
import sys

import pytest
from support import ids, run

PADDING = "".join(f"    step_{n} = {n} * len(str(text))\n" for n in range(60))
FILES = {
    "main.py": "from loader import load\n\nload('1')\n",
    "loader.py": f"import json\nfrom hooks import hook\n\n\ndef load(text):\n{PADDING}"
    "    return json.loads(text, parse_int=hook)\n",
    "hooks.py": "def hook(text):\n    return descend(9)\n\n\ndef descend(depth):\n"
    "    if depth:\n        return descend(depth - 1)\n    return 1 / depth\n",
    "report.py": "def monthly_report(rows):\n    return sorted(rows)\n",
}
FRAMES = [
    "file:main.py:1-3",
    "function:loader.py:load",
    "function:hooks.py:hook",
    "function:hooks.py:descend",
]


@pytest.fixture
def project(make):
    return make(FILES)


@pytest.fixture
def trace(project):
    command = [sys.executable, "-B", project.root / "main.py"]
    return subprocess.run(command, capture_output=True, text=True).stderr


def test_frames_come_whole_in_call_order_with_the_failing_line(project, trace):
    pack = project.discover(trace=trace)
    frames = [item for item in pack.items if item.role == "frame"]
    assert [(item.id, item.mode) for item in frames] == [(each, "full") for each in FRAMES]
    assert frames[-1].marked_lines == (7, 8)
    assert "line 8: `return 1 / depth`" in frames[-1].reasons[0]
    (outline,) = (item.text for item in pack.items if item.kind == "trace")
    assert outline.startswith("ZeroDivisionError")
    assert "3 library frames" in outline and "9 times over" in outline


def test_a_trace_in_a_task_adds_a_few_lines_and_costs_no_key(project, trace):
    task = f"monthly_report crashes\n{trace}"
    pack = project.discover(task, budget=4000)
    assert sum(item.tokens for item in pack.items if item.role in ("trace", "frame")) < 1000
    assert "function:report.py:monthly_report" in [i.id for i in pack.items if i.role == "key"]
    (load,) = (item for item in pack.items if item.id == "function:loader.py:load")
    assert load.marked_lines == (66,) and "json.loads(text" in load.text
    assert len(ids(pack)) == len(set(ids(pack)))


def test_a_frame_that_matches_nothing_is_listed(project, trace):
    pack = project.discover(trace=trace.replace("main.py", "elsewhere.py"))
    assert "no match: <module> at" in pack.render() and "elsewhere.py:3" in pack.render()


def test_a_dropped_frame_stays_out(project, trace):
    assert FRAMES[1] not in ids(project.discover(trace=trace, drop="loader.py"))


@pytest.mark.parametrize("budget", [250, 600, 1200])
def test_the_innermost_frame_is_the_last_to_go(project, trace, budget):
    pack = project.discover(trace=trace, budget=budget)
    assert pack.tokens <= budget
    assert (FRAMES[-1] in ids(pack)) or (budget == 250 and FRAMES[-1] in pack.omitted)


def test_the_command_reads_a_file_or_stdin(project, trace, tmp_path):
    (tmp_path / "log").write_bytes(trace.replace("\n", "\r\n").encode("utf-16"))
    command = ("--root", project.root, "discover", "--format", "json", "--trace")
    from_file = run(*command, tmp_path / "log").stdout
    assert from_file == run(*command, "-", stdin=trace.encode()).stdout
    assert FRAMES[-1] in [item["id"] for item in json.loads(from_file)["items"]]
    for bad in (run(*command, tmp_path / "absent"), run(*command, "-", "-"), run(*command, "-")):
        assert (bad.returncode, bad.stderr.count("\n")) == (2, 1)


def test_text_with_no_trace_says_so(project):
    assert "No stack trace" in project.discover(trace="monthly_report is slow").notices[0]


def test_a_long_frame_with_no_sure_line_is_cut_to_the_words_of_the_error(make):
    doc = '    """' + "Says at length what it does.\n    " * 80 + '"""\n'
    raising = "    if text:\n        raise TypeError(\n            {!r}\n        )\n".format
    code = f"def load(text):\n{doc}{raising('too wide')}{PADDING}{raising('no valid ledger')}"
    trace = (
        'Traceback (most recent call last):\n  File "loader.py", line 3, in load\n'
        "    raise TypeError(\nTypeError: no valid ledger\n"
    )
    pack = make({"loader.py": code}).discover(trace=trace, budget=1500)
    (frame,) = (item for item in pack.items if item.role == "frame")
    assert frame.mode == "excerpt" and not frame.marked_lines
    assert "no valid ledger" in frame.text and frame.text.count("at length") < 3
