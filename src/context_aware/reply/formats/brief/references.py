"""The reply of `refs`: each file once, with its lines under the symbols that hold them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from context_aware.model.results import Definition, Mention, Reference
from context_aware.reply.document import NAME_GROUPS, Document, Entry, Name, Row, parts_of_group
from context_aware.reply.formats import parts_of, why_empty
from context_aware.reply.formats.brief.ids import ids_by_path, on_one_line, path_and_name

# Those that are shown as lines of a file. A line that is in several counts for the first.
_LISTED = ("definitions", "subtypes", "callers", "tests", "importers", "mentions")
_LIKELY, _MENTION = "~", "?"
_LEGEND = {_LIKELY: "~ likely", _MENTION: "? has the name, but is not linked"}


def render(document: Document) -> str:
    rows = parts_of(document, Row)
    files: dict[str, dict[int, tuple[str, Entry]]] = {}
    for row in sorted((each for each in rows if each.group in _LISTED), key=_rank):
        for entry in row.references:
            lines = files.setdefault(entry.path, {})
            known = lines.setdefault(entry.line, (row.group, entry))
            if row.group == "subtypes" and known[0] != "definitions":
                lines[entry.line] = row.group, entry
    if chains := [write(row) for row in rows if row.group == "paths"]:
        blocks, last = chains, [_legend(rows)]
    else:
        blocks, last = _blocks(files), [*_named(document), _totals(document, rows)]
    return "\n\n".join(filter(None, [*blocks, "\n".join(filter(None, last))]))


def _rank(row: Row) -> int:
    """Of a file, whose first row decides its place."""
    return ("definitions", "callers", "subtypes", "tests", "mentions", "importers").index(row.group)


def _blocks(files: dict[str, dict[int, tuple[str, Entry]]]) -> list[str]:
    """One for each file, except that files with only line numbers take a line each."""
    blocks, short = [], []
    for path, by_line in files.items():
        entries = [by_line[line] for line in sorted(by_line)]
        numbers = " ".join(_number(*each) for each in entries if not each[1].text)
        if lines := list(_lines([each for each in entries if each[1].text])):
            lines += [f"also {numbers}"] if numbers else []
            blocks.append("\n".join([on_one_line(path), *lines]))
        else:
            short.append(f"{on_one_line(path)}: {numbers}")
    return [*blocks, "\n".join(short)]


def _lines(entries: Iterable[tuple[str, Entry]]) -> Iterator[str]:
    """Lines outside all symbols come first, where no name stands above them."""
    held: dict[str, list[str]] = {"": []}
    for group, entry in entries:
        # A declaration has its name in its text.
        name = "" if group == "definitions" else path_and_name(entry.id)[1]
        held.setdefault(name, []).append(f"{_number(group, entry)} {entry.text}")
    yield from held.pop("")
    for name, lines in held.items():
        yield from [f"{name} | {lines[0]}"] if len(lines) == 1 else [name, *lines]


def _number(group: str, entry: Entry) -> str:
    """With what the line's text does not show at a glance."""
    remarks = []
    if isinstance(entry, Definition):
        remarks.append("definition")
    elif isinstance(entry, Reference):
        if group == "subtypes":
            remarks.append("subtype" if entry.id.startswith("class:") else "override")
        remarks += ["write"] if entry.kind == "write" else []
        remarks += [f"depth {entry.depth}"] if entry.depth > 1 and group != "paths" else []
    return f"{entry.line}{_mark(entry)}" + (f" ({', '.join(remarks)})" if remarks else "")


def _mark(entry: Entry) -> str:
    if isinstance(entry, Mention):
        return _MENTION
    return _LIKELY if isinstance(entry, Reference) and entry.confidence == "likely" else ""


def _named(document: Document) -> Iterator[str]:
    """What the subject itself uses needs no lines, since `retrieve` shows them."""
    home = path_and_name(document.subject)[0]
    above = "extends" if document.subject.startswith("class:") else "overrides"
    for group, verb in (("supertypes", above), ("callees", "calls")):
        rows = [row for row in parts_of(document, Row) if row.group == group]
        found = [each for row in rows for each in row.references if isinstance(each, Reference)]
        found.sort(key=lambda each: (each.depth, each.confidence == "exact"))
        for depth, level in groupby(found, lambda each: each.depth):
            marks = {each.id: _mark(each) for each in level}
            listed = "; ".join(ids_by_path((id_ + mark for id_, mark in marks.items()), home))
            yield f"{verb} {listed}" + (f" (depth {depth})" if depth > 1 else "")
    for group in NAME_GROUPS:
        if names := [write(each) for each in parts_of_group(document.parts, group)]:
            yield f"{group.replace('_', ' ')}: {', '.join(names)}"


def _totals(document: Document, rows: Sequence[Row]) -> str:
    why = why_empty(document)
    sentences = [why and f"Uses: {why}", _legend(rows)]
    if count := document.elsewhere:
        lines = "1 line means" if count == 1 else f"{count} lines mean"
        sentences.append(f"{lines} another symbol of this name.")
    return " ".join(filter(None, sentences))


def _legend(rows: Sequence[Row]) -> str:
    marks = {_mark(each) for row in rows for each in row.references}
    listed = "; ".join(text for mark, text in _LEGEND.items() if mark in marks)
    return f"({listed})" if listed else ""


def write(part: Row | Name) -> str:
    if isinstance(part, Name):
        return part.text
    if part.group == "paths":
        return "\n".join(map(_link, part.references))
    if part.group not in _LISTED:
        return path_and_name(part.references[0].id)[1] + ","
    entries = [(part.group, each) for each in part.references]
    if part.references[0].text:
        return "\n".join(_lines(entries)) + "\n"
    return " ".join(_number(*each) for each in entries)


def _link(entry: Entry) -> str:
    path, name = path_and_name(entry.id)
    place = f"{on_one_line(entry.path)}:{_number('paths', entry)}"
    return f"{place} to {name or path}" + (f" | {entry.text}" if entry.text else "")


def heading(part: Row | Name) -> str:
    if isinstance(part, Name) or part.group == "paths":
        return ""
    return path_and_name(part.references[0].id)[0]
