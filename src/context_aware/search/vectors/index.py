"""Keeps a project's vectors equal to its index, and searches them."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from context_aware.errors import StaleFileError
from context_aware.model.facts import FileEntry
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice, joined
from context_aware.repo.files import caches
from context_aware.repo.files.reading import digest, read_indexed, split_lines
from context_aware.search.vectors import models
from context_aware.search.vectors.models import EmbeddingError, Model
from context_aware.search.vectors.nearest import Similar
from context_aware.search.vectors.texts import (
    code_version,
    embedded_files,
    embedded_positions,
    symbol_texts,
)
from context_aware.store.snapshot import Snapshot
from context_aware.store.vectors import Block, VectorStore, VectorStoreError

if TYPE_CHECKING:
    from context_aware.search.vectors.endpoint import RemoteModel
    from context_aware.search.vectors.int8 import Floats
    from context_aware.search.vectors.local import LocalModel

_NEAREST = 200
_BATCH = 64  # an interruption loses at most one batch
_MOST_IN_A_SEARCH = 100  # about a second
_EMBED = Call("index", semantic=True)
_LONGEST_QUERY = 1500


class _Pending(NamedTuple):
    """A file whose symbols are waiting to be embedded."""

    entry: FileEntry
    hashes: dict[int, bytes]  # of the texts, by position
    missing: dict[bytes, str]  # the texts that have no vector, by hash


class VectorIndex:
    """Valid for one snapshot. A model given by name is downloaded if need be."""

    def __init__(self, root: str, snapshot: Snapshot, model: Model | str) -> None:
        self._root = root
        self._snapshot = snapshot
        self.model = models.resolve(model) if isinstance(model, str) else model
        self._files = embedded_files(snapshot)

    def check(self) -> None:
        """Raises unless the model works."""
        self._of_query("check")

    def fill(self, progress: Callable[[int, int], None] | None = None) -> None:
        """Embeds all that lacks a vector. `progress` gets the symbols done and to do."""
        versions = self._store.versions()
        self._store.remove_blocks(versions.keys() - {entry.path for entry in self._files})
        outdated = self._outdated(versions)
        outline = self._snapshot.outline
        sizes = [len(embedded_positions(outline(entry.path).symbols)) for entry in outdated]
        total = sum(sizes)

        def report(seen: int, left: int) -> None:
            if progress and total:
                progress(seen - left, total)

        report(0, 0)
        waiting: list[_Pending] = []
        for entry, seen in zip(outdated, accumulate(sizes), strict=True):
            try:
                waiting.append(self._pending(entry))
            except StaleFileError:
                continue  # edited during this long run; the next search takes it up
            if len(waiting) >= _BATCH or sum(len(file.missing) for file in waiting) >= _BATCH:
                self._embed_files(waiting, partial(report, seen))
                waiting = []
        self._embed_files(waiting, partial(report, total))
        self._prune()

    def files_to_embed(self) -> int:
        try:
            return len(self._outdated(self._store.versions()))
        except (EmbeddingError, VectorStoreError):
            return len(self._files)

    def nearest(self, text: str, has_path: Callable[[str], bool] = bool, /) -> Similar:
        """Never fails for want of a model or of vectors; a notice says what is missing."""
        try:
            query = self._of_query(text[:_LONGEST_QUERY])
            stored = self._store.blocks()
        except (EmbeddingError, VectorStoreError) as error:
            return Similar({}, (joined("Searched by words only: ", error.notice, "."),))
        way_out: Notice = (_EMBED, " embeds them, unless it is still running")
        try:
            stored |= self._catch_up(self._outdated({p: b.version for p, b in stored.items()}))
            self._prune()
        except (EmbeddingError, VectorStoreError) as error:
            way_out = error.notice
        current = {
            entry.path: block
            for entry in self._files
            if (block := stored.get(entry.path))
            and block.version == _version(entry)
            and len(block.vectors) == len(block.positions) * len(query)
        }
        cosines = _closest(query, {path: b for path, b in current.items() if has_path(path)})
        if missing := len(self._files) - len(current):
            share = f"{missing:,} of {len(self._files):,} files lack vectors"
            return Similar(
                cosines, (joined(f"{share} and were searched by words only: ", way_out, "."),)
            )
        return Similar(cosines)

    @cached_property
    def _store(self) -> VectorStore:
        name = f"{models.identity(self.model)}.db"
        return VectorStore(caches.cache_path("vectors", name), self._root)

    def _prune(self) -> None:
        """Notes that this project uses its vectors, and drops what none has used for long."""
        self._store.prune()
        caches.mark_used(self._store.path)
        if caches.is_pruning_due(folder := os.path.dirname(self._store.path)):
            caches.prune_databases(set(caches.paths_in(folder)) - {self._store.path})

    def _outdated(self, versions: Mapping[str, bytes]) -> list[FileEntry]:
        return [entry for entry in self._files if versions.get(entry.path) != _version(entry)]

    def _catch_up(self, outdated: Iterable[FileEntry]) -> dict[str, Block]:
        """Embeds a small edit. After a large one, only stores files that need no new vectors."""
        waiting, missing = [], 0
        for entry in outdated:
            waiting.append(self._pending(entry))
            missing += len(waiting[-1].missing)
            if missing > _MOST_IN_A_SEARCH:
                waiting = [file for file in waiting if not file.missing]
                break
        return self._embed_files(waiting) if waiting else {}

    def _pending(self, entry: FileEntry) -> _Pending:
        lines = split_lines(read_indexed(self._root, entry))
        texts = symbol_texts(entry.path, self._snapshot.outline(entry.path).symbols, lines)
        hashes = {position: digest(text.encode()) for position, text in texts.items()}
        known = self._store.vectors(hashes.values())
        return _Pending(entry, hashes, {h: texts[n] for n, h in hashes.items() if h not in known})

    def _embed_files(
        self, waiting: list[_Pending], report_left: Callable[[int], None] = lambda _: None
    ) -> dict[str, Block]:
        missing = {key: text for file in waiting for key, text in file.missing.items()}
        keys = list(missing)
        for start in range(0, len(keys), _BATCH):
            report_left(len(keys) - start)
            batch = keys[start : start + _BATCH]
            found = _load(self.model).of_symbols([missing[key] for key in batch])
            self._store.add_vectors(dict(zip(batch, self._quantized(found), strict=True)))
        known = self._store.vectors(key for file in waiting for key in file.hashes.values())
        blocks = {
            entry.path: Block(
                _version(entry), list(hashes), b"".join(known[key] for key in hashes.values())
            )
            for entry, hashes, _ in waiting
            if all(key in known for key in hashes.values())  # the cache can be deleted meanwhile
        }
        self._store.set_blocks(blocks)
        report_left(0)
        return blocks

    def _of_query(self, text: str) -> bytes:
        return self._quantized(_load(self.model).of_query(text)[None])[0]

    def _quantized(self, vectors: "Floats") -> list[bytes]:
        from context_aware.search.vectors import int8  # `status` works without numpy

        name = self.model.name
        if not int8.is_usable(vectors):
            raise EmbeddingError(f"{name} gave an empty or invalid vector; name another model")
        if self._store.width() not in (None, vectors.shape[1]):
            text = f"the vectors of {name} have changed in length; delete {self._store.path}"
            raise EmbeddingError((f"{text} and run ", _EMBED))
        return int8.quantized(vectors)


def _load(model: Model) -> "RemoteModel | LocalModel":
    """Each kind of model needs other libraries, which are slow to import."""
    with models.explained_import_errors():
        if model.base_url:
            from context_aware.search.vectors.endpoint import RemoteModel

            return RemoteModel(model)
        return _load_local(model, models.identity(model))


@lru_cache(maxsize=1)  # a server answers many searches; a new identity loads the model again
def _load_local(model: Model, _identity: str) -> "LocalModel":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
    from context_aware.search.vectors.local import LocalModel

    return LocalModel(model)


def _version(entry: FileEntry) -> bytes:
    return entry.digest + code_version()


def _closest(query: bytes, blocks: Mapping[str, Block]) -> dict[Ref, float]:
    from context_aware.search.vectors import int8

    paths = list(blocks)
    starts = [0, *accumulate(len(block.positions) for block in blocks.values())]
    cosines = {}
    for row, cosine in int8.closest(query, [block.vectors for block in blocks.values()], _NEAREST):
        file = bisect_right(starts, row) - 1
        cosines[Ref(paths[file], blocks[paths[file]].positions[row - starts[file]])] = cosine
    return cosines
