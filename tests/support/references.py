"""Checks a fixture project against the expectations written in its comments.

Under a line of code, in any comment syntax:

    -> exact shop/a.py:Cart.total    that line has this edge, with this confidence
    -> likely shop/a.py:Cart.total
    -> none Cart.total               it has no edge to an id that ends so
    -> only exact shop/a.py:f        it has this edge, and no other to a symbol named f
"""

import re

from context_aware import IdError

_EXPECTATION = re.compile(r"^\W*-> (only )?(exact|likely|none) (\S+)")


def check(project):
    """Asserts that every expectation holds."""
    failures, count = [], 0
    for file in project.retrieve(".").items:
        expectations = list(_expectations(file.text))
        callees = project.refs(file.id).callees if expectations else ()
        callees = [each for each in callees if ":@" not in each.id]  # the project's own
        for line, is_only, confidence, target in expectations:
            count += 1
            edges = {(c.confidence, c.id.partition(":")[2]) for c in callees if c.line == line}
            if confidence != "none" and target not in {id_ for _, id_ in edges}:
                edges |= _as_a_type(project, target, file.path, line)
            name = _short_name(target)
            if confidence == "none":
                holds = not any(id_.partition("(")[0].endswith(target) for _, id_ in edges)
            elif is_only:
                holds = {e for e in edges if _short_name(e[1]) == name} == {(confidence, target)}
            else:
                holds = (confidence, target) in edges
            if not holds:
                failures.append(
                    f"{file.path}:{line}: want {confidence} {target}; got {sorted(edges)}"
                )
    assert count, "the fixture expects nothing"
    assert not failures, "\n".join(failures)


def _as_a_type(project, target, path, line):
    """An annotation is no callee, so its edge shows only from the other end."""
    try:
        found = project.refs(target)
    except IdError:
        return set()
    uses = [each for each in found.callers if (each.path, each.line) == (path, line)]
    return {(each.confidence, target) for each in uses if each.kind == "type"}


def outline(project, path):
    """Each symbol's id without the path, and its lines: {"function:Cart.total": (3, 5)}."""
    reply = project.query(r".", regex=True, mode="list", path=f"/{path}", limit=999, budget=10**6)
    return {
        item.id.replace(f":{path}:", ":"): (item.start_line, item.end_line)
        for item in reply.items
        if item.kind != "file"
    }


def _short_name(id_):
    return re.split(r"[.:]", id_.partition("(")[0])[-1]


def _expectations(text):
    code_line = 0
    for number, line in enumerate(text.split("\n"), 1):
        if match := _EXPECTATION.match(line):
            yield code_line, bool(match[1]), match[2], match[3]
        else:
            code_line = number
