"""Fits text into prompts and replies, with a mark at each cut."""

import re
from collections.abc import Sequence

from context_aware.text.tokens import count_tokens

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def clipped(text: str, tokens: int, mark: str = " … (cut)") -> str:
    kept = text[: 16 * max(tokens, 0)]
    if kept == text and count_tokens(text) <= tokens:
        return text
    while kept and (count := count_tokens(kept + mark)) > tokens:
        kept = kept[: min(len(kept) * tokens // count, len(kept) - 1)]
    return kept + mark


def without_controls(text: str) -> str:
    """A model's words go to a terminal, which obeys control characters."""
    return _CONTROLS.sub("", text)


def fair_shares(needs: Sequence[int], room: int) -> list[int]:
    """Small needs are met in full, and the large ones share the rest equally."""
    shares = [0] * len(needs)
    for done, at in enumerate(sorted(range(len(needs)), key=lambda at: needs[at])):
        shares[at] = min(needs[at], max(room, 0) // (len(needs) - done))
        room -= shares[at]
    return shares
