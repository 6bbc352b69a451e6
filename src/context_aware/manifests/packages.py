"""The manifests of npm, Composer, Cargo and Go."""

import json
import re
import tomllib
from typing import Any

from context_aware.manifests.manifest import Manifest, listed


def package_json(text: str) -> Manifest:
    data = json.loads(text)
    commands = data.get("bin", {})
    if isinstance(commands, str):
        commands = {data.get("name", "bin"): commands}
    workspaces = data.get("workspaces", [])
    exports = data.get("exports")
    files = [data.get("main"), data.get("module"), exports if isinstance(exports, str) else None]
    return Manifest(
        name=data.get("name", ""),
        about=data.get("description", ""),
        entry_points=[*(f"{k} = {v}" for k, v in commands.items()), *filter(None, files)],
        dependencies=_keys(data, "dependencies", "peerDependencies"),
        optional=_keys(data, "devDependencies", "optionalDependencies"),
        modules=_keys(workspaces, "packages")
        if isinstance(workspaces, dict)
        else listed(workspaces),
        scripts=_keys(data, "scripts"),
    )


def composer(text: str) -> Manifest:
    data = json.loads(text)
    commands = data.get("bin", [])
    return Manifest(
        name=data.get("name", ""),
        about=data.get("description", ""),
        entry_points=[commands] if isinstance(commands, str) else listed(commands),
        dependencies=_keys(data, "require"),
        optional=_keys(data, "require-dev"),
        scripts=_keys(data, "scripts"),
    )


def cargo(text: str) -> Manifest:
    data = tomllib.loads(text)
    package, workspace = data.get("package", {}), data.get("workspace", {})
    about = package.get("description", "")
    tables = [data, *data.get("target", {}).values(), workspace]
    return Manifest(
        name=package.get("name", ""),
        about=about if isinstance(about, str) else "",  # a table says that it is inherited
        entry_points=[
            " = ".join(each[key] for key in ("name", "path") if key in each)
            for each in data.get("bin", [])
        ],
        dependencies=[name for table in tables for name in _keys(table, "dependencies")],
        optional=[
            name
            for table in tables
            for name in _keys(table, "dev-dependencies", "build-dependencies")
        ],
        modules=_keys(workspace, "members"),
    )


def go_mod(text: str) -> Manifest:
    """Direct dependencies only."""
    module = re.search(r'(?m)^[ \t]*module\s+"?([^\s"]+)', text)
    if module is None:
        raise ValueError("it has no module line")
    dependencies, block = [], ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        match code.replace("(", " ( ").split():
            case [directive, "("]:
                block = directive
            case [")"]:
                block = ""
            case _ if comment.strip().startswith("indirect"):
                pass
            case ["require", name, _]:
                dependencies.append(name.strip('"'))
            case [name, _] if block == "require":
                dependencies.append(name.strip('"'))
    if block:
        raise ValueError(f"its {block} block is not closed")
    return Manifest(name=module[1], dependencies=dependencies)


def _keys(data: dict[str, Any], *tables: str) -> list[str]:
    return [name for table in tables for name in listed(data.get(table) or [])]
