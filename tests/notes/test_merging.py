import re
import subprocess

import pytest
from support import commit_all, git, repository, run

from context_aware import Project

FILE = ".agent-notes.md"
TREE = {"shop.py": "".join(f"def {name}(): ...\n" for name in ("refund", "pay", "ship", "pack"))}
ALL = ["refund", "pay", "ship", "pack"]
# Each pair shares lines, which git would keep once.
OURS = [
    ("Rounds down.", {"on": "refund", "topic": "money"}),
    ("Mind this:\nit is slow.\nSee the ledger.", {}),
    ("Logs twice.", {"on": ALL, "topic": "logs"}),
    ("Not for threads.", {"on": "pay"}),
    ("Uses cents.", {"topic": "money"}),
]
THEIRS = [
    ("Needs approval.", {"on": "refund", "topic": "money"}),
    ("Mind this:\nit retries.\nSee the ledger.", {}),
    ("Logs names.", {"on": ALL, "topic": "logs"}),
    ("Not for threads.", {"on": "ship"}),
    ("Uses euros.", {"topic": "money"}),
]


def merged(root, ours, theirs, files=None):
    """The project after the merge, and the notes that it should have."""
    repository(root, {**TREE, FILE: "- First.\n", **(files or {})})
    project = Project(root)
    notes = set(project.notes())
    git(root, "branch", "other")
    for branch, added in (("other", theirs), ("main", ours)):
        git(root, "checkout", "-q", branch)
        notes |= {project.add_note(text, **options) for text, options in added}
        commit_all(root, {})
    try:
        git(root, "merge", "-q", "--no-edit", "other")
    except subprocess.CalledProcessError as error:
        assert "CONFLICT" in error.stdout
    return project, notes


@pytest.mark.parametrize(("ours", "theirs"), list(zip(OURS, THEIRS, strict=True)))
def test_keeping_both_sides_keeps_both_notes_whole(tmp_path, ours, theirs):
    project, notes = merged(tmp_path / "shop", [ours], [theirs])
    assert set(project.notes()) == notes
    file = project.root / FILE
    file.write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", file.read_text()))
    assert set(project.notes()) == notes
    assert not project.retrieve("refund").notices
    project.delete_notes([note.id for note in notes])
    assert file.read_text() == ""


def test_a_union_merge_needs_no_help(tmp_path):
    attributes = {".gitattributes": f"{FILE} merge=union\n"}
    project, notes = merged(tmp_path / "shop", OURS, THEIRS, attributes)
    assert not git(project.root, "status", "--porcelain")
    assert set(project.notes()) == notes


def test_conflict_markers_get_a_warning_and_outlive_edits(tmp_path):
    project, notes = merged(tmp_path / "shop", OURS[:1], THEIRS[:1])
    warning = f"{FILE} has a merge conflict at line 2"
    assert warning in project.retrieve("refund").notices[0]
    listed = run("notes", "list", cwd=project.root)
    assert warning in listed.stderr and "Needs approval." in listed.stdout
    project.delete_notes([note.id for note in notes])
    assert (project.root / FILE).read_text() == "<<<<<<< HEAD\n=======\n>>>>>>> other\n"


def test_an_underlined_heading_is_no_conflict(make):
    project = make({**TREE, FILE: "Lessons\n=======\n- One\n"})
    assert not project.retrieve("refund").notices
