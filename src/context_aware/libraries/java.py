"""Java: the JDK's src.zip, and the source jars of what Maven or Gradle has fetched."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial

from context_aware.graph.resolve.values import Outside
from context_aware.languages.core.language import Module
from context_aware.libraries.answers import Absence, NoSource
from context_aware.libraries.cache import Memo
from context_aware.libraries.ecosystem import Ecosystem, Entrance, Library, names_in
from context_aware.libraries.files import Archive, Files, Zip
from context_aware.libraries.maven import Repository
from context_aware.manifests.maven import Artifact
from context_aware.repo.files.root import ancestors
from context_aware.text.terms import name_key

_JDK_PACKAGES = ("java/", "javax/", "jdk/", "sun/", "com/sun/", "org/w3c/", "org/xml/", "org/ietf/")
_COMMON_WORDS = {"com", "org", "net", "io", "github", "apache", "google", "core", "api", "java"}
_OLD_JDK = "jdk"  # before modules, the sources are one library


class Java(Ecosystem):
    language = "java"
    suffixes = (".java",)
    source_command = "mvn dependency:sources"
    implicit_imports = (Outside("java", "lang"),)

    def __init__(self, root: str, homes: list[str], memo: Memo) -> None:
        super().__init__(root, homes, memo)
        self._zip = cache(partial(Zip, self.disk))
        self._archive = cache(lambda path, top: Archive(self._zip(path), top, self.suffixes))
        self._classpath = cache(
            lambda home: memo.remember(home, list[Artifact], lambda: self._find_classpath(home))
        )

    def entrances(
        self, name: Outside, home: str, importer: Library | None
    ) -> Iterator[Entrance | Absence]:
        parts = names_in(f"{name.module}.{name.member}")
        start = next((at for at, part in enumerate(parts) if part[0].isupper()), len(parts))
        if not start:
            return
        package, names = parts[:start], parts[start:]
        folder = "/".join(package)
        path = f"{folder}/{names[0]}" if names else ""

        def holds(files: Files) -> bool:
            return files.has_file(path + ".java") if path else any(files.files_in(folder))

        module = Module(package=".".join(package))
        if f"{folder}/".startswith(_JDK_PACKAGES):
            for library in self._jdk_modules(home):
                if holds(library.files):
                    yield Entrance(library, module, names)
                    return
            if package[0] == "java":
                if not any(self._jdk_modules(home)):
                    yield self._jdk_without_source() if self._jdk else "missing"
                return
            if importer and importer.files.place.startswith(self._jdk or "\0"):
                return
        words = set(package) - _COMMON_WORDS
        artifacts = self._artifacts(home)
        for artifact in sorted(artifacts, key=lambda each: -len(words & _words(each))):
            if (sources := self._sources(artifact, home)) and holds(sources.files):
                yield Entrance(sources, module, names)
                return
            jar = self._repository.file(artifact, ".jar")
            if jar and folder in self._packages(jar) and self._has_class(jar, path):
                yield NoSource(self._command_for(artifact, home))
                return
        if self._is_missing(folder, words, home):
            yield "missing"

    def installed(self, name: str, home: str) -> Iterator[Library]:
        if name.startswith(("java.", _OLD_JDK)):
            yield from (each for each in self._jdk_modules(home) if each.name == name)
        for artifact in self._classpath(home):
            if artifact.name == name and (library := self._sources(artifact, home)):
                yield library

    def package_files(self, files: Files, package: str, key: str) -> Iterable[str]:
        paths = files.files_in(package.replace(".", "/"))
        return [each for each in paths if name_key(each.rpartition("/")[2][:-5]) == key]

    def _command_for(self, artifact: Artifact, home: str) -> str:
        """Gradle has no task for it, but Maven's repository is read for a Gradle build too."""
        if self.disk.is_file(home, "pom.xml"):
            return self.source_command
        named = f"-Dartifact={artifact.group}:{artifact.name}:{artifact.version}:jar:sources"
        return f"mvn dependency:get {shlex.quote(named)}"

    def _jdk_without_source(self) -> NoSource:
        """Linux distributions ship `src.zip` apart. Elsewhere only a bare runtime lacks it."""
        folder = os.path.basename(self.disk.real(self._jdk or ""))
        if not (match := re.fullmatch(r"java-([\d.]+)-openjdk.*", folder)):
            return NoSource()
        if self.disk.is_file("/etc/debian_version"):
            return NoSource(f"apt install openjdk-{match[1]}-source")
        is_red_hat = self.disk.is_file("/etc/redhat-release")
        return NoSource(f"dnf install java-{match[1]}-openjdk-src" if is_red_hat else "")

    def _is_missing(self, folder: str, words: set[str], home: str) -> bool:
        """A Gradle script can add what we do not see, so there it takes a declared dependency."""
        if f"{folder}/".startswith(_JDK_PACKAGES) and not any(self._jdk_modules(home)):
            is_read_in_full = False
        else:
            is_read_in_full = self.disk.is_file(home, "pom.xml")
        return is_read_in_full or any(
            words & _words(each) and not self._repository.file(each, ".jar")
            for each in self._classpath(home)
        )

    def _artifacts(self, home: str) -> list[Artifact]:
        """A module also sees what the modules that it depends on do, so theirs are tried too."""
        found: dict[tuple[str, str], Artifact] = {}
        modules = (each for each in self.homes if self.top_of(each) == self.top_of(home))
        for each in (home, *modules):
            for artifact in self._classpath(each):
                found.setdefault(artifact[:2], artifact)
        return list(found.values())

    def _find_classpath(self, home: str) -> list[Artifact]:
        repository = self._repository
        if self.disk.is_file(pom := os.path.join(home, "pom.xml")):
            return repository.closure(repository.declared(pom, True), highest_wins=False)
        folders = [each for each in ancestors(home) if len(each) >= len(self.top_of(home))]
        return repository.closure(repository.declared_by_gradle(folders), highest_wins=True)

    def _sources(self, artifact: Artifact, home: str) -> Library | None:
        if not (path := self._repository.file(artifact, "-sources.jar")):
            return None
        group, name, version, is_guess = artifact
        remark = " (a guess: the newest one installed)" if is_guess else ""
        title = f"{group}:{name} {version}{remark}"
        return Library(name, version, self._archive(path, ""), home, title)

    def _packages(self, jar: str) -> list[str]:
        """Cached, or looking up an unknown name would open every jar."""
        return self.memo.remember(jar, list[str], lambda: list(self._zip(jar).folders))

    def _has_class(self, jar: str, path: str) -> bool:
        return not path or f"{path}.class" in self._zip(jar).names

    def _jdk_modules(self, home: str) -> Iterator[Library]:
        jdk = self._jdk
        paths = [os.path.join(jdk, "lib", "src.zip"), os.path.join(jdk, "src.zip")] if jdk else []
        if not jdk or not (path := next(filter(self.disk.is_file, paths), None)):
            return
        version = "".join(re.findall(r'JAVA_VERSION="([\w.+-]+)"', self.disk.text(jdk, "release")))
        tops = self._zip(path).folders.get("", {})
        for top in [""] if "java" in tops else tops:
            files = self._archive(path, top)
            yield Library(
                top or _OLD_JDK, version, files, home, f"JDK {version}".strip(), is_standard=True
            )

    @cached_property
    def _jdk(self) -> str | None:
        if chosen := os.environ.get("JAVA_HOME"):
            return chosen if self.disk.is_folder(chosen) else None
        programs = map(self.disk.real, self.disk.programs("javac", "java"))
        return next((os.path.dirname(os.path.dirname(each)) for each in programs), None)

    @cached_property
    def _repository(self) -> Repository:
        return Repository(self.disk)


def _words(artifact: Artifact) -> set[str]:
    return set(re.split(r"[.-]", f"{artifact.group}.{artifact.name}"))
