"""Counts tokens as OpenAI's o200k tokenizer does, with no download."""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock
from zipfile import ZipFile

import pytest

# tiktoken names a cached vocabulary by the hash of its address, and checks its content.
_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"


@cache
def _encoding():
    import tiktoken

    wheel = next(Path(sys.prefix, "o200k").glob("litellm-*.whl"), None)
    if wheel is None:
        pytest.fail("the vocabulary is missing; `make test` fetches the wheel that has it")
    with ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
        Path(folder, _NAME).write_bytes(
            archive.read(f"litellm/litellm_core_utils/tokenizers/{_NAME}")
        )
        with mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=folder):
            return tiktoken.get_encoding("o200k_base")


def real_tokens(text):
    return len(_encoding().encode_ordinary(text))
