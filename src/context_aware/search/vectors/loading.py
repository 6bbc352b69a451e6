"""Loads a model, and only then imports what it needs."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from context_aware.search.vectors.models import Model, identity, needing_the_extra

if TYPE_CHECKING:
    from context_aware.search.vectors.int8 import Floats


class Embedder(Protocol):
    def of_symbols(self, texts: Sequence[str]) -> "Floats": ...

    def of_query(self, text: str) -> "Floats": ...


def load(model: Model) -> Embedder:
    with needing_the_extra():
        if model.base_url:
            from context_aware.search.vectors.endpoint import Endpoint

            return Endpoint(model)
        return _load_local(model, identity(model))


@lru_cache(maxsize=1)  # a server answers many searches
def _load_local(model: Model, _identity: str) -> Embedder:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    from context_aware.search.vectors.local import LocalModel

    return LocalModel(model)
