from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.c.directives import without_conditionals
from context_aware.languages.core.language import Implied, Language, Tree, text_of, words
from context_aware.languages.csharp import expressions, implicit
from context_aware.languages.csharp.expressions import plain_name
from context_aware.model.facts import (
    CONSTRUCT,
    INSTANCE,
    MANY,
    UNKNOWN,
    WHOLE_FILE,
    WILDCARD,
    Compound,
    Import,
    NamespaceBlocks,
    Symbol,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.csharp.projects import Projects

_MANY_ARGUMENTS = 255
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*#[ \t]*if\b")
_IS_PARTIAL = re.compile(r"\bpartial (?:class|struct|interface|record)\b").search
# Their last type argument is what they hold.
_CONTAINERS = words(
    """
    Collection ConcurrentBag ConcurrentQueue DbSet HashSet IAsyncEnumerable ICollection IEnumerable
    IList IOrderedEnumerable IOrderedQueryable IQueryable IReadOnlyCollection IReadOnlyList
    IReadOnlySet ISet ImmutableArray ImmutableList KeyValuePair Lazy LinkedList List Memory
    ObservableCollection Queue ReadOnlyCollection ReadOnlyMemory ReadOnlySpan SortedSet Span Stack
    """
)
_DICTIONARIES = words(
    """
    ConcurrentDictionary Dictionary FrozenDictionary IDictionary IReadOnlyDictionary
    ImmutableDictionary SortedDictionary
    """
)
_PARAMETERS = ("parameter", "receiver_parameter")
_AWAITED = words("Task ValueTask")
_SYSTEM = """
    Action ArgumentException ArgumentNullException Array Console DateTime Exception Func Guid
    IDisposable InvalidOperationException Math NotSupportedException Task TimeSpan Type nameof value
    object void
"""
_FRACTIONS = ("float", "double", "decimal")
_CONVERSIONS = {
    "byte": ("short", "ushort", "int", "uint", "long", "ulong", *_FRACTIONS),
    "sbyte": ("short", "int", "long", *_FRACTIONS),
    "short": ("int", "long", *_FRACTIONS),
    "ushort": ("int", "uint", "long", "ulong", *_FRACTIONS),
    "char": ("ushort", "int", "uint", "long", "ulong", *_FRACTIONS),
    "int": ("long", *_FRACTIONS),
    "uint": ("long", "ulong", *_FRACTIONS),
    **dict.fromkeys(("long", "ulong"), _FRACTIONS),
    "float": ("double",),
    "string": ("String", "ReadOnlySpan"),
    **dict.fromkeys(("double", "decimal", "bool", "Guid", "TimeSpan", "CancellationToken"), ()),
}


class CSharp(Language):
    name = "csharp"
    doc_format = "/// {}"
    is_resolved = True
    dotted_types = expressions.DOTTED_TYPES
    links = expressions.LINKS
    function_values = words("lambda_expression anonymous_method_expression switch_expression")
    doc_marks = ("///", "/**")
    builtins = words(_SYSTEM) | set(_CONVERSIONS)
    conversions = _CONVERSIONS
    top_types = ("object", "Object", "dynamic", "Enum", "ValueType", "Delegate")
    collection_types = _CONTAINERS | _DICTIONARIES | {"Array"}
    conversion_prefix = "operator_"
    super_names = ("base",)
    has_packages = True
    has_nested_packages = True
    limits_access = True
    has_rooted_paths = True
    has_extensions = True
    imports_extensions = True
    members_in_scope = True
    sets_attributes = True  # for the primary constructor of a partial class
    has_overloads = True
    checks_calls = True
    marks_construction = True
    element_methods = words(
        "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt Find MaxBy MinBy"
        " Peek Pop Dequeue GetValueOrDefault GetOrAdd FirstAsync FirstOrDefaultAsync Value"
    )
    collection_methods = words(
        "Where OrderBy OrderByDescending ThenBy ThenByDescending Distinct DistinctBy Skip Take"
        " Reverse Except ToArray ToList ToHashSet AsEnumerable AsQueryable AsNoTracking Include"
        " ToListAsync ToArrayAsync"
    )
    mapping_views = ("", "Values", "")
    collection_fields = words("Value Values")
    identity_methods = words("ConfigureAwait GetAwaiter GetResult")
    universal_methods = words("ToString Equals GetHashCode GetType")
    library_methods = (
        universal_methods
        | element_methods
        | collection_methods
        | words(
            "Add AddRange Any Append Clear Contains CopyTo Count Dispose FindIndex ForEach IndexOf"
            " Remove Select TryGetValue"
        )
    )

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_c_sharp", "language"

    def prepare(self, source: bytes) -> bytes:
        """The grammar reads `#if` only around whole declarations and statements."""
        return without_conditionals(source).source if _CONDITIONAL.search(source) else source

    def instances(self, declared_type: Node) -> list[str]:
        if declared_type.type == "nullable_type":
            declared_type = declared_type.children[0]
        if declared_type.type == "generic_name":
            name, held = plain_name(declared_type), declared_type.children[-1].named_children
            element = f"{self.expression(held[-1] if held else None)}.{INSTANCE}"
            if name in _CONTAINERS:
                return [f"{element}.{MANY}"]
            if name in _DICTIONARIES:  # a loop gives pairs, each of which holds a `Value`
                return [Compound.MAPPING.of(f"{element}.{MANY}", element)]
            if name in _AWAITED and held:
                return self.instances(held[-1]) if held[-1].descendant_count < 50 else []
        return super().instances(declared_type)

    def alternatives(self, value: Node) -> list[Node]:
        options = value.named_children[1:] if value.type == "conditional_expression" else [value]
        return [each for each in options if each.type != "null_literal" and not each.is_extra]

    def implied(self, node: Node) -> Iterator[Implied]:
        return implicit.in_argument(node)

    def name_of(self, name: Node) -> str:
        following = name.next_sibling if name.type in ("~", "operator") else None
        if following is None:
            return text_of(name)
        space = " " * (name.type == "operator" and following.is_named)
        return text_of(name) + space + plain_name(following)

    def imports(self, statement: Node) -> Iterator[Import]:
        parts = [each for each in statement.named_children if not each.is_extra]
        top, _, member = self.expression(parts[-1] if parts else None).partition(".")
        if top != UNKNOWN:
            yield Import(text_of(statement.child_by_field_name("name")) or WILDCARD, top, member)

    def namespaces(self, nodes: list[Node]) -> NamespaceBlocks:
        """The package tells where a file with one namespace is."""
        blocks = NamespaceBlocks([], [])
        ends: list[tuple[int, tuple[str, ...]]] = []  # each with the namespace that then goes on

        def close(offset: int) -> None:
            while ends and ends[-1][0] <= offset:
                blocks.starts.append(ends[-1][0])
                blocks.paths.append(ends.pop()[1])

        for node in sorted(nodes, key=lambda each: each.start_byte) if nodes[1:] else ():
            close(node.start_byte)
            outer = blocks.at(node.start_byte)
            ends.append((node.end_byte, outer))
            blocks.starts.append(node.start_byte)
            blocks.paths.append((*outer, *text_of(node.child_by_field_name("name")).split(".")))
        close(WHOLE_FILE[1])
        return blocks

    def bases(self, definition: Node) -> list[str]:
        written = (
            self.expression(base)
            for clause in definition.named_children
            if clause.type == "base_list"
            for base in clause.named_children
            if base.type != "argument_list" and not base.is_extra
        )
        return [each.partition("." + CONSTRUCT)[0] for each in written]

    def context(self, definition: Node) -> str:
        receiver = _receiver_of_block(definition)
        return f"extension({text_of(receiver)}) " if receiver else ""

    def type_parameters(self, definition: Node) -> list[str]:
        """Only a method's, since the type arguments of classes are not followed."""
        is_method = definition.type == "method_declaration"
        listed = definition.child_by_field_name("type_parameters") if is_method else None
        return [text_of(each) for each in listed.named_children] if listed else []

    def parameter_types(self, definition: Node) -> list[str]:
        return [
            text_of(each.child_by_field_name("type") if each.type in _PARAMETERS else each)
            for each in _parameters(definition)
        ]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        listed = _parameters(definition)
        required = [
            each
            for each in listed
            if each.type in _PARAMETERS and all(part.type != "=" for part in each.children)
        ]
        is_open = any(each.type not in _PARAMETERS for each in listed)
        return len(required), _MANY_ARGUMENTS if is_open else len(listed)

    def extended_type(self, definition: Node) -> str:
        first = _receiver_of_block(definition)
        if first is None:
            listed = definition.child_by_field_name("parameters")
            first = listed.child(1) if listed and listed.child_count > 2 else None
            if first is None or b"this" not in (first.text or b""):
                return ""
            if all(part.text != b"this" for part in first.children):
                return ""
        extended = first.child_by_field_name("type")
        return "".join(self.instances(extended) if extended else ()) or UNKNOWN

    def can_use(self, user: str, path: str, tree: Tree) -> bool:
        return _projects(tree).can_use(user, path)

    def project_imports(self, user: str, tree: Tree) -> list[Import]:
        return _projects(tree).global_usings(user)

    def is_private(self, path: str, symbol: Symbol) -> bool:
        return symbol.signature.startswith("file ")

    def is_partial(self, symbol: Symbol) -> bool:
        return bool(_IS_PARTIAL(symbol.signature))

    def is_static(self, member: Symbol, owner: Symbol) -> bool:
        is_marked = not {"static", "const"}.isdisjoint(member.signature.split())
        return is_marked or member.is_type or "enum" in owner.signature.split()

    def decorators(self, definition: Node) -> list[Node]:
        return [each for each in definition.children if each.type == "attribute_list"]

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        """The first line of text in the XML."""
        _, top = super().doc(definition, first)
        comment = top
        while comment is not None and "comment" in comment.type:
            for line in text_of(comment).split("\n"):
                named = re.sub(r'<\w+ (?:cref|name|langword)="([^"]*)"\s*/>', r"\1", line[:1000])
                if text := re.sub(r"<[^<>]*>", "", named).strip("/* \t\r"):
                    return text, top
            comment = comment.next_sibling
        return "", top


def _projects(tree: Tree) -> Projects:
    from context_aware.languages.csharp.projects import Projects

    return tree.remember(Projects)


def _receiver_of_block(definition: Node) -> Node | None:
    """The `string s` of `extension(string s) { ... }`."""
    body = definition.parent
    block = body.parent if body is not None and body.type == "extension_body" else None
    parts = block.named_children if block else ()
    return next((each for each in parts if each.type == "receiver_parameter"), None)


def _parameters(definition: Node) -> list[Node]:
    """One that is marked `params` has no node of its own, so its type stands for it."""
    listed = definition.child_by_field_name("parameters")
    own = [receiver] if (receiver := _receiver_of_block(definition)) else []
    if listed is None:
        return own
    own += (each for each in listed.named_children if each.type in _PARAMETERS)
    return own + listed.children_by_field_name("type")
