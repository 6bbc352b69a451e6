"""One library, as the resolver sees a project. A file is parsed when it is first asked about."""

import posixpath
from collections import defaultdict
from functools import cache

from msgspec import Struct

from context_aware.graph.resolve.classes import Classes
from context_aware.graph.resolve.resolver import Resolver
from context_aware.languages import language_of
from context_aware.languages.core.language import Tree
from context_aware.libraries.cache import by_content
from context_aware.libraries.disk import MAX_FILE_BYTES
from context_aware.libraries.ecosystem import STUB_SUFFIXES, Ecosystem, Library
from context_aware.model.blobs import pack, unpack
from context_aware.model.facts import FileEntry, Outline, Reach, Role, Symbol, Usage
from context_aware.model.ids import Ref
from context_aware.repo.files.reading import (
    as_served,
    decode,
    decode_again,
    guess_remark,
    split_lines,
)
from context_aware.repo.files.roles import refusal_by_text
from context_aware.store.snapshot import Named
from context_aware.text.terms import name_key


class _Record(Struct, array_like=True):
    entry: FileEntry
    outline: Outline
    usage: bytes  # packed, since few questions need it


class LibraryIndex(Tree):
    """Both `Facts` and `Tree`. Its paths start with the library's mount."""

    root_name = ""

    def __init__(self, ecosystem: Ecosystem, library: Library) -> None:
        self.library = library
        self._ecosystem = ecosystem
        self._files = library.files
        self._content = cache(lambda path: self._files.read(self.unmounted(path)))
        self._record = cache(self._read)
        self._named: dict[str, list[Named]] = defaultdict(list)
        self.usage = cache(lambda path: unpack(self._record(path).usage, Usage))
        self.member_files = cache(self._member_files)
        self.resolver = Resolver(self, self)
        self.resolver.classes = _Classes(self)

    def unmounted(self, path: str) -> str:
        return f"{path}/".removeprefix(self.library.mount).removesuffix("/")

    # Facts

    def entry(self, path: str) -> FileEntry:
        return self._record(path).entry

    def outline(self, path: str) -> Outline:
        return self._record(path).outline

    def symbol(self, ref: Ref) -> Symbol:
        return self.outline(ref.path).symbols[ref.position]

    def named(self, key: str) -> list[Named]:
        """Among the files that have been read; `_Classes` reads those that matter first."""
        return sorted(self._named[key])

    def named_globally(self, key: str, reach: Reach) -> list[Named]:
        return [each for each in self.named(key) if self.symbol(each.ref).reach is reach]

    def named_in_package(self, key: str, package: str) -> list[Named]:
        paths = self._ecosystem.package_files(self._files, package, key)
        members = {path for path in paths if self.outline(path).package == package}
        return [e for e in self.named(key) if e.ref.path in members and "." not in e.name]

    # Tree

    def has_file(self, path: str) -> bool:
        if not path.startswith(self.library.mount):
            return False
        own = self.unmounted(path)
        if self.library.stubs_first and not own.endswith(STUB_SUFFIXES):
            stem = posixpath.splitext(own)[0]
            if any(self._files.has_file(stem + suffix) for suffix in STUB_SUFFIXES):
                return False
        return self._files.has_file(own)

    def has_folder(self, path: str) -> bool:
        is_inside = f"{path}/".startswith(self.library.mount)
        return is_inside and self._files.has_folder(self.unmounted(path))

    def has_package(self, name: str) -> bool:
        return self.has_folder(name.replace(".", "/").strip("/"))

    def files_named(self, name: str) -> list[str]:
        return []  # imports of other packages, which this would help to find, leave the library

    def folders_named(self, name: str) -> list[str]:
        return []

    def text(self, path: str) -> str:
        content = self._content(path) if self._files.has_file(self.unmounted(path)) else None
        if not content or not (entry := self.entry(path)).has_text:
            return ""
        text = decode_again(content, entry.encoding)
        return as_served(path, text) if entry.is_masked else text

    def _member_files(self, owner: Ref) -> list[str]:
        name = self.symbol(owner).short_name
        found = self._ecosystem.member_files(self._files, owner.path, name)
        return [path for path in found if self.outline(path).symbols]

    def _read(self, path: str) -> _Record:
        if (content := self._content(path)) is None:
            return _listed(path, f"unreadable, or larger than {MAX_FILE_BYTES // 2**20} MiB")
        record = by_content(path, content, _Record, lambda: _extracted(path, content))
        for position, symbol in enumerate(record.outline.symbols):
            key = name_key(symbol.short_name)
            self._named[key].append(Named(Ref(path, position), symbol.kind, symbol.name, key))
        return record


class _Classes(Classes):
    def __init__(self, index: LibraryIndex) -> None:
        super().__init__(index.resolver)
        self._index = index

    def own(self, owner: Ref, name: str, has_owner: bool = False) -> tuple[Ref, ...]:
        self._index.member_files(owner)
        return super().own(owner, name, has_owner)


def _extracted(path: str, content: bytes) -> _Record:
    try:
        text, encoding = decode(content)
    except UnicodeError as error:
        return _listed(path, f"not text: {error}")
    if refusal := refusal_by_text(path, text):
        return _listed(path, refusal[1])
    if (language := language_of(path, text)) is None:
        return _listed(path, "not code")

    from context_aware.languages.core.extractor import extract  # tree-sitter is slow to import

    written, text = text, as_served(path, text)
    outline, usage, problem = extract(language, path, text)
    problem = "; ".join(filter(None, (problem, guess_remark(encoding))))
    lines = len(split_lines(text))
    entry = FileEntry(
        path,
        Role.VENDORED,
        language.name,
        encoding=encoding,
        lines=lines,
        problem=problem,
        is_masked=text != written,
    )
    return _Record(entry, outline, pack(usage))


def _listed(path: str, reason: str) -> _Record:
    return _Record(FileEntry(path, Role.LISTED, problem=reason), Outline(), pack(Usage()))
