"""Turns one file into the record that is stored for it."""

import posixpath
import re

from msgspec.structs import replace

from context_aware.languages import language_of
from context_aware.languages.core.language import Language
from context_aware.languages.formats.catalogues import catalogue_of, is_catalogue
from context_aware.languages.formats.headings import headings
from context_aware.languages.formats.outlines import format_of, outline_of
from context_aware.model.blobs import pack
from context_aware.model.facts import (
    FileEntry,
    FileRecord,
    Outline,
    Reach,
    Role,
    Symbol,
    SymbolRow,
    Usage,
)
from context_aware.repo.files.notebooks import is_notebook
from context_aware.repo.files.reading import (
    MAX_FILE_BYTES,
    UnreadableError,
    decode,
    digest,
    guess_remark,
    read_bytes,
    split_lines,
    unmasked,
)
from context_aware.repo.files.roles import refusal_by_text, role_of
from context_aware.text.terms import name_key, term_line

_MODULE_LIKE_LINES = 300
PARSER_FAILED = "searched as plain text: the parser "


def path_record(path: str, role: Role, reason: str, content_digest: bytes = b"") -> FileRecord:
    entry = FileEntry(path, role, digest=content_digest, problem=reason)
    return FileRecord(entry, path_terms="" if role is Role.WITHHELD else term_line(path))


def read_record(root: str, path: str, parser_failure: str = "") -> FileRecord:
    """A file whose parser has failed before is read as plain text."""
    try:
        data = read_bytes(root, path)
    except UnreadableError as error:
        return path_record(path, Role.LISTED, str(error))
    return record_of(path, data, parser_failure)


def record_of(path: str, data: bytes, parser_failure: str = "") -> FileRecord:
    try:
        text, encoding = decode(data)
    except UnicodeError as error:
        return path_record(path, Role.LISTED, f"not text: {error}", digest(data))
    text = unmasked(path, text)
    if is_notebook(path) and len(text) > MAX_FILE_BYTES:
        reason = f"its cells are larger than {MAX_FILE_BYTES // 2**20} MiB"
        return path_record(path, Role.LISTED, reason, digest(data))
    if refusal := refusal_by_text(path, text):
        return path_record(path, *refusal, digest(data))

    from context_aware.repo.secrets.masking import masked  # only workers compile its patterns

    plain, text = text, masked(path, text)
    lines = split_lines(text)
    language = language_of(path, text)
    catalogue = catalogue_of(path)
    catalogue = catalogue if catalogue and is_catalogue(path, text) else None
    if catalogue and path.endswith(".php"):
        language = None  # nothing imports it, and its keys say more than its syntax
    kind = None if language or catalogue else format_of(path, text)
    outline, usage, problems = Outline(), Usage(), []
    if parser_failure:
        problems.append(PARSER_FAILED + parser_failure)
    elif language:
        from context_aware.languages.core.extractor import extract  # only workers load tree-sitter

        outline, usage, problem = extract(language, path, text)
        problems.append(problem)
    elif kind:
        outline = outline_of(kind, text)
    else:
        outline = Outline(headings=headings(path, lines))
    if catalogue and not parser_failure:
        from context_aware.languages.formats.messages import catalogue_outline, unescaped

        own = catalogue_outline(path, catalogue, text)
        outline = replace(outline, messages=own.messages) if language else own
        if "\\u" in text:  # as Java and Python write other scripts
            lines = list(map(unescaped, lines))
    problems.append(guess_remark(encoding))

    role = role_of(path, text)
    entry = FileEntry(
        path,
        Role.DATA if catalogue and role is Role.SOURCE else role,
        language.name if language else "",
        digest(data),
        encoding,
        len(lines),
        "; ".join(filter(None, problems)),
        text != plain,
    )
    return FileRecord(
        entry,
        outline.package,
        _symbol_rows(language, path, outline.symbols) if language or (kind and kind.words) else [],
        term_line(posixpath.splitext(path)[0] if language else path),
        pack(_body_terms(outline.symbols, lines) + _unspelled_terms(language, usage, text)),
        pack(outline),
        pack(usage),
        pack(usage.routing) if usage.routing else b"",
    )


def _symbol_rows(language: Language | None, path: str, symbols: list[Symbol]) -> list[SymbolRow]:
    rows: list[SymbolRow] = []
    for symbol in symbols:
        name, reach = symbol.short_name, symbol.reach if language else Reach.NONE
        if not language and symbol.kind == "variable":
            rows.append((symbol.kind, "", "", reach, ""))  # not stored; see search/ids/keys.py
            continue
        if reach and language and language.is_private(path, symbol):
            reach = Reach.PRIVATE
        rows.append((symbol.kind, symbol.name, name_key(name), reach, term_line(name)))
    return rows


def _unspelled_terms(language: Language | None, usage: Usage, text: str) -> str:
    """A search for users goes by terms, and a template writes `getName()` as `name`."""
    if not (language and language.is_template):
        return ""
    names = {step for use in usage.uses for step in use.expression.split(".")}
    names.difference_update(re.findall(r"\w+", text))
    return "".join(f" {term_line(name)}" for name in sorted(names) if name.isidentifier())


def _body_terms(symbols: list[Symbol], lines: list[str]) -> str:
    """Each line of the file counts once: for the innermost symbol around it.

    A function keeps the text of its closures, unless it is so long that it serves as a module.
    """
    unclaimed = lines.copy()
    own_terms = [""] * len(symbols)
    for position in reversed(range(len(symbols))):
        symbol = symbols[position]
        parent = symbols[symbol.parent]
        if not symbol.is_local or parent.end_line - parent.start_line > _MODULE_LIKE_LINES:
            own = slice(symbol.start_line - 1, symbol.end_line)
            claimed = unclaimed[own]
            own_terms[position] = term_line(" ".join(claimed))
            unclaimed[own] = [""] * len(claimed)
    return "\n".join([*own_terms, term_line(" ".join(unclaimed))])
