"""Flask and FastAPI, and the frameworks that copy their decorators, such as Quart and Sanic."""

from collections.abc import Iterator

from context_aware.languages.frameworks.routes import routes
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, literals, text_value
from context_aware.model.routing import METHODS, Mount, Prefix, Route


@on_calls("route api_route websocket get post put patch delete head options", r"\(")
def _decorator(call: Call) -> Iterator[Fact]:
    """`@app.get("/users")`. The dotted name in `@mock.patch("a.b")` is no path."""
    path = text_value(written := call.argument(0, "path", "rule"))
    if call.is_decorator and call.receiver and written and path[:1] in ("", "/", "$"):
        default = call.name.upper() if call.name.upper() in METHODS else "GET"
        for method in literals(call.argument(None, "methods")) or [default]:
            yield Route(*call.place, path, method.upper(), call.expression(call.receiver))


@on_calls("add_url_rule add_api_route add_resource")
def _registration(call: Call) -> Iterator[Fact]:
    """`app.add_url_rule("/users", view_func=Users.as_view("users"))`"""
    path, handler = call.argument(0, "path", "rule"), call.argument(1, "endpoint")
    if call.name == "add_url_rule":
        handler = call.argument(2, "view_func")
    elif call.name == "add_resource":
        path, handler = handler, path
    if literals(path) and handler:
        methods = literals(call.argument(None, "methods"))
        yield from routes(call, text_value(path), methods, call.expression(call.receiver), handler)


@on_calls(r"\b[A-Z]\w*Router Router Blueprint", r"\(")
def _router(call: Call) -> Iterator[Fact]:
    """`router = APIRouter(prefix="/users")`"""
    if (prefix := call.argument(None, "prefix", "url_prefix")) and (target := call.target()):
        yield Prefix(*call.place, text_value(prefix), call.expression(target))


@on_calls("include_router register_blueprint mount")
def _mount(call: Call) -> Iterator[Fact]:
    """`app.include_router(users.router, prefix="/api")`. Flask's prefix replaces a blueprint's."""
    child, prefix = call.argument(0, "router"), call.argument(None, "prefix", "url_prefix")
    if call.name == "mount":
        child, prefix = call.argument(1, "app"), call.argument(0, "path")
    if child and call.receiver:
        yield Mount(
            *call.place,
            text_value(prefix),
            call.expression(child),
            call.expression(call.receiver),
            replaces_prefix="url_prefix" in call.options,
        )


RULES = [_decorator, _registration, _router, _mount]
