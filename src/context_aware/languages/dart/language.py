from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, Module, Tree, text_of, words
from context_aware.model.facts import (
    CONSTRUCT,
    ELEMENT,
    EXPORTED,
    INSTANCE,
    LITERAL,
    MANY,
    UNKNOWN,
    WILDCARD,
    Import,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_CORE = words(
    """
    ArgumentError DateTime Duration Exception Function Future FutureOr Iterable List Map Never
    Object Set StateError Stream String Uri bool double dynamic identical int num override print
    """
)
_SELECTORS = words(
    "selector unconditional_assignable_selector conditional_assignable_selector argument_part"
)
# An identifier in one of these is declared there, or is a later step of an expression.
_NAMING = words(
    """
    unconditional_assignable_selector conditional_assignable_selector cascade_selector label
    formal_parameter constructor_param super_formal_parameter class_definition mixin_declaration
    enum_declaration enum_constant extension_declaration extension_type_declaration combinator
    import_specification dotted_identifier_list new_expression const_object_expression
    type_parameter catch_parameters variable_pattern typed_identifier
    """
)
_VARIABLES = words(
    "initialized_identifier static_final_declaration initialized_variable_definition"
)
_PARTS_OF_TYPES = words("type_identifier type_arguments nullable_type .")
_MOST_STEPS = 60


def _steps(node: Node | None) -> list[str]:
    """Of the selectors that start at this node."""
    steps: list[str] = []
    while node is not None and len(steps) < _MOST_STEPS:
        if node.type in _SELECTORS or node.type == "cascade_selector":
            inner = (
                node.named_child(0) if node.type == "selector" and node.named_child_count else node
            )
            last = inner.named_children[-1] if inner and inner.named_child_count else None
            if last is not None and last.type == "index_selector":
                steps.append(ELEMENT)
            elif last is not None and last.type in ("identifier", "arguments"):
                steps.append(text_of(last) if last.type == "identifier" else "()")
        elif not node.is_extra:
            break
        node = node.next_sibling
    return steps


def _is_named_here(node: Node) -> bool:
    parent, before = node.parent, node.prev_sibling
    if parent is None or (before is not None and before.type == "."):
        return True
    if parent.type in _VARIABLES or parent.type == "for_loop_parts":
        is_first = before is None or parent.child_by_field_name("name") == node
        return is_first and node.type == "identifier"
    if node.type == "type_identifier":
        return parent.type.endswith("_expression") and parent.type.startswith(("new", "const"))
    return parent.type in _NAMING or parent.type.endswith("_signature")


class Dart(Language):
    name = "dart"
    doc_format = "/// {}"
    doc_marks = ("///", "/**")
    builtins = _CORE
    has_loose_bodies = True
    members_in_scope = True
    has_detached_members = True
    has_extensions = True
    element_methods = words("elementAt firstWhere lastWhere singleWhere removeAt removeLast")
    collection_methods = words("where toList toSet skip take")
    universal_methods = words("toString hashCode runtimeType noSuchMethod")
    library_methods = (
        universal_methods
        | collection_methods
        | words("add addAll call clear close contains forEach join listen map remove then")
    )

    def expression(self, node: Node | None) -> str:
        if node is None or node.is_missing:
            return UNKNOWN
        if node.type in ("unary_expression", "await_expression") and node.named_child_count:
            return self.expression(node.named_child(0))
        if node.type == "cascade_section":
            return ".".join([self._cascaded(node), *_steps(node.child(1))])
        if node.type in ("new_expression", "const_object_expression"):
            names = [text_of(each) for each in node.children if each.type.endswith("identifier")]
            return ".".join([*(names or [UNKNOWN]), CONSTRUCT + "}", *_steps(node.next_sibling)])
        if not node.type.startswith(("identifier", "type_identifier", "this", "super")):
            return LITERAL if node.type.endswith("literal") else UNKNOWN
        if _is_named_here(node) or (node.type == "super" and not _steps(node.next_sibling)):
            return LITERAL
        steps, following = [text_of(node)], node.next_sibling
        if node.type == "type_identifier" and following is not None and following.type == ".":
            steps.append(text_of(following.next_sibling))  # `prefix.Type`
        return ".".join([*steps, *_steps(following)])

    def _cascaded(self, section: Node) -> str:
        """What `..member` is applied to."""
        before = section.prev_sibling
        for _ in range(_MOST_STEPS):
            if before is None or not (
                before.type in (*_SELECTORS, section.type) or before.is_extra
            ):
                break
            before = before.prev_sibling
        return UNKNOWN if before is None or before.type == section.type else self.expression(before)

    def instances(self, declared_type: Node) -> list[str]:
        """The query gives the name that is declared: its type is a run of nodes before it."""
        name, parent = declared_type, declared_type.parent
        if parent is None:
            return []
        if parent.type.endswith("constructor_signature"):
            return [
                f"{text_of(next(n for n in parent.children if n.type == name.type))}.{INSTANCE}"
            ]
        is_listed = parent.type in ("initialized_identifier", "static_final_declaration")
        before = (parent.parent or parent).prev_sibling if is_listed else name.prev_sibling
        before = before.prev_sibling if before is not None and before.type == "get" else before
        parts: list[Node] = []
        while before is not None and before.type in _PARTS_OF_TYPES:
            parts.insert(0, before)
            before = before.prev_sibling
        sign = name.next_sibling
        if not parts and sign is not None and sign.type == "=":
            return [self.expression(sign.next_sibling)]
        return _instances("".join(map(text_of, parts))[:200])

    def name_of(self, name: Node) -> str:
        return text_of(name) + text_of(name.next_sibling) * (name.type == "operator")

    def imports(self, statement: Node) -> Iterator[Import]:
        written = text_of(statement)
        if not (found := re.search(r"""['"]([^'"]+)['"]""", written)):
            return
        prefix = EXPORTED * (statement.type == "library_export")
        if renamed := re.search(r"\bas\s+(\w+)", written[found.end() :]):
            yield Import(renamed[1], found[1])
        elif shown := re.search(r"\bshow\s+([\w$]+(?:\s*,\s*[\w$]+)*)", written[found.end() :]):
            yield from (Import(prefix + n, found[1], n) for n in re.findall(r"[\w$]+", shown[1]))
        else:
            yield Import(prefix + WILDCARD, found[1])

    def bases(self, definition: Node) -> list[str]:
        """Mixins first, since their members override inherited ones."""
        clauses = [
            n for n in definition.children if n.type in ("superclass", "interfaces", "mixins")
        ]
        mixins = [n for clause in clauses for n in clause.children if n.type == "mixins"]
        holders = [*mixins, *clauses, *[definition] * (definition.type == "mixin_declaration")]
        names = (n for holder in holders for n in holder.children if n.type == "type_identifier")
        return [each for each in map(self.expression, names) if each != LITERAL]

    def parameter_types(self, definition: Node) -> list[str]:
        """Only a getter and its setter share a name."""
        return []

    def decorators(self, definition: Node) -> list[Node]:
        found = [each for each in definition.children if each.type == "annotation"]
        before = _statement(definition).prev_sibling
        while before is not None and before.type == "annotation":
            found.insert(0, before)
            before = before.prev_sibling
        return found

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        return super().doc(definition, _statement(first))

    def header(self, definition: Node, name: Node | None, written: str) -> str:
        if definition.type not in _VARIABLES or not (listed := definition.parent):
            return written
        if len(written) > 80 or re.search(r"=>|\) *(async )?\{", written):
            written = f"{text_of(name)} = ..."
        start, holder = _statement(definition), listed.parent or listed
        ends = (start.start_byte - holder.start_byte, listed.start_byte - holder.start_byte)
        modifiers = [start] if holder.type == "program" else []
        while modifiers and (after := modifiers[-1].next_sibling) and after != listed:
            modifiers.append(after)
        head = " ".join(map(text_of, modifiers)) or (holder.text or b"")[ends[0] : ends[1]].decode()
        return " ".join([*head.replace(" <", "<").replace(" ?", "?").split(), written])

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        if name.startswith("package:"):
            package, _, inner = name.removeprefix("package:").partition("/")
            folder = tree.remember(_packages).get(package)
            path = posixpath.join(folder, "lib", inner) if folder is not None else ""
        else:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        return Module(path) if tree.has_file(path) else None


def _statement(definition: Node) -> Node:
    """Where a variable's declaration starts, with its type and modifiers."""
    listed = definition.parent
    if definition.type not in _VARIABLES or listed is None or listed.parent is None:
        return definition
    if listed.parent.type != "program":
        return listed.parent
    while (before := listed.prev_sibling) and before.end_point[0] == listed.start_point[0]:
        if before.type in (";", "annotation") or before.type.endswith(("body", "definition")):
            break
        listed = before
    return listed


def _instances(written: str) -> list[str]:
    name, _, arguments = written.rstrip("?").partition("<")
    inner = arguments.removesuffix(">").strip()
    if name in ("Future", "FutureOr"):
        return _instances(inner)
    if name in ("List", "Set", "Iterable", "Stream", "Map") and inner:
        held = _instances(inner.partition(",")[2].strip() if name == "Map" else inner)
        return [f"{each}.{MANY}" for each in held] or [LITERAL]
    is_name = name != "dynamic" and re.fullmatch(r"[\w$]+(\.[\w$]+)?", name)
    return [f"{name}.{INSTANCE}"] if is_name else []


def _packages(tree: Tree, _: str) -> dict[str, str]:
    """The folder of each package, by the name in its pubspec."""
    paths = sorted(tree.files_named("pubspec.yaml"), key=lambda path: -path.count("/"))
    names = ((re.search(r"""(?m)^name: *['"]?(\w+)""", tree.text(path)), path) for path in paths)
    return {found[1]: posixpath.dirname(path) for found, path in names if found}
