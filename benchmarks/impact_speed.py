"""The CPU time and the tokens of a one-shot `impact -b`, after an edit of one function.

    python benchmarks/impact_speed.py CHECKOUT [--count 10]

The index is brought up to date before each call is timed. Files are edited and then put back.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
from itertools import islice
from pathlib import Path

from failing import mutants, source_files

from context_aware import Project
from context_aware.text.tokens import count_tokens


def timed(root: Path) -> tuple[float, int]:
    command = [sys.executable, "-m", "context_aware", "impact", "-b", "--base", "HEAD"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    reply = subprocess.run(command, cwd=root, capture_output=True, check=True, text=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, count_tokens(reply)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--count", type=int, default=10)
    arguments = parser.parse_args()
    root, shuffled, rows = arguments.checkout, random.Random(1), []
    with Project(root) as project:
        paths = shuffled.sample(source_files(root), 3 * arguments.count)
        choices = filter(None, (list(mutants(root, [path])) for path in paths))
        for choice in islice(choices, arguments.count):
            path, function, mutant = shuffled.choice(choice)
            clean = (root / path).read_bytes()
            try:
                (root / path).write_bytes(mutant)
                project.index()
                rows.append(timed(root))
            finally:
                (root / path).write_bytes(clean)
            print(f"{rows[-1][0]:.2f} s {rows[-1][1]} tokens {path}:{function.name}", flush=True)
    seconds, tokens = map(statistics.median, zip(*rows, strict=True))
    print(f"median: {seconds:.2f} s, {tokens} tokens")


if __name__ == "__main__":
    main()
