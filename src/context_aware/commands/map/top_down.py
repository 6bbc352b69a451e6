"""The map of a folder: what it is, its manifests, its tree and its central symbols."""

import re
from bisect import bisect_right
from itertools import islice

from msgspec.structs import replace

from context_aware.commands.map.about import entry_points, introduction, readme_of
from context_aware.commands.map.application import ROUTES, application_facts
from context_aware.commands.map.folders import Folders, Node
from context_aware.commands.map.links import central_symbols, find_links
from context_aware.commands.map.listing import Listing
from context_aware.commands.map.manifests import Manifests
from context_aware.commands.scope import scope_notices
from context_aware.model.facts import Role
from context_aware.model.ids import Ref, file_id
from context_aware.model.notices import Call, Notice
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.document import Part
from context_aware.reply.fitter import Fitter, Output, fit
from context_aware.reply.replies import Reply
from context_aware.repo.files.listing import WHOLE_ROOT
from context_aware.text.quoting import around
from context_aware.text.tokens import count_tokens

# Of the budget. The tree gets the rest, and what these leave.
_README_SHARE, _MANIFEST_SHARE, _SYMBOL_SHARE = 0.08, 0.2, 0.22
_LEAST_README_TOKENS, _LEAST_MANIFEST_TOKENS = 70, 130
_WIDER = 3  # how many more such shares they get, once the whole tree fits
_LEAST_TREE_LINES = 3
_MOST_MODULES, _MANIFESTS_READ = 3, 50
_TOKENS_FOR_A_NAME = 500  # of the budget, for each name in a list of dependencies
_LEAST_MODULE_SHARE = 0.05  # of the source, for its manifest to take room from the tree
_SHORTEST_LINE, _USUAL_LINE, _OMISSION_TOKENS = 4, 10, 70
_LEAST_WORTH = 2.5  # times its line's share of the budget, is a part's least share of the source
_LONGEST_INTRODUCTION, _LONGEST_SIGNATURE = 400, 160
_CUT_LIST = re.compile(r"(?m)\+\d+ more$")


def top_down(codebase: Codebase, path: str, output: Output) -> Reply:
    return fit(output, lambda fitter: _Overview(codebase, path, fitter).reply())


class _Overview:
    def __init__(self, codebase: Codebase, path: str, fitter: Fitter) -> None:
        self._codebase, self._fitter, budget = codebase, fitter, fitter.budget
        graph = codebase.graph
        entries = [each for each in codebase.snapshot.entries() if each.role is not Role.WITHHELD]
        self.folders = Folders(path, entries, graph.tree.clones)
        top = self.folders.top
        links = find_links(graph, top, entries)
        self._listing = Listing(graph, self.folders, links, max(budget // _TOKENS_FOR_A_NAME, 3))
        fitter.notice(*scope_notices(codebase.snapshot), *links.notices)
        self._entry_points = entry_points(graph, top, links)
        self._readme = readme_of(top)
        self._manifests = Manifests(codebase, self.folders)
        read = [self._manifests.read(path) for path in self._manifests.paths[:_MANIFESTS_READ]]
        self._facts = list(application_facts(graph, top, links, read))
        if any(ROUTES.match(each.label) for each in self._facts):
            fitter.notice((Call("map", *filter(None, [path]), routes=True), " lists the routes."))
        self._symbols = [
            self._symbol(ref, users, links.is_a_sample)
            for ref, users in central_symbols(graph, links, top)
        ]
        self._nodes = list(islice(self.folders.by_worth(), budget // _SHORTEST_LINE))
        self._is_pruned = len(self._nodes) > budget // _USUAL_LINE
        if self._is_pruned:
            self._nodes = self.folders.pruned(self._nodes, _USUAL_LINE * _LEAST_WORTH / budget)
        self._tree_id = file_id(top.path or WHOLE_ROOT)
        self._node_counts: dict[str, int] = {}  # by the text of each tree that was written

    def reply(self) -> Reply:
        fitter, nodes = self._fitter, self._nodes
        least = min(max(len(self.folders.clones), _LEAST_TREE_LINES), len(nodes))
        fitter.offer([self._tree(0)])
        with fitter.within(fitter.room - _OMISSION_TOKENS):
            fitter.offer(map(self._tree, range(least, 0, -1)))
            self._offer_other_parts(1)
        whole = self._tree(len(nodes))
        fitter.offer([whole, self._tree_within])
        if fitter.item(self._tree_id) == whole and not self._is_pruned:
            self._offer_other_parts(_WIDER)
        return fitter.finish(self._assemble, self._omission)

    def _tree(self, count: int) -> Item:
        text = self._listing.text(
            dict.fromkeys(self._nodes[:count]), self._entry_points, self._facts
        )
        self._node_counts[text] = count
        path = self.folders.top.path or WHOLE_ROOT
        return Item(
            id=self._tree_id,
            kind="file",
            path=path,
            name=path,
            start_line=1,
            end_line=1,
            mode="skeleton",
            text=text,
        )

    def _tree_within(self, size: int) -> Item | None:
        counts = range(len(self._nodes) + 1)
        fitting = bisect_right(counts, size, key=lambda n: count_tokens(self._tree(n).text))
        return self._tree(fitting - 1) if fitting else None

    def _assemble(self, parts: list[Part]) -> Reply:
        items = [each for each in parts if isinstance(each, Item)]
        items.sort(key=lambda item: (item.kind != "file", item.id == self._tree_id))
        ids = dict.fromkeys(each for group in self._left_out()[0].values() for each in group)
        return Reply(items=tuple(items), omitted=tuple(ids))

    def _left_out(self) -> tuple[dict[str, list[str]], list[Node]]:
        """The ids by their kind; and the tree's nodes, with those right under them."""
        tree, is_shown = self._fitter.item(self._tree_id), self._fitter.item
        shown = self._nodes[: self._node_counts[tree.text] if tree else 0]
        hidden = self._listing.left_out(dict.fromkeys(shown))
        groups = {
            "folders": [file_id(each.path) for each in hidden if not each.entry],
            "files": [file_id(each.path) for each in hidden if each.entry],
            "manifests": list(map(file_id, self._manifests.paths)),
            "central symbols": [each.id for each in self._symbols],
        }
        return {k: [i for i in ids if not is_shown(i)] for k, ids in groups.items()}, shown + hidden

    def _omission(self) -> Notice:
        (omitted, nodes), tree = self._left_out(), self._fitter.item(self._tree_id)
        counts = [f"{len(ids)} {k if ids[1:] else k[:-1]}" for k, ids in omitted.items() if ids]
        if not counts and not (tree and _CUT_LIST.search(tree.text)):
            return ""
        here = [path] if (path := self.folders.top.path) else []
        folder = next((each.path for each in nodes if not each.entry), None)
        return (
            f"Left out: {', '.join(counts) or 'the ends of long lists'}. ",
            Call("map", *here, budget=4 * self._fitter.budget),
            " shows more",
            *(("; ", Call("map", folder), " zooms in.") if folder else (".",)),
        )

    def _offer_other_parts(self, factor: int) -> None:
        fitter, room = self._fitter, factor * self._fitter.budget
        paths, home = self._manifests.paths, self._manifests.home
        if factor == 1:
            least_worth = _LEAST_MODULE_SHARE * self.folders.top.worth
            paths = [path for path in paths if home(path).worth >= least_worth]
            # A clone's line has its description, and its own map has the rest.
            paths = [path for path in paths if home(path) not in self.folders.clones]
            if sum(home(path) is not self.folders.top for path in paths) > _MOST_MODULES:
                # The tree's arrows say what the lists of many modules would.
                paths = [path for path in paths if home(path) is self.folders.top]
        fitter.offer(self._readme_forms(), max(room * _README_SHARE, factor * _LEAST_README_TOKENS))
        with fitter.within(max(room * _MANIFEST_SHARE, factor * _LEAST_MANIFEST_TOKENS)):
            self._manifests.offer(fitter, paths, is_short_of_room=factor == 1)
        with fitter.within(room * _SYMBOL_SHARE):
            all(fitter.offer([each]) for each in self._symbols)

    def _readme_forms(self) -> list[Item]:
        if self._readme is None:
            return []
        item = self._codebase.item(Ref(self._readme), "list")
        text = introduction(self._codebase.text(self._readme))
        title = next((each for _, each in self._codebase.snapshot.outline(item.path).headings), "")
        # A first heading that comes after the introduction is no title.
        if text and title.startswith("# ") and self._starts_with_a_heading(item.path):
            text = f"{title.lstrip('# ').partition(' [!')[0]}: {text}"
        lengths = (_LONGEST_INTRODUCTION, _LONGEST_INTRODUCTION // 2, _LONGEST_INTRODUCTION // 4)
        return [replace(item, text=around(text or item.text, 0, each)) for each in lengths]

    def _starts_with_a_heading(self, path: str) -> bool:
        line = self._codebase.snapshot.outline(path).headings[0][0]
        return not introduction("\n".join(self._codebase.lines(path)[: line - 1]))

    def _symbol(self, ref: Ref, users: int, is_a_sample: bool) -> Item:
        item = self._codebase.item(ref, "list")
        reason = f"used in {users}{' sampled' * is_a_sample} file{'s' * (users > 1)}"
        return replace(item, text=around(item.text, 0, _LONGEST_SIGNATURE), reasons=(reason,))
