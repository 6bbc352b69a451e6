"""Routes that follow from a file's path: Next.js, Nuxt and SvelteKit."""

import re
from collections.abc import Iterator

from context_aware.languages.frameworks.rules import Fact
from context_aware.languages.frameworks.syntax import File
from context_aware.model.facts import DEFAULT_EXPORT, EXPORTED
from context_aware.model.routing import ANY_METHOD, METHODS, Route

_BY_EXPORT = ""  # each exported function named for a method is a handler
# The package, the files, with the URL as the first group, and the method that they answer.
_CONVENTIONS = (
    ("next", r"app((?:/.+)?)/route\.[jt]sx?", _BY_EXPORT),
    ("next", r"app((?:/.+)?)/page\.[jt]sx?", "GET"),
    ("next", r"pages(/api/.+)\.[jt]sx?", ANY_METHOD),
    ("next", r"pages(/(?!_|api/).+)\.[jt]sx?", "GET"),
    ("nuxt", r"pages(/.+)\.vue", "GET"),
    ("nuxt", r"server(?:/routes|(?=/api/))(/.+)\.[jt]s", ANY_METHOD),
    ("@sveltejs/kit", r"routes((?:/.+)?)/\+server\.[jt]s", _BY_EXPORT),
    ("@sveltejs/kit", r"routes((?:/.+)?)/\+page\.svelte", "GET"),
)
_PATTERNS = [(name, re.compile(f"(?:^|/){files}$"), method) for name, files, method in _CONVENTIONS]
_NO_PART_OF_THE_URL = re.compile(r"/(?:\([^/]*\)|@[^/]*|index$)(?=/|$)")


def _by_path(file: File) -> Iterator[Fact]:
    for package, pattern, method in _PATTERNS:
        if not (found := pattern.search(file.path)):
            continue
        path, _, suffix = found[1].rpartition(".")
        path, method = (path, suffix.upper()) if suffix.upper() in METHODS else (found[1], method)
        path = _NO_PART_OF_THE_URL.sub("", path)
        if package == "nuxt":
            path = re.sub(r"/_(\w+)", r"/[\1]", path)  # as Nuxt 2 writes a parameter
        lines = {each.alias.removeprefix(EXPORTED): each.line for each in file.outline.imports}
        lines |= {each.name: each.name_line for each in file.outline.symbols}
        if method == _BY_EXPORT:
            for name in filter(lines.__contains__, METHODS):
                yield Route(0, lines[name], path, name, "", (name,), dependency=package)
        else:
            names = _default_export(file) if package == "next" else ()
            line = lines.get(DEFAULT_EXPORT, 1) if names else 1
            yield Route(len(file.source), line, path, method, "", names, dependency=package)


def _default_export(file: File) -> tuple[str, ...]:
    exports = (each for each in file.outline.imports if each.alias == EXPORTED + DEFAULT_EXPORT)
    return (*(each.member for each in exports if each.member and not each.module), DEFAULT_EXPORT)


RULES = [_by_path]
