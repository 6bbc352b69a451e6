"""Stack traces: an outline of each, and the source of the project's frames in call order."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from context_aware.commands.discover.seeds.records import record, record_forms
from context_aware.commands.discover.selection import Selection
from context_aware.model.ids import Ref
from context_aware.model.request import Request
from context_aware.model.results import Item
from context_aware.reply.codebase import CUT, Codebase, remarked
from context_aware.reply.fitter import Form
from context_aware.reply.short_forms import short_source
from context_aware.search.traces import Trace, find_traces
from context_aware.search.traces.folding import Library, Recursion, Step, fold
from context_aware.search.traces.locating import Located, Origin, locate_all
from context_aware.search.traces.positions import Certainty
from context_aware.text.quoting import brief
from context_aware.text.terms import terms

_MOST_TRACES = 8
_OUTLINE_SHARE = 0.4
_WINDOW_TOKENS = 210  # a few lines around the failing one, in their item
_LONG_WINDOW_TOKENS = 700  # of a function too long to show whole
_TOP_LEVEL_LINES = 2  # on each side
_QUOTE_LENGTH, _CLUE_LENGTH = 100, 300
_LINES_QUOTED = 3
_MOST_SUBJECTS = 4
_REASON_TOKENS = 120


def traces_of(request: Request) -> list[Trace]:
    return [*find_traces(request.trace), *find_traces(request.task)]


def offer_trace(selection: Selection, request: Request) -> None:
    """A trace that was given as such: whole functions, as far as the room goes."""
    if not find_traces(request.trace):
        selection.fitter.notice(
            "No stack trace was recognised in the trace's text; it is searched as words."
        )
    frames = _offer(selection, traces_of(request), is_brief=False)
    shown = [ref for ref in frames if not ref.is_file and selection.shows(ref)]
    selection.subjects |= {ref: 1 / (at + 1) for at, ref in enumerate(shown[:_MOST_SUBJECTS])}


def offer_quoted_traces(selection: Selection, traces: list[Trace]) -> None:
    """Traces in a task's text: only the lines around each failing one."""
    _offer(selection, traces, is_brief=True)


def outlines(codebase: Codebase, traces: Sequence[Trace]) -> list[tuple[Item, list[Located]]]:
    distinct = list({_places(each): each for each in traces}.values())[:_MOST_TRACES]
    found: list[tuple[Item, list[Located]]] = []
    for trace, located in zip(distinct, locate_all(codebase.graph, distinct), strict=True):
        error = trace.error.partition("\n")[0] or "A stack"
        lines = [f"{error[:200]} (outermost call first)"]
        lines += (line for step in fold(located) for line in _step_lines(codebase, step))
        found.append((record("trace", str(len(found) + 1), lines), located))
    return found


def _places(trace: Trace) -> tuple[object, ...]:
    return tuple((frame.path, frame.line, frame.function) for frame in trace.frames)


def _offer(selection: Selection, traces: list[Trace], is_brief: bool) -> list[Ref]:
    """Returns the frames, the innermost first."""
    codebase, fitter = selection.codebase, selection.fitter
    if (count := len(set(map(_places, traces)))) > _MOST_TRACES:
        selection.fitter.notice(
            f"Only the first {_MOST_TRACES} of {count} stack traces are followed."
        )
    found = outlines(codebase, traces)
    stacks = [[each for each in located if each.ref] for _, located in found]
    limit = int(fitter.room * _OUTLINE_SHARE) // max(len(found), 1)
    for outline, _ in found:
        if not selection.dropped.has(outline):
            selection.wanted.append(outline.id)
            selection.offer(record_forms(outline), None, limit)

    frames: dict[Ref, list[Located]] = {}
    for each in filter(None, (f for turn in zip_longest(*map(reversed, stacks)) for f in turn)):
        if each.ref and not selection.dropped.has_ref(each.ref):
            frames.setdefault(each.ref, []).append(each)
    for each in (frame for stack in stacks for frame in stack):
        if each.ref:
            selection.positions.setdefault(codebase.id_of(each.ref), len(selection.positions) + 1)

    for position, (ref, visits) in enumerate(frames.items()):
        lines = list(dict.fromkeys(each.line for each in visits if each.line))
        reason, left = _reason(codebase, ref, lines), fitter.room
        if selection.mark(ref, lines, reason) or (not lines and (is_brief or ref.is_file)):
            continue  # with no line to show, the outline's id says as much
        if ref.is_file:
            _offer_top_level(selection, ref, lines)
            continue
        selection.wanted.append(codebase.id_of(ref))
        limit = min(_WINDOW_TOKENS + _REASON_TOKENS // 2 * (len(lines) > 1), left)
        if not is_brief:
            # The outer frames keep room for their windows, up to half of what is left.
            spared = min(_WINDOW_TOKENS * (len(frames) - position - 1), left // 2)
            limit = max(limit, left - spared)
            if fitter.cost(codebase.item(ref, "full")) + _REASON_TOKENS > limit:
                limit = min(limit, _LONG_WINDOW_TOKENS)
        if lines:
            fill = limit > 2 * _WINDOW_TOKENS
            selection.offer_lines(ref, lines, "frame", reason, limit, fill=fill)
        else:
            clues = [*(each.frame.source for each in visits), *(each.error for each in traces)]
            selection.offer(_around_clues(codebase, ref, reason, clues), ref, limit)
    return list(frames)


def _around_clues(codebase: Codebase, ref: Ref, reason: str, clues: list[str]) -> Iterator[Form]:
    """With no failing line, a long function is cut to the code that has the trace's words."""
    item = codebase.with_enclosing(codebase.item(ref, "full"), ref)
    yield (item := replace(item, role="frame", reasons=(reason,)))
    if item.mode == "full":
        words = (word for clue in clues for word in terms(clue[:_CLUE_LENGTH]))
        yield from short_source(codebase, remarked(item, CUT), ref, dict.fromkeys(words, 1.0))


def _offer_top_level(selection: Selection, file: Ref, lines: Sequence[int]) -> None:
    """Code in no function: the whole file would mostly repeat other frames."""
    codebase, last = selection.codebase, 0
    for line in sorted(lines):
        first = max(line - _TOP_LEVEL_LINES, last + 1)
        if line > last:
            last = min(line + _TOP_LEVEL_LINES, len(codebase.lines(file.path)))
            marks = tuple(each for each in sorted(lines) if first <= each <= last)
            item = replace(
                codebase.line_range(file.path, first, last), role="frame", marked_lines=marks
            )
            item = replace(item, reasons=(_reason(codebase, file, marks),))
            selection.positions[item.id] = selection.positions[codebase.id_of(file)]
            selection.wanted.append(item.id)
            selection.offer([item])


def _reason(codebase: Codebase, ref: Ref, lines: Sequence[int]) -> str:
    """Quotes the failing line, since a mark inside the source would get copied into edits."""
    source = codebase.lines(ref.path)
    quotes = [
        f"line {number}: {brief(''.join(source[number - 1 : number]).strip(), _QUOTE_LENGTH)}"
        for number in lines[:_LINES_QUOTED]
    ]
    return f"fails at {', '.join(quotes)}" if quotes else "in the trace, at a line that has changed"


def _step_lines(codebase: Codebase, step: Step) -> Iterator[str]:
    if isinstance(step, Recursion):
        yield f"{step.times} times over:"
        yield from (f"  {line}" for each in step.cycle for line in _step_lines(codebase, each))
    elif isinstance(step, Library):
        ending = "library frame:" if step.depth == 1 else "library frames, to"
        yield f"{step.depth} {ending} {_printed(step.frames[-1])}"
    elif step.ref:
        where = f"line {step.line}" if step.line else "(the line has changed)"
        where += f" (was {step.frame.line})" * (step.certainty is Certainty.MOVED)
        yield f"{codebase.id_of(step.ref)} {where}" + " (a guess)" * step.is_guess
    elif step.origin is Origin.AMBIGUOUS:
        rivals = ", ".join(map(codebase.id_of, step.rivals[:_LINES_QUOTED]))
        yield f"ambiguous: {_printed(step)}; {len(step.rivals)} fit, such as {rivals}"
    else:
        yield f"no match: {_printed(step)}"


def _printed(located: Located) -> str:
    frame = located.frame
    place = "/".join(frame.path.split("/")[-3:]) + f":{frame.line}" * bool(frame.line)
    return " at ".join(filter(None, (frame.function[-_QUOTE_LENGTH:], place)))
