"""Measures how often `discover` finds the code that a task's real fix changed, beside plain BM25.

file@k, func@k: the top k hold as many of the labels as they can. packed: the pack holds the whole
source of every labelled function. Of the brief, shown: it has 60% of the code lines of a labelled
function; named: it names every labelled file. Each task's result goes to WORK/results.jsonl.

--refine has the configured chat model refine each ranking. `--refine ceiling` needs no model: see
ceiling.py. `--refine ceiling-without-guesses` is the same, but picks nothing from file names.
"""

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ceiling
import kept
import tasks as task_files

from context_aware import Pack, Project
from context_aware.commands.discover.command import Settings, discover
from context_aware.llm.chat import Chat, open_chat
from context_aware.llm.refine.loop import refine
from context_aware.llm.settings import read_limits
from context_aware.model.facts import Role
from context_aware.model.request import Request
from context_aware.model.results import BRIEF_BUDGET
from context_aware.reply.codebase import Codebase, has_line
from context_aware.reply.fitter import Output
from context_aware.search.vectors.nearest import Similar
from context_aware.text.stop_words import STOP_TERMS
from context_aware.text.terms import terms
from context_aware.text.tokens import count_tokens

BUDGET = 8000
NOT_CODE = re.compile(r"""(?ms)^\s*(?:[rRuU]?("{3}|'{3}).*?\1|(?:#|//)[^\n]*|/\*.*?\*/)""")
COLUMNS = ("file@1", "file@3", "file@5", "file@10", "func@5", "func@10", "packed")
COLUMNS += ("bm25@1", "bm25@5", "pack tokens", "top 5 files' tokens")
REFINEMENT_COLUMNS = ("name shown", "code shown", "stable", "calls")
REFINEMENT_COLUMNS += ("input tokens", "output tokens")


def plain_bm25(codebase: Codebase, text: str) -> list[str]:
    """Whole files, by split identifiers; tests and documents are left out."""
    snapshot, scores = codebase.snapshot, Counter()
    for term, count in Counter(terms(text)).most_common(2000):
        if term not in STOP_TERMS:
            scores.update({p: count * s for p, s in snapshot.scores("body", term).items()})
    return [path for path, _ in scores.most_common() if snapshot.roles[path] is Role.SOURCE]


def is_packed(codebase: Codebase, found: Pack, label: str) -> bool:
    path, _, name = label.partition("::")
    symbols = codebase.snapshot.outline(path).symbols if path in codebase.snapshot.roles else []
    shown = [each for each in found.items if each.path == path and each.mode == "full"]
    return any(
        item.start_line <= symbol.start_line and symbol.end_line <= item.end_line
        for symbol in symbols
        if symbol.name == name
        for item in shown
    )


def is_shown(codebase: Codebase, brief: Pack, label: str) -> bool:
    """Code lines are those that are not blank, comments or in a docstring."""
    path, _, name = label.partition("::")
    symbols = codebase.snapshot.outline(path).symbols if path in codebase.snapshot.roles else []
    items = [each for each in brief.items if each.path == path]
    for symbol in (each for each in symbols if each.name == name):
        text = "\n".join(codebase.lines(path)[symbol.start_line - 1 : symbol.end_line])
        bare = NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text).split("\n")
        code = [number for number, line in enumerate(bare, symbol.start_line) if line.strip()]
        if sum(any(has_line(item, n) for item in items) for n in code) >= 0.6 * len(code):
            return True
    return False


def judge_brief(task: task_files.Task, codebase: Codebase, brief: Pack) -> dict:
    named = {each.path for each in brief.items}.issuperset(task.files)
    result = {"named": named, "brief tokens": brief.tokens, "brief": brief.render("brief")}
    if task.functions:
        result["shown"] = any(is_shown(codebase, brief, label) for label in task.functions)
    return result | {"confidence": brief.confidence}


def judge(task: task_files.Task, codebase: Codebase, found: Pack) -> dict:
    files = [each.path for each in found.files]
    names = (f"{each.path}::{each.name}" for each in found.symbols if each.kind == "function")
    functions, baseline = list(dict.fromkeys(names)), plain_bm25(codebase, task.query)
    result = {"id": task.id, "language": task.language, "files": files, "labels": task.files}
    result |= {f"file@{k}": task_files.is_hit(files, task.files, k) for k in (1, 3, 5, 10)}
    result |= {f"bm25@{k}": task_files.is_hit(baseline, task.files, k) for k in (1, 5)}
    if task.functions:
        result |= {f"func@{k}": task_files.is_hit(functions, task.functions, k) for k in (5, 10)}
        result["packed"] = all(is_packed(codebase, found, label) for label in task.functions)
    readable = [path for path in files[:5] if codebase.snapshot.entry(path).has_text]
    whole = sum(count_tokens(codebase.text(path)) for path in readable)
    if usage := found.usage:
        result |= {"stable": not any("still asked" in notice for notice in found.notices)}
        result |= {"calls": usage.calls, "input tokens": usage.input_tokens}
        result |= {"output tokens": usage.output_tokens}
    return result | {"pack tokens": found.tokens, "top 5 files' tokens": whole}


def refined(task: task_files.Task, codebase: Codebase, how: str) -> dict:
    def judged(chat: Chat) -> dict:
        search = Settings(Output(BUDGET), refine=partial(refine, chat))
        return judge(task, codebase, discover(codebase, Request(task=task.query), (), (), search))

    if how == "model":
        with open_chat(None) as chat:
            return judged(chat)
    chooser = ceiling.Chooser(task, guesses=how == "ceiling")
    return judged(Chat(how, chooser.send, read_limits())) | chooser.shown()


def through_the_api(tasks: list[task_files.Task], arguments: argparse.Namespace) -> Iterator[dict]:
    for folder, together in task_files.trees(tasks, arguments.sources, arguments.work):
        with Project(folder) as project:
            index = Path(project.index(semantic=arguments.semantic or False).index)
            for task in together:
                with kept.opened(folder, index) as codebase:
                    if arguments.refine:
                        yield refined(task, codebase, arguments.refine)
                        continue
                    pack = project.discover(task.query, budget=BUDGET)
                    brief = project.discover(task.query, format="brief")
                    yield judge(task, codebase, pack) | judge_brief(task, codebase, brief)


def from_kept_index(arguments: argparse.Namespace, task: task_files.Task) -> dict:
    codebase = kept.codebase_of(task, arguments.work)
    if arguments.refine:
        return refined(task, codebase, arguments.refine)
    similar = Similar(kept.cosines(codebase, task.query, arguments.semantic))
    weights = arguments.left_out and json.loads(arguments.left_out.read_bytes())[task.repo]

    def reply(output: Output) -> Pack:
        how = Settings(output, lambda *_: similar, weights=weights)
        return discover(codebase, Request(task=task.query), (), (), how)

    pack, brief = reply(Output(BUDGET)), reply(Output(BRIEF_BUDGET, "brief"))
    return judge(task, codebase, pack) | judge_brief(task, codebase, brief)


def report(results: list[dict]) -> None:
    groups = defaultdict(list)
    for result in results:
        for group in (result["language"], *["all but python"] * (result["language"] != "python")):
            groups[group].append(result)
    print("| | tasks |", " | ".join(COLUMNS), "|")
    for group, own in sorted(groups.items()):
        columns = ([each[name] for each in own if name in each] for name in COLUMNS)
        print(f"| {group} | {len(own)} |", " | ".join(map(cell, columns)), "|")
    print("\n| Briefs | tasks | shown | named | mean tokens |")
    for level in ("high", "medium", "low") if "named" in results[0] else ():
        groups[f"{level} confidence"] = [each for each in results if each["confidence"] == level]
    for group, own in groups.items() if "named" in results[0] else ():
        shown, named = (cell([each[k] for each in own if k in each]) for k in ("shown", "named"))
        tokens = statistics.mean(each["brief tokens"] for each in own) if own else 0
        print(f"| {group} | {len(own)} | {shown} | {named} | {tokens:,.0f} |")


def report_refinement(results: list[dict], how: str) -> None:
    if how != "model":
        print("\nAll these figures are a CEILING: the chooser knows the labels. No model was used.")
    for name in REFINEMENT_COLUMNS:
        if values := [each[name] for each in results if name in each]:
            spread = f"mean {statistics.mean(values):,.1f}, most {max(values):,}"
            print(f"{name}: {cell(values) + '%' if isinstance(values[0], bool) else spread}")


def cell(values: list) -> str:
    """The percentage of hits, or the median of token counts."""
    if values and isinstance(values[0], bool):
        return f"{100 * statistics.mean(values):.1f}"
    return f"{statistics.median(values):,.0f}" if values else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    task_files.add_arguments(parser)
    parser.add_argument("--left-out", type=Path, help="fit.py's weights without each repository")
    parser.add_argument("--kept", action="store_true", help="use fit.py's indexes, which is faster")
    parser.add_argument("--semantic", metavar="MODEL", help="add vectors from this model")
    parser.add_argument("--misses", action="store_true", help="list the tasks that miss file@5")
    choosers = ("model", "ceiling", "ceiling-without-guesses")
    parser.add_argument("--refine", nargs="?", const="model", choices=choosers)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth task")
    arguments = parser.parse_args()
    if arguments.refine and arguments.semantic:
        parser.error("--refine is measured without --semantic")
    if arguments.left_out and (arguments.refine or not arguments.kept):
        parser.error("--left-out needs --kept, and is measured without --refine")
    tasks = task_files.load(arguments)[:: arguments.every]
    if arguments.kept:
        kept.keep(tasks, arguments.sources, arguments.work)
        with kept.workers() as pool:
            results = list(pool.map(partial(from_kept_index, arguments), tasks, chunksize=4))
    else:
        results = list(through_the_api(tasks, arguments))
    (arguments.work / "results.jsonl").write_text("".join(json.dumps(r) + "\n" for r in results))
    for result in results if arguments.misses else ():
        if not result["file@5"]:
            print(result["id"], "wants", *result["labels"], "but got", *result["files"][:3])
    report(results)
    if arguments.refine:
        report_refinement(results, arguments.refine)


if __name__ == "__main__":
    main()
