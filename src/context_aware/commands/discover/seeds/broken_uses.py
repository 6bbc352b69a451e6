"""Code that still refers to what the work has removed or moved."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from context_aware.commands.discover.seeds.neighbours import CALLER_TOKENS
from context_aware.commands.discover.seeds.touched import Versions
from context_aware.commands.discover.selection import Selection
from context_aware.graph.callers import module_name, user_at
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.tree import IndexedTree
from context_aware.graph.resolve.values import Found, Outside
from context_aware.model.facts import Import, Use
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice
from context_aware.reply.codebase import Codebase
from context_aware.repo.git.diffs import Diff
from context_aware.repo.git.patches import Patch
from context_aware.text.quoting import code
from context_aware.text.terms import name_key

_MOST_NAMES, _MOST_FILES = 40, 20
_MOST_IMPORTERS = 100  # files of other clones that are checked for one name
_MOST_PARSED_BYTES = 150_000
_MOST_IMPORT_CHECKS = 10_000  # changed files, and the files that may import each


class BrokenUse(NamedTuple):
    user: Ref
    line: int
    reason: str


class BrokenUses(NamedTuple):
    found: list[BrokenUse]
    notice: Notice  # if the search was cut short


def find_broken_uses(codebase: Codebase, diff: Diff) -> BrokenUses:
    lost = {patch: _lost_words(patch) for patch in diff.patches}
    versions, names = Versions(codebase, _MOST_PARSED_BYTES), list[tuple[str, str]]()
    for patch, words in lost.items():
        # Parsing the old version is dear, and most patches remove no name that is now undefined.
        if undefined := {word for word in words if not _is_defined(codebase, word, patch.clone)}:
            symbols = versions.symbols(patch.old_path, diff.blobs.get(patch.old_blob, b""))
            removed = (s for s in symbols if s.short_name in undefined and not s.is_local)
            names += ((each.short_name, patch.clone) for each in removed)
    names = list(dict.fromkeys(names))
    found, unsearched = list[BrokenUse](), [name for name, _ in names[_MOST_NAMES:]]
    for name, clone in names[:_MOST_NAMES]:
        naming = codebase.graph.files_with_name(name)
        others = [path for path in naming if codebase.graph.tree.clone_of(path) != clone]
        paths = [path for path in naming if codebase.graph.tree.clone_of(path) == clone]
        # In another clone, a name is a namesake unless its file imports from this one.
        imported = codebase.graph.resolver.modules.imported_clones
        paths += (path for path in others[:_MOST_IMPORTERS] if clone in imported(path))
        found += (each for path in paths[:_MOST_FILES] for each in _uses(codebase, path, name))
        unsearched += [name] * (len(paths) > _MOST_FILES or len(others) > _MOST_IMPORTERS)
    told = {each.user.path for each in found}
    importers, unchecked = _possible_importers(codebase, lost)
    broken = _broken_imports(codebase, lost, importers)
    found += (each for each in broken if each.user.path not in told)
    unsearched += unchecked
    if not unsearched and not versions.skipped:
        return BrokenUses(found, "")
    way_out = Call("query", next(iter(unsearched), "NAME"), regex=True)
    return BrokenUses(found, ("Not all uses of the removed names were looked for. Next: ", way_out))


def _is_defined(codebase: Codebase, word: str, clone: str) -> bool:
    clone_of = codebase.graph.tree.clone_of
    return any(clone_of(each.ref.path) == clone for each in codebase.snapshot.named(name_key(word)))


def offer_broken_uses(selection: Selection, broken_uses: BrokenUses) -> None:
    for user, line, reason in broken_uses.found:
        if not selection.mark(user, [line], reason) and not selection.dropped.has_ref(user):
            selection.wanted.append(selection.codebase.id_of(user))
            selection.offer_lines(user, [line], "caller", reason, CALLER_TOKENS, fill=False)


def _lost_words(patch: Patch) -> set[str]:
    removed, added = (
        {word for each in patch.lines if each.text[0] == sign for word in _words(each.text)}
        for sign in "-+"
    )
    return removed - added


_words = re.compile(r"\w+").findall


def _uses(codebase: Codebase, path: str, name: str) -> Iterator[BrokenUse]:
    view = codebase.graph.resolver.view(path)
    for use in view.usage.uses:
        if name in use.expression.split(".") and not _is_a_namesake(view, use, name):
            if codebase.graph.tree.has_clones and _is_found(codebase, path, use, name):
                continue
            user = user_at(view, use.offset)
            reason = f"line {use.line} still uses {code(name)}, which the change removes"
            yield BrokenUse(user, use.line, reason)


def _is_found(codebase: Codebase, path: str, use: Use, name: str) -> bool:
    """True if the use leads to a definition that another clone still has."""
    steps = (step for step in codebase.graph.resolver.steps(path, use) if step.text == name)
    return any(isinstance(v, Found) and v.is_certain for step in steps for v in step.values)


def _is_a_namesake(view: FileView, use: Use, name: str) -> bool:
    """True for a local variable, or a method such as `get` on any object."""
    first = use.expression.partition(".")[0]
    if first != name:
        return name in view.language.library_methods and first not in view.language.self_names
    scopes = (each.scope for each in view.usage.bindings.get(name, ()))
    return any(start <= use.offset < end for start, end in scopes)


def _gone(codebase: Codebase, patches: Iterable[Patch]) -> set[str]:
    moved = {each.old_path for each in patches if each.status in ("deleted", "renamed")}
    return moved - codebase.snapshot.stamps.keys()


def _possible_importers(
    codebase: Codebase, lost: dict[Patch, set[str]]
) -> tuple[dict[Patch, list[str]], list[str]]:
    """Of each file that is gone or lost a word; and the module at which the search stopped."""
    gone, importers, checks = _gone(codebase, lost), dict[Patch, list[str]](), 0
    for patch in (each for each, words in lost.items() if words or each.old_path in gone):
        paths = codebase.graph.files_with_name(module := module_name(patch.old_path))
        importers[patch] = paths[: _MOST_IMPORT_CHECKS - checks]
        if (checks := checks + 1 + len(paths)) > _MOST_IMPORT_CHECKS:
            return importers, [module]
    return importers, []


def _broken_imports(
    codebase: Codebase, lost: dict[Patch, set[str]], importers: dict[Patch, list[str]]
) -> Iterator[BrokenUse]:
    """Imports that lead nowhere now, and did lead to a changed file."""
    snapshot, resolver = codebase.snapshot, codebase.graph.resolver
    gone = _gone(codebase, lost)
    tree = IndexedTree(codebase.root, snapshot, gone)
    for patch, paths in importers.items():
        old, is_gone, words = patch.old_path, patch.old_path in gone, lost[patch]
        for path in paths:
            told = set()
            for statement in snapshot.outline(path).imports:
                member = statement.member.partition(".")[0]
                what = code(old) if is_gone else f"{code(member)} from {code(old)}"
                if what in told or not (is_gone or member in words):
                    continue
                view = resolver.view(path)
                if _leads_to(view, statement, old, tree) and _is_outside(
                    resolver.modules.imported(view, statement)
                ):
                    told.add(what)
                    moves = is_gone and patch.status == "renamed"
                    fate = f"moves to {code(patch.path)}" if moves else "removes"
                    reason = f"line {statement.line} still imports {what}, which the change {fate}"
                    yield BrokenUse(Ref(path), statement.line, reason)


def _is_outside(values: Sequence[object]) -> bool:
    return all(isinstance(each, Outside) for each in values)


def _leads_to(view: FileView, statement: Import, path: str, tree: IndexedTree) -> bool:
    language, member = view.language, statement.member.partition(".")[0]
    if language.has_packages and member:  # a class, in a file of its name
        spelt = f"/{statement.module}.{member}".replace(".", "/")
        return f"/{posixpath.splitext(path)[0]}".endswith(spelt)
    if not statement.module:
        return False
    modules = [language.find_module(statement.module, view.path, tree)]
    if tree.has_clones:
        modules = [e.module for e in tree.across_clones.find(language, statement.module, view.path)]
    modules += [language.submodule(each, member, tree) for each in modules if each and member]
    return any(each and each.file == path for each in modules)
