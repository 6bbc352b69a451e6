"""Tells a bundle, or an amalgamated header, from the files that it was made of."""

from collections.abc import Collection

from context_aware.store.snapshot import Snapshot

_FEWEST_LINES = 1000
_FEWEST_NAMES = 2
_COPIED_SHARE = 0.8
_TIMES_LARGER = 2


def bundles_among(snapshot: Snapshot, paths: Collection[str]) -> set[str]:
    """The files that define over again nearly all that two unrelated ones do."""
    large = [path for path in paths if snapshot.entry(path).lines >= _FEWEST_LINES]
    names = {path: _defined_names(snapshot, path) for path in paths} if large else {}

    def is_copied(part: set[str], whole: set[str]) -> bool:
        is_smaller = _FEWEST_NAMES <= len(part) <= len(whole) / _TIMES_LARGER
        return is_smaller and len(part & whole) >= _COPIED_SHARE * len(part)

    def is_bundle(path: str) -> bool:
        parts = [own for own in names.values() if is_copied(own, names[path])]
        return any(one.isdisjoint(other) for one in parts for other in parts)

    return set(filter(is_bundle, large))


def _defined_names(snapshot: Snapshot, path: str) -> set[str]:
    """Without mere declarations, so that a header is no part of its implementation."""
    symbols = snapshot.outline(path).symbols
    return {each.name for each in symbols if each.body_start < each.span[1]}
