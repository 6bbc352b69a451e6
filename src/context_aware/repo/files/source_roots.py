"""Tells the folders that say what a file is for from those that are only its package.

`samples` is a folder of examples at the top of a project, and a subject below `src/main/java`.
Only the file's own path and text are used, so that an edit of a manifest costs one file.
"""

import re
from typing import NamedTuple


class Place(NamedTuple):
    folders: list[str]  # those whose names count, in lower case
    is_test: bool | None = None  # if a source root says so, whatever the file's name


# Maven's and Gradle's source sets.
_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+)/(?:java|kotlin|scala|groovy|resources/templates)/")
_is_test_set = re.compile(r"^test|Test|^it$").search
# Rails, Laravel and Swift packages keep their tests elsewhere.
_PRODUCT_ROOT = re.compile(
    r"(?:^|/)(?:app/(?:models|controllers|views|jobs|mailers|helpers|services)/(?=.*\.e?rb$)"
    r"|app/(?=[A-Z].*\.php$)|config/environments/|Sources/(?=.*\.swift$))"
)
# Below these, a folder may be a page or a subject, though tests may lie beside the source.
_PAGES_ROOT = re.compile(r"(?:^|/)(?:app|pages|routes|templates|views|controllers)/")
_INNER_ROOT = re.compile(r"(?:^|/)(?:src/[^/]+|internal)/")
_SUBJECTS = ("samples", "docs", "doc")
_SUBJECTS_OF_PAGES = (*_SUBJECTS, "examples", "demos", "benchmarks")
_DJANGO_MODULES = ("models.py", "views.py", "urls.py", "admin.py", "apps.py", "forms.py")
_DECLARED_PACKAGE = re.compile(r"(?m)^(?:package|namespace) +([\w.\\]+)")
_is_test_project = re.compile(r".\.\w*Tests?$|[a-z]\w*Tests$|^tests[_-]\w+$|^\w+[_-]tests$").search


def place_of(path: str, text: str) -> Place:
    if found := _SOURCE_SET.search(path):
        return Place(_folders(path[: found.start()] + "/"), bool(_is_test_set(found[1])))
    if found := _PRODUCT_ROOT.search(path):
        return Place(_folders(path[: found.start()] + "/"), False)
    *written, name = path.split("/")
    folders = ["tests" if _is_test_project(each) else each.lower() for each in written]
    for root, subjects in ((_PAGES_ROOT, _SUBJECTS_OF_PAGES), (_INNER_ROOT, _SUBJECTS)):
        if any(each in subjects for each in folders) and (found := root.search(path)):
            depth = found[0].count("/") + path.count("/", 0, found.start())
            folders[depth:] = ["" if each in subjects else each for each in folders[depth:]]
    if any(each in _SUBJECTS for each in folders):
        packages = _declared_folders(written, text) or (name in _DJANGO_MODULES)
        for at in range(len(folders) - packages, len(folders)):
            folders[at] = "" if folders[at] in _SUBJECTS else folders[at]
    return Place(folders)


def _folders(path: str) -> list[str]:
    return ["tests" if _is_test_project(each) else each.lower() for each in path.split("/")[:-1]]


def _declared_folders(folders: list[str], text: str) -> int:
    """How many of the last folders the file's package spells, after a start of its own."""
    found = _DECLARED_PACKAGE.search(text, 0, 5000)
    parts = re.split(r"[.\\]", found[1])[1:] if found else []
    pairs = zip(reversed(folders), reversed(parts), strict=False)
    return next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(folders), len(parts)))
