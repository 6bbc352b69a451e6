"""The Maven and Gradle caches, and the dependencies that a project's build files declare."""

import os
import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from context_aware.libraries.disk import Disk
from context_aware.libraries.ecosystem import is_path_part, version_order
from context_aware.manifests import gradle, maven
from context_aware.manifests.maven import Artifact, Pom

_GRADLE_FILES = (
    *("build.gradle", "build.gradle.kts"),
    *("gradle.properties", "gradle/dependencies.gradle"),
)
_MOST_PARENTS = 12
_MOST_ARTIFACTS = 1500
_LONGEST_VALUE = 200


Versions = dict[tuple[str, str], str]


class Declared(NamedTuple):
    dependencies: list[Artifact]
    managed: Versions  # these hold for indirect dependencies too


class Repository:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        home = os.path.expanduser("~")
        chosen = self._xml(os.path.join(home, ".m2", "settings.xml")).text("localRepository")
        self._maven = chosen.replace("${user.home}", home) or os.path.join(
            home, ".m2", "repository"
        )
        gradle_home = os.environ.get("GRADLE_USER_HOME") or os.path.join(home, ".gradle")
        self._gradle = os.path.join(gradle_home, "caches", "modules-2", "files-2.1")
        self._reading: set[str] = set()
        self.declared = cache(self._declared)

    def file(self, artifact: Artifact, ending: str) -> str | None:
        group, name, version, _ = artifact
        if not all(map(is_path_part, (group, name, version))):
            return None
        wanted = f"{name}-{version}{ending}"
        in_maven, in_gradle = (os.path.join(each, version) for each in self._folders(artifact))
        if wanted in self._disk.names(in_maven):
            return os.path.join(in_maven, wanted)
        # Gradle keeps each file in a folder that is named for its hash.
        paths = (os.path.join(in_gradle, each, wanted) for each in self._disk.names(in_gradle))
        return next(filter(self._disk.is_file, paths), None)

    def managed_by(self, bill: Artifact) -> Versions:
        path = self.file(bill, ".pom")
        return self.declared(path, False).managed if path and path not in self._reading else {}

    def declared_by_gradle(self, folders: list[str]) -> Declared:
        """`folders` run from a module up to the root, whose files may declare for all."""
        text = self._disk.text
        if locked := gradle.locked(text(folders[0], "gradle.lockfile")):
            return Declared(locked, {each[:2]: each.version for each in locked})
        found = gradle.artifacts("\n".join(text(e, n) for e in folders for n in _GRADLE_FILES))
        for folder in folders:
            catalog = gradle.in_catalog(text(folder, "gradle", "libs.versions.toml"))
            found += [(each.name.endswith("bom"), each) for each in catalog]
        managed: Versions = {}
        for is_bill, each in found:
            managed = (self.managed_by(each) if is_bill else {}) | managed
        return Declared([each for is_bill, each in found if not is_bill], managed)

    def closure(self, declared: Declared, highest_wins: bool) -> list[Artifact]:
        """With indirect dependencies. Maven takes the nearest version, and Gradle the highest."""
        chosen: dict[tuple[str, str], Artifact] = {}
        pending = deque(declared.dependencies)
        while pending and len(chosen) < _MOST_ARTIFACTS:
            artifact = self._pinned(pending.popleft(), declared.managed)
            if (known := chosen.get(artifact[:2])) and not (
                highest_wins
                and not artifact.is_guess
                and version_order(artifact.version) > version_order(known.version)
            ):
                continue
            chosen[artifact[:2]] = artifact
            if path := self.file(artifact, ".pom"):
                for each in self.declared(path, False).dependencies:
                    pending.append(each._replace(version=declared.managed.get(each[:2], each[2])))
        return list(chosen.values())

    def _pinned(self, artifact: Artifact, managed: Versions) -> Artifact:
        """A range, or a version that only the build could compute, becomes the newest one here."""
        version = artifact.version or managed.get(artifact[:2], "")
        if version.startswith("[") and "," not in version:
            version = version.strip("[]")
        if is_path_part(version) and not re.search(r"\+$|^latest|^LATEST|^RELEASE", version):
            return artifact._replace(version=version)
        start = version.removesuffix("+") if version.endswith("+") else ""
        is_safe = all(map(is_path_part, artifact[:2]))
        here = [v for e in self._folders(artifact) if is_safe for v in self._disk.names(e)]
        here = [v for v in here if v.startswith(start)]
        here = [v for v in here if self.file(artifact._replace(version=v), ".jar")]
        return artifact._replace(version=max(here, key=version_order, default=""), is_guess=True)

    def _folders(self, artifact: Artifact) -> tuple[str, str]:
        return (
            os.path.join(self._maven, *artifact.group.split("."), artifact.name),
            os.path.join(self._gradle, artifact.group, artifact.name),
        )

    def _declared(self, path: str, is_own: bool) -> Declared:
        """Of a library's dependencies, only those that its users get too."""
        lineage = list(self._lineage(path, is_own))
        values: dict[str, str] = {}
        for pom in reversed(lineage):
            values |= pom.properties()
        for tag in ("groupId", "artifactId", "version"):
            inherited = values[f"project.parent.{tag}"] = lineage[0].text(f"parent/{tag}")
            values[f"project.{tag}"] = lineage[0].text(tag) or inherited

        managed: Versions = {}
        imported: Versions = {}
        self._reading.add(path)
        for entry in _entries(lineage, "dependencyManagement/"):
            artifact = _artifact(entry, values)
            if entry.text("scope") == "import":
                imported = self.managed_by(artifact) | imported
            else:
                managed.setdefault(artifact[:2], artifact.version)
        self._reading.discard(path)
        managed = imported | managed
        listed = [
            _artifact(entry, values)
            for entry in _entries(lineage, "")
            if is_own
            or (entry.text("scope") in ("", "compile") and entry.text("optional") != "true")
        ]
        return Declared(
            [each._replace(version=each.version or managed.get(each[:2], "")) for each in listed],
            managed,
        )

    def _lineage(self, path: str, is_own: bool) -> Iterator[Pom]:
        pom = self._xml(path)
        for _ in range(_MOST_PARENTS):
            yield pom
            if not pom.find("parent"):
                return
            wanted = pom.find("parent")[0].artifact()
            path = os.path.join(os.path.dirname(path), pom.text("parent/relativePath") or "..")
            path = os.path.normpath(path if path.endswith(".xml") else f"{path}/pom.xml")
            if not is_own or (pom := self._xml(path)).text("artifactId") != wanted.name:
                pom, is_own = self._xml(self.file(wanted, ".pom") or ""), False

    def _xml(self, path: str) -> Pom:
        return maven.parse(self._disk.read(path) or b"")


def _entries(lineage: list[Pom], inside: str) -> list[Pom]:
    return [each for pom in lineage for each in pom.find(inside + "dependencies/dependency")]


def _artifact(entry: Pom, values: dict[str, str]) -> Artifact:
    def expanded(text: str) -> str:
        for _ in range(_MOST_PARENTS):
            text = re.sub(r"\$\{(.+?)\}", lambda m: values.get(m[1], m[0]), text[:_LONGEST_VALUE])
            if "$" not in text:
                break
        return text

    group, name, version, _ = entry.artifact()
    return Artifact(expanded(group), expanded(name), expanded(version))
