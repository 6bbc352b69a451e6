"""Follows the texts that a task or a query has from the screen to the code that shows them."""

import re
from collections.abc import Collection, Iterable
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from context_aware.model.ids import Ref
from context_aware.search.query.hits import lines_by_symbol
from context_aware.search.ranking.task import Task
from context_aware.search.texts.keys import Key, keys_for, keys_within
from context_aware.search.texts.uses import Finder, Place
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import brief
from context_aware.text.stop_words import STOP_TERMS
from context_aware.text.terms import terms

MOST_FILES = 300  # that one search reads
_MOST_TEXTS, _MOST_KEYS, _MOST_PLACES, _MOST_BESIDE_A_TASK = 6, 20, 30, 8
_QUOTED = (
    r"""(?x) "([^"\n]{2,300})" | [“„]([^“”\n]{2,300})[”“] | [«「]([^»」\n]{2,300})[»」]"""
    r"""| `([^`\n]{2,300})` | (?<!\w) ['‘]((?:[^'’\n]|(?<=\w)['’](?=\w)){2,300})['’] (?!\w)"""
)
_CODE = r"[_={}\[\]<>\\]|\w\(|^[^\s@]*[a-z][A-Z./]\w\S*$"
# A task with no other words than these asks only where its text comes from.
_ASKING = """text string label message wording copy title heading button tooltip ui screen page app
    come comes show shown shows display displayed render rendered define defined find used code"""


class Step(NamedTuple):
    """Lines on the way from a text to its code."""

    ref: Ref
    lines: tuple[int, ...]
    reason: str
    is_key: bool = False


class ScreenText(NamedTuple):
    text: str
    steps: list[Step]  # each key, and then its uses; then the code that has the text itself
    left_out: int  # places
    is_complete: bool  # False if a search stopped at its limit
    is_in_title: bool = True

    @property
    def uses(self) -> list[Step]:
        return [step for step in self.steps if not step.is_key]


def texts_of(root: str, snapshot: Snapshot, task: Task) -> list[ScreenText]:
    finder, first_line = Finder(root, snapshot, MOST_FILES), _first_line(task)
    most = _MOST_PLACES if _only_asks(task) else _MOST_BESIDE_A_TASK
    followed = partial(follow, finder, context=task.views["opening"].keys(), most=most)
    in_title, found = _quoted(first_line)[:_MOST_TEXTS], []
    for text in in_title:
        # Without a catalogue to say so, only a capital sets a screen's text apart from a name.
        is_literal = not text[0].islower() and f"`{text}`" not in first_line
        found.append(followed(text, keys_for(finder, text, in_any_language=True), is_literal))
    if not in_title and task.text.strip() == first_line and looks_like_text(first_line):
        keys = keys_for(finder, first_line, in_any_language=False) if " " in first_line else []
        found += [followed(first_line, keys, False)] if keys else []
    hints = [] if found else [followed("", keys_within(snapshot, task.title), False)]
    for text in _quoted(task.prose[:5000])[:_MOST_TEXTS]:
        if text not in in_title and (" " in text or text.istitle()):
            hints.append(followed(text, keys_for(finder, text, in_any_language=False), False))
    found += (each._replace(is_in_title=False) for each in hints)
    return [each for each in found if each.steps]


def asks_only_for(task: Task, texts: list[ScreenText]) -> bool:
    """True if it asks only where its texts come from, and code was found for each."""
    found = {each.text for each in texts if each.uses}
    return bool(found) and _only_asks(task) and found.issuperset(_quoted(_first_line(task)))


def _only_asks(task: Task) -> bool:
    rest = re.sub(_QUOTED, " ", task.text) if len(task.text) < 1000 else task.text
    return rest != task.text and STOP_TERMS.union(terms(_ASKING)).issuperset(terms(rest))


def _first_line(task: Task) -> str:
    return task.text.strip().partition("\n")[0][:1000]


def looks_like_text(text: str) -> bool:
    return len(text) < 1000 and any(map(str.isalpha, text)) and not re.search(_CODE, text)


def follow(
    finder: Finder,
    text: str,
    keys: list[Key],
    is_literal: bool,
    context: Collection[str],
    most: int,
) -> ScreenText:
    """If there are many places, those go first whose key or path has the words of `context`."""

    def distance(*names: str) -> int:
        return -len(set(terms(" ".join(names))).intersection(context))

    finder.is_complete = True
    keys = sorted(keys, key=lambda key: distance(key.name))
    uses: dict[Key | None, list[Place]] = {
        key: finder.uses(key.path, key.catalogue, key.name) for key in keys[:_MOST_KEYS]
    }
    # A key that no code uses is not what the screen shows, unless there is no other.
    uses = {key: own for key, own in uses.items() if own} or dict(list(uses.items())[:2])
    if is_literal:
        uses[None] = finder.holders(text, any_case=not any(uses.values()))
    for own in uses.values():
        own.sort(key=lambda place: distance(place.path))
    in_turns = (place for turn in zip_longest(*uses.values()) for place in turn if place)
    places = list(dict.fromkeys(in_turns))
    unshown, steps = set(places[:most]), list[Step]()
    for key, own in uses.items():
        kept = [place for place in own if place in unshown]
        unshown.difference_update(kept)
        if key and (kept or not own):
            steps += _key_steps(finder, key, is_used=bool(own))
        steps += _use_steps(finder.snapshot, key, kept)
    return ScreenText(text, steps, len(places[most:]) + len(keys[_MOST_KEYS:]), finder.is_complete)


def _quoted(text: str) -> list[str]:
    found = ("".join(match.groups("")).strip() for match in re.finditer(_QUOTED, text))
    return list(filter(looks_like_text, dict.fromkeys(found)))


def _key_steps(finder: Finder, key: Key, *, is_used: bool) -> list[Step]:
    snapshot = finder.snapshot
    reason = "" if is_used else "no code was found to use this key"
    if not finder.is_complete:
        reason = "the search for its uses was cut short; `refs` has them all"
    if not snapshot.entry(key.path).has_text:
        return [Step(Ref(key.path), (), f"line {key.line} translates {brief(key.name)}", True)]
    (position,) = lines_by_symbol(snapshot.outline(key.path).symbols, [key.line])
    return [Step(Ref(key.path, position), (key.line,), reason, True)]


def _use_steps(snapshot: Snapshot, key: Key | None, places: list[Place]) -> Iterable[Step]:
    for path in dict.fromkeys(place.path for place in places):
        own = [place for place in places if place.path == path]
        reason = "has the text"
        if key:
            reason = f"{'may build' if own[0].is_built else 'uses'} {brief(key.name)}"
        lines = sorted(place.line for place in own)
        for position, held in lines_by_symbol(snapshot.outline(path).symbols, lines).items():
            yield Step(Ref(path, position), tuple(held), reason)
