"""`--commit` and `--last-change`: what an author did, beside the code as it is now."""

from collections.abc import Callable, Sequence

from context_aware.commands.discover.seeds.changes import Change, Source, leads, offer_change
from context_aware.commands.discover.seeds.neighbours import offer_callers
from context_aware.commands.discover.seeds.records import listing, record
from context_aware.commands.discover.seeds.touched import Versions, touched
from context_aware.commands.discover.selection import Selection
from context_aware.errors import ContextAwareError
from context_aware.model.ids import Ref
from context_aware.model.notices import Option
from context_aware.reply.codebase import Codebase
from context_aware.repo.files.notebooks import is_notebook
from context_aware.repo.files.reading import MAX_FILE_BYTES, split_lines
from context_aware.repo.git.bases import locate_commit
from context_aware.repo.git.clones import OWN, folder_of, prefix_of, qualified, unqualified
from context_aware.repo.git.diffs import Diff, commit_diff, read_blobs, working_diff
from context_aware.repo.git.patches import text_of
from context_aware.repo.git.revisions import (
    SHORT_HASH,
    Touch,
    check_repository,
    commit_info,
    commit_named,
    empty_tree,
    find_head,
    last_touch,
)
from context_aware.search.ids.lookup import Lookup, one_subject
from context_aware.text.quoting import brief

_TELLING_LINE = 12  # characters; a shorter line could be anyone's
_PATCH_SHARE, _OWN_PATCH_SHARE = 0.65, 0.35  # of a commit, and of a symbol's last change


def change_named(codebase: Codebase, name: str) -> Change:
    """The commit that ids name as `[FOLDER:]HASH`."""
    clone, short = unqualified(name, codebase.snapshot.history.heads)
    hash_ = commit_named(folder_of(codebase.root, clone or OWN), short)
    return change_of(codebase, clone or OWN, hash_)[0]


def settled(codebase: Codebase, revision: str) -> str:
    """A name that will always mean the commit that a revision means now."""
    heads = codebase.snapshot.history.heads
    clone, hash_, _ = locate_commit(codebase.root, heads, revision)
    return qualified(clone, hash_) if any(heads) else hash_


def change_of(codebase: Codebase, clone: str, hash_: str) -> tuple[Change, Diff]:
    folder = folder_of(codebase.root, clone)
    info, short = commit_info(folder, hash_), hash_[:SHORT_HASH]
    lines = [f"{info.author}, {info.date}: " + info.message.partition("\n")[0]]
    lines += [*info.message.split("\n")[1:], ""]
    if info.is_cut_off:
        diff = Diff([], 0, {})
        lines.insert(
            1,
            "(This shallow clone ends here: the commit's diff is not known, and its code may be"
            " older. `git fetch --unshallow` gets the rest.)",
        )
    else:
        parent = info.parents[0] if info.parents else empty_tree(folder)
        diff = commit_diff(codebase.root, clone, parent, hash_)
        against = ", against the merge's first parent" * (len(info.parents) > 1)
        lines += [f"Files changed{against}: {len(diff.patches)}.", *listing(diff.patches)]
    commands = {clone: ("show", *["--first-parent"] * (len(info.parents) > 1), short)}
    summary = record("commit", qualified(clone, short) if clone else short, lines)
    return Change(summary, diff.patches, diff.withheld, f"{summary.id}:", commands), diff


def from_commit(codebase: Codebase, revision: str) -> Callable[[Selection], None]:
    clone, hash_, notice = locate_commit(codebase.root, codebase.snapshot.history.heads, revision)
    change, diff = change_of(codebase, clone, hash_)
    change = change._replace(patch_share=_PATCH_SHARE)
    versions, sources, gone = Versions(codebase), dict[Ref, Source](), 0
    for patch in change.patches:
        data = diff.blobs.get(patch.new_blob, b"")
        is_current = versions.is_current(patch.path, data)
        if not patch.lines or (patch.status == "added" and is_current):
            continue  # its patch is its source
        symbols = versions.symbols(patch.path, data)
        reason = f"changed by {hash_[:SHORT_HASH]}" + "; this is today's version" * (not is_current)
        then = split_lines(text_of(data, patch.path))
        for position, lines in touched(patch, symbols, then).items():
            if ref := versions.today(patch.path, symbols[position]):
                now = (
                    lines
                    if is_current
                    else _lines_like(codebase, ref, [then[n - 1] for n in lines])
                )
                if now or not lines or symbols[position].kind != "class":
                    sources.setdefault(ref, Source(ref, now, reason))
            else:
                gone += 1

    def offer(selection: Selection) -> None:
        selection.fitter.notice(notice)
        if gone:
            selection.fitter.notice(
                f"Definitions that the commit changed, now gone or renamed: {gone}."
            )
        if versions.skipped:
            selection.fitter.notice(
                f"Files of the commit not matched to today's code: {versions.skipped}."
            )
        offer_change(selection, change, list(sources.values()))
        selection.after_keys.append(
            lambda: offer_callers(selection, leads(codebase, sources.values()))
        )

    return offer


def from_last_change(codebase: Codebase, typed: str) -> Callable[[Selection], None]:
    targets = Lookup(codebase.root, codebase.snapshot).find(typed)
    refs = one_subject(codebase.snapshot, typed, targets, "name one")
    heads, clone = codebase.snapshot.history.heads, codebase.graph.tree.clone_of(refs[0].path)
    if heads and clone not in heads:
        raise ContextAwareError(f"{brief(typed)} is in no repository that git can read")
    check_repository(folder_of(codebase.root, clone))
    touch, is_edited = _last_touch(codebase, clone, refs)
    if touch is None:
        return lambda selection: _offer_uncommitted(selection, refs)
    reason = f"last changed by {touch.hash[:SHORT_HASH]}" + "; edited since" * is_edited
    touch = touch._replace(path=prefix_of(clone) + touch.path)
    change = change_of(codebase, clone, touch.hash)[0]._replace(focus={touch.path: touch.spans})
    own = [each for each in change.patches if each.path == touch.path]
    others = [each for each in change.patches if each.path != touch.path]
    change = change._replace(patches=own, asides=others, patch_share=_OWN_PATCH_SHARE)
    written = [line.text[1:] for each in own for line in each.lines if line.text[0] == "+"]
    sources = [
        Source(ref, _lines_like(codebase, ref, written), reason, is_whole=True) for ref in refs
    ]

    def offer(selection: Selection) -> None:
        offer_change(selection, change, sources)
        selection.after_keys.append(lambda: offer_callers(selection, refs))

    return offer


def _lines_like(codebase: Codebase, ref: Ref, written: Sequence[str]) -> list[int]:
    """Today's lines of `ref` that read as the commit wrote them."""
    item = codebase.item(ref, "full")
    telling = {line.strip() for line in written if len(line.strip()) >= _TELLING_LINE}
    lines = enumerate(item.text.split("\n"), item.start_line)
    return [number for number, line in lines if line.strip() in telling]


def _offer_uncommitted(selection: Selection, refs: Sequence[Ref]) -> None:
    name = brief(selection.codebase.id_of(refs[0]))
    selection.fitter.notice(
        (f"No commit has {name} yet; ", Option("diff", True), " shows the work so far.")
    )
    for ref in refs:
        selection.wanted.append(selection.codebase.id_of(ref))
        selection.offer_lines(
            ref, (), "changed", "not committed", selection.fitter.budget // (len(refs) + 1)
        )
    selection.subjects |= {ref: 1.0 for ref in refs if selection.shows(ref)}


def _last_touch(codebase: Codebase, clone: str, refs: Sequence[Ref]) -> tuple[Touch | None, bool]:
    """Also whether there are uncommitted edits. Those shift lines, so names find them in HEAD."""
    prefix = prefix_of(clone)
    folder, path = folder_of(codebase.root, clone), refs[0].path.removeprefix(prefix)
    if (head := find_head(folder)) is None:
        return None, True
    versions = Versions(codebase, MAX_FILE_BYTES)
    data = next(iter(read_blobs(folder, [f"{head}:./{path}"]).values()), None)
    if data is None:  # perhaps moved since
        diff = working_diff(codebase.root, {clone: head}, codebase.snapshot.stamps)
        if moved := [p for p in diff.patches if p.own_path == path and p.status == "renamed"]:
            path = moved[0].old_path.removeprefix(prefix)
            data = next(iter(read_blobs(folder, [f"{head}:./{path}"]).values()), None)
    if refs[0].is_file:
        is_edited = data is not None and codebase.snapshot.entry(refs[0].path).has_text
        is_edited = is_edited and text_of(data or b"", path) != codebase.text(refs[0].path)
        return last_touch(folder, path, []), is_edited
    now = [codebase.snapshot.symbol(ref) for ref in refs]
    symbols = versions.symbols(prefix + path, data or b"")
    namesakes = [each for each in symbols if each.name == now[0].name]
    then = [s for s in namesakes if s.suffix in {each.suffix for each in now}] or namesakes
    if not then:
        return None, True
    # Git counts the lines of a notebook's JSON, so there the whole file stands for a definition.
    ranges = [] if is_notebook(path) else [(each.start_line, each.end_line) for each in then]
    touch = last_touch(folder, path, ranges)
    if touch is None:
        raise ContextAwareError(
            (f"git cannot follow the history of {brief(path)}; try ", Option("commit"))
        )
    old, new = split_lines(text_of(data or b"", path)), codebase.lines(refs[0].path)
    before = [old[each.start_line - 1 : each.end_line] for each in then]
    return touch, before != [new[each.start_line - 1 : each.end_line] for each in now]
