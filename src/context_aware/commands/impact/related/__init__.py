"""Unchanged places that probably need a change too."""
