"""Code, templates, settings and documents that still name what a change removes or moves."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from context_aware.commands.impact.edits import Edits, Former, words_in
from context_aware.graph.callers import module_name, user_at
from context_aware.graph.positions import position_in, whole_word
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.resolver import Resolver, Step
from context_aware.graph.resolve.tree import IndexedTree
from context_aware.graph.resolve.values import Class, Found, Imported, Instance, Outside, Super
from context_aware.model.facts import CALL, CONSTRUCT, Import, Role, Use
from context_aware.model.ids import Ref
from context_aware.model.notices import Call, Notice
from context_aware.model.results import UseKind
from context_aware.reply.codebase import Codebase
from context_aware.repo.git.patches import Patch
from context_aware.search.query.hits import lines_by_symbol
from context_aware.text.quoting import code
from context_aware.text.terms import name_key, name_pieces

_MOST_NAMES, _MOST_FILES = 40, 20
_MOST_IMPORTERS = 100  # files of other clones that are checked for one name
_MOST_IMPORT_CHECKS = 10_000  # changed files, and the files that may import each
# These tell of the past, so an old name is right in them.
_RECORD = re.compile(r"(?i)change-?(?:s|log)\b|history\.|news\b|releases?[/_.-]|migrat|alembic")


class BrokenUse(NamedTuple):
    user: Ref
    line: int
    reason: str
    is_exact: bool
    kind: UseKind


class BrokenUses(NamedTuple):
    found: list[BrokenUse]
    notices: list[Notice]  # if the search was cut short


def uses_of_removed(edits: Edits) -> BrokenUses:
    codebase, found = edits.codebase, list[BrokenUse]()
    # With the files that are gone, to tell where an import used to lead.
    tree = IndexedTree(codebase.root, codebase.snapshot, _gone(codebase, edits.diff.patches))
    # A key of settings or of a catalogue is not looked up by its last word.
    removed = [each for each in edits.removed if each.source.language]
    unsearched = [each.symbol.short_name for each in removed[_MOST_NAMES:]]
    for former in removed[:_MOST_NAMES]:
        name = former.symbol.short_name
        paths, is_complete = _files_that_may_use(codebase, name, former.patch.clone)
        is_gone = not _is_defined(codebase, name, former.patch.clone)
        for path in paths:
            found += _uses(codebase, tree, path, former, is_gone)
            if is_gone and len(name_pieces(name)) > 1:
                found += _mentions(edits, path, name)
        unsearched += [name] * (not is_complete and is_gone)
    lost = {patch: _lost_words(patch) for patch in edits.diff.patches}
    importers, unchecked = _possible_importers(codebase, lost)
    found += _broken_imports(codebase, tree, lost, importers)
    unsearched += unchecked
    if not unsearched and not edits.versions.skipped:
        return BrokenUses(found, [])
    way_out = Call("query", next(iter(unsearched), "NAME"), regex=True)
    notice = ("Not all uses of the removed names were looked for. Next: ", way_out)
    return BrokenUses(found, [notice])


def _is_defined(codebase: Codebase, word: str, clone: str) -> bool:
    snapshot, clone_of = codebase.snapshot, codebase.graph.tree.clone_of
    return any(
        clone_of(each.ref.path) == clone and each.name.rpartition(".")[2] == word
        for each in snapshot.named(name_key(word))
        if snapshot.entry(each.ref.path).language
    )


def _files_that_may_use(codebase: Codebase, name: str, clone: str) -> tuple[list[str], bool]:
    """And whether those are all. In another clone, a file has to import from this one."""
    graph, roles = codebase.graph, codebase.snapshot.roles
    naming = graph.files_with_word(name) if name_pieces(name) else []
    others = [path for path in naming if graph.tree.clone_of(path) != clone]
    paths = [path for path in naming if graph.tree.clone_of(path) == clone]
    imported = graph.resolver.modules.imported_clones
    paths += (path for path in others[:_MOST_IMPORTERS] if clone in imported(path))
    paths.sort(key=lambda path: roles[path] is not Role.SOURCE)
    return paths[:_MOST_FILES], len(paths) <= _MOST_FILES and len(others) <= _MOST_IMPORTERS


def _lost_words(patch: Patch) -> set[str]:
    removed, added = (
        {word for each in patch.lines if each.text[0] == sign for word in words_in(each.text)}
        for sign in "-+"
    )
    return removed - added


def _uses(
    codebase: Codebase, tree: IndexedTree, path: str, former: Former, is_gone: bool
) -> Iterator[BrokenUse]:
    """`is_gone` says that nothing else has its name, so that a use of unknown type counts too."""
    graph, name = codebase.graph, former.symbol.short_name
    view = graph.resolver.view(path)
    for use in view.usage.uses:
        if name not in use.expression.split(".") or _is_a_local(view, use, name):
            continue
        for step in graph.resolver.steps(path, use):
            if step.text != name or any(isinstance(each, Found) for each in step.values):
                continue
            is_exact = _meant_it(codebase, tree, view, step, former, is_gone)
            if is_exact or (is_gone and _may_have_meant_it(view, step, former)):
                source = graph.source(path)
                position = position_in(source, use, name)
                line = use.line if position is None else source.line_at(position)
                kind: UseKind = "call" if step.following.startswith((CALL, CONSTRUCT)) else "read"
                yield BrokenUse(user_at(view, use.offset), line, _still_uses(name), is_exact, kind)


def _still_uses(name: str) -> str:
    return f"still uses {code(name)}, which the change removes"


def _is_a_local(view: FileView, use: Use, name: str) -> bool:
    scopes = (each.scope for each in view.usage.bindings.get(name, ()))
    is_first = use.expression.partition(".")[0] == name
    return is_first and any(start <= use.offset < end for start, end in scopes)


def _meant_it(
    codebase: Codebase, tree: IndexedTree, view: FileView, step: Step, former: Former, is_gone: bool
) -> bool:
    """True if the name is looked up where the definition was, and nothing else can supply it."""
    graph, home, name = codebase.graph, former.patch.path, former.symbol.short_name
    owner = former.symbol.name.rpartition(".")[0]
    if step.receivers is None:
        imports = [each for each in view.outline.imports if each.alias == name]
        if imports:  # if the name has only moved, the import is all that has to change
            targets = (target for each in imports for target in _targets(view, each, tree))
            return is_gone and not set(_endings(home)).isdisjoint(targets)
        is_near = view.path == home or (
            view.language.has_packages and posixpath.dirname(view.path) == posixpath.dirname(home)
        )
        return is_near and not owner and name not in view.language.builtins
    for receiver in step.receivers:
        if isinstance(receiver, Imported):
            folder = receiver.module.folder if not receiver.module.file else None
            if not owner and (receiver.module.file == home or folder == posixpath.dirname(home)):
                return True
        elif isinstance(receiver, Instance | Class | Super):
            classes = graph.resolver.classes
            lineage = classes.lineage(receiver.ref)
            is_ours = any(
                graph.snapshot.symbol(ref).name == owner
                and (ref.path == home or former.symbol.owner)
                for ref in lineage
            )
            # A library's class may have the member, and so may a variable that is set elsewhere.
            has_outside = any(
                not isinstance(each, Class) for each in classes.ancestors(receiver.ref)
            )
            if (
                is_ours
                and not has_outside
                and not classes.member(receiver.ref, name, step.following)
            ):
                return True
    return False


def _may_have_meant_it(view: FileView, step: Step, former: Former) -> bool:
    """False for a library's name, a member of another type, or a method such as `get`."""
    name, is_member = former.symbol.short_name, "." in former.symbol.name
    if step.receivers is None:
        is_imported = any(each.alias == name for each in view.outline.imports)
        is_in_scope = not is_member or view.language.members_in_scope or view.language.is_template
        return is_in_scope and not is_imported and name not in view.language.builtins
    if any(isinstance(each, Outside) for each in step.receivers):
        return False
    is_own = any(isinstance(each, Instance | Class) for each in step.receivers)
    is_distinct = len(name_pieces(name)) > 1 or former.symbol.kind == "function"
    return is_member and is_distinct and (is_own or name not in view.language.library_methods)


def _mentions(edits: Edits, path: str, name: str) -> Iterator[BrokenUse]:
    """In strings, settings and documents. A line that the change itself writes is meant so."""
    codebase = edits.codebase
    entry = codebase.snapshot.entry(path)
    is_test_data = entry.is_test and not entry.language
    if _RECORD.search(path) or is_test_data or entry.role in (Role.VENDORED, Role.GENERATED):
        return
    source, lines = codebase.graph.source(path), []
    is_markup = codebase.graph.resolver.view(path).language.is_template
    for match in whole_word(name).finditer(source.text):
        if not source.language or is_markup or source.place_of(match.start()) == "string":
            lines.append(source.line_at(match.start()))
    lines = [line for line in dict.fromkeys(lines) if not edits.is_edited(path, line)]
    reason = f"still names {code(name)}, which the change removes"
    for position, own in lines_by_symbol(codebase.snapshot.outline(path).symbols, lines).items():
        yield from (BrokenUse(Ref(path, position), line, reason, False, "value") for line in own)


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
    codebase: Codebase,
    tree: IndexedTree,
    lost: dict[Patch, set[str]],
    importers: dict[Patch, list[str]],
) -> Iterator[BrokenUse]:
    """Imports that lead nowhere now, and did lead to a changed file."""
    resolver, gone = codebase.graph.resolver, _gone(codebase, lost)
    members = {word for words in lost.values() for word in words}
    by_target = cache(partial(_imports_by_target, resolver, tree, None if gone else members))
    for patch, paths in importers.items():
        old, is_gone, words = patch.old_path, patch.old_path in gone, lost[patch]
        for path in paths:
            told, imports = set(), codebase.snapshot.outline(path).imports
            for at in sorted({at for end in _endings(old) for at in by_target(path).get(end, ())}):
                member = (statement := imports[at]).member.partition(".")[0]
                what = code(old) if is_gone else f"{code(member)} from {code(old)}"
                if what in told or not (is_gone or member in words):
                    continue
                if _is_outside(resolver.modules.imported(resolver.view(path), statement)):
                    told.add(what)
                    moves = is_gone and patch.status == "renamed"
                    fate = f"moves to {code(patch.path)}" if moves else "removes"
                    reason = f"still imports {what}, which the change {fate}"
                    yield BrokenUse(Ref(path), statement.line, reason, True, "import")


def _is_outside(values: Sequence[object]) -> bool:
    return all(isinstance(each, Outside) for each in values)


def _imports_by_target(
    resolver: Resolver, tree: IndexedTree, members: set[str] | None, path: str
) -> dict[str, list[int]]:
    """The positions of a file's imports, or of those of some members, by where they lead."""
    found = defaultdict(list)
    for at, statement in enumerate(resolver.facts.outline(path).imports):
        if members is None or statement.member.partition(".")[0] in members:
            for target in _targets(resolver.view(path), statement, tree):
                found[target].append(at)
    return found


def _targets(view: FileView, statement: Import, tree: IndexedTree) -> list[str]:
    """Each is one of the `_endings` of a file that it leads to."""
    language, member = view.language, statement.member.partition(".")[0]
    if language.has_packages and member:  # a class, in a file of its name
        return [f"/{statement.module}.{member}".replace(".", "/")]
    if not statement.module:
        return []
    modules = [language.find_module(statement.module, view.path, tree)]
    if tree.has_clones:
        modules = [e.module for e in tree.across_clones.find(language, statement.module, view.path)]
    modules += [language.submodule(each, member, tree) for each in modules if each and member]
    return [each.file for each in modules if each]


def _endings(path: str) -> list[str]:
    """The path, and each of its ends from a slash on, without the extension."""
    parts = posixpath.splitext(path)[0].split("/")
    return [path, *("/" + "/".join(parts[at:]) for at in range(len(parts)))]
