"""Folders that the index lacks, or may. Each is stored under a path that no file can have."""

from enum import StrEnum

_MARK = ".git/."


class Gap(StrEnum):
    """The values are the reasons that `status` gives."""

    UNREADABLE = "git is missing, or cannot read this repository"
    SPARSE = "sparse checkout, which lacks some tracked files"
    SUBMODULE = "submodule that is not checked out"
    WORKTREE = "linked worktree, which is a root of its own"
    BARE = "bare repository"

    @property
    def is_left_out(self) -> bool:
        """As a whole."""
        return self not in (Gap.UNREADABLE, Gap.SPARSE)


def gap_path(prefix: str, gap: Gap) -> str:
    return prefix + _MARK + gap.name


def gap_at(path: str) -> tuple[str, Gap] | None:
    """The folder, which is empty for the root, and what is amiss with it."""
    folder, mark, name = f"/{path}".rpartition(f"/{_MARK}")
    return (folder[1:], Gap[name]) if mark and name in Gap.__members__ else None
