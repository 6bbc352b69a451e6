"""Express, and the routers that copy it: Koa's, Fastify and Hono."""

import re
from collections.abc import Iterator
from functools import lru_cache

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.routes import is_function, joined, mounts, routes
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, is_literal, items, literals, text_value
from context_aware.model.routing import Prefix

_MADE = re.compile(rb"= *(?:new +)?(?:express|[fF]astify|Hono|Koa|[\w.()'\"]{0,30}Router)\b")
_is_router_name = re.compile(r"(?i)(?:.*\.)?(?:app|server|fastify|\w*route[rs]?)").fullmatch


@on_calls("get post put patch delete head options all", r"[(<]")
def _route(call: Call) -> Iterator[Fact]:
    """`router.get("/users", auth, list)` and `router.route("/users").get(list)`"""
    *_, first = chain = list(call.chain())
    if not call.arguments or not _is_router(first):
        return
    shared = next((each for each in chain if each.name == "route" and not each.arguments[1:]), None)
    if shared or call.arguments[1:]:
        for path in map(text_value, items((shared or call).argument(0))):
            if path.startswith(("/", "*", "${")):
                router = call.expression(first.receiver)
                yield from routes(call, path, [call.name], router, call.arguments[-1])


@on_calls("route", r"\(\s*\{")
def _options(call: Call) -> Iterator[Fact]:
    """`fastify.route({ method: "GET", url: "/users", handler })`"""
    if (url := call.argument(None, "url", "path")) and (method := call.argument(None, "method")):
        handler = call.argument(0, "handler") or url
        router = call.expression(call.receiver)
        yield from routes(call, text_value(url), literals(method), router, handler)


@on_calls("use route register", r"\(")
def _mount(call: Call) -> Iterator[Fact]:
    """`app.use("/api", users)` and `fastify.register(users, { prefix: "/api" })`"""
    *_, first = call.chain()
    if call.arguments and _is_router(first):
        router, given = call.expression(first.receiver), call.arguments
        path = call.argument(None, "prefix")
        if call.name != "register" and (is_literal(given[0]) or _is_path_constant(call)):
            path, *given = given
        for child in given:
            if not is_function(child):
                yield from mounts(call, text_value(path), router, child)


@on_calls("Router basePath", r"\(")
def _prefix(call: Call) -> Iterator[Fact]:
    """`new Router({ prefix: "/api" })` and `new Hono().basePath("/api")`"""
    prefix = call.argument(0 if call.name == "basePath" else None, "prefix")
    if prefix and (target := call.target()):
        yield Prefix(*call.place, joined(text_value(prefix)), call.expression(target))


def _is_path_constant(call: Call) -> bool:
    is_named_so = re.search("(?i)path|prefix|url|base|['\"]/", text_of(call.arguments[0])[:80])
    return bool(is_named_so and call.arguments[1:] and not call.file.call(call.arguments[0]))


def _is_router(call: Call) -> bool:
    """A client's `api.get("/users", options)` looks the same, so the receiver decides."""
    name = text_of(call.receiver)
    return bool(name) and (bool(_is_router_name(name)) or name in _made_routers(call.file.source))


@lru_cache(maxsize=1)
def _made_routers(source: bytes) -> set[str]:
    before = (source[max(at := found.start(), 80) - 80 : at] for found in _MADE.finditer(source))
    names = (re.search(rb"([\w.$]+)(?: *:[\w .<>]+)? *$", each) for each in before)
    return {name[1].decode() for name in names if name}


RULES = [_route, _options, _mount, _prefix]
