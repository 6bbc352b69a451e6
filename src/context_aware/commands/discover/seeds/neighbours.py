"""What a change may have to reach next: broken uses, callers and related files."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from msgspec.structs import replace

from context_aware.commands.discover.selection import Selection
from context_aware.commands.impact.removed_names import BrokenUses
from context_aware.graph.callers import users_of
from context_aware.graph.testing import is_test
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.impact import Related
from context_aware.model.notices import Call
from context_aware.reply.codebase import Codebase
from context_aware.text.quoting import code

_MOST_CALLED, _FILES_SEARCHED = 5, 6
_MOST_CALLERS, CALLER_TOKENS = 10, 240
_MOST_REFUSALS = 50  # in a row, after which the pack counts as full
_MOST_FAULTS = 10  # that are told of one definition


def offer_broken_uses(selection: Selection, broken_uses: BrokenUses) -> None:
    told = {each.user.path for each in broken_uses.found if each.kind != "import"}
    found = [
        each for each in broken_uses.found if each.kind != "import" or each.user.path not in told
    ]
    totals, counts = Counter(each.user for each in found), Counter[Ref]()
    refusals = 0
    for user, line, fault, _, _ in found:
        counts[user] += 1
        reason = f"line {line} {fault}"
        if counts[user] > _MOST_FAULTS:
            continue
        if counts[user] == _MOST_FAULTS < totals[user]:
            reason += f"; `impact` lists {totals[user] - _MOST_FAULTS} more such lines here"
        if not selection.mark(user, [line], reason) and not selection.dropped.has_ref(user):
            selection.wanted.append(selection.codebase.id_of(user))
            if refusals < _MOST_REFUSALS:
                item = selection.offer_lines(
                    user, [line], "caller", reason, CALLER_TOKENS, fill=False
                )
                refusals = 0 if item else refusals + 1


def offer_callers(selection: Selection, changed: Sequence[Ref]) -> None:
    codebase, snapshot = selection.codebase, selection.codebase.snapshot
    changed = [r for r in changed if not r.is_file and not snapshot.entry(r.path).is_test]
    changed.sort(key=lambda ref: snapshot.symbol(ref).kind != "function")
    lists = []
    incomplete = [r for r in changed[_MOST_CALLED:] if snapshot.symbol(r).kind == "function"]
    for ref in changed[:_MOST_CALLED]:
        users, name = (
            users_of(codebase.graph, [ref], _FILES_SEARCHED),
            code(snapshot.symbol(ref).name),
        )
        sites = [site for site in users.sites if not is_test(snapshot, site.user)]
        sites = [site for site in sites if not _is_within(codebase, site.user, ref)]
        sites.sort(key=lambda s: (snapshot.roles[s.user.path] is not Role.SOURCE, not s.is_exact))
        lists.append([(ref, s, f"{'uses' if s.is_exact else 'likely uses'} {name}") for s in sites])
        incomplete += [ref] * (not users.is_complete)
    count = 0
    # In turns, so that one popular function does not take all the room.
    for ref, site, reason in filter(None, (each for turn in zip_longest(*lists) for each in turn)):
        if selection.shows(site.user) or selection.dropped.has_ref(site.user):
            continue
        line, limit = site.use.line, min(CALLER_TOKENS, selection.fitter.room - CALLER_TOKENS // 4)
        if count < _MOST_CALLERS and selection.offer_lines(
            site.user, [line], "caller", f"{reason} at line {line}", limit, fill=False
        ):
            count += 1
        else:
            incomplete.insert(0, ref)
    if incomplete:
        call = Call("refs", codebase.id_of(incomplete[0]))
        selection.fitter.notice(("The changed code may have more callers. Next: ", call))


def _is_within(codebase: Codebase, inner: Ref, outer: Ref) -> bool:
    if inner.path != outer.path or inner.is_file:
        return False
    symbol = codebase.snapshot.symbol
    return (
        f"{symbol(inner).name}.".startswith(f"{symbol(outer).name}.")
        and symbol(outer).kind == "class"
    )


def offer_companions(selection: Selection, related: Sequence[Related]) -> None:
    for each in related:
        ref, place = Ref(each.path), f"line {each.line}: " * bool(each.line)
        item = selection.codebase.item(ref, "list")
        reason = f"may need the change too; {place}{each.reason}"
        if all(shown.path != each.path for shown in selection.fitter.items):
            selection.offer([replace(item, role="companion", reasons=(reason,))], ref)
