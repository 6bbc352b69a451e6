"""What an expression can stand for. An expression gives a list of these: its alternatives."""

from msgspec import Struct

from context_aware.languages.core.language import Accessor, Module
from context_aware.model.ids import Ref


class Found(Struct, frozen=True):
    """A definition, reached by its name. Several, if they are overloads or conditional."""

    refs: tuple[Ref, ...]
    is_certain: bool = True
    receiver: "Instance | None" = None  # gives a member's type variables their meaning
    is_alias: bool = False  # reached by a local's name, so only a call of it is a use
    is_hidden: bool = False  # the same attribute as set further up, which adds no value
    accessor: Accessor | None = None  # reached by a method that a compiler writes for it


class Function(Struct, frozen=True):
    refs: tuple[Ref, ...]
    receiver: "Instance | None" = None


class Class(Struct, frozen=True):
    ref: Ref


class Instance(Struct, frozen=True):
    ref: Ref
    arguments: "Arguments" = ()  # for its class's type parameters


class Variable(Struct, frozen=True):
    """A type variable, or a value of that type. It counts as its bound until it is replaced."""

    name: str
    bound: "Value"
    is_instance: bool = False


class Tuple(Struct, frozen=True):
    arguments: "Arguments"


class Object(Struct, frozen=True):
    """An object that is written out. Its step is read only when a member is asked for."""

    path: str
    offset: int
    step: str


class Super(Struct, frozen=True):
    """An instance whose members are looked up above its class."""

    ref: Ref


class Many(Struct, frozen=True):
    """A built-in collection or wrapper."""

    element: "Value"
    key: "Value | None" = None  # of a mapping


class Method(Struct, frozen=True):
    """A function that is no symbol, such as a collection's method, with what a call of it gives."""

    result: "Value"


class Imported(Struct, frozen=True):
    module: Module
    language: str
    clone: str = ""  # the importer's, whose part of a package comes first
    is_certain: bool = True


class Outside(Struct, frozen=True):
    """Something that the project does not define, by the way that leads to it, if that is known."""

    module: str = ""
    member: str = ""  # a dotted path, in which `()` is a call
    is_instance: bool = False
    builtin: str = ""  # the name of one of the language's own types, which no reply lists

    def __str__(self) -> str:
        joint = "." * bool(self.module and self.member and not self.module.endswith("."))
        return self.module + joint + self.member.replace(".()", "()")

    def dot(self, name: str) -> "Outside":
        if not self.module and not self.member:
            return OUTSIDE
        return Outside(self.module, f"{self.member}.{name}".lstrip("."))


class Unknown(Struct, frozen=True):
    """It may be anything, also something of the project's."""


Value = (
    Found | Function | Class | Instance | Super | Imported | Outside | Unknown
    | Many | Method | Tuple | Object | Variable
)  # fmt: skip
Arguments = tuple[tuple[Value, ...], ...]  # the alternatives at each position

OUTSIDE = Outside()
UNKNOWN_VALUE = Unknown()

_MAX_NESTING = 3


def instance_of(value: Value) -> Value:
    match value:
        case Class(ref):
            return Instance(ref)
        case Outside(module, member, _, builtin):
            return Outside(module, member, True, builtin)
        case Variable(name, bound):
            return Variable(name, instance_of(bound), is_instance=True)
        case Instance() | Many() | Tuple() | Object() | Method():
            return value  # the type was an alias
        case Imported():
            return value  # where a file is a type
    return UNKNOWN_VALUE


def erased(value: Value) -> Value:
    return value.bound if isinstance(value, Variable) else value


def nestable(value: Value) -> Value:
    """Unknown if it is too deep to go inside another, so that values stay small."""
    return value if _fits(value, _MAX_NESTING) else UNKNOWN_VALUE


def _fits(value: Value | None, levels: int) -> bool:
    match value:
        case Many(inner, key):
            return levels > 0 and _fits(inner, levels - 1) and _fits(key, levels - 1)
        case Method(inner) | Variable(_, inner):
            return levels > 0 and _fits(inner, levels - 1)
        case Function(_, receiver):
            return _fits(receiver, levels)
        case Instance(_, arguments) | Tuple(arguments):
            return all(levels > 0 and _fits(e, levels - 1) for each in arguments for e in each)
    return True
