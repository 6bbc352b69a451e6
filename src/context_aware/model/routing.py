"""What one file says about URLs. `graph/routes` puts these together into endpoints.

A path is kept as written, with `${expression}` for a part that is no literal. A `router` is an
expression; if it is empty, the definition or the file around the offset stands for the router.
"""

from msgspec import Struct

ANY_METHOD = "*"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


class _Fact(Struct, array_like=True, frozen=True, gc=False, tag=True):
    offset: int
    line: int
    path: str


class Route(_Fact, frozen=True):
    """Requests with this method and path go to a handler."""

    method: str = ANY_METHOD
    router: str = ""
    # Expressions, of which the first that names a definition counts. With none, the handler is
    # the definition or the file around the offset.
    handlers: tuple[str, ...] = ()
    action: str = ""  # the method that answers, if the handler is a class
    last_line: int = 0  # of a handler that is written in place
    is_implied: bool = False  # by a resource, so it exists only if its action does
    inherited_from: tuple[str, ...] = ()  # a library's classes that have the action
    is_absolute: bool = False  # no prefix goes before it
    default_path: str = ""  # counts if both its path and its prefix are empty
    tokens: tuple[tuple[str, str], ...] = ()  # texts to replace in it and in its prefix
    dependency: str = ""  # it holds only in a package that depends on this one


class Mount(_Fact, frozen=True):
    """The routes of `child` are served by `router`, below this path."""

    child: str
    router: str = ""
    is_module: bool = False  # the child is written as in an import, or as a path
    replaces_prefix: bool = False  # the child's own `Prefix` no longer counts


class Prefix(_Fact, frozen=True):
    """A router's own path, which goes before that of each of its routes."""

    router: str = ""
    is_global: bool = False  # it goes before the prefix of every class in and below its folder


class Request(_Fact, frozen=True):
    """A URL that a client asks for."""

    method: str = ANY_METHOD


Routing = Route | Mount | Prefix
