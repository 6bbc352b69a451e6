"""Embeds with an ONNX model on this machine."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from msgspec import json
from tokenizers import Tokenizer, Truncation

from context_aware.search.vectors.int8 import Floats
from context_aware.search.vectors.models import (
    POOLING,
    PROMPTS,
    TOKENIZER,
    EmbeddingError,
    Model,
    weights_of,
)
from context_aware.text.quoting import brief

_SYMBOL_TOKENS, _QUERY_TOKENS = 96, 256
_POOLED_OUTPUT = "sentence_embedding"
_ONLY_FATAL_LOGS = 4
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


class LocalModel:
    """Runs one text at a time on each core.

    Batches are no faster with quantized weights, and there a text's vector would depend on the
    rest of its batch.
    """

    def __init__(self, model: Model) -> None:
        self._name = model.name
        folder, weights = Path(model.folder), weights_of(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ONLY_FATAL_LOGS
        try:
            self._pool = _pooling(_settings(folder / POOLING))
            prompts = _settings(folder / PROMPTS).get("prompts") or {}
            self._query_prompt: str = prompts.get("query", "")
            self._symbol_prompt: str = prompts.get("document") or prompts.get("passage", "")
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no other base
            raise self._failure(error) from error
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]

    def of_symbols(self, texts: Sequence[str]) -> Floats:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.stack(list(threads.map(self._of_symbol, texts)))

    def of_query(self, text: str) -> Floats:
        return self._embed(self._query_prompt + text, _QUERY_TOKENS)

    def _of_symbol(self, text: str) -> Floats:
        return self._embed(self._symbol_prompt + text, _SYMBOL_TOKENS)

    def _embed(self, text: str, most_tokens: int) -> Floats:
        encoding = self._tokenizer.encode(text, padding=None, truncation=Truncation(most_tokens))
        ids = np.array([encoding.ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        try:
            feed = {name: known[name] for name in self._inputs if name in known}
            output: Floats = self._session.run([self._output], feed)[0][0]
        except Exception as error:
            raise self._failure(error) from error
        return self._pool(output) if output.ndim == 2 else output

    def _failure(self, error: Exception) -> EmbeddingError:
        return EmbeddingError(
            f"cannot run {self._name}: {brief(str(error), 200)}; name another model"
        )


def _settings(path: Path) -> dict[str, Any]:
    return json.decode(path.read_bytes(), type=dict[str, Any]) if path.exists() else {}


def _pooling(settings: dict[str, Any]) -> Callable[[Floats], Floats]:
    """Sentence Transformers writes either the mode's name, or a flag for each mode."""
    flagged = [k for k, value in settings.items() if k.startswith("pooling_mode_") and value]
    modes = [key.removeprefix("pooling_mode_").partition("_")[0] for key in flagged]
    mode = str(settings.get("pooling_mode") or "+".join(modes) or "mean")
    if mode not in _POOLINGS:
        raise ValueError(f"the pooling {mode} is not supported")
    return _POOLINGS[mode]
