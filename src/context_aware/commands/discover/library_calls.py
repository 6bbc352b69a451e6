"""The signatures of the library calls that a pack's key items make."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from context_aware.graph.resolve.values import Outside
from context_aware.languages import language_named
from context_aware.libraries.answers import Definition
from context_aware.model.facts import CALL, CONSTRUCT, Outline
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.skeleton import symbol_skeleton
from context_aware.text.quoting import code

_MOST_SIGNATURES = 8
_MOST_STANDARD = 3
_MOST_CALLERS = 4
_MOST_NAMES = 24  # bounds the files that a first call parses
_LATER_CALL = 0.3  # what each further call adds, against the first
# What every programmer of a language knows by heart.
_is_common_knowledge = re.compile(
    r"""(?x)(
        typing | builtins | abc | collections\.abc | enum | copy | os\.path | sys | logging
        | warnings | unittest
        | java\.lang | java\.util\.(?:[A-Z]\w*|function|stream) | org\.slf4j
        | fmt | errors | strings | strconv | sync | context | testing | (?:node:)?path
        | (?:std|core|alloc)\.(?:collections|fmt|iter|mem|cmp|sync|vec|string|option|result)
    )(\.|$)"""
).match


def library_signatures(
    codebase: Codebase, keys: Mapping[Ref, float], least_weight: float
) -> Iterator[tuple[Ref, Item]]:
    """Other people's libraries before the standard one, and then the likeliest keys' first."""
    weights: dict[tuple[str, Outside], float] = defaultdict(float)
    callers: dict[tuple[str, Outside], Ref] = {}
    for key, chance in sorted(keys.items(), key=lambda each: -each[1])[:_MOST_CALLERS]:
        for name, count in Counter(_calls(codebase, key)).items():
            weights[key.path, name] += chance * (1 + _LATER_CALL * min(count - 1, 3))
            callers.setdefault((key.path, name), key)
    wanted = [each for each in weights if weights[each] > least_weight]
    wanted = sorted(wanted, key=lambda each: -weights[each])[:_MOST_NAMES]
    answers = {
        path: codebase.libraries.resolve(path, [name for other, name in wanted if other == path])
        for path in dict.fromkeys(path for path, _ in wanted)
    }
    found: dict[str, tuple[Definition, Ref]] = {}
    for path, name in wanted:
        for each in answers[path][name].definitions[:1]:
            if each.symbols:
                found.setdefault(each.id, (each, callers[path, name]))
    chosen = [each for each in found.values() if not each[0].is_standard]
    # A name that a wildcard imported shows its package only now, in its path.
    chosen += [
        (each, caller)
        for each, caller in found.values()
        if each.is_standard and not _is_common_knowledge(".".join(each.path.split("/")[1:]))
    ][:_MOST_STANDARD]
    for each, caller in chosen[:_MOST_SIGNATURES]:
        yield Ref(each.path, each.position), _item(each, codebase.snapshot.symbol(caller).name)


def _calls(codebase: Codebase, ref: Ref) -> Iterator[Outside]:
    if ref.is_file:
        return
    resolver = codebase.graph.resolver
    for use in codebase.graph.uses_in(ref):
        if CALL in use.expression or CONSTRUCT in use.expression:
            for step in resolver.steps(ref.path, use):
                for value in step.values if step.following.startswith((CALL, CONSTRUCT)) else ():
                    is_named = isinstance(value, Outside) and str(value) and not value.is_instance
                    if is_named and not _is_common_knowledge(str(value)):
                        assert isinstance(value, Outside)
                        yield value


def _item(definition: Definition, caller: str) -> Item:
    language, outline = language_named(definition.language), Outline(list(definition.symbols))
    first, is_class = outline.symbols[0], outline.symbols[0].kind == "class"
    tops = [0] if is_class else range(len(outline.symbols))
    hidden = definition.overloads - len(outline.symbols) + is_class
    remarks = ["members other than constructors are left out"] * is_class
    remarks += [f"{hidden} more overloads"] * (hidden > 0)
    return Item(
        id=definition.id,
        kind=first.kind,
        path=definition.path,
        name=first.name,
        start_line=first.start_line,
        end_line=max(each.end_line for each in outline.symbols),
        mode="skeleton",
        text="\n".join(symbol_skeleton(language, outline, at) for at in tops),
        library=definition.library,
        remark="; ".join(remarks),
        role="dependency",
        reasons=(f"called by {code(caller)}",),
    )
