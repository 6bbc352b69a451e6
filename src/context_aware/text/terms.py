"""Text to search terms: `getUserNames` gives `get user name getusernames`."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

import Stemmer

STEMMER_VERSION: str = Stemmer.version()

_LONGEST_WORD = 120  # longer runs are hashes and encoded data
_CACHED_WORDS = 50_000
_CACHED_PARTS = 200_000
_SEPARATORS_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ")
    for byte in range(256)
)
_PIECE = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Only on Latin and Greek letters, where people leave them out. Elsewhere a mark makes a new letter.
_ACCENTS = "(?<=[A-Za-z\u0391-\u03c9])[\u0300-\u036f]+"
# Thai and Lao, Myanmar, Khmer, kana, Han, Hangul: words are not set apart by spaces.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0x20000, 0x323AF),
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a stemmer has state


def terms(text: str) -> list[str]:
    return term_line(text).split()


def term_line(text: str) -> str:
    """The terms of a text in order, set apart by spaces."""
    words = text.encode(errors="replace").translate(_SEPARATORS_TO_SPACES).split()
    return " ".join(map(_terms_of_word.__getitem__, words))


def name_key(name: str) -> str:
    """What `getUserName`, `get_user_name` and `get user name` have in common."""
    if name.isascii() and name.isidentifier():
        return name.replace("_", "").lower()
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(filter(str.isalnum, folded))


@lru_cache(maxsize=10_000)
def name_pieces(name: str) -> list[str]:
    """The stemmed words of a name, without the term for the whole."""
    whole = name_key(name)
    found = terms(name)
    return [term for term in found if term != whole] or found


class _TermCache(dict[bytes, str]):
    def __missing__(self, word: bytes) -> str:
        if len(self) > _CACHED_WORDS:
            self.clear()
        text = word.decode()
        if not text.isascii():
            line = " ".join(_any_script_terms(text))
        elif len(text) > _LONGEST_WORD:
            line = ""
        else:
            line = " ".join(map(_stems_of_part.__getitem__, text.replace("_", " ").split()))
            if " " in line:
                line = f"{line} {text.replace('_', '').lower()}"
        self[word] = line
        return line


class _StemCache(dict[str, str]):
    """Of ASCII words with no underscore. Most new names are made of parts that are known."""

    def __missing__(self, part: str) -> str:
        if len(self) > _CACHED_PARTS:
            self.clear()
        pieces = _PIECE.findall(part)
        if len(pieces) > 1:
            stems = " ".join(map(self.__getitem__, pieces))
        else:
            with _stemmer_lock:
                stems = _stemmer.stemWord(part.lower())
        self[part] = stems
        return stems


_terms_of_word = _TermCache()
_stems_of_part = _StemCache()


def _word_terms(word: str) -> list[str]:
    if len(word) > _LONGEST_WORD:
        return []
    pieces = list(map(str.casefold, _PIECE.findall(word) if word.isascii() else _pieces(word)))
    with _stemmer_lock:
        stems: list[str] = _stemmer.stemWords(pieces)
    return [*stems, "".join(pieces)] if len(pieces) > 1 else stems


def _pieces(word: str) -> list[str]:
    marked = (b if a.isupper() or not b.isupper() else f"_{b}" for a, b in pairwise(f"_{word}"))
    return [piece for piece in "".join(marked).split("_") if piece]


def _any_script_terms(text: str) -> Iterator[str]:
    plain = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text))
    for kind, characters in groupby(unicodedata.normalize("NFKC", plain), _character_kind):
        run = "".join(characters)
        if kind == "word":
            yield from _word_terms(run)
        elif kind == "unspaced":
            yield from run
            yield from map("".join, pairwise(run))


def _character_kind(character: str) -> str:
    if character != "_" and unicodedata.category(character)[0] not in "LMN":
        return "separator"
    code = ord(character)
    is_unspaced = code >= _UNSPACED[0][0] and any(low <= code <= high for low, high in _UNSPACED)
    return "unspaced" if is_unspaced else "word"
