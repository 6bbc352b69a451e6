"""`retrieve`: items in the order in which they are asked for, as far as the budget goes."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from context_aware.commands.notes import include_notes
from context_aware.commands.scope import scope_notices
from context_aware.errors import IdError
from context_aware.model.notices import Call, Notice, Option, joined
from context_aware.model.results import Item, Mode
from context_aware.reply.codebase import FOR_ALL_OF_IT, Codebase, check_size, remarked
from context_aware.reply.document import Part
from context_aware.reply.fitter import Fitter, Form, Output, fit
from context_aware.reply.forms import shortened
from context_aware.reply.places import Place, find_places
from context_aware.reply.replies import Reply
from context_aware.search.ids.lookup import SharedWithTestsError
from context_aware.text.quoting import brief, first_few
from context_aware.text.tokens import count_tokens

FEWER_DEPENDENCIES = (12, 3, 0)
_IDS_IN_A_NOTICE = 3
_FOR_ITS_PARTS = "retrieve its parts, by name or by lines"
_FILES_WITH_DEPENDENCIES = 20  # in a larger folder they would outweigh the skeletons
_FUNCTIONS_WITH_CALLERS = 20  # each takes a search
_NO_CALLERS = (
    f"Callers are looked for only for the first {_FUNCTIONS_WITH_CALLERS} functions; retrieve"
    " another one for its own."
)
_NO_DEPENDENCIES = "A large folder comes without dependencies; retrieve a file for its own."


def retrieve(codebase: Codebase, ids: Sequence[str], mode: Mode, output: Output) -> Reply:
    wanted: dict[str, tuple[Place | Item, bool]] = {}
    notices: list[Notice] = []
    errors: list[IdError] = []
    for typed in dict.fromkeys(ids):
        try:
            found = find_places(codebase, typed)
        except IdError as error:
            # In a brief, one wrong id among several should not cost a second call for the others.
            if not output.is_brief:
                raise
            if not isinstance(error, SharedWithTestsError):
                errors.append(error)
                continue
            first, *others = error.candidates
            found = find_places(codebase, first)
            notices.append(f"Outside source, {brief(typed)} is also {first_few(others, 2)}.")
        ours = [each.ref for each in found if isinstance(each, Place) and each.codebase is codebase]
        if output.budget is None and mode != "list":
            check_size(codebase, typed, ours, "give a ", Option("budget"))
        if is_folder := len(ours) > 1 and ours[0].is_file:
            notices += scope_notices(codebase.snapshot)  # it may reach beyond the indexed parts
        is_bare = is_folder and len(ours) > _FILES_WITH_DEPENDENCIES
        if is_bare and mode != "list" and not output.is_brief:
            notices.append(_NO_DEPENDENCIES)
        wanted |= {each.id: (each, is_bare) for each in found}
    if errors and not wanted:
        raise errors[0]
    notices += (joined("Not retrieved: ", each.notice, ".") for each in errors)

    functions = [id_ for id_, (each, _) in wanted.items() if _has_callers(each, mode, output)]
    searched, unsearched = (
        set(functions[:_FUNCTIONS_WITH_CALLERS]),
        set(functions[_FUNCTIONS_WITH_CALLERS:]),
    )

    def build(fitter: Fitter) -> Reply:
        fitter.notice(*notices)
        include_notes(fitter, codebase)
        for id_, (each, is_bare) in wanted.items():
            if id_ in unsearched:
                fitter.notice(_NO_CALLERS)
            forms = (
                _listing(each)
                if isinstance(each, Item)
                else _forms(each, mode, output, is_bare=is_bare, is_linked=id_ in searched)
            )
            if not fitter.offer(forms if fitter.items else map(_as_too_long_alone, forms)):
                break
        return finish(fitter, list(wanted), mode)

    return fit(output, build)


def _as_too_long_alone(form: Form) -> Form:
    """The first item has the whole budget, so retrieving it again would give the same."""

    def reworded(part: Part) -> Part:
        if not isinstance(part, Item):
            return part
        return replace(part, remark=part.remark.replace(FOR_ALL_OF_IT, _FOR_ITS_PARTS))

    if callable(form):
        return lambda size: (part := form(size)) and reworded(part)
    return reworded(form)


def finish(fitter: Fitter, wanted: Sequence[str], mode: Mode, about: str = "") -> Reply:
    """The items in the order of the ids that were `wanted`, and a notice of the others."""

    def omitted() -> list[str]:
        return [each for each in wanted if not fitter.item(each)]

    def omission() -> Notice:
        if not (ids := omitted()):
            return ""
        options = {} if mode == "full" else {"mode": mode}
        call = Call("retrieve", *ids[:_IDS_IN_A_NOTICE], **options)
        rest = ("; a larger ", Option("budget"), " gets more") if ids[_IDS_IN_A_NOTICE:] else ()
        return (f"{len(ids)} more left out for the budget{about}. Next: ", call, *rest, ".")

    def assemble(parts: Sequence[object]) -> Reply:
        items = {each.id: each for each in parts if isinstance(each, Item)}
        return Reply(items=tuple(items[i] for i in wanted if i in items), omitted=tuple(omitted()))

    return fitter.finish(assemble, omission)


def _has_callers(wanted: Place | Item, mode: Mode, output: Output) -> bool:
    if isinstance(wanted, Item) or wanted.lines or wanted.ref.is_file:
        return False
    item = wanted.codebase.item(wanted.ref, "list")
    is_asked = mode == "full" if output.is_brief else mode != "list"
    return is_asked and item.kind == "function" and not item.library


def _forms(
    place: Place, mode: Mode, output: Output, *, is_bare: bool, is_linked: bool
) -> Iterator[Form]:
    from context_aware.commands.callers import (  # `query` starts faster without
        with_callers,
        with_links,
    )

    codebase, ref, lines = place
    if lines:
        yield (item := place.item("full"))
        yield partial(codebase.cut, item, ref)
        return
    whole = item = codebase.with_enclosing(codebase.item(ref, mode), ref)
    if output.is_brief:
        yield with_links(codebase, item, ref) if is_linked else item
        yield item
        yield from shortened(codebase, item, ref)
        return
    if is_linked:
        whole = with_callers(codebase, item, ref)
    yield whole if is_bare else codebase.with_dependencies(whole, ref)
    if not is_bare:
        yield from (codebase.with_dependencies(item, ref, most) for most in FEWER_DEPENDENCIES)
    yield from shortened(codebase, item, ref, counts=() if is_bare else FEWER_DEPENDENCIES)


def _listing(folder: Item) -> list[Form]:
    """A library's folder."""
    names = folder.text.split("\n")

    def first_names(size: int) -> Item:
        count = len(names) * size // (count_tokens(folder.text) + 1)
        remark = f"cut to {count} of {len(names)} names for the budget"
        return remarked(replace(folder, mode="excerpt", text="\n".join(names[:count])), remark)

    return [folder, first_names]
