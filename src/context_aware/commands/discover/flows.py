"""The chain of calls between the functions that a task names, or whose flow it asks about."""

import re
from itertools import permutations

from context_aware.commands.callers import reference_at
from context_aware.graph.occurrences import linked_use
from context_aware.graph.paths import Link, chains_between
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.search.ranking.result import Ranking
from context_aware.text.quoting import code
from context_aware.text.terms import name_key

_ASKS_FOR_A_FLOW = re.compile(
    r"(?i)\b(?:how|where)\b.*\b(?:flows?|reach(?:es)?|gets? (?:to|called)|ends? up|leads? to)\b"
    r"|\bcall (?:chain|path)\b"
)
_MOST_ENDS, _MOST_NAMESAKES, _MOST_LINKS = 3, 3, 6
_DEFINITIONS, _DEFINITIONS_IF_ASKED = 15, 100  # that are followed from each end
_LONGEST_LINE = 100
_MOST_FILES_UNASKED = 1500  # in a larger tree, finding a base class's overrides can take a minute


def flow_notice(codebase: Codebase, ranking: Ranking) -> str:
    """Empty if there is no chain. A trace is a chain already."""
    if ranking.task.traces:
        return ""
    is_asked = bool(_ASKS_FOR_A_FLOW.search(ranking.task.title))
    if not is_asked and codebase.snapshot.text_file_count > _MOST_FILES_UNASKED:
        return ""
    ends = _named(codebase, ranking, is_asked)[:_MOST_ENDS]
    if is_asked and len(ends) < 2:
        likely = (r for r in ranking.symbols if _is_a_function(codebase, r) and [r] not in ends)
        ends += ([ref] for _, ref in zip(range(_MOST_ENDS - len(ends)), likely, strict=False))
    most = _DEFINITIONS_IF_ASKED if is_asked else _DEFINITIONS
    for start, end in permutations(ends, 2):
        chains = chains_between(codebase.graph, start, end, _MOST_LINKS, 1, most_definitions=most)
        if chains.found:
            first = code(codebase.snapshot.symbol(chains.found[0][0].site.user).name)
            return f"Call chain: {first}{''.join(_step(codebase, e) for e in chains.found[0])}"
    return ""


def _named(codebase: Codebase, ranking: Ranking, is_asked: bool) -> list[list[Ref]]:
    """The functions of each name that is written as code, those of the title first."""
    task, found = ranking.task, list[list[Ref]]()
    # A report's sample names many functions, and a search between those can take many seconds.
    for parts, likeness in (task.title_names | (task.names if is_asked else {})).items():
        if likeness < 1:
            continue
        named = codebase.snapshot.named(name_key(parts[-1]))
        named = [each for each in named if each.name.rpartition(".")[2] == parts[-1]]
        named = [e for e in named if e.name.endswith(".".join(parts[-2:]))] or named
        if len(named) <= 10 * _MOST_NAMESAKES:
            refs = [each.ref for each in named if _is_a_function(codebase, each.ref)]
            found += [refs] if 0 < len(refs) <= _MOST_NAMESAKES and refs not in found else []
    return found


def _is_a_function(codebase: Codebase, ref: Ref) -> bool:
    is_source = not ref.is_file and codebase.snapshot.roles[ref.path] is Role.SOURCE
    return is_source and codebase.snapshot.symbol(ref).kind == "function"


def _step(codebase: Codebase, link: Link) -> str:
    use = linked_use(codebase.graph, link.site, link.used[0])
    text = reference_at(codebase, use, width=_LONGEST_LINE).text
    doubt = "" if use.is_exact else "likely, "
    name = code(codebase.snapshot.symbol(link.used[0]).name)
    return f" > {name} ({doubt}{code(f'{use.user.path}:{use.line} {text}')})"
