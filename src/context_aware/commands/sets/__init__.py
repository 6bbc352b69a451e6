"""Saved context sets: references to code, with the choices that a person made about them."""

from context_aware.errors import ContextAwareError


class ConflictError(ContextAwareError):
    """The set is no longer at the revision that an edit was meant for. Nothing was changed."""
