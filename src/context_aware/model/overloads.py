"""Tells the signatures that are only for a type checker from the definition that has the code."""

from context_aware.model.facts import Outline, Symbol


def is_overload_stub(symbol: Symbol, outline: Outline) -> bool:
    if not symbol.suffix:
        return False
    if any(each.rpartition(".")[2].lstrip("@") == "overload" for each in symbol.decorators):
        return True
    namesakes = (each for each in outline.symbols if each.name == symbol.name)
    return symbol.kind == "function" and not _has_body(symbol) and any(map(_has_body, namesakes))


def _has_body(symbol: Symbol) -> bool:
    return symbol.body_start < symbol.span[1]
