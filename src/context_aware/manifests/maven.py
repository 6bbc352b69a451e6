"""pom.xml."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from context_aware.manifests.manifest import SYNTAX_ERRORS, Manifest


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    is_guess: bool = False  # of the version


class Pom(NamedTuple):
    """A POM, or one of its elements. Paths such as `parent/version` match in any namespace."""

    element: Element

    def find(self, path: str) -> list["Pom"]:
        return list(map(Pom, self.element.iterfind(path, {"": "*"})))

    def texts(self, path: str) -> list[str]:
        return [(each.element.text or "").strip() for each in self.find(path)]

    def text(self, path: str) -> str:
        return next(iter(self.texts(path)), "")

    def artifact(self) -> Artifact:
        return Artifact(self.text("groupId"), self.text("artifactId"), self.text("version"))

    def properties(self) -> dict[str, str]:
        found = (each.element for each in self.find("properties/*"))
        return {each.tag.rpartition("}")[2]: (each.text or "").strip() for each in found}


def parse(content: bytes) -> Pom:
    """Empty if it is not XML."""
    try:
        return Pom(fromstring(content))
    except (*SYNTAX_ERRORS, LookupError):
        return Pom(Element("project"))


def summary(text: str) -> Manifest:
    pom = Pom(fromstring(text))
    needed: list[str] = []
    optional: list[str] = []
    for each in pom.find("dependencies/dependency"):
        is_optional = each.text("scope") == "test" or each.text("optional") == "true"
        (optional if is_optional else needed).append(":".join(filter(None, each.artifact()[:2])))
    return Manifest(
        name=pom.text("artifactId"),
        about=pom.text("description") or pom.text("name"),
        entry_points=pom.texts(".//mainClass") + pom.texts("properties/start-class"),
        dependencies=needed,
        optional=optional,
        modules=pom.texts("modules/module"),
    )
