"""Writes replies as XML and Markdown, so that users' text stays text."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import TypeVar, get_args

from msgspec import json
from msgspec.structs import replace

from context_aware.errors import UsageError
from context_aware.model.results import Format, Item, Note
from context_aware.text.quoting import backtick_fence, code
from context_aware.text.tokens import SPARE_TOKENS, count_tokens

T = TypeVar("T")

# XML 1.0 has no way to write these, so control characters become their pictures: ␀ ␌ ␛.
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_ATTRIBUTE_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", "'": "&apos;", "\t": "&#9;"})
_PICTURES_REMARK = "control characters are shown as their pictures"


def in_format(
    format: str, value: T, as_xml: Callable[[T], str], as_markdown: Callable[[T], str]
) -> str:
    if format not in get_args(Format):
        raise UsageError(f"unknown format {format!r}; use xml, markdown or json")
    if format == "json":
        return json.encode(value).decode()
    return as_xml(value) if format == "xml" else as_markdown(value)


def xml(
    items: Sequence[Item], notices: Sequence[str], task: str, notes: Sequence[Note] = ()
) -> str:
    lines = [*map(_xml_item, items), *(f"  {_xml_note(note)}" for note in notes)]
    if task:
        lines.append(f"  <task>{_cdata(printable(task))}</task>")
    return xml_document(notices, lines)


def xml_document(notices: Sequence[str], lines: Sequence[str]) -> str:
    top = [f"  <notice>{escaped(notice)}</notice>" for notice in notices]
    return "\n".join(["<context_aware_context>", *top, *lines, "</context_aware_context>"])


def escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def markdown(
    items: Sequence[Item], notices: Sequence[str], task: str, notes: Sequence[Note] = ()
) -> str:
    blocks = [*(f"> {notice}" for notice in notices), *map(_markdown_item, items)]
    if notes:
        blocks.append("\n".join(["### Notes", *map(_markdown_note, notes)]))
    if task:
        blocks.append(f"### Task\n{_fenced(task, 'text')}")
    return printable("\n\n".join(blocks))


def item_tokens(item: Item) -> int:
    """For the XML. The text is counted apart, since it is the same each time that we ask."""
    if _needs_escapes(item.text):
        return count_tokens(_xml_item(item) + "\n")
    return count_tokens(item.text) + count_tokens(_xml_item(replace(item, text="")) + "\n")


def note_tokens(note: Note) -> int:
    return max(count_tokens(f"    {write(note)}\n") for write in (_xml_note, _markdown_note))


def whole_tokens(*formats: str) -> int:
    """Of a reply as it is printed, in the longest of its formats."""
    return SPARE_TOKENS + max(count_tokens(each + "\n") for each in formats)


def reply_tokens(
    items: Sequence[Item], notices: Sequence[str], task: str, notes: Sequence[Note] = ()
) -> int:
    """For the longer of the two formats."""
    bare = [i if i.mode == "list" or _needs_escapes(i.text) else replace(i, text="") for i in items]
    around = whole_tokens(xml(bare, notices, task, notes), markdown(bare, notices, task, notes))
    return around + sum(
        count_tokens(i.text) for i, kept in zip(items, bare, strict=True) if not kept.text
    )


def _needs_escapes(text: str) -> bool:
    return "]]>" in text or "```" in text or _FORBIDDEN.search(text) is not None


def printable(text: str) -> str:
    return _FORBIDDEN.sub(lambda m: chr(0x2400 + ord(m[0])) if m[0] < " " else "\ufffd", text)


def _remark(item: Item) -> str:
    has_pictures = _FORBIDDEN.search(item.text) is not None
    return "; ".join(filter(None, (item.remark, _PICTURES_REMARK * has_pictures)))


def _lines(item: Item) -> str:
    return f"{item.start_line}-{item.end_line}" if item.start_line else ""


def _cdata(text: str) -> str:
    return "<![CDATA[{}]]>".format(text.replace("]]>", "]]]]><![CDATA[>"))


def attributes(**values: object) -> str:
    given = ((k, str(v).translate(_ATTRIBUTE_ESCAPES)) for k, v in values.items() if v)
    return "".join(f" {name}='{value}'" for name, value in given)


def _xml_note(note: Note) -> str:
    head = attributes(
        id=note.id,
        topic=note.topic,
        on=", ".join(note.on),
        stale=", ".join(note.stale),
        gone=", ".join(note.gone),
    )
    return printable(f"<note{head}>{_cdata(note.text)}</note>")


def _markdown_note(note: Note) -> str:
    listed = (("on", note.on), ("stale, since this changed:", note.stale), ("gone:", note.gone))
    facts = [f"Note {note.id}", f"topic {code(note.topic)}" * bool(note.topic)]
    facts += (f"{label} {', '.join(map(code, ids))}" for label, ids in listed if ids)
    return f"\n{'; '.join(filter(None, facts))}\n{_fenced(note.text, 'text')}"


def _xml_item(item: Item) -> str:
    head = attributes(
        id=item.id,
        layer="semantic" if item.kind in ("class", "function", "variable") else "project",
        lines=_lines(item),
        mode=item.mode,
        role=item.role,
        pinned="true" * item.pinned,
        library=item.library,
        inside=item.enclosing,
        why="; ".join(item.reasons),
        remark=_remark(item),
    )
    notes = list(map(_xml_note, item.notes))
    if item.mode == "list":
        return printable(f"  <item{head}>{_cdata(item.text)}{''.join(notes)}</item>")
    lines = [f"  <item{head}>", _cdata(item.text), *(f"    {note}" for note in notes)]
    uses = [f"<dep>{each.translate(_ESCAPES)}</dep>" for each in item.dependencies]
    for each in item.external:
        marks = attributes(
            external="true",
            missing="true" * (each in item.missing),
            without_source="true" * (each in item.without_source),
        )
        uses.append(f"<dep{marks}>{each.translate(_ESCAPES)}</dep>")
    if item.unresolved:
        uses.append(f"<unresolved>{' '.join(item.unresolved).translate(_ESCAPES)}</unresolved>")
    more = attributes(more=item.more_dependencies)
    if uses:
        lines += [
            f"    <dependencies{more}>",
            *(f"      {use}" for use in uses),
            "    </dependencies>",
        ]
    elif item.more_dependencies is not None:
        lines.append(f"    <dependencies{more}/>")
    if item.callers is not None:
        more = attributes(more="see refs" * item.has_more_callers)
        callers = [
            f"      <caller{attributes(id=c.id, line=c.line, confidence=c.confidence)}/>"
            for c in item.callers
        ]
        lines += (
            [f"    <callers{more}>", *callers, "    </callers>"]
            if callers
            else [f"    <callers{more}/>"]
        )
    return printable("\n".join([*lines, "  </item>"]))


def _fenced(text: str, language: str) -> str:
    fence = backtick_fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _markdown_item(item: Item) -> str:
    facts = [_lines(item) and f"lines {_lines(item)}", item.role or "", item.library]
    facts.append("pinned" * item.pinned)
    notes = "; ".join(filter(None, (*item.reasons, _remark(item))))
    if item.mode == "list":
        parts = [code(item.id), *facts, code(item.text) if item.text else "", notes]
        return "\n".join(["- " + ", ".join(filter(None, parts)), *map(_markdown_note, item.notes)])
    inside = f"inside {code(item.enclosing)}" if item.enclosing else ""
    suffix = "diff" if item.kind == "diff" else posixpath.splitext(item.path)[1][1:]
    lines = [
        f"### {code(item.id)}",
        ", ".join(filter(None, (*facts, item.mode, inside, notes))),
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
        callers += ["there may be more: see `refs`"] * item.has_more_callers
        lines.append(f"Callers: {', '.join(callers) or 'none found'}")
    return "\n".join([*lines, *map(_markdown_note, item.notes)])
