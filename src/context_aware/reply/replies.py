"""What the reading commands return."""

from collections.abc import Iterator
from typing import get_args

from msgspec import Struct, json

from context_aware.errors import UsageError
from context_aware.model.impact import Affected, BrokenReference, Related, SelectedTest
from context_aware.model.results import (
    Citation,
    Confidence,
    Definition,
    Format,
    Item,
    Mention,
    ModelUsage,
    Note,
    RankedFile,
    RankedSymbol,
    Reference,
)
from context_aware.reply.document import (
    FINDING_GROUPS,
    NAME_GROUPS,
    ROW_GROUPS,
    Document,
    Entry,
    Finding,
    Name,
    Passage,
    Row,
)
from context_aware.reply.formats import renderer

STOPPED_EARLY = (
    "The search stopped once it had more than fits, so any list may be incomplete, and its count"
    " too low; a larger budget searches further."
)


class Renderable(Struct, frozen=True, kw_only=True):
    def render(self, format: Format = "xml") -> str:
        if format not in get_args(Format):
            raise UsageError(f"unknown format {format!r}; use {', '.join(get_args(Format))}")
        if format == "json":
            return json.encode(self).decode()
        return renderer(format).render(self._document())

    def _document(self) -> Document:
        raise NotImplementedError


def document_of(reply: Renderable) -> Document:
    return reply._document()


class Reply(Renderable, frozen=True, kw_only=True):
    """The answer of `query` and `retrieve`."""

    items: tuple[Item, ...]
    tokens: int = 0  # estimated, for the brief, or else the longer of the XML and the Markdown
    omitted: tuple[str, ...] = ()  # the ids that the budget left out
    notices: tuple[str, ...] = ()  # what is missing or doubtful, and what to do about it

    def _document(self) -> Document:
        return Document(self.items, self.notices)


class Pack(Reply, frozen=True, kw_only=True):
    """The answer of `discover`: the rankings, and the items that fit the budget."""

    files: tuple[RankedFile, ...]
    symbols: tuple[RankedSymbol, ...]
    task: str  # as the pack repeats it: cut only if it alone exceeds the budget
    notes: tuple[Note, ...] = ()  # those that bear on the task, and are not with an item
    usage: ModelUsage | None = None  # of a refinement
    confidence: Confidence | None = None  # in the best key; None if nothing was ranked

    def _document(self) -> Document:
        ranking = [*(each.path for each in self.files), *(each.id for each in self.symbols)]
        return _with_task(self)._replace(confidence=self.confidence or "", ranking=ranking)


class ContextSet(Reply, frozen=True, kw_only=True):
    """A saved set, rendered from the current code."""

    name: str
    revision: str  # changes with each edit
    task: str  # as in a pack
    budget: int  # what it was last discovered or compacted for
    dropped: tuple[str, ...]
    changed: tuple[str, ...]  # the ids whose source is not what it was when they were saved
    gone: tuple[str, ...]  # the ids that no longer name anything
    notes: tuple[Note, ...] = ()

    def _document(self) -> Document:
        return _with_task(self)


def _with_task(reply: Pack | ContextSet) -> Document:
    task = [Passage("task", reply.task)] if reply.task else []
    return Document([*reply.items, *reply.notes, *task], reply.notices)


class References(Renderable, frozen=True, kw_only=True):
    """For a method, `supertypes` are those that it overrides, and `subtypes` its overrides."""

    id: str
    definitions: tuple[Definition, ...] = ()
    callers: tuple[Reference, ...] = ()
    callees: tuple[Reference, ...] = ()
    importers: tuple[Reference, ...] = ()
    supertypes: tuple[Reference, ...] = ()
    subtypes: tuple[Reference, ...] = ()
    tests: tuple[Reference, ...] = ()  # these are among the callers too
    mentions: tuple[Mention, ...] = ()  # the other lines that have the name and may mean it
    elsewhere: int = 0  # how many lines have the name and are proven to mean another symbol
    paths: tuple[tuple[Reference, ...], ...] = ()  # the chains that lead to `to`, shortest first
    external: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # of those, the ones whose library is not installed
    without_source: tuple[str, ...] = ()  # and the ones whose library is, but only compiled
    unresolved: tuple[str, ...] = ()
    tokens: int = 0
    notices: tuple[str, ...] = ()

    def _document(self) -> Document:
        rows = [row for group in ROW_GROUPS for row in self._rows(group)]
        names = [Name(group, name) for group in NAME_GROUPS for name in getattr(self, group)]
        is_complete = STOPPED_EARLY not in self.notices
        return Document([*rows, *names], self.notices, self.id, is_complete, self.elsewhere)

    def _rows(self, group: str) -> Iterator[Row]:
        if group == "paths":
            yield from (Row(group, chain, "") for chain in self.paths if chain)
            return
        tests = {(each.id, each.line) for each in self.tests} if group == "callers" else ()
        alike: dict[tuple[object, ...], list[Entry]] = {}
        for each in getattr(self, group):
            if (each.id, each.line) not in tests:
                alike.setdefault(_what_a_row_shares(each), []).append(each)
        for entries in alike.values():
            first = entries[0]
            holder = self.id if group in ("callees", "supertypes") else first.id
            is_known = f":{first.path}:" in holder + ":"
            yield Row(group, tuple(entries), "" if is_known else first.path)


def _what_a_row_shares(entry: Entry) -> tuple[object, ...]:
    shared = entry.id, entry.path, bool(entry.text)
    if isinstance(entry, Reference):
        return *shared, entry.confidence, entry.depth
    return *shared, isinstance(entry, Mention) and entry.kind


class Impact(Renderable, frozen=True, kw_only=True):
    """The answer of `impact`."""

    changed: tuple[str, ...] = ()  # ids, also of what is now gone
    broken: tuple[BrokenReference, ...] = ()  # the certain ones first
    related: tuple[Related, ...] = ()  # the likeliest first
    affected: tuple[Affected, ...] = ()
    tests: tuple[SelectedTest, ...] = ()  # the likeliest to fail first
    commands: tuple[str, ...] = ()  # shell lines that run those tests from the root
    tokens: int = 0
    notices: tuple[str, ...] = ()

    def _document(self) -> Document:
        parts = [Finding(group, each) for group in FINDING_GROUPS for each in getattr(self, group)]
        return Document(parts, self.notices)


class Answer(Renderable, frozen=True, kw_only=True):
    """A model's words. That its citations exist is checked; that it is right is not."""

    text: str
    citations: tuple[Citation, ...]
    usage: ModelUsage
    tokens: int = 0  # estimated, for the brief, or else the longer of the XML and the Markdown
    notices: tuple[str, ...] = ()

    def _document(self) -> Document:
        return Document([Passage("answer", self.text), *self.citations], self.notices)
