"""HTML, and the templates whose code is in a small language of their own."""

import re
from importlib import import_module

from context_aware.languages.core.language import Extraction, Language, words

_HTML = (".html", ".htm")


class Template(Language):
    """What all have in common that are rendered with values of unknown types."""

    is_template = True
    has_untyped_names = True
    has_global_names = True

    def read(self, path: str, text: str) -> Extraction:
        # Only workers pay for compiling its patterns.
        facts: Extraction = import_module(f"{__package__}.{self.name}").read(path, text.encode())
        return facts


class _OwnSyntax(Template):
    comment_mark = ""
    doc_format = "/** {} */"  # only its scripts have documentation
    self_names = super_names = ()
    constructor_format = ""
    has_bare_calls = True
    exports_its_imports = False


class Jinja(_OwnSyntax):
    """Also Django's templates."""

    name = "jinja"
    family = "python"
    library_methods = words("all count errors exists first format get items keys last values")

    def claims(self, path: str, text: str) -> bool:
        if path.lower().endswith(_HTML):
            return "{%" in text or ("{{" in text and "templates/" in path)
        return "{%" in text or "{{" in text if "templates/" in path else not path.endswith(".txt")


class GoTemplate(_OwnSyntax):
    name = "gotemplate"
    family = "go"

    def claims(self, path: str, text: str) -> bool:
        sign = r'\{\{-?\s*+(?:(?:define|template|block) +"|end\s*-?\}\}|(?:\w+ +)?\$?\.[A-Za-z])'
        return "{{" in text and "{%" not in text and bool(re.search(sign, text))


class Thymeleaf(_OwnSyntax):
    name = "thymeleaf"
    family = "jvm"
    has_global_names = False
    library_methods = words("empty isEmpty size length getClass toString")

    def claims(self, path: str, text: str) -> bool:
        return bool(re.search(r"""th(?<=[\s-]th)[:-][a-z]+=["']|xmlns:th=""", text))
