"""Names the main callers of a reply's best function, which spares an agent its next call."""

from collections.abc import Callable

from msgspec.structs import replace

from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.render import item_tokens
from context_aware.reply.replies import Pack, R, Reply, counted
from context_aware.search.ids.lookup import Lookup

_CALLERS_TOKENS = 200


def less_callers(budget: int) -> int:
    """In a small budget, callers get only what is left over."""
    return budget - _CALLERS_TOKENS * (budget >= 10 * _CALLERS_TOKENS)


def with_lead_callers(read: Callable[[Codebase], R], budget: int) -> Callable[[Codebase], R]:
    def read_more(codebase: Codebase) -> R:
        from context_aware.commands.callers import with_callers

        reply = read(codebase)
        if (lead := _lead(reply)) is None:
            return reply
        called = with_callers(
            codebase, lead, Lookup(codebase.root, codebase.snapshot).find(lead.id)[0].ref
        )
        while True:
            called = replace(called, tokens=item_tokens(called))
            shown = tuple(called if each is lead else each for each in reply.items)
            if (longer := counted(replace(reply, items=shown))).tokens <= budget:
                return longer
            if not called.callers:
                return reply
            called = replace(called, callers=called.callers[:-1], has_more_callers=True)

    return read_more


def _lead(reply: Reply) -> Item | None:
    functions = {
        each.id: each
        for each in reply.items
        if each.kind == "function" and each.mode in ("full", "excerpt") and not each.library
    }
    ranked = [each.id for each in reply.symbols] if isinstance(reply, Pack) else []
    return next((functions[id_] for id_ in (*ranked, *functions) if id_ in functions), None)
