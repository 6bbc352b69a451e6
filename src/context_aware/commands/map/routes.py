"""`map --routes`: the endpoints, under the files of their handlers."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.commands.scope import scope_notices
from context_aware.graph.routes.endpoints import Endpoint, all_endpoints
from context_aware.graph.routes.patterns import is_below
from context_aware.model.facts import Role, stem_of
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Fitter, Output, fit
from context_aware.reply.replies import Reply
from context_aware.text.terms import name_key

_NONE = (
    "No routes found{}. They are read for Flask, FastAPI, Django, Express, NestJS, Next.js, Spring,"
    " ASP.NET, Rails, Laravel, Go's common routers and their like, but not in tests."
)
_GROUPS_IN_A_NOTICE, _LEAST_TO_SPLIT = 8, 30
_LARGE_SHARE = 0.4  # of the routes, for a first segment such as `/api` to be split further


def list_routes(codebase: Codebase, folder: str, url: str, output: Output) -> Reply:
    """Those that are declared or handled in a folder, and that start with a URL."""
    found = [each for each in all_endpoints(codebase.graph, folder) if is_below(each.url, url)]
    by_file: dict[str, list[Endpoint]] = {}
    for each in sorted(found, key=lambda each: _order(codebase, each)):
        by_file.setdefault(each.handler.path if each.handler else each.path, []).append(each)
    lines = {path: _lines(codebase, endpoints) for path, endpoints in by_file.items()}

    def item(path: str, count: int) -> Item:
        text = "\n".join(list(lines[path])[:count])
        return replace(codebase.item(Ref(path), "list"), mode="skeleton", text=text, remark="")

    def build(fitter: Fitter) -> Reply:
        fitter.notice(*scope_notices(codebase.snapshot))
        fitter.notice("" if found else _NONE.format(" there" if folder or url else ""))
        if any("${" in each.url for each in found):
            fitter.notice("`${…}` is a part that is known only at run time.")
        for path, own in lines.items():
            counts = (len(own) >> shift for shift in range(len(own).bit_length()))
            if not fitter.offer(item(path, count) for count in counts):
                break

        def left_out() -> dict[str, list[Endpoint]]:
            shown = {each.path: each.text.count("\n") + 1 for each in fitter.items}
            rest = {path: list(own.values())[shown.get(path, 0) :] for path, own in lines.items()}
            return {path: [e for line in own for e in line] for path, own in rest.items() if own}

        def omission() -> Notice:
            rest = [each for own in left_out().values() for each in own]
            if not rest:
                return ""
            groups = by_prefix(rest, _GROUPS_IN_A_NOTICE)
            counts = ", ".join(f"{prefix} {count}" for prefix, count in groups)
            return (
                f"Left out: {len(rest)} of {len(found)} routes, most under {counts}. ",
                Call("map", groups[0][0], routes=True),
                " lists those under one URL; ",
                Call("map", *filter(None, [folder or url]), routes=True, budget=4 * fitter.budget),
                " shows more.",
            )

        return fitter.finish(
            lambda parts: Reply(
                items=tuple(each for each in parts if isinstance(each, Item)),
                omitted=tuple(codebase.id_of(Ref(path)) for path in left_out()),
            ),
            omission,
        )

    return fit(output, build)


def by_prefix(endpoints: Sequence[Endpoint], most: int) -> list[tuple[str, int]]:
    """The largest groups of routes by the start of their URL, with their sizes."""
    starts = [re.split(r"/[^/]*[{<:\[*]", each.url)[0].rstrip("/").split("/") for each in endpoints]
    depths = [2] * len(starts)
    for _ in range(3):
        groups = ["/".join(each[:depth]) or "/" for each, depth in zip(starts, depths, strict=True)]
        counts = Counter(groups)
        large = max(_LARGE_SHARE * len(groups), _LEAST_TO_SPLIT)
        depths = [d + (counts[group] > large) for d, group in zip(depths, groups, strict=True)]
    return counts.most_common(most)


def _order(codebase: Codebase, endpoint: Endpoint) -> tuple[bool, bool, str]:
    """The server's routes come before the pages of a front end, and those before examples."""
    is_example = codebase.snapshot.roles[endpoint.path] is Role.EXAMPLE
    return is_example, bool(endpoint.route.dependency), endpoint.url.casefold()


def _lines(codebase: Codebase, endpoints: list[Endpoint]) -> dict[str, list[Endpoint]]:
    """Methods that share a URL and a handler share a line."""
    alike: dict[tuple[str, str], list[Endpoint]] = {}
    for each in endpoints:
        alike.setdefault((each.url, _handler(codebase, each)), []).append(each)
    return {
        " ".join(f"{'|'.join(dict.fromkeys(e.method for e in own))} {url} {handler}".split()): own
        for (url, handler), own in alike.items()
    }


def _handler(codebase: Codebase, endpoint: Endpoint) -> str:
    ref, route = endpoint.handler, endpoint.route
    if ref is None:
        written = ".".join(filter(None, [*route.handlers[:1], route.action]))
        return f"line {route.line}" + (f": {written}" if route.handlers else "")
    if endpoint.is_inline:
        return f"line {route.line}"
    name = "" if ref.is_file else codebase.snapshot.symbol(ref).name
    owner, _, member = name.rpartition(".")
    is_named_by_file = name_key(owner.rpartition(".")[2]) == name_key(stem_of(ref.path))
    return member if is_named_by_file else name
