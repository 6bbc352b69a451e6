"""*.csproj, and the Directory.Build.props that the projects below it share.

Conditions are not evaluated, so an item counts whatever its condition.
"""

import posixpath
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from context_aware.manifests.manifest import SYNTAX_ERRORS, Manifest


class Using(NamedTuple):
    name: str
    alias: str = ""


class Project(NamedTuple):
    element: Element

    def property(self, name: str) -> str:
        """The last value wins."""
        found = self.element.findall(f"{{*}}PropertyGroup/{{*}}{name}")
        return (found[-1].text or "").strip() if found else ""

    def items(self, kind: str, attribute: str = "Include") -> list[str]:
        return [name for each in self._items(kind) for name in _split(each.get(attribute))]

    def tools(self) -> list[str]:
        """The packages that only the build uses, such as analyzers."""
        return [
            each.get("Include", "")
            for each in self._items("PackageReference")
            if (each.get("PrivateAssets") or each.findtext("{*}PrivateAssets", "")).lower() == "all"
        ]

    def usings(self) -> list[Using]:
        """Those that it adds to every file. The SDK's implicit ones name only its own libraries."""
        removed = self.items("Using", "Remove")
        return [
            Using(name, each.get("Alias", ""))
            for each in self._items("Using")
            for name in _split(each.get("Include"))
            if name not in removed
        ]

    def _items(self, kind: str) -> list[Element]:
        namespace = self.element.tag[: self.element.tag.rfind("}") + 1]
        return [each for each in self.element.iter(namespace + kind) if each.attrib]


def parse(text: str) -> Project | None:
    """None if it is not XML."""
    try:
        return Project(fromstring(text))
    except (*SYNTAX_ERRORS, LookupError):
        return None


def project_name(path: str) -> str:
    """Of a project file, whose path may start with a variable such as `$(Root)`."""
    return posixpath.basename(path).rpartition(")")[2].rpartition(".")[0]


def summary(text: str) -> Manifest:
    project = Project(fromstring(text))
    tools, is_web = project.tools(), project.element.get("Sdk") == "Microsoft.NET.Sdk.Web"
    return Manifest(
        name=project.property("PackageId") or project.property("AssemblyName"),
        about=project.property("Description"),
        entry_points=[project.property("StartupObject")],
        dependencies=[
            *map(project_name, project.items("ProjectReference")),
            *(name for name in project.items("PackageReference") if name not in tools),
            *project.items("FrameworkReference"),
            *(["Microsoft.AspNetCore.App"] if is_web else []),
        ],
        optional=tools,
    )


def _split(value: str | None) -> list[str]:
    return [each.strip().replace("\\", "/") for each in (value or "").split(";") if each.strip()]
