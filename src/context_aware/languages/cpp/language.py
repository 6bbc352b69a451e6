from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.c.declarators import (
    declared_name,
    function_declarator,
    parameters,
    unqualified,
)
from context_aware.languages.c.language import LINKS, C
from context_aware.languages.core.language import (
    Extraction,
    Implied,
    Module,
    Tree,
    step_link,
    text_of,
    words,
)
from context_aware.languages.cpp import constructions, namespaces
from context_aware.languages.cpp.constructions import argument_count
from context_aware.languages.cpp.gaps import without_fillers
from context_aware.model.facts import (
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    MANY,
    UNKNOWN,
    Import,
    NamespaceBlocks,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_MANY_ARGUMENTS = 255
_is_test = re.compile(rb"[A-Z_]*(?:TEST|BENCHMARK)[A-Z_]* \w+::\w+\(\)").match  # once it is mended
_is_deleted = re.compile(rb"=\s*delete\s*;$").search
_POINTERS = words("unique_ptr shared_ptr optional reference_wrapper")
_CONTAINERS = words("vector array deque list set unordered_set span queue stack initializer_list")
_MAKERS = words("make_unique make_shared")
_CASTS = words("static_cast dynamic_cast reinterpret_cast const_cast")
_OUTSIDE_NAMESPACES = words("std boost")
# What no header of C has at the start of a line.
_CPP_ONLY = re.compile(
    r"\n[ \t]*+(?:namespace\b[\w: ]*+\s*+[{(]|template ?<|class \w[\w ]*+(?:[:;{]|\s*+\{)"
    r"|(?:public|protected|private):|using \w|#include <[a-z_]+>"
    r"|(?:virtual|constexpr|explicit|enum class) \w|(?:const )?std::|~\w++\(\)"
    r"|[A-Z]++_BEGIN_NAMESPACE"
    r"|struct (\w++) ?(?::|\{[^}]{0,400}?\s\1\())"  # with a base or a constructor
)


def _first_template_argument(node: Node) -> Node | None:
    while node.type == "qualified_identifier" and (inner := node.child_by_field_name("name")):
        node = inner
    arguments = node.child_by_field_name("arguments")
    return arguments.named_child(0) if arguments and arguments.named_child_count else None


def _plain_name(name: Node | None) -> str:
    if name is not None and name.type == "dependent_name":  # `a.template b<T>`
        name = name.named_children[-1]
    return (text_of(unqualified(name)) if name else "").replace(".", "") or UNKNOWN


def _path(node: Node) -> list[str]:
    """The names of `a::b<T>::c`."""
    names = []
    while node.type == "qualified_identifier" and (inner := node.child_by_field_name("name")):
        if scope := node.child_by_field_name("scope"):
            names.append(UNKNOWN if scope.type == "decltype" else _plain_name(scope))
        node = inner
    return [*names, _plain_name(node)]


def _qualified(node: Node) -> tuple[str, Node | None]:
    root = [namespaces.ROOT] if node.children[0].type == "::" else []
    return ".".join(root + _path(node)), None


def _call(node: Node) -> tuple[str, Node | None]:
    function = node.children[0]
    count = argument_count(node.child_by_field_name("arguments"))
    if function.type != "field_expression" and (made := _first_template_argument(function)):
        if (name := _plain_name(function)) in _MAKERS:
            return f"{CONSTRUCT}{count}}}", made
        if name in _CASTS:
            return INSTANCE, made
    return f"({count})", function


def _construction(node: Node) -> tuple[str, Node | None]:
    arguments = node.child_by_field_name("arguments") or node.child_by_field_name("value")
    return f"{CONSTRUCT}{argument_count(arguments)}}}", node.child_by_field_name("type")


_LINKS: dict[str, Link] = {
    **LINKS,
    "call_expression": _call,
    "new_expression": _construction,
    "compound_literal_expression": _construction,
    "field_expression": lambda node: (
        _plain_name(node.child_by_field_name("field")),
        node.child_by_field_name("argument"),
    ),
    "qualified_identifier": _qualified,
    "subscript_expression": step_link(ELEMENT, "argument"),
    "dependent_type": step_link(""),
    **dict.fromkeys(
        words("template_type template_function class_specifier"), step_link("", "name")
    ),
}


_CUDA_QUALIFIER = (
    r"\b__(?:global|device|host|shared|constant|managed|forceinline|restrict)__\b"
    r"|\b__launch_bounds__\([^()\n]*\)"
)
_CUDA_LAUNCH = r"<<<((?:(?!<<<|>>>)[^;])*+)>>>(\s*+)\("


def _as_call(launch: re.Match[str]) -> str:
    """It keeps its number of arguments, as its configuration joins the first."""
    is_empty = launch.string.startswith(")", launch.end())
    return f"({launch[2]})[{launch[1]}].at(" if is_empty else f"(({launch[1]}) + {launch[2]}"


class Cpp(C):
    """Namespaces are not part of a name: they are reopened at will, often by a macro."""

    name = "cpp"
    constructor_format = "{}"
    dotted_types = words("identifier type_identifier field_identifier this")
    links = _LINKS
    wrappers = words("template_declaration friend_declaration")
    function_values = words("lambda_expression")
    self_names = ("this",)
    is_resolved = True
    has_included_names = True
    has_rooted_paths = True
    has_detached_members = True
    members_in_scope = True
    has_overloads = True
    checks_calls = True
    element_methods = words("at front back top")
    identity_methods = words("get release value")
    library_methods = words(
        "at back begin c_str clear count data emplace_back empty end erase find front get insert"
        " length push_back reserve reset resize size str substr swap"
    )

    def claims(self, path: str, text: str) -> bool:
        return not path.lower().endswith(".h") or bool(_CPP_ONLY.search(f"\n{text}"))

    def read(self, path: str, text: str) -> Extraction | None:
        """CUDA is C++ without its qualifiers, and with a launch as a plain call."""
        if not path.lower().endswith((".cu", ".cuh")):
            return None
        from context_aware.languages.core.extractor import extract_code

        text = re.sub(_CUDA_QUALIFIER, "", text)
        return extract_code(self, path, re.sub(_CUDA_LAUNCH, _as_call, text))

    def queries(self, path: str) -> tuple[str, ...]:
        return ("c/c", "cpp/cpp")

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type == "placeholder_type_specifier":
            return self._trailing_type(declared_type)
        if declared_type.type == "type_descriptor":
            declared_type = declared_type.child_by_field_name("type") or declared_type
        if held := _first_template_argument(declared_type):
            if (name := _plain_name(declared_type)) in _POINTERS:
                return super().instances(held)
            if name in _CONTAINERS:
                return [f"{each}.{MANY}" for each in super().instances(held)]
        return super().instances(declared_type)

    def _trailing_type(self, auto: Node) -> list[str]:
        declarator = auto.next_named_sibling
        is_function = declarator is not None and declarator.type == "function_declarator"
        for part in declarator.named_children if declarator and is_function else ():
            if part.type == "trailing_return_type":
                return self.instances(part.named_children[-1])
        return []

    def implied(self, node: Node) -> Iterable[Implied]:
        if node.type == "declaration":
            return constructions.of_variables(self, node)
        if node.type == "parameter_declaration":
            return constructions.of_argument(self, node)
        if node.type == "field_initializer":
            return constructions.of_base(self, node)
        return super().implied(node)

    def imports(self, statement: Node) -> Iterator[Import]:
        is_include = statement.type == "preproc_include"
        return super().imports(statement) if is_include else namespaces.imports_of(statement)

    def namespaces(self, nodes: list[Node]) -> NamespaceBlocks:
        return namespaces.blocks_of(nodes)

    def hides_namespace(self, path: str, tree: Tree) -> bool:
        return tree.remember(namespaces.has_opening_macro, path)

    def name_of(self, name: Node) -> str:
        last = unqualified(declared_name(name))
        if last.type == "operator_cast":
            return " ".join(text_of(last).partition("(")[0].split())
        return re.sub(r"\b (?=\W)|(?<=\W) ", "", " ".join(text_of(last).split()))

    def owner(self, node: Node) -> str | None:
        if node.type != "qualified_identifier" and super().owner(node) is None:
            return None
        name = declared_name(node.child_by_field_name("name") or node)
        return ".".join(_path(node if node.type == "qualified_identifier" else name)[:-1])

    def header(self, definition: Node, name: Node | None, written: str) -> str:
        return super().header(definition, name, without_fillers(written))

    def bases(self, definition: Node) -> list[str]:
        return [
            self.expression(base)
            for clause in definition.named_children
            if clause.type == "base_class_clause"
            for base in clause.named_children
            if base.type in ("type_identifier", "template_type", "qualified_identifier")
        ]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        declarator = definition.child_by_field_name("declarator")
        if declarator is None or function_declarator(declarator) is None:
            return None
        text = definition.text or b""
        if _is_deleted(text[-12:]) or _is_test(text):
            return _MANY_ARGUMENTS, 0  # no call fits
        kinds = [each.type for each in parameters(definition)]
        is_open = "..." in kinds or "variadic_parameter_declaration" in kinds
        # Outside its class, a method does not repeat its defaults.
        is_detached = declared_name(declarator).type == "qualified_identifier"
        fewest = 0 if is_detached else kinds.count("parameter_declaration")
        return fewest, _MANY_ARGUMENTS if is_open else len(kinds)

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        if name.startswith(namespaces.ROOT):
            name = name.removeprefix(namespaces.ROOT)
        elif not name.isidentifier():
            return super().find_module(name, importer, tree)
        elif name not in tree.remember(namespaces.qualifiers_in, importer):
            return None
        # A qualifier that is no class is a namespace.
        return None if name.partition(".")[0] in _OUTSIDE_NAMESPACES else Module(package=name)
