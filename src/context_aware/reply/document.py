"""What a renderer is given: any reply, as a list of parts."""

from collections.abc import Sequence
from typing import NamedTuple

from context_aware.model.results import Citation, Item, Note, Reference

REFERENCE_GROUPS = ("callers", "callees", "importers", "supertypes", "subtypes", "tests")
NAME_GROUPS = ("external", "missing", "without_source", "unresolved")


class Row(NamedTuple):
    """The references of one group to one id, from one file."""

    group: str
    references: tuple[Reference, ...]
    path: str  # empty if an id already says it


class Name(NamedTuple):
    """A name that leads to no definition."""

    group: str
    text: str


class Passage(NamedTuple):
    """Prose: the user's task, or a model's answer."""

    id: str
    text: str


Part = Item | Row | Name | Citation | Passage | Note


class Document(NamedTuple):
    parts: Sequence[Part] = ()
    notices: Sequence[str] = ()
    subject: str = ""  # the id that the rows are about
    is_complete: bool = True  # the search for the rows ran to its end
    confidence: str = ""  # that the first item is what a task has to change
    ranking: Sequence[str] = ()  # of a pack: its paths and its ids, each the likeliest first
