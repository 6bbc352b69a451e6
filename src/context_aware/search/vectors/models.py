"""Turns a model's name into a model, and downloads it if need be."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from context_aware.errors import ContextAwareError, UsageError
from context_aware.text.quoting import brief

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
ENDPOINT_PREFIX = "openai:"
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
# Quantized weights come first: they are over twice as fast, and load five times as fast.
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)


class EmbeddingError(ContextAwareError):
    """The model is not available. A search goes on without vectors."""


class Model(Struct, frozen=True):
    name: str
    folder: str = ""
    base_url: str = ""  # of an endpoint


@contextmanager
def explained_import_errors() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise EmbeddingError(
            f"cannot import {error.name or error}; install context-aware-engine with its extra"
            " `semantic` (pip install '.[semantic]' in a checkout)"
        ) from error


def resolve(name: str) -> Model:
    """The only place that downloads anything, or takes an address from the environment."""
    if not name.removeprefix(ENDPOINT_PREFIX).strip():
        raise UsageError(f"the model's name is empty; give one such as {DEFAULT_MODEL}")
    if name.startswith(ENDPOINT_PREFIX):
        return Model(name, base_url=_endpoint_address())
    # Only a name written as a path is a folder, so that none can pose as a published model.
    if os.path.isabs(name) or name.startswith((".", "~")):
        folder = os.path.realpath(os.path.expanduser(name))
        return Model(folder, folder)
    return Model(name, _download(name))


def configured_address() -> str:
    return os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")


def _endpoint_address() -> str:
    address = configured_address()
    try:
        parts = urlsplit(address)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise EmbeddingError("set OPENAI_BASE_URL to the endpoint's http or https address")
    if "@" in parts.netloc or parts.query:  # the address is stored and shown
        raise EmbeddingError("OPENAI_BASE_URL has a login or a query; put a key in OPENAI_API_KEY")
    return address


def _download(name: str) -> str:
    with explained_import_errors():
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

    for weights in _WEIGHTS:
        wanted = [TOKENIZER, POOLING, PROMPTS, f"{weights}*"]  # large weights have a second file
        try:
            with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
                folder = snapshot_download(name, allow_patterns=wanted)
        except Exception as error:  # the client's errors, and its transport's, share no base
            raise EmbeddingError(
                f"cannot download {brief(name)} from Hugging Face ({type(error).__name__}); check"
                f" the name and the network, or write ./PATH for a folder, {ENDPOINT_PREFIX}NAME"
                " for an endpoint"
            ) from error
        if os.path.isfile(os.path.join(folder, weights)):
            return folder
    raise EmbeddingError(
        f"{brief(name)} has no ONNX weights; name an export such as {DEFAULT_MODEL}"
    )


def weights_of(model: Model) -> Path:
    folder = Path(model.folder)
    found = next((folder / each for each in _WEIGHTS if (folder / each).is_file()), None)
    if found is None or not (folder / TOKENIZER).is_file():
        raise EmbeddingError(
            f"{folder} lacks {TOKENIZER} or model.onnx; name a model with"
            " `context_aware index --embedding-model`"
        )
    return found


def identity(model: Model) -> str:
    """Differs between models whose vectors cannot be compared."""
    parts: list[object] = [model.name, model.base_url]
    if model.folder == model.name:  # a user's own folder can change at any time
        files = [weights_of(model), *(Path(model.folder, n) for n in (TOKENIZER, POOLING, PROMPTS))]
        parts += [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.exists()]
    elif model.folder:  # the folder of a download is named for its commit
        parts += [os.path.basename(model.folder), weights_of(model).name]
    return blake2b(ascii(parts).encode(), digest_size=12).hexdigest()
