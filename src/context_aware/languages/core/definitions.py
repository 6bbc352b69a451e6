"""Builds symbols from a query's definitions: names, lines, owners and suffixes."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from tree_sitter import Node

from context_aware.languages.core.language import Language
from context_aware.languages.core.scopes import LexicalScope
from context_aware.languages.core.signatures import decorator_text, shortened, signature
from context_aware.model.facts import (
    DEFAULT_EXPORT,
    EACH,
    NO_PARENT,
    NOWHERE,
    UNKNOWN,
    Symbol,
    SymbolKind,
    Written,
)

Captures = dict[str, list[Node]]

MAX_NESTING = 40
_LONGEST_DOC = 160
# By the last part of the capture's name. The first wins when several capture one name.
KINDS: dict[str, SymbolKind] = {
    "class": "class",
    "namespace": "class",
    "function": "function",
    "method": "function",
    "getter": "function",
    "property": "variable",
    "field": "variable",
    "variable": "variable",
}
_MEMBERS = ("method", "getter", "property", "field")


class Definition(NamedTuple):
    mark: str
    node: Node
    captures: Captures
    scope: LexicalScope


def build_symbols(
    language: Language,
    source: bytes,
    definitions: list[Definition],
    runs: list[tuple[Node, LexicalScope]],
) -> tuple[list[Symbol], bool]:
    """The symbols in source order, and whether none was left out for its depth."""
    shallow = _shallow(definitions)
    built = [(_symbol(language, source, each), each.node) for each in shallow]
    for node, scope in runs:
        built += [(symbol, node) for symbol in _run_of_symbols(language, node, scope)]
    built.sort(key=lambda pair: (pair[0].span[0], -pair[0].span[1]))
    symbols: list[Symbol] = []
    nodes: list[Node] = []
    open_symbols: list[int] = []
    for symbol, node in built:
        while open_symbols and not _holds(symbols[open_symbols[-1]], symbol):
            open_symbols.pop()
        if len(open_symbols) >= MAX_NESTING:
            continue
        if open_symbols:
            symbol.parent = open_symbols[-1]
            parent = symbols[symbol.parent]
            symbol.name = f"{parent.name}.{symbol.name}"
            symbol.is_local = parent.is_local or parent.kind == "function"
        open_symbols.append(len(symbols))
        symbols.append(symbol)
        nodes.append(node)
    _add_suffixes(language, symbols, nodes)
    return symbols, len(symbols) == len(built) and len(shallow) == len(definitions)


def _shallow(definitions: list[Definition]) -> list[Definition]:
    """Less those far too deep to be kept, since building a symbol costs by its depth."""
    if len(definitions) <= 5 * MAX_NESTING:
        return definitions
    ends: list[int] = []
    deep = set()
    for each in sorted(definitions, key=lambda each: (each.node.start_byte, -each.node.end_byte)):
        while ends and ends[-1] <= each.node.start_byte:
            ends.pop()
        if len(ends) > 5 * MAX_NESTING:
            deep.add(id(each))
        ends.append(each.node.end_byte)
    return [each for each in definitions if id(each) not in deep]


def values_of(language: Language, captures: Captures) -> tuple[tuple[Written, ...], bool]:
    """What a captured name may hold, and whether a declared type says so."""
    if "type" in captures:
        declared = captures["type"][0]
        if instances := language.instances(declared):
            return tuple([Written(each, declared.start_byte) for each in instances]), True
    if "value" in captures:
        node, step = captures["value"][0], ""
    elif "default" in captures:
        values, _ = values_of(language, {"value": captures["default"]})
        return (*values, Written(UNKNOWN, captures["default"][0].start_byte)), False
    elif "collection" in captures:
        node, step = captures["collection"][0], "." + EACH
    elif "entered" in captures:
        node, step = captures["entered"][0], ".__enter__.()"
    elif "holder" in captures:
        node, step = captures["holder"][0], "." + language.name_of(captures["key"][0])
    else:
        return (), False
    written = [
        Written(each + step, option.start_byte)
        for option in language.alternatives(node)
        for each in language.values(option)
    ]
    return tuple(written), False


def _holds(outer: Symbol, inner: Symbol) -> bool:
    if inner.span[0] >= outer.span[1] or inner.span == outer.span:
        return False
    if outer.kind == "variable" and inner.kind == "variable":
        return inner.scope == NOWHERE  # a field of its value; not so in `a = b = 1`
    return True


def _symbol(language: Language, source: bytes, definition: Definition) -> Symbol:
    mark, node, captures, scope = definition
    kind = KINDS[mark]
    name_node = captures["name"][0] if "name" in captures else None
    name = language.name_of(name_node) if name_node else DEFAULT_EXPORT
    if not name.isidentifier():
        name = re.sub(r"[\s.:]+", "_", name.strip("'\"`: "))[:200] or "_"  # these divide an id
    owner = (language.owner(captures["owner"][0]) or "") if "owner" in captures else scope.owner
    outer = _with_wrappers(language, node) if language.wrappers else node
    decorator_nodes = language.decorators(node)
    decorators = tuple(map(decorator_text, decorator_nodes))
    first = outer
    if decorator_nodes and decorator_nodes[0].start_byte < outer.start_byte:
        first = decorator_nodes[0]
    doc, comment = language.doc(node, first)
    last = captures["body"][0] if language.has_loose_bodies and "body" in captures else outer
    last_row, last_column = last.end_point
    values, is_declared = values_of(language, captures)
    header = signature(language, source, outer, captures, decorator_nodes)
    is_function = kind == "function"
    has_overloads = is_function and language.has_overloads
    prefix = owner if language.has_open_classes else owner.rpartition(".")[2]
    return Symbol(
        kind=kind,
        name=f"{prefix}.{name}" if owner else name,
        parent=NO_PARENT,
        start_line=(comment or first).start_point[0] + 1,
        end_line=last_row + (last_column > 0),
        name_line=(name_node or node).start_point[0] + 1,
        span=(first.start_byte, last.end_byte),
        body_start=captures["body"][0].start_byte if "body" in captures else outer.end_byte,
        scope=NOWHERE if owner or mark in _MEMBERS else scope.visible,
        signature=language.header(node, name_node, header),
        doc=shortened(doc, _LONGEST_DOC),
        decorators=decorators,
        bases=tuple(language.bases(node)) if kind == "class" else (),
        values=values,
        is_declared=is_declared,
        owner=owner,
        arity=language.arity(node) if is_function else None,
        parameters=_type_list(language, node) if has_overloads else "",
        is_property=mark in ("getter", "property") or language.is_property(decorators),
        extends=language.extended_type(node) if is_function else "",
        is_namespace=mark == "namespace",
        type_parameters=tuple(language.type_parameters(node))
        if kind == "class" or has_overloads
        else (),
    )


def _run_of_symbols(language: Language, node: Node, scope: LexicalScope) -> list[Symbol]:
    """A comment above the run is about its first definition."""
    symbols = language.symbols_in(node, scope.visible)
    doc, comment = language.doc(node, node)
    if symbols and comment:
        symbols[0].doc = shortened(doc, _LONGEST_DOC)
        symbols[0].start_line = comment.start_point[0] + 1
    return symbols


def _with_wrappers(language: Language, node: Node) -> Node:
    """A wrapper around several definitions, as in `const a = 1, b = 2`, belongs to none of them."""
    while (parent := node.parent) is not None and parent.type in language.wrappers:
        neighbours = (node.prev_named_sibling, node.next_named_sibling)
        if parent.named_child_count > 6 or any(n and n.type == node.type for n in neighbours):
            break
        node = parent
    return node


def _add_suffixes(language: Language, symbols: list[Symbol], nodes: list[Node]) -> None:
    """Namesakes get their parameter types, then a number if those are alike too."""
    if len({symbol.name for symbol in symbols}) == len(symbols):
        return
    namesakes = defaultdict(list)
    for position, symbol in enumerate(symbols):
        namesakes[symbol.kind, symbol.name].append(position)
    for (kind, _), positions in namesakes.items():
        if len(positions) == 1:
            continue
        suffixes = [
            _type_list(language, nodes[at]) if kind == "function" else "" for at in positions
        ]
        if len(set(suffixes)) == 1:
            suffixes = [""] * len(positions)
        totals, seen = Counter(suffixes), Counter[str]()
        for position, suffix in zip(positions, suffixes, strict=True):
            seen[suffix] += 1
            symbols[position].suffix = suffix + (f"#{seen[suffix]}" if totals[suffix] > 1 else "")


def _type_list(language: Language, node: Node) -> str:
    return "({})".format(",".join(map(_bare_type, language.parameter_types(node))))


def _bare_type(written: str) -> str:
    """Without type arguments, quotes and colons, which would make an id hard to type or to read."""
    if written.isidentifier():
        return written
    plain = re.sub(r"(?s)<.*>|\[[^\],].*\]|\{.*\}|\bconst\b", "", written[:200]).replace("::", ".")
    return re.sub(r"[^\w.\[\]*&|]", "", plain)[:40]
