"""What a renderer is given: any reply, as a list of parts."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from context_aware.model.impact import Affected, BrokenReference, Related, SelectedTest
from context_aware.model.results import Citation, Definition, Item, Mention, Note, Reference

REFERENCE_GROUPS = ("callers", "callees", "importers", "supertypes", "subtypes", "tests")
ROW_GROUPS = ("definitions", *REFERENCE_GROUPS, "mentions", "paths")
NAME_GROUPS = ("external", "missing", "without_source", "unresolved")
FINDING_GROUPS = ("changed", "broken", "related", "affected", "tests", "commands")

Entry = Reference | Definition | Mention


class Row(NamedTuple):
    """The references of one group to one id, from one file; or else one chain of `paths`."""

    group: str
    references: tuple[Entry, ...]
    path: str  # empty if an id already says it

    @property
    def key(self) -> Hashable:
        """The same with and without the source lines."""
        return self.group, *((each.id, each.path, each.line) for each in self.references)


class Name(NamedTuple):
    """A name that leads to no definition."""

    group: str
    text: str


class Passage(NamedTuple):
    """Prose: the user's task, or a model's answer."""

    id: str
    text: str


class Finding(NamedTuple):
    """An entry in one of the lists of `impact`."""

    group: str
    value: BrokenReference | Related | Affected | SelectedTest | str


Part = Item | Row | Finding | Name | Citation | Passage | Note


class Document(NamedTuple):
    parts: Sequence[Part] = ()
    notices: Sequence[str] = ()
    subject: str = ""  # the id that the rows are about
    is_complete: bool = True  # the search for the rows ran to its end
    elsewhere: int = 0  # lines on which the subject's name means another symbol
    confidence: str = ""  # that the first item is what a task has to change
    ranking: Sequence[str] = ()  # of a pack: its paths and its ids, each the likeliest first


def parts_of_group(parts: Sequence[Part], group: str) -> list[Row | Name]:
    return [part for part in parts if isinstance(part, Row | Name) and part.group == group]
