"""The one fitter: chooses among the forms of what a command offers, within a budget.

A command offers parts in order of worth, each in its forms from the richest down. The fitter takes
the first form that fits. A part can be offered again, and then pays only for what it grows by.
So "a line for each, then source for the best" is just two rounds of offers.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

from msgspec.structs import replace

from context_aware.errors import UsageError
from context_aware.model.notices import Call, Notice, Wording, as_command, worded
from context_aware.model.results import Format, Item, Note
from context_aware.reply.document import Document, Part, Passage, Row
from context_aware.reply.formats import document_tokens, renderers_for, written_tokens
from context_aware.reply.replies import Renderable, document_of
from context_aware.text.tokens import count_tokens

R = TypeVar("R", bound=Renderable)

# A function is an elastic form: it makes a part whose text has about that many tokens, if it can.
Form = Part | Callable[[int], Part | None]

UNLIMITED = 10**12
_NOTES_SHARE = 0.2  # of the budget: the most that notes take away from code
_SMALLEST_PART = 12  # tokens
_LONGEST_TOKEN = 32  # characters
_TRIES = 5  # of an elastic form
_GROWTH = 2  # of the shares, from one round to the next


class Output(NamedTuple):
    """How the caller wants its reply."""

    budget: int | None
    format: Format = "xml"
    wording: Wording = as_command
    repeats_task: bool = True  # False for a reader who has just written it

    @property
    def is_brief(self) -> bool:
        """The reader can ask again, so it gets what is likely enough and not all that may help."""
        return self.format == "brief"


class Notes(Protocol):
    def about(self, item: Item | None) -> Sequence[Note]:
        """Those that come with an item; or else with the reply as a whole."""

    def placed(self, items: Sequence[Item]) -> dict[Note, str | None]:
        """Each note with the id of its item, the most important first."""


class _Taken(NamedTuple):
    part: Part
    tokens: int


class _Step(NamedTuple):
    key: Hashable
    before: _Taken | None
    forms: Iterator[Form]  # the one that was taken, and those after it


class _NoRoomError(Exception):
    def __init__(self, needed: int) -> None:
        self.needed = needed


def fit(output: Output, build: Callable[["Fitter"], R]) -> R:
    """If the budget is too small, the error names one that was tried and is enough."""
    budget = output.budget
    while True:
        try:
            reply = build(Fitter(output._replace(budget=budget)))
        except _NoRoomError as error:
            budget = max(error.needed, (budget or 0) + 1)
            continue
        if budget != output.budget:
            raise too_small(output.budget, budget)
        return reply


def too_small(budget: int | None, needed: int | None) -> UsageError:
    message = f"a budget of {budget} tokens is too small for anything; give at least {needed}"
    return UsageError(message)


class Fitter:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.budget = output.budget or UNLIMITED
        self._renderer = renderers_for(output.format)[0]
        self._spent = self._empty = document_tokens(Document(), output.format)
        self._ceiling = self.budget
        self._taken: dict[Hashable, _Taken] = {}
        self._headings: Counter[str] = Counter()
        self._steps: list[_Step] = []
        self._notices: dict[str, None] = {}
        self._notes: Notes | None = None
        self._held: dict[Note, int] = {}  # the room that is kept for each
        self._held_tokens = 0
        self._is_too_small = False  # a larger budget would have taken a part

    @property
    def room(self) -> int:
        return self._ceiling - self._spent

    @property
    def parts(self) -> list[Part]:
        """In the order in which they were first taken."""
        return [each.part for each in self._taken.values()]

    @property
    def items(self) -> list[Item]:
        return [part for part in self.parts if isinstance(part, Item)]

    def item(self, id_: str) -> Item | None:
        taken = self._taken.get(id_)
        return taken.part if taken and isinstance(taken.part, Item) else None

    def cost(self, *parts: Part) -> int:
        """Of one part by itself; of several, with the headings that they share."""
        headings = {self._renderer.heading(part): part for part in parts} if parts[1:] else {}
        tokens = sum(written_tokens(self._renderer.write(part), [part]) for part in parts)
        return tokens + sum(map(self._heading_cost, headings.values()))

    @contextmanager
    def within(self, tokens: float) -> Iterator[None]:
        """Meanwhile, all offers together get this much at most."""
        ceiling = self._ceiling
        self._ceiling = min(ceiling, self._spent + int(tokens))
        try:
            yield
        finally:
            self._ceiling = ceiling

    def frame(self, document: Document) -> None:
        """Counts what the reply has whatever is taken, such as the task."""
        self._spent += document_tokens(document, self.output.format) - self._empty

    def notice(self, *notices: Notice, if_room: bool = False) -> None:
        for notice in filter(None, notices):
            text = worded(notice, self.output.wording)
            tokens = document_tokens(Document(notices=[text]), self.output.format) - self._empty
            if text not in self._notices and (tokens <= self.room or not if_room):
                self._notices[text] = None
                self._spent += tokens

    def use_notes(self, notes: Notes) -> None:
        """From now on, room is kept for the notes of each item that is taken."""
        self._notes = notes
        self._hold(self._notes_for(None))

    def offer(self, forms: Iterable[Form], limit: float = UNLIMITED) -> Part | None:
        """Takes the first form that fits the room and the limit. It never makes a part smaller."""
        self._is_too_small |= self.budget - self._spent < _SMALLEST_PART
        forms = iter(forms)
        for form in forms if self.room > 0 else ():
            if taken := self._fitted(form, int(limit)):
                return self._take(taken, chain([form], forms))
        return None

    def offer_together(self, offers: Sequence[Callable[[int], bool]], least: int) -> None:
        """Shares the room, so that small parts are whole and large ones about equal.

        Each offer is made with a limit that grows, until it says that its part is whole.
        """
        limit = max(least, self.room // max(len(offers), 1) // _GROWTH)
        while offers and self.room >= _SMALLEST_PART:
            offers = [each for each in offers if self.room < _SMALLEST_PART or not each(limit)]
            if limit >= self.budget:
                break
            limit += max(self.room // max(len(offers), 1), limit // _GROWTH)

    def withdraw(self, id_: str) -> None:
        self._set(id_, None)
        self._steps = [step for step in self._steps if step.key != id_]

    def as_it_is(self, reply: R) -> R | None:
        """A whole reply with the notices so far, if it fits, so that nothing has to be offered."""
        reply = replace(reply, notices=tuple(self._notices))
        tokens = document_tokens(document_of(reply), self.output.format)
        return replace(reply, tokens=tokens) if tokens <= self.budget else None

    def finish(self, assemble: Callable[[list[Part]], R], *closing: Callable[[], Notice]) -> R:
        """The reply of the parts that were taken, with notices that depend on which those are."""
        for_notes = self._held_tokens + max(self.room, 0)
        while True:
            parts, notice, used = self._with_notes(for_notes)
            last = filter(None, [*(each() for each in closing), notice])
            notices = (worded(each, self.output.wording) for each in last)
            reply = replace(assemble(parts), notices=(*self._notices, *notices))
            tokens = document_tokens(document_of(reply), self.output.format)
            excess = tokens - self.budget
            if not parts and self._is_too_small:
                raise _NoRoomError(max(tokens, self.budget * 11 // 10))
            if excess <= 0:
                return replace(reply, tokens=tokens)
            if used > self._held_tokens:
                for_notes = max(used - excess, self._held_tokens)
                continue
            for_notes = self._held_tokens
            self._give_back(excess)
            if not self._taken:
                raise _NoRoomError(tokens)

    def _fitted(self, form: Form, limit: int) -> _Taken | None:
        size, last_spare = min(limit, self.room), 0
        for attempt in range(_TRIES):
            part = form(size) if callable(form) else form
            if part is None:
                return None
            before = self._taken.get(_key(part))
            free = self.room + (before.tokens if before else 0)
            if isinstance(part, Item) and len(part.text) > _LONGEST_TOKEN * self.budget:
                self._is_too_small = True
                return None  # not worth counting
            is_far_over = isinstance(part, Item) and len(part.text) > _LONGEST_TOKEN * min(
                limit, free
            )
            if is_far_over and self._taken and not callable(form):
                return None
            tokens, shared = self.cost(part), self._heading_cost(part)
            if isinstance(part, Item):
                shared += sum(self._notes_for(part).values())
            spare = min(limit, free - shared) - tokens
            self._is_too_small |= self._spent + tokens + shared > self.budget
            if callable(form) and before and not attempt and size < min(limit, free):
                size = min(limit, free)  # it can also use the room that it has already
            elif spare >= 0:
                return _Taken(part, tokens) if not before or tokens >= before.tokens else None
            elif callable(form) and isinstance(part, Item | Passage):
                size = min(size, count_tokens(part.text))
                # A form that shrinks in large steps may not have moved.
                step = max(-spare, size // 5 if spare == last_spare else 0)
                size = max(size - step, size // 3)  # escapes can cost more than the text
                last_spare = spare
            else:
                return None
        return None

    def _take(self, taken: _Taken, forms: Iterator[Form]) -> Part:
        key = _key(taken.part)
        self._steps.append(_Step(key, self._taken.get(key), forms))
        self._set(key, taken)
        if isinstance(taken.part, Item):
            self._hold(self._notes_for(taken.part))
        return taken.part

    def _set(self, key: Hashable, taken: _Taken | None) -> None:
        if before := self._taken.get(key):
            self._headings[self._renderer.heading(before.part)] -= 1
            self._spent -= before.tokens + self._heading_cost(before.part)
        if taken:
            self._spent += taken.tokens + self._heading_cost(taken.part)
            self._headings[self._renderer.heading(taken.part)] += 1
            self._taken[key] = taken
        else:
            self._taken.pop(key, None)

    def _heading_cost(self, part: Part) -> int:
        heading = self._renderer.heading(part)
        return count_tokens(heading + "\n") if heading and not self._headings[heading] else 0

    def _give_back(self, tokens: int) -> None:
        """Undoes the last offers. The one that frees enough is made again with what remains."""
        with self.within(-tokens):
            while self._steps and self.room < 0:
                step = self._steps.pop()
                self._set(step.key, step.before)
                self.offer(step.forms)

    def _notes_for(self, item: Item | None) -> dict[Note, int]:
        """Those that still need room, as far as the notes' share goes."""
        found, share = {}, int(self.budget * _NOTES_SHARE) - self._held_tokens
        for note in self._notes.about(item) if self._notes else ():
            if note not in self._held and (tokens := self.cost(note)) <= share:
                found[note] = tokens
                share -= tokens
        return found

    def _hold(self, notes: dict[Note, int]) -> None:
        self._held |= notes
        self._held_tokens += sum(notes.values())
        self._spent += sum(notes.values())

    def _with_notes(self, room: int) -> tuple[list[Part], Notice, int]:
        """The parts with the notes that fit, a notice of the rest, and the tokens of the notes."""
        placed = self._notes.placed(self.items) if self._notes else {}
        kept: dict[str | None, list[Note]] = {}
        used = left_out = 0
        for note, id_ in placed.items():
            if used + (tokens := self.cost(note)) <= room:
                kept.setdefault(id_, []).append(note)
                used += tokens
            else:
                left_out += 1
        parts: list[Part] = []
        for part, tokens in self._taken.values():
            if isinstance(part, Item):
                if part.id in kept:
                    tokens = self.cost(part := replace(part, notes=tuple(kept[part.id])))
                part = replace(part, tokens=tokens)
            parts.append(part)
        notice = (f"Notes left out for the budget: {left_out}. See ", Call("notes list"), ".")
        return [*parts, *kept.get(None, ())], notice if left_out else "", used


def _key(part: Part) -> Hashable:
    if isinstance(part, Row):
        return part.key
    return part.id if isinstance(part, Item | Passage) else part
