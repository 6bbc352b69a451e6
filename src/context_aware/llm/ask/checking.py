"""Makes an answer of what the model said: places that exist, no file contents, within a budget."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.errors import IdError, UsageError
from context_aware.llm.ask.exploring import Finding
from context_aware.llm.clipping import clipped, without_controls
from context_aware.llm.settings import ModelError
from context_aware.model.ids import FILE, Ref
from context_aware.model.results import Citation, ModelUsage
from context_aware.reply.answers import Answer, counted_answer
from context_aware.reply.codebase import Codebase
from context_aware.reply.replies import too_small
from context_aware.search.ids.lookup import Lookup
from context_aware.text.tokens import count_tokens

_MOST_SOURCES = 12
_SHORTEST_QUOTE = 30  # characters; a shorter line may be just a name
_FENCED = re.compile(r"(?s)(```|~~~).*?(?:\1|\Z)")
_PLACE = re.compile(
    r"""(?x) (?<![\w./@-]) (?:
      (?:file|class|function|variable): [^\s`'",;()\[\]]* [\w/]
    | (?!\w+://) [\w./@-]+ \.[A-Za-z]\w* :\d+ (?:-\d+)?
    | [\w.@-]+ (?:/[\w.@-]+)+ \.[A-Za-z]\w* (?::[A-Za-z_][\w.]*\w)?
    )"""
)
_NO_CODE, _NO_PLACE = "[code left out]", "[no such place]"
_CUT = "The answer is cut for the budget; give a larger --budget."


def checked(codebase: Codebase, finding: Finding, usage: ModelUsage) -> Answer:
    citations: list[Citation | None] = []

    def check(match: re.Match[str]) -> str:
        citations.append(_citation(codebase, match[0]))
        return match[0] if citations[-1] else _NO_PLACE

    text = _without_code(without_controls(finding.text), finding.read).strip()
    if not text:
        raise ModelError("the model's answer was empty; ask again, or try another model")
    text = _PLACE.sub(check, text)
    citations += (_citation(codebase, each) for each in finding.sources[: 2 * _MOST_SOURCES])
    found = tuple(dict.fromkeys(filter(None, citations)))[:_MOST_SOURCES]
    notices = list(finding.notices)
    if invented := citations.count(None):
        notices.append(f"Places that the model cited but that were not found: {invented}.")
    if not found:
        notices.append("The answer cites no place that exists; treat it as a guess.")
    return Answer(text=text, citations=found, notices=tuple(notices), usage=usage)


def fitted(answer: Answer, budget: int) -> Answer:
    """The text gives way down to a third of the budget, then the later citations."""
    if (answer := counted_answer(answer)).tokens <= budget:
        return answer
    answer = counted_answer(replace(answer, notices=(_CUT, *answer.notices)))
    while answer.tokens > budget:
        length, excess = count_tokens(answer.text), answer.tokens - budget
        text = clipped(answer.text, max(length - excess, length * 3 // 4), "…")
        if len(answer.citations) > 1 and length <= budget // 3:
            answer = replace(answer, citations=answer.citations[:-1])
        elif 1 < len(text) < len(answer.text):
            answer = replace(answer, text=text)
        else:
            raise too_small(budget, answer.tokens)
        answer = counted_answer(answer)
    return answer


def _without_code(text: str, read: Sequence[str]) -> str:
    text = _FENCED.sub(_NO_CODE, text)
    lines = {
        match[1].strip() for result in read for match in re.finditer(r"(?m)^(?:\d+)?\s(.*)", result)
    }
    for line in sorted(lines, key=lambda line: (-len(line), line)):
        if len(line) >= _SHORTEST_QUOTE and " " in line:
            text = text.replace(line, _NO_CODE)
    return text


def _citation(codebase: Codebase, written: str) -> Citation | None:
    try:
        targets = Lookup(codebase.root, codebase.snapshot, suggests=False).find(written.strip(" `"))
    except (IdError, UsageError):
        return None
    if len({each.ref.path for each in targets}) != 1:
        return None
    ref, lines = targets[0]
    symbols = codebase.snapshot.outline(ref.path).symbols
    if not lines:
        line = 1 if ref.is_file else symbols[ref.position].name_line
        return Citation(id=codebase.id_of(ref), path=ref.path, line=line)
    # Parents come first, so the last is the innermost.
    around = [at for at, s in enumerate(symbols) if s.start_line <= lines[0] <= s.end_line]
    inner = Ref(ref.path, around[-1] if around else FILE)
    return Citation(id=codebase.id_of(inner), path=ref.path, line=lines[0])
