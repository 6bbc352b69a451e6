"""Holds the ranking's probabilities and its confidence against how often it is right."""

import argparse
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean

import kept
import tasks as task_files

from context_aware.search.ranking.confidence import calibrated
from context_aware.search.ranking.ranker import rank
from context_aware.search.ranking.task import Task

BINS = (0, 0.01, 0.05, 0.2, 0.4, 0.6, 0.8)


def predictions(
    work: Path, left_out: Path | None, task: task_files.Task
) -> list[tuple[str, str, float, bool]]:
    """Each with its table, its row, its probability, and whether it was right."""
    codebase = kept.codebase_of(task, work)
    weights = left_out and json.loads(left_out.read_bytes())[task.repo]
    ranking = rank(codebase.graph, Task(task.query), weights=weights)
    symbol, found = codebase.snapshot.symbol, []

    def add(table: str, probability: float, label: str, row: str = "") -> None:
        row = row or f"from {max(least for least in BINS if least <= probability):.2f}"
        found.append((table, row, probability, label in (*task.files, *task.functions)))

    for path, share in list(ranking.files.items())[:1]:
        add("first file", calibrated(share), path)
        add("first file, by confidence", calibrated(share), path, ranking.confidence)
    candidates = ranking.candidates() if task.functions else {}
    labels = {r: r.path if r.is_file else f"{r.path}::{symbol(r).name}" for r in candidates}
    for place, (ref, probability) in enumerate(candidates.items()):
        add("later candidates" if place else "first candidate", probability, labels[ref])
        if place < 25:
            add("own evidence", probability, labels[ref], str(ranking.has_own_evidence(ref)))
    for ref in [r for r in candidates if not r.is_file and symbol(r).kind == "function"][:1]:
        add("first function, by confidence", candidates[ref], labels[ref], ranking.confidence)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task_files.add_arguments(parser)
    parser.add_argument("--left-out", type=Path, help="fit.py's weights without each repository")
    arguments = parser.parse_args()
    tasks = task_files.load(arguments)
    kept.keep(tasks, arguments.sources, arguments.work)
    rows = defaultdict(list)
    with kept.workers() as pool:
        job = partial(predictions, arguments.work, arguments.left_out)
        for found in pool.map(job, tasks, chunksize=4):
            for table, row, probability, is_right in found:
                rows[table, row].append((probability, is_right))
    print("| | | count | mean probability | right |")
    for (table, row), pairs in sorted(rows.items()):
        predicted, right = map(mean, zip(*pairs, strict=True))
        print(f"| {table} | {row} | {len(pairs)} | {predicted:.1%} | {right:.1%} |")


if __name__ == "__main__":
    main()
