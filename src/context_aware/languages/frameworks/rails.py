"""Rails' route files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.routes import joined
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, File, literal, literals
from context_aware.languages.ruby.rails import constant, plural, singular
from context_aware.model.routing import ANY_METHOD, METHODS, Mount, Route

# Each with its methods, whether it is about one member, and the end of its path.
_ACTIONS = (
    ("index", "GET", False, ""),
    ("new", "GET", False, "new"),
    ("create", "POST", False, ""),
    ("show", "GET", True, ""),
    ("edit", "GET", True, "edit"),
    ("update", "PATCH PUT", True, ""),
    ("destroy", "DELETE", True, ""),
)
_is_route_file = re.compile(r"(?:^|/)config/routes(?:/.*)?\.rb$").search


class _Scope(NamedTuple):
    """What the blocks around a route give it."""

    path: str = ""
    module: str = ""
    controller: str = ""
    collection: str = ""  # the paths of the innermost resource
    member: str = ""
    outer_path: str = ""  # without the resources, for shallow routes
    is_shallow: bool = False


@on_calls("get post put patch delete match root")
def _route(call: Call) -> Iterator[Fact]:
    """`get "users/:id", to: "users#show"`, `get "up" => "health#show"` and `post :retry`"""
    if call.receiver:
        return
    scope, path, target = _entered(_scope_of(call), call), _option(call, 0), _option(call, "to")
    if call.name == "root":
        path, target = "", target or path
    elif not call.arguments and call.options:
        path, value = next(iter(call.options.items()))
        target = literal(value)
    controller, mark, action = target.rpartition("#")
    if not mark:
        folder, _, name = path.strip("/").rpartition("/")
        controller = scope.controller or folder
        action = _option(call, "action") or target or name.replace("-", "_")
    base = {"member": scope.member, "collection": scope.collection}.get(_option(call, "on"))
    methods = literals(call.argument(None, "via")) or ["GET" if call.name == "root" else call.name]
    handlers = () if "to" in call.options and not target else _controller(scope, controller)
    for method in map(str.upper, methods):
        method = method if method in METHODS else ANY_METHOD
        yield Route(*call.place, joined(base or scope.path, path), method, "", handlers, action)


@on_calls("resources resource")
def _resource(call: Call) -> Iterator[Fact]:
    """`resources :users, only: %i[index show]`"""
    if call.receiver:
        return
    only, skipped = (literals(call.argument(None, key)) for key in ("only", "except"))
    for name in filter(None, map(literal, call.arguments)):
        scope = _entered(_scope_of(call), call, name)
        handlers = _controller(scope, scope.controller)
        for action, methods, is_member, ending in _ACTIONS:
            is_listed = action in only if "only" in call.options else action not in skipped
            if is_listed and (action, call.name) != ("index", "resource"):
                path = joined(scope.member if is_member else scope.collection, ending)
                for method in methods.split():
                    yield Route(
                        *call.place, path, method, "", handlers, action, is_implied=not only
                    )


@on_calls("draw", r"[ (]:")
def _included(call: Call) -> Iterator[Fact]:
    """`draw :admin`"""
    path = f"routes/{_option(call, 0)}.rb"
    yield Mount(*call.place, _scope_of(call).path, path, is_module=True)


def _scope_of(call: Call) -> _Scope:
    scope = _Scope()
    for block in reversed(list(call.around())):
        scope = _entered(scope, block)
    return scope


def _entered(scope: _Scope, call: Call, name: str = "") -> _Scope:
    verb, name = call.name, name or _option(call, 0)
    own = literal(call.argument(0, "path"))
    module = _option(call, "module") or (name if verb == "namespace" else "")
    scope = scope._replace(
        module=joined(scope.module, module, ""),
        controller=_option(call, "controller")
        or (name if verb == "controller" else scope.controller),
        is_shallow=scope.is_shallow
        or verb == "shallow"
        or text_of(call.options.get("shallow")) == "true",
    )
    if verb in ("namespace", "scope"):
        path = joined(scope.path, own, "")
        return scope._replace(path=path, outer_path=joined(scope.outer_path, own, ""))
    if verb in ("member", "collection"):
        return scope._replace(path=scope.member if verb == "member" else scope.collection)
    if verb not in ("resource", "resources"):
        return scope
    own = own if "path" in call.options else name
    collection = member = nested = joined(scope.path, own, "")
    if verb == "resources":
        base = joined(scope.outer_path, own, "") if scope.is_shallow else collection
        key = _option(call, "param") or "id"
        member, nested = f"{base}/:{key}", f"{base}/:{singular(name)}_{key}"
    controller = _option(call, "controller") or (name if verb == "resources" else plural(name))
    return scope._replace(path=nested, controller=controller, collection=collection, member=member)


def _controller(scope: _Scope, name: str) -> tuple[str, ...]:
    """In a namespace, a route that names no controller goes to the one named as the namespace."""
    path = name.lstrip("/") if name.startswith("/") else joined(scope.module, name, "")
    return (f"{constant(path)}Controller",) if re.fullmatch(r"\w+((/|::)\w+)*", path) else ()


def _option(call: Call, key: int | str) -> str:
    return literal(call.argument(key) if isinstance(key, int) else call.argument(None, key))


def _route_file(file: File) -> Iterator[Fact]:
    for rule in (_route, _resource, _included) if _is_route_file(file.path) else ():
        yield from rule(file)


RULES = [_route_file]
