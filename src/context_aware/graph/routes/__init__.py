"""Endpoints: whole URLs with their handlers, put together from the facts of single files."""
