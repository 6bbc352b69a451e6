"""Compares what a screen shows with a catalogue's text, which has placeholders and markup."""

import re
import unicodedata

BLANK = "_"  # a word that stands for a placeholder
_PLACEHOLDER = (
    r"[%#$]?\{\{?[^{}]*\}\}?|%(?:\d+\$|\(\w+\)|<\w+>|#@\w+)?[.\d]*(?:ll?|z)?[sdfiuv@]"
    r"|%\w+%|(?<!\w):[a-zA-Z]\w*"
)
_BRANCH = r"(?:=\d+|\b(?:zero|one|two|few|many|other))\s*\{((?:[^{}]|\{[^{}]*\})*+)\}"
_LEAST_FIXED = 0.4  # of the text on the screen, what a message with placeholders has to spell


def words_of(text: str) -> str:
    """Less case, punctuation and spacing, which styles and people change."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def wordings(message: str) -> list[str]:
    """Its words, with a `BLANK` for each placeholder: once for each plural form."""
    forms = message.split(" | ")
    if (start := re.search(r"\{\s*\w+,\s*(?:plural|select)", message)) is not None:
        before, after = message[: start.start()], message.rpartition("}")[2]
        forms = [before + each.replace("#", "{}") + after for each in re.findall(_BRANCH, message)]
    pieces = (re.split(_PLACEHOLDER, re.sub(r"</?\w[^<>]*>", " ", form)) for form in forms)
    found = (" ".join(f" {BLANK} ".join(map(words_of, each)).split()) for each in pieces)
    return [each for each in dict.fromkeys(found) if each.strip(f" {BLANK}")]


def is_filled_in(wording: str, shown: str) -> bool:
    """True if values in its blanks make a wording into the words that are `shown`."""
    first, *middle, last = (piece.strip() for piece in wording.split(BLANK))
    if sum(map(len, [first, *middle, last])) < _LEAST_FIXED * len(shown):
        return False
    gap = " " * shown.isascii()  # other scripts may set no words apart
    shown, at = f"{gap}{shown}{gap}", len(first)
    if first and not shown.startswith(f"{gap}{first}{gap}"):
        return False
    for piece in filter(None, middle):
        if (at := shown.find(f"{gap}{piece}{gap}", at)) < 0:
            return False
        at += len(piece)
    return not last or shown[at:].endswith(f"{gap}{last}{gap}")
