"""What a folder says about itself: its README, its own documentation and where it starts."""

import html
import posixpath
import re
from collections.abc import Collection
from itertools import zip_longest

from context_aware.commands.map.folders import Node
from context_aware.commands.map.links import Links
from context_aware.graph.dependencies import Graph
from context_aware.languages.frameworks import catalog
from context_aware.manifests import is_manifest, read_manifest
from context_aware.model.facts import Role, stem_of
from context_aware.text.terms import name_key

# The files whose documentation is that of their folder.
_FRONT_FILES = ("__init__", "doc", "lib", "mod", "index", "package-info")
_PROGRAM_FILES = ("main", "__main__", "app", "application", "cli", "program")
_PROGRAM_FOLDERS = {"bin", "cli", "cmd"}
_FRONT_SCRIPT = re.compile(r"((?:.*?/)??)(?:src/)?(?:main|index)\.[jt]sx?")
_is_tooling = re.compile(r"^(?:\.[^/]+|dev|fuzz|tools)/|(?:^|/)scripts/").search
_README_SUFFIXES = (".md", ".rst", ".markdown", ".adoc", ".txt", "")
_README_CHARACTERS = 20_000
_LEAST_WORDS = 3

_NOT_PROSE = re.compile(
    r"(?s:<!--.*?-->)|(?ms:^(```|~~~).*?^\1)|(?s:<h\d.*?</h\d>)"  # comments, code, headings
    r"|(?m:^#.*|^.*\n[-=~*^]{3,}[ \t]*$|^[-=~*^]{3,}[ \t]*$)"
    r"|(?m:^\.\. .*(?:\n[ \t]+.*)*|^\[[^\]\n]*\]: .*)"  # directives, the targets of links
    r"|!\[[^\]\n]*\](?:\([^)\n]*\)|\[[^\]\n]*\])|</?[a-zA-Z][^<>]*>"  # pictures, tags
)
_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^)\n]*\)|\[[^\]\n]*\])")
_leads_to_a_link = re.compile(r"[^.\[]{0,60}:\s*\[[^\]]*\]\S*").fullmatch
_is_a_description = re.compile(
    r"(?i)(?![@\\]|author\b|copyright|\(c\)|spdx-|licen[sc]ed|created by)\S"
).match


def readme_of(folder: Node) -> str | None:
    texts = {
        name.lower(): each.path
        for name, each in folder.inside.items()
        if each.entry and each.entry.has_text
    }
    return next(filter(None, (texts.get(f"readme{suffix}") for suffix in _README_SUFFIXES)), None)


def introduction(readme: str) -> str:
    """The first paragraph of prose."""
    for paragraph in re.split(r"\n\s*\n", _NOT_PROSE.sub("", readme[:_README_CHARACTERS])):
        paragraph = html.unescape(paragraph)
        text = " ".join(_LINK.sub(r"\1", paragraph).replace("**", "").split()).lstrip("-* ")
        own_words = re.findall(r"[^\W\d]+", _LINK.sub("", paragraph))
        is_sentence = len(text.split()) >= _LEAST_WORDS or text.endswith((".", "。"))
        # A row of links, or a few words that lead to one.
        is_links = not own_words or text.count("|") > 1 or bool(_leads_to_a_link(paragraph.strip()))
        if is_sentence and not is_links and not text.startswith(("|", ">")) and text[-1:] != ":":
            return text
    return ""


def file_summary(graph: Graph, file: Node) -> str:
    """Its own documentation, or that of the type that it is named for."""
    outline = graph.snapshot.outline(file.path)
    stem = stem_of(file.path)
    docs = (outline.doc, *(each.doc for each in outline.symbols if each.name == stem))
    return next(filter(_is_a_description, docs), "")


def folder_summary(graph: Graph, folder: Node) -> str:
    files = {name: each.entry for name, each in folder.inside.items() if each.entry}
    for entry in files.values():
        if is_manifest(entry.path) and (
            about := read_manifest(entry.path, graph.tree.text(entry.path)).about
        ):
            return about
    fronts = (*_FRONT_FILES, posixpath.basename(folder.path))
    docs = (
        graph.snapshot.outline(entry.path).doc
        for name, entry in files.items()
        if entry.language and name.partition(".")[0] in fronts
    )
    return next(filter(_is_a_description, docs), "")


def entry_points(graph: Graph, folder: Node, links: Links) -> list[str]:
    """The source files that a program may start in, the likeliest first."""
    sources = {entry.path for entry in folder.source_files}
    mains = {
        each.ref.path: each.name
        for each in graph.snapshot.named(name_key("main"))
        if each.kind == "function" and each.name.rpartition(".")[2] in ("main", "Main")
        if each.ref.path in sources and not graph.snapshot.symbol(each.ref).is_local
    }
    files = {entry.path for entry in folder.files if entry.role in (Role.SOURCE, Role.DATA)}
    found = {*mains, *(path for path in files if _is_started(graph, path, files))}
    found = {path for path in found if not _is_tooling(path)} or found
    # In a file that others use, a `main` is seldom the program's start.
    libraries = {ref.path for used in links.used.values() for ref in used}

    def order(path: str) -> tuple[bool, bool, float, int, str]:
        is_named_so = stem_of(path).lower() in _PROGRAM_FILES
        is_named_so |= not _PROGRAM_FOLDERS.isdisjoint(path.split("/"))
        part = folder.inside[path[len(folder.path) :].lstrip("/").partition("/")[0]]
        is_named_so |= bool(catalog.is_started(path))
        return not is_named_so, path in libraries, -part.worth, path.count("/"), path

    # Each clone's likeliest, before any clone's second.
    by_clone = graph.tree.by_clone(sorted(found, key=order))
    paths = [path for turn in zip_longest(*by_clone.values()) for path in turn if path]
    return [f"{path}:{mains[path]}" if "." in mains.get(path, "") else path for path in paths]


def _is_started(graph: Graph, path: str, files: Collection[str]) -> bool:
    """By its name, its mark or its place beside a page, though it has no `main`."""
    if catalog.is_started(path) or path.rpartition("/")[2].startswith("__main__."):
        return True
    if path.endswith((".js", ".jsx", ".ts", ".tsx")) and (script := _FRONT_SCRIPT.fullmatch(path)):
        return f"{script[1]}index.html" in files
    if path.endswith(("App.swift", "AppDelegate.swift")):
        symbols = graph.snapshot.outline(path).symbols
        return any(mark in catalog.START_DECORATORS for each in symbols for mark in each.decorators)
    return False
