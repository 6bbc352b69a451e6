"""Which model to use, and within which limits. Only the caller and the environment decide."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import urlsplit

from context_aware.errors import ContextAwareError

WINDOW_VARIABLE = "CONTEXT_AWARE_MODEL_WINDOW"
TOKENS_VARIABLE = "CONTEXT_AWARE_MODEL_TOKENS"
SECONDS_VARIABLE = "CONTEXT_AWARE_MODEL_TIMEOUT"

_SMALLEST_WINDOW = 2000


class ModelError(ContextAwareError):
    """The model gave no usable reply."""


class SetupError(ModelError):
    """Nothing will work until the user installs or sets something."""


@dataclass(frozen=True)
class Limits:
    window: int = 32_000  # the tokens of one prompt and its reply
    tokens: int = 120_000  # of all the calls of one command
    seconds: int = 120  # for one attempt at a call


@dataclass(frozen=True)
class ChatSettings:
    model: str
    address: str
    key: str = field(repr=False)
    limits: Limits


def read_settings(model: str | None) -> ChatSettings:
    name = (model or "").strip() or _variable("CONTEXT_AWARE_MODEL")
    # The address is required even with a key, so that no code goes to the SDK's default.
    address, key = _variable("OPENAI_BASE_URL"), _variable("OPENAI_API_KEY")
    needs = []
    if not find_spec("openai"):
        needs.append("install the extra `llm` (pip install '.[llm]' in a checkout)")
    if not address:
        needs.append("set OPENAI_BASE_URL to an OpenAI-compatible endpoint")
    if not address and not key:
        needs.append("set OPENAI_API_KEY if it needs a key")
    if not name:
        needs.append("set CONTEXT_AWARE_MODEL or give --model")
    if needs:
        raise SetupError(f"no model is configured; {'; '.join(needs)}")
    if not _is_address(address):
        raise SetupError("set OPENAI_BASE_URL to an http or https address, with no key in it")
    if not (key.isascii() and key.isprintable()):
        raise SetupError("OPENAI_API_KEY holds characters that no key has; set it again")
    return ChatSettings(name, address, key, read_limits())


def is_configured() -> bool:
    try:
        read_settings(None)
    except SetupError:
        return False
    return True


def read_limits() -> Limits:
    return Limits(
        window=_number(WINDOW_VARIABLE, Limits.window, _SMALLEST_WINDOW),
        tokens=_number(TOKENS_VARIABLE, Limits.tokens, 1),
        seconds=_number(SECONDS_VARIABLE, Limits.seconds, 1),
    )


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str, default: int, least: int) -> int:
    written = _variable(name) or str(default)
    if not written.isdecimal() or len(written) > 9 or int(written) < least:
        raise SetupError(f"set {name} to a whole number from {least} to 999999999")
    return int(written)


def _is_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_web and address.isprintable() and "@" not in parts.netloc and not parts.query
