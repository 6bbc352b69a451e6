"""ASP.NET Core: controllers and minimal APIs."""

from collections import defaultdict
from collections.abc import Iterator

from context_aware.languages.frameworks.routes import joined, routes
from context_aware.languages.frameworks.rules import Fact, calls_named, on_calls
from context_aware.languages.frameworks.syntax import Call, File, literals, text_value
from context_aware.model.facts import NO_PARENT, Symbol
from context_aware.model.routing import ANY_METHOD, Mount, Prefix, Route

_attributes = calls_named(
    "Route RoutePrefix NonAction Http(?:Get|Post|Put|Patch|Delete|Head|Options)"
)
_CONVENTION = "[controller]/[action]"


def _controllers(file: File) -> Iterator[Fact]:
    """`[Route("api/[controller]")]` on a class, and `[HttpGet("{id}")]` on a method."""
    marks: dict[int, list[Call]] = defaultdict(list)
    for call in _attributes(file):
        if call.is_decorator and (symbol := file.symbol_at(call.place[0])):
            marks[id(symbol)].append(call)
    for symbol in file.outline.symbols:
        calls = marks[id(symbol)]
        if symbol.kind == "class":
            yield from (Prefix(*each.place, _template(each)) for each in calls)
        elif symbol.kind == "function" and symbol.parent != NO_PARENT:
            owner = file.outline.symbols[symbol.parent]
            is_conventional = owner.bases[:1] == ("Controller",) and not marks[id(owner)]
            is_action = (
                symbol.signature.startswith("public") and " override " not in symbol.signature
            )
            if calls or (is_conventional and is_action and symbol.short_name != owner.short_name):
                yield from _action(symbol, owner, calls)


def _action(symbol: Symbol, owner: Symbol, calls: list[Call]) -> Iterator[Route]:
    if any(each.name == "NonAction" for each in calls):
        return
    verbs = [(each.name[4:].upper(), _template(each)) for each in calls if each.name[:4] == "Http"]
    shared = [_template(each) for each in calls if each.name == "Route"]
    tokens = (
        ("[controller]", owner.short_name.removesuffix("Controller")),
        ("[action]", symbol.short_name.removesuffix("Async")),
    )
    place = calls[0].place if calls else (symbol.span[0], symbol.name_line)
    for method, template in verbs or [(ANY_METHOD, "")]:
        for path in [template] if template else shared or [""]:
            yield Route(
                *place,
                path.lstrip("~"),
                method,
                is_absolute=path.startswith(("/", "~/")),
                default_path=_CONVENTION,
                tokens=tokens,
            )


def _template(call: Call) -> str:
    return text_value(call.argument(0, "template"))


@on_calls("Map(?:Get|Post|Put|Patch|Delete|Methods|Group)")
def _minimal_api(call: Call) -> Iterator[Fact]:
    """`app.MapGet("/users/{id}", GetUser)` and `var users = app.MapGroup("/users")`"""
    chain = list(call.chain())[::-1]
    groups = [text_value(each.argument(0)) for each in chain[:-1] if each.name == "MapGroup"]
    path, router = joined(*groups, text_value(call.argument(0))), call.expression(chain[0].receiver)
    is_last_group = all(each.name != "MapGroup" for each in call.chained())
    if call.name != "MapGroup" and call.arguments[1:]:
        methods = literals(call.argument(1)) if call.name == "MapMethods" else [call.name[3:]]
        yield from routes(call, path, methods, router, call.arguments[-1])
    elif call.name == "MapGroup" and is_last_group and (target := call.target()):
        yield Mount(*call.place, path, call.expression(target), router)


RULES = [_controllers, _minimal_api]
