"""Decides which map a request asks for."""

import os
from collections.abc import Sequence

from context_aware.commands.retrieve import retrieve
from context_aware.errors import IdError, UsageError
from context_aware.model.notices import Call
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.reply.replies import Reply
from context_aware.repo.files.listing import WHOLE_ROOT
from context_aware.repo.files.root import relative_path
from context_aware.search.ids.lookup import Lookup
from context_aware.text.quoting import brief


def map_of(
    codebase: Codebase, typed_path: str | None, focus: Sequence[str], output: Output
) -> Reply:
    path = WHOLE_ROOT if typed_path is None else _indexed_path(codebase, typed_path)
    if focus:
        from context_aware.commands.map.focus import around_focus

        return around_focus(codebase, focus, path, output)
    if path in codebase.snapshot.roles:
        return retrieve(codebase, [f"file:{path}"], "skeleton", output)
    from context_aware.commands.map.top_down import top_down

    return top_down(codebase, "" if path == WHOLE_ROOT else path, output)


def routes_of(codebase: Codebase, typed: str | None, output: Output) -> Reply:
    """What starts with a slash and is no path below the root is the start of a URL."""
    from context_aware.commands.map.routes import list_routes

    if typed and typed.startswith("/") and relative_path(codebase.root, typed) is None:
        return list_routes(codebase, "", typed, output)
    path = WHOLE_ROOT if typed is None else _indexed_path(codebase, typed)
    return list_routes(codebase, "" if path == WHOLE_ROOT else path, "", output)


def _folders_like(codebase: Codebase, path: str) -> list[str]:
    """Those of its name; or else of nearly that name, unless there is such a path or file."""
    from difflib import get_close_matches

    tree, name = codebase.graph.tree, path.rpartition("/")[2]
    if found := tree.folders_named(name):
        return found
    if os.path.lexists(os.path.join(codebase.root, path)) or tree.files_named(name):
        return []
    names = get_close_matches(name, tree.folder_names(), cutoff=0.8)
    return [folder for each in names for folder in tree.folders_named(each)]


def _indexed_path(codebase: Codebase, typed: str) -> str:
    """A folder or a file, also by its id."""
    if "\0" in typed:
        raise UsageError(f"{brief(typed, 60)} is not a path; give a folder or a file")
    written = typed.removeprefix("file:")
    tree = codebase.graph.tree
    path = relative_path(codebase.root, written.replace("\\", "/"))
    if path is not None and (path == WHOLE_ROOT or tree.has_folder(path)):
        return path
    if path and not tree.has_file(path) and (nearest := _folders_like(codebase, path)):
        listed = ", ".join(sorted(nearest, key=lambda each: not each.endswith(path))[:4])
        raise IdError(f"there is no indexed folder {brief(typed)}; nearest: {listed}", nearest)
    # The look-up knows why a path is not indexed.
    (ref, lines), *_ = Lookup(codebase.root, codebase.snapshot, suggests=False).find(typed)
    if lines or not ref.is_file:
        raise IdError((f"{brief(typed)} is not a path; try ", Call("map", focus=typed)))
    return ref.path
