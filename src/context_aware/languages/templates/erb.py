"""ERB: Ruby inside markup. In Rails, a view has its controller's methods and the helpers'."""

import posixpath
import re
from collections.abc import Iterator

from context_aware.languages.core.language import Extraction, Tree
from context_aware.languages.ruby.language import Ruby
from context_aware.languages.ruby.rails import constant
from context_aware.model.facts import INSTANCE, UNKNOWN, WHOLE_FILE

_TAG = rb"(?s)<%(?!%)([=#-]*+)((?:(?!-?%>|<%).)*+)-?%>"
_TRAILING_COMMENT = rb"""(?:^|\s)#(?!\{)[^\n"']*+\Z"""


class Erb(Ruby):
    name = "erb"
    family = "ruby"
    is_template = True
    has_untyped_names = True

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_ruby", "language"

    def queries(self, path: str) -> tuple[str, ...]:
        return ("ruby/ruby",)

    def read(self, path: str, text: str) -> Extraction:
        from context_aware.languages.core.extractor import extract_code
        from context_aware.languages.templates.facts import TemplateFacts
        from context_aware.languages.templates.markup import blank, in_place

        source = text.encode()
        found = list(re.finditer(_TAG, source))
        pieces = [
            (tag.start(2), re.sub(_TRAILING_COMMENT, lambda end: blank(end[0]), tag[2]) + b";")
            for tag in found
            if b"#" not in tag[1]
        ]
        code = extract_code(self, path, in_place(source, pieces).decode())
        facts = TemplateFacts(source, code)
        facts.bind("self", WHOLE_FILE, *([each, INSTANCE] for each in _classes(path)), [UNKNOWN])
        facts.add_scripts(path, [(tag.span(), b"=" in tag[1]) for tag in found])
        return facts.finish()

    def auto_imports(self, name: str, user: str, tree: Tree) -> Iterator[tuple[str, str]]:
        root, app, _ = f"/{user}".rpartition("/app/")
        if app:
            yield from tree.remember(_helpers, f"{root}/app/helpers"[1:]).get(name, ())


def _classes(path: str) -> list[str]:
    """Whose methods a template calls by their bare names: its component's or its controller's."""
    found = re.search(r"(?:^|/)app/(views|components)/([\w/]+)", path)
    if not found:
        return []
    if found[1] == "components":
        return [constant(found[2])]
    own = constant(posixpath.dirname(found[2]) or "application")
    return [own] if own.endswith("Mailer") else [f"{own}Controller", "ApplicationController"]


def _helpers(tree: Tree, folder: str) -> dict[str, list[tuple[str, str]]]:
    """By each method's name, its file and its qualified name."""
    found: dict[str, list[tuple[str, str]]] = {}
    for path in tree.files_under(folder):
        text = tree.text(path)
        modules = ".".join(re.findall(r"(?m)^ *module +([\w:]+)", text)).replace("::", ".")
        for name in re.findall(r"(?m)^[ \t]*def +(\w+[?!]?)", text) if modules else ():
            found.setdefault(name, []).append((path, f"{modules}.{name}"))
    return found
