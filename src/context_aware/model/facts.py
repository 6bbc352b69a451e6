"""What the index knows about one file. All of it follows from the file's path and bytes.

Offsets count bytes of the text as it was parsed. They only order and nest the facts of one
file; source is cut by lines.

An *expression* is a reference as written, reduced to steps joined by dots:
`self.stock.reserve(order)` is `self.stock.reserve.(1)`. A step is a name, a mark below, or a
`Compound` step, which holds other expressions.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import Literal

from msgspec import Struct, field

from context_aware.model.routing import Request, Routing

SymbolKind = Literal["class", "function", "variable"]

UNKNOWN = "?"  # first step: a value that cannot be followed
LITERAL = "#"  # first step: a value of a built-in type
CALL = "("  # "(2)" has two arguments; "()" has an unknown number
ARGUMENT = ";"  # "(2;a;b/c)" also says what they are: `a` and `b.c`
TYPE_ARGUMENTS = "<"  # after a call's arguments, if it also has type arguments
CONSTRUCT = "{"  # "{2}", in languages that mark construction
INSTANCE = "!"  # a value of the type so far
MANY = "*"  # a collection of the value so far
ELEMENT = "[]"  # one element of the collection so far
EACH = "[*]"  # what a loop over it gives: an element, or a mapping's key
COMPOUND = "^"  # starts a `Compound` step
SELF_TYPE = "self"  # the type variable that stands for a method's receiver
SPREAD = "*"  # the key of an object's entry that brings in another's members
WILDCARD = "*"  # the alias of an import that brings in every name
EXPORTED = "export "  # before the alias of an import that only other modules see
TEMPLATE = "template:"  # before the module of an import that names a template
DEFAULT_EXPORT = "default"
WHOLE_MODULE = "="  # the name under which a module exports one value in place of itself

NO_PARENT = -1
NOWHERE = (0, 0)  # the scope of a member, whose bare name means nothing
WHOLE_FILE = (0, 2**31)

Span = tuple[int, int]
SymbolRow = tuple[str, str, str, int, str]  # kind, qualified name, name key, reach, name terms


def is_name(step: str) -> bool:
    return step not in _MARKS and not step.startswith((CALL, CONSTRUCT, COMPOUND))


_MARKS = frozenset({"", UNKNOWN, LITERAL, INSTANCE, MANY, ELEMENT, EACH})


def call_step(mark: str, count: int, arguments: Iterable[str] = ()) -> str:
    """A `CALL` or a `CONSTRUCT`. The arguments' own calls do not list theirs."""
    listed = ARGUMENT.join([str(count), *arguments]).replace(".", "/")
    return mark + listed + (")" if mark == CALL else "}")


def read_call(step: str) -> tuple[str, list[str] | None]:
    """Any step without its arguments, and those if they are known."""
    if ARGUMENT not in step or not step.startswith((CALL, CONSTRUCT)):
        return step, [] if step in ("(0)", "{0}") else None
    start, *arguments = step[:-1].replace("/", ".").split(ARGUMENT)
    return start + step[-1], arguments


def unspellable(module: str) -> str:
    """The alias of a module that an expression loads. It is one step, and no code can spell it."""
    return '"' + re.sub(r"[<>,| ]", "_", module).replace(".", "·") + '"'


class Compound(StrEnum):
    """A step with arguments: `^tuple<a b|c,d>` is `(a.b or c, d)`."""

    # First steps
    AT = "at"  # an offset, and what is looked up there; its names are not used again
    TUPLE = "tuple"
    MAPPING = "mapping"  # its keys, its values
    OBJECT = "object"  # keys and values in turn; the key `()` gives what a call of it does
    FUNCTION = "function"  # the offset of its body, and its results in case it is no symbol
    PROVIDED = "provided"  # its members are what a framework passes to parameters by name
    # Later steps
    WITH = "with"  # an instance of the type so far, with these type arguments
    VARIABLE = "variable"  # the type variable of this name, with the type so far as its bound
    ITEM = "item"  # the element at this position
    LIBRARY_CALL = "library"  # a call, which gives this if the callee is not the project's own
    IF_LIBRARY = "outside"  # this, if the value so far is a library's; else that value

    def of(self, *arguments: str | Iterable[str]) -> str:
        """Each argument is an expression, or several alternatives."""
        listed = ",".join([each if isinstance(each, str) else "|".join(each) for each in arguments])
        return f"{COMPOUND}{self}<{listed.replace('.', ' ')}>"


@lru_cache(maxsize=4096)
def read_compound(step: str) -> tuple[str, list[list[str]]]:
    """Its kind, and the alternatives of each argument."""
    kind, _, listed = step[1:-1].partition("<")
    arguments: list[list[str]] = [[""]]
    depth = 0
    for piece in re.split(r"([<>,| ])", listed):
        depth += {"<": 1, ">": -1}.get(piece, 0)
        if depth or piece not in (",", "|"):
            arguments[-1][-1] += "." if piece == " " and not depth else piece
        elif piece == ",":
            arguments.append([""])
        else:
            arguments[-1].append("")
    return kind, [list(filter(None, each)) for each in arguments]


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    TEST_SUPPORT = "test support"
    EXAMPLE = "example"
    VENDORED = "vendored"
    GENERATED = "generated"
    DOCS = "docs"
    DATA = "data"
    LISTED = "listed"  # known by its path alone
    WITHHELD = "withheld"  # never searched or served


class Reach(IntEnum):
    """What a symbol's bare name is to other files, in a language whose names are global."""

    NONE = 0
    PRIVATE = 1  # to its file, unless another one includes that
    DECLARATION = 2
    DEFINITION = 3


class Written(Struct, array_like=True, frozen=True, gc=False):
    """An expression and the place where its names are looked up."""

    expression: str
    offset: int


class Use(Written, array_like=True, frozen=True, gc=False):
    line: int


class Store(Written, array_like=True, frozen=True, gc=False):
    """A name, perhaps a function's, whose value is put into a field or a variable."""

    holder: str  # an expression, in which an `item` is the field at that position


class Symbol(Struct, array_like=True, gc=False):
    kind: SymbolKind
    name: str  # qualified
    parent: int  # a position in `Outline.symbols`
    start_line: int  # decorators and a leading doc comment included
    end_line: int
    name_line: int
    span: Span
    body_start: int  # the end of the span, if there is no body
    scope: Span  # where the bare name is visible
    signature: str
    is_local: bool = False  # inside a function
    suffix: str = ""  # tells apart definitions that share a name
    doc: str = ""  # the first line only
    decorators: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    values: tuple[Written, ...] = ()  # what a variable holds, a function returns or an alias means
    is_declared: bool = False  # the values come from a declared type
    owner: str = ""  # the type that it is a member of, if it is defined outside that type
    arity: tuple[int, int] | None = None  # fewest and most arguments, where that picks an overload
    parameters: str = ""  # their types, where those tell an overload from an override
    is_property: bool = False
    is_namespace: bool = False
    type_parameters: tuple[str, ...] = ()  # of a class, or of a function that they tell apart
    is_attribute: bool = False  # only methods set it; its span is empty, at the top of its class
    extends: str = ""  # an expression for its first parameter, if that may be a call's receiver

    def takes(self, following: str, has_receiver: bool = False) -> bool:
        """Whether an expression's next step suits it: a call with so many arguments, or none."""
        if not following.startswith(CALL):
            return self.kind != "function" or self.is_property
        count = following[1:-1]
        if self.kind != "function":
            return self.is_property and count in ("", "0")
        if not count or self.arity is None:
            return True
        return self.arity[0] <= int(count) + (has_receiver and bool(self.extends)) <= self.arity[1]

    @property
    def is_type(self) -> bool:
        return self.kind == "class" and not self.is_namespace

    @property
    def has_body(self) -> bool:
        return self.body_start < self.span[1]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def reach(self) -> Reach:
        """Of the members, only an enumerator has any."""
        if "." in self.name and not (
            self.scope != NOWHERE and self.kind == "variable" and self.name.count(".") == 1
        ):
            return Reach.NONE
        return Reach.DEFINITION if self.kind == "variable" or self.has_body else Reach.DECLARATION


class Import(Struct, array_like=True, frozen=True, gc=False):
    alias: str  # empty if it binds no name
    module: str  # empty for this file itself
    member: str = ""  # a dotted path inside the module
    scope: Span = WHOLE_FILE
    line: int = 0
    values: tuple[Written, ...] = ()  # what is exported, if that is more than a name


class Conformance(Struct, array_like=True, frozen=True, gc=False):
    """A supertype that a block outside the type gives it: `impl Trait for Type`."""

    owner: str
    base: str
    span: Span


class Binding(Struct, array_like=True, frozen=True, gc=False):
    """A parameter, a local variable or an attribute set on an instance."""

    scope: Span
    values: tuple[Written, ...]
    is_declared: bool = False  # the values come from a declared type


class NamespaceBlocks(Struct, array_like=True):
    """Where a file is in which namespace, in a language whose ids leave those out."""

    starts: list[int] = []
    paths: list[tuple[str, ...]] = []  # each holds from its start to the next
    announced: list[str] = []  # the full names of the classes that are declared with no body

    def at(self, offset: int) -> tuple[str, ...]:
        position = bisect_right(self.starts, offset)
        return self.paths[position - 1] if position else ()


class Message(Struct, array_like=True, frozen=True, gc=False):
    """An entry of a translation catalogue."""

    key: str
    text: str  # its words alone; see languages/formats/wording.py
    line: int


class Outline(Struct, array_like=True):
    """What a file offers to others. Symbols are in source order, so parents come first."""

    symbols: list[Symbol] = []
    imports: list[Import] = []
    package: str = ""
    doc: str = ""
    headings: list[tuple[int, str]] = []  # of a document, with their lines
    conformances: list[Conformance] = []
    namespaces: NamespaceBlocks = field(default_factory=NamespaceBlocks)
    messages: list[Message] = []
    statements: list[tuple[int, int, str]] = []  # of class bodies: the class, the line, the text


class Usage(Struct, array_like=True):
    """What a file's code refers to. Uses are in source order."""

    uses: list[Use] = []
    bindings: dict[str, list[Binding]] = {}
    attributes: dict[str, list[Binding]] = {}  # scoped to the span of their class
    routing: list[Routing] = []
    requests: list[Request] = []
    stores: list[Store] = []


class FileEntry(Struct, array_like=True, frozen=True, gc=False):
    path: str
    role: Role
    language: str = ""
    digest: bytes = b""
    encoding: str = ""
    lines: int = 0
    problem: str = ""  # why it is not indexed in full, or what was guessed
    is_masked: bool = False  # its text has secrets, which are replaced whenever it is read

    @property
    def has_text(self) -> bool:
        return self.role not in (Role.LISTED, Role.WITHHELD)

    @property
    def is_test(self) -> bool:
        return self.role in (Role.TEST, Role.TEST_SUPPORT)


class Commit(Struct, frozen=True):
    hash: str
    time: int
    message: str
    paths: list[str]


class Head(Struct, frozen=True, array_like=True):
    """Where a repository's history ends."""

    commit: str  # empty before the first one
    cut: int  # a checksum of the commits whose parents a shallow clone lacks


class FileRecord(Struct, array_like=True):
    """One file, ready to store. The blobs are packed in the worker, which has the time."""

    entry: FileEntry
    package: str = ""
    symbols: list[SymbolRow] = []
    path_terms: str = ""
    body_terms: bytes = b""  # a line for each symbol's own text, then one for the rest
    outline: bytes = b""
    usage: bytes = b""
    routing: bytes = b""  # again, so that all routes can be read without the usage


def stem_of(path: str) -> str:
    """A file's name up to its first dot."""
    return path.rpartition("/")[2].partition(".")[0]
