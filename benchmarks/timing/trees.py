"""The trees to measure: what to ask of each, and what its index covers."""

import argparse
import os
import random
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import kept

from context_aware import Project
from context_aware.indexing.records import PARSER_FAILED
from context_aware.languages import language_named
from context_aware.model.facts import Role
from context_aware.model.ids import symbol_id
from context_aware.store.snapshot import Snapshot
from timing.processes import MeasurementError

STATE = ".context_aware"
KNOWN = tomllib.loads(Path(__file__).with_name("trees.toml").read_text(encoding="utf-8"))


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    function: str  # what an edit appends


LANGUAGES = {
    "python": Language((".py",), "def NAME(MARK):\n    return NAME(MARK - 1)"),
    "java": Language((".java",), "class Added {\n  int NAME(int MARK) { return NAME(MARK); }\n}"),
    "c": Language((".c", ".h"), "int NAME(int MARK) { return NAME(MARK - 1); }"),
    "go": Language((".go",), "func NAME(MARK int) int { return NAME(MARK - 1) }"),
    "rust": Language((".rs",), "fn NAME(MARK: i32) -> i32 { NAME(MARK - 1) }"),
    "javascript": Language((".js",), "function NAME(MARK) { return NAME(MARK - 1); }"),
}


@dataclass
class Tree:
    name: str
    root: Path
    title: str
    language: str
    words: list[str]
    tasks: list[str]
    issues: list[str]
    edit: str = ""  # without one, the file of a random method
    index_runs: int = 3
    has_peers: bool = True


class Method(NamedTuple):
    id: str
    path: str
    name: str


class Contents(NamedTuple):
    text_sizes: list[int]
    parsed: dict[tuple[str, str], list[str]]  # paths, by their grammar's module and function
    methods: list[Method]


def chosen(options: argparse.Namespace) -> Iterator[Tree]:
    for name, fields in KNOWN.items():
        if root := getattr(options, name):
            if not (_folder(root) / fields["edit"]).is_file():
                raise MeasurementError(f"{root} has no {fields['edit']}; for any tree, use --other")
            yield Tree(name, root.resolve(), **fields)
    if options.other:
        root = _folder(options.other)
        issues = [task for task in options.task if "\n" in task.strip()]
        tasks = [task for task in options.task if task not in issues]
        yield Tree("other", root, root.name, options.language, options.word, tasks, issues)


def file_sizes(root: Path) -> list[int]:
    sizes = []
    for folder, folders, files in os.walk(root):
        folders[:] = set(folders) - {".git", STATE}
        sizes += [os.lstat(os.path.join(folder, name)).st_size for name in files]
    return sizes


def contents(tree: Tree, method_count: int) -> Contents:
    with Project(tree.root) as project:
        status = project.index()
    if not status.files:
        raise MeasurementError(f"{tree.root} indexes no files; does its .gitignore hold `/*`?")
    if status.parts != (".",):
        raise MeasurementError(f"the index of {tree.root} covers only a part; drop --keep-index")
    with kept.opened(tree.root, Path(status.index)) as items:
        texts = [entry for entry in items.snapshot.entries() if entry.has_text]
        parsed, lines = defaultdict(list), {}
        for entry in texts:
            language = language_named(entry.language)
            # A template is no text for a grammar: only the code inside it is parsed.
            if entry.language and not language.is_template and PARSER_FAILED not in entry.problem:
                parsed[language.grammar(entry.path)].append(entry.path)
            is_source = entry.role is Role.SOURCE and entry.lines
            if is_source and entry.path.endswith(LANGUAGES[tree.language].suffixes):
                lines[entry.path] = entry.lines
        methods = _random_methods(items.snapshot, lines, method_count) if lines else []
    if len(methods) < 2:
        raise MeasurementError(f"{tree.root} has no {tree.language} source; is it the right tree?")
    sizes = [(tree.root / entry.path).stat().st_size for entry in texts]
    return Contents(sizes, parsed, methods)


def _random_methods(snapshot: Snapshot, lines: dict[str, int], count: int) -> list[Method]:
    """Files are drawn by their length, which spares reading every outline."""
    chance, paths, methods = random.Random(1), sorted(lines), {}
    for path in chance.choices(paths, [lines[path] for path in paths], k=10 * count):
        symbols = snapshot.outline(path).symbols
        if functions := [s for s in symbols if s.kind == "function" and not s.is_local]:
            symbol = chance.choice(functions)
            methods[Method(symbol_id(path, symbol), path, symbol.name)] = None
    return list(methods)[:count]


def _folder(path: Path) -> Path:
    if not path.is_dir():
        raise MeasurementError(f"{path} is not a folder; name the root of a tree")
    return path.resolve()
