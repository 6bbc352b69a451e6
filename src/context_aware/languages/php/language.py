from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Implied,
    Language,
    Module,
    Tree,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.languages.php import imports as php_imports
from context_aware.languages.php import libraries, named, phpdoc
from context_aware.model.facts import (
    COMPOUND,
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    LITERAL,
    UNKNOWN,
    Compound,
    Import,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link


def _member(node: Node) -> tuple[str, Node | None]:
    name = node.child_by_field_name("name")
    if name is None or name.type != "name":
        return UNKNOWN, None  # `$a->$b`
    return text_of(name), node.child(0)


def _method_call(node: Node) -> tuple[str, Node | None]:
    name, receiver = _member(node)
    return (f"{name}.{_call(node, name)}" if receiver else name), receiver


def _function_call(node: Node) -> tuple[str, Node | None]:
    function = node.children[0]
    return _call(node, text_of(function) if function.type == "name" else ""), function


def _call(node: Node, name: str) -> str:
    if name not in libraries.MAKERS:
        return "()"
    written = text_of(libraries.class_made_by(node, name)).removesuffix("::class")
    if not written.replace("\\", "").isidentifier():
        return "()"
    steps = php_imports.steps_of(written, node) if "\\" in written else written
    return "()." + Compound.IF_LIBRARY.of(f"{steps}.{INSTANCE}")


def _static_member(node: Node) -> tuple[str, Node | None]:
    name = text_of(node.children[-1]).removeprefix("$")
    if not name.isidentifier():
        return UNKNOWN, None
    return ("" if name == "class" else name), node.child(0)


_LINKS: dict[str, Link] = {
    **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), _member),
    **dict.fromkeys(
        ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"),
        _method_call,
    ),
    **dict.fromkeys(
        ("scoped_property_access_expression", "class_constant_access_expression"), _static_member
    ),
    **dict.fromkeys(
        ("qualified_name", "relative_name"),
        lambda node: (php_imports.steps_of(text_of(node), node), None),
    ),
    **dict.fromkeys(("named_type", "parenthesized_expression", "clone_expression"), step_link("")),
    **dict.fromkeys(
        ("integer", "float", "boolean", "array_creation_expression"),
        root_link(LITERAL),
    ),
    **dict.fromkeys(("string", "encapsed_string"), named.link),
    "namespace_name": lambda node: (text_of(node).replace("\\", "."), None),
    "function_call_expression": _function_call,
    "object_creation_expression": step_link(CONSTRUCT + "}"),
    "subscript_expression": step_link(ELEMENT),
    "assignment_expression": step_link("", "right"),
}
_COMPOUND_TYPES = words("optional_type union_type intersection_type type_list")
_STANDARD = words(
    """
    array_filter array_key_exists array_keys array_map array_merge array_values count define
    defined empty explode implode in_array is_array is_callable is_int is_string isset json_decode
    json_encode preg_match preg_replace sprintf str_replace strlen strpos strtolower substr trim
    """
)


class Php(Language):
    name = "php"
    constructor_format = "__construct"
    doc_format = "/** {} */"
    dotted_types = frozenset({"name", "variable_name", "relative_scope"})
    links = _LINKS
    function_values = frozenset({"anonymous_function", "arrow_function"})
    builtins = _STANDARD
    self_names = ("$this",)
    class_names = ("self", "static")
    super_names = ("parent",)
    universal_methods = words("cases from tryFrom")
    library_methods = words("get set count format getMessage getCode __toString")
    element_methods = libraries.ELEMENT_METHODS
    collection_methods = libraries.COLLECTION_METHODS
    fluent_methods = libraries.FLUENT
    is_resolved = True
    has_type_variables = True
    has_packages = True
    has_rooted_paths = True
    sets_attributes = True
    methods_have_own_names = True
    locals_are_hoisted = True

    def claims(self, path: str, text: str) -> bool:
        """Drupal's suffixes have other uses too."""
        return path.lower().endswith(".php") or "<?php" in text or "<?=" in text

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_php", "language_php"

    def alternatives(self, value: Node) -> list[Node]:
        options = [value]
        is_default = text_of(value.child_by_field_name("operator")) == "??"
        if is_default or value.type == "conditional_expression":
            options = value.named_children[-2:]
        return [each for each in options if each.type != "null"]

    def instances(self, declared_type: Node) -> list[str]:
        """The query gives the name of what is declared, since its type may be in a comment."""
        written, documented = _declaration(declared_type)
        options = [written] if written else []
        if written and written.type in _COMPOUND_TYPES:
            options = written.named_children
        names = [each for each in map(self.expression, options) if each != UNKNOWN]
        declared = [phpdoc.RECEIVER if n == "static" else f"{n}.{INSTANCE}" for n in names]
        # Only a comment can give type arguments, or say that `self` is the receiver.
        is_richer = any(COMPOUND in each for each in documented)
        found = documented if is_richer else declared or documented
        return [e for e in found if not e.removesuffix(".!").endswith(libraries.MOCK_TYPES)]

    def implied(self, node: Node) -> Iterable[Implied]:
        return () if _is_facade(node) else phpdoc.magic_members(node)

    def type_parameters(self, definition: Node) -> list[str]:
        return list(phpdoc.templates_in(definition.prev_sibling))

    def imports(self, statement: Node) -> Iterable[Import]:
        return php_imports.imports_of(statement)

    def bases(self, definition: Node) -> list[str]:
        """Traits first, since their methods override inherited ones."""
        body, comment = definition.child_by_field_name("body"), definition.prev_sibling
        tags = [*phpdoc.tags_in(comment, "extends"), *phpdoc.tags_in(comment, "implements")]
        generic = {each.partition("." + COMPOUND)[0]: each for _, types in tags for each in types}
        bases = [
            self.expression(base)
            for clause in [*(body.named_children if body else ()), *definition.named_children]
            if clause.type in ("use_declaration", "base_clause", "class_interface_clause")
            for base in clause.named_children
            if base.type.endswith("name")
        ]
        return [] if _is_facade(definition) else [generic.get(each, each) for each in bases]

    def decorators(self, definition: Node) -> list[Node]:
        listed = definition.child_by_field_name("attributes")
        return [each for each in listed.named_children if not each.is_extra] if listed else []

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        line, comment = super().doc(definition, definition)
        return ("" if line.startswith(("@", "{@")) else line), comment  # tags are no summary

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        return php_imports.find_module(name, importer, tree)

    def submodule(self, parent: Module, name: str, tree: Tree) -> Module | None:
        if parent.package is None:
            return None
        return self.find_module(f"{parent.package}\\{name}", "", tree)


def _is_facade(definition: Node) -> bool:
    """It passes calls on to an object that is chosen at run time, so they are not its base's."""
    bases = (text_of(each) for each in definition.children if each.type == "base_clause")
    return any(each.endswith((" Facade", "\\Facade")) for each in bases)


def _declaration(name: Node) -> tuple[Node | None, list[str]]:
    """The type in the code, and those that PHPDoc gives."""
    if name.type == "base_clause":
        return name.named_child(0), []
    node, variable = name.parent or name, text_of(name)
    if node.type == "enum_case":
        return None, [f"self.{INSTANCE}"]
    if name.type == "name":
        return node.child_by_field_name("return_type"), phpdoc.types_in(node.prev_sibling, "return")
    holder = node.parent or node
    if node.type.endswith("parameter"):
        documented = phpdoc.types_in((holder.parent or holder).prev_sibling, "param", variable)
        return node.child_by_field_name("type"), documented
    statement = node if node.type in ("foreach_statement", "catch_clause") else holder
    documented = phpdoc.types_in(statement.prev_sibling, "var", variable)
    return statement.child_by_field_name("type"), documented
