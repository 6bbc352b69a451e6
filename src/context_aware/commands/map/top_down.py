"""The map of a folder: what it is, its manifests, its tree and its central symbols."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice

from msgspec.structs import replace

from context_aware.commands.map.about import entry_points, introduction, readme_of
from context_aware.commands.map.folders import Folders, Node
from context_aware.commands.map.links import central_symbols, find_links
from context_aware.commands.map.listing import Listing, some
from context_aware.commands.scope import scope_notices
from context_aware.manifests import is_manifest, read_manifest
from context_aware.model.facts import Role
from context_aware.model.ids import Ref, file_id
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase, remarked
from context_aware.reply.render import item_tokens
from context_aware.reply.replies import Reply, counted, too_small
from context_aware.repo.files.listing import WHOLE_ROOT
from context_aware.text.quoting import around, command

# Of the budget. The tree gets the rest, and what these leave.
_README_SHARE, _MANIFEST_SHARE, _SYMBOL_SHARE = 0.08, 0.2, 0.22
_LEAST_README_TOKENS, _LEAST_MANIFEST_TOKENS = 70, 130
_WIDER, _NARROWER = (4, 3, 2, 1.5), (1, 0.5, 0)  # factors of the shares
_NAMES_IN_A_MANIFEST = (100_000, 90, 45, 24, 15, 9, 6, 3, 0)
_TOKENS_FOR_A_NAME = 500  # of the budget, for each name in a list of dependencies
_LEAST_MODULE_SHARE = 0.05  # of the source, for its manifest to take room from the tree
_SHORTEST_LINE = 4
_LONGEST_INTRODUCTION, _LONGEST_ABOUT, _LONGEST_SIGNATURE = 400, 160, 160
_CUT_LIST = re.compile(r"(?m)\+\d+ more$")


def top_down(codebase: Codebase, path: str, budget: int) -> Reply:
    overview = _Overview(codebase, path, budget)
    nodes = list(islice(overview.folders.by_worth(), budget // _SHORTEST_LINE))
    for factor in _WIDER:
        if (reply := overview.reply(nodes, factor)).tokens <= budget:
            return reply
    for factor in _NARROWER:
        fitting = bisect_right(
            range(len(nodes) + 1), budget, key=lambda n: overview.reply(nodes[:n], factor).tokens
        )
        # The other parts shrink before the tree loses its last lines.
        if fitting > (min(len(nodes), max(len(overview.folders.clones), 3)) if factor else 0):
            return overview.reply(nodes[: fitting - 1], factor)
    # The notice names a budget, so it may grow a little with this one.
    raise too_small(budget, overview.reply([], 0).tokens + 2)


class _Overview:
    def __init__(self, codebase: Codebase, path: str, budget: int) -> None:
        self._codebase, self._budget = codebase, budget
        graph = codebase.graph
        entries = [each for each in codebase.snapshot.entries() if each.role is not Role.WITHHELD]
        self.folders = Folders(path, entries, graph.tree.clones)
        top = self.folders.top
        links = find_links(graph, top, entries)
        self._listing = Listing(graph, self.folders, links, max(budget // _TOKENS_FOR_A_NAME, 3))
        self._notices = scope_notices(codebase.snapshot) + links.notices
        self._entry_points = entry_points(graph, top, links)
        self._readme = readme_of(top)
        self._manifests = self._find_manifests()
        self._symbols = [
            self._symbol(ref, users, links.is_a_sample)
            for ref, users in central_symbols(graph, links, top)
        ]
        self._other_parts = cache(self._choose_other_parts)

    def reply(self, nodes: Sequence[Node], factor: float) -> Reply:
        head, symbols = self._other_parts(factor)
        shown = dict.fromkeys(nodes)
        path = self.folders.top.path or WHOLE_ROOT
        text = self._listing.text(shown, self._entry_points)
        tree = Item(
            id=file_id(path),
            kind="file",
            path=path,
            name=path,
            start_line=1,
            end_line=1,
            mode="skeleton",
            text=text,
        )
        chosen = [replace(each, tokens=item_tokens(each)) for each in (*head, tree, *symbols)]
        have_items = {each.path for each in head}
        hidden = [each for each in self._listing.left_out(shown) if each.path not in have_items]
        manifests = [each for each in self._manifests if each not in have_items]
        omitted = {
            "folders": [file_id(each.path) for each in hidden if not each.entry],
            "files": [file_id(each.path) for each in hidden if each.entry],
            "manifests": list(map(file_id, manifests)),
            "central symbols": [each.id for each in self._symbols[len(symbols) :]],
        }
        notices = self._notices.copy()
        if any(omitted.values()) or _CUT_LIST.search(text):
            notices.append(self._omission(omitted, [*nodes, *hidden]))
        ids = dict.fromkeys(each for group in omitted.values() for each in group)
        return counted(Reply(items=tuple(chosen), omitted=tuple(ids), notices=tuple(notices)))

    def _omission(self, omitted: dict[str, list[str]], nodes: Sequence[Node]) -> str:
        counts = [
            f"{len(ids)} {what if len(ids) > 1 else what[:-1]}"
            for what, ids in omitted.items()
            if ids
        ]
        here = [_argument(path)] if (path := self.folders.top.path) else []
        notice = (
            f"Left out: {', '.join(counts) or 'the ends of long lists'}."
            f" {command('map', *here, '--budget', str(4 * self._budget))} shows more"
        )
        folder = next((each.path for each in nodes if not each.entry), None)
        return notice + (f"; {command('map', _argument(folder))} zooms in." if folder else ".")

    def _choose_other_parts(self, factor: float) -> tuple[list[Item], list[Item]]:
        room = factor * self._budget
        least_worth = 0 if factor > 1 else _LEAST_MODULE_SHARE * self.folders.top.worth
        paths = [path for path in self._manifests if self._home(path).worth >= least_worth]
        if factor <= 1:  # a clone's line has its description, and its own map has the rest
            paths = [path for path in paths if self._home(path) not in self.folders.clones]
        head = self._fit_readme(max(room * _README_SHARE, factor * _LEAST_README_TOKENS))
        head += self._fit_manifests(
            paths, max(room * _MANIFEST_SHARE, factor * _LEAST_MANIFEST_TOKENS)
        )
        return head, _first_within(self._symbols, room * _SYMBOL_SHARE)

    def _fit_readme(self, room: float) -> list[Item]:
        if self._readme is None:
            return []
        item = self._codebase.item(Ref(self._readme), "list")
        text = introduction(self._codebase.text(self._readme))
        title = next((each for _, each in self._codebase.snapshot.outline(item.path).headings), "")
        # A first heading that comes after the introduction is no title.
        if text and title.startswith("# ") and self._starts_with_a_heading(item.path):
            text = f"{title.lstrip('# ').partition(' [!')[0]}: {text}"
        lengths = (_LONGEST_INTRODUCTION, _LONGEST_INTRODUCTION // 2, _LONGEST_INTRODUCTION // 4)
        versions = (replace(item, text=around(text or item.text, 0, each)) for each in lengths)
        return [each for each in versions if item_tokens(each) <= room][:1]

    def _starts_with_a_heading(self, path: str) -> bool:
        line = self._codebase.snapshot.outline(path).headings[0][0]
        return not introduction("\n".join(self._codebase.lines(path)[: line - 1]))

    def _home(self, manifest: str) -> Node:
        return self.folders.at(manifest.rpartition("/")[0])

    def _find_manifests(self) -> list[str]:
        """Those at the top, then those of the folders with source, the largest first."""
        top = self.folders.top
        found = (each.path for each in top.files if is_manifest(each.path) and each.has_text)
        paths = [path for path in found if self._home(path) is top or self._home(path).source_files]
        if clones := self.folders.clones:  # of those, the modules are a level too deep
            clone_of = self._codebase.graph.tree.clone_of
            own = clone_of(top.path + "/")
            paths = [path for path in paths if self._home(path) in clones or clone_of(path) == own]
        return sorted(paths, key=lambda path: (-self._home(path).worth, path.count("/"), path))

    def _fit_manifests(self, paths: Sequence[str], room: float) -> list[Item]:
        """The lists of the first folder's manifests shorten before one of those is left out."""
        first = [path for path in paths if self._home(path) is self._home(paths[0])]
        paths = [*sorted(first, key=self._says_little), *paths[len(first) :]]
        for most in _NAMES_IN_A_MANIFEST:
            if sum(item_tokens(self._manifest(path, most)) for path in first) <= room:
                break
        return _first_within((self._manifest(path, most) for path in paths), room)

    def _says_little(self, path: str) -> tuple[bool, bool, bool]:
        manifest = read_manifest(path, self._codebase.text(path))
        return not manifest.about, not manifest.name, not manifest.dependencies

    def _manifest(self, path: str, most: int) -> Item:
        manifest = read_manifest(path, self._codebase.text(path))
        title = ": ".join(filter(None, (manifest.name, manifest.about)))
        lines = [around(title, 0, _LONGEST_ABOUT)] if title else []
        lists = [
            (label, names, most if is_main else most // 3)
            for label, names, is_main in manifest.lists
        ]
        lines += (f"{label}: {some(names, room)}" for label, names, room in lists)
        item = remarked(self._codebase.item(Ref(path), "list"), manifest.remark)
        if any(len(names) > room for _, names, room in lists):
            item = remarked(item, "cut: retrieve this id")
        mode = "skeleton" if len(lines) > 1 else item.mode
        return replace(item, mode=mode, text="\n".join(lines) or item.text)

    def _symbol(self, ref: Ref, users: int, is_a_sample: bool) -> Item:
        item = self._codebase.item(ref, "list")
        reason = f"used in {users}{' sampled' * is_a_sample} file{'s' * (users > 1)}"
        return replace(item, text=around(item.text, 0, _LONGEST_SIGNATURE), reasons=(reason,))


def _argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _first_within(candidates: Iterable[Item], room: float) -> list[Item]:
    chosen = []
    for item in candidates:
        room -= item_tokens(item)
        if room < 0:
            break
        chosen.append(item)
    return chosen
