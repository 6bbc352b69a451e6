"""Words the next call that a notice suggests as a tool call."""

import json

from context_aware.mcp_server.calls import ADVISED_BUDGET
from context_aware.model.notices import Call, Option, as_command
from context_aware.text.quoting import code

# Each command's tool, and the parameter that takes its arguments.
_TOOLS = {
    "query": ("query", "text"),
    "retrieve": ("retrieve", "ids"),
    "refs": ("refs", "id"),
    "map": ("map", "path"),
    "notes list": ("notes", "topic"),
}
_LISTS = ("ids", "focus")


def as_tool_call(step: Call | Option, root: str | None = None) -> str:
    """`root` is that of the call being answered, if it is not the server's own."""
    if isinstance(step, Option):
        if step.name == "budget" and isinstance(step.value, int) and step.value > ADVISED_BUDGET:
            return "no budget that clients allow"
        return code(step.name if step.value is None else _argument(step.name, step.value))
    if step.command not in _TOOLS:
        return as_command(step, root)  # such as `index`, which is for the shell only
    tool, parameter = _TOOLS[step.command]
    arguments: dict[str, object] = {}
    if step.arguments:
        arguments[parameter] = step.arguments if parameter in _LISTS else step.arguments[0]
    arguments |= step.options | ({"root": root} if root else {})
    arguments.pop("format", None)  # the server has its own
    listed = ", ".join(_argument(*each) for each in arguments.items())
    return code(f"{tool}({listed})" if listed else tool)


def _argument(name: str, value: object) -> str:
    if name == "budget" and isinstance(value, int):
        value = min(value, ADVISED_BUDGET)
    if name in _LISTS and isinstance(value, str):
        value = [value]
    return f"{name}={json.dumps(value, ensure_ascii=False)}"
