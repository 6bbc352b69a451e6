"""Reads `import`, `export`, `require` and `module.exports`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of
from context_aware.model.facts import DEFAULT_EXPORT, EXPORTED, WHOLE_MODULE, WILDCARD, Import

if TYPE_CHECKING:
    from tree_sitter import Node


def imports_of(statement: Node) -> Iterator[Import]:
    return _READERS[statement.type](statement)


def _unquoted(node: Node | None) -> str:
    return text_of(node).strip("'\"`")


def _specifiers(clause: Node) -> Iterator[tuple[str, str]]:
    """The alias and the name of each `name as alias`."""
    for each in clause.named_children:
        if name := _unquoted(each.child_by_field_name("name")):
            yield _unquoted(each.child_by_field_name("alias")) or name, name


def _import(statement: Node) -> Iterator[Import]:
    source = _unquoted(statement.child_by_field_name("source"))
    clause = next((c for c in statement.named_children if c.type.endswith("_clause")), None)
    if clause is None:
        yield Import("", source)
    elif clause.type == "import_require_clause":
        yield Import(text_of(clause.child(0)), _unquoted(clause.child_by_field_name("source")))
    else:
        for part in clause.named_children:
            if part.type == "identifier":
                yield Import(text_of(part), source, DEFAULT_EXPORT)
            elif part.type == "namespace_import":
                yield Import(text_of(part.children[-1]), source)
            else:
                yield from (Import(alias, source, name) for alias, name in _specifiers(part))


def _export(statement: Node) -> Iterator[Import]:
    source = _unquoted(statement.child_by_field_name("source"))
    parts = {child.type: child for child in statement.children}
    if "export_clause" in parts:
        for alias, name in _specifiers(parts["export_clause"]):
            yield Import(EXPORTED + alias, source, name)
    elif "namespace_export" in parts:
        yield Import(EXPORTED + _unquoted(parts["namespace_export"].children[-1]), source)
    elif source:
        yield Import(EXPORTED + WILDCARD, source)
    elif "default" in parts or "=" in parts:
        declaration = statement.child_by_field_name("declaration")
        named = declaration.child_by_field_name("name") if declaration else parts.get("identifier")
        if named is not None:
            alias = DEFAULT_EXPORT if "default" in parts else WHOLE_MODULE
            yield Import(EXPORTED + alias, "", text_of(named))


def _required(value: Node | None) -> tuple[str, str] | None:
    """The module and the member of `require("a")` or `require("a").b`."""
    member = ""
    if value is not None and value.type == "member_expression":
        member, value = text_of(value.child_by_field_name("property")), value.child(0)
    if value is None or value.type != "call_expression" or text_of(value.child(0)) != "require":
        return None
    arguments = value.children[-1].named_children
    return (
        (_unquoted(arguments[0]), member) if arguments and arguments[0].type == "string" else None
    )


def _require(declarator: Node) -> Iterator[Import]:
    if not (required := _required(declarator.child_by_field_name("value"))):
        return
    (source, member), target = required, declarator.children[0]
    if target.type == "identifier":
        yield Import(text_of(target), source, member)
    for each in target.named_children:
        name = text_of(each.child_by_field_name("key") or each)
        alias = text_of(each.child_by_field_name("value") or each)
        if alias.isidentifier():
            yield Import(alias, source, f"{member}.{name}".lstrip("."))


def _assignment(assignment: Node) -> Iterator[Import]:
    target, value = text_of(assignment.child(0)).removeprefix("module."), assignment.children[-1]
    if target == "exports" and value.type == "object":
        pairs = [
            (c.child_by_field_name("key") or c, c.child_by_field_name("value") or c)
            for c in value.named_children
        ]
        named = [(_unquoted(key), each) for key, each in pairs]
    elif target == "exports":
        named = [(WHOLE_MODULE, value)]
    else:
        named = [(target.removeprefix("exports."), value)] if target.startswith("exports.") else []
    for alias, each in named:
        if required := _required(each):
            yield Import(EXPORTED + alias, *required)
        elif each.type in ("identifier", "shorthand_property_identifier"):
            yield Import(EXPORTED + alias, "", text_of(each))
        elif alias == WHOLE_MODULE and each.type in ("function_expression", "arrow_function"):
            yield Import(EXPORTED + alias, "", DEFAULT_EXPORT)


_READERS = {
    "import_statement": _import,
    "export_statement": _export,
    "variable_declarator": _require,
    "assignment_expression": _assignment,
}
