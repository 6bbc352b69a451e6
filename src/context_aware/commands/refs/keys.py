"""The uses of a translation key."""

from context_aware.commands.refs.lines import Lines
from context_aware.graph.occurrences import Linked
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice
from context_aware.reply.codebase import Codebase
from context_aware.reply.replies import References
from context_aware.search.query.hits import lines_by_symbol
from context_aware.search.texts.keys import keys_between, keys_for
from context_aware.search.texts.uses import Finder
from context_aware.text.quoting import brief, first_few

_MOST_KEYS = 200


def keys_with_text(codebase: Codebase, text: str) -> list[Ref]:
    snapshot = codebase.snapshot
    keys = keys_for(Finder(codebase.root, snapshot), text, in_any_language=False)
    refs = (
        Ref(key.path, position)
        for key in keys
        for position in lines_by_symbol(snapshot.outline(key.path).symbols, [key.line])
    )
    return list(dict.fromkeys(refs))


def key_references(
    codebase: Codebase, lines: Lines, target: Ref
) -> tuple[References, list[Notice]] | None:
    """None unless it is a catalogue's key or group. Uses go by spelling, so none is exact."""
    if target.is_file:
        return None
    symbol = codebase.snapshot.symbol(target)
    if not (
        keys := keys_between(codebase.snapshot, target.path, symbol.start_line, symbol.end_line)
    ):
        return None
    snapshot, finder = codebase.snapshot, Finder(codebase.root, codebase.snapshot)
    uses = {key: finder.uses(key.path, key.catalogue, key.name) for key in keys[:_MOST_KEYS]}
    places = list(dict.fromkeys(place for own in uses.values() for place in own))
    callers = []
    for path, line, _ in places:
        (position,) = lines_by_symbol(snapshot.outline(path).symbols, [line])
        start = codebase.graph.source(path).start_of(line)
        if lines.keeps(use := Linked(Ref(path, position), line, start, "read", False)):
            callers.append(lines.reference(use))
    notices: list[Notice] = []
    if any(place.is_built for place in places):
        notices.append("Some of these lines have only the start of the key, and build the rest.")
    if unused := [key.name for key, own in uses.items() if not own]:
        text = f"No line spells {first_few(unused, 5, brief)}"
        notices.append(f"{text}; a framework may use it, or code may build it.")
    if keys[_MOST_KEYS:]:
        notices.append(f"Only the first {_MOST_KEYS} of {len(keys)} keys were searched for.")
    name = snapshot.symbol(target).short_name if "." in keys[0].name else keys[0].name
    notices.append(("Translations are left out; ", Call("query", name, literal=True), " has them."))
    reply = References(
        id=codebase.id_of(target),
        definitions=(lines.definition(target),),
        callers=tuple(callers),
        tests=tuple(each for each in callers if snapshot.entry(each.path).is_test),
    )
    return reply, notices
