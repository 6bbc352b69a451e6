"""Finds what became of an entry whose id names nothing now."""

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from context_aware.commands.sets.entries import digest_of
from context_aware.commands.sets.format import Entry
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.text.quoting import brief
from context_aware.text.terms import name_key

_MOST_COMPARED = 200
_LEAST_SIMILARITY = 0.7


class Whereabouts(Struct, frozen=True):
    id: str
    successor: str = ""
    is_guess: bool = False  # otherwise it alone has the same source
    problem: str = ""  # of its file, which may be all that hides it

    def __str__(self) -> str:
        if self.successor:
            now = "perhaps now" if self.is_guess else "now"
            return f"{brief(self.id)} ({now} {brief(self.successor, 200)})"
        return brief(self.id) + (f" (its file is {self.problem})" if self.problem else "")


def whereabouts(codebase: Codebase, entry: Entry) -> Whereabouts:
    if found := re.fullmatch(r"(class|function|variable):(.*?):([^(#]+).*", entry.id, re.DOTALL):
        return _of_symbol(codebase, entry, *found.groups())
    if entry.id.startswith("file:"):
        return _of_file(codebase, entry)
    return Whereabouts(entry.id)


def _of_symbol(codebase: Codebase, entry: Entry, kind: str, path: str, name: str) -> Whereabouts:
    snapshot, (owner, _, short) = codebase.snapshot, name.rpartition(".")
    has_file = path in snapshot.roles and snapshot.entry(path).has_text
    symbols = snapshot.outline(path).symbols if has_file else ()
    siblings = {
        Ref(path, at): each.short_name
        for at, each in enumerate(symbols)
        if each.kind == kind and each.name.rpartition(".")[0] == owner
    }
    similarity = {ref: _similarity(short, new) for ref, new in siblings.items()}
    renamed = sorted(siblings, key=lambda ref: -similarity[ref])[:_MOST_COMPARED]
    moved = [n for n in snapshot.named_any([name_key(short)], _MOST_COMPARED) if n.kind == kind]
    moved.sort(key=lambda each: (each.ref.path != path, -_similarity(name, each.name)))
    candidates = dict.fromkeys([*renamed, *(each.ref for each in moved)])
    same = [ref for ref in candidates if entry.digest in _digests_under(short, codebase, ref)]
    # Classes often have equal methods, so one in another class may have been there all along.
    has_class = any(each.name == owner for each in symbols)
    if len(same) == 1 and (same[0] in siblings or not has_class):
        return Whereabouts(entry.id, codebase.id_of(same[0]))
    if has_file and (problem := snapshot.entry(path).problem):
        return Whereabouts(entry.id, problem=problem)
    namesakes = [each.ref for each in moved if each.name == name]
    similar = [ref for ref in renamed if similarity[ref] >= _LEAST_SIMILARITY]
    return _guess(codebase, entry, same or (namesakes if len(namesakes) == 1 else similar))


def _similarity(old: str, new: str) -> float:
    return SequenceMatcher(None, old, new).ratio()


def _digests_under(old_name: str, codebase: Codebase, ref: Ref) -> Iterator[str]:
    """Of its source with the old name put back: everywhere, or else in the definition alone."""
    text, name = codebase.item(ref, "full").text, codebase.snapshot.symbol(ref).short_name
    for count in (0, 1):
        pattern = rf"(?<!\w){re.escape(name)}(?!\w)"
        yield digest_of([re.sub(pattern, lambda _: old_name, text, count=count)])


def _of_file(codebase: Codebase, entry: Entry) -> Whereabouts:
    folder, name = posixpath.split(entry.id.removeprefix("file:"))
    paths = codebase.snapshot.sorted_paths
    moved = [Ref(path) for path in paths if posixpath.basename(path) == name]
    renamed = [Ref(path) for path in paths if posixpath.dirname(path) == folder]
    for ref in [*moved, *renamed][:_MOST_COMPARED]:
        text = codebase.item(ref, "full").text
        if text and digest_of([text]) == entry.digest:
            return Whereabouts(entry.id, codebase.id_of(ref))
    return _guess(codebase, entry, moved if len(moved) == 1 else [])


def _guess(codebase: Codebase, entry: Entry, refs: list[Ref]) -> Whereabouts:
    return Whereabouts(entry.id, codebase.id_of(refs[0]) if refs else "", is_guess=bool(refs))
