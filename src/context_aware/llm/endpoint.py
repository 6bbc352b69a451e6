"""Calls an OpenAI-compatible endpoint. The SDK retries rate limits, time-outs and server errors."""

import re
from collections.abc import Sequence
from typing import Any

import openai
from msgspec import DecodeError, Struct, json

from context_aware.llm.messages import Completion, Message
from context_aware.llm.settings import (
    SECONDS_VARIABLE,
    WINDOW_VARIABLE,
    ChatSettings,
    ModelError,
    SetupError,
)

# Servers have no common error codes for these.
_OVERFLOW = re.compile(r"(?i)context[ _](length|size|window)|too long|too many tokens")
_BAD_KEY = re.compile(r"(?i)API[ _]key[ _](not valid|invalid|expired)|valid API key")
_LENGTH = re.compile(r"max_(completion_|output_)?tokens|maxOutputTokens")
_REFUSALS = (400, 422, 500, 501)  # how servers answer an option that they lack
_LEAST_LENGTH = 4000  # of a reply; a refusal below this has another cause


# Decoded here, since the SDK does not check a reply's shape.
class _Part(Struct):
    type: str = ""
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None  # Mistral lists its thoughts and its text


class _Error(Struct):
    code: int | str | None = None
    message: str = ""


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    error: _Error | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Reply(Struct):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: _Error | None = None  # OpenRouter reports a failure after the start with status 200


class Endpoint:
    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        self._client = openai.OpenAI(
            base_url=settings.address,
            api_key=settings.key or "none",  # the SDK insists on one; local servers need none
            timeout=settings.limits.seconds,
        )
        self._refused = {"max_completion_tokens"}  # older servers ignore that name
        if "gemini" in settings.model.lower():
            self._refused.add("temperature")  # Google says that a low one makes it loop
        self._longest = settings.limits.window  # the longest reply that the server allows

    def close(self) -> None:
        self._client.close()

    def send(self, messages: Sequence[Message], schema: dict[str, Any], length: int) -> Completion:
        # No error is quoted or chained: a server's message can repeat the key.
        while True:
            length = min(length, self._longest)
            try:
                return self._post(messages, schema, length)
            except openai.APIStatusError as error:
                if self._adapts_to(error.status_code, error.message, length):
                    continue
                failure = self._failure(error.status_code, error.message)
            except openai.APITimeoutError:
                failure = ModelError(f"the endpoint timed out; raise {SECONDS_VARIABLE}")
            except (DecodeError, IndexError):
                failure = ModelError("the endpoint sent no chat completion; check OPENAI_BASE_URL")
            except (openai.OpenAIError, ValueError):
                failure = ModelError("the endpoint cannot be reached; check OPENAI_BASE_URL")
            raise failure

    def _post(self, messages: Sequence[Message], schema: dict[str, Any], length: int) -> Completion:
        options: dict[str, Any] = {
            "model": self._settings.model,
            "messages": [each._asdict() for each in messages],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
            "temperature": 0,
            "max_tokens": length,
            "max_completion_tokens": length,
        }
        request = {name: value for name, value in options.items() if name not in self._refused}
        response = self._client.chat.completions.with_raw_response.create(**request)
        reply = json.decode(response.content, type=_Reply)
        if error := reply.error or reply.choices[0].error:
            status = error.code if isinstance(error.code, int) else 502
            raise self._failure(status, f"{error.code} {error.message}")
        choice, usage = reply.choices[0], reply.usage or _Usage()
        text = choice.message.content or ""
        if isinstance(text, list):
            text = "".join(part.text for part in text if part.type == "text")
        # Gemini counts its thinking only in the total.
        rest = (usage.total_tokens or 0) - usage.prompt_tokens if usage.prompt_tokens else 0
        written = max(usage.completion_tokens or 0, rest) or None
        return Completion(text, choice.finish_reason == "length", usage.prompt_tokens, written)

    def _adapts_to(self, status: int, message: str, length: int) -> bool:
        """Stops asking for what the server refused. True if the call is worth retrying."""
        if status not in _REFUSALS or _BAD_KEY.search(message):
            return False
        is_overflow = _is_overflow(status, message)
        is_renamed = "max_completion_tokens" in message and "max_tokens" not in self._refused
        if is_renamed and not is_overflow:
            self._refused ^= {"max_tokens", "max_completion_tokens"}
            return True
        if is_overflow or _LENGTH.search(message):
            self._longest = max(length // 2, _LEAST_LENGTH)
            return length > _LEAST_LENGTH
        option = "temperature" if "temperature" in message else "response_format"
        is_new = option not in self._refused
        self._refused.add(option)
        return is_new

    def _failure(self, status: int, message: str) -> ModelError:
        if status in (401, 403) or _BAD_KEY.search(message):
            what = "refuses the key" if self._settings.key else "needs a key"
            return SetupError(f"the endpoint {what} (status {status}); set OPENAI_API_KEY")
        if status == 404:
            return SetupError(
                "the endpoint has no such model or path; set CONTEXT_AWARE_MODEL or --model,"
                " and check OPENAI_BASE_URL"
            )
        if status == 402 or "insufficient_quota" in message:
            return ModelError("the account's credit or quota is used up; check its billing")
        if status == 429:
            return ModelError("the endpoint's rate limit is reached; try again later")
        if _is_overflow(status, message):
            return ModelError(f"the model's window overflowed; set {WINDOW_VARIABLE} to its size")
        return ModelError(
            f"the endpoint answered with status {status}; check its log and the model's name"
        )


def _is_overflow(status: int, message: str) -> bool:
    return status == 413 or _OVERFLOW.search(message) is not None
