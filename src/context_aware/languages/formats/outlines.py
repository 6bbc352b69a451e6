"""Which reader outlines a schema, a script, a stylesheet or a file of settings."""

import posixpath
import re
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from context_aware.model.facts import Outline

if TYPE_CHECKING:
    from context_aware.languages.formats.parts import Part


class Format(NamedTuple):
    reader: str  # a module of this package, and its function
    names: str  # suffixes, and whole names in lower case
    comment_marks: tuple[str, ...]
    # A task that has one of these words and the name of a definition asks for such a file.
    # Without any, the parts are mere keys: there are fewer, and their names count for less.
    words: str = ""


_SLASHES = ("//", "/*", "* ", "*/")
_FORMATS = (
    Format(
        "sql.sql",
        ".sql .psql .pgsql .ddl",
        ("--",),
        "table column view trigger procedure schema migration",
    ),
    Format("blocks.protobuf", ".proto", _SLASHES, "message field rpc enum proto protobuf grpc api"),
    Format(
        "blocks.graphql",
        ".graphql .graphqls .gql",
        ("#", '"'),
        "type field query mutation fragment schema graphql api",
    ),
    Format(
        "blocks.prisma", ".prisma", ("//",), "model field column table enum relation schema prisma"
    ),
    Format(
        "blocks.terraform",
        ".tf .tofu .hcl",
        ("#", "//"),
        "resource variable output module terraform",
    ),
    Format("scripts.shell", ".sh .bash .zsh .ksh", ("#",), "script shell bash"),
    Format("scripts.makefile", ".mk makefile gnumakefile", ("#",), "make target"),
    Format(
        "scripts.dockerfile", ".dockerfile dockerfile containerfile", ("#",), "stage image docker"
    ),
    Format("blocks.stylesheet", ".css .scss .less .pcss", ("//", "/*")),
    Format("keys.yaml", ".yaml .yml", ("#",)),
    Format("keys.toml", ".toml .ini .cfg", ("#",)),
    Format("keys.json", ".json .jsonc .json5 .arb", ("//",)),
    Format("keys.properties", ".properties", ("#",)),
    Format("keys.xml", ".xml .resx .xsd .csproj .props .targets", ("<!--",)),
)
_BY_NAME = {name: each for each in _FORMATS for name in each.names.split()}
_SHELL = r"#!.*\b(?:ba|da|z|k|a)?sh\b"

# A larger file is a dump or a data set, and is only searched as text.
_LARGEST_KEYS, _LARGEST_DEFINITIONS = 200_000, 1_000_000
_MOST_KEYS, _MOST_DEFINITIONS = 1000, 5000


def format_of(path: str, text: str = "") -> Format | None:
    name = posixpath.basename(path).lower()
    stem, suffix = posixpath.splitext(name)
    if not suffix and re.match(_SHELL, text[:200]):
        suffix = ".sh"
    is_variant = suffix not in (".md", ".txt", ".rst", ".dockerignore") and "." not in stem
    return _BY_NAME.get(suffix) or (_BY_NAME.get(stem) if is_variant else None)  # `Dockerfile.dev`


def read_parts(reader: str, text: str) -> "list[Part]":
    module, _, function = reader.partition(".")
    parts: list[Part] = getattr(import_module(f"{__package__}.{module}"), function)(text)
    return parts


def outline_of(kind: Format, text: str) -> Outline:
    from context_aware.languages.formats.parts import Lines, symbols_of, within  # only to index

    if len(text) > (_LARGEST_DEFINITIONS if kind.words else _LARGEST_KEYS):
        return Outline(doc="too large to outline")
    most = _MOST_DEFINITIONS if kind.words else _MOST_KEYS
    parts, remark = within(read_parts(kind.reader, text), most)
    return Outline(symbols_of(parts, Lines(text), kind.comment_marks, bool(kind.words)), doc=remark)
