"""Answers `impact`, for the work so far, a commit, or definitions that are about to change."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from context_aware.commands.callers import LONGEST_LINE, line_text
from context_aware.commands.discover.seeds.commits import change_of
from context_aware.commands.discover.seeds.records import is_unread
from context_aware.commands.discover.seeds.work import overlooked, work_so_far
from context_aware.commands.impact.affected import find_affected
from context_aware.commands.impact.broken import find_broken
from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.fitting import fitted
from context_aware.commands.impact.reach import Reach, reach_of
from context_aware.commands.impact.related.ranking import find_related
from context_aware.commands.impact.removed_names import BrokenUse
from context_aware.commands.impact.tests.runners import command_lines, runner_name
from context_aware.commands.impact.tests.selection import Selection, select_tests
from context_aware.commands.scope import scope_notices
from context_aware.model.ids import Ref, symbol_id
from context_aware.model.impact import BrokenReference, SelectedTest
from context_aware.model.notices import Call, Notice, Option
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output, fit
from context_aware.reply.replies import Impact
from context_aware.repo.git.bases import locate_commit
from context_aware.repo.git.diffs import Diff
from context_aware.search.ids.lookup import Lookup
from context_aware.search.query.hits import lines_by_symbol
from context_aware.text.quoting import code, first_few

_MOST_TESTS, _MOST_RELATED = 10, 10
_BRIEF_LINE = 120  # characters


class Request(NamedTuple):
    ids: Sequence[str] = ()
    base: str = ""
    commit: str = ""


def impact(codebase: Codebase, request: Request, output: Output) -> Impact:
    edits, notices = _change(codebase, request)
    broken, reach = find_broken(edits), reach_of(edits)
    selection = select_tests(edits, reach, _MOST_TESTS)
    names = [runner_name(codebase.graph, each.case) for each in selection.tests]
    width = _BRIEF_LINE if output.is_brief else LONGEST_LINE
    removed = [symbol_id(each.patch.old_path, each.symbol) for each in edits.removed]
    deleted = [f"file:{each.path}" for each in edits.diff.patches if each.status == "deleted"]
    whole = Impact(
        changed=tuple(dict.fromkeys([*map(codebase.id_of, edits.listed), *deleted, *removed])),
        broken=tuple(_reference(codebase, each, width) for each in broken.found),
        related=tuple(find_related(edits, broken.found, _MOST_RELATED)),
        affected=tuple(find_affected(edits, reach)),
        tests=tuple(
            SelectedTest(
                id=codebase.id_of(test.case.ref),
                path=test.case.ref.path,
                selector=name.selector,
                reason=test.reason,
                runner=name.runner.name,
            )
            for test, name in zip(selection.tests, names, strict=True)
        ),
        commands=tuple(command_lines(names)),
    )
    notices = [*scope_notices(codebase.snapshot), *notices, *broken.notices]
    notices += _limits(edits, reach, selection) if whole.changed else ()
    options: Mapping[str, object] = {
        **{name: value for name in ("base", "commit") if (value := getattr(request, name))},
        **({"format": output.format} if output.is_brief else {}),
    }
    return fit(output, partial(fitted, whole, notices, Call("impact", *request.ids, **options)))


def _change(codebase: Codebase, request: Request) -> tuple[Edits, list[Notice]]:
    if request.ids:
        return Edits(codebase, Diff([], 0, {}), _named(codebase, request.ids)), []
    notices: list[Notice] = []
    if request.commit:
        heads = codebase.snapshot.history.heads
        clone, hash_, notice = locate_commit(codebase.root, heads, request.commit)
        diff = change_of(codebase, clone, hash_)[1]
        edits = Edits(codebase, diff)
        notices.append(notice)
        if not diff.patches and not diff.withheld:
            notices.append("The commit changes no file here, or a shallow clone ends at it.")
    else:
        work, diff, told = work_so_far(codebase, request.base)
        edits = Edits(codebase, diff)
        hidden, about_hidden = overlooked(edits, work)
        notices += [*told, *about_hidden]
        if not (diff.patches or diff.withheld or diff.failures or hidden):
            notices.append(
                ("Nothing has changed; ", Option("base", "REV"), " compares with another commit.")
            )
    if diff.withheld:
        notices.append(f"Changed files that may hold secrets are left out: {diff.withheld}.")
    if unread := sum(map(is_unread, diff.patches)):
        notices.append(f"The change is large, so {unread:,} of its files are not read.")
    return edits, notices


def _named(codebase: Codebase, ids: Sequence[str]) -> Iterator[Ref]:
    lookup = Lookup(codebase.root, codebase.snapshot)
    for ref, lines in (target for typed in ids for target in lookup.find(typed)):
        if lines:
            symbols = codebase.snapshot.outline(ref.path).symbols
            positions = lines_by_symbol(symbols, list(range(lines[0], lines[1] + 1)))
            yield from (Ref(ref.path, at) for at in positions if at >= 0 or len(positions) == 1)
        else:
            yield ref


def _reference(codebase: Codebase, use: BrokenUse, width: int) -> BrokenReference:
    path = use.user.path
    start = codebase.graph.source(path).start_of(use.line)
    return BrokenReference(
        id=codebase.id_of(use.user),
        path=path,
        line=use.line,
        confidence="exact" if use.is_exact else "likely",
        text=line_text(codebase, path, use.line, start, width),
        kind=use.kind,
        reason=use.reason,
    )


def _limits(edits: Edits, reach: Reach, selection: Selection) -> Iterator[Notice]:
    if not selection.tests:
        yield "No test was found for this change."
    else:
        more = f"; {selection.more} more reach the change" if selection.more else ""
        what = "guesses by words, file names and history," if selection.are_guesses else "a start"
        yield f"These tests are {what} and no proof{more}."
    if names := [edits.codebase.snapshot.symbol(ref).name for ref in selection.unreached]:
        yield f"No test was seen to reach {first_few(names, 5, code)}."
    if edits.unfollowed:
        yield f"The users of {edits.unfollowed} more changed definitions were not looked for."
    elif not reach.is_complete:
        yield "The search for users stopped at its limit, so more may be affected."
