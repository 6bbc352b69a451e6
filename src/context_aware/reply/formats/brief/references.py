"""The rows of `refs`, by group and then by file."""

from context_aware.reply.document import NAME_GROUPS, REFERENCE_GROUPS, Document, Name, Row
from context_aware.reply.formats import parts_of
from context_aware.reply.formats.brief.ids import path_and_name


def render(document: Document) -> str:
    blocks = []
    for group in REFERENCE_GROUPS:
        by_path: dict[str, list[str]] = {}
        for row in (each for each in parts_of(document, Row) if each.group == group):
            by_path.setdefault(heading(row), []).append(write(row))
        if by_path:
            lines = (line for path, rows in by_path.items() for line in (path, *rows))
            blocks.append("\n".join([f"{group}:", *lines]))
    for group in NAME_GROUPS:
        if names := [each.text for each in parts_of(document, Name) if each.group == group]:
            blocks.append(f"{group.replace('_', ' ')}: {', '.join(names)}")
    nothing = "None found." if document.is_complete else "None before the search stopped."
    return "\n\n".join(blocks) or nothing


def write(part: Row | Name) -> str:
    if isinstance(part, Name):
        return part.text
    first, lines = part.references[0], " ".join(str(each.line) for each in part.references)
    marks = ["likely"] if first.confidence == "likely" else []
    marks += [f"depth {first.depth}"] if first.depth > 1 else []
    ending = f" ({', '.join(marks)})" if marks else ""
    return f"{path_and_name(first.id)[1]} at {lines}{ending}".lstrip()


def heading(part: Row | Name) -> str:
    return path_and_name(part.references[0].id)[0] if isinstance(part, Row) else ""
