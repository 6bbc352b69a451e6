"""Markdown, in which all of the user's text is in code spans or fences."""

import posixpath
from collections.abc import Sequence

from context_aware.model.impact import Affected, BrokenReference, Related, SelectedTest
from context_aware.model.results import Citation, Definition, Item, Note, Reference
from context_aware.reply.document import (
    FINDING_GROUPS,
    NAME_GROUPS,
    ROW_GROUPS,
    Document,
    Entry,
    Finding,
    Name,
    Part,
    Passage,
    Row,
)
from context_aware.reply.formats import lines_of, parts_of, printable, remark_of, why_empty
from context_aware.text.quoting import backtick_fence, code


def render(document: Document) -> str:
    blocks = [f"> {notice}" for notice in document.notices]
    blocks += _references(document) if document.subject else map(write, parts_of(document, Item))
    for group in FINDING_GROUPS:
        if lines := [write(each) for each in parts_of(document, Finding) if each.group == group]:
            blocks.append("\n".join([f"### {group.title()}", *lines]))
    if notes := parts_of(document, Note):
        blocks.append("\n".join(["### Notes", *map(write, notes)]))
    blocks += map(write, parts_of(document, Passage))
    blocks.append("\n".join(map(write, parts_of(document, Citation))))
    return printable("\n\n".join(filter(None, blocks)))


def write(part: Part) -> str:
    match part:
        case Item():
            return _item(part)
        case Note():
            return _note(part)
        case Passage("task", text):
            return f"### Task\n{_fenced(text, 'text')}"
        case Passage():
            return _fenced(part.text, "text")
        case Citation():
            return f"- {code(f'{part.path}:{part.line}')} {code(part.id)}"
        case Finding():
            return _finding(part)
        case Name():
            return code(part.text)
    if part.group == "paths":
        links = (_row([each], each.path) for each in part.references)
        return "\n".join([f"Chain of {len(part.references)}:", *links, ""])
    return _row(part.references, part.path)


def _finding(finding: Finding) -> str:
    match each := finding.value:
        case BrokenReference() | Related():
            confidence = each.confidence if isinstance(each, BrokenReference) else ""
            facts = [f"line {each.line}" * bool(each.line), confidence, each.reason]
            below = [code(each.text)] if each.text else []
        case Affected():
            others = f"and {each.others} more user{'s' * (each.others > 1)}" * bool(each.others)
            facts = [f"line {each.line}", each.entry and code(each.entry), others]
            below = [f"uses {code(e.id)}, {e.confidence}: {code(e.text)}" for e in each.chain]
        case SelectedTest():
            facts, below = [code(each.selector), each.reason], []
        case _:
            return f"- {code(each)}"
    return "\n  - ".join([", ".join([f"- {code(each.id)}", *filter(None, facts)]), *below])


def _row(entries: Sequence[Entry], path: str) -> str:
    first, numbers = entries[0], " ".join(str(each.line) for each in entries)
    head = f"- {code(first.id)}, {f'{code(path)} ' if path else ''}line {numbers}"
    if isinstance(first, Reference):
        head += f", {first.confidence}" + (f", depth {first.depth}" if first.depth > 1 else "")
    return "\n".join([head, *(_line(each) for each in entries if each.text)])


def _line(entry: Entry) -> str:
    kind = "" if isinstance(entry, Definition) else f" {entry.kind}"
    return f"  - {entry.line}{kind}: {code(entry.text)}"


def heading(part: Part) -> str:
    return ""


def _references(document: Document) -> list[str]:
    blocks = [f"## {code(document.subject)}"]
    for group in ROW_GROUPS:
        rows = [write(row) for row in parts_of(document, Row) if row.group == group]
        if text := "\n".join(rows).rstrip() or (why_empty(document) if group == "callers" else ""):
            blocks.append(f"### {group.title()}\n{text}")
    if document.elsewhere:
        blocks.append(f"Lines that mean another symbol of this name: {document.elsewhere}")
    for group in NAME_GROUPS:
        if names := [write(name) for name in parts_of(document, Name) if name.group == group]:
            blocks.append(f"{group.capitalize().replace('_', ' ')}: {', '.join(names)}")
    return blocks


def _item(item: Item) -> str:
    facts = [lines_of(item) and f"lines {lines_of(item)}", item.role or "", item.library]
    facts.append("pinned" if item.pinned else "")
    why = "; ".join(filter(None, (*item.reasons, remark_of(item))))
    if item.mode == "list":
        parts = [code(item.id), *facts, code(item.text) if item.text else "", why]
        return "\n".join(["- " + ", ".join(filter(None, parts)), *map(_note, item.notes)])
    inside = f"inside {code(item.enclosing)}" if item.enclosing else ""
    suffix = "diff" if item.kind == "diff" else posixpath.splitext(item.path)[1][1:]
    lines = [
        f"### {code(item.id)}",
        ", ".join(filter(None, (*facts, item.mode, inside, why))),
        _fenced(item.text, suffix if suffix.isalnum() else ""),
    ]
    listed = (
        ("Uses", item.dependencies),
        ("External", [e for e in item.external if e not in item.missing + item.without_source]),
        ("Missing (not installed)", item.missing),
        ("Installed without source", item.without_source),
        ("Unresolved", item.unresolved),
    )
    lines += (f"{label}: {', '.join(map(code, names))}" for label, names in listed if names)
    if item.more_dependencies:
        lines.append(f"{item.more_dependencies} more dependencies")
    if item.callers is not None:
        callers = [f"{code(each.id)} line {each.line} ({each.confidence})" for each in item.callers]
        if item.has_more_callers:
            callers.append("there may be more: see `refs`")
        lines.append(f"Callers: {', '.join(callers) or 'none found'}")
    return "\n".join([*lines, *map(_note, item.notes)])


def _note(note: Note) -> str:
    listed = (("on", note.on), ("stale, since this changed:", note.stale), ("gone:", note.gone))
    facts = [f"Note {note.id}", note.topic and f"topic {code(note.topic)}"]
    facts += (f"{label} {', '.join(map(code, ids))}" for label, ids in listed if ids)
    return f"\n{'; '.join(filter(None, facts))}\n{_fenced(note.text, 'text')}"


def _fenced(text: str, language: str) -> str:
    fence = backtick_fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"
