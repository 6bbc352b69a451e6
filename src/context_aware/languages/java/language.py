from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, text_of, words
from context_aware.languages.java import patterns
from context_aware.model.facts import (
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    LITERAL,
    MANY,
    UNKNOWN,
    WILDCARD,
    Import,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_MANY_ARGUMENTS = 255  # the most that a Java method can take


def _argument_count(call: Node) -> int:
    arguments = call.child_by_field_name("arguments")
    if arguments is None or not (named := arguments.named_child_count):
        return 0
    if named > 1 and arguments.child_count == 2 * named + 1:
        return named  # with their commas and brackets, they leave no room for a comment
    return len([each for each in arguments.named_children if not each.is_extra])


def _invocation(node: Node) -> tuple[str, Node | None]:
    field = node.child_by_field_name
    return f"{text_of(field('name'))}.({_argument_count(node)})", field("object")


def _construction(node: Node) -> tuple[str, Node | None]:
    made = node.child_by_field_name("type") or node.child_by_field_name("constructor")
    return f"{CONSTRUCT}{_argument_count(node)}}}", made


def _method_reference(node: Node) -> tuple[str, Node | None]:
    name = text_of(node.children[-1])
    return (CONSTRUCT + "}" if name == "new" else name + ".()"), node.child(0)


def _last_part(node: Node) -> tuple[str, Node | None]:
    return text_of(node.children[-1]), node.child(0)


_QUALIFIED = ("field_access", "scoped_identifier", "scoped_type_identifier")
_LINKS: dict[str, Link] = {
    **dict.fromkeys(_QUALIFIED, _last_part),
    **dict.fromkeys(
        ("object_creation_expression", "explicit_constructor_invocation"), _construction
    ),
    **dict.fromkeys(
        ("string_literal", "class_literal", "integral_type", "floating_point_type", "boolean_type"),
        lambda node: (LITERAL, None),
    ),
    "method_invocation": _invocation,
    "method_reference": _method_reference,
    "record_pattern": lambda node: (
        text_of(node.child(0)).partition("<")[0].replace(patterns.DOT, "."),
        None,
    ),
    "array_access": lambda node: (ELEMENT, node.child(0)),
    "generic_type": lambda node: ("", node.child(0)),
    "annotated_type": lambda node: ("", node.children[-1]),
    "wildcard": lambda node: ("", node.children[-1]),
    "parenthesized_expression": lambda node: ("", node.child(1)),
    "cast_expression": lambda node: (INSTANCE, node.child_by_field_name("type")),
}

# Their last type argument is what they hold.
_CONTAINERS = words(
    """
    ArrayDeque ArrayList AtomicReference BlockingQueue Collection CompletableFuture
    ConcurrentHashMap ConcurrentMap Deque Future HashMap HashSet Iterable Iterator
    LinkedHashMap LinkedHashSet
    LinkedList List Map NavigableMap Optional Queue Set SortedMap SortedSet Stream Supplier
    ThreadLocal TreeMap TreeSet
    """
)
_JAVA_LANG = """
    AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassCastException
    ClassLoader ClassNotFoundException Cloneable Comparable Deprecated Double Enum Error Exception
    Float FunctionalInterface IllegalArgumentException IllegalStateException
    IndexOutOfBoundsException Integer InterruptedException Iterable Long Math NullPointerException
    Number NumberFormatException Object Override Process Record Runnable Runtime RuntimeException
    SafeVarargs Short String StringBuffer StringBuilder SuppressWarnings System Thread ThreadLocal
    Throwable UnsupportedOperationException Void var
"""


class Java(Language):
    name = "java"
    family = "jvm"
    doc_format = "/** {} */"
    is_resolved = True
    dotted_types = frozenset({"identifier", "type_identifier", "this", "super", *_QUALIFIED})
    links = _LINKS
    links_look_around = False
    function_values = frozenset({"lambda_expression", "switch_expression"})
    builtins = frozenset(_JAVA_LANG.split())
    element_methods = words(
        "get getOrDefault getFirst getLast getValue next peek poll pop take remove first last join"
        " orElse orElseGet orElseThrow computeIfAbsent put putIfAbsent peekFirst peekLast pollFirst"
    )
    collection_methods = words("iterator stream values filter sorted findFirst findAny subList")
    universal_methods = words("toString equals hashCode getClass clone name ordinal values valueOf")
    library_methods = universal_methods | words("get put add remove size isEmpty contains stream")
    has_packages = True
    has_rooted_paths = True
    members_in_scope = True
    methods_have_own_names = True
    has_overloads = True

    def reparse(
        self, source: bytes, root: Node, parse: Callable[[bytes], Node]
    ) -> tuple[bytes, Node]:
        plain = patterns.with_plain_record_patterns(source) if root.has_error else source
        return (source, root) if plain == source else (plain, parse(plain))

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type == "array_type":
            return [f"{self.expression(declared_type.child(0))}.{INSTANCE}.{MANY}"]
        written = self.expression(declared_type)
        if declared_type.type == "generic_type" and written.rpartition(".")[2] in _CONTAINERS:
            arguments = declared_type.children[-1].named_children
            element = self.expression(arguments[-1]) if arguments else UNKNOWN
            return [f"{element}.{INSTANCE}.{MANY}"]
        says_nothing = written == "var" or declared_type.type == "void_type"
        return [] if says_nothing else [f"{written}.{INSTANCE}"]

    def imports(self, statement: Node) -> Iterator[Import]:
        for part in statement.named_children:
            if part.type in ("identifier", "scoped_identifier"):
                name = self.expression(part)
                top, _, member = name.partition(".")
                is_wildcard = statement.named_children[-1].type == "asterisk"
                yield Import(WILDCARD if is_wildcard else name.rpartition(".")[2], top, member)

    def bases(self, definition: Node) -> list[str]:
        listed: list[Node] = []
        for clause in definition.named_children:
            if clause.type == "superclass":
                listed += clause.named_children
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                listed += clause.children[-1].named_children
        return [self.expression(base) for base in listed if not base.is_extra]

    def parameter_types(self, definition: Node) -> list[str]:
        types = []
        for parameter in _parameters(definition):
            if parameter.type == "spread_parameter":
                spread = next(each for each in parameter.children if each.type != "modifiers")
                types.append(text_of(spread) + "...")
            else:
                dimensions = text_of(parameter.child_by_field_name("dimensions"))
                types.append(text_of(parameter.child_by_field_name("type")) + dimensions)
        return types

    def arity(self, definition: Node) -> tuple[int, int] | None:
        if definition.type == "compact_constructor_declaration":
            return None
        parameters = _parameters(definition)
        if parameters and parameters[-1].type == "spread_parameter":
            return len(parameters) - 1, _MANY_ARGUMENTS
        return len(parameters), len(parameters)

    def decorators(self, definition: Node) -> list[Node]:
        modifiers = definition.children[0]
        if modifiers.type != "modifiers":
            return []
        return [each for each in modifiers.named_children if each.type.endswith("annotation")]


def _parameters(definition: Node) -> list[Node]:
    listed = definition.child_by_field_name("parameters")
    kinds = ("formal_parameter", "spread_parameter")
    return [each for each in listed.named_children if each.type in kinds] if listed else []
