"""A set as the page draws it."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field, json
from msgspec.structs import asdict

from context_aware import ContextSet, Item, Pack, Project, RankedSymbol
from context_aware.model.request import Request
from context_aware.model.results import DEFAULT_BUDGET
from context_aware.review import Review
from context_aware.web.highlight import highlighted


class Start(Request, frozen=True, kw_only=True, omit_defaults=False, forbid_unknown_fields=False):
    """What a set was discovered from. The page is sent every field, also the empty ones."""

    def options(self) -> dict[str, Any]:
        """For `Project.discover`, which refuses empty text."""
        return {name: value for name, value in asdict(self).items() if value}


class _SetFile(Struct):
    request: Start = Start()


class SetView(Struct, frozen=True, kw_only=True):
    name: str
    revision: str = ""
    exported: str = ""  # what undo returns to
    start: Start = Start()
    budget: int = DEFAULT_BUDGET
    tokens: int = 0
    items: tuple[dict[str, object], ...] = ()
    dropped: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    whereabouts: Sequence[object] = ()  # of the first few that are gone
    problems: dict[str, str] = field(default_factory=dict)  # of changed files that do not parse
    xml: str = ""
    markdown: str = ""
    notices: tuple[str, ...] = ()  # this and the ranking come only from discovering
    ranking: tuple[RankedSymbol, ...] | None = None


def view_of(project: Project, current: ContextSet, pack: Pack | None = None) -> SetView:
    exported = project.sets.export(current.name, revision=current.revision)
    review = Review(project)
    changed_files = [item.path for item in current.items if item.id in current.changed]
    return SetView(
        name=current.name,
        revision=current.revision,
        exported=exported,
        start=json.decode(exported, type=_SetFile).request,
        budget=current.budget,
        tokens=current.tokens,
        items=tuple(map(item_view, current.items)),
        dropped=current.dropped,
        changed=current.changed,
        gone=current.gone,
        whereabouts=review.whereabouts(current.name, current.gone) if current.gone else (),
        problems=review.problems(changed_files) if changed_files else {},
        xml=current.render("xml"),
        markdown=current.render("markdown"),
        notices=pack.notices if pack else (),
        ranking=pack.symbols if pack else None,
    )


def item_view(item: Item) -> dict[str, object]:
    """The item, with highlighted lines in place of its text."""
    is_patch = item.kind in ("diff", "commit")
    is_prose = item.kind == "trace" or (item.kind == "file" and item.mode == "list")
    file_name = "" if is_prose else "a.diff" if is_patch else item.path.rpartition("/")[2]
    fields = asdict(item)
    fields["lines"] = highlighted(fields.pop("text"), file_name)
    return fields
