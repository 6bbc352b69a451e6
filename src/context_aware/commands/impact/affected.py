"""The users of changed code, and the routes, commands and exports that lead to it."""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from msgspec.structs import replace

from context_aware.commands.callers import reference_at
from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.reach import Reach, Reached
from context_aware.graph.callers import module_name
from context_aware.graph.dependencies import Graph
from context_aware.graph.occurrences import linked_use
from context_aware.graph.routes import routing_files
from context_aware.model.facts import Role, stem_of
from context_aware.model.ids import Ref
from context_aware.model.impact import Affected
from context_aware.reply.codebase import Codebase

_USERS_EACH, _ENTRIES_EACH = 3, 3  # for one changed definition
_COMMAND = re.compile(r"\b(?:command|group)\b")
_MAIN = re.compile(r"[Mm]ain|\w*Command\.(?:handle|execute)")


def find_affected(edits: Edits, reach: Reach) -> list[Affected]:
    """In turns for each changed definition, so that a hub does not crowd out the others."""
    codebase, roles = edits.codebase, edits.codebase.snapshot.roles
    by_subject: dict[Ref, list[Reached]] = {ref: [] for ref in edits.subjects}
    for each in reach.definitions.values():
        chain = each.chain()
        if roles[each.ref.path] is Role.SOURCE and all(step.site for step in chain[:-1]):
            by_subject.get(chain[-1].ref, []).append(each)
    lists = [_of_subject(codebase, reach, reached) for reached in by_subject.values()]
    return [each for turn in zip_longest(*lists) for each in turn if each]


def _of_subject(codebase: Codebase, reach: Reach, reached: list[Reached]) -> list[Affected]:
    entries = {
        each.ref: entry for each in reached if (entry := _entry(codebase.graph, reach, each))
    }
    outermost = [each for each in reached if each.ref in entries]
    users = [each for each in reached if len(each.chain()) == 2 and each.ref not in entries]
    # Users in other files are the ones that the author has not just looked at.
    users.sort(key=lambda each: each.ref.path == each.chain()[-1].ref.path)
    passed = {step.ref for each in outermost[:_ENTRIES_EACH] for step in each.chain()}
    users = [each for each in users if each.ref not in passed]
    listed = [*outermost[:_ENTRIES_EACH], *users[:_USERS_EACH]]
    found = [_affected(codebase, each, entries.get(each.ref, "")) for each in listed]
    others = len(outermost[_ENTRIES_EACH:]) + len(users[_USERS_EACH:])
    return [replace(found[0], others=others), *found[1:]] if found else []


def _affected(codebase: Codebase, reached: Reached, entry: str) -> Affected:
    chain = []
    for depth, (step, used) in enumerate(pairwise(reached.chain()), 1):
        if step.site:
            use = linked_use(codebase.graph, step.site, used.ref)
            chain.append(reference_at(codebase, use, codebase.id_of(used.ref), depth))
    ref = reached.ref
    line = chain[0].line if chain else codebase.snapshot.symbol(ref).name_line
    return Affected(
        id=codebase.id_of(ref), path=ref.path, line=line, chain=tuple(chain), entry=entry
    )


def _entry(graph: Graph, reach: Reach, reached: Reached) -> str:
    ref = reached.ref
    if route := next(_routes(graph, reached), ""):
        return route
    if ref.is_file:
        return ""
    symbol = graph.snapshot.symbol(ref)
    marks = (each.partition("(")[0] for each in symbol.decorators)
    if _MAIN.fullmatch(symbol.name) or any(map(_COMMAND.search, marks)):
        return "command"
    imports = reach.users[ref].imports if ref in reach.users else ()
    is_exported = any(
        module_name(each.path) != stem_of(each.path)
        and graph.snapshot.roles[each.path] is Role.SOURCE
        for each in imports
        if ref.path.startswith(each.path.rpartition("/")[0])
    )
    return "export" if is_exported else ""


def _routes(graph: Graph, reached: Reached) -> Iterator[str]:
    if not routing_files(graph):
        return
    from context_aware.graph.routes.endpoints import endpoints_of

    line = reached.site.use.line if reached.site else 0
    for each in endpoints_of(graph, reached.ref):
        if not each.is_inline or each.route.line <= line <= each.route.last_line:
            yield str(each)
