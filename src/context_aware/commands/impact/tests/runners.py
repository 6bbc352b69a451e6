"""Names tests as their runners do, and writes the command lines. Nothing here is run."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from context_aware.commands.impact.tests.cases import Case
from context_aware.graph.dependencies import Graph
from context_aware.graph.hierarchy import subtypes
from context_aware.languages.parameters import is_abstract
from context_aware.model.facts import stem_of
from context_aware.model.ids import Ref

_SUBCLASS_DEPTH = 2


class Runner(NamedTuple):
    name: str  # empty if it is not known
    folder: str = ""  # in which it is run
    program: tuple[str, ...] = ()


class Named(NamedTuple):
    runner: Runner
    selector: str
    path: str  # of the file, from the runner's folder


def runner_name(graph: Graph, case: Case) -> Named:
    path, name = (case.ref.path, case.title) if case.ref.is_file else _as_run(graph, case.ref)
    runner = _runner(graph, path)
    own = posixpath.relpath(path, runner.folder or ".")
    package = graph.snapshot.outline(path).package
    match runner.name:
        case "pytest":
            selector = "::".join([own, *name.split(".")])
        case "django":
            selector = f"{own.removesuffix('.py').removesuffix('/__init__')}.{name}".replace(
                "/", "."
            )
        case "maven":
            selector = "#".join(name.rsplit(".", 1)).replace(".", "$")
        case "gradle":
            owner, _, method = name.replace("`", "").rpartition(".")
            selector = ".".join(filter(None, (package, owner.replace(".", "$"), method)))
        case "phpunit":
            selector = name.replace(".", "::") if not case.title else name
        case "cargo":
            selector = name.replace(".", "::")
        case "rspec" | "rails":
            line = case.first if case.ref.is_file else graph.snapshot.symbol(case.ref).name_line
            selector = f"{own}:{line}"
        case "go" | "minitest" if not case.title:
            selector = name.rpartition(".")[2]
        case _:
            selector = name
    return Named(runner, selector, own)


def _as_run(graph: Graph, test: Ref) -> tuple[str, str]:
    """Its path and its name. The test of a mixin or an abstract class runs only in a subclass."""
    symbol = graph.snapshot.symbol
    if owner := graph.owner_of(test):
        holder = symbol(owner)
        is_mixin = test.path.endswith(".py") and not holder.name.startswith("Test")
        is_mixin = (is_mixin and not holder.bases) or "Mixin" in holder.name
        if is_mixin or is_abstract(holder.signature, ()):
            for ref, _ in reversed(subtypes(graph, owner, _SUBCLASS_DEPTH)):
                return ref.path, f"{symbol(ref).name}.{symbol(test).short_name}"
    return test.path, symbol(test).name


def command_lines(tests: Sequence[Named]) -> list[str]:
    """For a POSIX shell in the root."""
    groups: dict[Runner, list[Named]] = {}
    for each in tests:
        if each.runner.name:
            groups.setdefault(each.runner, []).append(each)
    lines = []
    for runner, group in groups.items():
        for arguments in _arguments(runner.name, group):
            line = shlex.join([*runner.program, *arguments])
            lines.append(
                f"(cd {shlex.quote(_operand(runner.folder))} && {line})" if runner.folder else line
            )
    return lines


def _arguments(runner: str, tests: Sequence[Named]) -> Iterator[list[str]]:
    selectors = list(dict.fromkeys(each.selector for each in tests))
    paths = list(dict.fromkeys(_operand(each.path) for each in tests))
    match runner:
        case "pytest" | "django" | "rspec" | "rails":
            yield list(map(_operand, selectors))
        case "jest":
            yield ["--runTestsByPath", *paths, "-t", _any_title(selectors)]
        case "vitest":
            yield [*paths, "-t", _any_title(selectors)]
        case "go":
            folders = dict.fromkeys(posixpath.dirname(each.path) for each in tests)
            packages = (f"./{folder}" if folder else "." for folder in folders)
            yield [*packages, "-run", f"^({'|'.join(selectors)})$"]
        case "cargo":
            yield ["--", *selectors]
        case "maven":
            yield [f"-Dtest={','.join(selectors)}"]
        case "gradle":
            yield [word for each in selectors for word in ("--tests", each)]
        case "dotnet":
            yield ["--filter", "|".join(f"FullyQualifiedName~{each}" for each in selectors)]
        case "phpunit":
            yield ["--filter", f"/{_any_title(selectors)}/"]
        case "minitest":
            for path in paths:
                own = [each.selector for each in tests if _operand(each.path) == path]
                yield [path, "-n", f"/{_any_title(own).replace(' ', '.')}/"]


def _operand(text: str) -> str:
    """So that a path is not read as an option."""
    return f"./{text}" if text.startswith(("-", "@")) else text


def _any_title(titles: Sequence[str]) -> str:
    """A regular expression. A title's placeholders are filled in when it runs."""
    pieces = (re.split(r"[$#]\{[^}]*\}|%[sdifjop#]|\$\w+", title) for title in titles)
    escaped = ([re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", e) for e in each] for each in pieces)
    pattern = "|".join(".*".join(each) for each in escaped)
    return f"({pattern})" if pattern.startswith("-") else pattern


def _runner(graph: Graph, path: str) -> Runner:
    tree, clone = graph.tree, graph.tree.clone_of(path)
    parts = path.split("/")[:-1]
    folders = ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]
    folders = [each for each in folders if len(each) >= len(clone)]

    def nearest(*names: str, having: str = "") -> str | None:
        for folder in folders:
            paths = (posixpath.join(folder, name) for name in names)
            if any(tree.has_file(each) and having in tree.text(each) for each in paths):
                return folder
        return None

    match graph.snapshot.entry(path).language:
        case "python":
            settings = ("pyproject.toml", "setup.cfg", "tox.ini")
            home = nearest("pytest.ini")
            home = nearest(*settings, having="pytest") if home is None else home
            if home is None and nearest("conftest.py") is None:
                if (folder := nearest("manage.py")) is not None:
                    return Runner("django", folder, ("python", "manage.py", "test"))
                if (folder := nearest("runtests.py", having="django")) is not None:
                    return Runner("django", folder, ("python", "runtests.py"))
            return Runner("pytest", clone if home is None else home, ("pytest",))
        case "javascript" | "typescript":
            is_vitest = "vitest" in {each.module for each in graph.snapshot.outline(path).imports}
            if (folder := nearest("package.json", having='"vitest"')) is not None or is_vitest:
                home = folder if folder is not None else nearest("package.json")
                return Runner("vitest", home or clone, ("npx", "vitest", "run"))
            if (folder := nearest("package.json", having='"jest"')) is not None:
                return Runner("jest", folder, ("npx", "jest"))
        case "go":
            return Runner("go", nearest("go.mod") or clone, ("go", "test"))
        case "rust":
            return Runner("cargo", nearest("Cargo.toml") or clone, ("cargo", "test"))
        case "java" | "kotlin" | "scala":
            if (folder := nearest("pom.xml")) is not None:
                return Runner("maven", folder, ("mvn", "test"))
            if (module := nearest("build.gradle", "build.gradle.kts")) is not None:
                home = nearest("gradlew")
                if home is None:
                    return Runner("gradle", module, ("gradle", "test"))
                task = f"{module.removeprefix(home)}/test".lstrip("/").replace("/", ":")
                return Runner("gradle", home, ("./gradlew", f":{task}"))
        case "csharp":
            projects = [p for p in graph.snapshot.roles if p.endswith(".csproj")]
            homes = {posixpath.dirname(each) for each in projects}
            return Runner(
                "dotnet", next(filter(homes.__contains__, folders), clone), ("dotnet", "test")
            )
        case "ruby":
            if stem_of(path).endswith("_spec"):
                return Runner("rspec", nearest("Gemfile") or clone, ("bundle", "exec", "rspec"))
            if (folder := nearest("bin/rails")) is not None:
                return Runner("rails", folder, ("bin/rails", "test"))
            return Runner("minitest", nearest("Gemfile") or clone, ("ruby", "-Ilib", "-Itest"))
        case "php":
            is_pest = nearest("composer.json", having="pestphp/pest") is not None
            program = "vendor/bin/pest" if is_pest else "vendor/bin/phpunit"
            return Runner("phpunit", nearest("composer.json") or clone, (program,))
    return Runner("")
