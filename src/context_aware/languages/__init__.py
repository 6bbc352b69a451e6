"""The languages whose definitions and references are understood."""

import posixpath
import re
from functools import cache
from importlib import import_module

from context_aware.languages.core.language import Language

# Each language's module and class, and its suffixes. Imported only when a file needs it.
_LANGUAGES = {
    "python": ("python", "Python", ".py .pyi .pyw"),
    "notebook": ("notebook", "Notebook", ".ipynb"),
    "java": ("java", "Java", ".java"),
    "typescript": ("typescript", "TypeScript", ".ts .tsx .mts .cts"),
    "javascript": ("typescript", "JavaScript", ".js .jsx .mjs .cjs"),
    "vue": ("typescript", "Vue", ".vue"),
    "svelte": ("typescript", "Svelte", ".svelte"),
    "go": ("go", "Go", ".go"),
    "rust": ("rust", "Rust", ".rs"),
    "cpp": ("cpp", "Cpp", ".cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .inl .h"),
    "c": ("c", "C", ".c .h"),
    "csharp": ("csharp", "CSharp", ".cs"),
    "kotlin": ("kotlin", "Kotlin", ".kt .kts"),
    "scala": ("scala", "Scala", ".scala .sc"),
    "ruby": ("ruby", "Ruby", ".rb .rake"),
    "php": ("php", "Php", ".php"),
    "swift": ("swift", "Swift", ".swift"),
}
# By the `#!` line.
_SCRIPTS = {
    "python": r"python|pypy|\b(uv|pipx|pdm|hatch) +(-\S+ +)*run\b(?!.*\b(ba|z)?sh\b)",
    "typescript": r"\b(deno|bun|tsx|ts-node)\b",
    "javascript": r"node|\bzx\b",
    "ruby": "ruby",
    "php": "php",
}


class _NoLanguage(Language):
    name = ""


@cache
def language_named(name: str) -> Language:
    """With no name, the defaults: those of a schema or of settings, which have only symbols."""
    if not name:
        return _NoLanguage()
    module, class_name, _ = _LANGUAGES[name]
    language: Language = getattr(import_module(f"{__name__}.{module}.language"), class_name)()
    return language


def language_of(path: str, text: str) -> Language | None:
    suffix = posixpath.splitext(path)[1].lower()
    names = _named_by_suffix(suffix)
    if not suffix and text.startswith("#!"):
        first_line = text[:300].partition("\n")[0]
        names = [name for name, pattern in _SCRIPTS.items() if re.search(pattern, first_line)]
    return next((each for each in map(language_named, names) if each.claims(path, text)), None)


@cache
def _named_by_suffix(suffix: str) -> list[str]:
    return [name for name, (_, _, suffixes) in _LANGUAGES.items() if suffix in suffixes.split()]
