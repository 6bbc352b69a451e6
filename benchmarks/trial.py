"""The trial against grep: agents look for the files that a change needs, with and without us.

prepare, then index; give each agent the text of brief, which tells it of show, run and answer;
then report. The labels are kept outside the trial's folder, and only prepare and report read them.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from statistics import mean

import tasks

REPOSITORY = Path(__file__).resolve().parents[1]
ARMS = ("rg", "ours")
SECONDS = 180
MOST_CHARACTERS = 28_000  # an agent's shell cuts a longer output, so it would not be read
BRIEF = """\
Each task describes a change to a repository. Find every existing file that the change must modify,
and see the code that would be edited. Tests, docs, translations and lock files do not count.
Read as little as you can, in as few calls as you can, while being sure. Change nothing.

    {trial} show TASK
        prints the task. This is free.
    {trial} run {arm} TASK 'COMMAND'
        runs a bash command in the root of the task's repository. Each run is one call, however
        many commands it holds, and all that it prints counts as read. In the command, "$TASK" is
        the path of a file with the task's text; the single quotes keep it for that shell.
    {trial} answer {arm} TASK FILE...
        records the files that you would change, as paths from the root, and ends the task.

Look at a repository only through `run`, and at nothing outside it. Use no git history commands
(log, show, blame and the like), and no network. Finish one task before you start the next.

Your tools are `rg`, `sed` and the usual shell commands.
"""
OUR_TOOLS = """
You also have `context_aware`, whose index is built. Do not retype the task for `discover`: write
`- < "$TASK"` in place of its text. This is its guidance:

{guidance}
"""


def drawn(pool: list[tasks.Task], chance: random.Random) -> Iterator[tasks.Task]:
    """In a random order in which the repositories take turns."""
    by_repository: dict[str, list[tasks.Task]] = {}
    for task in chance.sample(pool, len(pool)):
        by_repository.setdefault(task.repo, []).append(task)
    turns = chance.sample(list(by_repository.values()), len(by_repository))
    return (task for turn in zip_longest(*turns) for task in turn if task)


def lay_out(task: tasks.Task, sources: Path, target: Path) -> None:
    """A clone's tree gets no ref but HEAD, so history is the task's commit and its ancestors."""
    ((tree, _),) = tasks.trees([task], sources, target.parent)
    if task.is_commit:
        tree.rename(target)
        tree.parent.rmdir()
    else:
        shutil.copytree(tree, target, ignore=shutil.ignore_patterns(".context_aware"))


def prepare(given: argparse.Namespace) -> None:
    folder = given.folder
    if folder.exists() or given.labels.exists():
        sys.exit("the folder or the labels exist already; name new ones")
    if given.labels.resolve().is_relative_to(folder):
        sys.exit("keep the labels outside the trial's folder")
    used = {each["id"] for file in given.exclude for each in json.loads(file.read_bytes()).values()}

    def pool(file: Path) -> list[tasks.Task]:
        found = tasks.load(argparse.Namespace(task_files=[file], only=[]))
        return [task for task in found if task.id not in used]

    pools = {
        "application": [task for task in pool(given.apps) if 2 <= len(task.files) <= 6],
        "issue": [task for task in pool(given.issues) if task.language == "python"],
    }
    chance = random.Random(given.seed)
    draws = [(kind, drawn(each, chance)) for kind, each in pools.items()]
    for part in ("tasks", "bin", *ARMS, *(f"logs/{arm}" for arm in ARMS)):
        (folder / part).mkdir(parents=True)
    labels = {}
    for number in range(given.count):
        name = f"t{number + 1:02}"  # a task's own id would give the fix's commit away
        (kind, draw), tree = draws[number % 2], folder / "ours" / name
        for task in draw:
            lay_out(task, given.sources.resolve(), tree)
            if all((tree / path).is_file() for path in task.files):
                break
            shutil.rmtree(tree)
        else:
            sys.exit(f"too few tasks of the kind {kind}")
        # The same files, in a folder that never gets an index for any command to find.
        shutil.copytree(tree, folder / "rg" / name, copy_function=os.link)
        (folder / "tasks" / f"{name}.txt").write_bytes(task.query.encode())
        labels[name] = {"id": task.id, "kind": kind, "files": task.files}
        print(name, kind, task.repo, flush=True)
    given.labels.parent.mkdir(parents=True, exist_ok=True)
    given.labels.write_text(json.dumps(labels, indent=1))
    (folder / "ripgreprc").write_text("--glob=!.context_aware\n")
    call = shlex.join([sys.executable, str(Path(__file__).resolve()), str(folder)])
    (folder / "trial").write_text(f'#!/bin/sh\nexec {call} "$@"\n')
    (folder / "trial").chmod(0o755)


def environment(folder: Path, arm: str) -> dict[str, str]:
    """Without a chat model, and without our own environment posing as the task's."""
    private = ("OPENAI_", "CONTEXT_AWARE_", "VIRTUAL_ENV", "PYTHONPATH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(private)}
    path = [each for each in os.get_exec_path() if not shutil.which("context_aware", path=each)]
    if not shutil.which("rg", path=os.pathsep.join(path)):
        sys.exit("rg must be on the PATH, in a folder without context_aware")
    if arm == "ours":
        path.insert(0, str(folder / "bin"))
    return kept | {"PATH": os.pathsep.join(path), "RIPGREP_CONFIG_PATH": str(folder / "ripgreprc")}


def index(given: argparse.Namespace) -> None:
    """The program that builds the indexes is the one that the agents get."""
    link = given.folder / "bin" / "context_aware"
    link.unlink(missing_ok=True)
    link.symlink_to(given.program.resolve(strict=True))
    for tree in sorted((given.folder / "ours").iterdir()):
        print(tree.name, end=" ", flush=True)
        command = [link, "--root", tree, "index"]
        subprocess.run(command, env=environment(given.folder, "ours"), check=True)


def task_file(given: argparse.Namespace) -> Path:
    file = given.folder / "tasks" / f"{given.task}.txt"
    if not file.is_file():
        sys.exit(f"there is no task {given.task}")
    return file


def events(folder: Path, arm: str, task: str) -> list[dict]:
    file = folder / "logs" / arm / f"{task}.jsonl"
    return [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []


def log(given: argparse.Namespace, **event: object) -> None:
    with (given.folder / "logs" / given.arm / f"{given.task}.jsonl").open("ab", 0) as file:
        file.write(json.dumps(event).encode() + b"\n")


def open_tree(given: argparse.Namespace) -> Path:
    task_file(given)
    if any("files" in each for each in events(given.folder, given.arm, given.task)):
        sys.exit(f"{given.task} is answered already")
    return given.folder / given.arm / given.task


def show(given: argparse.Namespace) -> None:
    print(task_file(given).read_text("utf-8"))


def run(given: argparse.Namespace) -> None:
    tree = open_tree(given)
    if given.arm == "ours" and not (tree / ".context_aware").exists():
        sys.exit("the task has no index; run the step `index` first")
    with subprocess.Popen(
        ["bash", "-c", given.command],
        cwd=tree,
        env=environment(given.folder, given.arm) | {"TASK": str(task_file(given))},
        stdin=subprocess.DEVNULL,  # or rg would search a pipe in place of the tree
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as shell:
        try:
            data, ending = shell.communicate(timeout=SECONDS)[0], ""
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            data, ending = shell.communicate()[0], f"\n[stopped after {SECONDS} s]\n"
    whole = data.decode(errors="replace")
    if len(whole) > MOST_CHARACTERS:
        ending += f"\n[cut: {len(whole) - MOST_CHARACTERS:,} more characters]\n"
    output = whole[:MOST_CHARACTERS] + ending
    log(given, command=given.command, output=output, status=shell.returncode)
    sys.stdout.buffer.write(output.encode())
    sys.exit(shell.returncode)


def answer(given: argparse.Namespace) -> None:
    tree = open_tree(given)
    files = sorted({os.path.relpath(tree / each, tree) for each in given.files})
    log(given, files=files)
    print(f"Recorded for {given.task}: {' '.join(files)}")


def scores(logged: list[dict], labels: list[str]) -> dict[str, float]:
    sys.path.append(str(REPOSITORY / "tests"))
    from support.o200k import real_tokens

    calls = [each for each in logged if "command" in each]
    files = next(each["files"] for each in logged if "files" in each)
    right = len(set(files).intersection(labels))
    return {
        "read": sum(real_tokens(each["output"]) for each in calls),
        "written": sum(real_tokens(each["command"]) for each in calls),
        "calls": len(calls),
        "whole": right == len(labels),
        "recall": right / len(labels),
        "precision": right / len(files),
    }


def report(given: argparse.Namespace) -> None:
    """Over the tasks that both arms answered. Recall and precision are means over tasks."""
    labels = json.loads(given.labels.read_bytes())
    logs = {(arm, name): events(given.folder, arm, name) for arm in ARMS for name in labels}
    unanswered = [key for key, logged in logs.items() if not any("files" in e for e in logged)]
    names = [name for name in labels if all((arm, name) not in unanswered for arm in ARMS)]
    groups = {name: [name] for name in names} if given.by_task else {}
    for kind in ("application", "issue"):
        groups[kind] = [name for name in names if labels[name]["kind"] == kind]
    groups["all"] = names
    print("| Tasks | Arm | Tokens read | Written | Calls | Every file found | Recall | Precision |")
    print("|---" * 8 + "|")
    for title, group in groups.items():
        for arm in ARMS if group else ():
            rows = [scores(logs[arm, name], labels[name]["files"]) for name in group]
            cells = [f"{sum(row[key] for row in rows):,}" for key in ("read", "written", "calls")]
            cells.append(f"{sum(row['whole'] for row in rows)} of {len(rows)}")
            cells += (f"{mean(row[key] for row in rows):.0%}" for key in ("recall", "precision"))
            print(f"| {title} | {arm} | {' | '.join(cells)} |")
    if unanswered:
        print("\nLeft out for want of an answer:", ", ".join(map(" ".join, unanswered)))
    for (arm, name), logged in logs.items():
        for command in (each.get("command", "") for each in logged):
            if re.search(r"\bgit +(?!grep|ls-files)|\.\./", command):
                print(f"\nCheck against the rules, {arm} {name}: {command}")


def brief(given: argparse.Namespace) -> None:
    text = BRIEF.format(trial=given.folder / "trial", arm=given.arm)
    if given.arm == "ours":
        text += OUR_TOOLS.format(guidance=guidance(given.guidance).strip())
    names = given.tasks or sorted(file.stem for file in (given.folder / "tasks").iterdir())
    print(f"{text}\nYour tasks: {' '.join(names)}")


def guidance(file: Path | None) -> str:
    if file:
        return file.read_text("utf-8")
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    section = re.search(r"(?ms)^## [^\n]*\bagents\b[^\n]*\n(.*?)(?=^## |\Z)", readme)
    if not section:
        sys.exit("the README has no section for agents; give --guidance")
    # What it says of the review page is for people.
    paragraphs = section[1].split("\n\n")
    return "\n\n".join(each for each in paragraphs if not re.search(r"\breview\b", each))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="the trial's folder")
    steps = parser.add_subparsers(required=True)

    def step(function, *positional: str) -> argparse.ArgumentParser:
        each = steps.add_parser(function.__name__)
        each.set_defaults(function=function)
        for name in positional:
            each.add_argument(name, choices=ARMS if name == "arm" else None)
        return each

    each = step(prepare)
    for flag in ("--apps", "--issues", "--sources", "--labels"):
        each.add_argument(flag, type=Path, required=True)
    each.add_argument("--count", type=int, default=24)
    each.add_argument("--seed", type=int, required=True)
    each.add_argument("--exclude", type=Path, nargs="*", default=[], help="earlier trials' labels")
    ours = Path(sys.executable).with_name("context_aware")
    step(index).add_argument("--program", type=Path, default=ours)
    each = step(brief, "arm")
    each.add_argument("tasks", nargs="*", help="all by default")
    each.add_argument("--guidance", type=Path, help="in place of the README's section for agents")
    step(show, "task")
    step(run, "arm", "task", "command")
    step(answer, "arm", "task").add_argument("files", nargs="+")
    each = step(report)
    each.add_argument("--labels", type=Path, required=True)
    each.add_argument("--by-task", action="store_true")
    given = parser.parse_args()
    given.function(given)


if __name__ == "__main__":
    main()
