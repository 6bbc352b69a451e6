"""Prints tasks about tests, documents and builds, made from the commits that change only those.

    python benchmarks/mine_upkeep.py tasks.jsonl --sources SOURCES --work WORK > upkeep.jsonl

Each starts from the tree of one of the given tasks, shortly before it, and so needs no new index.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import tasks as task_files
from tasks import git

from context_aware.repo.files.roles import refusal_by_name, role_of
from context_aware.repo.git.history import read_commits
from context_aware.search.ranking.kinds import Kind, kind_of

KINDS = (Kind.TEST, Kind.DOCUMENT, Kind.BUILD)
MOST_FILES, FEWEST_WORDS = 3, 4
FARTHEST = 12  # commits between a task and its tree


def following(clone: Path, trees: set[str]) -> dict[str, str]:
    """Commits with the tree that they follow. No tree has one of them in its history."""
    order = git(clone, "rev-list", "--topo-order", "--reverse", "HEAD").decode().split()
    return {
        commit: tree
        for at, tree in enumerate(order)
        if tree in trees
        for commit in order[at + 1 : at + FARTHEST]
    }


def mined(clone: Path, tasks: list[task_files.Task], most: int) -> Iterator[dict]:
    trees = following(clone, {task.tree for task in tasks})
    counts, titles = Counter(), {title_of(task.query) for task in tasks}
    for commit in read_commits(str(clone), sorted(trees)):
        paths = [path for path in commit.paths if not refusal_by_name(path)]
        kind, *others = {kind_of(path, role_of(path, "")) for path in paths} or {None}
        title, tree = title_of(commit.message), trees[commit.hash]
        is_telling = len(title.split()) >= FEWEST_WORDS and title not in titles
        if others or kind not in KINDS or len(paths) > MOST_FILES or not is_telling:
            continue
        if counts[kind] < most and (
            present := git(clone, "ls-tree", "-z", "--name-only", tree, *paths).decode()
        ):
            counts[kind] += 1
            titles.add(title)
            yield {
                "id": f"{clone.name}-{commit.hash[:10]}",
                "repo": tasks[0].repo,
                "language": kind.name.lower(),
                "tree": {"git": tree},
                "query": commit.message.strip(),
                "files": present.split("\0")[:-1],
                "functions": [],
            }


def title_of(message: str) -> str:
    """Without numbers, so that one dependency's updates count once."""
    return re.sub(r"\d+", "", message.strip().partition("\n")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task_files.add_arguments(parser)
    parser.add_argument("--count", type=int, default=4, help="for each kind and repository")
    arguments = parser.parse_args()
    tasks = [task for task in task_files.load(arguments) if task.is_commit]
    for repo in dict.fromkeys(task.repo for task in tasks):
        clone = arguments.sources.absolute() / repo.replace("/", "+")
        for task in mined(clone, [each for each in tasks if each.repo == repo], arguments.count):
            print(json.dumps(task))


if __name__ == "__main__":
    main()
