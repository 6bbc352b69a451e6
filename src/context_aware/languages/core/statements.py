"""The statements of class bodies that define nothing, such as Rails' `validates`."""

from bisect import bisect_right

from tree_sitter import Node

from context_aware.languages.core.language import Language
from context_aware.languages.core.signatures import statement_text
from context_aware.model.facts import NO_PARENT, Symbol


def class_statements(
    language: Language, source: bytes, nodes: list[Node], symbols: list[Symbol]
) -> list[tuple[int, int, str]]:
    """Each one's class, line and text."""
    if not nodes:
        return []
    starts, taken = [each.span[0] for each in symbols], {each.name_line for each in symbols}
    found = []
    for node in nodes:
        line, owner = node.start_point[0] + 1, bisect_right(starts, node.start_byte) - 1
        while owner != NO_PARENT and symbols[owner].span[1] <= node.start_byte:
            owner = symbols[owner].parent
        if line not in taken and owner != NO_PARENT and symbols[owner].kind == "class":
            taken.add(line)
            found.append((owner, line, statement_text(language, source, node)))
    return sorted(found)
