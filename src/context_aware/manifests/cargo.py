"""Cargo.toml and Cargo.lock."""

from typing import Any

from msgspec import Struct, field

from context_aware.manifests.manifest import Manifest, read_toml, toml_or_empty

# A dependency is a version or a table. For a field of the package, a table means "inherited".
_TextOrTable = str | dict[str, Any]


class _Package(Struct):
    name: str = ""
    version: _TextOrTable = ""
    description: _TextOrTable = ""


class _Target(Struct):
    name: str = ""
    path: str = ""


class _Dependencies(Struct, rename="kebab"):
    dependencies: dict[str, _TextOrTable] = {}
    dev_dependencies: dict[str, _TextOrTable] = {}
    build_dependencies: dict[str, _TextOrTable] = {}


class _Workspace(_Dependencies):
    members: list[str] = []


class CargoToml(_Dependencies):
    package: _Package = field(default_factory=_Package)
    workspace: _Workspace = field(default_factory=_Workspace)
    lib: _Target = field(default_factory=_Target)
    bin: list[_Target] = []
    test: list[_Target] = []
    target: dict[str, _Dependencies] = {}  # by platform

    @property
    def library_root(self) -> str:
        return self.lib.path or "src/lib.rs"

    def declared(self, shared: dict[str, _TextOrTable]) -> dict[str, dict[str, Any]]:
        """Each dependency's table over the workspace's, by the name that code uses for it."""
        return {
            crate_name(name): _table(shared.get(name)) | _table(value)
            for each in (self, *self.target.values())
            for section in (each.dependencies, each.dev_dependencies, each.build_dependencies)
            for name, value in section.items()
        }


class Locked(Struct):
    name: str
    version: str
    source: str = ""  # empty for a folder of the user's own
    dependencies: list[str] = []  # a name, and a version if the name has several


class _Lock(Struct):
    package: list[Locked] = []


def parse(text: str) -> CargoToml:
    return toml_or_empty(text, CargoToml)


def parse_lock(text: str) -> list[Locked]:
    return toml_or_empty(text, _Lock).package


def summary(text: str) -> Manifest:
    found = read_toml(text, CargoToml)
    about = found.package.description
    tables = [found, *found.target.values(), found.workspace]
    return Manifest(
        name=found.package.name,
        about=about if isinstance(about, str) else "",
        entry_points=[" = ".join(filter(None, (each.name, each.path))) for each in found.bin],
        dependencies=[name for each in tables for name in each.dependencies],
        optional=[name for e in tables for name in (*e.dev_dependencies, *e.build_dependencies)],
        modules=found.workspace.members,
    )


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def _table(value: _TextOrTable | None) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
