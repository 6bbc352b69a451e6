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

# Servers have no common error code for a prompt that is too long.
_OVERFLOW = re.compile(r"(?i)context[ _](length|size|window)|too long|too many tokens")
_REFUSALS = (400, 422, 500, 501)  # how servers answer an option that they lack


# Decoded here, since the SDK does not check a reply's shape.
class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Reply(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Endpoint:
    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        self._client = openai.OpenAI(
            base_url=settings.address,
            api_key=settings.key or "none",  # the SDK insists on one; local servers need none
            timeout=settings.limits.seconds,
        )
        self._refused = {"max_completion_tokens"}  # older servers ignore that name

    def close(self) -> None:
        self._client.close()

    def send(self, messages: Sequence[Message], schema: dict[str, Any], length: int) -> Completion:
        options = {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
            "temperature": 0,
            "max_tokens": length,
            "max_completion_tokens": length,
        }
        # No error is quoted or chained: a server's message can repeat the key.
        while True:
            try:
                return self._post(messages, options)
            except openai.APIStatusError as error:
                if self._drop_refused_option(error):
                    continue
                failure = self._failure(error)
            except openai.APITimeoutError:
                failure = ModelError(f"the endpoint timed out; raise {SECONDS_VARIABLE}")
            except (DecodeError, IndexError):
                failure = ModelError("the endpoint sent no chat completion; check OPENAI_BASE_URL")
            except (openai.OpenAIError, ValueError):
                failure = ModelError("the endpoint cannot be reached; check OPENAI_BASE_URL")
            raise failure

    def _post(self, messages: Sequence[Message], options: dict[str, Any]) -> Completion:
        request = {name: value for name, value in options.items() if name not in self._refused}
        request |= {"model": self._settings.model, "messages": [m._asdict() for m in messages]}
        response = self._client.chat.completions.with_raw_response.create(**request)
        reply = json.decode(response.content, type=_Reply)
        choice, usage = reply.choices[0], reply.usage or _Usage()
        return Completion(
            choice.message.content or "",
            choice.finish_reason == "length",
            usage.prompt_tokens,
            usage.completion_tokens,
        )

    def _drop_refused_option(self, error: openai.APIStatusError) -> bool:
        """Stops sending an option that the server refused. True if the call is worth retrying."""
        if error.status_code not in _REFUSALS or _is_overflow(error):
            return False
        if "max_completion_tokens" in error.message and "max_tokens" not in self._refused:
            self._refused ^= {"max_tokens", "max_completion_tokens"}
            return True
        option = "temperature" if "temperature" in error.message else "response_format"
        is_new = option not in self._refused
        self._refused.add(option)
        return is_new

    def _failure(self, error: openai.APIStatusError) -> ModelError:
        status = error.status_code
        if status in (401, 403):
            what = "refuses the key" if self._settings.key else "needs a key"
            return SetupError(f"the endpoint {what} (status {status}); set OPENAI_API_KEY")
        if status == 404:
            return SetupError(
                "the endpoint has no such model or path; set CONTEXT_AWARE_MODEL or --model,"
                " and check OPENAI_BASE_URL"
            )
        if status == 429:
            return ModelError("the endpoint's rate limit is reached; try again later")
        if _is_overflow(error):
            return ModelError(f"the model's window overflowed; set {WINDOW_VARIABLE} to its size")
        return ModelError(
            f"the endpoint answered with status {status}; check its log and the model's name"
        )


def _is_overflow(error: openai.APIStatusError) -> bool:
    return error.status_code == 413 or _OVERFLOW.search(error.message) is not None
