"""A Jupyter notebook's text is that of its cells, in the "percent" format, without outputs."""

import re

from msgspec import DecodeError, Struct, json

CELL_MARK = "# %% "
CELL_LINES = "lines of its cells, not of the JSON"  # said of each part that a reply has
_HEADER = CELL_MARK + "notebook in "
_ATTACHED = re.compile(r"(data:[\w/+.-]{1,40};base64,)[\w+/=]{80,}")


class _Cell(Struct):
    cell_type: str = "code"
    source: str | list[str] = ""
    input: str | list[str] = ""  # in format 3


class _Sheet(Struct):
    cells: list[_Cell] = []


class _Kernel(Struct):
    name: str | None = None
    language: str | None = None


class _Metadata(Struct):
    kernelspec: _Kernel | None = None
    language_info: _Kernel | None = None


class _Notebook(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Sheet] | None = None  # in format 3
    metadata: _Metadata | None = None


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def kernel_language(cells: str) -> str:
    """Of a text that `cells_text` gave; empty for any other."""
    return cells[len(_HEADER) : cells.find("\n")] if cells.startswith(_HEADER) else ""


def cells_text(text: str) -> str:
    """Text that is no notebook stays as it is, less its images."""
    try:
        notebook = json.decode(text, type=_Notebook)
    except (DecodeError, RecursionError, UnicodeError):
        notebook = _Notebook()
    if notebook.cells is None and notebook.worksheets is None:
        return re.sub(r'"[\w+/=\\]{400,}+"', '"…"', text)
    cells = notebook.cells or [cell for sheet in notebook.worksheets or () for cell in sheet.cells]
    lines = [_HEADER + _language(notebook.metadata or _Metadata())]
    for number, cell in enumerate(cells, 1):
        source = _ATTACHED.sub(r"\1…", "".join(cell.source or cell.input)).rstrip()
        written = re.split(r"\r\n?|\n", source) if source else []
        if cell.cell_type == "code":
            lines += (f"{CELL_MARK}cell {number}", *written)
        else:
            kind = "raw" if cell.cell_type == "raw" else "markdown"
            lines += (f"{CELL_MARK}cell {number} [{kind}]", *(f"# {e}".rstrip() for e in written))
    return "\n".join(lines) + "\n"


def without_cell_number(line: str) -> str:
    """For comparing two versions, since a new cell renumbers all that follow it."""
    return re.sub(rf"^({CELL_MARK}cell) \d+", r"\1", line) if line.startswith(CELL_MARK) else line


def _language(metadata: _Metadata) -> str:
    kernel, info = metadata.kernelspec or _Kernel(), metadata.language_info or _Kernel()
    return " ".join((kernel.language or info.name or "").lower().split())[:40] or "python"
