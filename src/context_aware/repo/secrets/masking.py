"""Replaces the secrets in a text. Every line keeps its number."""

from context_aware.repo.secrets import MASK
from context_aware.repo.secrets.by_name import named_secrets
from context_aware.repo.secrets.by_shape import shaped_secrets


def masked(path: str, text: str) -> str:
    """The path says what kind of text it is. Prose, such as a commit's message, has none."""
    # One byte for each character, so that positions hold in the text. Bytes are quicker to scan.
    data = text.encode("ascii", "replace")
    pieces, done = list[str](), 0
    for start, end in sorted([*shaped_secrets(data), *named_secrets(path, text, data)]):
        if start >= done:
            pieces += (text[done:start], MASK)
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text
