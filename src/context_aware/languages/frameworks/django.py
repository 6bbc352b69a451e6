"""Django's URL patterns, and the routers of Django REST framework."""

import re
from collections.abc import Iterator

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.routes import joined, mounts, routes
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, items, literal, literals, text_value
from context_aware.model.routing import Mount, Route

_PATTERNS = ("path", "re_path", "url")
_GROUP = re.compile(r"\((?:\?P<(\w+)>|(?!\?))(?:[^()]|\([^()]*\))*\)")
# Each action of a view set, with its method, its path and the mixin that has it.
_ACTIONS = (
    ("list", "GET", "/", "List"),
    ("create", "POST", "/", "Create"),
    ("retrieve", "GET", "/<pk>/", "Retrieve"),
    ("update", "PUT", "/<pk>/", "Update"),
    ("partial_update", "PATCH", "/<pk>/", "Update"),
    ("destroy", "DELETE", "/<pk>/", "Destroy"),
)


@on_calls(" ".join(_PATTERNS), r"\(")
def _pattern(call: Call) -> Iterator[Fact]:
    """`path("users/<int:pk>/", views.user)`, also with `include`."""
    if not (view := call.argument(1, "view")) or text_of(call.receiver) not in ("", "urls"):
        return
    nested = [call, *(each for each in call.around() if each.name in _PATTERNS)]
    path, router = joined(*map(_path, reversed(nested))), _list_name(nested[-1])
    if (method := call.file.symbol_at(call.place[0])) and method.short_name == "get_urls":
        path = joined("${}", path)  # the admin site decides where it goes
    included = call.file.call(view)
    if included is None or included.name != "include":
        yield from routes(call, path, [], router, view)
    elif given := included.argument(0):
        child = items(given)[0] if given.type == "tuple" and items(given) else given
        if module := literal(child):
            yield Mount(*call.place, path, module, router, is_module=True)
        elif name := call.expression(child).removesuffix(".urls"):
            yield Mount(*call.place, path, name, router)
            yield from mounts(call, path, router, child)


@on_calls("register", r"\(\s*(?:prefix=)?r?['\"]")
def _view_set(call: Call) -> Iterator[Fact]:
    """`router.register("users", UserViewSet)`"""
    router, view_set = call.expression(call.receiver), call.expression(call.argument(1, "viewset"))
    if view_set and ("router" in router.lower() or "ViewSet" in view_set):
        prefix = _readable(text_value(call.argument(0, "prefix")))
        yield Mount(*call.place, prefix, view_set, router)
        for action, method, path, mixin in _ACTIONS:
            bases = (
                f"{mixin}ModelMixin",
                "ModelViewSet",
                *["ReadOnlyModelViewSet"][: method == "GET"],
            )
            yield Route(
                *call.place,
                joined(prefix, path),
                method,
                router,
                (view_set,),
                action,
                is_implied=True,
                inherited_from=bases,
            )


@on_calls("action", r"\(")
def _action(call: Call) -> Iterator[Fact]:
    """`@action(detail=True, methods=["post"])` in a view set."""
    symbol = call.file.symbol_at(call.place[0])
    if call.is_decorator and symbol and (detail := call.argument(None, "detail")):
        name = _readable(text_value(call.argument(None, "url_path"))) or symbol.short_name
        path = f"<pk>/{name}/" if text_of(detail) == "True" else f"{name}/"
        for method in literals(call.argument(0, "methods")) or ["GET"]:
            yield Route(*call.place, path, method.upper())


def _path(call: Call) -> str:
    written = text_value(call.argument(0, "route"))
    return written if call.name == "path" else _readable(written)


def _readable(regex: str) -> str:
    r"""`^users/(?P<pk>\d+)/$` is `users/<pk>/`."""

    def parameter(group: re.Match[str]) -> str:
        return f"<{'path:' * bool(re.search(r'[(>][.][*+]', group[0]))}{group[1] or '_'}>"

    plain = _GROUP.sub(parameter, regex[:300].removeprefix("^").removesuffix("$"))
    return re.sub(r"\.[*+]", "*", plain.replace("\\", "").replace("/?", "/"))


def _list_name(call: Call) -> str:
    """The variable that a pattern is put in."""
    node = call.node.parent
    while node is not None and not node.type.endswith(("assignment", "statement")):
        node = node.parent
    name = text_of(node.child_by_field_name("left")) if node else ""
    return name if name.isidentifier() else ""


RULES = [_pattern, _view_set, _action]
