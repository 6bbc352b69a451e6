"""Measures and fits `impact` on real commits of several files, whole and with one file left out.

    python benchmarks/left_out.py extract TASKS.jsonl --sources DIR --work DIR
    python benchmarks/left_out.py fit --work DIR [--write]

A task's id ends with its commit, and its `files` are those that may be left out; see tasks.py.
`extract` stores the signals once. `fit` scores each repository with weights fitted on the others.
"""

import argparse
import json
import pickle
import random
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tasks
from softmax import Problem, Sample

from context_aware import Impact, Project
from context_aware.commands.discover.seeds.work import work_so_far
from context_aware.commands.impact.broken import find_broken
from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.related.clues import Clues
from context_aware.commands.impact.related.ranking import COMPLETE, WEIGHTS_PATH, gather, ranked
from context_aware.commands.impact.removed_names import BrokenUse
from context_aware.reply.codebase import Codebase

LEFT_OUT_EACH = 2  # files of one commit, in turn
WITH_A_BRIEF = 0.33  # of the whole commits; it is the dearest step


@dataclass
class Case:
    task: tasks.Task
    left_out: str  # empty for the whole commit
    clues: Clues
    candidates: list[str]
    changed: set[str]
    broken: list[BrokenUse]
    reply: Impact | None = None  # the brief, for the whole commit


def case_of(project: Project, task: tasks.Task, left_out: str) -> Case:
    def read(codebase: Codebase) -> Case:
        edits = Edits(codebase, work_so_far(codebase, task.tree)[1])
        broken = find_broken(edits).found
        return Case(task, left_out, *gather(edits, broken), edits.paths, broken)

    return project._session.with_codebase(read)


def extract(arguments: argparse.Namespace) -> None:
    chosen = [task for task in tasks.load(arguments) if len(task.files) > 1]
    (store := arguments.work / "cases").mkdir(parents=True, exist_ok=True)
    chosen = [task for task in chosen if not (store / task.id).exists()]
    with ExitStack() as stack:
        projects: dict[Path, Project] = {}  # each keeps its worker process between calls
        for folder, group in tasks.trees(chosen, arguments.sources, arguments.work):
            if folder not in projects:
                projects[folder] = stack.enter_context(Project(folder))
            for task in group:
                clone = arguments.sources / task.repo.replace("/", "+")
                (store / task.id).write_bytes(pickle.dumps(cases_of(projects[folder], clone, task)))
                print(task.id, flush=True)


def cases_of(project: Project, clone: Path, task: tasks.Task) -> list[Case]:
    folder = project.root
    tasks.move(folder, clone, task.id.rpartition("-")[2])
    # The history ends before the commit, whose files are then work in progress.
    tasks.git(folder, "update-ref", "--no-deref", "HEAD", task.tree)
    # `move` writes neither links nor modes, and those would count as changes.
    entries = tasks.git(folder, "ls-files", "-sz").split(b"\0")[:-1]
    special = (each.partition(b"\t")[2] for each in entries if not each.startswith(b"100644"))
    tasks.git(folder, "checkout-index", "-f", "-z", "--stdin", feed=b"\0".join([*special, b""]))
    tasks.git(folder, "update-index", "-q", "--ignore-missing", "--refresh")
    cases = [case_of(project, task, "")]
    if random.Random(task.id).random() < WITH_A_BRIEF:
        cases[0].reply = project.impact(base=task.tree, format="brief")
    for path in random.Random(task.id).sample(task.files, LEFT_OUT_EACH):
        applied = (folder / path).read_bytes()
        (folder / path).write_bytes(tasks.git(folder, "show", f"{task.tree}:{path}"))
        cases.append(case_of(project, task, path))
        (folder / path).write_bytes(applied)
    return cases


def sample_of(case: Case, names: list[str]) -> Sample:
    candidates = [*case.candidates, COMPLETE]
    values = {**case.clues.signals, COMPLETE: {COMPLETE: 1}}
    signals = {n: np.array([values.get(n, {}).get(c, 0) for c in candidates]) for n in names}
    return Sample(case.task, candidates, signals, (case.left_out or COMPLETE,))


def fit(arguments: argparse.Namespace) -> None:
    files = sorted((arguments.work / "cases").iterdir())
    cases: list[Case] = [case for file in files for case in pickle.loads(file.read_bytes())]
    names = sorted({COMPLETE, *(name for case in cases for name in case.clues.signals)})
    problem = Problem([sample_of(case, names) for case in cases], names)

    def fitted(without: str) -> dict[str, float]:
        is_used = np.array([case.task.repo != without for case in cases])
        weights = problem.fit(np.zeros(len(names)), np.ones(len(names), bool), is_used)
        return {name: round(weight, 2) for name, weight in zip(names, weights, strict=True)}

    rows = defaultdict(list)
    for repo in dict.fromkeys(case.task.repo for case in cases):
        weights = fitted(without=repo)
        for case in (each for each in cases if each.task.repo == repo):
            listed = list(ranked(case.clues, case.candidates, case.changed, weights))
            rows[repo].append((case, listed))
    rows["all"] = [row for each in rows.values() for row in each]
    print(f"{'':28} left out  first  top 5 | whole  unbroken  related  briefs  tokens  most")
    for repo, found in rows.items():
        lacking = [(case.left_out, listed) for case, listed in found if case.left_out]
        first, five = (np.mean([path in got[:k] for path, got in lacking]) for k in (1, 5))
        whole = [case for case, _ in found if not case.left_out]
        listed = np.mean([len(got[:5]) for case, got in found if not case.left_out])
        tokens = [case.reply.tokens for case in whole if case.reply] or [np.nan]
        print(
            f"{repo:28} {len(lacking):8} {first:6.0%} {five:6.1%} | {len(whole):5}"
            f" {np.mean([not each.broken for each in whole]):9.1%} {listed:8.1f}"
            f" {len(tokens):7} {np.median(tokens):7.0f} {max(tokens):5}"
        )
    alarms = [case for case in cases if case.left_out and case.broken]
    print(
        f"With a file left out, something is broken in {len(alarms)} cases; in that file in",
        end=" ",
    )
    print(sum(any(each.user.path == c.left_out for each in c.broken) for c in alarms))
    if arguments.write:
        Path(WEIGHTS_PATH).write_text(json.dumps(fitted(without=""), indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(required=True)
    tasks.add_arguments(extracting := steps.add_parser("extract"))
    extracting.set_defaults(run=extract)
    fitting = steps.add_parser("fit")
    fitting.add_argument("--work", type=Path, required=True)
    fitting.add_argument("--write", action="store_true", help="keep the weights fitted on all")
    fitting.set_defaults(run=fit)
    options = parser.parse_args()
    options.run(options)
