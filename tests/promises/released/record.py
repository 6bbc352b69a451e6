"""How this folder was written. Its files stand for users' data: add to them, never rewrite them.

PYTHONPATH=tests RELEASED/bin/python tests/promises/released/record.py

RELEASED is an environment with commit 4dd4c8f installed.
"""

import json
import shutil
import tempfile
from pathlib import Path

from support import run
from support.depot import TRACE, depot

HERE = Path(__file__).parent
SEVERAL_LINES = (
    "Zoll für 包裹 <!-- kept -->\n\n- on: a line of text\n  indented, & ends in a space \nend"
)
COMMANDS = [
    ("discover", "`postage` is too high für 包裹", "--save", "task", "--drop", "legacy/"),
    ("context", "add", "task", "label"),
    ("context", "add", "task", "Crane", "--mode", "skeleton", "--no-pin"),
    ("context", "add", "task", "rates.toml", "--mode", "list"),
    ("context", "add", "task", "depot/weighing.py:5-7"),
    ("context", "drop", "task", "quote"),
    ("discover", "--trace", "-", "--budget", 900, "--save", "trace"),
    ("discover", "--base", "main", "--budget", 1500, "--save", "diff"),
    ("discover", "--commit", "HEAD", "--save", "commit"),
    ("discover", "--last-change", "postage", "--save", "last-change.1"),
    ("discover", "the weight is wrong", "--budget", 700, "--save", "vague"),
    ("notes", "add", "Parcels leave at noon."),
    ("notes", "add", "Rounds up, on purpose.", "--on", "postage", "--topic", "money"),
    ("notes", "add", SEVERAL_LINES, "--on", "Scale", "--on", "depot/étiquette.py", "--topic", "税"),
]
ITEM_FIELDS = ("id", "kind", "mode", "role", "pinned", "marked_lines", "text")


def record(root):
    def output(*arguments):
        done = run(*arguments, cwd=root, stdin=TRACE.encode())
        assert done.returncode == 0, done.stderr
        return done.stdout

    for command in COMMANDS:
        output(*command)
    shutil.copy(root / ".agent-notes.md", HERE / "notes.md")
    (HERE / "sets").mkdir(exist_ok=True)
    opened = json.loads(output("notes", "list", "--format", "json")) | {"sets": {}}
    for file in sorted(root.glob(".agent-context/*.json")):
        shutil.copy(file, HERE / "sets")
        items = json.loads(output("context", "show", file.stem, "--format", "json"))["items"]
        opened["sets"][file.stem] = [{name: each[name] for name in ITEM_FIELDS} for each in items]
    text = json.dumps(opened, indent=1, ensure_ascii=False)
    (HERE / "opened.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(depot(Path(folder)))
