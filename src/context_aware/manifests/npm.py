"""package.json."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from context_aware.manifests.manifest import Manifest, keys, listed, strings_in


def summary(text: str) -> Manifest:
    data = json.loads(text)
    commands = data.get("bin", {})
    if isinstance(commands, str):
        commands = {data.get("name", "bin"): commands}
    members = data.get("workspaces", [])
    exports = data.get("exports")
    files = [data.get("main"), data.get("module"), exports if isinstance(exports, str) else None]
    return Manifest(
        name=data.get("name", ""),
        about=data.get("description", ""),
        entry_points=[*(f"{k} = {v}" for k, v in commands.items()), *filter(None, files)],
        dependencies=keys(data, "dependencies", "peerDependencies"),
        optional=keys(data, "devDependencies", "optionalDependencies"),
        modules=keys(members, "packages") if isinstance(members, dict) else listed(members),
        scripts=keys(data, "scripts"),
    )


def exported(package: dict[str, Any], subpath: str, conditions: Sequence[str] = ()) -> list[str]:
    """The files that `exports` gives a subpath, under these conditions or else under any."""
    exports = package.get("exports")
    if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
        exports = {".": exports}
    return list(mapped(exports, f"./{subpath}" if subpath else ".", conditions))


def import_map(config: dict[str, Any]) -> dict[str, Any]:
    """The `imports` of a package.json or of Deno, where a final slash stands for `/*`."""
    imports = config.get("imports")
    patterns = {}
    for name, target in imports.items() if isinstance(imports, dict) else ():
        is_folder = name.endswith("/") and isinstance(target, str)
        patterns[name + "*" if is_folder else name] = target + "*" if is_folder else target
    return patterns


def mapped(patterns: dict[str, Any], name: str, conditions: Sequence[str] = ()) -> Iterator[str]:
    """The targets of the patterns that match: the exact one first, then the longest prefix."""
    for pattern in sorted(patterns, key=lambda each: ("*" in each, -each.find("*"))):
        prefix, star, suffix = pattern.partition("*")
        if name == pattern or (star and name.startswith(prefix) and name.endswith(suffix)):
            middle = name[len(prefix) : len(name) - len(suffix)]
            for target in strings_in(patterns[pattern], conditions):
                yield target.replace("*", middle)
