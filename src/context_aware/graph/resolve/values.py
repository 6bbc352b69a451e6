"""What an expression can stand for. An expression gives a list of these: its alternatives."""

from msgspec import Struct

from context_aware.languages.core.language import Module
from context_aware.model.ids import Ref


class Found(Struct, frozen=True):
    """A definition, reached by its name. Several, if they are overloads or conditional."""

    refs: tuple[Ref, ...]
    is_certain: bool = True


class Function(Struct, frozen=True):
    refs: tuple[Ref, ...]


class Class(Struct, frozen=True):
    ref: Ref


class Instance(Struct, frozen=True):
    ref: Ref


class Super(Struct, frozen=True):
    """An instance whose members are looked up above its class."""

    ref: Ref


class Many(Struct, frozen=True):
    """A built-in collection or wrapper."""

    element: "Value"


class Method(Struct, frozen=True):
    """A method of a built-in collection, with what a call of it gives."""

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

    def __str__(self) -> str:
        joint = "." * bool(self.module and self.member and not self.module.endswith("."))
        return self.module + joint + self.member.replace(".()", "()")

    def dot(self, name: str) -> "Outside":
        if not self.module and not self.member:
            return OUTSIDE
        return Outside(self.module, f"{self.member}.{name}".lstrip("."))


class Unknown(Struct, frozen=True):
    """It may be anything, also something of the project's."""


Value = Found | Function | Class | Instance | Super | Many | Method | Imported | Outside | Unknown

OUTSIDE = Outside()
UNKNOWN_VALUE = Unknown()
