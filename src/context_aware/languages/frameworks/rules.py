"""What a rule is: a function from a file to facts. Most rules read calls of a few names."""

import re
from collections.abc import Callable, Iterable, Iterator

from context_aware.languages.frameworks.syntax import Call, File
from context_aware.model.facts import Import, Use
from context_aware.model.routing import Request, Routing

Fact = Use | Import | Routing | Request
Rule = Callable[[File], Iterable[Fact]]


def on_calls(
    names: str, followed_by: str = ""
) -> Callable[[Callable[[Call], Iterable[Fact]]], Rule]:
    """Makes a rule of a function that reads one call, decorator or annotation.

    `names` are regular expressions, divided by spaces. The text is searched for them, which is
    far quicker than a walk of the tree; `followed_by` narrows the search for a common name.
    """
    pattern = re.compile(rf"(?:{'|'.join(names.split())})\b(?={followed_by})".encode())

    def rule_of(read: Callable[[Call], Iterable[Fact]]) -> Rule:
        def rule(file: File) -> Iterator[Fact]:
            for found in pattern.finditer(file.source):
                if call := file.call_named_at(*found.span()):
                    yield from read(call)

        return rule

    return rule_of
