"""What must hold for any input to the parsers that we wrote. `test_fuzzing.py` makes the inputs."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path

from context_aware import ContextAwareError, IdError
from context_aware.cli.agents import guidance, json_text, toml_text
from context_aware.commands.sets import format as set_format
from context_aware.manifests.jsonc import to_strict
from context_aware.notes.bullets import Bullet, Tie
from context_aware.notes.document import NotesFile
from context_aware.repo.files.reading import UnreadableError
from context_aware.repo.git.patches import read_patches
from context_aware.search.traces import find_traces

TRACES = Path(__file__).with_name("traces")
ENTRY = {"command": "python", "args": ["-m", "ours"]}


def trace(text):
    for each in find_traces(text):
        assert each.frames


def notes(text):
    """Adding a note keeps every byte and every other note, and deleting it gives them back."""
    data = text.encode(errors="surrogateescape")
    try:
        before = NotesFile(data)
    except UnreadableError:
        return
    new = Bullet("Added --> later\n```", "topic", (Tie("file:a.py", "00000000"),))
    added = before.with_added(new)
    assert added.startswith(data)
    after = NotesFile(added)
    assert after.bullets == {**before.bullets, new.id: new}
    assert after.without([new.id]).rstrip(b"\r\n\0") == data.rstrip(b"\r\n\0")
    # The reading of what is not UTF-8 is a guess, which may change with any line.
    for id_ in list(before.bullets)[: 2 * (data.decode(errors="replace") == text)]:
        left = NotesFile(before.without([id_])).bullets
        assert left.keys() == before.bullets.keys() - {id_}


def saved_set(text):
    with suppress(set_format.FormatError):
        saved = set_format.parsed(text.encode(errors="surrogateescape"))
        assert set_format.parsed(set_format.written(saved)) == saved


def patch(text):
    """Git writes the headers, so only a file's lines can be anything."""
    lines = text.encode(errors="surrogateescape").split(b"\n")
    body = b"".join(b"-+"[n % 2 :][:1] + line + b"\n" for n, line in enumerate(lines))
    head = b"diff --git a/a b/a\nindex 1..2 100644\n--- a/a\n+++ b/a\n@@ -1,9 +1,9 @@\n"
    (found,) = read_patches([head + body])
    assert (found.path, found.status, found.problem) == ("a", "modified", "")
    assert [line.text[0] for line in found.lines] == ["-+"[n % 2] for n in range(len(lines))]


def _config(syntax, load, text):
    """Either it is refused, or our entry comes and goes and all other settings stay."""
    try:
        if syntax.has(text, ["servers", "ours"]):
            return
        added = syntax.with_entry(text, "servers", "ours", ENTRY, "\n")
    except (ValueError, RecursionError):
        return
    before, after = load(text), load(added)
    assert after["servers"].pop("ours") == ENTRY
    removed = load(syntax.without(added, ["servers", "ours"]))
    # As text, since NaN differs from itself.
    spelled = {
        json.dumps({"servers": {}} | each, sort_keys=True, default=str)
        for each in (before, after, removed)
    }
    assert len(spelled) == 1


def json_config(text):
    _config(json_text, lambda each: json.loads(to_strict(each).strip() or "{}"), text)


def toml_config(text):
    _config(toml_text, tomllib.loads, text)


def instructions(text):
    with suppress(ValueError):
        added = guidance.added(text, "\n")
        assert guidance.added(added, "\n") == added
        assert guidance.removed(added).split() == guidance.removed(text).split()


def typed_id(project, text):
    """An answer, or one line whose candidates can be retrieved."""
    try:
        assert project.retrieve(text, mode="list").items
    except ContextAwareError as error:
        assert "\n" not in str(error) and len(str(error)) < 2000
        for candidate in error.candidates if isinstance(error, IdError) else ():
            assert project.retrieve(candidate, mode="list").items


# For each check, well-formed inputs to start from.
SAMPLES = {
    trace: [
        path.read_text("utf-8")[:2500]
        for path in sorted(TRACES.glob("*.txt"))
        if path.stem != "sources"
    ],
    notes: [
        "# Notes\n\n- One\n  two &#10;\n  - topic: t\n  - on: `file:a.py` <!-- code:ab12 -->\n",
        "1. First\r\n\r\n```\r\n- no\r\n```\r\n<!--\r\n- no\r\n-->\r\n* * *\r\n+ café\r\n~~~\r\n",
    ],
    saved_set: [
        '{"version": 1, "request": {"task": "t", "trace": "x"}, "budget": 80, "dropped": ["a/"],'
        ' "items": [{"id": "file:a.py", "mode": "excerpt", "gaps": [[1, 2]], "marks": [0]}]}'
    ],
    patch: ["def f():\r\n@@ -1 +1 @@\ndiff --git a/b b/b\n\\ No newline\nBinary files \né\udce9"],
    json_config: [
        '// top\n{\n  "a": [1, "//", {},], /* c */\n  "servers": {"x": {"b": "\\"}"}, // end\n}}\n',
        '{"servers":{}}',
    ],
    toml_config: [
        '# top\na = "b"\n[servers.x] # c\nd = [1,\n2]\n\n# next\n[[e]]\nf = """\n[g]"""\n',
        "servers = { x = { a = 1 } }\n",
        "servers.x.a = 1\r\n[other]\r\n",
    ],
    instructions: ["# Mine\n\n<!-- context_aware: start -->\nold\n<!-- context_aware: end -->\nz"],
}
