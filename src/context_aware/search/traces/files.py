"""The project's files that a frame may be in, judged by its path alone."""

import posixpath
import re
from enum import IntEnum
from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Role
from context_aware.repo.git.clones import prefix_of
from context_aware.search.traces.frames import CONSTRUCTOR, Frame
from context_aware.search.traces.installed import installed_part, published_path, without_version
from context_aware.text.terms import name_key

# Every project has these, so sharing one says nothing.
_COMMON_FOLDERS = frozenset(
    {"src", "lib", "app", "test", "tests", "testing", "include", "bin", "docs", "utils", "scripts"}
)
_GO_PROGRAMS = ("main", "command-line-arguments")
# For the formats in which a frame may have no file.
_COMPILED_FROM = {
    "dotnet": (".cs",),
    "php": (".php",),
    "rust": (".rs",),
    "native": (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".rs"),
}
_MOST_NAMESAKES = 500


class Fit(IntEnum):
    """How well a file's path matches the printed one."""

    OTHER_MODULE = 0  # the file is in a Python package of another name
    WEAK = 1  # the paths end alike, and then differ
    LIKELY = 2  # one path is the end of the other, but it is short or common
    SURE = 3


class Candidate(NamedTuple):
    path: str
    fit: Fit
    shared: int = 0  # parts at the end of both paths


def candidates_for(graph: Graph, format: str, frame: Frame) -> tuple[list[Candidate], bool]:
    """The candidates, and whether the frame is a library's if none of them is accepted."""
    if frame.is_runtime:
        return [], True
    if not frame.path:
        suffixes = _COMPILED_FROM.get(format, ())
        return [each for each in _by_name(graph, frame) if each.path.endswith(suffixes)], False
    name = posixpath.basename(frame.path)
    paths = [path for path in graph.tree.files_named(name) if graph.snapshot.entry(path).has_text]
    if frame.package is not None and not name.endswith((".go", ".s")):
        return _in_jvm_package(graph, frame), not graph.tree.has_package(frame.package)
    if frame.package and frame.package not in _GO_PROGRAMS:
        found, is_library = _in_go_package(graph, frame, paths)
        # An inlined closure takes the package of the function that it was inlined into.
        if found or is_library or not frame.is_closure:
            return found, is_library
    if (installed := installed_part(frame.path)) is not None:
        return _installed(graph, installed, paths), not _has_package_of(graph, installed)
    return [_by_ending(graph, frame.path, path) for path in paths], False


def _by_ending(graph: Graph, printed: str, path: str) -> Candidate:
    theirs = [part for part in printed.split("/") if part.strip(".")]
    ours = path.split("/")
    shared = 0
    while shared < min(len(theirs), len(ours)) and theirs[-1 - shared] == ours[-1 - shared]:
        shared += 1
    is_relative = not printed.startswith(("/", "~")) and ":" not in printed
    # A clone's folder may have another name where the program ran.
    own = graph.tree.path_inside(path).count("/") + 1
    is_whole = shared >= own or (shared == len(theirs) and (is_relative or shared > 2))
    if path.endswith(".py") and shared == 1 < own:  # a script, such as anyone's `manage.py`
        is_whole = False
    if not is_whole and path.endswith(".py"):
        if shared <= (published_path(graph.tree, path) or path).count("/"):
            return Candidate(path, Fit.OTHER_MODULE, shared)
        is_whole = shared > 1
    is_distinctive = not _COMMON_FOLDERS.issuperset(ours[-shared:-1])
    if is_whole:
        return Candidate(path, Fit.SURE if is_distinctive else Fit.LIKELY, shared)
    return Candidate(path, Fit.LIKELY if is_distinctive else Fit.WEAK, shared)


def _installed(graph: Graph, installed: str, paths: list[str]) -> list[Candidate]:
    found = []
    for path in paths:
        if graph.snapshot.roles[path] in (Role.VENDORED, Role.EXAMPLE, Role.DOCS):
            continue
        published = published_path(graph.tree, path)
        if "/" not in installed:  # any project may have a lone module of a library's name
            if graph.tree.path_inside(path).removeprefix("src/") == installed:
                found.append(Candidate(path, Fit.OTHER_MODULE))
        elif published == installed:
            found.append(Candidate(path, Fit.SURE, -path.count("/")))
        elif f"/{path}".endswith(f"/{installed}") and len(published or "") < len(installed):
            found.append(Candidate(path, Fit.LIKELY))  # a namespace package, or a header
    return found


def _has_package_of(graph: Graph, installed: str) -> bool:
    """A file that was removed from the project's own package is not a library's."""
    top = installed.partition("/")[0] + "/__init__.py"
    bases = (each + folder for each in _tops(graph) for folder in ("", "src/", "lib/"))
    return any(graph.tree.has_file(base + top) for base in bases)


def _tops(graph: Graph) -> set[str]:
    return {"", *map(prefix_of, graph.tree.clones)}


def _in_jvm_package(graph: Graph, frame: Frame) -> list[Candidate]:
    name = posixpath.basename(frame.path)
    paths = graph.tree.files_named(name) if "." in name else graph.tree.files_with_stem(name)
    found = []
    for path in paths:
        if path.endswith((".java", ".kt", ".kts", ".scala", ".groovy")):
            is_parsed = graph.snapshot.entry(path).language
            is_in_folder = f"/{posixpath.dirname(path)}".endswith(
                f"/{frame.path}".rpartition("/")[0]
            )
            if graph.snapshot.outline(path).package == frame.package if is_parsed else is_in_folder:
                found.append(Candidate(path, Fit.SURE if frame.package else Fit.LIKELY))
    return found


def _in_go_package(graph: Graph, frame: Frame, paths: list[str]) -> tuple[list[Candidate], bool]:
    package = (frame.package or "").removesuffix("_test")
    wanted = without_version(f"{package}/{posixpath.basename(frame.path)}")
    found = []
    for path in paths:
        published = published_path(graph.tree, path)
        if graph.snapshot.roles[path] is Role.VENDORED:
            continue
        if published == wanted:
            found.append(Candidate(path, Fit.SURE))
        elif published is None and f"/{wanted}".endswith(f"/{path}"):  # from before modules
            found.append(Candidate(path, Fit.LIKELY, path.count("/")))
    modules = filter(None, (published_path(graph.tree, top + "_.go") for top in _tops(graph)))
    return found, not any(wanted.startswith(each.removesuffix("_.go")) for each in modules)


def _by_name(graph: Graph, frame: Frame) -> list[Candidate]:
    """For a frame with no path. Each part of its name must be in the path, package or symbol."""
    parts = frame.name.removesuffix(f".{CONSTRUCTOR}").split(".")
    if len(parts) < 2:
        return []
    found = {}
    for each in graph.snapshot.named_any([name_key(parts[-1])], _MOST_NAMESAKES):
        path = each.ref.path
        published = (published_path(graph.tree, path) or path).replace("-", "_")
        known = f"{published} {graph.snapshot.outline(path).package} {each.name}"
        if set(re.findall(r"\w+", known)).issuperset(parts):
            found[path] = Candidate(path, Fit.LIKELY)
    return list(found.values())
