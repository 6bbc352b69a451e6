"""Remembers which model a project uses.

The choice is kept in the user's own folder, since an index can arrive inside a cloned repository.
The marker beside the index only says that there may be a choice to look up.
"""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, json
from platformdirs import user_config_dir

from context_aware.errors import ContextAwareError
from context_aware.repo.files.reading import digest
from context_aware.repo.files.writing import replace_file
from context_aware.search.vectors.models import DEFAULT_MODEL, Model, resolve


def remembered(root: str) -> Model | None:
    try:
        return json.decode(_path(root).read_bytes(), type=Model)
    except (OSError, DecodeError, UnicodeDecodeError):
        return None


def choose(root: str, name: str | None) -> Model:
    """The named model, else the project's own, else the default."""
    model = remembered(root)
    if name is not None or model is None:
        return resolve(DEFAULT_MODEL if name is None else name)
    return model if model.base_url or os.path.isdir(model.folder) else resolve(model.name)


def remember(root: str, marker: str, model: Model) -> None:
    path = _path(root)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(str(path), json.encode(model))
        Path(marker).touch()
    except OSError as error:
        raise ContextAwareError(f"cannot remember the model: {error}; check permissions") from error


def forget(root: str, marker: str) -> None:
    try:
        _path(root).unlink(missing_ok=True)
    except OSError as error:
        raise ContextAwareError(f"cannot forget the model: {error}; check permissions") from error
    with suppress(OSError):  # a marker without a choice does no harm
        os.remove(marker)


def _path(root: str) -> Path:
    name = f"{digest(os.fsencode(root)).hex()}.json"
    return Path(user_config_dir("context_aware"), "semantic", name)
