"""The one extractor: runs a language's query over a file and gives its facts.

docs/languages.md explains the captures that every query uses.
"""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace
from tree_sitter import Node, Query, QueryCursor

from context_aware.languages.core.attributes import Attribute, with_attributes
from context_aware.languages.core.definitions import (
    KINDS,
    Captures,
    Definition,
    build_symbols,
    values_of,
)
from context_aware.languages.core.language import Extraction, Implied, Language, text_of
from context_aware.languages.core.parsing import compiled_query, parse
from context_aware.languages.core.scopes import LexicalScope, ScopeKind, Scopes
from context_aware.languages.core.statements import class_statements
from context_aware.languages.frameworks import framework_facts
from context_aware.languages.frameworks.syntax import File
from context_aware.model.facts import (
    LITERAL,
    UNKNOWN,
    Binding,
    Compound,
    Conformance,
    Import,
    Outline,
    Store,
    Symbol,
    Usage,
    Use,
    Written,
)
from context_aware.model.routing import Request

_DEFINITIONS = tuple(f"definition.{mark}" for mark in KINDS)
_SCOPES = ("scope", "scope.function", "scope.object", "scope.owner")
_BINDINGS = ("local", "local.type", "outer", "attribute")
_OTHERS = ("definitions", "use.type", "result", "import", "package", "namespace", "implied")
_MARKS = _DEFINITIONS + _SCOPES + _BINDINGS + _OTHERS + ("statement",)
_LONGEST_REPEATED_USE = 80

_SCOPE_KINDS: tuple[tuple[str, ScopeKind], ...] = (
    ("definition.class", "class"),
    ("definition.namespace", "file"),
    ("scope", "block"),
    ("scope.object", "block"),
    ("scope.owner", "class"),
)

_Matches = defaultdict[str, list[Captures]]


def extract(language: Language, path: str, text: str) -> Extraction:
    return language.read(path, text) or extract_code(language, path, text)


def extract_code(language: Language, path: str, text: str) -> Extraction:
    """By the language's grammar and query."""
    source, root, problem = parse(language, path, text.encode())
    matches, used_nodes = _run_query(compiled_query(language, path), root)
    _drop_repeats(language, matches)
    scopes = _scopes(language, matches)

    imports = _imports(language, matches, scopes)
    runs = [
        (node, scopes.at(node.start_byte))
        for captures in matches["definitions"]
        for node in captures["definitions"]
    ]
    symbols, is_complete = build_symbols(language, source, _definitions(matches, scopes), runs)
    _add_results(language, symbols, matches["result"], scopes)
    attributes = _attributes(language, matches["attribute"], scopes)
    if attributes and language.sets_attributes:
        symbols = with_attributes(source, symbols, attributes)
    packages = [language.expression(captures["package"][0]) for captures in matches["package"]]
    statements = [captures["statement"][0] for captures in matches["statement"]]
    outline = Outline(
        symbols,
        imports,
        language.package("".join(packages[:1]), path),
        language.file_doc(root),
        statements=class_statements(language, source, statements, symbols),
        conformances=_conformances(language, matches["scope.owner"]),
        namespaces=language.namespaces([each["namespace"][0] for each in matches["namespace"]]),
    )

    implied = [
        each for found in matches["implied"] for each in language.implied(found["implied"][0])
    ]
    bindings = _bindings(language, matches, scopes, implied)
    dull = _dull_uses(language, outline, bindings)
    uses = _uses(language, source, used_nodes, dull)
    more = [(each.use, each.node) for each in implied if each.use]
    for node in (captures["use.type"][0] for captures in matches["use.type"]):
        more += ((each, node) for each in language.instances(node))
    if more:
        uses += (Use(each, node.start_byte, node.start_point[0] + 1) for each, node in more)
        uses.sort(key=lambda use: use.offset)
    usage = Usage(uses, bindings, defaultdict(list), stores=_stores(implied, dull))
    for name, binding in attributes:
        usage.attributes[text_of(name)].append(binding)
    for each in implied:
        if each.attribute:
            inside = each.node.end_byte - 1
            values = tuple([Written(value, inside) for value in each.values])
            usage.attributes[each.attribute].append(Binding(each.node.byte_range, values, True))
    _add_framework_facts(File(language, path, source, root, outline), usage)
    return Extraction(outline, usage, problem if is_complete else "definitions nest too deeply")


def _add_framework_facts(file: File, usage: Usage) -> None:
    use_count = len(usage.uses)
    for fact in framework_facts(file):
        if isinstance(fact, Use):
            usage.uses.append(fact)
        elif isinstance(fact, Import):
            file.outline.imports.append(fact)
        elif isinstance(fact, Request):
            usage.requests.append(fact)
        else:
            usage.routing.append(fact)
    if len(usage.uses) > use_count:
        usage.uses.sort(key=lambda use: use.offset)


def _run_query(query: Query, root: Node) -> tuple[_Matches, list[Node]]:
    """The matches by their main capture, and the uses in source order."""
    matches: _Matches = defaultdict(list)
    marks: dict[int, str] = {}
    outermost: dict[int, Node] = {}
    for pattern, captures in QueryCursor(query).matches(root):
        if used := captures.get("use"):
            # The links of `a.b().c` all start at `a`. The outermost is first, and has the others.
            outermost.setdefault(used[0].start_byte, used[0])
            continue
        if marks.get(pattern) not in captures:
            marks[pattern] = next(mark for mark in _MARKS if mark in captures)
        matches[marks[pattern]].append(captures)
    return matches, [outermost[offset] for offset in sorted(outermost)]


def _drop_repeats(language: Language, matches: _Matches) -> None:
    """A name that several patterns capture keeps the first kind, and the fullest match of it."""
    seen: set[int] = set()
    for mark in (*_DEFINITIONS, "local"):
        if not matches[mark]:
            continue
        key = "local" if mark == "local" else "name"
        fullest_last = sorted(
            (
                each
                for each in matches[mark]
                if "owner" not in each or language.owner(each["owner"][0]) is not None
            ),
            key=len,
        )
        by_name = {
            (each.get("within") or each.get(key) or each[mark])[0].start_byte: each
            for each in fullest_last
        }
        matches[mark] = [by_name[offset] for offset in sorted(by_name.keys() - seen)]
        seen.update(by_name)


def _scopes(language: Language, matches: _Matches) -> Scopes:
    found = []
    for mark in ("definition.function", "definition.method", "definition.getter"):
        for captures in matches[mark]:
            start, end = captures[mark][0].byte_range
            body_start = captures["body"][0].start_byte if "body" in captures else end
            if language.has_loose_bodies and "body" in captures:
                end = captures["body"][0].end_byte
            found.append(LexicalScope("function", (start, end), (body_start, end)))
    bodies = {scope.visible[0] for scope in found}
    for captures in matches["scope.function"]:
        # The function that is the value of a named definition is no second scope.
        if "body" not in captures or captures["body"][0].start_byte not in bodies:
            span = captures["scope.function"][0].byte_range
            found.append(LexicalScope("function", span, span))
    for mark, kind in _SCOPE_KINDS:
        for captures in matches[mark]:
            span = captures[mark][0].byte_range
            owner = language.owner(captures["owner"][0]) if mark == "scope.owner" else ""
            found.append(LexicalScope(kind, span, span, owner or ""))
    return Scopes(found)


def _imports(language: Language, matches: _Matches, scopes: Scopes) -> list[Import]:
    """Also drops the variables that only hold an import, as in `const a = require("a")`."""
    found = [
        (node, each)
        for node in (captures["import"][0] for captures in matches["import"])
        for each in language.imports(node)
    ]
    statements = {node.id for node, _ in found}
    variables = matches["definition.variable"]
    variables[:] = [v for v in variables if v["definition.variable"][0].id not in statements]
    imports = []
    for node, each in found:
        scope = scopes.around(node.byte_range)
        is_in_header = node.start_byte < scope.visible[0]  # as in a parameter's type
        span = scope.span if is_in_header else scope.visible
        imports.append(replace(each, scope=span, line=node.start_point[0] + 1))
    return imports


def _definitions(matches: _Matches, scopes: Scopes) -> list[Definition]:
    """Moves the variables that are set inside a function to the locals."""
    definitions = []
    for mark in _DEFINITIONS:
        for captures in matches[mark]:
            node = captures[mark][0]
            end = max(node.end_byte, captures.get("body", (node,))[0].end_byte)
            scope = scopes.around((node.start_byte, end))
            if mark == "definition.variable" and scope.kind in ("function", "block"):
                matches["local"].append({**captures, "local": captures["name"]})
            else:
                definitions.append(Definition(mark.partition(".")[2], node, captures, scope))
    return definitions


def _conformances(language: Language, matches: list[Captures]) -> list[Conformance]:
    return [
        Conformance(language.owner(captures["owner"][0]) or "", base, node.byte_range)
        for captures in matches
        for node in captures["scope.owner"]
        for base in language.bases(node)
    ]


def _add_results(
    language: Language, symbols: list[Symbol], results: list[Captures], scopes: Scopes
) -> None:
    """A function with no declared type returns what its `return` statements do."""
    by_body = {
        each.body_start: each for each in symbols if each.kind == "function" and not each.values
    }
    returned: dict[int, list[Written]] = defaultdict(list)
    for captures in results:
        body_start = scopes.at(captures["result"][0].start_byte, "function").visible[0]
        if body_start in by_body:
            returned[body_start] += values_of(language, {"value": captures["result"]})[0]
    for body_start, values in returned.items():
        by_body[body_start].values = tuple(values)


def _bindings(
    language: Language, matches: _Matches, scopes: Scopes, implied: list[Implied]
) -> dict[str, list[Binding]]:
    held = {
        each.node.start_byte: each.values
        for each in implied
        if each.values and not each.holder and not each.name
    }
    outer = {
        (text_of(captures["outer"][0]), scopes.at(captures["outer"][0].start_byte))
        for captures in matches["outer"]
    }
    bindings = defaultdict(list)
    for captures in matches["local"]:
        node = captures["local"][0]
        if (name := text_of(node)) in language.self_names or name in language.class_names:
            continue
        scope = scopes.at(captures.get("within", [node])[0].start_byte)
        if outer and (name, scope) in outer:
            continue
        start, end = scope.visible
        if not language.locals_are_hoisted:
            # Not in its own value, where the name still means an earlier one.
            last = (captures.get("value") or captures.get("collection") or [node])[0]
            start = max(start, last.end_byte, node.end_byte)
        values, is_declared = values_of(language, captures)
        if held and not is_declared and node.start_byte in held:
            values = tuple(Written(each, node.start_byte) for each in held[node.start_byte])
        bindings[name].append(Binding((start, end), values, is_declared))
    for captures in matches["local.type"]:
        node = captures["local.type"][0]
        bounds = tuple(
            Written(language.expression(n), n.start_byte) for n in captures.get("type", ())
        )
        if language.has_type_variables:
            step = "." + Compound.VARIABLE.of(text_of(node))
            bounds = bounds or (Written(UNKNOWN, node.start_byte),)
            bounds = tuple(Written(each.expression + step, each.offset) for each in bounds)
        bindings[text_of(node)].append(Binding(scopes.at(node.start_byte).span, bounds))
    for each in implied:
        if each.name:  # its value is looked up just outside, where the name may mean another
            start, end = each.node.byte_range
            values = tuple(Written(value, start) for value in each.values)
            bindings[each.name].append(Binding((start + 1, end), values))
    for captures in matches["scope.object"]:
        body = captures["scope.object"][0].byte_range
        bindings[language.self_names[0]].append(Binding(body, *values_of(language, captures)))
    return bindings


def _attributes(language: Language, matches: list[Captures], scopes: Scopes) -> list[Attribute]:
    attributes = []
    for captures in matches:
        receiver = captures.get("receiver")
        if not receiver or text_of(receiver[0]) in language.self_names + language.class_names:
            node = captures["attribute"][0]
            owner = scopes.at(node.start_byte, "class")
            attributes.append(Attribute(node, Binding(owner.span, *values_of(language, captures))))
    return attributes


def _stores(implied: list[Implied], dull: set[str]) -> list[Store]:
    return [
        Store(name, each.node.start_byte, each.holder)
        for each in implied
        if each.holder and each.holder not in dull
        for name in each.values
        if name not in dull
    ]


def _dull_uses(language: Language, outline: Outline, bindings: Iterable[str]) -> set[str]:
    """Bare locals and built-ins, which are most uses and lead nowhere."""
    names = {*bindings, *language.self_names, *language.class_names, *language.builtins}
    names.difference_update([symbol.name.rpartition(".")[2] for symbol in outline.symbols])
    return names.difference([each.alias for each in outline.imports])


def _uses(language: Language, source: bytes, nodes: list[Node], dull: set[str]) -> list[Use]:
    uses = []
    known: dict[bytes, str] = {}  # by their text, since most uses repeat an earlier one
    for node in nodes:
        start, end = node.byte_range
        text = source[start:end] if end - start < _LONGEST_REPEATED_USE else b""
        if (expression := known.get(text)) is None:
            expression = language.expression(node)
            if text and not language.links_look_around:
                known[text] = expression
        if expression not in dull and expression[0] != LITERAL:
            uses.append(Use(expression, start, node.start_point[0] + 1))
    return uses
