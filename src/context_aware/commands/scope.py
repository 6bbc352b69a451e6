"""Says what a search did not cover."""

from collections.abc import Callable

from context_aware.model.gaps import Gap
from context_aware.model.notices import Call, Notice
from context_aware.model.results import NOTHING_INDEXED
from context_aware.repo.files.listing import WHOLE_ROOT
from context_aware.repo.files.roles import HOLDS_A_KEY, MAY_HOLD_SECRETS
from context_aware.repo.git.clones import named
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import brief

# The other gaps hold none of the project's own code, so `status` is enough for them.
_GAP_NOTICES = {
    Gap.UNREADABLE: "git cannot list the files in {}, so ignore files alone choose them, and"
    " history and diffs may be missing; `git status` there says why.",
    Gap.SPARSE: "The checkout in {} is sparse; files that are not on disk are not searched.",
}


def secrets_notice(snapshot: Snapshot, has_path: Callable[[str], bool], is_empty: bool) -> str:
    """It never depends on what the secrets are, or a search could spell one out."""
    withheld = sum(
        has_path(path) and snapshot.entry(path).problem in (MAY_HOLD_SECRETS, HOLDS_A_KEY)
        for path in snapshot.stamps.keys() - snapshot.roles.keys()
    )
    masked = sum(map(has_path, snapshot.masked_paths)) if is_empty else 0
    parts = (
        f"{_files(withheld)} withheld for secrets" * bool(withheld),
        f"masked values in {_files(masked)}" * bool(masked),
    )
    return f"Not searched: {', and '.join(filter(None, parts))}." if any(parts) else ""


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"


def scope_notices(snapshot: Snapshot) -> list[Notice]:
    notices, gaps = list[Notice](), snapshot.gaps()
    if WHOLE_ROOT not in snapshot.parts:
        parts = brief(", ".join(snapshot.parts), 100)
        notices.append(
            (f"Only {parts} is indexed; ", Call("index", "."), " in the root widens that.")
        )
    elif len(snapshot.stamps) == len(gaps):
        why = ("No file is indexed; ", Call("status"), " says what is left out.")
        notices.append(why if gaps else NOTHING_INDEXED)
    for gap, notice in _GAP_NOTICES.items():
        if folders := [folder for folder, each in gaps if each is gap]:
            notices.append(notice.format(named(folders)))
    return notices
