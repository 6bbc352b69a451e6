"""Blanks the statements that derail the parser, so that the rest of the file is read."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

_MOST_BYTES = 1_500_000  # parsed again for one file
_MOST_TRIES = 40
_ROWS_PER_ROUND = 8
_CLOSING = (b")", b"]", b"}")


def error_bytes(root: Node) -> int:
    return sum(each.end_byte - each.start_byte for each in _errors(root))


def without_bad_statements(
    source: bytes, root: Node, parse: Callable[[bytes], Node]
) -> tuple[bytes, Node]:
    """A statement goes only if more than its own text becomes readable. Lines stay in place."""
    tries = min(_MOST_TRIES, max(3, _MOST_BYTES // (len(source) + 1)))
    while tries > 0 and (wide := [e for e in _errors(root) if e.end_point[0] > e.start_point[0]]):
        lines = source.split(b"\n")
        worst = max(wide, key=lambda each: each.end_byte - each.start_byte)
        best, least = None, error_bytes(root)
        for first, end in list(dict.fromkeys(_suspects(lines, worst)))[:tries]:
            tries -= 1
            blanks = [b" " * len(line) for line in lines[first:end]]
            text = b"\n".join([*lines[:first], *blanks, *lines[end:]])
            tree = parse(text)
            # Error nodes keep some of their facts, and a blank keeps none.
            if (cost := error_bytes(tree) + 2 * sum(map(len, blanks))) < least:
                best, least = (text, tree), cost
                if not tree.has_error:
                    break
        if best is None:
            break
        source, root = best
    return source, root


def _errors(root: Node) -> Iterator[Node]:
    """The outermost."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error:
            yield node
        else:
            pending += (child for child in node.children if child.has_error)


def _suspects(lines: list[bytes], error: Node) -> Iterator[tuple[int, int]]:
    """Ranges of rows: single lines, then those with the blocks under them."""
    # An error node holds what the parser could finish, and the loose tokens of what it could not.
    loose = [c for c in error.children if not c.is_extra or c.is_error]
    loose = [c for c in loose if c.has_error or not c.child_count]
    rows = list(dict.fromkeys(first_error(each).start_point[0] for each in loose or [error]))
    rows = list(dict.fromkeys(rows[:_ROWS_PER_ROUND] + rows[-_ROWS_PER_ROUND // 2 :]))
    # The innermost come last, and the headers around them are innocent.
    rows.sort(key=lambda row: -_indent(lines[row]))
    rows.append(max(error.start_point[0] - 1, 0))
    yield from ((row, row + 1) for row in rows)
    yield from ((row, end_of_block(lines, row)) for row in rows)


def first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def end_of_block(lines: list[bytes], first: int) -> int:
    depth = _indent(lines[first])
    for row in range(first + 1, len(lines)):
        line = lines[row]
        if line.strip() and _indent(line) <= depth:
            is_own = _indent(line) == depth and line.lstrip().startswith(_CLOSING)
            if not is_own:
                return row
    return len(lines)
