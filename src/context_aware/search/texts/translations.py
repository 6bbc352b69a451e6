"""The catalogues of a project. The translations of one catalogue count as one file."""

from collections.abc import Callable, Iterable, Iterator

from context_aware.languages.formats.catalogues import Catalogue, catalogue_of
from context_aware.model.facts import Role
from context_aware.store.snapshot import Snapshot


def catalogue_at(snapshot: Snapshot, path: str) -> Catalogue | None:
    """Indexing has given the role of data to code that is only a catalogue."""
    return catalogue_of(path) if snapshot.roles[path] is not Role.SOURCE else None


def is_translation(snapshot: Snapshot, path: str) -> bool:
    return (catalogue := catalogue_at(snapshot, path)) is not None and not catalogue.is_original


def originals(snapshot: Snapshot) -> dict[str, Catalogue]:
    """By path, less those of tests and documents."""

    def find() -> dict[str, Catalogue]:
        data = sorted(path for path, role in snapshot.roles.items() if role is Role.DATA)
        return {path: each for path in data if (each := catalogue_of(path)) and each.is_original}

    return snapshot.derived("original catalogues", find)


def one_of_each(
    snapshot: Snapshot, ranked: Iterable[str], is_as_good: Callable[[str, str], bool]
) -> Iterator[str]:
    """Keeps one file of each catalogue: the original if it `is_as_good` as the first, or that."""
    seen = set()
    for path in ranked:
        if not (catalogue := catalogue_at(snapshot, path)):
            yield path
        elif catalogue.name not in seen:
            seen.add(catalogue.name)
            own = (
                other for other, each in originals(snapshot).items() if each.name == catalogue.name
            )
            yield (
                path
                if catalogue.is_original
                else next((o for o in own if is_as_good(o, path)), path)
            )
