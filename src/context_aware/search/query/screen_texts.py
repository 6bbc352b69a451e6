"""Puts the way from a text on the screen to its code among a query's hits."""

from context_aware.search.query.hits import Filter, Hit
from context_aware.search.texts.keys import keys_between, keys_for
from context_aware.search.texts.screens import MOST_FILES, follow, looks_like_text
from context_aware.search.texts.uses import Finder
from context_aware.store.snapshot import Snapshot

_MOST_NAMED = 3


def with_screen_text(
    root: str, snapshot: Snapshot, text: str, scope: Filter, hits: list[Hit], limit: int
) -> list[Hit]:
    """Code with that name keeps its lead. Quotes make a text of what could be a name."""
    finder = Finder(root, snapshot, MOST_FILES, scope.has_path)
    typed, text = text.strip(), text.strip().strip("\"'“”")
    named = [hit for hit in hits[:_MOST_NAMED] if hit.is_named and not hit.ref.is_file]
    keys = [
        key
        for ref, *_ in filter(lambda hit: hit.is_exact, named)
        for symbol in [snapshot.symbol(ref)]
        if symbol.end_line - symbol.start_line < 2 or ref.path.endswith("strings")
        for key in keys_between(snapshot, ref.path, symbol.start_line, symbol.end_line)
    ]
    is_text = looks_like_text(text) and (
        " " in text or not text[0].islower() or not typed.isalnum()
    )
    if is_text:
        keys = keys_for(finder, text, in_any_language=True) or keys
    found = follow(finder, text, keys, is_text and not text[0].islower(), (), limit + 1)
    steps = [
        Hit(ref, tuple(filter(None, [reason])), lines)
        for ref, lines, reason, _ in found.steps
        if scope.has_path(ref.path)
        and scope.kind in (None, "file" if ref.is_file else snapshot.symbol(ref).kind)
    ]
    if not steps:
        return hits
    # What spells a text as a screen does is not looking for a function with those words.
    is_as_shown = " " in text and not text[0].islower()
    first = [
        hit
        for hit in named
        if snapshot.entry(hit.ref.path).language and (hit.is_exact or not is_as_shown)
    ]
    rest = [hit for hit in hits if hit.lines or hit.is_exact or not (is_as_shown and found.uses)]
    merged: dict[object, Hit] = {}
    for hit in [*first, *steps]:
        known = merged.setdefault(hit.ref, hit)
        merged[hit.ref] = known._replace(lines=tuple(sorted({*known.lines, *hit.lines})))
    return [*merged.values(), *(hit for hit in rest if hit.ref not in merged)]
