"""Holds `refs` against `rg -w`, for symbols drawn at random from each project's source.

    python benchmarks/occurrences.py ROOT... [--symbols 200] [--seed 0] [--show elsewhere|code]

Of rg's lines in indexed files, those that the reply does not list must be exactly as many as its
`elsewhere`. Any difference is unaccounted for, and makes the exit code 1.
"""

import argparse
import gc
import random
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

import kept
from msgspec import json

from context_aware import Project, References
from context_aware.commands.refs.command import Request, references
from context_aware.graph.positions import spelling
from context_aware.model.facts import DEFAULT_EXPORT, WHOLE_MODULE, Role
from context_aware.model.ids import Ref, group_id
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.text.tokens import SPARE_TOKENS, count_tokens

Line = tuple[str, int]

_FEWEST_SYMBOLS = 20  # of a language, for a row of its own
_HEAD = (
    "Project | Language | Symbols | Lines | Unaccounted | Linked | Elsewhere | Mentions in code"
    " | Other mentions | Linked, by symbol | Brief / rg | Median"
)


@dataclass
class Tally:
    lines: Counter[str] = field(default_factory=Counter)
    shares: list[float] = field(default_factory=list)  # of each symbol that code has a line for
    tokens: list[tuple[int, int]] = field(default_factory=list)  # of each brief, and of rg's output

    def row(self) -> list[str]:
        total, (ours, rgs) = self.lines["all"], map(sum, zip(*self.tokens, strict=True))
        kinds = ("linked", "elsewhere", "code", "other")
        return [
            str(len(self.tokens)),
            f"{total:,}",
            str(self.lines["unaccounted"]),
            *(f"{self.lines[kind] / max(total, 1):.0%}" for kind in kinds),
            f"{mean(self.shares or [0]):.0%}",
            f"{ours / rgs:.2f}",
            f"{median(brief / max(rg, 1) for brief, rg in self.tokens):.2f}",
        ]


def drawn(codebase: Codebase, count: int, seed: int) -> list[Ref]:
    """Classes, functions and variables that have a name and are not inside a function."""
    snapshot, found = codebase.snapshot, dict[str, Ref]()
    for path in snapshot.sorted_paths:
        if snapshot.roles[path] is Role.SOURCE and snapshot.entry(path).language:
            for position, symbol in enumerate(snapshot.outline(path).symbols):
                if not symbol.is_local and symbol.short_name not in (DEFAULT_EXPORT, WHOLE_MODULE):
                    found.setdefault(group_id(path, symbol), Ref(path, position))
    return random.Random(seed).sample(list(found.values()), min(count, len(found)))


def rg_lines(codebase: Codebase, words: set[str]) -> dict[str, dict[Line, str]]:
    """For each word, its lines as `rg -nw` prints them. Words that may overlap are run apart."""
    plain = {word for word in words if word.isidentifier()}
    found: dict[str, dict[Line, str]] = {word: {} for word in words}
    for together in filter(None, [plain, *({word} for word in words - plain)]):
        command = ["rg", "-wF", "--json", "--hidden", "--no-config", "-g", "!.git", "-f", "-", "."]
        patterns = "\n".join(together).encode()
        done = subprocess.run(command, cwd=codebase.root, input=patterns, capture_output=True)
        if done.returncode > 1:
            raise SystemExit(done.stderr.decode())
        for event in map(json.decode, done.stdout.splitlines()):
            match = event["data"]
            path = match["path"]["text"].removeprefix("./") if event["type"] == "match" else ""
            if codebase.snapshot.roles.get(path, Role.LISTED) is not Role.LISTED:
                number, text = match["line_number"], match["lines"].get("text", "").rstrip()
                for each in match["submatches"]:
                    found[each["match"]["text"]][path, number] = f"{path}:{number}:{text}"
    return found


def classified(reply: References, lines: dict[Line, str]) -> Iterator[tuple[str, Line]]:
    kinds = {(e.path, e.line): "code" if e.kind == "code" else "other" for e in reply.mentions}
    kinds |= {(each.path, each.line): "linked" for each in (*reply.callers, *reply.importers)}
    kinds |= {(each.path, each.line): "definition" for each in reply.definitions}
    return ((kinds.get(line, "elsewhere"), line) for line in lines)


def measure(root: Path, options: argparse.Namespace) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    with Project(root) as project, kept.opened(root, Path(project.index().index)) as codebase:
        symbols = {
            ref: codebase.snapshot.symbol(ref)
            for ref in drawn(codebase, options.symbols, options.seed)
        }
        by_word = rg_lines(codebase, {spelling(each.short_name) for each in symbols.values()})
        for ref, symbol in symbols.items():
            id_, lines = group_id(ref.path, symbol), by_word[spelling(symbol.short_name)]
            reply = references(codebase, Request(id_), Output(None, "brief"))
            found = list(classified(reply, lines))
            counts = Counter(kind for kind, _ in found)
            counts["all"] = len(lines) - counts["definition"]
            counts["unaccounted"] = abs(counts["elsewhere"] - reply.elsewhere)
            if counts["unaccounted"]:
                print(f"{id_}: {counts['elsewhere']} lines are not listed, not {reply.elsewhere}")
            shown = [lines[line] for kind, line in found if kind == options.show]
            for each in random.Random(id_).sample(shown, min(len(shown), 2)):
                print(f"{id_}\n    {' '.join(each.split())[:200]}")
            tokens = reply.tokens - SPARE_TOKENS, count_tokens("\n".join(lines.values()))
            for tally in (tallies["all"], tallies[codebase.snapshot.entry(ref.path).language]):
                tally.lines += counts
                tally.tokens.append(tokens)
                if in_code := counts["linked"] + counts["code"]:
                    tally.shares.append(counts["linked"] / in_code)
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="+", type=Path)
    parser.add_argument("--symbols", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", choices=("elsewhere", "code"), help="two lines of each symbol")
    options = parser.parse_args()
    gc.set_threshold(300_000, 2, 2)  # as the command line does
    print(f"| {_HEAD} |\n|{'---|' * len(_HEAD.split('|'))}")
    unaccounted = 0
    for root in options.roots:
        tallies = measure(root, options)
        whole = tallies.pop("all")
        unaccounted += whole.lines["unaccounted"]
        main_ones = {k: v for k, v in tallies.items() if len(v.tokens) >= _FEWEST_SYMBOLS}
        for language, tally in sorted(main_ones.items()):
            print(f"| {' | '.join([root.name, language, *tally.row()])} |", flush=True)
        print(f"| {' | '.join([root.name, 'all', *whole.row()])} |", flush=True)
    raise SystemExit(1 if unaccounted else 0)


if __name__ == "__main__":
    main()
