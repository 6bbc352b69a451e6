"""Keeps secrets out of all that we store and serve: whole files, and values inside other files."""

MASK = "\xabmasked\xbb"  # in guillemets, which no language takes for syntax inside a string
