"""Guards the ranker's weights. After a deliberate change, run this with UPDATE_RANKINGS=1."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from support import commit_all, repository

from context_aware import Project
from context_aware.graph.dependencies import Graph
from context_aware.model.ids import Ref
from context_aware.search.ranking.ranker import rank
from context_aware.search.ranking.result import Reason
from context_aware.search.ranking.scorer import fitted_weights
from context_aware.search.ranking.task import Task
from context_aware.store.snapshot import Snapshot

FILES = Path(__file__).with_name("lending.txt")
RANKINGS = Path(__file__).with_name("rankings.txt")
TRACE = """Crash in the nightly job
Traceback (most recent call last):
  File "/srv/lending/notices.py", line 9, in send_overdue_notice
  File "/srv/lending/notices.py", line 13, in deliver
ValueError: too many values to unpack"""
# The tasks rely on different signals: names, phrases, paths, lines and commits.
ANSWERS = {
    "The cap on the overdue fine is too low": "lending/fines.py:fine_for",
    "Hold.renew gives a member too little time": "lending/holds.py:Hold.renew",
    "Loan.close charges twice": "lending/loans.py:Loan.close",
    'Got "another member is waiting for this copy"': "lending/loans.py:Loan.renew",
    "The marc export drops the author of a book": "lending/export/marc.py:write",
    "Wrong result at lending/money.py:6": "lending/money.py:display",
    "A barcode loses its code's leading zeros": "lending/scanner.py:trim",
    "A member with fines can still borrow": "lending/members.py:Member.may_borrow",
    "waive": "lending/fines.py:waive",
}
# These have no single answer, or one that does not lead yet. Their rankings are only recorded.
OTHER_TASKS = (
    "Something is due on a Saturday, so the weekend is not skipped",
    "Searching by title should ignore accents",
    TRACE,
)


def on_day(day):
    return patch.dict(os.environ, GIT_COMMITTER_DATE=f"2024-01-0{day}T12:00:00Z")


def lending(root):
    """The commits are days apart, since their order counts."""
    with on_day(1):
        repository(root, FILES.read_text())
    for day, path, message in (
        (2, "lending/scanner.py", "Read a barcode with leading zeros"),
        (3, "lending/labels.py", "Print wider labels"),
        (4, "README.md", "Describe the project"),
    ):
        with on_day(day):
            commit_all(root, {path: (root / path).read_text() + "\n"}, message)
    return root


def described(task, pack):
    files = (f"  {each.score:4.0%} {each.path}" for each in pack.files[:3])
    symbols = (f"  {each.score:4.0%} {each.path}:{each.name}" for each in pack.symbols[:4])
    return "\n".join([task.partition("\n")[0], *files, *symbols, ""])


def test_the_answers_lead_and_the_rankings_are_as_recorded(tmp_path):
    with Project(lending(tmp_path / "lending")) as project:
        packs = {task: project.discover(task) for task in (*ANSWERS, *OTHER_TASKS)}
    best = {task: packs[task].symbols[0] for task in ANSWERS}
    assert {task: f"{each.path}:{each.name}" for task, each in best.items()} == ANSWERS
    rankings = "\n".join(described(task, pack) for task, pack in packs.items())
    if os.environ.get("UPDATE_RANKINGS"):
        RANKINGS.write_text(rankings)
    assert rankings == RANKINGS.read_text()


@pytest.fixture
def graph(tmp_path):
    root = lending(tmp_path / "lending")
    with Project(root) as project, closing(sqlite3.connect(project.index().index)) as connection:
        yield Graph(str(root), Snapshot(connection))


def test_confidence_and_own_evidence(graph):
    named = rank(graph, Task("Loan.close charges twice"))
    (best, probability), *others = named.candidates().items()
    assert named.confidence == "high"
    assert named.reasons(best)[0] is Reason.NAMED
    assert named.has_own_evidence(best)
    assert 1 > probability > max(each for _, each in others)
    assert rank(graph, Task("Kubernetes ingress rejects a copy")).confidence == "low"

    by_file = rank(graph, Task("Wrong result at lending/calendar.py:5"))
    is_holiday = Ref("lending/calendar.py", 2)
    assert by_file.reasons(Ref(is_holiday.path)) == [Reason.FILE_NAMED]
    assert by_file.reasons(is_holiday) == []
    assert not by_file.has_own_evidence(is_holiday)


def test_the_weights_are_a_parameter(graph):
    task, weights = Task("The cap on the overdue fine is too low"), fitted_weights()
    for_tests = {**weights, "files": {**weights["files"], "is a test": 3}}
    assert next(iter(rank(graph, task).files)) == "lending/fines.py"
    assert next(iter(rank(graph, task, weights=for_tests).files)) == "tests/test_fines.py"
