"""The share of in-repository stack frames that are resolved, in the tasks whose trees are kept.

What counts as such a frame is decided without the parser: any line that names a source file of
the tree, by its whole path or with a folder, and goes on with a line number or a function.
Compiler messages, log lines and links are left out, and counted.
"""

import argparse
import re
import sqlite3
from collections import Counter, defaultdict
from pathlib import Path

import kept
import tasks as task_files

from context_aware.reply.codebase import Codebase
from context_aware.search.traces import find_traces
from context_aware.search.traces.locating import Located, Origin, locate_all

PLACE = re.compile(
    r"([\w./\\@~+-]+\.(?:py|java|kt|scala|[cm]?[jt]sx?|go|rs|c|cc|cpp|h|hpp|cs|rb|php))"
    r"(?:\W{1,3}(?:line )?\d+|\"? in [\w<]+)"
)
JVM_PACKAGE = re.compile(r"([\w.]+)\.[\w$]+\.[\w$<>]+\($")
NO_FRAME = re.compile(
    r"https?://(?:www\.)?github|\b(?:error|warning|note)(?: C\d+)?: |In file included"
    r"|^\s*from \S+[,:]$|required (?:from|by)|expansion of|in requirements"
    r"|^(?:DEBUG|TRACE)\||: [CEFIRW]\d{4}|^\s*--> \D"
)


def files_named_in(line: str, codebase: Codebase) -> set[str]:
    found = set()
    for match in PLACE.finditer(line):
        printed = match[1].replace("\\", "/")
        if package := JVM_PACKAGE.search(line[: match.start()]):
            printed = f"{package[1].replace('.', '/')}/{printed}"
        for path in codebase.graph.tree.files_named(printed.rpartition("/")[2]):
            ending = "/".join(path.split("/")[-2:])
            if f"/{printed}".endswith(f"/{ending}") or f"/{path}".endswith(f"/{printed}"):
                found.add(path)
    return found


def has_printed_name(each: Located, codebase: Codebase) -> bool:
    if each.ref is None or each.ref.is_file:
        return False
    return codebase.snapshot.symbol(each.ref).short_name in re.findall(r"\w+", each.frame.function)


def measure(
    task: task_files.Task, codebase: Codebase, counts: Counter[str], shows_hits: bool
) -> None:
    traces = find_traces(task.query)
    by_row = {
        each.frame.row: each for trace in locate_all(codebase.graph, traces) for each in trace
    }
    for row, line in enumerate(task.query.split("\n")):
        line, each = line.strip(), by_row.get(row)
        paths = files_named_in(line[-2000:], codebase)
        if paths and NO_FRAME.search(line) and each is None:
            counts["no frames"] += 1
            continue
        if not paths:
            if each and each.ref:
                counts["beyond the pattern"] += 1
                print(f"extra {task.id}: {line[-150:]} -> {each.ref.path}")
            continue
        counts["frames"] += 1
        if each is None or each.ref is None or each.ref.path not in paths:
            outcome = each.origin if each else "not read"
            counts[f"missed: {'other file' if outcome is Origin.PROJECT else outcome}"] += 1
            print(f"miss {task.id} ({outcome}): {line[-150:]}")
            continue
        counts["resolved"] += 1
        counts["resolved, as a labelled guess"] += each.is_guess
        counts[f"line: {each.certainty}"] += 1
        is_named = has_printed_name(each, codebase)
        if each.frame.name in ("", "<module>"):
            counts["symbol: none printed"] += 1
        else:
            counts["symbol: of the printed name" if is_named else "symbol: other, or the file"] += 1
        if shows_hits:
            source = codebase.lines(each.ref.path)[each.line - 1].strip() if each.line else ""
            place = f"{codebase.id_of(each.ref)}:{each.line} ({each.certainty})"
            print(f"hit {task.id}: {line[-80:]} -> {place} {source[:70]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task_files", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="the folder that has `kept`")
    parser.add_argument("--only", nargs="*", default=[], help="languages or repositories")
    parser.add_argument("--hits", action="store_true", help="also list the resolved frames")
    arguments = parser.parse_args()
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    for task in task_files.load(arguments):
        if not PLACE.search(task.query):
            continue
        counts = by_language[task.language]
        # Opening an index that is not there would make an empty one.
        if not (arguments.work / "kept" / task.tree / "context.db").exists():
            counts["tasks without a kept tree"] += 1
            continue
        try:
            measure(task, kept.codebase_of(task, arguments.work), counts, arguments.hits)
        except sqlite3.DatabaseError as error:
            print(f"skipped {task.id}: {error}")
        else:
            counts["tasks"] += 1
    by_language["all"] = sum(by_language.values(), Counter())
    for language, counts in by_language.items():
        share = f"{counts['resolved'] / counts['frames']:.1%}" if counts["frames"] else "no frames"
        print(f"\n{language}: {share}")
        for what, count in sorted(counts.items()):
            print(f"  {count:5} {what}")


if __name__ == "__main__":
    main()
