"""Asks git for the files of one repository, less what was installed or cloned into it."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from context_aware.repo.git.process import has_git_entry, is_bare, run_git

INSTALLED = frozenset(
    {"node_modules", ".venv", ".tox", ".nox", "__pycache__", ".mypy_cache", ".pytest_cache"}
)
ENVIRONMENT_MARK = "pyvenv.cfg"
_UNTRACKED, _SKIPPED = "? ", "S "  # git's tags


class GitFiles(NamedTuple):
    paths: list[str]
    bare_repositories: Sequence[str] = ()  # each ends with "/"
    skipped: Sequence[str] = ()  # the paths that git does not expect on disk
    is_covered: bool = True  # false where git has nothing to say, as in a folder that it ignores


def ask_git(folder: str) -> Callable[[], GitFiles | None]:
    """Starts git, and returns a function that waits for its list, or None if it fails."""
    import threading  # `concurrent.futures` is slow to import

    excludes = [f"--exclude={name}/" for name in sorted(INSTALLED)]
    listing = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
    results: list[bytes | Exception | None] = []

    def run() -> None:
        try:
            results.append(run_git(folder, *listing, *excludes))
        except Exception as error:
            results.append(error)

    def wait() -> GitFiles | None:
        thread.join()
        if isinstance(output := results[0], Exception):
            raise output
        return None if output is None else _files(folder, os.fsdecode(output))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return wait


def _files(folder: str, output: str) -> GitFiles:
    if not output:
        return GitFiles([], is_covered=has_git_entry(folder))
    if output[2:].startswith(("./", "../")):  # see `is_broken_submodule`
        return GitFiles([], is_covered=False)
    tagged = output.split("\0")[:-1]

    def folders_with_untracked(name: str) -> list[str]:
        ending = f"/{name}"
        lines = tagged if ending in output else ()
        return [e[2 : -len(name)] for e in lines if e.endswith(ending) and e.startswith(_UNTRACKED)]

    bare = [each for each in folders_with_untracked("HEAD") if is_bare(os.path.join(folder, each))]
    foreign = tuple(_UNTRACKED + each for each in bare + folders_with_untracked(ENVIRONMENT_MARK))
    if foreign:
        tagged = [line for line in tagged if not line.startswith(foreign)]
    has_skipped = output.startswith(_SKIPPED) or f"\0{_SKIPPED}" in output
    skipped = [line[2:] for line in tagged if line.startswith(_SKIPPED)] if has_skipped else []
    return GitFiles([line[2:] for line in tagged], bare, skipped)
