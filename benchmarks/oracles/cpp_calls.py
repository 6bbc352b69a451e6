"""Print the call sites of a C++ project as libclang resolves them. README.md has the format.

Usage: python cpp_calls.py ROOT SOURCE... [--exclude FOLDER] -- COMPILER_FLAG...

Needs the `libclang` package. The sites are those of the sources and of the project's headers that
they include. A call in a template that depends on its parameters is unresolved. Operators,
implicit calls and calls in the body of a macro are no sites, since no name is written there.
A declaration such as `Lock lock(mutex)` is a site, and `Lock lock = other` is not.
"""

import argparse
import json
import os
import re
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
CONSTRUCTIONS = (CursorKind.VAR_DECL, CursorKind.CXX_NEW_EXPR, CursorKind.CXX_FUNCTIONAL_CAST_EXPR)
COPIED = re.compile(rb"\w+\s*(?:=(?!\s*\{)|:)")  # `Type a = b` and `for (Type a : all)`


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


def kind_of(cursor: Cursor) -> CursorKind | None:
    try:
        return cursor.kind
    except ValueError:  # a kind that the bindings do not list
        return None


def call_in(cursor: Cursor) -> Cursor | None:
    """The cursor itself, or the constructor's call in a declaration, a `new` or a cast."""
    if kind_of(cursor) not in CONSTRUCTIONS:
        return cursor if kind_of(cursor) == CursorKind.CALL_EXPR else None
    inner = cursor
    while children := list(inner.get_children()):
        inner = children[-1]
        if kind_of(inner) != CursorKind.UNEXPOSED_EXPR:
            break
    callee = inner.referenced if kind_of(inner) == CursorKind.CALL_EXPR else None
    if callee is None or callee.kind != CursorKind.CONSTRUCTOR:
        return None
    path, _, offset = written_at(cursor.location)
    is_copied = cursor.kind == CursorKind.VAR_DECL and path and COPIED.match(content(path), offset)
    return None if is_copied else inner


def site_of(cursor: Cursor, call: Cursor) -> dict | None:
    """Each of its targets still has the symbol by which its other declarations are found."""
    callee, (path, line, offset) = call.referenced, written_at(cursor.location)
    if callee is None or not path:
        return None
    name = callee.spelling.partition("<")[0]
    inner = next(call.get_children(), None)
    if callee.kind != CursorKind.CONSTRUCTOR and inner is not None:
        _, line, offset = written_at(inner.location)
    elif callee.kind == CursorKind.CONSTRUCTOR:
        types = (CursorKind.TYPE_REF, CursorKind.TEMPLATE_REF)
        named = [each for each in cursor.get_children() if kind_of(each) in types]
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
        (*written_at(each.location)[:2], kind, each.get_usr())
        for target, kind in targets
        for each in with_templates(target)
    }
    start_line = line if cursor.kind == CursorKind.VAR_DECL else written_at(cursor.extent.start)[1]
    site = {"path": path, "line": line, "start_line": start_line, "name": name, "targets": places}
    return {**site, "offset": offset}


def with_templates(declaration: Cursor | None) -> Iterator[Cursor]:
    """A declaration, and those that it is an instance of."""
    while declaration is not None:
        yield declaration
        declaration = conf.lib.clang_getSpecializedCursorTemplate(declaration)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--exclude", action="append", default=[], help="has no sites of interest")
    own = sys.argv[1 : sys.argv.index("--")] if "--" in sys.argv else sys.argv[1:]
    args, flags = parser.parse_args(own), sys.argv[len(own) + 2 :]
    os.chdir(args.root)

    sites: dict[tuple[str, int, str], dict] = {}
    redeclared: dict[str, set[Place]] = defaultdict(set)  # by their symbol
    for source in args.sources:
        unit = Index.create().parse(source, flags)
        for error in [each for each in unit.diagnostics if each.severity >= each.Error][:3]:
            print(error, file=sys.stderr)
        for cursor in cursors(unit.cursor, tuple(args.exclude)):
            if kind_of(cursor) in FUNCTIONS:
                redeclared[cursor.get_usr()].add(written_at(cursor.location)[:2])
            elif (call := call_in(cursor)) is not None and (site := site_of(cursor, call)):
                sites.setdefault((site["path"], site.pop("offset"), site["name"]), site)

    print(json.dumps({"files": sorted({path for path, _, _ in sites})}))
    for _, site in sorted(sites.items()):
        targets = {
            (*place, kind)
            for path, line, kind, symbol in site["targets"]
            if path
            for place in {(path, line), *redeclared[symbol]}
        }
        listed = [{"path": p, "line": n, "kind": k} for p, n, k in sorted(targets)]
        print(json.dumps({**site, "targets": listed, "outside": not targets}))


if __name__ == "__main__":
    main()
