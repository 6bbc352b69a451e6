"""Rewrites the shell commands in notices and errors as the tool calls that do the same."""

import json
import re
import shlex

from context_aware.mcp_server.calls import MAX_BUDGET

# The parameter that takes each command's bare arguments.
_BARE = {
    "discover": "task",
    "query": "text",
    "retrieve": "ids",
    "refs": "id",
    "map": "path",
    "notes": "topic",
}
_LISTS = ("ids", "focus", "add", "drop")
_SWITCHES = ("regex", "diff")
_OPTIONS = "budget|limit|root|diff|commit|add|drop|regex|mode|path|depth"
_SPAN_OR_OPTION = re.compile(rf"(`+)(.+?)(?<!`)\1(?!`)|(?<= )--({_OPTIONS})\b")


def as_tool_calls(text: str, root: str = "") -> str:
    """`root` is that of the call being answered, which the next call needs too."""

    def rewrite(match: re.Match[str]) -> str:
        fence, content, option = match.groups()
        if option:
            return f"`{option}`"
        call = _rewritten(content.strip(), root)
        if call is None:
            return match[0]
        padding = " " * ("`" in call)
        return f"{fence}{padding}{call}{padding}{fence}"

    # The shell gets all references as JSON, while a tool's reply always has a budget.
    return _SPAN_OR_OPTION.sub(rewrite, text).replace("` has all.", "` has more.")


def _rewritten(content: str, root: str) -> str | None:
    if option := re.fullmatch(rf"--({_OPTIONS})(?: (\S+))?", content):
        return f"{option[1]}={option[2]}" if option[2] else option[1]
    if content == "--base REV":
        return "commit=REV"
    try:
        program, tool, *words = shlex.split(content)
    except ValueError:
        return None
    if program != "context_aware" or tool not in _BARE:
        return None  # such as `index`, which is for the shell only
    if tool == "notes":
        words = words[1:]
    elif not words:
        return tool
    arguments = _arguments(tool, words) | ({"root": root} if root else {})
    listed = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return f"{tool}({', '.join(listed)})"


def _arguments(tool: str, words: list[str]) -> dict[str, object]:
    given: dict[str, list[str]] = {}
    remaining = iter(words)
    for word in remaining:
        name = word[2:] if word.startswith("--") else _BARE[tool]
        is_option = word.startswith("--") and name not in _SWITCHES
        given.setdefault(name, []).append(next(remaining, "") if is_option else word)
    if given.pop("format", None):
        given["budget"] = [str(MAX_BUDGET)]
    if given.get("mode") == ["full"]:
        del given["mode"]
    return {name: _typed(name, values) for name, values in given.items()}


def _typed(name: str, values: list[str]) -> object:
    if name in _LISTS:
        return values
    if name in _SWITCHES:
        return True
    if name in ("budget", "limit", "depth") and values[0].isdecimal():
        return min(int(values[0]), MAX_BUDGET)
    return values[0]
