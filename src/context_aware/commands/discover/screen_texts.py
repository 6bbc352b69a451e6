"""Offers the way from a text on the screen to its key, and on to the code that shows it."""

from msgspec.structs import replace

from context_aware.commands.discover.selection import Selection
from context_aware.model.notices import Call
from context_aware.model.results import PackRole
from context_aware.reply.codebase import has_line
from context_aware.search.texts.screens import ScreenText, Step
from context_aware.text.quoting import brief

_ALL_PLACES = 100
_AROUND, _FEW_USES = 2, 3  # lines on each side of a use, if there are fewer


def offer_texts(selection: Selection, texts: list[ScreenText], *, is_all: bool) -> None:
    """`is_all` if the task asks for nothing else."""
    for text in texts:
        # A text that the title does not quote is a hint, and is worth little if it is common.
        if not text.is_in_title and not 0 < len(text.uses) <= _FEW_USES:
            continue
        around = _AROUND if is_all and len(text.uses) < _FEW_USES else 0
        role: PackRole = "key" if is_all else "candidate"
        lost = sum(not _offer(selection, step, role, around) for step in text.steps)
        if text.is_in_title and (lost or text.left_out or not text.is_complete):
            search = Call("query", text.text, limit=_ALL_PLACES)
            selection.fitter.notice(
                (f"More places may show {brief(text.text)}; ", search, " lists them.")
            )


def _offer(selection: Selection, step: Step, role: PackRole, around: int) -> bool:
    codebase, ref = selection.codebase, step.ref
    item, reasons = codebase.item(ref, "list"), tuple(filter(None, [step.reason]))
    if step.lines and all(selection.shows_line(ref.path, line) for line in step.lines):
        return True
    lines, own = set(step.lines), range(item.start_line, item.end_line + 1)
    if before := selection.fitter.item(item.id):
        lines.update(line for line in own if has_line(before, line))
        role, reasons = before.role or role, (*reasons, *before.reasons)
    if step.lines:
        near = {
            n + step_ for n in step.lines for step_ in range(-around, around + 1) if not step.is_key
        }
        item = codebase.matches(ref, lines | near.intersection(own))
        item = replace(
            item,
            marked_lines=step.lines
            if near - lines or (before and before.role == "key")
            else item.marked_lines,
        )
    taken = selection.offer([replace(item, role=role, reasons=reasons)], ref)
    return taken is not None or selection.dropped.has_ref(ref)
