"""JSON with comments and trailing commas, as in tsconfig.json and editors' settings."""

import re
from contextlib import suppress
from typing import Any

from msgspec import DecodeError, json

# An unclosed string or comment is skipped whole, or it would be tried again from each character.
_STRING = r'"(?:\\.|[^"\\\n])*+"?'
_UNCLOSED_COMMENT = r"/\*(?![\s\S]*?\*/)[\s\S]*"
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"


def read_object(text: str) -> dict[str, Any]:
    """Empty if the text is not a JSON object."""
    with suppress(DecodeError, RecursionError):
        try:
            return json.decode(text, type=dict[str, Any])  # most files are strict, and this is fast
        except DecodeError:
            return json.decode(to_strict(text), type=dict[str, Any])
    return {}


def to_strict(text: str) -> str:
    """Strict JSON, with everything at the same offset."""
    return _blanked(without_comments(text), r",(?=\s*[}\]])")


def without_comments(text: str) -> str:
    return _blanked(text, _COMMENT)


def _blanked(text: str, pattern: str) -> str:
    kept = f"({_STRING}|{_UNCLOSED_COMMENT})"
    return re.sub(f"{kept}|{pattern}", lambda m: m[1] or re.sub(r"[^\n]", " ", m[0]), text)
