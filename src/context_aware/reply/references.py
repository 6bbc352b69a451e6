"""What `refs` returns: how it is written, and how it is cut to a budget."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from context_aware.model.results import Format, Reference
from context_aware.reply import render
from context_aware.reply.replies import too_small
from context_aware.text.quoting import code, command

_GROUPS = ("callers", "callees", "importers", "supertypes", "subtypes", "tests")
_NAMES = ("external", "missing", "without_source", "unresolved")
STOPPED_EARLY = (
    "The search stopped once it had more than fits, so any list may be incomplete, and its count"
    " too low; a larger budget searches further."
)


class References(Struct, frozen=True, kw_only=True):
    """For a method, `supertypes` are those that it overrides, and `subtypes` its overrides."""

    id: str
    callers: tuple[Reference, ...] = ()
    callees: tuple[Reference, ...] = ()
    importers: tuple[Reference, ...] = ()
    supertypes: tuple[Reference, ...] = ()
    subtypes: tuple[Reference, ...] = ()
    tests: tuple[Reference, ...] = ()  # these are among the callers too
    external: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # of those, the ones whose library is not installed
    without_source: tuple[str, ...] = ()  # and the ones whose library is, but only compiled
    unresolved: tuple[str, ...] = ()
    tokens: int = 0
    notices: tuple[str, ...] = ()

    def render(self, format: Format = "xml") -> str:
        return render.in_format(format, self, _xml, _markdown)


def fitted(reply: References, budget: int | None) -> References:
    """Every list is cut to one length, the longest that fits."""
    whole = _counted(reply)
    if budget is None or whole.tokens <= budget:
        return whole
    longest = max(len(getattr(reply, group)) for group in _GROUPS + _NAMES)
    length = bisect_left(range(longest), True, key=lambda n: _cut(reply, n).tokens > budget) - 1
    if length < 1:
        raise too_small(budget, _cut(reply, 1).tokens)
    return _cut(reply, length)


def _counted(reply: References) -> References:
    return replace(reply, tokens=render.whole_tokens(_xml(reply), _markdown(reply)))


def _cut(reply: References, length: int) -> References:
    lists = {group: getattr(reply, group) for group in _GROUPS + _NAMES}
    lost = ", ".join(f"{len(all) - length} {group}" for group, all in lists.items() if all[length:])
    notice = f"The budget left out {lost}; {command('refs', '--format', 'json', reply.id)} has all."
    notices = (*reply.notices, notice) if lost else reply.notices
    return _counted(
        replace(reply, notices=notices, **{k: all[:length] for k, all in lists.items()})
    )


def _rows(reply: References, group: str) -> Iterator[tuple[Reference, str, str]]:
    """One row for each id, with its path if that is news, and its lines."""
    tests = set(reply.tests) if group == "callers" else set()
    lines: dict[Reference, list[int]] = {}
    for each in getattr(reply, group):
        if each not in tests:
            lines.setdefault(replace(each, line=0), []).append(each.line)
    for each, numbers in lines.items():
        holder = reply.id if group in ("callees", "supertypes") else each.id
        is_known = f":{each.path}:" in holder + ":"
        yield each, "" if is_known else each.path, " ".join(map(str, numbers))


def _xml(reply: References) -> str:
    lines = [f"  <refs{render.attributes(id=reply.id)}>"]
    for group in _GROUPS:
        rows = [
            render.attributes(
                id=each.id,
                path=path,
                lines=numbers,
                confidence=each.confidence,
                depth=each.depth * (each.depth > 1),
            )
            for each, path, numbers in _rows(reply, group)
        ]
        inner = [f"      <ref{row}/>" for row in rows]
        lines += [f"    <{group}>", *inner, f"    </{group}>"] if rows else [f"    <{group}/>"]
    for group in _NAMES:
        if names := getattr(reply, group):
            lines.append(f"    <{group}>{render.escaped(' '.join(names))}</{group}>")
    return render.xml_document(reply.notices, [*map(render.printable, lines), "  </refs>"])


def _markdown(reply: References) -> str:
    blocks = [*(f"> {notice}" for notice in reply.notices), f"## {code(reply.id)}"]
    for group in _GROUPS:
        rows = [
            f"- {code(each.id)}, {path and code(path) + ' '}line {numbers}, {each.confidence}"
            + f", depth {each.depth}" * (each.depth > 1)
            for each, path, numbers in _rows(reply, group)
        ]
        blocks.append("\n".join([f"### {group.title()}", *(rows or [_why_empty(reply, group)])]))
    for group in _NAMES:
        if names := getattr(reply, group):
            blocks.append(f"{group.capitalize().replace('_', ' ')}: {', '.join(map(code, names))}")
    return render.printable("\n\n".join(blocks))


def _why_empty(reply: References, group: str) -> str:
    if getattr(reply, group):
        return "See the tests below."
    is_unfinished = STOPPED_EARLY in reply.notices and group in ("callers", "importers", "tests")
    return "None before the search stopped." if is_unfinished else "None found."
