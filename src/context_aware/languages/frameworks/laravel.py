"""Laravel's route files."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.routes import joined, routes
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import (
    Call,
    File,
    entries,
    is_literal,
    items,
    literals,
    text_value,
)
from context_aware.model.facts import INSTANCE
from context_aware.model.routing import Mount, Prefix, Route

_ACTIONS = (
    ("index", "GET", ""),
    ("create", "GET", "create"),
    ("store", "POST", ""),
    ("show", "GET", "{id}"),
    ("edit", "GET", "{id}/edit"),
    ("update", "PUT PATCH", "{id}"),
    ("destroy", "DELETE", "{id}"),
)


@on_calls("get post put patch delete options any match view", r"\(")
def _route(call: Call) -> Iterator[Fact]:
    """`Route::get("users/{id}", [UserController::class, "show"])`"""
    given, methods = call.arguments, ["GET" if call.name == "view" else call.name]
    if call.name == "match" and given:
        methods, given = literals(given[0]), given[1:]
    if _is_route(call) and given[1:]:
        handler = call.options.get("uses") or (items(given[1]) or given)[-1]
        for route in routes(
            call, joined(_prefix(call), text_value(given[0])), methods, "", handler
        ):
            name, action = "".join(route.handlers[-1:]), "__invoke"
            if is_literal(handler):  # to the language, the string is a call of the method
                name, _, action = name.rpartition(".")
            name = name.removesuffix(f".{INSTANCE}")
            yield replace(route, handlers=(name,), action=action) if name else route


@on_calls("resource apiResource resources apiResources", r"\(")
def _resource(call: Call) -> Iterator[Fact]:
    """`Route::resource("albums.songs", SongController::class)->only("index")`"""
    if not _is_route(call) or not (given := call.arguments):
        return
    limits = {key: literals(value) for key, value in call.options.items()}
    limits |= {c.name: [name for a in c.arguments for name in literals(a)] for c in call.chained()}
    skipped = [*limits.get("except", ()), *(("create", "edit") if "api" in call.name else ())]
    pairs = [(text_value(given[0]), given[1])] if given[1:] else entries(given[0])
    for name, controller in pairs:
        *parents, last = name.split(".")
        handlers = (call.expression(controller),)
        for action, methods, ending in _ACTIONS:
            is_shallow = "shallow" in limits and "{" in ending
            above = [] if is_shallow else [f"{each}/{{id}}" for each in parents]
            path = joined(_prefix(call), *above, last, ending)
            if action in limits.get("only", [action]) and action not in skipped:
                for method in methods.split():
                    yield Route(*call.place, path, method, "", handlers, action, is_implied=True)


@on_calls("group", r"\(")
def _included(call: Call) -> Iterator[Fact]:
    """`Route::prefix("admin")->group(base_path("routes/admin.php"))`"""
    last = call.file.call(call.argument(-1))
    if _is_route(call) and last and (paths := literals(last.argument(0))):
        yield Mount(*call.place, _prefix(call), paths[0], is_module=True, replaces_prefix=True)


def _api_file(file: File) -> Iterator[Fact]:
    if re.search(r"(^|/)routes/api\.php$", file.path):
        yield Prefix(0, 1, "api")


def _is_route(call: Call) -> bool:
    *_, first = call.chain()
    return text_of(first.receiver).endswith(("Route", "$router"))


def _prefix(call: Call) -> str:
    groups = [call, *(each for each in call.around() if each.name == "group")]
    links = [link for group in groups for link in group.chain()]
    given = (link.argument(0 if link.name == "prefix" else None, "prefix") for link in links)
    return joined(*reversed(list(map(text_value, given))), "")


RULES = [_route, _resource, _included, _api_file]
