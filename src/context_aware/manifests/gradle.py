"""Gradle's files. A build script is a program, so only its usual phrases are recognised."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from context_aware.manifests.manifest import BY_PATTERN, SYNTAX_ERRORS, Manifest
from context_aware.manifests.maven import Artifact

_BROKEN = (*SYNTAX_ERRORS, TypeError, KeyError, AttributeError)
_COMMENT = re.compile(r"(?m)^[ \t]*//.*|^[ \t]*/\*(?s:.*?)(?:\*/|\Z)")
_QUOTED = r"""["']([^"'\n]+)["']"""
_DEPENDENCY = re.compile(
    r"\b(\w*(?:[iI]mplementation|[cC]ompileOnly|[rR]untimeOnly)|api|compile|testCompile)\b[ (]+"
    r"(?:(?:platform|enforcedPlatform)\()?"
    r"""(?:["']([\w.-]+:[\w.-]+)|libs\.([\w.]+)|group *[:=][^,\n]+, *name *[:=] *["']([\w.-]+))"""
)
_INCLUDE = re.compile(r"""(?m)^(?: {0,4}|\t)include\b[\s(]*((?:["'][^"'\n]+["'][\s,]*)+)""")
_COORDINATES = r"""(?i)(platform\s*\(\s*|mavenBom\W+)?["']([\w.-]+):([\w.-]+)(?::([^"':@\s]+))?"""
_NAMED = r"""group\s*[:=]\s*["']([\w.-]+)["']\s*,\s*name\s*[:=]\s*["']([\w.-]+)["']"""
_NAMED_VERSION = r"""(?:\s*,\s*version\s*[:=]\s*["']([^"']+))?"""
_SETTING = r"""(?m)\b(\w+)\s*[:=]\s*["']?(\d[\w.+-]*)["']?,?\s*$"""
_SPRING_PLUGIN = r"""org\.springframework\.boot["']\)?\s+version\s+["']([\w.-]+)"""


def summary(text: str) -> Manifest:
    text = _COMMENT.sub("", text)
    needed: Counter[str] = Counter()
    optional: Counter[str] = Counter()
    for configuration, *spellings in _DEPENDENCY.findall(text):
        (optional if "test" in configuration.lower() else needed)["".join(spellings)] += 1
    name = re.search(rf"\brootProject\.name *= *{_QUOTED}", text)
    about = re.search(rf"(?m)^description *= *{_QUOTED}", text)
    # Indented further, it is some task of the build that runs the class.
    main_class = rf"(?m)(?:^|\bapplication\s*[{{.]\s*)mainClass(?:Name)?(?: *= *|\.set\(){_QUOTED}"
    return Manifest(
        name=name[1] if name else "",
        about=about[1] if about else "",
        entry_points=re.findall(main_class, text),
        dependencies=[each for each, _ in needed.most_common()],
        optional=[each for each, _ in optional.most_common()],
        modules=[
            each.lstrip(":")
            for listed in _INCLUDE.findall(text)
            for each in re.findall(_QUOTED, listed)
            if not {"*", "/"}.intersection(each)  # the files that a task includes
        ],
        remark=BY_PATTERN,
    )


def artifacts(text: str) -> list[tuple[bool, Artifact]]:
    """Those that scripts spell out, each after whether it is a bill of materials."""
    text = _COMMENT.sub("", text)
    settings = dict(reversed(re.findall(_SETTING, text)))

    def artifact(group: str, name: str, version: str) -> Artifact:
        variable = r"\$\{?(?:\w+\.)*(\w+)\}?"
        return Artifact(group, name, re.sub(variable, lambda m: settings.get(m[1], m[0]), version))

    found = [(bool(mark), artifact(*rest)) for mark, *rest in re.findall(_COORDINATES, text)]
    found += [(False, artifact(*each)) for each in re.findall(_NAMED + _NAMED_VERSION, text)]
    found += [
        (True, Artifact("org.springframework.boot", "spring-boot-dependencies", version))
        for version in re.findall(_SPRING_PLUGIN, text)
    ]
    return found


def locked(text: str) -> list[Artifact]:
    """Those of gradle.lockfile."""
    return [Artifact(*each) for each in re.findall(r"(?m)^([\w.-]+):([\w.-]+):(.+?)=", text)]


def in_catalog(text: str) -> Iterator[Artifact]:
    """Those of libs.versions.toml."""
    with suppress(*_BROKEN):
        yield from (artifact for _, artifact in _libraries(tomllib.loads(text)))


def catalog_summary(text: str) -> Manifest:
    found = _libraries(tomllib.loads(text))
    return Manifest(dependencies=[f"{each.group}:{each.name}" for _, each in found])


def with_catalog(manifest: Manifest, text: str) -> Manifest:
    """With the libraries that its aliases and bundles stand for."""
    meanings: dict[str, list[str]] = {}
    with suppress(*_BROKEN):
        catalog = tomllib.loads(text)
        for alias, each in _libraries(catalog):
            meanings[_accessor(alias)] = [f"{each.group}:{each.name}"]
        for alias, members in catalog.get("bundles", {}).items():
            names = [name for each in members for name in meanings[_accessor(each)]]
            meanings[f"bundles.{_accessor(alias)}"] = names

    def spelled(names: Iterable[str]) -> list[str]:
        return [name for each in names for name in meanings.get(each, [each])]

    needed, optional = spelled(manifest.dependencies), spelled(manifest.optional)
    return replace(manifest, dependencies=needed, optional=optional).tidied()


def _libraries(catalog: dict[str, Any]) -> Iterator[tuple[str, Artifact]]:
    for alias, entry in catalog.get("libraries", {}).items():
        entry = {"module": entry} if isinstance(entry, str) else entry
        module = entry.get("module") or f"{entry['group']}:{entry['name']}"
        group, name, *written = module.split(":")
        version = entry.get("version", "".join(written))
        if isinstance(version, dict) and "ref" in version:
            version = catalog["versions"][version["ref"]]
        if isinstance(version, dict):
            version = version.get("prefer") or version.get("require") or version["strictly"]
        yield alias, Artifact(group, name, str(version))


def _accessor(alias: str) -> str:
    return re.sub("[-_]", ".", alias)
