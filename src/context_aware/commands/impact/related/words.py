"""Files that have the change's rare words, copies of its old lines, or a new member's siblings."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.related.clues import Clues
from context_aware.graph.positions import whole_word
from context_aware.model.ids import Ref
from context_aware.search.ranking.scorer import top
from context_aware.store.schema import Field
from context_aware.text.quoting import brief, code, first_few
from context_aware.text.terms import name_key, terms

_MOST_WORDS, _MOST_LINES, _MOST_MEMBERS, _MOST_SIBLINGS = 300, 30, 8, 8
_MOST_FILES = 40  # a word that more files have says nothing
_MOST_TERMS, _COMMON_TERM = 30, 300  # the second in files
_FIELDS: dict[Field, str] = {"body": "text", "path": "path"}
_FILES_FOR_A_LINE = 12
_pieces = re.compile(r"[A-Z]?[a-z]+").findall
_TELLING_LINE = 16  # characters; a shorter line could be anyone's
_names = re.compile(r"[^\W\d][\w]{2,}(?:-\w+)*").findall


def add_words(clues: Clues, edits: Edits) -> None:
    signs: dict[str, dict[str, None]] = {sign: {} for sign in "+- "}
    for patch in edits.diff.patches:
        for line in patch.lines:
            signs[line.text[0]] |= dict.fromkeys(_names(line.text[1:500]))
    added, removed, around = signs.values()
    before = {
        word
        for blob in {patch.old_blob for patch in edits.diff.patches}
        for word in _names(edits.diff.blobs.get(blob, b"").decode(errors="ignore"))
    }
    groups = (
        (
            "has dropped words",
            [w for w in removed if w not in added],
            "still has {}, which the change drops",
        ),
        (
            "has new words",
            [w for w in added if w not in before],
            "has {}, which the change starts to use",
        ),
        ("has changed words", [*added, *removed], "has {}, as the changed lines do"),
        ("has words around", list(around), "has {}, as the lines around the change do"),
    )
    for signal, words, reason in groups:
        _add_sharing(clues, edits, signal, words, reason)
    # The parts of new names find the file that should define or read them.
    snapshot, scores = edits.codebase.snapshot, defaultdict[str, float](float)
    fresh_words = groups[1][1] + groups[0][1]
    fresh = dict.fromkeys(terms(" ".join(fresh_words)))
    rare = {
        t: -n for t in list(fresh)[:_MOST_WORDS] if 0 < (n := snapshot.frequency(t)) < _COMMON_TERM
    }
    pieces = (piece for word in fresh_words for piece in (word, *_pieces(word)))
    spellings = {found[-1]: piece for piece in pieces if (found := terms(piece))}
    spelt = {term: spellings.get(term, term) for term in top(rare, _MOST_TERMS)}
    for field in _FIELDS:
        scores.clear()
        for term in spelt:
            for path, score in snapshot.scores(field, term).items():
                scores[path] += score * (path not in edits.paths)
        best = max(scores.values(), default=0)
        for path, score in top(scores, _MOST_FILES).items():
            own = [word for term, word in spelt.items() if path in snapshot.scores(field, term)]
            reason = f"its {_FIELDS[field]} has {first_few(own[:3], 3, code)} of the changed lines"
            clues.add(f"{field} matches", path, score / (best + 3), 0, reason)


def _files_with(edits: Edits, word: str) -> list[str]:
    """The unchanged ones; none if too many have it."""
    found = terms(word)
    if not found or (
        "-" not in word and edits.codebase.snapshot.frequency(found[-1]) > _MOST_FILES
    ):
        return []
    paths = edits.codebase.graph.files_with_word(word)
    return [path for path in paths if path not in edits.paths] if len(paths) <= _MOST_FILES else []


def _add_sharing(
    clues: Clues, edits: Edits, signal: str, words: Iterable[str], reason: str
) -> None:
    shared: dict[str, dict[str, float]] = defaultdict(dict)
    snapshot = edits.codebase.snapshot
    longest = sorted(dict.fromkeys(words), key=len, reverse=True)[:_MOST_WORDS]
    # A plain word counts only if it is a name, and not just English.
    for word in (w for w in longest if terms(w)[1:] or snapshot.named(name_key(w))):
        paths = _files_with(edits, word)
        for path in paths:
            shared[path][word] = (1 if len(terms(word)) > 1 else 0.4) / len(paths) ** 0.7
    totals = {path: sum(weights.values()) for path, weights in shared.items()}
    best = max(totals.values(), default=0)
    for path, total in top(totals, _MOST_FILES).items():
        value = math.sqrt(total / (best + 0.5))
        # The index knows a word by its stem, so only the text can give a reason.
        source = edits.codebase.graph.source(path) if value > 0.5 else None
        for word in top(shared[path], 3) if source else ():
            if source and (match := whole_word(word).search(source.text)):
                clues.add(
                    signal, path, value, source.line_at(match.start()), reason.format(code(word))
                )
                break
        clues.add(signal, path, value)


def add_copies(clues: Clues, edits: Edits) -> None:
    """Also in the changed files, where a second copy is as easily missed."""
    graph, frequency = edits.codebase.graph, edits.codebase.snapshot.frequency
    lines = [(patch, line) for patch in edits.diff.patches for line in patch.lines]
    kept = {line.text[1:].strip() for _, line in lines if line.text[0] == "+"}
    old = {
        text: f"{patch.path}:{line.new}"
        for patch, line in lines
        if line.text[0] == "-" and patch.status != "deleted"
        if _TELLING_LINE <= len(text := line.text[1:].strip()) < 300 and text not in kept
    }
    for text in sorted(old, key=len, reverse=True)[:_MOST_LINES]:
        found = sorted(dict.fromkeys(terms(text)), key=frequency)[:6]
        paths = graph.snapshot.files_with(found) if found else []
        if len(paths) > _FILES_FOR_A_LINE:
            continue
        copies = [(path, n) for path in paths for n in _lines_like(edits, path, text)]
        for path, number in copies:
            value = min(len(text) / 60, 1) / len(copies) ** 0.5
            reason = f"a copy of the line that changed at {brief(old[text])}"
            clues.add("has a copy", path, value, number, reason)


def _lines_like(edits: Edits, path: str, text: str) -> Iterator[int]:
    source = edits.codebase.graph.source(path)
    for number, line in enumerate(source.lines if text in source.text else (), 1):
        if line.strip() == text and not edits.is_edited(path, number):
            yield number


def add_siblings(clues: Clues, edits: Edits) -> None:
    """Where a new member's neighbours are listed, it probably belongs too."""
    snapshot = edits.codebase.snapshot
    for ref in [r for r in edits.added if not snapshot.entry(r.path).is_test][:_MOST_MEMBERS]:
        name, siblings = snapshot.symbol(ref).short_name, _siblings(edits, ref)
        having = defaultdict[str, list[str]](list)
        told = {each: paths for each in siblings if (paths := _files_with(edits, each))}
        for sibling, paths in told.items():
            for path in paths:
                having[path].append(sibling)
        counts = {path: len(names) for path, names in having.items() if len(names) > 1}
        for path in top(counts, _FILES_FOR_A_LINE):
            source = edits.codebase.graph.source(path)
            matches = list(whole_word(*having[path]).finditer(source.text))
            names = list(dict.fromkeys(match[0] for match in matches))
            if len(names) > 1 and not whole_word(name).search(source.text):
                reason = f"has {first_few(names, 2, code)}, but not the new {code(name)}"
                nearest = min(matches, key=lambda match: siblings.index(match[0]))
                value = len(names) / (len(told) + 1)
                clues.add("lists siblings", path, value, source.line_at(nearest.start()), reason)


def _siblings(edits: Edits, ref: Ref) -> list[str]:
    """The nearest first."""
    symbols = edits.codebase.snapshot.outline(ref.path).symbols
    own = symbols[ref.position]
    alike = [
        (abs(position - ref.position), each.short_name)
        for position, each in enumerate(symbols)
        if (each.parent, each.kind, each.owner) == (own.parent, own.kind, own.owner)
        if Ref(ref.path, position) not in edits.added
    ]
    return list(dict.fromkeys(name for _, name in sorted(alike)))[:_MOST_SIBLINGS]
