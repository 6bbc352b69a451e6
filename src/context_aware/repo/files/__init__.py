"""The files of a working tree: listing, reading and writing them, and their roles."""
