"""The import aliases in a bundler's or a framework's config. It is code, so it is read as text."""

import re

from context_aware.manifests.jsonc import without_comments

_STRING = r"""["'`]([^"'`\n]*)["'`]"""
# What a path is written as: a string, or calls around strings, as in `resolve(__dirname, "src")`.
_PATH = r"""((?:["'`][^"'`\n]*["'`]|\((?:[^()]|\([^()]*+\))*+\)|[^,(){}\[\]"'`\n])++)"""
_ENTRY = re.compile(rf"(?:{_STRING}|(?<![\w$])([\w$]+))\s*:\s*{_PATH}")
_LISTED = re.compile(rf"find\s*:\s*(?:{_STRING}|/\^(.+?)/)\s*,\s*replacement\s*:\s*{_PATH}")


def aliases(text: str) -> dict[str, list[str]]:
    """As tsconfig's `paths` has them, relative to the config."""
    text = without_comments(text.replace("'", '"'))
    found: dict[str, list[str]] = {}
    for opening in re.finditer(r"\balias\s*[:=]\s*([{\[])", text):
        block = _bracketed(text, opening.start(1))
        for quoted, plain, written in (_ENTRY if opening[1] == "{" else _LISTED).findall(block):
            name = (quoted or plain.replace("\\", "")).removesuffix("$").removesuffix("/*")
            if path := _path(written):
                found.setdefault(name.rstrip("/"), [path])
                found.setdefault(name.rstrip("/") + "/*", [path + "/*"])
    return found


def setting(text: str, name: str) -> str:
    """The path that a key such as `srcDir` has; empty if there is none."""
    found = re.search(rf"\b{name}\s*:\s*{_PATH}", without_comments(text.replace("'", '"')))
    return _path(found[1]) if found else ""


def _path(written: str) -> str:
    pieces = (re.sub(r"^\$\{.*\}", "", each) for each in re.findall(_STRING, written))
    return "/".join(each.removesuffix("/*").strip("/") or "." for each in pieces)


def _bracketed(text: str, start: int) -> str:
    depth = 0
    for bracket in re.compile(r"[{}\[\]]").finditer(text, start):
        depth += 1 if bracket[0] in "{[" else -1
        if not depth:
            return text[start + 1 : bracket.start()]
    return ""
