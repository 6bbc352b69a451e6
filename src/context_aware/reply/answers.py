"""What `ask` returns."""

from msgspec import Struct
from msgspec.structs import replace

from context_aware.model.results import Citation, Format, ModelUsage
from context_aware.reply import render
from context_aware.text.quoting import backtick_fence, code


class Answer(Struct, frozen=True, kw_only=True):
    """A model's words. That its citations exist is checked; that it is right is not."""

    text: str
    citations: tuple[Citation, ...]
    usage: ModelUsage
    tokens: int = 0  # estimated, for the longer of the XML and the Markdown
    notices: tuple[str, ...] = ()

    def render(self, format: Format = "xml") -> str:
        return render.in_format(format, self, _xml, _markdown)


def counted_answer(answer: Answer) -> Answer:
    return replace(answer, tokens=render.whole_tokens(_xml(answer), _markdown(answer)))


def _xml(answer: Answer) -> str:
    citations = [
        render.printable(f"  <citation{render.attributes(id=c.id, at=f'{c.path}:{c.line}')}/>")
        for c in answer.citations
    ]
    text = f"  <answer>{render.escaped(answer.text)}</answer>"
    return render.xml_document(answer.notices, [text, *citations])


def _markdown(answer: Answer) -> str:
    fence = backtick_fence(answer.text, 3)
    citations = (f"- {code(f'{c.path}:{c.line}')} {code(c.id)}" for c in answer.citations)
    blocks = [*(f"> {notice}" for notice in answer.notices), f"{fence}text\n{answer.text}\n{fence}"]
    return render.printable("\n\n".join(filter(None, [*blocks, "\n".join(citations)])))
