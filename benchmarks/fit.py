"""Fits the ranker's weights to tasks, and reports how it does on repositories left out of the fit.

The signals are kept in the work folder, so `--reuse` fits again in seconds. Some signals depend
on the weights, so after a large change, run it twice with `--write`. The weights fitted without
each repository go to WORK/left-out.json, for accuracy.py.
"""

import argparse
import json
import pickle
import statistics
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import kept
import numpy as np
import tasks as task_files
from softmax import Problem, Sample, one_for_each_label

from context_aware.search.ranking.ranker import rank
from context_aware.search.ranking.scorer import (
    FOR_A_REPORT,
    WEIGHTS_PATH,
    fitted_weights,
    score,
    top,
)
from context_aware.search.ranking.task import COMMON_TERMS_PATH, Task
from context_aware.text.stop_words import STOP_TERMS
from context_aware.text.terms import terms

IMPORTANCE = {"upkeep": 0.5, "titles": 0.5}  # by the name of the task file; others have 1
ROUGH_LABEL_IMPORTANCE = 0.4  # function labels outside Python
CANDIDATES = 150
# No task is a bare name, hardly an answer is a copy, an example or data, and no labelled function a
# test or a class. So these are set, not fitted.
_UNSEEN = ("is generated or vendored", "is an example", "is data")
FIXED = {
    "candidates": _UNSEEN,
    "files": _UNSEEN,
    "symbols": ("not source", "not a function", "is the whole task"),
}
MEANING = "close in meaning"  # fitted alone, by --semantic, so that the rest does without it


def samples(work: Path, semantic: str | None, task: task_files.Task) -> list[tuple[str, Sample]]:
    codebase, weights = kept.codebase_of(task, work), fitted_weights()
    symbol, found = codebase.snapshot.symbol, []
    cosines = kept.cosines(codebase, task.query, semantic)
    ranking = rank(codebase.graph, Task(task.query), cosines, weights)
    of_files = ranking.file_signals
    pool = list(top(score(of_files, ranking.weights["candidates"]), CANDIDATES))
    functions = [ref for ref in ranking.symbols if symbol(ref).kind == "function"]
    for model, keys, signals in (
        ("candidates", pool, of_files),
        ("files", list(ranking.files), of_files),
        ("symbols", functions, ranking.symbol_signals),
    ):
        names, labels = keys, task.files
        importance = IMPORTANCE.get(task.group, 1)
        if model == "symbols":
            names, labels = [f"{r.path}::{symbol(r).name}" for r in keys], task.functions
            importance *= 1 if task.language == "python" else ROUGH_LABEL_IMPORTANCE
        if keys and labels:
            columns = {n: np.array([v.get(k, 0) for k in keys], "f") for n, v in signals.items()}
            length = np.float32(1 - ranking.task.brevity)
            columns |= {name + FOR_A_REPORT: length * own for name, own in columns.items()}
            columns = {name: own for name, own in columns.items() if name in weights[model]}
            found.append((model, Sample(task, names, columns, labels, importance)))
    return found


def left_out(
    training: Problem, testing: Problem, start: np.ndarray, is_free: np.ndarray
) -> tuple[dict, np.ndarray]:
    """The weights fitted without each repository, and the scores that they give to its tasks."""
    trained, tested = (np.array([s.task.repo for s in p.samples]) for p in (training, testing))
    weights = {repo: training.fit(start, is_free, trained != repo) for repo in sorted(set(tested))}
    scores = np.zeros(len(testing.signals))
    for repo, own in weights.items():
        rows = testing.spread(tested == repo)
        scores[rows] = testing.signals[rows] @ own
    return weights, scores


def summary(problem: Problem, scores: np.ndarray) -> str:
    rows = defaultdict(list)
    for each, ranked in zip(problem.samples, problem.rankings(scores), strict=True):
        rows[each.task.group].append(
            [task_files.is_hit(ranked, each.labels, k) for k in (1, 5, 10)]
        )
    rates = (
        "{} {:.1f} {:.1f} {:.1f}".format(group, *100 * np.mean(rows[group], axis=0))
        for group in sorted(rows)
    )
    return f"loss {problem.loss(scores):.3f}   " + "   ".join(rates)


def common_terms(tasks: list[task_files.Task]) -> dict[str, float]:
    """The median over repositories, so that no project's own words are among them."""
    by_repo = defaultdict(list)
    for task in tasks:
        by_repo[task.repo].append(set(terms(task.query)) - STOP_TERMS)
    shares = [
        {term: n / len(texts) for term, n in Counter(t for text in texts for t in text).items()}
        for texts in by_repo.values()
        if len(texts) >= 9
    ]
    medians = {t: statistics.median(s.get(t, 0) for s in shares) for t in set().union(*shares)}
    return {term: round(medians[term], 2) for term in sorted(medians) if medians[term] > 0.04}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task_files.add_arguments(parser)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    parser.add_argument("--reuse", action="store_true", help="take the last run's signals")
    parser.add_argument("--ablate", action="store_true", help="also fit without each signal")
    parser.add_argument("--semantic", metavar="MODEL", help="fit only the weight of vectors")
    parser.add_argument("--terms", action="store_true", help="replace the table of common terms")
    arguments = parser.parse_args()
    tasks, work = task_files.load(arguments), arguments.work
    if arguments.terms:
        Path(COMMON_TERMS_PATH).write_text(json.dumps(common_terms(tasks), indent=0) + "\n")
    if not arguments.reuse:
        kept.keep(tasks, arguments.sources, work)
        with kept.workers() as pool:
            jobs = pool.map(partial(samples, work, arguments.semantic), tasks, chunksize=4)
            (work / "signals.pickle").write_bytes(pickle.dumps([p for job in jobs for p in job]))
    found = pickle.loads((work / "signals.pickle").read_bytes())

    fitted, without = {}, defaultdict(dict)
    print("Hits at 1, 5 and 10, in percent")
    for model, current in fitted_weights().items():
        names = list(current)
        problem = Problem([sample for name, sample in found if name == model], names)
        training = Problem([each for s in problem.samples for each in one_for_each_label(s)], names)
        is_free = np.array(
            [
                n not in FIXED.get(model, ()) and (n == MEANING) == bool(arguments.semantic)
                for n in names
            ]
        )
        weights = training.fit(
            np.array([*current.values()], float), is_free, training.importance > 0
        )
        fitted[model] = dict(zip(names, weights.round(2).tolist(), strict=True))
        own, scores = left_out(training, problem, weights, is_free)
        for repo, values in own.items():
            without[repo][model] = dict(zip(names, values.round(2).tolist(), strict=True))
        print(f"{model:38}", summary(problem, scores), flush=True)
        for name in np.array(names)[is_free] if arguments.ablate and model != "candidates" else ():
            is_kept = np.array(names) != name
            _, scores = left_out(training, problem, weights * is_kept, is_free & is_kept)
            print(f"  without {name:28}"[:38], summary(problem, scores), flush=True)
    # A repository with no function labels had no part in that fit.
    (work / "left-out.json").write_text(json.dumps({r: fitted | own for r, own in without.items()}))
    print(json.dumps(fitted))
    if arguments.write:
        Path(WEIGHTS_PATH).write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
