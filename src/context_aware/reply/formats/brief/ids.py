"""Ids in their short form, which every command takes back."""

import re


def path_and_name(id_: str) -> tuple[str, str]:
    """The name is empty for a file."""
    kind, _, rest = on_one_line(id_).partition(":")
    if kind == "file":
        return rest, ""
    # A path or an overload's parameters may have colons of their own.
    match = re.fullmatch(r"(.*?\.\w+):(.*)", rest) or re.fullmatch(r"(.*):(.*)", rest)
    return (match[1], match[2]) if match else (rest, "")


def on_one_line(path: str) -> str:
    return path.replace("\n", "␊")
