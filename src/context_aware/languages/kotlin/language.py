from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Accessor,
    Implied,
    Language,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.languages.java.language import Java
from context_aware.languages.kotlin import implicit
from context_aware.languages.kotlin import repairs as kotlin_repairs
from context_aware.languages.kotlin.newer import in_older_syntax
from context_aware.model.facts import (
    CALL,
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    MANY,
    UNKNOWN,
    WILDCARD,
    Compound,
    Import,
    Symbol,
    call_step,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_MANY_ARGUMENTS = 255
_LITERALS = words("string_literal number_literal float_literal")
_is_dotted = re.compile(rb"[\w.]+").fullmatch
_MAY_HAVE_A_GUARD = re.compile(rb" if (?:[^(]|.{0,300}(?:\n.{0,300})?->)").search
_COMPANION = "Companion"


def _children(node: Node, kind: str) -> list[Node]:
    return [each for each in node.children if each.type == kind]


def _grandchildren(node: Node, kind: str) -> list[Node]:
    return [each for part in _children(node, kind) for each in part.named_children]


def _argument_count(call: Node) -> int:
    listed = sum(not each.is_extra for each in _grandchildren(call, "value_arguments"))
    return listed + len(_children(call, "annotated_lambda"))


def _call(node: Node) -> tuple[str, Node | None]:
    callee, count = node.children[0], _argument_count(node)
    # The grammar takes `f(a) { }` for two calls.
    if callee.type == "call_expression" and not _children(node, "value_arguments"):
        return f"({_argument_count(callee) + count})", callee.child(0)
    return call_step(CALL, count, _literal_arguments(node, count)), callee


def _literal_arguments(call: Node, count: int) -> list[str]:
    """Only literals choose an overload, since a test of a variable's type changes that type."""
    listed = _grandchildren(call, "value_arguments")
    if len(listed) != count or any(each.child_count != 1 for each in listed):
        return []
    values = [each.children[0] for each in listed]
    types = [_LINKS[e.type](e)[0] if e.type in _LITERALS else UNKNOWN for e in values]
    return types if set(types) != {UNKNOWN} else []


def _member(node: Node) -> tuple[str, Node | None]:
    name = text_of(node.children[-1]).strip("`")
    return ("" if name in (_COMPANION, "class") else name), node.child(0)


def _identifier(node: Node) -> tuple[str, Node | None]:
    """A name in backticks; plain ones never get here."""
    return _plain(text_of(node)), None


def _plain(name: str) -> str:
    return name.strip("`")


def _dotted(node: Node) -> str:
    if _is_dotted(text := node.text or b"") and b"Companion" not in text and text != b"this":
        return text.decode()
    names = (_plain(text_of(each)) for each in _children(node, "identifier"))
    return ".".join(name for name in names if name != _COMPANION)


def _delegation(node: Node) -> tuple[str, Node | None]:
    keyword = "super" if _children(node, "super") else "this"
    return f"{keyword}.{CONSTRUCT}{_argument_count(node)}}}", None


_LINKS: dict[str, Link] = {
    **dict.fromkeys(("user_type", "qualified_identifier"), lambda node: (_dotted(node), None)),
    **dict.fromkeys(
        (
            "nullable_type",
            "parenthesized_type",
            "parenthesized_expression",
            "delegation_specifier",
            "explicit_delegation",
        ),
        step_link(""),
    ),
    "identifier": _identifier,
    "string_content": lambda node: (re.split(r"\W", text_of(node))[0] or UNKNOWN, None),  # "$name"
    **dict.fromkeys(
        ("string_literal", "multiline_string_literal"), root_link(f"String.{INSTANCE}")
    ),
    "number_literal": lambda node: (
        f"{'Long' if text_of(node)[-1] == 'L' else 'Int'}.{INSTANCE}",
        None,
    ),
    "float_literal": lambda node: (
        f"{'Float' if text_of(node)[-1] in 'fF' else 'Double'}.{INSTANCE}",
        None,
    ),
    "call_expression": _call,
    "navigation_expression": _member,
    "infix_expression": lambda node: (f"{text_of(node.child(1))}.(1)", node.child(0)),
    "callable_reference": lambda node: ("", node.children[-1]),
    "constructor_invocation": lambda node: (
        f"{CONSTRUCT}{_argument_count(node)}}}",
        node.child(0),
    ),
    "constructor_delegation_call": _delegation,
    "super_expression": lambda node: ("super", None),
    "this_expression": lambda node: (f"{_dotted(node)}.this".lstrip("."), None),
    "index_expression": step_link(ELEMENT),
    "as_expression": step_link(INSTANCE, "right"),
    "type_projection": lambda node: ("", node.children[-1]),
    # `a!!.b`, and `!a.b`, which the grammar reads as `(!a).b`.
    "unary_expression": step_link("", "argument"),
}

# Their last type argument is what they hold.
_CONTAINERS = words(
    """
    Array ArrayDeque ArrayList Collection HashSet Iterable Iterator Lazy List MutableCollection
    MutableList MutableSet Sequence Set
    """
)
_MAPS = words("HashMap Map MutableMap")
_OBSERVABLES = words(
    "Flow LiveData MutableLiveData MutableSharedFlow MutableState MutableStateFlow"
    " SharedFlow StateFlow"
)
_STANDARD = words(
    """
    Any Boolean ByteArray Char CharArray Int IntArray JvmField JvmName JvmOverloads JvmStatic
    Nothing Pair Suppress Throws Unit also apply arrayOf check checkNotNull emptyList emptyMap
    emptySet error false field lazy let listOf mapOf maxOf minOf mutableListOf mutableMapOf
    mutableSetOf null println repeat require requireNotNull run setOf to true until with
    """
)
# A whole number that is written out may be of any whole type.
_CONVERSIONS = {
    "Int": ("Long", "Short", "Byte", "Number"),
    **dict.fromkeys(("Byte", "Short", "Long", "Float", "Double"), ("Number",)),
    **dict.fromkeys(("Boolean", "Char"), ()),
    "String": ("CharSequence",),
}


class Kotlin(Language):
    name = "kotlin"
    family = "jvm"
    is_resolved = True
    constructor_format = "constructor"
    call_method = "invoke"
    subscript_method = "get"
    doc_format = "/** {} */"
    dotted_types = frozenset({"identifier"})
    links = _LINKS
    function_values = words("lambda_literal anonymous_function object_literal when_expression")
    body_signs = ("{",)
    builtins = Java.builtins | _STANDARD | _CONTAINERS | _MAPS
    conversions = _CONVERSIONS
    top_types = ("Any", "Enum", "Comparable")
    collection_types = _CONTAINERS | _MAPS | _OBSERVABLES
    element_methods = words(
        "get getValue getOrNull getOrPut first firstOrNull last lastOrNull single find next"
        " value current"
    )
    collection_methods = words(
        "filter sortedBy reversed toList toSet asSequence iterator asStateFlow asSharedFlow"
        " collectAsState collectAsStateWithLifecycle stateIn"
    )
    mapping_views = ("", "values", "")
    collection_fields = words("value current values")
    identity_methods = words("also apply copy takeIf takeUnless")
    universal_methods = Java.universal_methods | identity_methods | words("let run use")
    library_methods = (
        Java.library_methods
        | universal_methods
        | words("map filter forEach toList toInt toLong format compareTo")
    )
    has_packages = True
    has_rooted_paths = True
    has_detached_members = True
    has_extensions = True
    imports_extensions = True
    limits_access = True
    has_accessors = True  # for Java's calls
    checks_calls = True
    calls_objects = True
    locals_hide_members = True
    members_in_scope = True
    has_overloads = True
    inherits_constructors = False

    def prepare(self, source: bytes) -> bytes:
        return kotlin_repairs.prepared(source)

    def reparse(
        self, source: bytes, root: Node, parse: Callable[[bytes], Node]
    ) -> tuple[bytes, Node]:
        older = in_older_syntax(source) if root.has_error or _MAY_HAVE_A_GUARD(source) else source
        if older == source or (new_root := parse(older)).has_error > root.has_error:
            return source, root
        return older, new_root

    def mend(self, source: bytes) -> bytes:
        from context_aware.languages.kotlin.isolation import without_unreadable_statements

        return without_unreadable_statements(kotlin_repairs.without_keywords_as_names(source))

    def alternatives(self, value: Node) -> list[Node]:
        is_elvis = text_of(value.child_by_field_name("operator")) == "?:"
        return value.children[:1] if is_elvis else [value]

    def values(self, value: Node) -> list[str]:
        return implicit.values_of(self, value)

    def implied(self, node: Node) -> Iterator[Implied]:
        return implicit.in_lambda(self, node)

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type == "nullable_type":
            declared_type = declared_type.named_children[0]
        written = self.expression(declared_type)
        held = _grandchildren(declared_type, "type_arguments")
        element = f"{self.expression(held[-1])}.{INSTANCE}" if held else ""
        if element and written in _MAPS:  # a loop gives entries, each of which holds a `value`
            return [Compound.MAPPING.of(f"{element}.{MANY}", element)]
        if element and written in self.collection_types:
            inner = held[-1].children[-1] if held[-1].child_count else held[-1]
            elements = self.instances(inner) if inner.descendant_count < 30 else [element]
            return [f"{each}.{MANY}" for each in elements or [UNKNOWN]]
        return [] if written.startswith(UNKNOWN) else [f"{written}.{INSTANCE}"]

    def name_of(self, name: Node) -> str:
        return _plain(text_of(name))

    def imports(self, statement: Node) -> Iterator[Import]:
        for path in map(_dotted, _children(statement, "qualified_identifier")):
            top, _, member = path.partition(".")
            alias = WILDCARD if _children(statement, "*") else _dotted(statement)
            yield Import(alias or path.rpartition(".")[2], top, member)

    def bases(self, definition: Node) -> list[str]:
        listed = _grandchildren(definition, "delegation_specifiers")
        written = (self.expression(each) for each in listed if not each.is_extra)
        return [each.partition("." + CONSTRUCT)[0] for each in written]

    def parameter_types(self, definition: Node) -> list[str]:
        listed = _grandchildren(definition, "function_value_parameters")
        return [text_of(each.children[-1]) for each in listed if each.type == "parameter"]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        listed = _children(definition, "function_value_parameters")
        parts = [each for parameters in listed for each in parameters.children]
        count = sum(each.type == "parameter" for each in parts)
        required = count - sum(each.type == "=" for each in parts)
        if any(each.text == b"override" for each in _grandchildren(definition, "modifiers")):
            required = 0  # it has the defaults of the function that it overrides
        if any(each.type == "parameter_modifiers" and "vararg" in text_of(each) for each in parts):
            return required - 1, _MANY_ARGUMENTS
        return required, count

    def is_private(self, path: str, symbol: Symbol) -> bool:
        return symbol.signature.removeprefix("companion ").startswith("private ")

    def is_static(self, member: Symbol, owner: Symbol) -> bool:
        return member.signature.startswith("companion ") or "object" in owner.signature.split()

    def accessors(self, symbol: Symbol, owner: Symbol) -> dict[str, Accessor]:
        name = symbol.short_name
        if symbol.kind != "variable" or symbol.owner:
            return {}
        is_flag = re.match("is[A-Z]", name)
        stem = name[2:] if is_flag else name[:1].upper() + name[1:]
        return {name if is_flag else "get" + stem: "get", "set" + stem: "set"}

    def decorators(self, definition: Node) -> list[Node]:
        modifiers = _grandchildren(definition, "modifiers")
        own = [each for each in modifiers if each.type == "annotation"]
        return kotlin_repairs.detached_annotations(definition) + own

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        is_detached = first.type == "annotation"
        return super().doc(definition, (first.parent or first) if is_detached else first)

    def context(self, definition: Node) -> str:
        holder = definition.parent and definition.parent.parent
        return "companion " if holder and holder.type == "companion_object" else ""
