"""Makes an answer of what the model said: places that exist, no long listings, within a budget."""

import re

from msgspec.structs import replace

from context_aware.errors import IdError, UsageError
from context_aware.llm.ask.exploring import Finding
from context_aware.llm.clipping import clipped, without_controls
from context_aware.llm.settings import ModelError
from context_aware.model.ids import FILE, Ref
from context_aware.model.notices import Option
from context_aware.model.results import Citation, ModelUsage
from context_aware.reply.codebase import Codebase
from context_aware.reply.document import Part, Passage
from context_aware.reply.fitter import Fitter, Form
from context_aware.reply.replies import Answer
from context_aware.search.ids.lookup import Lookup

_MOST_SOURCES = 12
_LONGEST_QUOTE = 6  # lines of a fenced block; the reader can retrieve a longer one
_FENCED = re.compile(r"(?s)(```|~~~).*?(?:\1|\Z)")
_PLACE = re.compile(
    r"""(?x) (?<![\w./@-]) (?:
      (?:file|class|function|variable): [^\s`'",;()\[\]]* [\w/]
    | (?!\w+://) [\w./@-]+ \.[A-Za-z]\w* :\d+ (?:-\d+)?
    | [\w.@-]+ (?:/[\w.@-]+)+ \.[A-Za-z]\w* (?::[A-Za-z_][\w.]*\w)?
    )"""
)
_NO_CODE, _NO_PLACE = "[code left out]", "[no such place]"
_CUT = ("The answer is cut for the budget; give a larger ", Option("budget"), ".")


def checked(codebase: Codebase, finding: Finding, usage: ModelUsage) -> Answer:
    citations: list[Citation | None] = []

    def check(match: re.Match[str]) -> str:
        citations.append(_citation(codebase, match[0]))
        return match[0] if citations[-1] else _NO_PLACE

    text = _FENCED.sub(_if_short, without_controls(finding.text)).strip()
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


def fitted(answer: Answer, fitter: Fitter) -> Answer:
    """The text gets a third of the budget first, and then whatever the citations leave."""
    whole = Passage("answer", answer.text)
    forms: list[Form] = [whole, lambda size: whole._replace(text=clipped(whole.text, size, "…"))]
    fitter.notice(*answer.notices)
    fitter.offer(forms, fitter.budget // 3)
    for citation in answer.citations:
        if not fitter.offer([citation]):
            break
    fitter.offer(forms)

    def assemble(parts: list[Part]) -> Answer:
        text = "".join(each.text for each in parts if isinstance(each, Passage))
        return replace(
            answer, text=text, citations=tuple(c for c in answer.citations if c in parts)
        )

    return fitter.finish(
        assemble, lambda: "" if fitter.parts == [whole, *answer.citations] else _CUT
    )


def _if_short(block: re.Match[str]) -> str:
    return block[0] if block[0].count("\n") <= _LONGEST_QUOTE + 1 else _NO_CODE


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
