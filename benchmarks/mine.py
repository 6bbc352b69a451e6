"""Prints tasks made from a clone's history: a commit's message is the query, its parent the tree.

    python benchmarks/mine.py SOURCES/owner+name --count 200 > tasks.jsonl

The labels are the source files and the functions that the commit changes. Some messages name
them, so these tasks are easier than issues.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tasks import git

from context_aware.languages import language_of
from context_aware.languages.core.extractor import extract
from context_aware.model.facts import Role
from context_aware.repo.files.roles import role_of
from context_aware.repo.git.history import read_commits, recent_commits

MOST_FILES = 3
FEWEST_WORDS = 6
CHORES = r"(?i)\b(?:revert|bump|release|typos?|lint|flake8|pep ?8|whitespace|formatting)\b"
HUNK = r"(?m)^@@ -(\d+)(?:,(\d+))? "


def changed_functions(clone: Path, commit: str, path: str, text: str) -> list[str]:
    diff = git(clone, "diff-tree", "-p", "-U0", commit, "--", path).decode(errors="replace")
    # Lines that are only added come after the line that the hunk names.
    hunks = [(int(at), int(at) + max(int(n or 1), 1) - 1) for at, n in re.findall(HUNK, diff)]
    return [
        f"{path}::{symbol.name}"
        for symbol in extract(language_of(path, text), path, text).outline.symbols
        if symbol.kind == "function"
        and not symbol.is_local
        and any(symbol.start_line <= last and first <= symbol.end_line for first, last in hunks)
    ]


def mined(clone: Path) -> Iterator[dict]:
    for commit in read_commits(str(clone), recent_commits(str(clone), "HEAD")):
        message, code = commit.message.strip(), [p for p in commit.paths if language_of(p, "")]
        code = [path for path in code if role_of(path, "") is Role.SOURCE]
        is_telling = len(message.split()) >= FEWEST_WORDS and not re.search(CHORES, message)
        if not is_telling or not 0 < len(code) <= MOST_FILES:
            continue
        parent = git(clone, "rev-parse", commit.hash + "^").decode().strip()
        present = git(clone, "ls-tree", "-z", "--name-only", parent, *code).decode().split("\0")
        texts = {
            path: git(clone, "cat-file", "blob", f"{parent}:{path}").decode(errors="replace")
            for path in present[:-1]
        }
        functions = [
            f for p, t in texts.items() for f in changed_functions(clone, commit.hash, p, t)
        ]
        if functions:
            yield {
                "id": f"{clone.name}-{commit.hash[:10]}",
                "repo": clone.name.replace("+", "/"),
                "language": Counter(
                    language_of(*each).name for each in texts.items()
                ).most_common()[0][0],
                "tree": {"git": parent},
                "source": "commit",
                "query": message,
                "files": list(texts),
                "functions": list(dict.fromkeys(functions)),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--count", type=int, default=200, help="the most tasks, newest first")
    arguments = parser.parse_args()
    for task in islice(mined(arguments.clone.absolute()), arguments.count):
        print(json.dumps(task))


if __name__ == "__main__":
    main()
