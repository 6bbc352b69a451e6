"""Makes functions fail one at a time, and runs the commands that `impact` gives for each.

    python benchmarks/failing.py CHECKOUT --suite "pytest -x -q" [--count 50] [--seed 1]

The checkout's own suite has to pass, with its tools on the PATH. It is run only where our commands
pass, to tell a miss from a function that no test catches. Files are edited and then put back.
With `--coverage`, the output of `coverage json`, in place of the suite, a function counts as caught
if the suite runs it. That can only add misses, since a find is still a test that really fails.
"""

import argparse
import json
import os
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tasks import git

from context_aware import Project
from context_aware.languages import language_of
from context_aware.languages.core.extractor import extract
from context_aware.model.facts import Role, Symbol
from context_aware.repo.files.roles import role_of

MARK = "q7x9z"  # gives the ranking no word to go by
FAILURES = {
    "python": f"raise RuntimeError('{MARK}')",
    "go": f'panic("{MARK}")',
    **dict.fromkeys(("javascript", "typescript"), f"throw new Error('{MARK}')"),
}


def source_files(root: Path) -> list[str]:
    paths = git(root, "ls-files").decode().splitlines()
    return [path for path in paths if role_of(path, "") is Role.SOURCE]


def mutants(root: Path, paths: list[str]) -> Iterator[tuple[str, Symbol, bytes]]:
    """A path, a function, and the file with a failure at the start of that function."""
    for path in paths:
        language = language_of(path, "")
        if not language or language.name not in FAILURES:
            continue
        data, failure = (root / path).read_bytes(), FAILURES[language.name].encode()
        for each in extract(language, path, data.decode()).outline.symbols:
            if each.kind != "function" or each.is_local or not each.has_body:
                continue
            at = each.body_start
            head = data[data.rfind(b"\n", 0, at) + 1 : at]
            if language.name == "python" and not head.strip():
                yield path, each, data[:at] + failure + b"\n" + head + data[at:]
            elif data.startswith(b"{\n", at):
                yield path, each, data[: at + 2] + b"\t" + failure + b"\n" + data[at + 2 :]


def run(root: Path, command: str) -> tuple[bool, bool]:
    """Whether it fails, and whether it shows our failure."""
    environment = {**os.environ, "PYTEST_ADDOPTS": "-x -q -p no:cacheprovider"}
    done = subprocess.run(command, shell=True, cwd=root, capture_output=True, env=environment)
    return done.returncode != 0, MARK.encode() in done.stdout + done.stderr


def outcome(project: Project, path: str, mutant: bytes, suite: str | None) -> str:
    root, clean = project.root, (project.root / path).read_bytes()
    try:
        (root / path).write_bytes(mutant)
        for command in project.impact(base="HEAD", format="brief").commands:
            fails, is_ours = run(root, command)
            if fails and not is_ours:  # a faulty command fails without the mutant too
                (root / path).write_bytes(clean)
                is_ours = not run(root, command)[0]
                (root / path).write_bytes(mutant)
            if fails and is_ours:
                return "found"
        return "missed" if not suite or run(root, suite)[0] else "uncaught"
    finally:
        (root / path).write_bytes(clean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    oracle = parser.add_mutually_exclusive_group(required=True)
    oracle.add_argument("--suite", help="the command that runs all the tests")
    oracle.add_argument("--coverage", type=Path)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    covered = json.loads(arguments.coverage.read_bytes())["files"] if arguments.coverage else {}
    if arguments.suite and run(arguments.checkout, arguments.suite)[0]:
        raise SystemExit("the suite fails before any change")
    chosen = random.Random(arguments.seed).sample(
        list(mutants(arguments.checkout, source_files(arguments.checkout))), arguments.count
    )
    counts = Counter[str]()
    with Project(arguments.checkout) as project:
        for path, function, mutant in chosen:
            body = range(mutant[: function.body_start].count(b"\n") + 1, function.end_line + 1)
            is_run = arguments.suite or set(body) & set(covered[path]["executed_lines"])
            result = outcome(project, path, mutant, arguments.suite) if is_run else "uncaught"
            counts[result] += 1
            print(result, f"{path}:{function.name}", flush=True)
    caught = counts["found"] + counts["missed"]
    print(f"found {counts['found']} of the {caught} that a test catches, of {len(chosen)}")


if __name__ == "__main__":
    main()
