"""Embeds through an OpenAI-compatible endpoint."""

import os
from collections.abc import Sequence

import numpy as np
import openai
from msgspec import DecodeError, Struct, json

from context_aware.search.vectors.int8 import Floats
from context_aware.search.vectors.models import (
    ENDPOINT_PREFIX,
    EmbeddingError,
    Model,
    configured_address,
)

_SYMBOL_SECONDS, _SYMBOL_RETRIES = 120, 2
_QUERY_SECONDS = 10  # and no second try: a search can do without


class _Embedding(Struct):
    embedding: list[float]
    index: int = 0


class _Reply(Struct):
    data: list[_Embedding]


class RemoteModel:
    def __init__(self, model: Model) -> None:
        self._model = model
        # The key belongs to the address beside it, which may be another provider's by now.
        is_our_key = configured_address() == model.base_url
        self._key = os.environ.get("OPENAI_API_KEY", "").strip() if is_our_key else ""

    def of_symbols(self, texts: Sequence[str]) -> Floats:
        return self._embed(texts, _SYMBOL_SECONDS, _SYMBOL_RETRIES)

    def of_query(self, text: str) -> Floats:
        return self._embed([text], _QUERY_SECONDS, 0).ravel()

    def _embed(self, texts: Sequence[str], seconds: int, retries: int) -> Floats:
        try:
            with openai.OpenAI(
                base_url=self._model.base_url,
                api_key=self._key or "none",  # the SDK insists on one; local servers need none
                timeout=seconds,
                max_retries=retries,
            ) as client:
                reply = client.embeddings.with_raw_response.create(
                    model=self._model.name.removeprefix(ENDPOINT_PREFIX),
                    input=list(texts),
                    encoding_format="float",
                )
                # Decoded here, since the SDK does not check a reply's shape.
                rows = json.decode(reply.content, type=_Reply).data
        # No error is quoted: a server's message can repeat the key.
        except openai.APIStatusError as error:
            raise self._failure(f"answered with status {error.status_code}") from None
        except DecodeError:
            raise self._failure("sent something other than embeddings") from None
        except (openai.OpenAIError, ValueError):
            raise self._failure("cannot be reached") from None
        if len(rows) != len(texts) or len({len(row.embedding) for row in rows}) != 1:
            raise self._failure("did not send one vector of the same length for each text")
        rows.sort(key=lambda row: row.index)
        with np.errstate(over="ignore"):  # what overflows is refused later, as not finite
            return np.array([row.embedding for row in rows], dtype=np.float32)

    def _failure(self, what: str) -> EmbeddingError:
        return EmbeddingError(
            f"the endpoint {self._model.base_url} {what}; check the server, the model's name,"
            " OPENAI_BASE_URL and OPENAI_API_KEY"
        )
