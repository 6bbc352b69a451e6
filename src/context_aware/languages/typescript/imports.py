"""Reads `import`, `export`, `require` and `module.exports`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, text_of
from context_aware.languages.typescript.patterns import unpacked
from context_aware.languages.typescript.syntax import (
    FUNCTIONS,
    arguments_of,
    bare,
    callee_name,
    entries,
    is_plain_name,
    loaded_module,
    parts,
    returned,
    unquoted,
)
from context_aware.languages.typescript.values import WRAPPERS, Values
from context_aware.model.facts import (
    DEFAULT_EXPORT,
    EXPORTED,
    UNKNOWN,
    WHOLE_MODULE,
    WILDCARD,
    Import,
    Written,
    unspellable,
)

if TYPE_CHECKING:
    from tree_sitter import Node


_LAZY_LOADERS = ("lazy", "dynamic", "defineAsyncComponent", "loadable")
_MOST_WRAPPERS = 8
_LITERALS = ("string", "number", "array", "true", "false", "template_string")


def imports_of(language: Language, node: Node) -> Iterator[Import]:
    match node.type:
        case "import_statement":
            yield from _import(node)
        case "export_statement":
            yield from _export(language, node)
        case "variable_declarator":
            found = list(_loading_declarator(node))
            yield from found
            statement = node.parent and node.parent.parent
            if statement and statement.type == "export_statement":
                yield from (Import(EXPORTED + e.alias, e.module, e.member) for e in found)
        case "assignment_expression":
            yield from _assignment(language, node)
        case "call_expression" if source := loaded_module(node):
            parent = node.parent
            parent = parent.parent if parent and parent.type == "await_expression" else parent
            if not (parent and parent.type == "variable_declarator" and _binds_plainly(parent)):
                yield Import(unspellable(source), source)
        case "call_expression":
            yield from _exporting_call(language, node)


def _specifiers(clause: Node) -> Iterator[tuple[str, str]]:
    """The alias and the name of each `name as alias`."""
    for each in clause.named_children:
        if name := unquoted(each.child_by_field_name("name")):
            yield unquoted(each.child_by_field_name("alias")) or name, name


def _import(statement: Node) -> Iterator[Import]:
    source = unquoted(statement.child_by_field_name("source"))
    clause = next((c for c in statement.named_children if c.type.endswith("_clause")), None)
    if clause is None:
        yield Import("", source)
    elif clause.type == "import_require_clause":
        yield Import(text_of(clause.child(0)), unquoted(clause.child_by_field_name("source")))
    else:
        for part in clause.named_children:
            if part.type == "identifier":
                yield Import(text_of(part), source, DEFAULT_EXPORT)
            elif part.type == "namespace_import":
                yield Import(text_of(part.children[-1]), source)
            else:
                yield from (Import(alias, source, name) for alias, name in _specifiers(part))


def _export(language: Language, statement: Node) -> Iterator[Import]:
    source = unquoted(statement.child_by_field_name("source"))
    kinds = {child.type: child for child in statement.children}
    declaration = statement.child_by_field_name("declaration")
    if "export_clause" in kinds:
        for alias, name in _specifiers(kinds["export_clause"]):
            yield Import(EXPORTED + alias, source, name)
    elif "namespace_export" in kinds:
        yield Import(EXPORTED + unquoted(kinds["namespace_export"].children[-1]), source)
    elif source:
        yield Import(EXPORTED + WILDCARD, source)
    elif "default" in kinds or "=" in kinds:
        alias = DEFAULT_EXPORT if "default" in kinds else WHOLE_MODULE
        if declaration is None:
            yield from _exported(language, alias, parts(statement)[-1])
        elif (named := declaration.child_by_field_name("name")) is not None:
            yield Import(EXPORTED + alias, "", text_of(named))
    elif declaration is not None and declaration.type.startswith(("lexical", "variable")):
        for declarator in parts(declaration):
            if declarator.child_count and declarator.children[0].type.endswith("_pattern"):
                for node, values, *_ in unpacked(declarator.children[0], [UNKNOWN]):
                    if values:
                        yield Import(EXPORTED + text_of(node), "", text_of(node))


def _exported(language: Language, alias: str, value: Node) -> Iterator[Import]:
    """An export of any expression."""
    while value.type == "assignment_expression":
        value = value.children[-1]
    inner, is_certain = _unwrapped(value)
    if loaded := _loaded(inner):
        yield Import(EXPORTED + alias, *loaded)
    elif is_certain and inner.type in ("identifier", "shorthand_property_identifier"):
        yield Import(EXPORTED + alias, "", text_of(inner))
    else:
        values = Values(language).of(inner) + ([] if is_certain else [UNKNOWN])
        # The member tells a search for the users of a name that this export may be that name.
        name = inner.child_by_field_name("name") or inner.child_by_field_name("property")
        member = text_of(inner if inner.type == "identifier" else name)
        written = tuple(Written(each, inner.start_byte) for each in values or [UNKNOWN])
        yield Import(EXPORTED + alias, "", member, values=written)


def _unwrapped(value: Node) -> tuple[Node, bool]:
    """The X of `memo(X)` or `connect(a)(X)`, and whether the result surely stands in for it."""
    node, is_certain = bare(value), True
    for _ in range(_MOST_WRAPPERS):
        if node.type != "call_expression" or loaded_module(node):
            break
        name, arguments = callee_name(node), arguments_of(node)
        is_known = name in WRAPPERS or re.fullmatch(r"with[A-Z]\w*|connect|styled", name)
        if not arguments or not (is_known or len(arguments) == 1):
            break
        node, is_certain = bare(arguments[0]), is_certain and bool(is_known)
    if is_certain or node.type == "identifier" or node.type in FUNCTIONS:
        return node, is_certain
    return bare(value), True


def _loaded(value: Node) -> tuple[str, str] | None:
    """The module and the member of `require("a").b`, `await import("a")` or a lazy component."""
    names: list[str] = []
    value = bare(value)
    while value.type == "member_expression":
        names.insert(0, text_of(value.child_by_field_name("property")))
        value = bare(value.children[0])
    if source := loaded_module(value):
        return source, ".".join(names)
    if names or value.type != "call_expression" or not (arguments := arguments_of(value)):
        return None
    if callee_name(value).startswith(("__importDefault", "__importStar", "_interopRequire")):
        return (source, "") if (source := loaded_module(arguments[0])) else None
    if callee_name(value) in _LAZY_LOADERS and (results := returned(arguments[0])):
        return _lazy(bare(results[0]))
    return None


def _lazy(promise: Node) -> tuple[str, str] | None:
    """`import("a")`, perhaps with `.then((m) => ({ default: m.B }))` or `.then((m) => m.B)`."""
    if source := loaded_module(promise):
        return source, DEFAULT_EXPORT
    if promise.type != "call_expression" or callee_name(promise) != "then":
        return None
    source = loaded_module(promise.children[0].child(0) or promise)
    for result in (bare(each) for picker in arguments_of(promise)[:1] for each in returned(picker)):
        picked = dict(entries(result)).get(DEFAULT_EXPORT, result)
        if source and picked.type == "member_expression":
            return source, text_of(picked.child_by_field_name("property"))
    return None


def _binds_plainly(declarator: Node) -> bool:
    """True if its names can be imports: there is no nested pattern, default or rest."""
    target = declarator.children[0]
    if target.type != "object_pattern":
        return target.type == "identifier"
    aliases = (text_of(each.child_by_field_name("value") or each) for each in parts(target))
    return all(map(is_plain_name, aliases))


def _loading_declarator(declarator: Node) -> Iterator[Import]:
    loaded = _loaded(declarator.children[-1])
    if not loaded or not _binds_plainly(declarator):
        return
    (source, member), target = loaded, declarator.children[0]
    if target.type == "identifier":
        yield Import(text_of(target), source, member)
    for each in parts(target):
        name = unquoted(each.child_by_field_name("key") or each)
        alias = text_of(each.child_by_field_name("value") or each)
        yield Import(alias, source, f"{member}.{name}".lstrip("."))


def _assignment(language: Language, assignment: Node) -> Iterator[Import]:
    target = re.fullmatch(
        r"""(?:module\.)?exports(?:\.([\w$]+)|\[["']([\w$]+)["']\])?""",
        text_of(assignment.child(0)),
    )
    value, parent = assignment.children[-1], assignment.parent
    if target is None or text_of(value) == "void 0":
        return
    name = target[1] or target[2]
    outer = text_of(parent.child(0)) if parent and parent.type == "assignment_expression" else ""
    if not name and outer.removeprefix("module.") == "exports":
        return  # the outer one of `exports = module.exports = a` says it all
    while parent and parent.type == "assignment_expression":
        parent = parent.parent
    while value.type == "assignment_expression":
        value = value.children[-1]
    if parent and parent.type == "variable_declarator":  # var app = module.exports = {}
        yield Import(EXPORTED + (name or WHOLE_MODULE), "", text_of(parent.child(0)))
    elif name:
        # The query makes a variable of these values, and that variable is the export.
        if value.type not in ("call_expression", "new_expression", *_LITERALS) or _loaded(value):
            yield from _exported(language, name, value)
    elif (inner := _unwrapped(value)[0]).type == "object":
        yield from _exported_entries(language, inner)
    else:
        yield from _exported(language, WHOLE_MODULE, value)


def _exported_entries(language: Language, literal: Node) -> Iterator[Import]:
    for key, value in entries(literal):
        yield from _exported(language, WILDCARD if key == "..." else key, value)


def _exporting_call(language: Language, call: Node) -> Iterator[Import]:
    """`Object.assign(exports, ...)` and what compilers write for `export`."""
    name, arguments = callee_name(call), arguments_of(call)
    if name == "__exportStar":
        yield from _exported(language, WILDCARD, arguments[0])
    elif name == "assign":
        for each in arguments[1:]:
            is_literal = each.type == "object"
            yield from (
                _exported_entries(language, each)
                if is_literal
                else _exported(language, WILDCARD, each)
            )
    elif (
        name == "defineProperty" and len(arguments) == 3 and unquoted(arguments[1]) != "__esModule"
    ):
        described = dict(entries(arguments[2]))
        values = returned(described["get"]) if "get" in described else [described.get("value")]
        for value in filter(None, values):
            yield from _exported(language, unquoted(arguments[1]), value)
