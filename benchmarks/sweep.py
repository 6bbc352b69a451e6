"""The CPU time of `refs`, `retrieve` and `impact` for each of a project's most used symbols.

    python benchmarks/sweep.py ROOT [--symbols 200] [--ids FILE] [--replies FOLDER]

Each call is a process of its own, with the default format and budget and a fresh index. The exit
code is 1 if one takes over 2 s. `diff -r` of two folders of replies shows what a change alters.
"""

import argparse
import resource
import sys
from collections import Counter
from pathlib import Path
from statistics import median

import kept
from timing.processes import run

from context_aware import Project
from context_aware.model.ids import Ref, group_id

_COMMANDS = ("refs", "retrieve", "impact")
_MOST_SECONDS = 2
_SLOWEST_SHOWN = 5


def most_used(root: Path, index: Path, count: int) -> list[str]:
    """By the number of files that have a linked use. Overloads count as one symbol."""
    files = Counter[str]()
    with kept.opened(root, index) as codebase:
        snapshot = codebase.snapshot
        for path in snapshot.sorted_paths:
            uses = codebase.graph.uses_in(Ref(path)) if snapshot.entry(path).language else ()
            edges = (edge for use in uses for edge in codebase.graph.edges.of_use(path, use).edges)
            refs = {edge.targets[0] for edge in edges if not edge.targets[0].is_file}
            files.update({group_id(ref.path, snapshot.symbol(ref)) for ref in refs})
    return sorted(files, key=lambda id_: (-files[id_], id_))[:count]


def timed(root: Path, *arguments: str) -> tuple[float, str]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    reply = run([sys.executable, "-m", "context_aware", *arguments], root)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--symbols", type=int, default=200)
    parser.add_argument("--commands", nargs="+", choices=_COMMANDS, default=_COMMANDS)
    parser.add_argument("--ids", type=Path, help="read if it exists, and else written")
    parser.add_argument("--replies", type=Path, help="a folder to write the replies to")
    options = parser.parse_args()
    with Project(options.root) as project:
        index = Path(project.index().index)
    if options.ids and options.ids.exists():
        ids = options.ids.read_text().splitlines()[: options.symbols]
    else:
        ids = most_used(options.root, index, options.symbols)
        if options.ids:
            options.ids.write_text("\n".join(ids))
    slow = 0
    for command in options.commands:
        seconds = {}
        for rank, id_ in enumerate(ids, 1):
            seconds[id_], reply = timed(options.root, command, id_)
            if options.replies:
                options.replies.mkdir(parents=True, exist_ok=True)
                (options.replies / f"{command}-{rank}").write_text(reply)
        slow += (over := sum(each > _MOST_SECONDS for each in seconds.values()))
        print(f"{command}: median {median(seconds.values()):.2f} s, {over} over {_MOST_SECONDS} s")
        for id_ in sorted(ids, key=seconds.get, reverse=True)[:_SLOWEST_SHOWN]:
            print(f"  {seconds[id_]:.2f} s {id_}", flush=True)
    raise SystemExit(1 if slow else 0)


if __name__ == "__main__":
    main()
