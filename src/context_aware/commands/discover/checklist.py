"""The other places that a change is likely to need: a sibling's, and a page kept in step."""

import re
from itertools import islice

from msgspec.structs import replace

from context_aware.commands.discover.selection import Selection
from context_aware.graph.cochange import changed_with
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.search.query.hits import lines_by_symbol
from context_aware.search.ranking.result import Ranking
from context_aware.search.siblings import sibling_of
from context_aware.search.texts.translations import is_translation
from context_aware.text.terms import name_key

_SEARCHED_FILES, _MOST_PLACES = 3, 12
_LEAST_SHARE, _FEWEST_COMMITS = 0.4, 4


def offer_checklist(selection: Selection, ranking: Ranking) -> None:
    if best := list(islice(ranking.files, _SEARCHED_FILES)):
        _offer_page(selection, best[0])
    if name := sibling_of(selection.codebase.graph, ranking.task, best):
        _offer_places(selection, name)


def _offer_page(selection: Selection, path: str) -> None:
    """The changelog or the page that the history changes with the likeliest file."""
    snapshot = selection.codebase.snapshot
    if snapshot.roles[path] is Role.DOCS or not snapshot.history.state:
        return
    pages = [
        each for each in changed_with(snapshot, path) if snapshot.roles[each.path] is Role.DOCS
    ]
    page = max(pages, key=lambda each: (each.share, each.path), default=None)
    if page and page.share >= _LEAST_SHARE and page.together >= _FEWEST_COMMITS:
        ref, reason = Ref(page.path), f"in {page.together} of {page.commits} commits to {path}"
        if not selection.mark(ref, (), reason):
            line = selection.codebase.item(ref, "list")
            selection.offer([replace(line, role="candidate", text="", reasons=(reason,))], ref)


def _offer_places(selection: Selection, name: str) -> None:
    """One line for each definition that has the name: source first, and a test's file once."""
    codebase, snapshot = selection.codebase, selection.codebase.snapshot
    paths = [p for p in snapshot.files_with([name_key(name)]) if not is_translation(snapshot, p)]
    places, whole = list[tuple[Ref, int]](), re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    for path in sorted(paths, key=lambda path: snapshot.roles[path] is not Role.SOURCE):
        lines = [n for n, line in enumerate(codebase.lines(path), 1) if whole.search(line)]
        groups = list(lines_by_symbol(snapshot.outline(path).symbols, lines).items())
        for position, own in groups if snapshot.roles[path] is Role.SOURCE else groups[:1]:
            if not selection.shows_line(path, own[0]):
                places.append((Ref(path, position), own[0]))
    for ref, line in places[:_MOST_PLACES]:
        item = replace(codebase.matches(ref, [line]), role="candidate")
        if not selection.fitter.item(item.id):
            selection.offer([replace(item, reasons=(f"has the like name {name}",))], ref)
