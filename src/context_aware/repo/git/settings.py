"""Finds git's own files that have a say in which files it lists."""

import os
from collections.abc import Iterator

from context_aware.repo.files.root import ancestors
from context_aware.repo.git.heads import common_store, own_store
from context_aware.repo.git.process import has_git_entry, run_git

_KEYS_OF_FILES = ("core.excludesfile", "include.path", "includeif.")


def listing_inputs(folder: str) -> Iterator[str]:
    """Also those that do not exist yet."""
    top = next(filter(has_git_entry, ancestors(folder)), None)
    if top is None:
        return
    if os.path.isfile(link := os.path.join(top, ".git")):
        yield link
    for name in ("HEAD", "index", "config.worktree", "info/sparse-checkout"):
        yield os.path.join(own_store(top), name)
    for name in ("config", "info/exclude"):
        yield os.path.join(common_store(top), name)
    for above in folders_above(folder, top):
        yield os.path.join(above, ".gitignore")
    yield from _usual_settings()
    yield from _settings_in_use(top)


def folders_above(folder: str, top: str) -> list[str]:
    """As far as the repository's top, the nearest first."""
    return [each for each in ancestors(folder) if len(top) <= len(each) < len(folder)]


def users_file(name: str) -> str:
    """In the user's folder of settings for git."""
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.join(os.path.expanduser("~"), ".config")
    return os.path.join(folder, "git", name)


def _usual_settings() -> list[str]:
    return [
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        users_file("config"),
        users_file("ignore"),
    ]


def _settings_in_use(top: str) -> Iterator[str]:
    """The files that settings come from, and those that settings name."""
    fields = os.fsdecode(run_git(top, "config", "-z", "--list", "--show-origin") or b"").split("\0")
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        file = os.path.join(top, origin.removeprefix("file:"))
        key, _, value = setting.partition("\n")
        yield file
        if key.startswith(_KEYS_OF_FILES):
            start = top if key == "core.excludesfile" else os.path.dirname(file)
            yield os.path.join(start, os.path.expanduser(value))
