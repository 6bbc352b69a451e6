"""Our prompt hook among the user's own, in a client's JSON settings."""

from context_aware.cli.agents import json_text, launcher
from context_aware.cli.agents.clients import Hook


def find(text: str, hook: Hook) -> list[str | int] | None:
    """The path to our handler."""
    listed = json_text.get(text, ["hooks", hook.event])
    for number, each in enumerate(listed if isinstance(listed, list) else []):
        path: list[str | int] = ["hooks", hook.event, number]
        if _is_ours(each):
            return path
        group = each.get("hooks") if isinstance(each, dict) else None
        for place, handler in enumerate(group if isinstance(group, list) else []):
            if _is_ours(handler):
                return [*path, "hooks", place]
    return None


def added(text: str, hook: Hook, newline: str) -> str:
    line = launcher.hook_line(is_for_powershell=hook.uses_powershell)
    if path := find(text, hook):
        return json_text.merged(text, [*path, "command"], line, newline)
    listed = json_text.get(text, ["hooks", hook.event])
    if not json_text.has(text, ["hooks", hook.event]):
        return json_text.merged(text, ["hooks"], {hook.event: [hook.entry(line)]}, newline)
    end = len(listed) if isinstance(listed, list) else 0
    return json_text.merged(text, ["hooks", hook.event, end], hook.entry(line), newline)


def removed(text: str, hook: Hook) -> str:
    while path := find(text, hook):
        text = json_text.without(text, path)
        if path[-2] == "hooks" and json_text.is_empty(text, path[:-1]):  # its group
            text = json_text.without(text, path[:-2])
    return text


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and launcher.is_hook_line(handler.get("command"))
