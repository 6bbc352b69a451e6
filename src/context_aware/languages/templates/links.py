"""A link to a template is an import of its name, and a call of that import.

orders/list    below a folder of templates, with or without its suffixes
./row          beside the file that names it
*/app.js       the end of any path
a|b            the first of these that exists
a?             a guess, even if only one file fits
"""

import posixpath
import re
from collections.abc import Callable, Iterator

from context_aware.model.facts import TEMPLATE, Import, Use, stem_of, unspellable

_ROOT = re.compile(r"(?i)/(?:\w*templates?|views?|jinja2|tm?pl|pages|_includes|_layouts|jsp)/")
_NO_TEMPLATES = (".py", ".go", ".java", ".kt", ".cs", ".rb", ".js", ".ts", ".css", ".md")
_MOST_FILES = 3
is_file_name = re.compile(r"[\w./@+~*|-]{1,200}\??").fullmatch


def link(name: str, offset: int, line: int) -> Iterator[Import | Use]:
    """Nothing for a name that is computed."""
    if is_file_name(name):
        alias = unspellable(name)
        yield Import(alias, TEMPLATE + name, line=line)
        yield Use(f"{alias}.()", offset, line)


def find(name: str, user: str, with_stem: Callable[[str], list[str]]) -> tuple[list[str], bool]:
    """The files that a link may mean, and whether it is certain."""
    for each in name.removesuffix("?").split("|"):
        paths = [path for path in with_stem(stem_of(each)) if path != user]
        found, is_certain = _fitting(each, user, paths)
        if found:
            shared = [len(posixpath.commonprefix([p.split("/"), user.split("/")])) for p in found]
            most = max(shared)
            nearest = [path for path, count in zip(found, shared, strict=True) if count == most]
            is_certain = is_certain and len(found) == 1 and not name.endswith("?")
            return nearest if len(nearest) <= _MOST_FILES else [], is_certain
    return [], False


def _fitting(name: str, user: str, paths: list[str]) -> tuple[list[str], bool]:
    is_relative = name.startswith(("./", "../"))
    wanted = posixpath.join(posixpath.dirname(user), name) if is_relative else name
    wanted = "/" + posixpath.normpath(wanted).lstrip("*/")
    folders = {}  # of each file that fits, the part of its path that the name leaves out
    for path in paths:
        folder, found, suffixes = f"/{path}".rpartition(wanted)
        has_suffixes = suffixes.startswith(".") and "/" not in suffixes
        if found and (not suffixes or (has_suffixes and not path.endswith(_NO_TEMPLATES))):
            folders[path] = folder + "/"
    if is_relative:
        return [path for path, folder in folders.items() if folder == "/"], True
    if name.startswith("*"):
        return list(folders), False
    if _ROOT.search(wanted) and (whole := [p for p, folder in folders.items() if folder == "/"]):
        return whole, True
    direct = [p for p, folder in folders.items() if _ROOT.fullmatch(folder, _last_slash(folder))]
    return direct or [
        p for p, folder in folders.items() if _ROOT.search(folder + wanted[1:])
    ], bool(direct)


def _last_slash(folder: str) -> int:
    return max(folder.rfind("/", 0, -1), 0)
