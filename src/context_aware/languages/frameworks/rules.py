"""What a rule is: a function from a file to facts. Most rules read calls of a few names."""

import re
from collections.abc import Callable, Iterable, Iterator

from context_aware.languages.frameworks.syntax import Call, File
from context_aware.model.facts import Import, Use
from context_aware.model.routing import Request, Routing

Fact = Use | Import | Routing | Request
Rule = Callable[[File], Iterable[Fact]]
Reader = Callable[[Call], Iterable[Fact]]


def calls_named(names: str, followed_by: str = "") -> Callable[[File], Iterator[Call]]:
    """Finds calls, decorators and annotations. `names` are regular expressions between spaces.

    The text is searched for them, which is far quicker than a walk of the tree. `followed_by`
    narrows the search for a common name.
    """
    pattern = re.compile(rf"(?:{'|'.join(names.split())})\b(?={followed_by})".encode())

    def find(file: File) -> Iterator[Call]:
        spans = (found.span() for found in pattern.finditer(file.source))
        return filter(None, (file.call_named_at(*span) for span in spans))

    return find


def on_calls(names: str, followed_by: str = "") -> Callable[[Reader], Rule]:
    """Makes a rule of a function that reads one call; see `calls_named`."""
    find = calls_named(names, followed_by)
    return lambda read: lambda file: (fact for call in find(file) for fact in read(call))
