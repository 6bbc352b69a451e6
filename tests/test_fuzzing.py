"""Seeded mutations of well-formed input, for each parser that we wrote."""

import json
import random
from contextlib import suppress

import pytest
from support import parsers, write

from context_aware import ContextAwareError, Project

PIECES = [*"\n\r\t\0 \"'`\\/:#@-*.,()[]{}<>=&|é🎉²٣\u2028\ufeff", "\x1b[0m", "..", "::", "null"]
PIECES += ["0", "-1", "9" * 30, "9" * 5000, "```\n", "<!--", "-->", "/*", "\n- "]


def mutated(chance, samples):
    text = chance.choice(samples)
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = start + chance.choice([0, 0, 1, 3, 20, 200])
        other = chance.choice(samples)
        borrowed = other[chance.randrange(len(other)) :][: chance.randint(1, 80)]
        middle = chance.choice(["", text[start:end] * 3, borrowed, *chance.sample(PIECES, 3)])
        text = text[:start] + middle + text[end:]
    return text


def fuzz(check, samples, count, seed=0):
    chance = random.Random(seed)
    for text in (mutated(chance, samples) for _ in range(count)):
        try:
            check(text)
        except Exception as error:
            error.add_note(f"The input: {text!a}")
            raise


@pytest.mark.parametrize("check", parsers.SAMPLES, ids=lambda check: check.__name__)
def test_a_parser_neither_crashes_nor_loses_data(check):
    fuzz(check, parsers.SAMPLES[check], 1000)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    sources = (parsers.TRACES / "sources.txt").read_text("utf-8")
    root = write(tmp_path_factory.mktemp("app"), sources)
    overloads = "class Cart {\n int add(int a) { return add(); }\n int add() { return 1; }\n}\n"
    write(root, {"a/Cart.java": overloads, "a/x:y.py": "def f(): ...\ndef f(): ...\n", "b.png": ""})
    return Project(root)


IDS = ["function:a/Cart.java:Cart.add(int)", "a/Cart.java::Cart::add", "Cart.java#L1-L2", "a/"]
IDS += ["file:a/x:y.py:1-2", "function:a/x:y.py:f#2", "class:@json/decoder.py:JSONDecoder", "b.png"]


def test_any_id_gets_an_answer_or_one_line(app):
    fuzz(lambda text: parsers.typed_id(app, text), IDS, 400)


def test_any_trace_gets_a_pack(app):
    fuzz(lambda text: app.discover(trace=text + "."), parsers.SAMPLES[parsers.trace], 80)


def test_any_ids_in_a_set_or_a_note_are_shown_or_refused_and_left_alone(app):
    records = ["diff:.", "diff:a/Cart.java", "commit:abc:a", "trace:1"]
    app.sets.add("job", "b.png")

    def check(id_):
        entry = {"id": id_, "mode": "excerpt", "gaps": [[9, 1]], "marks": [99], "members": ["x"]}
        saved = json.dumps({"version": 1, "items": [entry], "dropped": [id_]})
        files = {".agent-context/job.json": saved, ".agent-notes.md": f"- Cart\n  - on: {id_}\n"}
        write(app.root, files)
        for call in (lambda: app.sets.show("job", budget=300), app.notes, lambda: app.query("add")):
            with suppress(ContextAwareError):
                call()
        assert {path: (app.root / path).read_bytes().decode() for path in files} == files

    fuzz(check, IDS + records, 80)
