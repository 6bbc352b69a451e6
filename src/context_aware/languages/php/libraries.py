"""What the methods of common libraries give, since their code is not read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of, words

if TYPE_CHECKING:
    from tree_sitter import Node

# Of Laravel's query builders, factories and models.
FLUENT = words(
    """
    addSelect count distinct fill for forceFill fresh groupBy has hasAttached having inRandomOrder
    join latest leftJoin limit load loadMissing offset oldest orWhere orderBy orderByDesc recycle
    refresh select sequence setRelation skip state take tap unless when where whereBelongsTo
    whereHas whereIn whereNot whereNotIn whereNotNull whereNull with withCount without
    """
)
ELEMENT_METHODS = words("find first firstOrFail firstWhere get last pop random shift sole")
COLLECTION_METHODS = words(
    "all each filter items load reject reverse shuffle slice sort sortBy take unique values where"
)
MOCK_TYPES = ("MockInterface", "MockObject")  # they do not say what is mocked

# Each gives an instance of the class that is its first argument.
_FACTORIES = words("app createMock createStub get make makeWith mock partialMock resolve spy")
_QUERIES = FLUENT | words("factory query")
_FINDERS = words(
    "create createOne find findOrFail first firstOrCreate firstOrFail firstOrNew firstWhere make"
    " makeOne sole updateOrCreate"
)
MAKERS = _FACTORIES | _FINDERS
_LONGEST_CHAIN = 30


def called(call: Node | None) -> str:
    if call is None:
        return ""
    return text_of(call.child_by_field_name("name") or call.child_by_field_name("function"))


def class_argument(call: Node) -> Node | None:
    listed = call.child_by_field_name("arguments")
    first = listed.named_child(0) if listed and listed.named_child_count else None
    is_class = first is not None and first.named_child_count and text_of(first).endswith("::class")
    return first.named_children[-1] if first and is_class else None


def class_made_by(call: Node, name: str) -> Node | None:
    """The class in `app(Mailer::class)`, and in `Song::query()->first()`."""
    if name in _FACTORIES and (made := class_argument(call)):
        return made
    link: Node | None = call
    for _ in range(_LONGEST_CHAIN if name in _FINDERS else 0):
        if link is None or (link != call and called(link) not in _QUERIES):
            break
        if link.type == "scoped_call_expression":
            return link.child(0)
        link = link.child_by_field_name("object")
    return None
