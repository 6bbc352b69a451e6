"""The languages whose definitions and references are understood."""

import posixpath
import re
from functools import cache, lru_cache
from importlib import import_module

from context_aware.languages.core.language import Language

# Each language's module and class, and its suffixes or whole names. Imported only when needed.
_LANGUAGES = {
    "python": ("python", "Python", ".py .pyi .pyw"),
    "notebook": ("notebook", "Notebook", ".ipynb"),
    "java": ("java", "Java", ".java"),
    "typescript": ("typescript", "TypeScript", ".ts .tsx .mts .cts"),
    "javascript": ("typescript", "JavaScript", ".js .jsx .mjs .cjs"),
    "vue": ("templates.components", "Vue", ".vue"),
    "svelte": ("templates.components", "Svelte", ".svelte"),
    "astro": ("templates.components", "Astro", ".astro"),
    "erb": ("templates.erb", "Erb", ".erb .rhtml"),
    "blade": ("templates.blade", "Blade", ".php"),
    "razor": ("templates.razor", "Razor", ".cshtml .razor"),
    "thymeleaf": ("templates", "Thymeleaf", ".html .htm"),
    "gotemplate": ("templates", "GoTemplate", ".html .htm .tmpl .gohtml .gotmpl .tpl"),
    "jinja": ("templates", "Jinja", ".html .htm .j2 .jinja .jinja2 .txt"),
    "html": ("templates.html", "Html", ".html .htm"),
    "go": ("go", "Go", ".go"),
    "rust": ("rust", "Rust", ".rs"),
    "objc": ("objc", "ObjectiveC", ".m .mm .h"),
    "cpp": ("cpp", "Cpp", ".cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .inl .h .cu .cuh .ino"),
    "c": ("c", "C", ".c .h"),
    "csharp": ("csharp", "CSharp", ".cs"),
    "kotlin": ("kotlin", "Kotlin", ".kt .kts"),
    "scala": ("scala", "Scala", ".scala .sc"),
    "ruby": ("ruby", "Ruby", ".rb .rake .ru .gemspec .jbuilder .podspec rakefile"),
    "php": ("php", "Php", ".php .phtml .module .install .theme .profile .engine .inc .test"),
    "swift": ("swift", "Swift", ".swift"),
    "dart": ("dart", "Dart", ".dart"),
    "elixir": ("elixir", "Elixir", ".ex .exs"),
    "lua": ("lua", "Lua", ".lua"),
    "zig": ("zig", "Zig", ".zig"),
}
# By the `#!` line.
_SCRIPTS = {
    "python": r"python|pypy|\b(uv|pipx|pdm|hatch) +(-\S+ +)*run\b(?!.*\b(ba|z)?sh\b)",
    "typescript": r"\b(deno|bun|tsx|ts-node)\b",
    "javascript": r"node|\bzx\b",
    "ruby": "ruby",
    "php": "php",
    "lua": r"\blua",
    "elixir": "elixir",
}


class _NoLanguage(Language):
    name = ""


@cache
def language_named(name: str) -> Language:
    """With no name, the defaults: those of a schema or of settings, which have only symbols."""
    if not name:
        return _NoLanguage()
    module, class_name, _ = _LANGUAGES[name]
    module = module if "." in module else f"{module}.language"
    language: Language = getattr(import_module(f"{__name__}.{module}"), class_name)()
    return language


def language_of(path: str, text: str) -> Language | None:
    suffix = posixpath.splitext(path)[1].lower()
    names = _named_by_suffix(suffix or posixpath.basename(path).lower())
    if not suffix and not names and text.startswith("#!"):
        first_line = text[:300].partition("\n")[0]
        names = [name for name, pattern in _SCRIPTS.items() if re.search(pattern, first_line)]
    return next((each for each in map(language_named, names) if each.claims(path, text)), None)


@lru_cache(1000)
def _named_by_suffix(suffix: str) -> list[str]:
    return [name for name, (_, _, suffixes) in _LANGUAGES.items() if suffix in suffixes.split()]
