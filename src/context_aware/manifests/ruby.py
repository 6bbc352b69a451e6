"""Gemfiles and gemspecs. They are programs, so only their usual phrases are recognised."""

import re

from context_aware.manifests.manifest import BY_PATTERN, Manifest

_GEM = re.compile(r"""gem[ (]+["']([\w.-]+)["'](.*)""")
_OPENS_A_BLOCK = re.compile(r"(?:if|unless|case|begin)\b|.*\bdo(?: *\|.*\|)?$")
_GROUPS = re.compile(r"(?:^group\b|\bgroups?(?::| *=>))(.*)")


def gemfile(text: str) -> Manifest:
    needed: list[str] = []
    optional: list[str] = []
    blocks: list[bool] = []  # for each open one, whether it is only for the work on the product
    for line in (re.sub(r"(?:^|\s)#.*", "", each[:500]).strip() for each in text.splitlines()):
        groups = _GROUPS.search(line)
        is_optional = any(blocks[-1:]) or bool(groups and not re.search("production|default", line))
        if gem := _GEM.match(line):
            (optional if is_optional else needed).append(gem[1])
        elif _OPENS_A_BLOCK.match(line):
            blocks.append(is_optional)
        elif line == "end":
            del blocks[-1:]
    return Manifest(dependencies=needed, optional=optional, remark=BY_PATTERN)


def gemspec(text: str) -> Manifest:
    def values(phrase: str) -> list[str]:
        return re.findall(rf"""(?m)^[ \t]*\w+\.{phrase}[ (=\[]+["']([^"'\n]+)""", text)

    return Manifest(
        name="".join(values("name")[:1]),
        about="".join(values("summary")[:1]),
        entry_points=values("executables"),
        dependencies=values("add_(?:runtime_)?dependency"),
        optional=values("add_development_dependency"),
        remark=BY_PATTERN,
    )
