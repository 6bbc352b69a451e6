"""What a language tells the one extractor, the one resolver and the skeleton printer."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar, cast

from context_aware.model.facts import (
    INSTANCE,
    UNKNOWN,
    Import,
    NamespaceBlocks,
    Outline,
    Span,
    Symbol,
    Usage,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    # Takes an expression's node; gives its last steps, and the node that they apply to.
    Link = Callable[[Node], tuple[str, Node | None]]

T = TypeVar("T")
Accessor = Literal["get", "set"]  # one gives the field's value, the other the object again

_LINKS_FOLLOWED = range(256)
_ALPHANUMERIC = re.compile(r"[^\W_]")
_is_dotted_name = re.compile(rb"[\w.$\x80-\xff]+").fullmatch


class Module(NamedTuple):
    """Something that can be imported: a file, a folder of modules, or a declared package."""

    file: str = ""
    folder: str | None = None
    package: str | None = None


class Extraction(NamedTuple):
    outline: Outline
    usage: Usage
    problem: str


class Implied(NamedTuple):
    """What a pattern or a convention says about a name, beyond what the query can."""

    node: Node
    values: Sequence[str] = ()  # what the local at this node holds
    use: str = ""  # what it refers to
    attribute: str = ""  # of the class at this node, which holds the values; `f()` for a method
    name: str = ""  # of a local that is not written, and is visible inside this node
    holder: str = ""  # the field or variable that holds the values, if not a local at this node


class Tree(Protocol):
    """The indexed files, as far as finding a module needs them."""

    root_name: str

    def has_file(self, path: str) -> bool: ...
    def has_folder(self, path: str) -> bool: ...
    def has_package(self, name: str) -> bool: ...
    def files_named(self, name: str) -> list[str]: ...
    def folders_named(self, name: str) -> list[str]: ...
    def text(self, path: str) -> str: ...

    def files_under(self, folder: str) -> list[str]:
        """None in a tree that cannot be listed, such as a library's."""
        return []

    def files_with(self, word: str) -> list[str]:
        """Those that may have a word; none in a tree that cannot be searched."""
        return []

    def remember(self, read: Callable[[Tree, str], T], argument: str = "") -> T:
        """Caches what a language reads from the manifests, for as long as the tree lives."""
        if (read, argument) not in self._cache:
            self._cache[read, argument] = read(self, argument)
        return cast(T, self._cache[read, argument])

    @cached_property
    def _cache(self) -> dict[Hashable, Any]:
        return {}


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node is not None else ""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def first_line(doc: str) -> str:
    """The first that has a letter or a digit."""
    if not (found := _ALPHANUMERIC.search(doc)):
        return ""
    return doc[doc.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0].strip()


def member_link(member_field: str, receiver_field: str) -> Link:
    """For a node such as `a.b`."""
    return lambda node: (
        text_of(node.child_by_field_name(member_field)) or UNKNOWN,
        node.child_by_field_name(receiver_field),
    )


def step_link(step: str, field: str | None = None) -> Link:
    """For a node that adds one fixed step, or none, to a field or else to its first named child."""
    if field:
        return lambda node: (step, node.child_by_field_name(field))
    return lambda node: (step, node.named_child(0) if node.named_child_count else None)


def root_link(step: str) -> Link:
    """For a node that starts an expression, such as a literal."""
    return lambda _: (step, None)


class Language:
    """Every hook has a default, so a language states only what is particular to it."""

    name: str
    family = ""  # languages of one family use each other's definitions; by default, the name
    is_resolved = False  # its imports and types are followed well enough for `exact` across files
    is_template = False  # it may use a name in another spelling than its definition's

    # Syntax
    dotted_types: frozenset[str]  # node types that may be a plain `a` or `a.b`
    links: Mapping[str, Link]  # by node type
    links_look_around = True  # False if they read only inside a node, so that its text decides
    wrappers: frozenset[str] = frozenset()  # node types that belong to the definition inside them
    has_loose_bodies = False  # a `@body` may follow its definition's node, and always ends it
    function_values: frozenset[str] = frozenset()  # node types of values that hold a body
    body_signs: tuple[str, ...] = ("=>",)  # a value with one of these in its text holds a body
    comment_mark = "//"
    doc_marks: tuple[str, ...] = ("/**",)
    doc_format = ""  # of a skeleton's line of documentation, if that is not a plain comment
    body_mark = ""  # stands for the body in a skeleton

    # Names
    builtins: frozenset[str] = frozenset()
    self_names: tuple[str, ...] = ("this",)
    class_names: tuple[str, ...] = ()  # like `self_names`, for the class itself
    super_names: tuple[str, ...] = ("super",)
    constructor_format = "{}"  # its name, where `{}` is the class's; empty if there are none
    class_attribute = ""  # gives an instance's class
    prototype_attribute = ""  # of a class or a function, holds the members of its instances
    # The methods behind `a()`, `a[i]`, a loop over `a`, and the reading of a field that holds `a`.
    call_method = subscript_method = loop_method = descriptor_method = ""
    has_type_variables = False  # its expressions have them, so a member's type needs its receiver
    follows_aliases = False  # after `g = a.f`, a call of `g` is one of `f`
    has_namespace_packages = False  # one package may have parts in several clones
    has_packages = False  # a file sees the top-level names of the other files in its package
    has_nested_packages = False  # and those of the packages around its own, the nearest first
    limits_access = False  # `is_private` and `can_use` hide some of a package's names
    has_global_names = False  # a name that is found nowhere else may be any file's
    has_global_enumerators = False  # so may the variables of a type that are not its fields
    has_included_names = False  # first of all, by namespace, one in the headers that it includes
    has_function_pointers = False  # a call of a field may run any function that is stored in it
    has_untyped_names = False  # values come from outside, so `order` is taken for an `Order`
    has_prototypes = False  # a definition may also be declared, with no body, in other files
    has_unnamed_namespaces = False  # its namespaces are no part of ids
    has_rooted_paths = False  # an expression may start with a module that was never imported
    exports_its_imports = True  # what a module imports can in turn be imported from it
    has_detached_members = False  # methods may be defined outside their class, with an `@owner`
    has_structural_interfaces = False  # a type implements one by having its methods
    has_extensions = False  # members may be added to any type, also to one outside the project
    imports_extensions = False  # one applies only where it, or its package, is in scope
    has_accessors = False  # a compiler writes methods for some fields; see `accessors`
    has_open_classes = False  # classes of one qualified name are parts of one class
    has_bare_calls = False  # a function's name alone calls it
    inherits_constructors = True
    members_in_scope = False  # a method sees its class's members by their bare names
    class_body_sees_members = False  # only the statements of the class's own body do
    sets_attributes = False  # methods create fields by assigning to them
    types_have_own_names = False  # in `struct page *page`, the variable does not hide the type
    methods_have_own_names = False  # `x()` and `x` never name the same member
    has_overloads = False  # the arguments choose between functions of one name
    checks_calls = False  # a call that suits none of them may mean a library's function
    marks_construction = False  # a plain call never makes an instance
    calls_objects = False  # `a()` counts as a use of the `call_method`
    locals_hide_members = False  # also those of an object that is nearer than the local
    locals_are_hoisted = False  # a local is visible in its whole scope, not only after it is set

    # Built-in types, for overloads and extensions
    conversions: Mapping[str, tuple[str, ...]] = {}  # what each final type becomes, the best first
    top_types: tuple[str, ...] = ()  # that of all values, then those that some have unwritten
    collection_types: frozenset[str] = frozenset()
    conversion_prefix = ""  # starts the name of a member that converts to or from its class

    # Built-in collections and wrappers
    collection_fields: frozenset[str] = frozenset()  # those below that are read, not called
    element_methods: frozenset[str] = frozenset()  # these give one element
    collection_methods: frozenset[str] = frozenset()  # these give the same elements again
    mapping_views: tuple[str, ...] = ()  # these give a mapping's keys, its values, and both
    identity_methods: frozenset[str] = frozenset()  # on any value, these give that value
    fluent_methods: frozenset[str] = frozenset()  # inherited from a library, these give `self`
    universal_methods: frozenset[str] = frozenset()  # every value has these
    library_methods: frozenset[str] = frozenset()  # too common in libraries to be matched by name

    def __init__(self) -> None:
        self.family = self.family or self.name

    # Parsing

    def claims(self, path: str, text: str) -> bool:
        """Decides between languages that share a suffix. The first one listed that claims wins."""
        return True

    def read(self, path: str, text: str) -> Extraction | None:
        """The facts of a file that is not simply parsed with one grammar."""
        return None

    def grammar(self, path: str) -> tuple[str, str]:
        """The grammar's module and function."""
        return f"tree_sitter_{self.name}", "language"

    def queries(self, path: str) -> tuple[str, ...]:
        """The paths of the `.scm` files under `languages`, less the suffix."""
        return (f"{self.name}/{self.name}",)

    def prepare(self, source: bytes) -> bytes:
        """The bytes to parse, with every line where it was."""
        return source

    def reparse(
        self, source: bytes, root: Node, parse: Callable[[bytes], Node]
    ) -> tuple[bytes, Node]:
        """A second look, for what can be prepared only once the file has been parsed."""
        return source, root

    def mend(self, source: bytes) -> bytes:
        """For a file with errors: the same lines, less the slips that derail this grammar."""
        return source

    def is_damaged(self, root: Node) -> bool:
        """Whether the tree has errors that are worth mending and reporting."""
        return root.has_error

    # Reading syntax

    def expression(self, node: Node | None) -> str:
        # The hottest code of indexing. Most nodes are a dotted name, which needs no walk.
        steps = ""
        for _ in _LINKS_FOLLOWED:
            if node is None:
                return steps[1:] or UNKNOWN
            kind = node.type
            if kind in self.dotted_types and _is_dotted_name(text := node.text or b""):
                return text.decode() + steps
            if kind not in self.links:
                break
            step, node = self.links[kind](node)
            if step:
                steps = f".{step}{steps}"
        return UNKNOWN + steps

    def alternatives(self, value: Node) -> list[Node]:
        """The expressions that a value may be, such as the two sides of a conditional."""
        return [value]

    def values(self, value: Node) -> list[str]:
        """Expressions for one of the `alternatives`. These may look into literals and arguments."""
        return [self.expression(value)]

    def implied(self, node: Node) -> Iterable[Implied]:
        """For `@implied`."""
        return ()

    def instances(self, declared_type: Node) -> list[str]:
        """Expressions for the values of a type; none if the type says nothing."""
        written = self.expression(declared_type)
        return [] if written.startswith(UNKNOWN) else [f"{written}.{INSTANCE}"]

    def name_of(self, name: Node) -> str:
        return text_of(name)

    def owner(self, node: Node) -> str | None:
        """The type that an `@owner` names; None if what it holds is then no definition at all."""
        return self.expression(node)

    def package(self, declared: str, path: str) -> str:
        return declared

    def imports(self, statement: Node) -> Iterable[Import]:
        return ()

    def namespaces(self, nodes: list[Node]) -> NamespaceBlocks:
        """For `@namespace`."""
        return NamespaceBlocks()

    def symbols_in(self, node: Node, scope: Span) -> list[Symbol]:
        """For `@definitions`, which are read from the node's text."""
        return []

    def bases(self, definition: Node) -> list[str]:
        return []

    def type_parameters(self, definition: Node) -> list[str]:
        """Of a class, in the order of its type arguments."""
        return []

    def parameter_types(self, definition: Node) -> list[str]:
        """As written; a parameter's name where it has no type."""
        listed = definition.child_by_field_name("parameters")
        return [
            text_of(each.child_by_field_name("type") or each)
            for each in (listed.named_children if listed else ())
            if not each.is_extra
        ]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        return None

    def extended_type(self, definition: Node) -> str:
        """For a function that is no member of the type that it extends; see `Symbol.extends`."""
        return ""

    def decorators(self, definition: Node) -> list[Node]:
        return []

    def context(self, definition: Node) -> str:
        """Goes before the signature: what a block that is no definition says about this one."""
        return ""

    def is_property(self, decorators: Sequence[str]) -> bool:
        return False

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        """The documentation's first line, and its first comment if it precedes the code.

        `first` is where the definition starts, with its wrappers and decorators.
        """
        top, comment = None, first.prev_sibling
        texts = []
        while comment is not None and "comment" in comment.type:
            text = text_of(comment)
            next_row = comment.start_point[0] + text.rstrip().count("\n") + 1
            if not text.startswith(self.doc_marks) or next_row < (top or first).start_point[0]:
                break
            before = comment.prev_sibling
            if before is not None and before.start_point[0] == comment.start_point[0]:
                break  # it trails the code before it
            texts.append(text)
            top, comment = comment, None if text.startswith("/*") else before
        if top is None:
            return "", None
        whole = "\n".join(reversed(texts)).rstrip().removesuffix("*/")
        return first_line(whole).lstrip("/*#! \t").strip(), top

    def file_doc(self, root: Node) -> str:
        return ""

    # Finding modules

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        """The module of this project that an import names; None if it is outside."""
        return Module(package=name) if self.has_packages and tree.has_package(name) else None

    def submodule(self, parent: Module, name: str, tree: Tree) -> Module | None:
        if parent.package is None:
            return None
        return self.find_module(f"{parent.package}.{name}", "", tree)

    def auto_imports(self, name: str, user: str, tree: Tree) -> Iterable[tuple[str, str]]:
        """The files and exports that a build tool may mean by a name that is never imported.

        An export may be a dotted path.
        """
        return ()

    def provider_files(self, user: str, tree: Tree) -> Iterable[str]:
        """Where a framework looks for the functions that fill parameters, the nearest first."""
        return ()

    def is_provider(self, symbol: Symbol) -> bool:
        return False

    def is_private(self, path: str, symbol: Symbol) -> bool:
        """True if other files are not meant to use it."""
        return False

    def can_use(self, user: str, path: str, tree: Tree) -> bool:
        """False if the build keeps a file's definitions from another file."""
        return True

    def project_imports(self, user: str, tree: Tree) -> list[Import]:
        """Those that the build, or another file, adds to a file's own."""
        return []

    def is_partial(self, symbol: Symbol) -> bool:
        """True for a class that may have more parts."""
        return False

    def is_static(self, member: Symbol, owner: Symbol) -> bool:
        """True if it is reached by the name of its class."""
        return False

    def accessors(self, symbol: Symbol, owner: Symbol) -> Mapping[str, Accessor]:
        """The methods that a compiler writes for a field, or for `owner` itself, by name."""
        return {}

    def hides_namespace(self, path: str, tree: Tree) -> bool:
        """True if a macro opens a file's outermost namespace, whose name is then unknown."""
        return False

    def optional_lines(self, path: str, tree: Tree) -> list[range]:
        """Those that a build may leave out, so that a library's names take the place of theirs."""
        return []

    def is_in_sight(self, path: str, user: str) -> bool:
        """False if a file is unlikely to see the global names of another without importing it."""
        return True

    def constructor_name(self, class_name: str) -> str:
        return self.constructor_format.format(class_name)

    # Printing skeletons

    def header(self, definition: Node, name: Node | None, written: str) -> str:
        """The signature to show, given the definition's text up to its body."""
        return written

    def doc_line(self, doc: str) -> str:
        return self.doc_format.format(doc) if self.doc_format else f"{self.comment_mark} {doc}"
