from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Accessor, Language, text_of, words
from context_aware.languages.java import expressions, lombok, patterns
from context_aware.model.facts import (
    INSTANCE,
    MANY,
    UNKNOWN,
    WILDCARD,
    Import,
    Symbol,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_MANY_ARGUMENTS = 255  # the most that a Java method can take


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
_NUMBERS = ("byte", "short", "int", "long", "float", "double")
_BOXES = {each: each.title() for each in (*_NUMBERS, "boolean")}
_BOXES |= {"int": "Integer", "char": "Character"}


def _conversions() -> Iterator[tuple[str, tuple[str, ...]]]:
    """Widening is tried before boxing and unboxing."""
    above = ("Comparable", "Serializable", "Object")
    yield "String", ("CharSequence", *above)
    for plain, box in _BOXES.items():
        wider = _NUMBERS[_NUMBERS.index(plain) + 1 :] if plain in _NUMBERS else ()
        wider = _NUMBERS[2:] if plain == "char" else wider
        supertypes = ("Number", *above) if plain in _NUMBERS else above
        yield plain, (*wider, box, *supertypes)
        yield box, (*supertypes, plain, *wider)


_CONVERSIONS = dict(_conversions())


class Java(Language):
    name = "java"
    family = "jvm"
    doc_format = "/** {} */"
    is_resolved = True
    dotted_types = expressions.DOTTED_TYPES
    links = expressions.LINKS
    links_look_around = False
    function_values = frozenset({"lambda_expression", "switch_expression"})
    builtins = words(_JAVA_LANG) | set(_BOXES)
    conversions = _CONVERSIONS
    top_types = ("Object", "Enum", "Record", "Comparable", "Serializable", "Cloneable")
    collection_types = _CONTAINERS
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
    checks_calls = True
    marks_construction = True
    has_accessors = True

    def reparse(
        self, source: bytes, root: Node, parse: Callable[[bytes], Node]
    ) -> tuple[bytes, Node]:
        plain = patterns.with_plain_record_patterns(source) if root.has_error else source
        return (source, root) if plain == source else (plain, parse(plain))

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type == "array_type":
            return [self.expression(declared_type)]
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

    def accessors(self, symbol: Symbol, owner: Symbol) -> dict[str, Accessor]:
        return lombok.accessors(symbol, owner) if symbol.decorators or owner.decorators else {}

    def decorators(self, definition: Node) -> list[Node]:
        modifiers = definition.children[0]
        if modifiers.type != "modifiers":
            return []
        return [each for each in modifiers.named_children if each.type.endswith("annotation")]


def _parameters(definition: Node) -> list[Node]:
    listed = definition.child_by_field_name("parameters")
    kinds = ("formal_parameter", "spread_parameter")
    return [each for each in listed.named_children if each.type in kinds] if listed else []
