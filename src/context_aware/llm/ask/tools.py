"""The model's tools. They read the index alone, so nothing secret and nothing outside the root."""

from typing import Literal

from context_aware.commands.discover.command import Settings, discover
from context_aware.commands.map.command import map_of
from context_aware.commands.query.command import Query, query
from context_aware.commands.refs.command import Request as RefsRequest
from context_aware.commands.refs.command import references
from context_aware.commands.retrieve import retrieve
from context_aware.errors import IdError, UsageError
from context_aware.llm.clipping import clipped
from context_aware.model.request import Request
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.reply.replies import Renderable
from context_aware.search.ids.lookup import LibraryIdError, Lookup
from context_aware.search.vectors.nearest import Nearest

Tool = Literal["discover", "query", "grep", "retrieve", "refs", "map"]

_HITS = 8
_LONGEST_INPUT = 1000


def use(codebase: Codebase, nearest: Nearest, tool: Tool, text: str, room: int) -> str:
    """A mistake of the model's is an answer too, so that it can try again."""
    text = text.strip()[:_LONGEST_INPUT]
    try:
        result = _reply(codebase, nearest, tool, text, Output(room, "brief")).render("brief")
    except LibraryIdError:
        result = "Error: library code is outside the project, and cannot be read."
    except (IdError, UsageError) as error:
        result = f"Error: {error}"
    return clipped(result, room)


def _reply(
    codebase: Codebase, nearest: Nearest, tool: Tool, text: str, output: Output
) -> Renderable:
    if tool == "map":
        return map_of(codebase, text or None, (), output)
    if not text:
        raise UsageError(f"{tool} needs an input")
    if tool == "discover":
        return discover(codebase, Request(task=text), (), (), Settings(output, nearest))
    if tool == "refs":
        return references(codebase, RefsRequest(text), output)
    if tool == "retrieve":
        # Unlike `retrieve`, the look-up refuses libraries.
        Lookup(codebase.root, codebase.snapshot).find(text)
        return retrieve(codebase, [text], "full", output)
    return query(codebase, Query(text, limit=_HITS, is_regex=tool == "grep"), nearest, output)
