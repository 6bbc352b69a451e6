"""What a change may have to reach next: callers, and files that usually change with it."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from context_aware.commands.discover.basket import Basket
from context_aware.graph.callers import users_of
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.search.covering_tests import is_test
from context_aware.text.quoting import code, command

_MOST_CALLED, _FILES_SEARCHED = 5, 6
_MOST_CALLERS, CALLER_TOKENS = 10, 240
_MOST_COMPARED, _MOST_COMPANIONS = 20, 4
_LEAST_TOGETHER, _LEAST_SHARE = 2, 0.3
_RECENT_COMMITS = 40
_DOUBT = 1  # commits added to each count, so that 2 of 2 weighs less than 9 of 10


def take_callers(basket: Basket, changed: Sequence[Ref], room: int) -> None:
    codebase, snapshot = basket.codebase, basket.codebase.snapshot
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
    floor, count = basket.room - room + CALLER_TOKENS // 4, 0
    # In turns, so that one popular function does not take all the room.
    for ref, site, reason in filter(None, (each for turn in zip_longest(*lists) for each in turn)):
        if basket.shows(site.user) or basket.dropped.has_ref(site.user):
            continue
        limit = min(CALLER_TOKENS, basket.room - floor) * (count < _MOST_CALLERS)
        line = site.use.line
        if basket.take_around(
            site.user, [line], "caller", f"{reason} at line {line}", limit, fill=False
        ):
            count += 1
        else:
            incomplete.insert(0, ref)
    if incomplete:
        call = command("refs", codebase.id_of(incomplete[0]))
        basket.notice_if_room(f"The changed code may have more callers. Next: {call}")


def _is_within(codebase: Codebase, inner: Ref, outer: Ref) -> bool:
    if inner.path != outer.path or inner.is_file:
        return False
    symbol = codebase.snapshot.symbol
    return (
        f"{symbol(inner).name}.".startswith(f"{symbol(outer).name}.")
        and symbol(outer).kind == "class"
    )


def take_companions(
    basket: Basket, paths: Sequence[str], changed: Collection[str], room: int
) -> None:
    snapshot = basket.codebase.snapshot
    best: dict[str, tuple[float, str]] = {}
    for path in paths[:_MOST_COMPARED]:
        times = snapshot.history.commits_of(path)
        # Row ids depend on the order of indexing, so commits of one time stay together.
        oldest = min(sorted(times.values())[-_RECENT_COMMITS:], default=0)
        commits = snapshot.history.paths_of(each for each in times if times[each] >= oldest)
        for other, count in Counter(p for each in commits.values() for p in each).items():
            share = count / (len(commits) + _DOUBT)
            is_usual = count >= _LEAST_TOGETHER and share >= _LEAST_SHARE
            if is_usual and other not in changed and other in snapshot.roles:
                reason = f"unchanged so far, but in {count} of the last {len(commits)} commits to"
                best[other] = max(best.get(other, (0, "")), (share, f"{reason} {code(path)}"))
    floor = basket.room - room
    for other in sorted(best, key=lambda each: (-best[each][0], each))[:_MOST_COMPANIONS]:
        item = basket.codebase.item(Ref(other), "list")
        item = replace(item, role="companion", reasons=(best[other][1],))
        basket.take(item, Ref(other), basket.room - floor)
