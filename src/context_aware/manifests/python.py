"""The manifests of Python projects."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from packaging.requirements import InvalidRequirement, Requirement

from context_aware.manifests.manifest import Manifest, keys, listed, strings_in

_AFTER_REQUIREMENT = re.compile(r"(?:^|\s)(?:#|--)|\\$")  # a comment, an option or a continuation
_ELSEWHERE = "its dependencies are declared elsewhere"
_SETUP_FIELDS = ("name", "description", "install_requires", "extras_require", "entry_points")
_COMMAND_GROUPS = ("console_scripts", "gui_scripts")


def pyproject(text: str) -> Manifest:
    data = tomllib.loads(text)
    project, tools = data.get("project", {}), data.get("tool", {})
    poetry = tools.get("poetry", {})
    scripts = (
        poetry.get("scripts", {}) | project.get("scripts", {}) | project.get("gui-scripts", {})
    )
    groups = [
        *project.get("optional-dependencies", {}).values(),
        *data.get("dependency-groups", {}).values(),
        *(group.get("dependencies", {}) for group in poetry.get("group", {}).values()),
        poetry.get("dev-dependencies", {}),
    ]
    needed = listed(project.get("dependencies", [])) + listed(poetry.get("dependencies", {}))
    for_tools = [data.get("build-system"), *map(tools.get, ("uv", "pdm", "hatch"))]
    return Manifest(
        name=project.get("name") or poetry.get("name", ""),
        about=project.get("description") or poetry.get("description", ""),
        entry_points=[f"{k} = {v}" if isinstance(v, str) else k for k, v in scripts.items()],
        dependencies=_names(each for each in needed if each != "python"),
        optional=_names(
            each for group in groups for each in listed(group) if isinstance(each, str)
        ),
        also_required=_names(strings_in(for_tools)),
        remark=_ELSEWHERE if "dependencies" in project.get("dynamic", ()) else _invalid(needed),
    )


def pipfile(text: str) -> Manifest:
    data = tomllib.loads(text)
    return Manifest(dependencies=keys(data, "packages"), optional=keys(data, "dev-packages"))


def setup_cfg(text: str) -> Manifest:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text, "setup.cfg")
    except configparser.Error as error:
        raise ValueError(error) from error

    def section(name: str) -> dict[str, str]:
        return dict(parser[name]) if name in parser else {}

    return _setuptools(
        section("metadata")
        | section("options")
        | {name: section(f"options.{name}") for name in ("extras_require", "entry_points")}
    )


def setup_py(text: str) -> Manifest:
    """Only what is written out, in the call or in a variable at the top level."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text, "setup.py")
    variables = {
        target.id: statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }
    calls = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.Call)
        and "setup" in (getattr(node.func, "id", ""), getattr(node.func, "attr", ""))
    ]
    fields, computed = {}, [] if calls else ["all"]
    for keyword in (each for call in calls for each in call.keywords):
        if keyword.arg is None:
            computed.append("**arguments")
        elif keyword.arg in _SETUP_FIELDS:
            value = variables.get(getattr(keyword.value, "id", ""), keyword.value)
            try:
                fields[keyword.arg] = ast.literal_eval(value)
            except ValueError:
                computed.append(keyword.arg)
    if not computed:
        return _setuptools(fields)
    # Computed requirements are mostly put together from strings in the same file.
    constants = [node.value for node in ast.walk(module) if isinstance(node, ast.Constant)]
    manifest = _setuptools(fields, f"computed, so not read: {', '.join(computed)}")
    return replace(manifest, also_required=_names(strings_in(constants)))


def requirements(text: str) -> Manifest:
    lines = [line for line in _lines(text) if not line.startswith(("#", "--hash"))]
    names = _names(lines)
    unnamed = len(lines) - len(names)
    remark = f"lines with an option, a path or a URL are not read: {unnamed}" if unnamed else ""
    return Manifest(dependencies=names, remark=remark)


def _setuptools(fields: dict[str, Any], remark: str = "") -> Manifest:
    groups = fields.get("entry_points", {})
    if isinstance(groups, str):  # in the form of an INI file
        parts = re.split(r"(?m)^\s*\[(.+)\]\s*$", groups)[1:]
        groups = dict(zip(parts[::2], parts[1::2], strict=True))
    needed = _lines(fields.get("install_requires", ""))
    if any(line.startswith("file:") for line in needed):
        remark = _ELSEWHERE
    extras = fields.get("extras_require", {}).values()
    return Manifest(
        name=fields.get("name", ""),
        about=fields.get("description", ""),
        entry_points=[line for group in _COMMAND_GROUPS for line in _lines(groups.get(group, ""))],
        dependencies=_names(needed),
        optional=_names(line for extra in extras for line in _lines(extra)),
        remark=remark or _invalid(needed),
    )


def _lines(value: object) -> list[str]:
    lines = value.split("\n") if isinstance(value, str) else listed(value)
    return [line.strip() for line in lines if line.strip()]


def _names(requirements: Iterable[str]) -> list[str]:
    """Of those that are valid."""
    names = []
    for each in requirements:
        with suppress(InvalidRequirement):
            names.append(Requirement(_AFTER_REQUIREMENT.split(each)[0].strip()).name)
    return names


def _invalid(requirements: list[str]) -> str:
    lines = [each for each in requirements if not each.startswith("#")]
    count = len(lines) - len(_names(lines))
    return f"invalid requirements are not read: {count}" if count else ""
