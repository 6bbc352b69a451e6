"""A plain message from the names of what changed."""

import posixpath
from collections.abc import Sequence

from context_aware.llm.commit.change import FileChange, PendingChange
from context_aware.text.quoting import first_few

_LONGEST_SUBJECT = 72
_MOST_FILES, _MOST_NAMES = 20, 6
_VERBS = {"added": "add", "deleted": "remove", "modified": "update", "renamed": "rename"}


def draft(change: PendingChange, reason: str) -> str:
    subject = _subject(change.files) if change.files else "Update configuration"
    return "\n\n".join(filter(None, (subject, reason, listing(change))))


def listing(change: PendingChange) -> str:
    more = len(change.files) - _MOST_FILES
    lines = [_line(each) for each in change.files[:_MOST_FILES]]
    if more > 0:
        lines.append(f"- and {more} more files")
    return "\n".join(lines)


def _subject(files: Sequence[FileChange]) -> str:
    """The most exact one that is short enough."""
    statuses = {each.patch.status for each in files}
    verb = _VERBS[statuses.pop()] if len(statuses) == 1 else "update"
    paths = [each.patch.path for each in files]
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    count = f"{verb} {len(files)} {'file' if len(files) == 1 else 'files'}"
    subjects = [
        f"{verb} {', '.join(_plain(posixpath.basename(path)) for path in paths)}",
        f"{count} in {_plain(folder)}" if folder else count,
        count,
    ]
    if verb != "rename" and files[0].symbols:
        merged = {
            action: [name for each in files for name in each.symbols.get(action, ())]
            for action in ("add", "update", "remove")
        }
        subjects = [_actions(merged), _actions(files[0].symbols) + " and more", *subjects]
    subject = next(each for each in subjects if len(each) <= _LONGEST_SUBJECT)
    return subject[0].upper() + subject[1:]


def _line(file: FileChange) -> str:
    patch = file.patch
    status = f"renamed from {_plain(patch.old_path)}" if patch.status == "renamed" else patch.status
    if patch.status == "modified" and file.symbols:
        status = ""
    return f"- {_plain(patch.path)}: {'; '.join(filter(None, [status, _actions(file.symbols)]))}"


def _actions(symbols: dict[str, list[str]]) -> str:
    return "; ".join(f"{verb} {_names(names)}" for verb, names in symbols.items() if names)


def _names(names: Sequence[str]) -> str:
    return first_few(names, _MOST_NAMES, _plain)


def _plain(name: str) -> str:
    return name if name.isprintable() else ascii(name)
