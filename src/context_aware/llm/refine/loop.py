"""Shows the model our best code, and then what it asks for, until it asks for nothing new."""

from collections.abc import Sequence

from context_aware.commands.discover.command import Refinement
from context_aware.commands.discover.picks import Pick
from context_aware.errors import warn
from context_aware.llm.chat import Chat, tokens_of
from context_aware.llm.clipping import clipped, without_controls
from context_aware.llm.refine.material import Material
from context_aware.llm.refine.names import quoted
from context_aware.llm.refine.prompts import (
    MOST_PICKS,
    MOST_READS,
    MOST_SEARCHES,
    Choice,
    Turn,
    prompt,
)
from context_aware.llm.settings import ModelError, SetupError
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.reply.places import Dropped
from context_aware.search.ranking.result import Ranking
from context_aware.text.quoting import brief

MOST_ROUNDS = 6
# The most tokens for each part of a prompt.
_TASK, _LIKELIEST, _NAMES, _RESULTS, _ONE_RESULT = 2000, 3500, 2500, 5000, 2000
_HEADINGS, _REASON, _LEAST_RESULT = 200, 20, 150

Request = tuple[str, str]  # "read" or "search", and its text


def refine(
    chat: Chat, codebase: Codebase, ranking: Ranking, added: Sequence[str], dropped: Dropped
) -> Refinement:
    """`added` are the paths of what a person has added. A failure keeps what was picked so far."""
    loop = _Loop(chat, Material(codebase, ranking, dropped), ranking)
    try:
        is_stable = loop.run(added)
        warning = "" if is_stable else f"The model still asked for more after {MOST_ROUNDS} rounds."
    except ModelError as error:
        if isinstance(error, SetupError) and not chat.usage.calls:
            raise
        warning = f"Refinement stopped early: {error}."
    if not loop.picks:
        warning = f"{warning or 'The model chose nothing.'} This pack is not refined."
    if warning:
        warn(warning)
    notices = [warning] if warning else []
    return Refinement(list(loop.picks.values()), notices + chat.notices, chat.usage)


class _Loop:
    """Each prompt stands alone, so that a round does not pay for the earlier ones again."""

    def __init__(self, chat: Chat, material: Material, ranking: Ranking) -> None:
        self._chat = chat
        self._material = material
        self._best = list(ranking.symbols)
        self._task = clipped(ranking.task.text, min(_TASK, chat.room // 4))
        self.picks: dict[str, Pick] = {}  # by id, the likeliest first

    def run(self, added: Sequence[str]) -> bool:
        """False if the rounds ran out."""
        sections = self._first(added)
        answered: list[Request] = []
        for number in range(1, MOST_ROUNDS + 1):
            turn = self._chat.reply(prompt(self._task, sections), Turn)
            self.picks = self._picks_in(turn.picks, number) or self.picks
            asked = [("read", each) for each in turn.read[:MOST_READS]]
            asked += [("search", each) for each in turn.search[:MOST_SEARCHES]]
            asked = [each for each in dict.fromkeys(asked) if each[1] and each not in answered]
            if not asked:
                return True
            if number < MOST_ROUNDS:
                sections = self._later(asked, answered)
        return False

    def _first(self, added: Sequence[str]) -> dict[str, str]:
        known = {
            "Added by the user": " ".join(map(quoted, dict.fromkeys(added[:MOST_PICKS]))),
            "Linked to the likeliest code": self._material.linked(self._best),
        }
        room = self._room(known)
        likeliest = {"Likeliest code": self._material.likeliest(min(_LIKELIEST, room * 3 // 5))}
        room = self._room(known | likeliest)
        return likeliest | known | {"File names": self._material.names(min(_NAMES, room))}

    def _later(self, asked: Sequence[Request], answered: list[Request]) -> dict[str, str]:
        """Adds to `answered` as many of the requests as the window has room for."""
        picked: list[Ref] = [each.place.ref for each in self.picks.values()]
        known = {
            "Your picks so far": "\n".join(f"{i} ({p.reason})" for i, p in self.picks.items()),
            "Linked to them": self._material.linked(picked),
            "Likeliest files": " ".join(map(quoted, self._material.ranked)),
            "You have seen": ", ".join(map(_heading, answered)),
        }
        known = {title: clipped(text, self._chat.room // 10) for title, text in known.items()}
        room = min(_RESULTS, self._room(known))
        asked = asked[: max(room // _LEAST_RESULT, 1)]
        size = min(_ONE_RESULT, room // len(asked))
        tools = {"read": self._material.read, "search": self._material.search}
        answered += asked
        return {_heading(each): tools[each[0]](each[1], size) for each in asked} | known

    def _picks_in(self, choices: Sequence[Choice | str], number: int) -> dict[str, Pick]:
        picks: dict[str, Pick] = {}
        for each in choices[: 4 * MOST_PICKS]:
            choice = Choice(each) if isinstance(each, str) else each
            words = clipped(without_controls(" ".join(choice.reason.split())), _REASON, "…")
            reason = f"model, round {number}: {brief(words) if words else 'no reason given'}"
            for place in self._material.places(choice.name)[: MOST_PICKS - len(picks)]:
                picks.setdefault(place.id, self.picks.get(place.id, Pick(place, reason)))
        return picks

    def _room(self, sections: dict[str, str]) -> int:
        return self._chat.room - tokens_of(prompt(self._task, sections)) - _HEADINGS


def _heading(request: Request) -> str:
    return f"{request[0]} {brief(request[1], 80)}"
