"""Lets the model use its tools until it answers, within the limits of steps, tokens and window."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct, json

from context_aware.llm.ask.tools import Tool
from context_aware.llm.chat import DATA_WARNING, Chat, tokens_of
from context_aware.llm.clipping import clipped
from context_aware.llm.messages import Message
from context_aware.llm.settings import TOKENS_VARIABLE

MOST_STEPS = 12
_LONGEST_RESULT, _LONGEST_QUESTION, _LONGEST_SUMMARY = 3000, 2000, 1000
_LONGEST_HISTORY = 16_000  # each step pays for all of it again
_STEP_TOKENS = 150  # a tool's call, and what is said around its result

_INSTRUCTIONS = f"""You answer a question about a code repository. {DATA_WARNING}
Explore with one tool a turn. Reply in JSON: {{"tool": "query", "input": "...", "sources": []}}
- query: search for words or a name.
- retrieve: read an id such as function:a/b.py:Class.method, a path, or path:10-40.
- refs: the callers, callees, subtypes and tests of an id.
- map: an overview of a folder; an empty input is the whole repository.
- answer: finish. The input is your answer in a few sentences, with no source code. "sources" \
lists the ids and path:line places that support it. If you did not find out, say so."""
_SUMMARISE = """Your window is filling. Sum up what you have learnt that bears on the question, \
with its ids and path:line places, and what is left to check. Reply in JSON: {"summary": "..."}"""
_CONCLUDE = """No more tools can be used. Answer from what you have read. \
Reply in JSON: {"answer": "...", "sources": ["path:line"]}"""


class Step(Struct):
    tool: Literal["query", "retrieve", "refs", "map", "answer"]
    input: str = ""
    sources: list[str] = []


class Summary(Struct):
    summary: str


class Conclusion(Struct):
    answer: str
    sources: list[str] = []


class Finding(NamedTuple):
    """As the model gave it: nothing is checked yet."""

    text: str
    sources: list[str]
    read: list[str]  # the tools' results
    notices: list[str]


def explore(chat: Chat, question: str, use: Callable[[Tool, str, int], str]) -> Finding:
    room = min(chat.room, _LONGEST_HISTORY)
    result_room = min(_LONGEST_RESULT, room // 4)
    asked = clipped(question, min(_LONGEST_QUESTION, room // 8))
    notices = [] if asked == question else ["The model saw only the start of the question."]
    messages = _opening(asked)
    read: list[str] = []
    used: set[tuple[str, str]] = set()  # those whose results are still in the window
    limit = f"the limit of {MOST_STEPS} steps"
    for _ in range(MOST_STEPS):
        size = tokens_of(messages)
        after = size + result_room + 2 * _STEP_TOKENS
        if not chat.can_afford(size, after):  # this step, and an answer after it
            limit = f"the limit of tokens ({TOKENS_VARIABLE})"
            break
        if after > room and used:
            summary = chat.reply(_ending_with(messages, _SUMMARISE), Summary).summary
            messages = _opening(asked, clipped(summary, min(_LONGEST_SUMMARY, room // 8)))
            used.clear()
            if not chat.can_afford(size := tokens_of(messages), size + after):
                limit = f"the limit of tokens ({TOKENS_VARIABLE})"
                break
        step = chat.reply(messages, Step)
        if step.tool == "answer":
            return Finding(step.input, step.sources, read, notices)
        if (step.tool, step.input) in used:
            result = "You have this result above. Try something else, or answer."
        else:
            read.append(result := use(step.tool, step.input, result_room))
            used.add((step.tool, step.input))
        call = Step(step.tool, clipped(step.input, _STEP_TOKENS // 2))
        messages += [
            Message("assistant", json.encode(call).decode()),
            Message("user", f"<repository>\n{result}\n</repository>"),
        ]
    conclusion = chat.reply(_ending_with(messages, _CONCLUDE), Conclusion)
    notices.append(f"The model was stopped at {limit}, so the answer may be incomplete.")
    return Finding(conclusion.answer, conclusion.sources, read, notices)


def _opening(question: str, summary: str = "") -> list[Message]:
    notes = f"\n\nYour notes on what you have read so far:\n{summary}" if summary else ""
    return [Message("system", _INSTRUCTIONS), Message("user", f"Question: {question}{notes}")]


def _ending_with(messages: list[Message], request: str) -> list[Message]:
    """Appends to the last message, since some chat templates insist that the roles alternate."""
    return [*messages[:-1], Message("user", f"{messages[-1].content}\n\n{request}")]
