"""A program written against the released version, commit 4dd4c8f, keeps working.

It pins names, types and meanings, and not the lesser items of a pack. It must pass with that
version installed too, so use nothing newer here.
"""

import json
import os
import sys
from pathlib import Path

import anyio
import msgspec
import pytest
from mcp import Client, StdioServerParameters
from support import ids, run, scripted
from support.depot import TRACE, depot
from support.review import ask, serving

import context_aware as api
from context_aware import Project

TASK = "`postage` is too high"
POSTAGE, QUOTE = "function:depot/postage.py:postage", "function:depot/postage.py:quote"
LIMIT, TEST = "variable:depot/scales.py:LIMIT", "function:tests/test_postage.py:test_postage"


def fields(kind, names):
    return dict.fromkeys(names.split(), kind)


# The shapes of the JSON. `[shape]` is a list, and a tuple is a choice.
NULL = type(None)
NOTE = fields(str, "id text topic") | fields([str], "on stale gone")
REFERENCE = fields(str, "id path confidence") | fields(int, "line depth")
OUTSIDE = fields([str], "external missing without_source unresolved")
ITEM = {
    **fields(str, "id kind path name mode text enclosing library remark"),
    **fields(int, "start_line end_line tokens"),
    **fields(bool, "has_more_callers pinned"),
    **fields([str], "dependencies reasons"),
    **OUTSIDE,
    "more_dependencies": (int, NULL),
    "callers": ([REFERENCE], NULL),
    "notes": [NOTE],
    "role": (str, NULL),
    "marked_lines": [int],
}
REPLY = {"items": [ITEM], "tokens": int, "omitted": [str], "notices": [str]}
USAGE = {"model": str} | fields(int, "calls input_tokens output_tokens")
FILE = {"path": str, "score": float}
SYMBOL = FILE | fields(str, "id kind name")
PACK = REPLY | {"task": str, "files": [FILE], "symbols": [SYMBOL], "notes": [NOTE]}
PACK["usage"] = (USAGE, NULL)
SET = REPLY | fields(str, "name revision task") | fields([str], "dropped changed gone")
SET |= {"budget": int, "notes": [NOTE]}
REFERENCES = fields([REFERENCE], "callers callees importers supertypes subtypes tests") | OUTSIDE
REFERENCES |= {"id": str, "tokens": int, "notices": [str]}
STATUS = fields(str, "root index") | fields(int, "files symbols files_to_embed")
STATUS |= {"parts": [str], "languages": dict, "skipped": [fields(str, "path reason")]}
STATUS["embedding_model"] = (str, NULL)
SUMMARY = fields(str, "name task revision problem") | {"items": int}
MESSAGE = {"text": str, "is_draft": bool, "usage": (USAGE, NULL), "notices": [str]}
ANSWER = {"text": str, "usage": USAGE, "tokens": int, "notices": [str]}
ANSWER["citations"] = [{"id": str, "path": str, "line": int}]


def check(value, shape, sequence=list):
    """For JSON; with `sequence=tuple`, for the structs of the API. Further fields may appear."""
    if isinstance(shape, tuple):
        shape = NULL if value is None else shape[0]
    if isinstance(shape, dict):
        for name, part in shape.items():
            check(value[name] if sequence is list else getattr(value, name), part, sequence)
    elif isinstance(shape, list):
        assert type(value) is sequence
        for each in value:
            check(each, shape[0], sequence)
    else:
        assert type(value) is shape
    return value


def result(value, kind, shape):
    assert type(value) is kind
    encoded = msgspec.json.encode(value)
    check(json.loads(encoded), shape)
    assert msgspec.json.decode(encoded, type=kind) == value
    if hasattr(value, "render"):
        check(json.loads(value.render("json")), shape)
        assert value.render() == value.render("xml") != value.render("markdown")
        assert value.render().startswith("<")
    return check(value, shape, tuple)


@pytest.fixture
def root(tmp_path):
    return depot(tmp_path / "depot")


@pytest.fixture
def project(root):
    with Project(root, progress=lambda done, total: None) as project:
        yield project


def test_discovering(project):
    pack = result(project.discover(TASK, budget=2000, callers=True), api.Pack, PACK)
    assert isinstance(pack, api.Reply)
    key = next(item for item in pack.items if item.id == POSTAGE)
    assert (key.role, key.mode, key.kind, key.name) == ("key", "full", "function", "postage")
    lines = (project.root / key.path).read_text().splitlines()
    assert key.text.splitlines() == lines[key.start_line - 1 : key.end_line]
    assert QUOTE in [caller.id for caller in key.callers]
    assert (pack.task, pack.files[0].path, pack.symbols[0].id) == (TASK, key.path, POSTAGE)
    assert 0 < pack.tokens <= 2000 and 0 < pack.symbols[0].score <= 1
    assert pack.files[0].signals is None and project.discover(TASK, explain=True).files[0].signals

    edited = ids(project.discover(TASK, add=[LIMIT], drop="postage"))
    assert LIMIT in edited and POSTAGE not in edited
    for start, kind in [
        ({"diff": True}, "diff"),
        ({"base": "main"}, "diff"),
        ({"commit": "HEAD"}, "commit"),
        ({"last_change": "postage"}, "commit"),
        ({"trace": TRACE.encode()}, "trace"),
    ]:
        pack = result(project.discover(**start), api.Pack, PACK)
        assert kind in [item.kind for item in pack.items]


def test_reading(project):
    assert isinstance(project.init(), Path)
    status = result(project.index(), api.Status, STATUS)
    assert (status, status.parts, status.files) == (project.status(), (".",), 8)

    options = {"mode": "list", "type": "function", "path": "depot/", "limit": 1, "budget": 500}
    assert ids(result(project.query("postage", **options), api.Reply, REPLY)) == [POSTAGE]
    assert ids(project.query(r"sum\(post", regex=True)) == [QUOTE]
    (item,) = result(project.retrieve("postage"), api.Reply, REPLY).items
    assert LIMIT in item.dependencies
    assert "return" not in project.retrieve([POSTAGE], mode="skeleton").items[0].text
    assert project.retrieve("depot/scales.py:1-1").items[0].text == "LIMIT = 30"
    assert result(project.map("depot", focus=[POSTAGE], budget=900), api.Reply, REPLY).items

    cut = result(project.retrieve("depot/", budget=200), api.Reply, REPLY)
    assert cut.notices and cut.tokens <= 200

    found = result(project.refs("postage", depth=2, budget=900), api.References, REFERENCES)
    call = api.Reference(id=QUOTE, path="depot/postage.py", line=13, confidence="exact")
    assert (found.id, call in found.callers) == (POSTAGE, True)
    assert [each.id for each in found.tests] == [TEST]
    assert result(project.commit_message(), api.CommitMessage, MESSAGE).is_draft


def test_sets_and_notes(project):
    sets = project.sets
    project.discover(TASK, save="job", revision="")
    first = result(sets.show("job", budget=4000), api.ContextSet, SET)
    added = sets.add("job", [LIMIT], mode="full", pinned=True, revision=first.revision)
    assert [item.id for item in added.items if item.pinned] == [LIMIT]
    with pytest.raises(api.ConflictError):
        sets.drop("job", LIMIT, revision=first.revision)
    assert LIMIT in sets.dependencies("job", [POSTAGE])[POSTAGE]
    assert sets.restore("copy", sets.export("job")).revision == added.revision
    assert sets.drop("job", LIMIT).dropped == (LIMIT,)
    assert sets.compact("job", 300).tokens <= 300
    sets.delete("copy")
    (summary,) = sets.list()
    assert (result(summary, api.SetSummary, SUMMARY).name, summary.task) == ("job", TASK)

    note = result(project.add_note("Rounds.", on="postage", topic="money"), api.Note, NOTE)
    assert project.notes("money") == (
        api.Note(id=note.id, text="Rounds.", topic="money", on=(POSTAGE,)),
    )
    project.delete_notes([note.id])
    assert project.notes() == ()


def test_asking_a_model(make, chat):
    chat.script({"answer": "It posts, at shop/refunds.py:5.", "sources": []})
    assert Project.has_model()
    answer = make(scripted.SHOP).ask("What does refund do?", model="other", budget=500)
    cited = api.Citation(id="function:shop/refunds.py:refund", path="shop/refunds.py", line=5)
    assert result(answer, api.Answer, ANSWER).citations == (cited,)
    assert answer.usage.model == "other"


def test_errors(project):
    with pytest.raises(api.IdError) as raised:
        project.refs("read")
    assert isinstance(raised.value, LookupError)
    assert "function:depot/scales.py:Scale.read" in check(raised.value.candidates, [str], tuple)
    with pytest.raises(api.UsageError) as raised:
        project.query("")
    assert isinstance(raised.value, ValueError)
    for kind in (api.IdError, api.UsageError, api.ConflictError):
        assert issubclass(kind, api.ContextAwareError)


def test_a_program_can_make_its_own_results():
    place = {"id": "file:a.py", "path": "a.py"}
    item = api.Item(
        **place, kind="file", name="a.py", start_line=1, end_line=1, mode="full", text="a = 1"
    )
    reply = {"items": (item,), "notices": ("My own notice.",)}
    file = api.RankedFile(path="a.py", score=0.5)
    symbol = api.RankedSymbol(**place, kind="file", name="a.py", score=0.5)
    saved = {"name": "a", "revision": "", "budget": 1, "dropped": (), "changed": (), "gone": ()}
    usage, cited = api.ModelUsage(model="m"), api.Citation(**place, line=1)
    for value, shape in [
        (api.Reply(**reply), REPLY),
        (api.Pack(**reply, task="t", files=(file,), symbols=(symbol,)), PACK),
        (api.ContextSet(**reply, **saved, task="t"), SET),
        (api.References(id="file:a.py", notices=reply["notices"]), REFERENCES),
        (api.Answer(text="t", citations=(cited,), usage=usage, notices=reply["notices"]), ANSWER),
    ]:
        result(value, type(value), shape)
        assert "My own notice." in value.render("xml") and "My own notice." in value.render(
            "markdown"
        )
        assert "Another." in msgspec.structs.replace(value, notices=("Another.",)).render()
    assert len({item, msgspec.structs.replace(item), msgspec.structs.replace(item, text="")}) == 2
    status = {"root": "r", "index": "i", "parts": (), "files": 0, "symbols": 0, "languages": {}}
    skipped = (api.FileProblem(path="a", reason="r"),)
    result(api.Status(**status, skipped=skipped), api.Status, STATUS)
    result(api.SetSummary(name="a"), api.SetSummary, SUMMARY)
    result(api.CommitMessage(text="t", is_draft=True), api.CommitMessage, MESSAGE)


def test_the_command_line(root):
    def reply(shape, *arguments):
        done = run("--root", root, *arguments, "--format", "json", stdin=TASK.encode())
        assert done.returncode == 0, done.stderr
        return check(json.loads(done.stdout), shape)

    assert reply(PACK, "discover", "-", "--save", "job")["symbols"][0]["id"] == POSTAGE
    assert reply(REPLY, "query", "postage", "--limit", 1)["items"][0]["id"] == POSTAGE
    assert reply(REPLY, "retrieve", "depot/", "--budget", 200)["notices"]
    assert reply(REFERENCES, "refs", "postage")["tests"][0]["id"] == TEST
    assert reply(REPLY, "map")["items"]
    assert reply(STATUS, "status")["files"] == 8
    assert reply(MESSAGE, "commit-message")["is_draft"]
    assert reply(SET, "context", "drop", "job", LIMIT)["dropped"] == [LIMIT]
    assert reply({"sets": [SUMMARY]}, "context", "list")["sets"][0]["name"] == "job"
    note = reply(NOTE, "notes", "add", "Rounds.", "--on", "postage")
    assert reply({"notes": [NOTE]}, "notes", "list")["notes"] == [note]
    assert reply({"deleted": [str]}, "notes", "delete", note["id"])["deleted"] == [note["id"]]

    assert run("retrieve", "postage", cwd=root).stdout.startswith("<")
    for arguments, code in [(("query", "zzzz"), 0), (("refs", "zzzz"), 1), (("query", ""), 2)]:
        assert run(*arguments, cwd=root).returncode == code


def test_the_mcp_tools(root, chat):
    """The text of a reply is for a model to read, and may change."""
    chat.script({"answer": "A price, at depot/postage.py:6.", "sources": []})
    common = {"budget": 2000, "root": str(root)}
    query = {"regex": True, "path": "depot/", "type": "function", "mode": "list", "limit": 3}
    calls = [
        ("discover", {"task": TASK, "add": [LIMIT], "drop": [QUOTE], "refine": False, **common}),
        ("discover", {"diff": True, "commit": "HEAD"}),
        ("query", {"text": "post.ge", **query, **common}),
        ("retrieve", {"ids": [POSTAGE], "mode": "skeleton", **common}),
        ("refs", {"id": POSTAGE, "depth": 2, **common}),
        ("map", {"path": "depot", "focus": [POSTAGE], **common}),
        ("notes", {"delete": [Project(root).add_note("Old.").id]}),
        ("notes", {"text": "Rounds.", "on": [POSTAGE], "topic": "money", "root": str(root)}),
        ("ask", {"question": "What is postage?", "root": str(root)}),
    ]
    arguments = ["-P", "-m", "context_aware", "--root", str(root), "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def talk():
        async with Client(server) as client:
            listed = {tool.name for tool in (await client.list_tools()).tools}
            assert listed >= {name for name, _ in calls}
            for name, given in calls:
                answer = await client.call_tool(name, given)
                assert answer.content[0].text and not answer.is_error, (name, answer.content)
            assert (await client.call_tool("refs", {"id": "zzzz"})).is_error

    anyio.run(talk)
    assert [(note.text, note.on) for note in Project(root).notes()] == [("Rounds.", (POSTAGE,))]


def test_the_routes_of_the_review_server(root):
    shown = {name: shape for name, shape in ITEM.items() if name != "text"} | {"lines": list}
    start = fields(str, "task base commit last_change trace") | {"diff": bool}
    view = fields(str, "name revision exported xml markdown") | fields(int, "budget tokens")
    view |= fields([str], "dropped changed gone notices")
    view |= {"start": start, "items": [shown], "ranking": ([SYMBOL], NULL)}

    def post(route, shape, status=200, **body):
        response = ask(server, f"api/{route}", body)
        assert response.status == status, response.text
        return check(json.loads(response.text), shape)

    def edit(route, before, **body):
        return post(route, view, name="job", revision=before["revision"], **body)

    with serving(root, "--no-browser", "job") as server:
        assert ask(server).status == 200
        assert post("about", fields(str, "project name model"))["name"] == "job"
        assert post("index", fields(int, "files symbols"))["files"] == 8
        first = edit(
            "discover",
            post("open", view, name="job"),
            start={"task": TASK},
            budget=900,
            refine=False,
        )
        assert first["ranking"][0]["id"] == POSTAGE
        added = edit("add", first, id=LIMIT, mode="full", pinned=True)
        dropped = edit("drop", added, id=LIMIT)
        assert dropped["dropped"] == [LIMIT]
        compacted = edit("compact", dropped, budget=400)
        assert compacted["budget"] == 400
        assert (
            edit("restore", compacted, exported=first["exported"])["revision"] == first["revision"]
        )

        assert post("pulse", {"sets": list})["sets"]
        assert LIMIT in post("dependencies", {POSTAGE: [str]}, name="job", ids=[POSTAGE])[POSTAGE]
        assert post("ranking", [SYMBOL], start={"task": TASK})[0]["id"] == POSTAGE
        assert post("search", [ITEM], text="postage")[0]["id"] == POSTAGE
        assert post("preview", [shown], id="postage")[0]["id"] == POSTAGE
        users = post(
            "users", {"offers": [{"id": str, "is_guess": bool}], "notices": [str]}, id=POSTAGE
        )
        assert QUOTE in [each["id"] for each in users["offers"]]
        note = post("add-note", NOTE, text="Rounds.", topic="money", on=[POSTAGE])
        assert post("notes", [NOTE]) == [note]

        post("search", {"error": str}, 400, text="")
        post("preview", {"error": str}, 404, id="zzzz")
        post("drop", {"error": str}, 409, name="job", revision=added["revision"], id=LIMIT)
