"""Checks what callers of the public API hand over."""

import re
from collections.abc import Collection, Sequence

from context_aware.errors import UsageError
from context_aware.repo.files.reading import decode

MAX_TEXT_LENGTH = 1_000_000
MAX_IDS = 10_000
MAX_NUMBER = 10**9


def checked_text(what: str, given: str | bytes) -> str:
    if len(given) > MAX_TEXT_LENGTH:
        raise UsageError(f"the {what} is over {MAX_TEXT_LENGTH:,} characters long; shorten it")
    try:
        text = decode(given)[0] if isinstance(given, bytes) else given
    except UnicodeError as error:
        raise UsageError(f"the {what} is not text ({error}); save it as UTF-8") from error
    if not text.strip():
        raise UsageError(f"the {what} is empty; say what to look for")
    # A shell can hand over bytes that are no characters, and pasted output has colour codes.
    text = text.encode(errors="replace").decode().replace("\r\n", "\n")
    return re.sub(r"\x1b\[[0-9;]*[mK]", "", text)


def optional_text(what: str, given: str | bytes | None) -> str:
    return "" if given is None else checked_text(what, given)


def checked_ids(given: str | Sequence[str], *, may_be_none: bool = False) -> list[str]:
    listed = [given] if isinstance(given, str) else list(given)
    if len(listed) > MAX_IDS or sum(map(len, listed)) > MAX_TEXT_LENGTH:
        raise UsageError(
            f"a call takes {MAX_IDS:,} ids and {MAX_TEXT_LENGTH:,} characters of them at most;"
            " name a folder, or split the call"
        )
    ids = [checked_text("id", each) for each in listed]
    if not ids and not may_be_none:
        raise UsageError("no id was given; give at least one")
    return ids


def check_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise UsageError(f"unknown {what} {given!r}; use one of {', '.join(choices)}")


def check_positive(what: str, given: int | None) -> None:
    if given is not None and given < 1:
        raise UsageError(f"a {what} of {given} is too small for anything; give a positive one")
    if given is not None and given > MAX_NUMBER:
        raise UsageError(f"the {what} is too large; give a smaller one")
