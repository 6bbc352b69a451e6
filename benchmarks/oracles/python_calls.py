"""Print the call sites of a Python project as jedi resolves them. README.md has the format.

Usage: python python_calls.py ROOT FOLDER [--sample N] [--seed S] [--exclude EARLIER.jsonl]

Needs jedi, in an environment where the project itself is not installed.
"""

import argparse
import ast
import json
import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import jedi
import parso.cache
from jedi.api.classes import Name
from jedi.inference.gradual import typeshed

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@cache
def parse(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes())


@cache
def constructors(path: Path) -> dict[int, list[int]]:
    """The lines of each class's own __new__ and __init__, by the line of the class."""
    return {
        node.lineno: [
            member.lineno
            for member in node.body
            if isinstance(member, FUNCTIONS) and member.name in ("__new__", "__init__")
        ]
        for node in ast.walk(parse(path))
        if isinstance(node, ast.ClassDef)
    }


@cache
def local_names(path: Path) -> set[tuple[int, str]]:
    """The line and name of each variable that is assigned inside a function."""
    return {
        (node.lineno, node.id)
        for function in ast.walk(parse(path))
        if isinstance(function, (*FUNCTIONS, ast.comprehension))
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def declarations(name: Name) -> Iterator[tuple[int, str]]:
    """The lines and kinds of the targets that one of jedi's answers stands for."""
    # Name.type infers through assignments and decorators, so ask the syntax instead.
    token = name._name.tree_name
    definition = token and token.get_definition()
    if definition is None or definition.type in ("import_name", "import_from"):
        return
    if definition.type == "classdef":
        yield name.line, "class"
        for line in constructors(name.module_path).get(name.line, []):
            yield line, "function"
    elif definition.type == "funcdef":
        # Calling a property calls what it returns, as with a field.
        yield name.line, "variable" if name.type == "property" else "function"
    elif definition.type == "param" or (name.line, name.name) in local_names(name.module_path):
        yield name.line, "local"
    else:
        yield name.line, "variable"


@cache
def aliases(path: Path) -> dict[tuple[int, str], ast.expr]:
    """What each name in `g = a.f` or `g, h = a.f, a.e` renames, by its line and name."""
    found = {}
    for node in ast.walk(parse(path)):
        if not isinstance(node, ast.Assign):
            continue
        for target in node.targets:
            pairs = [(target, node.value)]
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                pairs = zip(target.elts, node.value.elts, strict=False)
            for name, value in pairs:
                if isinstance(name, ast.Name) and isinstance(value, (ast.Name, ast.Attribute)):
                    found[name.lineno, name.id] = value
    return found


def definitions(script: jedi.Script, lines: list[bytes], callee: ast.expr) -> list[Name]:
    """Those of a callee and, if it is an alias in the same file, of what it renames."""
    found, pending = [], [callee]
    for node in pending:
        # ast counts bytes and jedi characters; this column is inside the name.
        column = len(lines[node.end_lineno - 1][: node.end_col_offset].decode()) - 1
        for name in script.goto(node.end_lineno, column, follow_imports=True):
            found.append(name)
            source = aliases(script.path).get((name.line, name.name))
            if name.module_path == script.path and source and source not in pending:
                pending.append(source)
    return found


def sites(project: jedi.Project, path: Path) -> Iterator[dict]:
    root = project.path
    script = jedi.Script(path=path, project=project, environment=jedi.InterpreterEnvironment())
    lines = path.read_bytes().splitlines()
    for call in ast.walk(parse(path)):
        if not isinstance(call, ast.Call) or not isinstance(call.func, (ast.Name, ast.Attribute)):
            continue
        callee = call.func
        line = callee.end_lineno
        targets, outside = set(), False
        try:
            for name in definitions(script, lines, callee):
                if name.module_path and name.module_path.is_relative_to(root):
                    where = name.module_path.relative_to(root).as_posix()
                    targets.update((where, *found) for found in declarations(name))
                else:
                    outside = True
        except Exception as error:  # a failure inside jedi leaves one site unresolved
            print(f"{path}:{line}: {error!r}", file=sys.stderr)
        yield {
            "path": path.relative_to(root).as_posix(),
            "line": line,
            "start_line": call.lineno,
            "name": callee.id if isinstance(callee, ast.Name) else callee.attr,
            "targets": [{"path": p, "line": n, "kind": k} for p, n, k in sorted(targets)],
            "outside": outside,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root", type=Path)
    parser.add_argument("folder", help="analyse the files under this folder of the root")
    parser.add_argument("--sample", type=int, help="how many files to draw (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--exclude", type=Path, help="an earlier output, whose files to leave out")
    args = parser.parse_args()

    root = args.root.resolve()
    files = sorted(p.relative_to(root).as_posix() for p in (root / args.folder).rglob("*.py"))
    if args.exclude:
        seen = set(json.loads(args.exclude.read_text().partition("\n")[0])["files"])
        files = [file for file in files if file not in seen]
    random.Random(args.seed).shuffle(files)
    files = sorted(files[: args.sample])

    # Guessing a parameter's type from a few of its callers is slow, and not static resolution.
    jedi.settings.dynamic_params = False
    # jedi bundles stubs for Django, which would shadow a root that holds Django's own source.
    if (root / "django").is_dir():
        typeshed.DJANGO_INIT_PATH = root / "django" / "__init__.pyi"
    # Past this size parso drops parsed modules that jedi still expects to find.
    parso.cache._CACHED_SIZE_TRIGGER = sys.maxsize
    project = jedi.Project(root, smart_sys_path=False, added_sys_path=[str(root)])

    print(json.dumps({"files": files}))
    for file in files:
        for site in sorted(sites(project, root / file), key=lambda site: site["line"]):
            print(json.dumps(site))


if __name__ == "__main__":
    main()
