"""XML that is always well-formed, with source verbatim in CDATA."""

from collections.abc import Sequence

from context_aware.model.impact import Affected, BrokenReference, Related, SelectedTest
from context_aware.model.results import Citation, Definition, Item, Note, Reference
from context_aware.reply.document import (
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

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_ATTRIBUTE_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", "'": "&apos;", "\t": "&#9;"})


def render(document: Document) -> str:
    lines = [f"  <notice>{_escaped(notice)}</notice>" for notice in document.notices]
    lines += _references(document) if document.subject else map(write, document.parts)
    return printable("\n".join(["<context_aware_context>", *lines, "</context_aware_context>"]))


def write(part: Part) -> str:
    match part:
        case Item():
            return _item(part)
        case Note():
            return f"  {_note(part)}"
        case Passage("task", text):
            return f"  <task>{_cdata(text)}</task>"
        case Passage(name, text):
            return f"  <{name}>{_escaped(text)}</{name}>"
        case Citation():
            return f"  <citation{_attributes(id=part.id, at=f'{part.path}:{part.line}')}/>"
        case Finding():
            return _finding(part)
        case Name():
            return _escaped(part.text)
    if part.group == "paths":
        links = (f"  {_ref([each], each.path)}" for each in part.references)
        return "\n".join(["      <path>", *links, "      </path>"])
    return _ref(part.references, part.path)


def _finding(finding: Finding) -> str:
    tag = finding.group.removesuffix("s")
    match each := finding.value:
        case BrokenReference() | Related():
            confidence = each.confidence if isinstance(each, BrokenReference) else None
            head = _attributes(id=each.id, line=each.line, confidence=confidence, why=each.reason)
            body = _cdata(each.text) if each.text else ""
        case Affected():
            head = _attributes(id=each.id, line=each.line, entry=each.entry, others=each.others)
            body = "".join(f"\n{_ref([link], link.path)}" for link in each.chain)
        case SelectedTest():
            head, body = _attributes(id=each.id, why=each.reason), _escaped(each.selector)
        case _:
            head, body = "", _escaped(each)
    return f"  <{tag}{head}>{body}</{tag}>"


def _ref(entries: Sequence[Entry], path: str) -> str:
    first = entries[0]
    is_linked = isinstance(first, Reference)
    attributes = _attributes(
        id=first.id,
        path=path,
        lines=" ".join(str(each.line) for each in entries),
        confidence=first.confidence if isinstance(first, Reference) else None,
        depth=first.depth if isinstance(first, Reference) and first.depth > 1 else None,
    )
    tag = "ref" if is_linked else type(first).__name__.lower()
    if not first.text:
        return f"      <{tag}{attributes}/>"
    lines = "".join(f"\n        {_line(each)}" for each in entries)
    return f"      <{tag}{attributes}>{lines}</{tag}>"


def _line(entry: Entry) -> str:
    kind = None if isinstance(entry, Definition) else entry.kind
    text = entry.text if _escaped(entry.text) == entry.text else _cdata(entry.text)
    return f"<line{_attributes(n=entry.line, kind=kind)}>{text}</line>"


def heading(part: Part) -> str:
    return f"    </{part.group}>" if isinstance(part, Row | Name) else ""


def _references(document: Document) -> list[str]:
    lines = [f"  <refs{_attributes(id=document.subject, elsewhere=document.elsewhere)}>"]
    for group in ROW_GROUPS:
        rows = [write(row) for row in parts_of(document, Row) if row.group == group]
        lines += [f"    <{group}>", *rows, f"    </{group}>"] if rows else []
    if why := why_empty(document):
        lines.append(f"    <callers>{why}</callers>")
    for group in NAME_GROUPS:
        if names := [write(name) for name in parts_of(document, Name) if name.group == group]:
            lines.append(f"    <{group}>{' '.join(names)}</{group}>")
    return [*lines, "  </refs>"]


def _item(item: Item) -> str:
    head = _attributes(
        id=item.id,
        layer="semantic" if item.kind in ("class", "function", "variable") else "project",
        lines=lines_of(item),
        mode=item.mode,
        role=item.role,
        pinned="true" if item.pinned else None,
        library=item.library,
        inside=item.enclosing,
        why="; ".join(item.reasons),
        remark=remark_of(item),
    )
    notes = list(map(_note, item.notes))
    if item.mode == "list":
        return f"  <item{head}>{_cdata(item.text)}{''.join(notes)}</item>"
    lines = [f"  <item{head}>", _cdata(item.text), *(f"    {note}" for note in notes)]
    if (uses := _uses(item)) or item.more_dependencies is not None:
        lines += _list("dependencies", item.more_dependencies, uses)
    if item.callers is not None:
        callers = [
            f"<caller{_attributes(id=each.id, line=each.line, confidence=each.confidence)}/>"
            for each in item.callers
        ]
        lines += _list("callers", "see refs" if item.has_more_callers else None, callers)
    return "\n".join([*lines, "  </item>"])


def _uses(item: Item) -> list[str]:
    uses = [f"<dep>{_escaped(each)}</dep>" for each in item.dependencies]
    for each in item.external:
        marks = _attributes(
            external="true",
            missing="true" if each in item.missing else None,
            without_source="true" if each in item.without_source else None,
        )
        uses.append(f"<dep{marks}>{_escaped(each)}</dep>")
    if item.unresolved:
        uses.append(f"<unresolved>{_escaped(' '.join(item.unresolved))}</unresolved>")
    return uses


def _list(tag: str, more: object, elements: list[str]) -> list[str]:
    start = f"    <{tag}{_attributes(more=more)}"
    if not elements:
        return [f"{start}/>"]
    return [f"{start}>", *(f"      {each}" for each in elements), f"    </{tag}>"]


def _note(note: Note) -> str:
    head = _attributes(
        id=note.id,
        topic=note.topic,
        on=", ".join(note.on),
        stale=", ".join(note.stale),
        gone=", ".join(note.gone),
    )
    return f"<note{head}>{_cdata(note.text)}</note>"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _cdata(text: str) -> str:
    return "<![CDATA[{}]]>".format(text.replace("]]>", "]]]]><![CDATA[>"))


def _attributes(**values: object) -> str:
    given = ((k, str(v).translate(_ATTRIBUTE_ESCAPES)) for k, v in values.items() if v)
    return "".join(f" {name}='{value}'" for name, value in given)
