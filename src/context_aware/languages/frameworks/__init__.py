"""Frameworks' conventions, as rules that add ordinary facts to a file. See docs/frameworks.md."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from context_aware.languages.frameworks.rules import Fact, Rule
    from context_aware.languages.frameworks.syntax import File

# By family of languages: each module of rules, and words of which a file must have one for the
# module to be tried. They keep most files from being searched at all; with none, each file is.
_FRAMEWORKS: dict[str, dict[str, tuple[bytes, ...]]] = {
    "python": {
        "rendering": (b".htm", b".j2", b".jinja", b".txt", b"register."),
        "flask": (b".route(", b"lueprint", b"flask", b"fastapi", b"outer", b"@app.", b"@bp."),
        "django": (b"urlpatterns", b"get_urls", b"rest_framework", b"ViewSet"),
        "clients": (b"client.", b"requests.", b"httpx."),
    },
    "javascript": {
        "rendering": (b".render(",),
        "vue": (b"defineProps<", b"export default"),
        "express": (b"express", b"outer", b"app.", b"fastify", b"Hono", b"server.", b"routes."),
        "nest": (b"@nestjs/",),
        "file_routes": (),
        "clients": (),
    },
    "jvm": {"rendering": (b"@Controller",), "spring": (b"Mapping",), "clients": (b'("/',)},
    "csharp": {
        "rendering": (b"View(", b"PageModel"),
        "aspnet": (b"[Http", b"[Route", b": Controller", b".Map"),
        "clients": (b"lient.",),
    },
    "go": {
        "rendering": (b"ender", b"emplate", b"HTML("),
        "go_routers": (b"net/http", b"gin-gonic/", b"labstack/", b"gofiber/", b"/chi", b"/mux"),
        "clients": (b'"/',),
    },
    "php": {
        "rendering": (b"view(", b"View::", b"markdown(", b"Content("),
        "laravel": (b"Route::", b"$router->"),
        "clients": (),
    },
    "ruby": {
        "rendering": (b"render", b"partial:", b"class "),
        "rails": (),
        "clients": (b'"/', b"'/"),
    },
}


def framework_facts(file: File) -> Iterator[Fact]:
    for name, words in _FRAMEWORKS.get(file.language.family, {}).items():
        if not words or any(word in file.source for word in words):
            rules: list[Rule] = import_module(f"{__name__}.{name}").RULES
            for rule in rules:
                yield from rule(file)
