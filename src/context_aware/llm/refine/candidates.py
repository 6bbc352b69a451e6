"""What the index can offer the model for a task: files, their neighbours and their skeletons."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from context_aware.graph.callers import users_of
from context_aware.graph.pagerank import personalised_pagerank
from context_aware.llm.clipping import clipped, fair_shares
from context_aware.llm.refine.names import quoted
from context_aware.model.facts import NO_PARENT, Role
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.reply.places import Dropped
from context_aware.search import bm25
from context_aware.search.ranking.result import Ranking
from context_aware.text.tokens import count_tokens

_PUSHES = 3
_SYMBOLS_FOLLOWED = 3  # of each file; resolving all of a large one takes too long
_FILES_SEARCHED = 8  # for the users of the best seed only, since finding users is slow
_WORTH_OF_OTHER_ROLES = 0.2  # relative to source
_LEAST_SKELETON, _LONGEST_LINE, _MORE_TOKENS = 120, 60, 10


class Candidates:
    """Secret, unreadable and dropped files are not among them."""

    def __init__(self, codebase: Codebase, ranking: Ranking, dropped: Dropped) -> None:
        self._codebase = codebase
        self._ranking = ranking
        self._dropped = dropped
        self.roles = {
            path: role
            for path, role in codebase.snapshot.roles.items()
            if role is not Role.LISTED and not dropped.has_file(path)
        }
        self.ranked = [path for path in ranking.files if path in self.roles]
        self.symbols = cache(self._symbols)
        self._users = cache(self._find_users)
        self._lines = cache(self._skeleton_lines)

    def file_named(self, written: str) -> str | None:
        """None for a name that is invented, or that could mean several files."""
        if written in self.roles:
            return written
        path = written.strip(" `\"'").removeprefix("file:").removeprefix("./").lstrip("/")
        found = [path] if path in self.roles else [p for p in self.roles if p.endswith("/" + path)]
        return found[0] if len(found) == 1 else None

    def symbols_named(self, written: str, paths: Sequence[str]) -> list[Ref]:
        """All the overloads of `path:Class.method`, or of a shorter form that means one thing."""
        written = re.sub(r"^(?:function|class|variable):|\(.*", "", written.strip(" `"))
        path, _, name = written.replace("::", ":").rpartition(":")
        symbol, file = self._codebase.snapshot.symbol, path and self.file_named(path)
        refs = [
            ref
            for each in paths
            if not path or each == file
            for ref in self.symbols(each)
            if f".{symbol(ref).name}".endswith(f".{name}")
        ]
        refs = [ref for ref in refs if symbol(ref).name == name] or refs
        return refs if len({(ref.path, symbol(ref).name) for ref in refs}) == 1 else []

    def neighbours(self, seeds: Sequence[str]) -> list[str]:
        """By personalised PageRank over what files use and what uses them; the best first."""

        def edges(ref: Ref) -> Mapping[Ref, float]:
            linked = self._used_by(ref.path)
            if ref.path == seeds[0]:
                linked.update(self._users(ref.path))
            return {
                Ref(path): count**0.5 * (1 if role is Role.SOURCE else _WORTH_OF_OTHER_ROLES)
                for path, count in linked.items()
                if path != ref.path and (role := self.roles.get(path))
            }

        weights = {Ref(path): 1 / (place + 1) for place, path in enumerate(seeds)}
        ranks = personalised_pagerank(weights, edges, _PUSHES) if seeds else {}
        ordered = sorted(ranks, key=lambda ref: (-ranks[ref], ref))
        return [ref.path for ref in ordered if ref not in weights]

    def skeletons(self, paths: Sequence[str], room: int) -> dict[str, str]:
        """Of as many of the first files as can each have a useful share of the room."""
        paths = paths[: max(room // _LEAST_SKELETON, 1)]
        needs = [_heading_cost(path) + sum(n for _, n in self._lines(path)) for path in paths]
        shares = fair_shares(needs, room)
        return {path: self._skeleton(path, n) for path, n in zip(paths, shares, strict=True)}

    def _symbols(self, path: str) -> list[Ref]:
        """The likeliest first: those that were ranked, then by the task's words."""
        snapshot, probabilities = self._codebase.snapshot, self._ranking.symbols
        weights = self._ranking.term_weights
        scores = {
            ref: bm25.score(passage, weights)
            for ref, passage in bm25.passages(snapshot, path, set(weights)).items()
        }
        refs = [Ref(path, at) for at in range(len(snapshot.outline(path).symbols))]
        refs = [ref for ref in refs if not self._dropped.has_ref(ref)]
        return sorted(refs, key=lambda ref: (-probabilities.get(ref, 0), -scores.get(ref, 0)))

    def _used_by(self, path: str) -> Counter[str]:
        graph = self._codebase.graph
        used: Counter[str] = Counter()
        for statement in graph.snapshot.outline(path).imports:
            used.update(e.targets[0].path for e in graph.edges.of_import(path, statement).edges)
        for ref in self.symbols(path)[:_SYMBOLS_FOLLOWED]:
            for namesakes, count in graph.dependencies(ref).targets.items():
                used[namesakes[0].path] += count
        return used

    def _find_users(self, path: str) -> list[str]:
        best = self.symbols(path)[:1]
        sites = users_of(self._codebase.graph, best, _FILES_SEARCHED).sites if best else ()
        return [site.user.path for site in sites]

    def _skeleton_lines(self, path: str) -> list[tuple[str, int]]:
        """Each with its tokens."""
        symbols = self._codebase.snapshot.outline(path).symbols
        kept = {symbols[ref.position].name_line for ref in self.symbols(path)}
        dropped = {symbol.name_line for symbol in symbols} - kept
        lines = self._codebase.item(Ref(path), "skeleton").text.split("\n")
        lines = [clipped(each, _LONGEST_LINE, "…") for each in lines]
        return [(each, count_tokens(each) + 1) for each in lines if _number(each) not in dropped]

    def _skeleton(self, path: str, room: int) -> str:
        """A long one keeps its likeliest definitions, each under its class."""
        lines, symbols = self._lines(path), self._codebase.snapshot.outline(path).symbols
        places: dict[int, int] = {}
        for ref in self.symbols(path):
            chain, position = [], ref.position
            while position != NO_PARENT:
                chain.append(symbols[position].name_line)
                position = symbols[position].parent
            for number in reversed(chain):
                places.setdefault(number, len(places))
        kept = []
        room -= _heading_cost(path)
        for at in sorted(range(len(lines)), key=lambda at: places.get(_number(lines[at][0]), -1)):
            if (room := room - lines[at][1]) < 0:
                break
            kept.append(at)
        more = [f"… {len(lines) - len(kept)} more lines"] if len(kept) < len(lines) else []
        return "\n".join([f"### {quoted(path)}", *(lines[at][0] for at in sorted(kept)), *more])


def _heading_cost(path: str) -> int:
    return count_tokens(f"### {quoted(path)}\n") + _MORE_TOKENS


def _number(line: str) -> int:
    match = re.match(r"\d{1,9}(?=\s)", line)
    return int(match[0]) if match else 0
