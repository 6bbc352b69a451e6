"""Notes and sets that the released version wrote keep opening, whole. See released/record.py."""

import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest
from support import write
from support.depot import depot

from context_aware import Project

RELEASED = Path(__file__).with_name("released")
OPENED = json.loads((RELEASED / "opened.json").read_bytes())  # as that version read them
NOTES = (RELEASED / "notes.md").read_bytes()
POSTAGE, CRANE = "function:depot/postage.py:postage", "class:depot/scales.py:Crane"
OTHER = "file:depot/__init__.py"
each_set = pytest.mark.parametrize("name", OPENED["sets"])


@pytest.fixture
def project(tmp_path):
    root = write(depot(tmp_path / "depot"), {".agent-notes.md": NOTES})
    shutil.copytree(RELEASED / "sets", root / ".agent-context")
    write(root, {".agent-context/.gitignore": "*\n", ".git/info/exclude": ".agent-notes.md\n"})
    return Project(root)


def saved(name, folder=RELEASED / "sets"):
    return json.loads((folder / f"{name}.json").read_bytes())


def saved_in(project, name):
    return saved(name, project.root / ".agent-context")


def holds(new, old):
    """Later versions may add fields, and nothing else."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def content(item):
    """What a set fixes of an item's text. Wording, and where a patch is cut, may change."""
    text = item["text"]
    if item["mode"] == "skeleton":
        return re.findall(r"(?m)^\d+", text)
    if item["mode"] == "list":
        return bool(text)
    if item["mode"] == "excerpt" and item["kind"] == "diff":
        return text.splitlines()[1:10]
    if item["mode"] == "excerpt":
        return [line for line in text.splitlines() if "…" not in line]
    return text


def test_the_files_use_every_field_of_the_format():
    sets = [saved(name) for name in OPENED["sets"]]
    entries = [entry for each in sets for entry in each["items"]]
    requests = "task diff base commit last_change trace"
    fields = "id mode role pinned chosen reasons digest tokens gaps marks members dependencies"
    assert {field for each in sets for field in each["request"]} == set(requests.split())
    assert {field for entry in entries for field in entry} == set(fields.split())
    assert {entry["mode"] for entry in entries} == {"list", "skeleton", "excerpt", "full"}
    assert len({entry["id"].split(":")[0] for entry in entries}) == 7


@each_set
def test_a_set_opens_whole(project, name):
    file, shown = saved(name), project.sets.show(name)
    assert (shown.task, shown.budget) == (file["request"].get("task", ""), file["budget"])
    assert list(shown.dropped) == file["dropped"]
    assert (shown.changed, shown.gone, shown.omitted) == ((), (), ())
    assert {each.name: each.items for each in project.sets.list()}[name] == len(file["items"])

    items = {each["id"]: each for each in json.loads(shown.render("json"))["items"]}
    assert items.keys() == {entry["id"] for entry in file["items"]}
    for old in OPENED["sets"][name]:
        new = items[old["id"]]
        assert {field: new[field] for field in old} | {"text": content(new)} == old | {
            "text": content(old)
        }
    for entry in file["items"]:
        assert items[entry["id"]]["reasons"] == entry.get("reasons", [])
        assert bool(items[entry["id"]]["dependencies"]) == bool(entry.get("dependencies"))
    assert saved_in(project, name) == file


@each_set
def test_an_edit_or_a_copy_keeps_the_rest_of_a_set(project, name):
    project.sets.restore("copy", (RELEASED / "sets" / f"{name}.json").read_text("utf-8"))
    project.sets.add(name, OTHER)
    project.sets.drop(name, OTHER)
    old = saved(name)
    del old["version"]
    assert holds(saved_in(project, "copy"), old)
    assert holds(saved_in(project, name), old | {"dropped": [*old["dropped"], OTHER]})


@each_set
def test_discovering_again_keeps_the_request_and_the_choices(project, name):
    assert project.discover(save=name).items
    old, new = saved(name), saved_in(project, name)
    assert holds(new, {"request": old["request"], "dropped": old["dropped"]})
    entries = {entry["id"]: entry for entry in new["items"]}
    assert all(holds(entries[each["id"]], each) for each in old["items"] if each.get("chosen"))


def test_the_digests_still_tell_what_has_changed(project):
    write(project.root, {"depot/postage.py": "def postage(weight):\n    return 0\n"})
    (project.root / "depot/étiquette.py").unlink()
    shown = project.sets.show("task")
    assert (shown.changed, shown.gone) == ((POSTAGE,), ("function:depot/étiquette.py:label",))
    assert [(note.stale, note.gone) for note in project.notes()] == [
        ((), ()),
        ((POSTAGE,), ()),
        ((), ("file:depot/étiquette.py",)),
    ]


def test_the_notes_open_whole_and_outlive_edits(project):
    def notes(*topic):
        return json.loads(msgspec.json.encode(project.notes(*topic)))

    file, (bare, money, long) = project.root / ".agent-notes.md", OPENED["notes"]
    assert holds(notes(), [bare, money, long])
    assert holds(notes("税"), [long])
    assert [note.id for note in project.retrieve(POSTAGE).items[0].notes] == [money["id"]]

    added = project.add_note("Lifts pallets.", on=CRANE)
    assert file.read_bytes().startswith(NOTES)
    project.delete_notes([added.id, money["id"]])
    assert holds(notes(), [bare, long])
