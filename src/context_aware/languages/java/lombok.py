"""The methods that Lombok's annotations give a field or a class."""

import re

from context_aware.languages.core.language import Accessor
from context_aware.model.facts import Symbol

_ANNOTATION = re.compile(r"@(?:lombok\.(?:experimental\.)?)?(\w+)(\(.*)?")
_IMPLIED = {"Data": ("Getter", "Setter"), "Value": ("Getter",), "SuperBuilder": ("Builder",)}


def accessors(symbol: Symbol, owner: Symbol) -> dict[str, Accessor]:
    """A builder is taken for the object that it builds."""
    shared = _annotations(owner)
    shared |= {each: "" for name in shared for each in _IMPLIED.get(name, ()) if each not in shared}
    if symbol is owner:
        names = ("builder", "toBuilder", "build") if "Builder" in shared else ()
        return dict.fromkeys(names, "set")
    if symbol.kind != "variable":
        return {}
    name, written = symbol.short_name, symbol.signature.partition("=")[0].split()
    given = ({} if "static" in written else shared) | _annotations(symbol)
    is_flag = "boolean" in written
    stem = name[2:] if is_flag and re.match("is[A-Z]", name) else name[:1].upper() + name[1:]
    getter, setter = ("is" if is_flag else "get") + stem, "set" + stem
    if re.search(r"fluent\s*=\s*true", given.get("Accessors", "")):
        getter = setter = name
    methods: tuple[tuple[str, str, Accessor], ...] = (
        ("Builder", name, "set"),
        ("With", "with" + stem, "set"),
        ("Setter", "" if "final" in written else setter, "set"),
        ("Getter", getter, "get"),
    )
    return {
        method: kind
        for annotation, method, kind in methods
        if method and "NONE" not in given.get(annotation, "NONE")
    }


def _annotations(symbol: Symbol) -> dict[str, str]:
    """With their arguments."""
    matches = map(_ANNOTATION.fullmatch, symbol.decorators)
    return {found[1]: found[2] or "" for found in matches if found}
