"""Our lines in an agent's instructions file, between two marks."""

import re

_START, _END = "<!-- context_aware: start -->", "<!-- context_aware: end -->"
_BLOCK = f"""{_START}
## Finding code

Use the `context_aware` MCP tools before grep or reading whole files. Without MCP, use the shell.

- Start a task with `discover`, giving it the whole task: `context_aware discover -b "TASK"`
- Read all that you need in one `retrieve`: `context_aware retrieve -b Class.method b.py:20-45`
- Search with `query`, for a name, words or a regex: `context_aware query -b --regex 'a|b'`
- Find callers and tests with `refs`: `context_aware refs -b Class.method`
- Before you finish, see what your edits break or miss, and what to test: `context_aware impact -b`
- Get an overview with `map`: `context_aware map -b`
- Keep a finding with `notes`: `context_aware notes add "TEXT" --on Class.method`
{_END}"""
_OURS = re.compile(f"{_START}.*?{_END}", re.DOTALL)


def added(text: str, newline: str) -> str:
    block = _BLOCK.replace("\n", newline)
    if found := _find(text):
        return text[: found.start()] + block + text[found.end() :]
    if text and not text.endswith("\n"):
        return text + 2 * newline + block
    return text + newline * bool(text) + block + newline


def removed(text: str) -> str:
    if not (found := _find(text)):
        return text
    before, after = text[: found.start()], text[found.end() :]
    newline = "\r\n" if "\r\n" in found[0] else "\n"
    if not after:
        return before.removesuffix(newline).removesuffix(newline)
    if before.endswith("\n" + newline):
        before = before.removesuffix(newline)
    return before + (after.removeprefix(newline) if before[-1:] in ("", "\n") else after)


def _find(text: str) -> re.Match[str] | None:
    marks = text.count(_START), text.count(_END)
    found = _OURS.search(text) if marks == (1, 1) else None
    if not found and any(marks):
        raise ValueError(f"it needs one {_START} and then one {_END}, or neither")
    return found
