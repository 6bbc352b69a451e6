"""Prints a Markdown table of time, memory and size, beside bare parsing, `rg` and two peers.

It rebuilds each tree's index, edits one file and restores it, and adds a temporary worktree to a
git tree. The peers work on temporary copies. Each figure goes to stderr as soon as it is known.
"""

import argparse
import shutil
import signal
import sys
from pathlib import Path

from timing import trees
from timing.column import Column
from timing.peers import peer_at
from timing.processes import MeasurementError
from timing.table import Table
from timing.tools import ContextAware


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give 1 or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    for name in trees.KNOWN:
        add(f"--{name}", type=Path, metavar="DIR")
    add("--other", type=Path, metavar="DIR", help="needs --language, --word and --task")
    add("--language", choices=trees.LANGUAGES)
    add("--word", action="append", help="may be repeated; `rg` looks for the first")
    add("--task", action="append", help="may be repeated")
    add("--peers", type=Path, nargs="+", default=[], help="aider's venv, CodeGraph's npm prefix")
    add("--keep-index", nargs="+", default=[], choices=[*trees.KNOWN, "other"], help="of these")
    add("--index-runs", type=positive, help="3, and 1 for Linux")
    add("--rounds", type=positive, default=3, help="of the one-shot commands and the worktrees")
    add("--methods", type=positive, default=31, help="how many to give to `refs`")
    add("--commits-back", type=positive, default=50, help="how far a branch switch goes")
    add("--out", type=Path, help="a file that holds the table so far")
    options = parser.parse_args()
    if options.other and not (options.language and options.word and options.task):
        parser.error("--other needs --language, --word and --task")
    if not any(getattr(options, name) for name in [*trees.KNOWN, "other"]):
        parser.error("name a tree, for example with --django DIR")
    if not shutil.which("rg"):
        parser.error("`rg` is not on the PATH; install ripgrep")
    return options


def measure(options: argparse.Namespace, table: Table) -> None:
    chosen = list(trees.chosen(options))
    peers = [peer_at(folder) for folder in options.peers]
    indexed = []
    for tree in chosen:
        column = Column(table, tree.title, tree, ContextAware(tree.root), options.methods)
        runs = 0 if tree.name in options.keep_index else options.index_runs or tree.index_runs
        if column.attempt(column.own_index, runs):
            column.answers(options.rounds)
            column.attempt(column.worktrees, options.rounds, options.commits_back)
            indexed.append(column)
    # The peers are slow, so they come last and get one round.
    for own in indexed:
        for peer in peers if own.tree.has_peers else ():
            with peer.in_copy_of(own.tree.root) as tool:
                title = f"{own.tree.title}: {peer.title}"
                column = Column(table, title, own.tree, tool, options.methods)
                if column.attempt(column.cold_index, 1):
                    column.answers(1)


def main() -> None:
    options = parse_arguments()
    for name in ("SIGTERM", "SIGHUP"):  # as Ctrl-C does, they restore the edited file
        signal.signal(getattr(signal, name), signal.default_int_handler)
    table = Table(options.out)
    try:
        measure(options, table)
    except MeasurementError as error:
        table.fail(str(error))
    except KeyboardInterrupt:
        table.fail("interrupted")
    finally:
        print(table.markdown(), end="")
    sys.exit(bool(table.failures))


if __name__ == "__main__":
    main()
