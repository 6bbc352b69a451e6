"""The cells of a Python notebook, read as one script."""

import re

from context_aware.languages.core.language import Extraction
from context_aware.languages.python.language import Python
from context_aware.repo.files.notebooks import kernel_language

# The rest of such a cell is in another language.
_FOREIGN_CELL = re.compile(
    rb"(?m)^%%(?!time|capture|prun|debug|px\b|memit|pypy|python).*(?:\n(?!# %% cell ).*)*+"
)
_TIMED = re.compile(rb"(?m)^([ \t]*)%(?:time|timeit|prun|memit)(?: +-[nrp] ?\d+| +-\w+)* +(?=\w)")
_MAGIC = re.compile(
    rb"(?m)^([ \t]*+(?:[\w, ]++= *)?)"
    rb"(?:%%?[a-z]|![^=\n]|\?|[\w.]++\?\??$|(?:pip|conda) install "
    rb"|(?:cd|ls) +[\w./~-]+$|(?:ls|pwd)$)"
    rb"(?:.*\\\n)*+.*"
)


class Notebook(Python):
    name = "notebook"
    family = "python"

    def claims(self, path: str, text: str) -> bool:
        return kernel_language(text).startswith(("python", "ipython"))

    def read(self, path: str, text: str) -> Extraction:
        """A cell is the unit of a notebook, and the variables that it sets are only its state."""
        from context_aware.languages.core.extractor import extract_code
        from context_aware.languages.notebook.cells import with_cells

        facts = extract_code(self, path, text)
        return with_cells(facts, self.prepare(text.encode()))

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_python", "language"

    def queries(self, path: str) -> tuple[str, ...]:
        return ("python/python",)

    def prepare(self, source: bytes) -> bytes:
        """Without IPython's magics and shell commands."""
        source = _FOREIGN_CELL.sub(lambda cell: b"\n" * cell[0].count(b"\n"), source)
        source = _TIMED.sub(rb"\1", source)
        source = _MAGIC.sub(lambda line: line[1] + b"..." + b"\n" * line[0].count(b"\n"), source)
        return super().prepare(source)
