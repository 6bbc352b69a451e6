"""Finds notes: by a few words that a user gives, or by a whole task."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from context_aware.notes.bullets import Bullet
from context_aware.text.stop_words import STOP_TERMS, content_terms
from context_aware.text.terms import terms

# Thai and Lao, Myanmar, Khmer: unlike Han, two of their letters match by chance.
_LETTER_PAIR = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{2}")
_SHORT_TASK = 4  # words; in a task this short, one shared word is enough
_SHARE_IN_COMMON = 0.2


def matching(bullets: Sequence[Bullet], query: str) -> list[Bullet]:
    """Those of that topic, then those with all the words. Failing both, those with some."""
    folded, wanted = _folded(query), set(content_terms(terms(query)))
    found = [
        bullet
        for bullet in bullets
        if folded in _folded(text := _all_text(bullet)) or (wanted and wanted <= set(terms(text)))
    ]
    found.sort(key=lambda bullet: _folded(bullet.topic) != folded)
    return found or relevant(bullets, query)


def relevant(bullets: Sequence[Bullet], task: str) -> list[Bullet]:
    """The best first."""
    asked = _words(task)
    worded = [(bullet, _words(_all_text(bullet))) for bullet in bullets]
    counts = Counter(word for _, words in worded for word in words & asked)
    scores = {}
    for bullet, words in worded:
        shared, topic = words & asked, _words(bullet.topic)
        needed = max(2, _SHARE_IN_COMMON * min(len(words), len(asked)))
        if len(asked) <= _SHORT_TASK or (topic and topic <= asked):
            needed = 1
        if len(shared) >= needed:
            rarity = math.fsum(math.log(1 + len(bullets) / counts[word]) for word in shared)
            scores[bullet] = rarity / math.log(2 + len(words))
    return sorted(scores, key=lambda bullet: -scores[bullet])


def _all_text(bullet: Bullet) -> str:
    # Without a tie's kind and file type, which most notes would share.
    names = (re.sub(r"^[a-z]+:|\.\w+(?=:)", "", tie.id) for tie in bullet.ties)
    return "\n".join([bullet.text, bullet.topic, *names])


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _words(text: str) -> set[str]:
    found = [term for term in terms(text) if len(term) > 1 and term not in STOP_TERMS]
    pairs = [term for term in found if _LETTER_PAIR.fullmatch(term)]
    runs = zip(pairs, pairs[1:], pairs[2:], strict=False)
    return set(found).difference(pairs) | {a + c for a, b, c in runs if a[1] + c[0] == b}
