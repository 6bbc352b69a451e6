"""Guards the ranker's weights. After a deliberate change, run this with UPDATE_RANKINGS=1."""

import os
from pathlib import Path

from support import commit_all, repository

from context_aware import Project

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


def lending(root):
    repository(root, FILES.read_text())
    for path, message in (
        ("lending/scanner.py", "Read a barcode with leading zeros"),
        ("lending/labels.py", "Print wider labels"),
        ("README.md", "Describe the project"),
    ):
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
