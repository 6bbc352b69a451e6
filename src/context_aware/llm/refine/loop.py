"""File names -> skeletons, round after round -> the order of the chosen files' functions."""

from collections.abc import Sequence

from context_aware.commands.discover.command import Refinement
from context_aware.errors import warn
from context_aware.llm.chat import Chat, cost_notice, tokens_of
from context_aware.llm.clipping import clipped, without_controls
from context_aware.llm.messages import Message
from context_aware.llm.refine import prompts
from context_aware.llm.refine.candidates import Candidates
from context_aware.llm.refine.names import NameTree
from context_aware.llm.refine.prompts import MOST_FILES, MOST_FOLDERS, MOST_SYMBOLS, Pick
from context_aware.llm.settings import TOKENS_VARIABLE, ModelError, SetupError
from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.reply.places import Dropped
from context_aware.search.ranking.result import Ranking
from context_aware.text.quoting import brief

MOST_ROUNDS = 4
_MOST_VIEWS = 4  # of the file names: the root, and then down by folder
# The most tokens for each part of a prompt.
_TASK, _NAMES, _FIRST_ROUND, _LATER_ROUND, _ORDERING = 3000, 7000, 13_000, 7000, 7000
_FIRST_RANKED, _LATER_RANKED, _NEIGHBOURS = 12, 6, 6  # files in a round
_REASON_TOKENS = 20


def refine(
    chat: Chat, codebase: Codebase, ranking: Ranking, added: Sequence[str], dropped: Dropped
) -> Refinement:
    """`added` are the paths of what a person has added. A failure keeps what was chosen so far."""
    loop = _Loop(chat, Candidates(codebase, ranking, dropped), ranking)
    warning = ""
    try:
        warning = loop.choose_files(added)
        loop.order_symbols()
    except ModelError as error:
        if isinstance(error, SetupError) and not chat.usage.calls:
            raise
        warning = f"Refinement stopped early: {error}."
    if not loop.files:
        warning = f"{warning or 'The model chose no file.'} This pack is not refined."
    if warning:
        warn(warning)
    outcome = warning or f"The model's choice was stable after {loop.rounds} rounds."
    reasons = {Ref(path): reason for path, reason in loop.files.items()} | loop.symbols
    # A file of which the model named no symbol has its likeliest one stand for it.
    covered = {ref.path for ref in loop.symbols}
    others = [path for path in loop.files if path not in covered]
    picks = [*loop.symbols, *(next(iter(loop.candidates.symbols(p)), Ref(p)) for p in others)]
    notices = (outcome, cost_notice(chat.usage))
    return Refinement(list(loop.files), picks, reasons, notices, chat.usage)


class _Loop:
    def __init__(self, chat: Chat, candidates: Candidates, ranking: Ranking) -> None:
        self._chat = chat
        self._task = clipped(ranking.task.text, min(_TASK, chat.room // 4))
        self._words = ranking.task.sequence
        self._seen: set[str] = set()
        self.candidates = candidates
        self.rounds = 0
        # The choices so far, the likeliest first, each with its round and reason.
        self.files: dict[str, str] = {}
        self.symbols: dict[Ref, str] = {}

    def choose_files(self, added: Sequence[str]) -> str:
        """Returns a warning if the choice did not settle."""
        added = [path for path in added if path in self.candidates.roles][:MOST_FILES]
        ranked = self.candidates.ranked
        # Our best come before the guesses, in case a small window holds only a few.
        seeds = [*ranked[:2], *self._guesses(), *ranked[2:_FIRST_RANKED]]
        history: list[dict[str, str]] = []
        while self.rounds < MOST_ROUNDS:
            messages = self._round(seeds, added)
            ordering = min(_ORDERING, self._chat.room)
            if self.files and not self._chat.can_afford(tokens_of(messages), ordering):
                return f"Refinement stopped at the limit of tokens; raise {TOKENS_VARIABLE}."
            picks = self._chat.reply(messages, prompts.Files).files
            self.rounds += 1
            chosen = self._files_in(picks)
            if history and chosen.keys() == history[-1].keys():
                self.files = chosen
                return ""
            if history and not chosen:
                return "The model then chose no file, so its earlier choice is kept."
            for position, earlier in enumerate(history):
                if earlier.keys() == chosen.keys():
                    self.files = {p: why for each in history[position:] for p, why in each.items()}
                    return "The model's choice went round in a cycle, so all its files are kept."
            history.append(chosen)
            self.files, seeds = chosen, list(chosen)
        return f"The model's choice was not stable within the limit of {MOST_ROUNDS} rounds."

    def order_symbols(self) -> None:
        paths = [path for path in self.files if self.candidates.symbols(path)]
        if not paths:
            return
        skeletons = self.candidates.skeletons(paths, self._room(prompts.ORDER, _ORDERING))
        messages = prompts.prompt(prompts.ORDER, self._task, "\n".join(skeletons.values()))
        for pick in map(_as_pick, self._chat.reply(messages, prompts.Symbols).symbols):
            for ref in self.candidates.symbols_named(pick.name, paths):
                if len(self.symbols) < MOST_SYMBOLS and ref not in self.symbols:
                    # Its round is the one that brought its file in.
                    round_, _, of_file = self.files[ref.path].partition(": ")
                    self.symbols[ref] = f"{round_}: {_reason(pick) or of_file}"

    def _guesses(self) -> list[str]:
        """From names alone. Those from a deeper view come first."""
        tree, room = NameTree(self.candidates.roles, self._words), self._room(prompts.GUESS, _NAMES)
        guesses: list[str] = []
        tops, opened = [""], set[str]()
        for _ in range(_MOST_VIEWS):
            text, shown = tree.view(tops, room)
            opened |= {*tops, *shown}
            messages = prompts.prompt(prompts.GUESS, self._task, text)
            # The skeletons matter more than the names.
            later = (min(each, self._chat.room) for each in (_FIRST_ROUND, _ORDERING))
            if not self._chat.can_afford(tokens_of(messages), *later):
                break
            reply = self._chat.reply(messages, prompts.Guesses)
            named = filter(None, map(self.candidates.file_named, reply.files[: 4 * MOST_FILES]))
            guesses = list(dict.fromkeys([*named, *guesses]))
            folders = dict.fromkeys(f"{f.removeprefix('./').strip('/')}/" for f in reply.folders)
            tops = [f for f in folders if f in tree.folders and f not in opened][:MOST_FOLDERS]
            if not tops:
                break
        return guesses[:MOST_FILES]

    def _round(self, seeds: Sequence[str], added: Sequence[str]) -> list[Message]:
        seeds = list(dict.fromkeys([*seeds, *added]))
        paths = [*seeds, *self.candidates.neighbours(seeds)[:_NEIGHBOURS]]
        if self.rounds:
            unseen = [p for p in self.candidates.ranked if p not in self._seen and p not in paths]
            paths += unseen[:_LATER_RANKED]
        room = self._room(prompts.CHOOSE, _LATER_ROUND if self.rounds else _FIRST_ROUND)
        skeletons = self.candidates.skeletons(paths, room)
        self._seen.update(skeletons)
        return prompts.prompt(prompts.CHOOSE, self._task, "\n".join(skeletons.values()))

    def _files_in(self, picks: Sequence[Pick | str]) -> dict[str, str]:
        chosen: dict[str, str] = {}
        for pick in map(_as_pick, picks[: 4 * MOST_FILES]):
            if (path := self.candidates.file_named(pick.name)) and len(chosen) < MOST_FILES:
                reason = f"model, round {self.rounds}: {_reason(pick) or 'no reason given'}"
                chosen.setdefault(path, self.files.get(path, reason))
        return chosen

    def _room(self, instructions: str, most: int) -> int:
        return min(most, self._chat.room - tokens_of(prompts.prompt(instructions, self._task, "")))


def _as_pick(pick: Pick | str) -> Pick:
    return Pick(pick) if isinstance(pick, str) else pick


def _reason(pick: Pick) -> str:
    words = clipped(without_controls(" ".join(pick.reason.split())), _REASON_TOKENS, "…")
    return brief(words) if words else ""
