"""Lets a reply carry the user's notes."""

import os

from context_aware.errors import ContextAwareError
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Fitter
from context_aware.repo.files.root import NOTES_FILE


def include_notes(fitter: Fitter, codebase: Codebase, task: str | None = None) -> None:
    if not os.path.lexists(os.path.join(codebase.root, NOTES_FILE)):
        return
    from context_aware.notes import storage  # most projects have no notes
    from context_aware.reply.notes import ReplyNotes

    try:
        bullets, warning = storage.read(codebase.root)
        fitter.use_notes(ReplyNotes(codebase, bullets, task))
        fitter.notice(warning, if_room=True)
    except ContextAwareError as error:
        fitter.notice(f"No notes are shown: {error}.", if_room=True)
