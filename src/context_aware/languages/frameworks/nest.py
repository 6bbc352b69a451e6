"""NestJS."""

from collections.abc import Iterator

from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, items, text_value
from context_aware.model.routing import ANY_METHOD, Prefix, Route


@on_calls("Controller Get Post Put Patch Delete Head Options All", r"\(")
def _decorator(call: Call) -> Iterator[Fact]:
    """`@Controller("users")` and `@Get(":id")`"""
    written = call.argument(None if call.options else 0, "path")
    for path in (list(map(text_value, items(written))) or [""]) if call.is_decorator else ():
        if call.name == "Controller":
            yield Prefix(*call.place, path)
        else:
            yield Route(*call.place, path, ANY_METHOD if call.name == "All" else call.name.upper())


@on_calls("setGlobalPrefix")
def _global_prefix(call: Call) -> Iterator[Fact]:
    yield Prefix(*call.place, text_value(call.argument(0)), is_global=True)


RULES = [_decorator, _global_prefix]
