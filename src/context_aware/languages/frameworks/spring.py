"""Spring's controllers, in Java and Kotlin."""

import re
from collections.abc import Iterator

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, items, text_value
from context_aware.model.routing import ANY_METHOD, Prefix, Request, Route


@on_calls("(?:Request|Get|Post|Put|Patch|Delete)Mapping")
def _mapping(call: Call) -> Iterator[Fact]:
    """`@RequestMapping("/owners")` on a class, and `@GetMapping("/{id}")` on a method."""
    if not call.is_decorator or not (symbol := call.file.symbol_at(call.place[0])):
        return
    written = items(call.argument(None, "value", "path")) or [
        each for argument in call.arguments for each in items(argument)
    ]
    methods = [call.name.removesuffix("Mapping").upper()]
    if call.name == "RequestMapping":
        methods = [
            text_of(each).rpartition(".")[2] for each in items(call.argument(None, "method"))
        ]
    # The substitution is for Kotlin's `"$BASE/owners"`.
    for path in [re.sub(r"\$(\w+)", r"${\1}", text_value(each)) for each in written] or [""]:
        if symbol.kind == "class":
            yield Prefix(*call.place, path)
        else:
            kind = Request if b"@FeignClient" in call.file.source else Route
            yield from (kind(*call.place, path, method) for method in methods or [ANY_METHOD])


RULES = [_mapping]
