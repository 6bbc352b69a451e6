"""Print the call sites of a C++ project as libclang resolves them. README.md has the format.

Usage: python cpp_calls.py ROOT SOURCE... [--exclude FOLDER] -- COMPILER_FLAG...

Needs the `libclang` package. The sites are those of the sources and of the project's headers that
they include. A call in a template that depends on its parameters is unresolved. Operators,
implicit calls and calls in the body of a macro are no sites, since no name is written there.
"""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from ctypes import byref, c_uint
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, File, Index, SourceLocation, c_object_p, conf

Place = tuple[str, int]

FUNCTIONS = (
    CursorKind.FUNCTION_DECL,
    CursorKind.CXX_METHOD,
    CursorKind.FUNCTION_TEMPLATE,
    CursorKind.CONSTRUCTOR,
)


@cache
def relative(file: str) -> str:
    """Empty for a file outside the root, which is the working folder."""
    path = os.path.relpath(os.path.realpath(file))
    return "" if path.startswith("..") else path


@cache
def content(path: str) -> bytes:
    return Path(path).read_bytes()


def written_at(location: SourceLocation) -> tuple[str, int, int]:
    """The path, line and offset. In a macro's arguments, `location.line` is that of the macro."""
    file, line, offset = c_object_p(), c_uint(), c_uint()
    conf.lib.clang_getFileLocation(location, byref(file), byref(line), None, byref(offset))
    return relative(File(file).name) if file else "", line.value, offset.value


def cursors(unit: Cursor, excluded: tuple[str, ...]) -> Iterator[Cursor]:
    pending = [
        each
        for each in unit.get_children()
        if (path := written_at(each.location)[0]) and not path.startswith(excluded)
    ]
    while pending:
        yield (cursor := pending.pop())
        pending += cursor.get_children()


def site_of(call: Cursor) -> dict | None:
    """Its targets are still the first declarations."""
    callee, (path, line, offset) = call.referenced, written_at(call.location)
    if callee is None or not path:
        return None
    name = callee.spelling.partition("<")[0]
    inner = next(call.get_children(), None)
    if callee.kind != CursorKind.CONSTRUCTOR and inner is not None:
        _, line, offset = written_at(inner.location)
    elif callee.kind == CursorKind.CONSTRUCTOR:
        types = (CursorKind.TYPE_REF, CursorKind.TEMPLATE_REF)
        named = [each for each in call.get_children() if each.kind in types]
        named = [each for each in named if each.referenced.spelling == name]
        if not named:
            return None
        _, line, offset = written_at(named[0].location)
    if not name.isidentifier() or not content(path).startswith(name.encode(), offset):
        return None
    targets = [(callee, "function" if callee.kind in FUNCTIONS else "variable")]
    if callee.kind == CursorKind.CONSTRUCTOR:
        targets.append((callee.semantic_parent, "class"))
    elif callee.kind not in FUNCTIONS and callee.semantic_parent.kind in FUNCTIONS:
        targets = [(callee, "local")]
    places = {
        (*written_at(each.location)[:2], kind)
        for target, kind in targets
        for each in (target, target.canonical)
    }
    start_line = written_at(call.extent.start)[1]
    return {"path": path, "line": line, "start_line": start_line, "name": name, "targets": places}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--exclude", action="append", default=[], help="has no sites of interest")
    own = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    args, flags = parser.parse_args(own), sys.argv[len(own) + 2 :]
    os.chdir(args.root)

    sites: dict[tuple[str, int, str], dict] = {}
    redeclared: dict[Place, set[Place]] = defaultdict(set)  # by the first declaration
    for source in args.sources:
        unit = Index.create().parse(source, flags)
        for error in [each for each in unit.diagnostics if each.severity >= each.Error][:3]:
            print(error, file=sys.stderr)
        for cursor in cursors(unit.cursor, tuple(args.exclude)):
            try:
                kind = cursor.kind
            except ValueError:  # a kind that the bindings do not list
                continue
            if kind in FUNCTIONS:
                first = written_at(cursor.canonical.location)[:2]
                redeclared[first].add(written_at(cursor.location)[:2])
            elif kind == CursorKind.CALL_EXPR and (site := site_of(cursor)):
                sites.setdefault((site["path"], written_at(cursor.location)[2], site["name"]), site)

    print(json.dumps({"files": sorted({path for path, _, _ in sites})}))
    for _, site in sorted(sites.items()):
        targets = {
            (*place, kind)
            for path, line, kind in site["targets"]
            if path
            for place in {(path, line), *redeclared[path, line]}
        }
        listed = [{"path": p, "line": n, "kind": k} for p, n, k in sorted(targets)]
        print(json.dumps({**site, "targets": listed, "outside": not targets}))


if __name__ == "__main__":
    main()
