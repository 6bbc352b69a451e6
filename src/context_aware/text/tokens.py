"""An offline estimate of how many tokens a model counts in a text. It errs on the high side."""

import re
from functools import lru_cache

# What a whole reply keeps spare: the errors of a short one do not even out.
SPARE_TOKENS = 10

# Each match is about one token: a piece of a word with the mark before it, a group of digits,
# a few punctuation marks, a run of spaces, or one character of another script.
_TOKEN = re.compile(
    r"""
      [ _./]? (?: [A-Z]?[a-z]{1,9} | [A-Z]{1,4}(?![a-z]) | [A-Z] )
    | [0-9]{1,3}
    | [ ]? (?: ([-=*#/_.~])\1{3,15} | [!-/:-@\[-`{-~]{1,3} ) \n{0,2}
    | \n{1,8} | [ ]{1,32}(?![^ \n]) | \t{1,8}
    | .
    """,
    re.VERBOSE,
)
# A vocabulary has common words whole. It cuts up the rest: abbreviations, capitals, hashes and
# encoded data. Those show in a text's shape, where each character stands for its class.
_CLASSES = {
    "a": "aeiou",
    "b": "bcdfghlmnprsty",
    "x": "jkqvwxz",
    "B": "BCDFGHJKLMNPQRSTVWXYZ",
    "0": "0123456789",
    ".": "().,;=\"'{}",
    "+": "!#$%&*+-<>?@[\\]^|~",
    **{each: each for each in "_:/` \t"},
}
_SHAPES = bytes(
    ord(next((name for name, members in _CLASSES.items() if chr(code) in members), "?"))
    for code in range(256)
)
# The tokens that each adds, fitted so that o200k seldom counts more.
_SURCHARGES = {
    # Short words joined by underscores
    b"_bb": 0.9,
    b"bb_": 0.1,
    b"b_ab": 1.6,
    b"_B": 0.45,
    b"_BB": 1.5,
    # Letters in an order that few words have
    b"BBBB": 2.35,
    b"bbbb": 0.85,
    b"xx": 5.4,
    b"xbb": 1.5,
    b"xba": 0.5,
    b"bbax": 0.6,
    b"+bb": 0.45,
    b".bbb": 1.4,
    # Digits among letters, paths, and runs of marks
    b"b0": 1.95,
    b"0B": 0.45,
    b" 0": 0.3,
    b"b/": 0.5,
    b"b: ": 0.55,
    b"++.": 3.4,
    b"`": 0.2,
    b"\t": 0.15,
}
# The scripts that vocabularies know well. Any other character may take a token for each byte.
_RARE = re.compile(
    "[^\x00-\x7f\xc0-\u017f\u0391-\u045f\u05d0-\u064a\u0900-\u097f\u0e00-\u0e5b\u2010-\u2026\u3000-\u30ff]"
)


@lru_cache(maxsize=512)
def count_tokens(text: str) -> int:
    shape = text.encode(errors="replace").translate(_SHAPES)
    count = _TOKEN.subn("", text)[1] + sum(shape.count(k) * v for k, v in _SURCHARGES.items())
    if not text.isascii():
        count += sum(map(_extra_tokens, _RARE.findall(text)))
    return int(count) + 1 if text else 0


@lru_cache(maxsize=4096)
def _extra_tokens(character: str) -> float:
    if "\u4e00" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7af":
        # The old national character sets hold the characters in everyday use.
        legacy = "gb2312" if character <= "\u9fff" else "euc_kr"
        return 0.6 if len(character.encode(legacy, "ignore")) == 2 else 1.7
    return len(character.encode(errors="replace")) - 0.9
