"""Runs git so that a repository's own settings cannot start a program."""

import errno
import os
from collections.abc import Iterator

from context_aware.errors import ContextAwareError

_CHUNK = 2**18  # bytes
# Set inside git hooks; they would point git at another repository than the folder's own.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_SHORTAGES = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


def run_git(folder: str, *arguments: str, feed: bytes = b"") -> bytes | None:
    """Git's output, or None if git is missing or refuses the folder.

    A git that is killed or lacks the resources to start has not refused, so that is an error.
    """
    import subprocess  # slow to import, and not needed outside git

    command = _command(folder, arguments)
    try:
        done = subprocess.run(command, input=feed, capture_output=True, env=_environment())
    except OSError as error:
        _check_start(error)
        return None
    return done.stdout if _is_success(done.returncode) else None


def stream_git(folder: str, *arguments: str, refusal: str) -> Iterator[bytes]:
    """Git's output in pieces, for when it may be huge. A refusal is an error with that message."""
    from subprocess import DEVNULL, PIPE, Popen

    command = _command(folder, arguments)
    try:
        process = Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, env=_environment())
    except OSError as error:
        _check_start(error)
        raise ContextAwareError(refusal) from error
    with process:
        try:
            while process.stdout and (chunk := process.stdout.read(_CHUNK)):
                yield chunk
            process.wait()
        finally:
            process.kill()
    if not _is_success(process.returncode):
        raise ContextAwareError(refusal)


def _command(folder: str, arguments: tuple[str, ...]) -> list[str]:
    # Before git 2.35, `core.fsmonitor=false` would run a program called `false`.
    return ["git", "-C", folder, "--no-optional-locks", "-c", "core.fsmonitor=", *arguments]


def _environment() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if key not in _LOCATION_VARIABLES}
    # A partial clone would fetch the objects that it lacks.
    return inherited | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def _check_start(error: OSError) -> None:
    if error.errno in _SHORTAGES:
        raise ContextAwareError(f"git cannot start: {error.strerror}; try again") from error


def _is_success(code: int) -> bool:
    if code < 0:
        raise ContextAwareError(f"git was ended by signal {-code}; try again")
    return code == 0


def git_version() -> str:
    """Empty if git is missing. It is asked with no option, since an old one knows few."""
    import subprocess

    try:
        return os.fsdecode(
            subprocess.run(["git", "version"], input=b"", capture_output=True).stdout
        )
    except OSError:
        return ""


def formatted_commits(folder: str, format: str, *selection: str) -> list[str]:
    """By `rev-list`, since settings restyle `log`. Before git 2.33, each has a header line."""
    shape = ("--encoding=UTF-8", f"--format={format}%x00")
    listed = (run_git(folder, "rev-list", *shape, *selection, "--") or b"").decode(errors="replace")
    records = listed.replace("\r\n", "\n").split("\0")[:-1]
    return [each.lstrip("\n").partition("\n")[2].rstrip() for each in records]


def has_git_entry(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def is_broken_submodule(folder: str) -> bool:
    """True for a submodule that has no repository. In it, git lists only itself."""
    return (run_git(folder, "ls-files", "-z") or b"").startswith(b"./")


def is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError:
        return False


def is_bare(folder: str) -> bool:
    """For a folder that has a `HEAD`. Its settings may hold a password."""
    return all(os.path.isdir(os.path.join(folder, name)) for name in ("objects", "refs"))


def is_linked_worktree(folder: str) -> bool:
    """True for a second checkout of a repository; false for a clone or a submodule."""
    if not os.path.isfile(os.path.join(folder, ".git")):
        return False
    answer = run_git(folder, "rev-parse", "--git-dir", "--git-common-dir")
    return answer is not None and len(set(answer.splitlines())) > 1
