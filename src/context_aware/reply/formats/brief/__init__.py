"""Plain lines, for a reader who can make another call. Each path is written once."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from context_aware.model.results import FOR_SOURCE, Citation, Item, Note
from context_aware.reply.document import Document, Finding, Name, Part, Passage, Row
from context_aware.reply.formats import lines_of, parts_of, printable, remark_of
from context_aware.reply.formats.brief import findings, references
from context_aware.reply.formats.brief.ids import ids_by_path, on_one_line, path_and_name
from context_aware.repo.files.notebooks import CELL_LINES, is_notebook

# The order of a pack's roles, since a client may cut off the end.
_ROLES: tuple[str | None, ...] = (
    None,
    "added",
    "trace",
    "key",
    "frame",
    "change",
    "changed",
    "caller",
    "companion",
)
_ROLES += ("candidate", "dependency", "test")
_SUPPORT = ("candidate", "dependency", "test")


def render(document: Document) -> str:
    ranks = {each: rank for rank, each in enumerate(document.ranking)}
    items = parts_of(document, Item)
    items.sort(key=lambda item: ranks.get(item.id, len(ranks)) if item.role == "key" else 0)
    items.sort(key=lambda item: (_ROLES.index(item.role), ranks.get(item.path, len(ranks))))
    by_path: dict[str, list[Item]] = {}
    for item in items:
        if ranks and item.role in _SUPPORT and item.mode in ("full", "skeleton"):
            item = replace(item, mode="list", text="")  # of a pack that was made for XML
        by_path.setdefault(heading(item), []).append(item)
    blocks = _blocks(by_path)
    if document.subject:
        blocks.append(references.render(document))
    blocks += findings.render(parts_of(document, Finding))
    others = map(write, (e for e in document.parts if isinstance(e, Note | Passage | Citation)))
    confidence = f"confidence: {document.confidence}" if document.confidence else ""
    blocks.append("\n".join(filter(None, [*others, *document.notices, confidence])))
    return printable("\n\n".join(filter(None, blocks)))


def _blocks(by_path: Mapping[str, Sequence[Item]]) -> list[str]:
    """One for each file, except that files with only a summary take a line each."""
    blocks: list[str] = []
    for is_summary, group in groupby(by_path.items(), lambda each: _is_summary(each[1])):
        if is_summary:
            blocks.append("\n".join(f"{path}: {write(items[0])}" for path, items in group))
            continue
        for path, items in group:
            # Lines outside all symbols come first, where no name stands above them.
            ordered = sorted(items, key=lambda item: item.kind != "file")
            blocks.append("\n".join(filter(None, [path, *map(write, ordered)])))
    return blocks


def _is_summary(items: Sequence[Item]) -> bool:
    return len(items) == 1 and items[0].kind == "file" and items[0].mode == "list"


def write(part: Part) -> str:
    match part:
        case Item():
            notes = (_note(each, part) for each in part.notes)
            return "\n".join(filter(None, [*_body(part), *_links(part), *notes]))
        case Note():
            return _note(part)
        case Passage():
            return "" if part.id == "task" else part.text
        case Finding():
            return findings.write(part)
        case Citation():
            return f"{on_one_line(part.path)}:{part.line} {path_and_name(part.id)[1]}".rstrip()
    return references.write(part)


def heading(part: Part) -> str:
    if isinstance(part, Row | Name):
        return references.heading(part)
    if isinstance(part, Finding):
        return findings.heading(part)
    if not isinstance(part, Item):
        return ""
    about = part.library or CELL_LINES * is_notebook(part.path)
    return on_one_line(part.path) + (f" ({about})" if about else "")


def _body(item: Item) -> Iterator[str]:
    title, is_symbol = "", item.kind in ("class", "function", "variable")
    if is_symbol:
        name = item.id.removeprefix(f"{item.kind}:{item.path}:")
        title = f"{name} {lines_of(item)}"
    elif item.kind == "commit" and not item.path:
        title = item.id
    # The heading has the one. The other is about names that a brief leaves out.
    left_out = CELL_LINES, FOR_SOURCE
    remarks = [each for each in remark_of(item).split("; ") if not each.startswith(left_out)]
    why = "; ".join(filter(None, (*item.reasons, *remarks)))
    ending = f" ({why})" if why else ""
    has_numbers = item.mode in ("full", "excerpt") and item.start_line > 0
    lines = list(_numbered(item)) if has_numbers else item.text.split("\n")
    if is_symbol and len(lines) == 1 and item.mode != "full":
        line = re.sub(r"^(\d+)\s+", r"\1 ", lines[0])
        if item.start_line == item.end_line and line.startswith(f"{item.start_line} "):
            # The line is all of the symbol, so only the name of a member adds anything.
            title = name if ending or "." in name else ""
        yield " | ".join(filter(None, (title + ending, line)))
    elif item.mode == "list":
        yield (item.text + ending).strip()
    else:
        yield (title + ending).strip()
        yield "\n".join(lines)


def _numbered(item: Item) -> Iterator[str]:
    """Matching lines need no marks between them. A piece of source does, lest it seem whole."""
    gaps, number, lines = dict(item.gaps), item.start_line, []
    for line in item.text.split("\n"):
        last = gaps.get(number)
        lines.append((number, last, line))
        number = (last or number) + 1
    marked = set(item.marked_lines)
    are_matches = all(last or number in marked for number, last, _ in lines)
    for number, last, line in lines:
        if not last:
            yield f"{number} {line}" if line else str(number)
        elif not are_matches:
            yield f"{number}-{last} …" if last > number else f"{number} …"


def _links(item: Item) -> Iterator[str]:
    callers = []
    for path, group in groupby(item.callers or (), lambda each: each.path):
        sites = (
            f"{each.line} {path_and_name(each.id)[1]}".rstrip()
            + ("" if each.confidence == "exact" else " (likely)")
            for each in group
        )
        place = "line " if path == item.path else f"{on_one_line(path)}:"
        callers.append(place + ", ".join(sites))
    if item.has_more_callers:
        callers.append("refs may find more" if callers else "none known; refs may find some")
    if callers:
        yield f"called by {'; '.join(callers)}"
    if item.dependencies:
        more = f"; {item.more_dependencies} more" if item.more_dependencies else ""
        yield f"uses {'; '.join(ids_by_path(item.dependencies, item.path))}{more}"


def _note(note: Note, under: Item | None = None) -> str:
    """It names its code, unless it stands right under that."""
    ties = () if under and under.id in note.on else note.on
    about = f" on {'; '.join(ids_by_path(ties, under.path if under else ''))}" if ties else ""
    state = " (stale: its code has changed)" if note.stale else ""
    state += " (its code is gone)" if note.gone else ""
    return f"note {note.id}{about}{state}: " + note.text.replace("\n", "\n  ")
