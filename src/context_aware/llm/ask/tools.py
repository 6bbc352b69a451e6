"""The model's tools. They read the index alone, so nothing secret and nothing outside the root."""

from typing import Literal

from context_aware.commands.map.command import map_of
from context_aware.commands.query.command import Query, query
from context_aware.commands.refs import command as refs
from context_aware.commands.retrieve import retrieve
from context_aware.errors import IdError, UsageError
from context_aware.llm.clipping import clipped
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.reply.replies import Reply
from context_aware.search.ids.lookup import LibraryIdError, Lookup
from context_aware.search.vectors.nearest import Nearest

Tool = Literal["query", "retrieve", "refs", "map"]

_HITS = 8
_LONGEST_INPUT = 1000
_SHARE_BEFORE_NUMBERS = 0.8  # of the room; line numbers take the rest


def use(codebase: Codebase, nearest: Nearest, tool: Tool, text: str, room: int) -> str:
    """A mistake of the model's is an answer too, so that it can try again."""
    text = text.strip()[:_LONGEST_INPUT]
    try:
        result = _result(codebase, nearest, tool, text, Output(int(room * _SHARE_BEFORE_NUMBERS)))
    except LibraryIdError:
        result = "Error: library code is outside the project, and cannot be read."
    except (IdError, UsageError) as error:
        result = f"Error: {error}"
    return clipped(result, room)


def _result(codebase: Codebase, nearest: Nearest, tool: Tool, text: str, output: Output) -> str:
    if tool == "map":
        return _written(map_of(codebase, text or None, (), output))
    if not text:
        raise UsageError(f"{tool} needs an input")
    if tool == "refs":
        return refs.references(codebase, refs.Request(text), output).render("markdown")
    if tool == "retrieve":
        # Unlike `retrieve`, the look-up refuses libraries.
        Lookup(codebase.root, codebase.snapshot).find(text)
        return _written(retrieve(codebase, [text], "full", output))
    return _written(query(codebase, Query(text, limit=_HITS), nearest, output))


def _written(reply: Reply) -> str:
    return "\n".join([*reply.notices, *map(_numbered, reply.items)])


def _numbered(item: Item) -> str:
    """Source gets line numbers, for the model to cite."""
    lines = item.text.split("\n")
    if item.mode == "full" and item.start_line:
        lines = [f"{number} {line}" for number, line in enumerate(lines, item.start_line)]
    about = filter(None, (f"lines {item.start_line}-{item.end_line}", item.mode, item.remark))
    uses = [f"Uses: {' '.join(item.dependencies)}"] * bool(item.dependencies)
    return "\n".join([f"### {item.id} ({', '.join(about)})", *lines, *uses])
