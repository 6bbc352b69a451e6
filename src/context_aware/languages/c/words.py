"""Tells from their spelling and their order what the words of a C or C++ declaration are."""

import re

from context_aware.languages.c.heads import Unit


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


_PRIMITIVES = _words("void char short int long float double signed unsigned bool _Bool auto")
SPECIFIERS = _words(
    """
    const volatile restrict static extern inline register typedef virtual explicit friend mutable
    constexpr consteval constinit thread_local typename template struct class union enum noexcept
    throw override final try alignas _Atomic _Noreturn
    """
)
ACCESS = _words("public protected private")
CLASS_KEYS = _words("struct class union enum")
STATEMENTS = _words("namespace using static_assert _Static_assert concept asm")
_TYPE_OPERATORS = _words("decltype typeof __typeof__ __typeof")
looks_like_macro = re.compile(rb"_*[A-Z][A-Z0-9_]+|__\w+|_[A-Z]\w+_").fullmatch
# Only its meaning tells the `__packed` of `struct a {...} __packed;` from a variable.
is_layout_attribute = re.compile(rb"__\w*(?:packed|align|layout)\w*|_*PACKED").fullmatch
# `__name(int a)`, unlike `__aligned(8)`.
_is_reserved_function = re.compile(rb"__[a-z]\w*+\s*+\(\s*+(?:void\)|[a-z_]\w*+[\s*]++\w)").match

# One type and one name, as in `static const struct item *first`.
_TYPE = (
    rb"\s*+(?:(?:const|static|struct|extern|inline|enum|union|volatile|typedef)\s++)*+"
    rb"(?:(?:(?:int|void|unsigned|char|long|bool|short|signed|float|double)\b\s*+)++|\w++)"
    rb"(?:[\s*]++|const\b)*+"
)
_SIZES = rb"(?:\[[^\[\];{}]*+\])*+"
_PARAMETERS = rb"\((?:%b\w*+%b\s*+(?:,\s*+(?:\.\.\.)?|(?=\))))*+\)" % (_TYPE, _SIZES)
_FUNCTION = rb"%b(?:_*+[a-z]\w*+|\(\*\w++\)) ?%b\s*+" % (_TYPE, _PARAMETERS)
_VARIABLE = rb"%b\w++%b\s*+(?:(?:[=,]|: ?\d)[^;{}]*+)?" % (_TYPE, _SIZES)
# Any number of C's declarations that have no room for a macro, then perhaps a function's head.
PLAIN_DECLARATIONS = re.compile(
    rb"(?:%b;|%b;)*+(?:%b(?P<body>\{))?" % (_VARIABLE, _FUNCTION, _FUNCTION)
)


def before_value(units: list[Unit]) -> list[Unit]:
    ends = (at for at, unit in enumerate(units) if unit.text in (b"=", b":", b",", b"["))
    return units[: next(ends, None)]


def wraps_parameters(unit: Unit, code: bytes) -> bool:
    is_doubled = unit.arguments and code.startswith(b"((", unit.arguments)
    return bool(is_doubled) and unit.text.isupper()


def is_linkage(units: list[Unit]) -> bool:
    return [unit.text for unit in units[-2:]] == [b"extern", b'"']


def is_builtin_type(unit: Unit) -> bool:
    return unit.text in _PRIMITIVES or unit.text in _TYPE_OPERATORS


def is_name(unit: Unit) -> bool:
    return unit.is_word and unit.text not in SPECIFIERS and not is_builtin_type(unit)


def is_annotation(unit: Unit) -> bool:
    return unit.text in SPECIFIERS or bool(looks_like_macro(unit.text))


def is_surely_macro(unit: Unit) -> bool:
    """Types are written in capitals too, but as `BYTE` or `__u32`."""
    is_type_name = unit.text.startswith(b"__") and unit.text.endswith(
        (b"_t", b"8", b"6", b"2", b"4")
    )
    is_compound = b"_" in unit.text and not is_type_name
    return bool(unit.arguments) or (is_compound and bool(looks_like_macro(unit.text)))


def macro_likeness(unit: Unit) -> tuple[bool, bool, bool]:
    return bool(unit.arguments), is_surely_macro(unit), bool(looks_like_macro(unit.text))


def declared_function(
    units: list[Unit], names: list[Unit], class_name: bytes, code: bytes
) -> Unit | None:
    """The name that has the parameters, if the declaration is a function's."""
    calls = [unit for unit in names if unit.arguments]
    for call in calls:
        if call.text == class_name or not looks_like_macro(call.text):
            return call
    for call in calls:
        if call is not units[0] and _is_reserved_function(code, call.start):
            return call
    for call in calls[:8]:
        # It may be named like a macro, but then a type is just before it, and no other name.
        before = [each for each in units if each.start < call.start and each.is_word]
        plain = [each for each in before if is_name(each) and not is_annotation(each)]
        has_type = any(is_name(each) and not is_surely_macro(each) for each in before)
        has_primitive = any(map(is_builtin_type, before))
        is_last = all(is_annotation(each) for each in names if each.start > call.start)
        is_typed = (has_type or has_primitive) and len(plain) + has_primitive <= 1
        if is_typed and is_last and not call.text.startswith(b"__attribute"):
            return call
    return None


def last_name(qualified: bytes) -> bytes:
    return re.sub(rb"(?s)<.*>", b"", qualified).rpartition(b"::")[2].strip()


def has_no_type(function: bytes, class_name: bytes) -> bool:
    """True for a constructor, a destructor and a conversion."""
    if re.search(rb"~\w|\boperator\s+(?!new\b|delete\b)\w", function):
        return True
    owner, _, name = function.rpartition(b"::")
    return name == (last_name(owner) if owner else class_name)
