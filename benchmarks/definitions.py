"""Compares the classes and functions that we find with those that Universal Ctags finds.

    python benchmarks/definitions.py ROOT LANGUAGE [FOLDER]

A tag is found if its file has a symbol of the same short name whose lines include the tag's.
"""

import argparse
import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from context_aware.languages import language_of
from context_aware.languages.core.extractor import extract

# Each language's name in Ctags, its suffixes, and the kinds of tag that are classes or functions.
LANGUAGES = {
    "python": ("Python", ".py", "class function member"),
    "java": ("Java", ".java", "class interface enum annotation method"),
    "typescript": ("TypeScript", ".ts", "class interface enum alias function generator method"),
    "javascript": ("JavaScript", ".js .jsx .mjs", "class function generator method getter setter"),
    "go": ("Go", ".go", "struct interface type talias func methodSpec"),
    "rust": ("Rust", ".rs", "struct enum interface typedef function method macro"),
    "c": ("C", ".c .h", "struct union enum typedef function prototype"),
    "cpp": (
        "C++",
        ".cc .cpp .cxx .h .hh .hpp",
        "class struct union enum typedef function prototype",
    ),
    "csharp": ("C#", ".cs", "class struct interface enum method property"),
    "kotlin": ("Kotlin", ".kt", "class interface object typealias method"),
    "scala": ("Scala", ".scala", "class trait object type method"),
    "ruby": ("Ruby", ".rb", "class module method singletonMethod"),
    "php": ("PHP", ".php", "class interface trait function"),
    "swift": ("Swift", ".swift", "type function"),
    "elixir": ("Elixir", ".ex .exs", "module protocol function macro guard delegate"),
    "lua": ("Lua", ".lua", "function"),
    "objc": ("ObjectiveC", ".m .h", "interface protocol method class function"),
}
# Ctags has no parser for Swift, so it is given patterns for the lines that start a definition.
_SWIFT_LINE = r"^[ \t]*(@[A-Za-z_]+(\([^)]*\))? +|[a-z]+ +)*"
SWIFT_OPTIONS = [
    "--langdef=Swift",
    "--kinddef-Swift=t,type,types",
    "--kinddef-Swift=f,function,functions",
    rf"--regex-Swift=/{_SWIFT_LINE}(class|struct|enum|protocol|actor|typealias) +([A-Z]\w*)/\4/t/",
    rf"--regex-Swift=/{_SWIFT_LINE}func +([^ (<]+)/\3/f/",
    rf"--regex-Swift=/{_SWIFT_LINE}(init|deinit|subscript)[?! ]*[(<{{]/\3/f/",
]


class Tag(NamedTuple):
    path: str
    line: int
    kind: str
    name: str


def read_tags(root: Path, paths: list[str], language: str, ctags: list[str]) -> list[Tag]:
    name, _, kinds = LANGUAGES[language]
    options = ["--output-format=json", "--fields=+nKE", f"--language-force={name}"]
    if language in ("c", "cpp"):
        options.append(f"--kinds-{name}=+p")
    output = subprocess.run(
        [*ctags, *options, "-f", "-", "-L", "-"],
        input="\n".join(paths).encode(),
        stdout=subprocess.PIPE,
        cwd=root,
        check=True,
    ).stdout
    return sorted(
        Tag(tag["path"], tag["line"], tag["kind"], tag["name"])
        for tag in map(json.loads, output.decode(errors="replace").strip().split("\n"))
        if tag.get("kind") in kinds.split()
        and "anonymous" not in tag.get("extras", "")
        and tag["name"] != "<lambda>"
    )


def is_macro_call(tag: Tag) -> bool:
    """Ctags takes `TEST(a, b) {` and `EXPORT(f);` for functions named TEST and EXPORT."""
    return tag.kind in ("function", "prototype") and tag.name.isupper()


def key(name: str) -> str:
    """The last part of a name, less what the two tools spell differently."""
    name = re.sub(r"^(\w+):(\w*:)*$", r"\1", name)  # an Objective-C selector
    if name.startswith("operator"):
        name = name.partition("(")[0].replace("::", "")
    return re.sub(r"[\s_`=]", "", re.split(r"\.|:", name)[-1])


def missing(root: Path, path: str, tags: list[Tag]) -> list[Tag]:
    text = (root / path).read_text("utf-8-sig", errors="replace")
    language = language_of(path, text)
    lines = defaultdict(list)
    for symbol in extract(language, path, text).outline.symbols if language else ():
        lines[key(symbol.short_name)].append(range(symbol.start_line, symbol.end_line + 1))
    return [tag for tag in tags if not any(tag.line in each for each in lines[key(tag.name)])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("root", type=Path)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("folder", nargs="?", default=".")
    parser.add_argument("--ctags", default="ctags", help="the program to run")
    parser.add_argument("--options", type=Path, help="a Ctags option file, to define a language")
    parser.add_argument("--show", type=int, default=40, help="how many misses to list")
    arguments = parser.parse_args()

    root, suffixes = arguments.root, LANGUAGES[arguments.language][1].split()
    files = (each for each in (root / arguments.folder).rglob("*") if each.is_file())
    paths = sorted(each.relative_to(root).as_posix() for each in files if each.suffix in suffixes)
    if not paths:
        parser.error(f"no {arguments.language} files there")
    ctags = [arguments.ctags]
    if arguments.options:
        ctags.append(f"--options={arguments.options.resolve()}")
    elif arguments.language == "swift":
        ctags += SWIFT_OPTIONS
    tags = read_tags(root, paths, arguments.language, ctags)
    if arguments.language in ("c", "cpp"):
        kept = [tag for tag in tags if not is_macro_call(tag)]
        print(f"left out {len(tags) - len(kept)} functions that are named like macros")
        tags = kept
    by_path = defaultdict(list)
    for tag in tags:
        by_path[tag.path].append(tag)
    misses = [tag for path, own in by_path.items() for tag in missing(root, path, own)]

    for tag in misses[: arguments.show]:
        print(f"{tag.path}:{tag.line}: {tag.kind} {tag.name}")
    missed = Counter(tag.kind for tag in misses)
    for kind, count in Counter(tag.kind for tag in tags).most_common():
        print(f"{kind:16}{count - missed[kind]:7} of {count}")
    found = len(tags) - len(misses)
    print(f"{len(paths)} files: found {found} of {len(tags)} ({found / max(len(tags), 1):.1%})")


if __name__ == "__main__":
    main()
