"""Reads annotations. They are read as text, since a quoted one has no syntax tree."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of, words
from context_aware.languages.python.fixtures import is_fixture
from context_aware.model.facts import EACH, INSTANCE, MANY, SELF_TYPE, UNKNOWN, Compound

if TYPE_CHECKING:
    from tree_sitter import Node

AS_SELF = Compound.VARIABLE.of(SELF_TYPE)

_SAY_NOTHING = words("None Any object Final TypeAlias ClassVar")
_UNIONS = words("Optional Union")
_WRAPPERS = words("Final ClassVar Annotated Awaitable Required NotRequired ReadOnly InitVar Mapped")
# In lower case. A wrapper of one value, such as a `ContextVar`, counts as a collection.
_COLLECTIONS = words("""
    list set frozenset tuple deque sequence mutablesequence collection abstractset mutableset
    iterable iterator generator asynciterable asynciterator asyncgenerator reversible valuesview
    keysview weakset contextvar queue simplequeue lifoqueue priorityqueue contextmanager
    abstractcontextmanager
""")
_MAPPINGS = words("""
    dict mapping mutablemapping defaultdict ordereddict chainmap mappingproxytype
    weakvaluedictionary weakkeydictionary
""")
_MAX_TYPE_LENGTH = 300  # bounds the recursion
_OWN_TYPE = re.compile(rb"""\(\s*(?:self|cls)\s*:\s*["']?(?:[tT]ype\[)?["']?(\w+)["'\]]*\s*[,)]""")


def declared(annotation: Node) -> list[str]:
    before = annotation.prev_sibling
    if before is None or before.type != "->" or (function := annotation.parent) is None:
        return instances(text_of(annotation))
    # In `def copy(self: T) -> T`, T is the type of the receiver.
    own = _OWN_TYPE.match(function.children_by_field_name("parameters")[0].text or b"")
    found = instances(text_of(annotation), own[1].decode() if own else "")
    if re.match(r"[\w.]*(Itera|Generator)", text_of(annotation)) and is_fixture(function):
        return [f"{each}.{EACH}" for each in found]
    return found


def instances(annotation: str, own_type: str = "") -> list[str]:
    written = "".join(re.sub("#.*", "", annotation).split()).replace('"', "").replace("'", "")
    return _instances(written, own_type) if len(written) <= _MAX_TYPE_LENGTH else []


def variables_of(bases: list[str]) -> list[str]:
    """A class's type variables: those of `Generic[...]`, or else the names in the brackets."""
    listing = [each for each in bases if re.match(r"(\w+\.)?(Generic|Protocol)\[", each)]
    names = re.findall(r"\w+", " ".join(each.partition("[")[2] for each in listing or bases))
    if not listing:  # only its spelling tells a variable from a class here
        names = [each for each in names if re.search(r"^_?[A-Z]\d?$|^_?T[_A-Z]|T(_co)?$", each)]
    return list(dict.fromkeys(names))


@lru_cache(maxsize=4096)
def _instances(written: str, own_type: str) -> list[str]:
    options = _split_outside_brackets(written, "|")
    if len(options) > 1:
        return [each for option in options for each in _instances(option, own_type)]
    name, _, inside = written.removesuffix("]").partition("[")
    last = name.rpartition(".")[2]
    if not all(map(str.isidentifier, name.split("."))) or (last in _SAY_NOTHING and not inside):
        return []
    if last == "Self" or name == own_type:
        return [f"{'cls' if last == 'Self' else name}.{AS_SELF}.{INSTANCE}"]
    if not inside or last == "Literal":
        return [f"{name}.{INSTANCE}"]
    listed = _split_outside_brackets(inside.removesuffix(","), ",")
    arguments = [_instances(each, own_type) for each in listed]
    if last in _UNIONS:
        return [each for argument in arguments for each in argument]
    if last in _WRAPPERS:
        return arguments[0]
    if last == "Coroutine":
        return arguments[-1]
    if last in ("type", "Type"):
        return [re.sub(r"\.(!|\^with<.*>)$", "", each) for each in arguments[0]]
    if last == "Callable":
        return [Compound.FUNCTION.of("", arguments[-1])]
    if last.lower() == "tuple" and listed[1:] != ["..."]:
        return [Compound.TUPLE.of(*arguments)]
    if last.lower() in _COLLECTIONS:
        return [f"{each}.{MANY}" for each in arguments[0] or [UNKNOWN]]
    if last.lower() in _MAPPINGS and len(arguments) == 2:
        return [Compound.MAPPING.of(*arguments)]
    return [f"{name}.{Compound.WITH.of(*arguments)}"]


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    parts: list[str] = []
    for piece in text.split(separator):
        if parts and parts[-1].count("[") > parts[-1].count("]"):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
    return parts
