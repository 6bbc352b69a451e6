"""The public names, which the package itself gives out."""

from context_aware.commands.sets import ConflictError
from context_aware.errors import ContextAwareError, IdError, UsageError
from context_aware.model.impact import Affected, BrokenReference, Related, SelectedTest
from context_aware.model.results import (
    Citation,
    CommitMessage,
    Definition,
    FileProblem,
    Item,
    Mention,
    ModelUsage,
    Note,
    RankedFile,
    RankedSymbol,
    Reference,
    SetSummary,
    Status,
)
from context_aware.project import Project
from context_aware.reply.replies import Answer, ContextSet, Impact, Pack, References, Reply
from context_aware.sets import Sets

__all__ = [
    "Affected",
    "Answer",
    "BrokenReference",
    "Citation",
    "CommitMessage",
    "ConflictError",
    "ContextAwareError",
    "ContextSet",
    "Definition",
    "FileProblem",
    "IdError",
    "Impact",
    "Item",
    "Mention",
    "ModelUsage",
    "Note",
    "Pack",
    "Project",
    "RankedFile",
    "RankedSymbol",
    "Reference",
    "References",
    "Related",
    "Reply",
    "SelectedTest",
    "SetSummary",
    "Sets",
    "Status",
    "UsageError",
]
