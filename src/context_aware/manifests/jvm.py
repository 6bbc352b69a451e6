"""The manifests of Maven and Gradle."""

import re
from collections import Counter
from xml.etree import ElementTree

from context_aware.manifests.manifest import Manifest

_COMMENT = re.compile(r"(?m)^[ \t]*//.*|^[ \t]*/\*(?s:.*?)(?:\*/|\Z)")
_QUOTED = r"""["']([^"'\n]+)["']"""
_DEPENDENCY = re.compile(
    r"\b(\w*(?:[iI]mplementation|[cC]ompileOnly|[rR]untimeOnly)|api|compile|testCompile)\b[ (]+"
    r"(?:(?:platform|enforcedPlatform)\()?"
    r"""(?:["']([\w.-]+:[\w.-]+)|libs\.([\w.]+)|group *[:=][^,\n]+, *name *[:=] *["']([\w.-]+))"""
)
_INCLUDE = re.compile(r"""(?m)^[ \t]*include\b[\s(]*((?:["'][^"'\n]+["'][\s,]*)+)""")


def pom(text: str) -> Manifest:
    project = ElementTree.fromstring(text)

    def texts(path: str) -> list[str]:
        return [each.text or "" for each in project.iterfind(path)]

    needed: list[str] = []
    optional: list[str] = []
    for each in project.iterfind("{*}dependencies/{*}dependency"):
        is_optional = each.findtext("{*}scope") == "test" or each.findtext("{*}optional") == "true"
        name = ":".join(filter(None, map(each.findtext, ("{*}groupId", "{*}artifactId"))))
        (optional if is_optional else needed).append(name)
    return Manifest(
        name=project.findtext("{*}artifactId", ""),
        about=project.findtext("{*}description") or project.findtext("{*}name", ""),
        entry_points=texts(".//{*}mainClass") + texts("{*}properties/{*}start-class"),
        dependencies=needed,
        optional=optional,
        modules=texts("{*}modules/{*}module"),
    )


def gradle(text: str) -> Manifest:
    """A build script is a program, so only its usual phrases are recognised."""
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
        remark="a script, read by pattern",
    )
