"""Ranks files and symbols for a task."""
