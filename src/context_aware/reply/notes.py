"""Puts notes into a reply: with the items that they are about, and at the end of a pack."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.errors import ContextAwareError, UsageError
from context_aware.model.ids import Ref
from context_aware.model.results import Item, Note
from context_aware.notes import storage
from context_aware.notes.bullets import Bullet, Tie
from context_aware.notes.search import relevant
from context_aware.notes.ties import Ties, paths_in
from context_aware.reply.codebase import Codebase
from context_aware.reply.render import item_tokens, note_tokens
from context_aware.reply.replies import Pack, R, Reply, counted
from context_aware.text.quoting import command
from context_aware.text.tokens import count_tokens

_SHARE = 0.2  # of the budget: the most that notes take away from code
_AROUND_A_NOTICE = 12  # tokens
_MOST_FOR_A_TASK = 5


class _Placed(NamedTuple):
    note: Note
    position: int | None  # that of its item; None at the end of a pack


def with_notes(
    codebase: Codebase, reply: R, budget: int | None, rebuild: Callable[[int], R], task: str = ""
) -> R:
    """The reply with its notes. If they do not fit, `rebuild` makes it for a smaller budget."""
    problems: list[str] = []
    try:
        bullets = storage.read(codebase.root)
    except ContextAwareError as error:
        bullets, problems = [], [f"No notes are shown: {error}."]
    placer = _Placer(codebase, bullets, task)
    placed = placer.place(reply)
    whole = _attached(reply, placed, problems)
    if budget is None or whole.tokens <= budget:
        return whole
    wanted = min(whole.tokens - reply.tokens, int(budget * _SHARE)) + _notice_tokens()
    with suppress(UsageError):  # too small for anything: the code comes first
        reply = rebuild(max(budget - wanted, 1))
    return _fitted(reply, placer.place(reply), problems, budget)


def _fitted(reply: R, placed: Sequence[_Placed], problems: list[str], budget: int) -> R:
    if (whole := _attached(reply, placed, problems)).tokens <= budget:
        return whole
    room = budget - reply.tokens - _notice_tokens() - sum(map(count_tokens, problems))
    kept = []
    for each in placed:
        if (tokens := note_tokens(each.note)) <= room:
            kept.append(each)
            room -= tokens
    for count in reversed(range(len(kept) + 1)):
        left_out = len(placed) - count
        fewer = _attached(reply, kept[:count], problems + [_notice(left_out)] * bool(left_out))
        if fewer.tokens <= budget:
            return fewer
    return reply


def _notice(left_out: int) -> str:
    return f"Notes left out for the budget: {left_out}. See {command('notes', 'list')}."


def _notice_tokens() -> int:
    return count_tokens(_notice(1000)) + _AROUND_A_NOTICE


def _attached(reply: R, placed: Sequence[_Placed], notices: Sequence[str]) -> R:
    if not placed and not notices:
        return reply
    items, by_position = list(reply.items), defaultdict(list)
    for note, position in placed:
        by_position[position].append(note)
    for position, notes in by_position.items():
        if position is not None:
            item = replace(items[position], notes=(*items[position].notes, *notes))
            items[position] = replace(item, tokens=item_tokens(item))
    reply = replace(reply, items=tuple(items), notices=(*reply.notices, *notices))
    if last := tuple(note for note, position in placed if position is None):
        reply = replace(reply, notes=last)
    return counted(reply)


class _Placer:
    def __init__(self, codebase: Codebase, bullets: Sequence[Bullet], task: str) -> None:
        self._codebase = codebase
        self._ties = Ties(codebase.root, codebase.snapshot, codebase.lines)
        self._tied = [bullet for bullet in bullets if bullet.ties]
        self._relevant = relevant(bullets, task) if task else []

    def place(self, reply: Reply) -> list[_Placed]:
        """Each note once, the most important first."""
        order = list(enumerate(reply.items))
        if isinstance(reply, Pack):
            order.reverse()  # its best item is the last
        paths = {item.path for item in reply.items}
        near = [(b, t) for b in self._tied for t in b.ties if paths & self._paths(t)]
        positions: dict[Bullet, int | None] = {}
        for is_about in (self._names, self._holds):
            for position, item in order:
                for bullet, tie in near:
                    if bullet not in positions and is_about(item, tie):
                        positions[bullet] = position
        if isinstance(reply, Pack):
            keys = {Ref(item.path) for item in reply.items if item.role == "key"}
            on_key_files = [b for b, tie in near if keys.intersection(self._ties.refs(tie))]
            others = dict.fromkeys(b for b in self._relevant + on_key_files if b not in positions)
            positions |= dict.fromkeys(list(others)[:_MOST_FOR_A_TASK])
        return [_Placed(self._ties.checked(bullet), at) for bullet, at in positions.items()]

    def _paths(self, tie: Tie) -> set[str]:
        """Without opening a file, where the id allows."""
        return set(paths_in(tie)) if tie.digest else {ref.path for ref in self._ties.refs(tie)}

    def _names(self, item: Item, tie: Tie) -> bool:
        return any(self._codebase.id_of(ref) == item.id for ref in self._ties.refs(tie))

    def _holds(self, item: Item, tie: Tie) -> bool:
        """True if the item shows the symbol, or is the class or file that had it."""
        if item.mode == "list":
            return False
        if not (refs := self._ties.refs(tie)):
            place = tie.id.partition(":")[2]
            return place.startswith(
                (f"{item.path}:{item.name}.", item.id.removeprefix("file:") + ":")
            )
        symbols = (
            self._codebase.facts.symbol(r) for r in refs if r.path == item.path and not r.is_file
        )
        return any(item.start_line <= symbol.name_line <= item.end_line for symbol in symbols)
