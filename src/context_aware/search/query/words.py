"""Forgiving search over names, paths and text."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, groupby

from context_aware.model.facts import NO_PARENT, Role
from context_aware.model.ids import Ref
from context_aware.model.results import Kind
from context_aware.search import bm25
from context_aware.search.ids.keys import keys_named
from context_aware.search.query.hits import Filter, Hit, lines_by_symbol
from context_aware.search.query.text import (
    MOST_TERMS,
    one_letter_off,
    query_weights,
    without_id_marks,
)
from context_aware.search.texts.translations import one_of_each
from context_aware.store.snapshot import Named, Snapshot
from context_aware.text.terms import name_key, name_pieces, terms

_LEADING_FILES = 10
_MOST_NAME_MATCHES = 300
_LONGEST_NAME = 120
_SHORTEST_TYPO = 4
_OUTSIDE_SOURCE = 0.25  # so that no test or document outranks source that has all the words
_LEAST_SHARE = 0.6  # of the best coverage of the query's words
_FILES_SCANNED = 200
_SIGNATURES_READ = 50
_LONGEST_PHRASE = 2000
_LEAST_COSINE = 0.2
_LEAST_SHARE_OF_COSINE = 0.7  # of the best one
_OUTSIDE_SOURCE_COSINE = 0.8
_RANK_OFFSET = 5  # the smaller, the more a first place counts against two middling ones
_EXACT, _SAME_WORDS, _TO_THE_LETTER, _TYPO = 4, 3, 2, 1


def search(
    snapshot: Snapshot,
    read: Callable[[str], list[str]],
    text: str,
    scope: Filter,
    limit: int,
    similar: Mapping[Ref, float] | None = None,
    limit_if_defined: int = 0,
) -> list[Hit]:
    """Best first. There are more than `limit` hits if more were found.

    `similar` has the cosines of the symbols that are nearest in meaning. `limit_if_defined` takes
    the place of `limit` if the text is exactly a symbol's name.
    """
    text = without_id_marks(text.strip())
    return _Search(snapshot, read, text, scope, limit).hits(similar or {}, limit_if_defined)


class _Search:
    def __init__(
        self,
        snapshot: Snapshot,
        read: Callable[[str], list[str]],
        text: str,
        scope: Filter,
        limit: int,
    ) -> None:
        self._snapshot = snapshot
        self._read = read
        self._text = text
        self._scope = scope
        self._limit = limit
        self._weights = query_weights(snapshot, text)
        # A whole identifier adds to a score, but its words are enough for a match.
        typed = re.findall(r"\w+", text) if len(text) <= _LONGEST_PHRASE else []
        words = (piece for word in typed for piece in name_pieces(word))
        self._words = [word for word in dict.fromkeys(words) if word in self._weights]
        self._words = self._words if 0 < len(self._words) < MOST_TERMS / 2 else list(self._weights)
        # A lone identifier that the code has is matched whole, not by its separate words.
        is_compound = (
            text.isidentifier() and len(self._words) > 1 and name_key(text) in self._weights
        )
        self._whole = name_key(text) if is_compound and snapshot.frequency(name_key(text)) else ""
        self._tiers: dict[Ref, int] = defaultdict(int)
        self._lines: dict[Ref, tuple[int, ...]] = {}
        self._misspelt: set[Ref] = set()
        self._by_name: set[Ref] = set()
        self._scores: dict[Ref, float] = defaultdict(float)
        self._coverage: dict[Ref, float] = defaultdict(float)

    def hits(self, similar: Mapping[Ref, float], limit_if_defined: int) -> list[Hit]:
        if len(self._text) <= _LONGEST_NAME * 3:
            self._match_paths()
            self._match_names()
            self._match_declarations()
        if any(tier == _EXACT and not ref.is_file for ref, tier in self._tiers.items()):
            self._limit = max(self._limit, limit_if_defined)
        self._match_text()
        least = _LEAST_SHARE * max(self._coverage.values(), default=0)
        refs = [r for r, share in self._coverage.items() if self._tiers[r] or share >= least]
        refs.sort(key=self._order)
        close = self._close_in_meaning(similar)
        ranked = self._fused(refs, close) if close else refs
        return [self._hit(ref, ref in close) for ref in ranked[: self._limit + 1]]

    def _order(self, ref: Ref) -> tuple[int, bool, float, Ref]:
        is_source = self._snapshot.roles[ref.path] is Role.SOURCE
        tier = self._tiers[ref]
        score = self._scores[ref] * self._coverage[ref] ** 2 * self._role_weight(ref.path)
        return -tier, bool(tier) and not is_source, -score, ref

    def _role_weight(self, path: str) -> float:
        role = self._snapshot.roles[path]
        is_asked_for = role is Role.TEST and "test" in self._weights
        return 1 if role is Role.SOURCE or is_asked_for else _OUTSIDE_SOURCE

    def _hit(self, ref: Ref, is_close: bool) -> Hit:
        reasons: tuple[str, ...] = ()
        if ref in self._misspelt:
            reasons = ("its name differs by one letter",)
        elif self._coverage[ref] < 0.99:
            reasons = ("similar in meaning" if is_close else "matches only in part",)
        is_named = self._tiers[ref] >= _SAME_WORDS or ref in self._by_name
        is_named = is_named or self._scope.kind == "file"
        return Hit(ref, reasons, self._lines.get(ref, ()), is_named, self._tiers[ref] == _EXACT)

    def _add(self, ref: Ref, kind: Kind, score: float, coverage: float = 1, tier: int = 0) -> None:
        if self._scope.kind in (None, kind) and self._scope.has_path(ref.path):
            self._scores[ref] += score
            self._coverage[ref] = max(self._coverage[ref], coverage)
            self._tiers[ref] = max(self._tiers[ref], tier)

    # Meaning

    def _close_in_meaning(self, similar: Mapping[Ref, float]) -> list[Ref]:
        """Best first. Something is always nearest, so those far behind the best are dropped."""
        scores: dict[Ref, float] = {}
        for found, cosine in similar.items():
            ref = self._widened(found)
            if cosine >= _LEAST_COSINE and self._scope.kind in (None, self._kind(ref)):
                weight = 1 if self._role_weight(ref.path) == 1 else _OUTSIDE_SOURCE_COSINE
                scores[ref] = max(scores.get(ref, 0), cosine * weight)
        least = _LEAST_SHARE_OF_COSINE * max(scores.values(), default=0)
        return sorted((r for r in scores if scores[r] >= least), key=lambda r: (-scores[r], r))

    def _fused(self, by_words: list[Ref], by_meaning: list[Ref]) -> list[Ref]:
        """Names and literal text keep their lead. The rest is merged by reciprocal rank."""
        leading = [ref for ref in by_words if self._tiers[ref]]
        if leading and not re.fullmatch(r"[a-z ]+", self._text):
            return by_words  # a piece of code was looked up, and found
        scores: dict[Ref, float] = defaultdict(float)
        for rank, ref in enumerate(by_words[len(leading) :]):
            weight = self._coverage[ref] * self._role_weight(ref.path)
            scores[ref] += weight / (_RANK_OFFSET + rank)
        for rank, ref in enumerate(ref for ref in by_meaning if not self._tiers[ref]):
            scores[ref] += 1 / (_RANK_OFFSET + rank)
        return leading + sorted(scores, key=lambda ref: -scores[ref])

    # Paths and names

    def _match_paths(self) -> None:
        wanted = "/" + self._text.replace("\\", "/").removeprefix("./").lower()
        name = wanted.rpartition("/")[2]
        for path in [path for path in self._snapshot.roles if name in path.lower()]:
            lowered = "/" + path.lower()
            if wanted in lowered:
                if lowered.endswith(wanted):
                    self._add(Ref(path), "file", 0.5, tier=_EXACT if "." in wanted else _SAME_WORDS)
                elif posixpath.splitext(lowered)[0].endswith(wanted):
                    is_source = self._snapshot.roles[path] is Role.SOURCE
                    self._add(Ref(path), "file", 0.5, tier=_SAME_WORDS * is_source)

    def _match_names(self) -> None:
        if re.search(r"['+*=<>/]", self._text.partition("(")[0]):
            return  # no name has these
        *owners, name = re.split(r"\.|::|#", re.sub(r"\(.*", "", self._text))
        key = name_key(name)
        if not key or len(key) > _LONGEST_NAME:
            return
        exact = [each for each in self._snapshot.named(key) if _is_owned(each, owners)]
        parameters = "".join(self._text.partition("(")[1:]).replace(" ", "")
        overloads = [n for n in exact if parameters and self._is_overload(n, parameters)]
        for each in exact:
            is_as_typed = each.name.rpartition(".")[2] == name and (
                not overloads or each in overloads
            )
            self._add_name(each, 1, _EXACT if is_as_typed else _SAME_WORDS)
        # One plain word is a key in too many files to be what was asked for.
        if len(self._words) > 1 and re.fullmatch(r"[\w.$@-]+", self._text):
            for each in keys_named(self._snapshot, self._text.strip(".$@-")):
                self._add_name(each, 1, _EXACT)
        found = self._snapshot.named_with(self._words) if self._words else iter(())
        if first := next(found, None):
            found = chain([first], found)
        elif not exact and len(key) >= _SHORTEST_TYPO:
            found = self._snapshot.named_with([key], as_prefixes=True)
        partial = self._best_names(found)
        if not exact and len(key) >= _SHORTEST_TYPO:
            is_a_word = len(terms(name)) == 1 and self._snapshot.frequency(terms(name)[0]) > 0
            for each in () if is_a_word else self._snapshot.named_any(one_letter_off(key)):
                if _is_owned(each, owners) and each not in partial:
                    self._misspelt.add(each.ref)
                    self._add_name(each, 1, _TYPO)
        for each in partial:
            if each.ref not in self._by_name:
                self._add_name(each, 0.5 + min(len(key) / len(each.key), 1) / 2, 0)

    def _is_overload(self, named: Named, parameters: str) -> bool:
        return self._snapshot.symbol(named.ref).suffix.partition("#")[0] == parameters

    def _best_names(self, shortest_first: Iterator[Named]) -> list[Named]:
        """Source first, then the shortest. A common word has far too many to read them all."""
        (kind, has_path), most = self._scope, max(_MOST_NAME_MATCHES, self._limit + 1)
        best: list[Named] = []
        for _, group in groupby(shortest_first, key=lambda each: len(each.key)):
            best += (
                each for each in group if kind in (None, each.kind) and has_path(each.ref.path)
            )
            best.sort(key=lambda each: (-self._role_weight(each.ref.path), len(each.key), each.ref))
            del best[most:]
            if len(best) == most and self._role_weight(best[-1].ref.path) == 1:
                break
        return best

    def _match_declarations(self) -> None:
        """`def run` and `class Order` ask for the definition that is written so."""
        *keywords, name = self._text.partition("(")[0].split() or [""]
        namesakes = self._snapshot.named(name_key(name)) if keywords else []
        for each in namesakes if len(namesakes) <= _SIGNATURES_READ else ():
            if self._text in self._snapshot.symbol(each.ref).signature:
                self._add_name(each, 1, _EXACT)

    def _add_name(self, named: Named, score: float, tier: int) -> None:
        self._by_name.add(named.ref)
        if tier != _EXACT and self._snapshot.roles[named.ref.path] is not Role.SOURCE:
            score, tier = score * (1 + tier) / 2, 0  # only an exact name puts a test before source
        # Among namesakes, a class comes before its constructor, and both before a field.
        rank = ("variable", "function", "class").index(named.kind)
        self._add(
            named.ref, named.kind, score * (1 + rank if tier else 1 - (rank == 0) / 4), 1, tier
        )
        if self._scope.kind == "file" and tier > _TYPO:
            self._add(Ref(named.ref.path), "file", score)

    # Text

    def _match_text(self) -> None:
        snapshot = self._snapshot
        chosen = dict.fromkeys(
            sorted(bm25.affordable(snapshot, dict.fromkeys(self._weights, 1))), 1
        )
        by_body, by_path = (bm25.file_scores(snapshot, field, chosen) for field in ("body", "path"))
        required = [self._whole] if self._whole else self._words
        complete = set(snapshot.files_with(required) if required else ())
        paths = filter(
            self._scope.has_path, complete if self._whole else by_body.keys() | by_path.keys()
        )

        def promise(path: str) -> tuple[float, str]:
            # FTS5 gives next to nothing for a word that is in half of the files.
            score = 0.1 + by_body.get(path, 0) + by_path.get(path, 0)
            return -score * self._role_weight(path) * (1 + (path in complete)), path

        def is_as_good(original: str, translation: str) -> bool:
            is_matched = original in (complete if translation in complete else by_body)
            is_meant = by_path.get(translation, 0) > 2 * by_path.get(original, 0)
            return is_matched and not is_meant and self._scope.has_path(original)

        ranked = list(one_of_each(snapshot, sorted(paths, key=promise), is_as_good))
        holders = self._match_literal([path for path in ranked if path in complete])
        leading = dict.fromkeys(holders + ranked[: _LEADING_FILES + self._limit])
        scored = [found for path in leading for found in self._passages(path)]
        best = max((score for _, score, _ in scored), default=1) or 1
        totals: dict[Ref, tuple[float, float]] = {}
        for ref, score, coverage in scored:
            totals[ref] = max(totals.get(ref, (0, 0)), (coverage, score))
        for ref, (coverage, score) in totals.items():
            self._add(ref, self._kind(ref), 0.5 + score / best / 2, coverage)

    def _passages(self, path: str) -> Iterator[tuple[Ref, float, float]]:
        """Each passage's symbol of the wanted kind, its score, and its share of the words."""
        in_path = self._weights.keys() & terms(path)
        found = bm25.passages(self._snapshot, path, self._weights)
        for ref, passage in found.items():
            if passage.counts:
                score = bm25.score(passage, self._weights)
                if ref.is_file and len(found) > 1 and self._scope.kind != "file":
                    score /= 10  # what stands outside all symbols is mostly imports
                share = self._share(passage.counts.keys() | self._owner_terms(ref))
                if self._whole and self._whole not in passage.counts:
                    share /= 2
                yield self._widened(ref), score, share
        if len(found) > 1 and not self._snapshot.entry(path).language:
            # Each line of settings is a part, so words that stand together may be in several.
            held = {term for passage in found.values() for term in passage.counts}
            shares = (self._share(p.counts.keys() | self._owner_terms(r)) for r, p in found.items())
            if (share := self._share(held)) > max(shares):
                yield Ref(path), 0, share
        if in_path:
            yield (
                Ref(path),
                math.fsum(self._weights[term] for term in in_path) / 2,
                self._share(in_path),
            )

    def _owner_terms(self, ref: Ref) -> list[str]:
        return [] if ref.is_file else terms(self._snapshot.symbol(ref).name)

    def _share(self, held: set[str]) -> float:
        total = sum(self._weights[word] for word in self._words)
        return sum(self._weights[word] for word in self._words if word in held) / total

    def _widened(self, ref: Ref) -> Ref:
        """A match in a method is a match in its class and its file, when those are asked for."""
        if self._scope.kind == "file":
            return Ref(ref.path)
        while self._scope.kind == "class" and not ref.is_file:
            symbol = self._snapshot.symbol(ref)
            if symbol.kind == "class" or symbol.parent == NO_PARENT:
                break
            ref = Ref(ref.path, symbol.parent)
        return ref

    def _match_literal(self, paths: list[str]) -> list[str]:
        """Terms lose order and punctuation, so text that has the exact query leads."""
        is_phrase = len(self._text.split()) > 2 or re.search(r"[^\w ]", self._text)
        wanted, holders = self._text.casefold(), []
        for path in paths[:_FILES_SCANNED] if is_phrase and "\n" not in wanted else ():
            lines = [n for n, line in enumerate(self._read(path), 1) if wanted in line.casefold()]
            for position, own in lines_by_symbol(
                self._snapshot.outline(path).symbols, lines
            ).items():
                ref = self._widened(Ref(path, position))
                self._lines[ref] = tuple(own)
                self._add(ref, self._kind(ref), 0, tier=_TO_THE_LETTER)
            holders += [path] * bool(lines)
            if len(holders) > self._limit:
                break
        return holders

    def _kind(self, ref: Ref) -> Kind:
        return "file" if ref.is_file else self._snapshot.symbol(ref).kind


def _is_owned(named: Named, owners: list[str]) -> bool:
    """True if the qualifiers that were typed are its classes, its module or its folders."""
    if not owners:
        return True
    parts = posixpath.splitext(named.ref.path)[0].split("/") + named.name.split(".")[:-1]
    return {name_key(owner) for owner in owners if owner} <= set(map(name_key, parts))
