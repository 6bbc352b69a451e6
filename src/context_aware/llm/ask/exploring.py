"""Lets the model use its tools until it answers, within the limits of steps, tokens and window."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct, json

from context_aware.llm.ask.tools import Tool
from context_aware.llm.chat import DATA_WARNING, Chat, tokens_of
from context_aware.llm.clipping import clipped
from context_aware.llm.messages import Message
from context_aware.llm.settings import TOKENS_VARIABLE

MOST_STEPS, _MOST_CALLS = 12, 4  # the latter in one step
_LONGEST_RESULT, _LONGEST_QUESTION, _LONGEST_SUMMARY = 4000, 2000, 1000
_FIRST_RESULT, _SHORTEST_RESULT = 2000, 300
_LONGEST_HISTORY = 16_000  # each step pays for all of it again
_STEP_TOKENS = 150  # the tools' calls, and what is said around their results

_INSTRUCTIONS = f"""You answer a question about a code repository. {DATA_WARNING}
To read more, make up to {_MOST_CALLS} calls a turn. Reply in JSON: \
{{"calls": [{{"tool": "query", "input": "..."}}], "answer": "", "sources": []}}
- discover: the code for a question.
- query: search for words or a name.
- grep: the lines that match a regular expression.
- retrieve: read path:Class.method, a path, or path:10-40.
- refs: the callers, callees, subtypes and tests of path:Class.method.
- map: an overview of a folder; an empty input is the whole repository.
As soon as you know, make no calls, and give the "answer" in a few sentences. "sources" lists the \
path:line places that support it. If you did not find out, say so."""
_REPEATED = "You have this result above. Try something else, or answer."
_SUMMARISE = """Your window is filling. Sum up what you have learnt that bears on the question, \
with its ids and path:line places, and what is left to check. Reply in JSON: {"summary": "..."}"""
_CONCLUDE = """No more tools can be used. Answer from what you have read. \
Reply in JSON: {"answer": "...", "sources": ["path:line"]}"""


class ToolCall(Struct, frozen=True):
    tool: Tool
    input: str = ""


class Step(Struct):
    calls: list[ToolCall] = []
    answer: str = ""
    sources: list[str] = []

    def __post_init__(self) -> None:
        if not self.calls and not self.answer:
            raise ValueError("neither calls nor an answer")


class Summary(Struct):
    summary: str


class Conclusion(Struct):
    answer: str
    sources: list[str] = []


class Finding(NamedTuple):
    """As the model gave it: nothing is checked yet."""

    text: str
    sources: list[str]
    notices: list[str]


def explore(chat: Chat, question: str, use: Callable[[Tool, str, int], str]) -> Finding:
    room = min(chat.room, _LONGEST_HISTORY)
    result_room = min(_LONGEST_RESULT, room // 4)
    asked = clipped(question, min(_LONGEST_QUESTION, room // 8))
    notices = [] if asked == question else ["The model saw only the start of the question."]
    # The first search costs no call of the model, and may be enough.
    found = use("discover", question, min(_FIRST_RESULT, result_room))
    messages = _opening(asked, f"<repository>\n{found}\n</repository>")
    used = {ToolCall("discover", question)}  # those whose results are still in the window
    limit = f"the limit of {MOST_STEPS} steps"
    for _ in range(MOST_STEPS):
        size = tokens_of(messages)
        after = size + result_room + 2 * _STEP_TOKENS
        if not chat.can_afford(size, after):  # this step, and an answer after it
            limit = f"the limit of tokens ({TOKENS_VARIABLE})"
            break
        if after > room and used:
            summary = chat.reply(_ending_with(messages, _SUMMARISE), Summary).summary
            summary = clipped(summary, min(_LONGEST_SUMMARY, room // 8))
            messages = _opening(asked, f"Your notes on what you have read so far:\n{summary}")
            used.clear()
            if not chat.can_afford(size := tokens_of(messages), size + after):
                limit = f"the limit of tokens ({TOKENS_VARIABLE})"
                break
        step = chat.reply(messages, Step)
        if not step.calls:
            return Finding(step.answer, step.sources, notices)
        most = min(_MOST_CALLS, max(result_room // _SHORTEST_RESULT, 1))
        calls = list(dict.fromkeys(step.calls))[:most]
        results = [
            _REPEATED if each in used else use(each.tool, each.input, result_room // len(calls))
            for each in calls
        ]
        used.update(calls)
        said = [ToolCall(c.tool, clipped(c.input, _STEP_TOKENS // 2 // len(calls))) for c in calls]
        messages += [
            Message("assistant", json.encode(Step(said)).decode()),
            Message("user", "\n".join(f"<repository>\n{each}\n</repository>" for each in results)),
        ]
    conclusion = chat.reply(_ending_with(messages, _CONCLUDE), Conclusion)
    notices.append(f"The model was stopped at {limit}, so the answer may be incomplete.")
    return Finding(conclusion.answer, conclusion.sources, notices)


def _opening(question: str, known: str) -> list[Message]:
    return [Message("system", _INSTRUCTIONS), Message("user", f"{known}\n\nQuestion: {question}")]


def _ending_with(messages: list[Message], request: str) -> list[Message]:
    """Appends to the last message, since some chat templates insist that the roles alternate."""
    return [*messages[:-1], Message("user", f"{messages[-1].content}\n\n{request}")]
