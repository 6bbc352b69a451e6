"""Has the model describe a change in the style of the recent commits; else gives the draft."""

import re

from msgspec import Struct

from context_aware.llm.chat import DATA_WARNING, Chat, open_chat, tokens_of
from context_aware.llm.clipping import clipped, fair_shares, without_controls
from context_aware.llm.commit.change import PendingChange
from context_aware.llm.commit.draft import draft, listing
from context_aware.llm.messages import Message
from context_aware.llm.refine.names import quoted
from context_aware.llm.settings import ModelError, SetupError
from context_aware.model.results import CommitMessage
from context_aware.repo.git.clones import folder_of, named
from context_aware.repo.git.history import recent_messages
from context_aware.repo.git.patches import Patch
from context_aware.text.tokens import count_tokens

_EXAMPLES, _LONGEST_EXAMPLE = 10, 150
_LONGEST_PROMPT, _LEAST_PATCH = 14_000, 150
# They name people and reviews, which a model would copy into a commit that had neither.
_TRAILER = re.compile(r"(?mi)^(?:[\w-]+-by|reviewers?|change-id|cc): .*\n?")

_INSTRUCTIONS = f"""You write the commit message for a change. {DATA_WARNING}
Follow the style of the recent messages: their language, prefixes, tense, capitals and length, and \
whether they have a body. Say only what the change shows or its author tells, and invent \
no issue numbers.
Reply in JSON: {{"subject": "what changed, in one line", "body": "why, if the style has a body"}}"""


class Suggestion(Struct):
    subject: str
    body: str = ""


def commit_message(
    root: str, change: PendingChange, model: str | None, reason: str
) -> CommitMessage:
    notices = [] if change.is_staged else ["Nothing is staged, so this describes the working tree."]
    if change.clone:
        notices.append(f"The change is in the repository {named([change.clone])}; commit it there.")
    if change.others:
        notices.append(f"The changes in {named(change.others)} need their own commits.")
    if change.withheld:
        notices.append(f"Changed files that may hold secrets are left out: {change.withheld}.")
    chat = None
    try:
        if not change.files:
            raise ModelError("there is nothing that a model may see")
        with open_chat(model) as chat:
            messages, is_whole = _prompt(folder_of(root, change.clone), change, reason, chat)
            text = _text(chat.reply(messages, Suggestion))
    except ModelError as error:
        if model and isinstance(error, SetupError):  # it was asked for by name
            raise
        notices.append(f"This is a plain draft from the changed symbols, since {error}.")
        usage = chat.usage if chat else None
        return CommitMessage(
            text=draft(change, reason), is_draft=True, usage=usage, notices=tuple(notices)
        )
    if not is_whole:
        notices.append("The change is large, so the model saw only a part of it.")
    notices += chat.notices
    return CommitMessage(text=text, is_draft=False, usage=chat.usage, notices=tuple(notices))


def _prompt(
    root: str, change: PendingChange, reason: str, chat: Chat
) -> tuple[list[Message], bool]:
    """The messages, and whether they hold every patch in full."""
    room = min(chat.room, _LONGEST_PROMPT)
    recent = (_TRAILER.sub("", each).strip() for each in recent_messages(root, _EXAMPLES))
    examples = clipped("\n---\n".join(clipped(e, _LONGEST_EXAMPLE) for e in recent), room // 5)
    summary = clipped(listing(change), room // 5)
    why = [f"The author's reason for it: {clipped(reason, room // 5)}"] if reason else []

    def messages(patches: list[str]) -> list[Message]:
        content = "\n".join(
            [
                f"<recent_messages>\n{examples}\n</recent_messages>",
                "<change>",
                summary,
                *patches,
                "</change>",
                *why,
                "Write the commit message for this change.",
            ]
        )
        return [Message("system", _INSTRUCTIONS), Message("user", content)]

    room -= tokens_of(messages([]))
    patches = [each.patch for each in change.files if each.patch.lines]
    texts = [_patch_text(each) for each in patches[: room // _LEAST_PATCH]]
    needs = [count_tokens(each[: 16 * room]) + 1 for each in texts]
    shares = fair_shares(needs, room)
    shown = [clipped(text, share - 1) for text, share in zip(texts, shares, strict=True)]
    return messages(shown), shown == texts and len(texts) == len(patches)


def _patch_text(patch: Patch) -> str:
    lines, expected = [f"### {quoted(patch.path)}"], None
    for line in patch.lines:
        if (line.old, line.new) != expected:
            lines.append(f"@@ {line.heading}")
        lines.append(line.text)
        expected = (line.old + (line.text[0] != "+"), line.new + (line.text[0] != "-"))
    return "\n".join(lines)


def _text(suggestion: Suggestion) -> str:
    subject = " ".join(without_controls(suggestion.subject).split())
    body = _TRAILER.sub("", without_controls(suggestion.body)).strip()
    if not subject and not body:
        raise ModelError("the model's message was empty; try another model")
    return f"{subject}\n\n{body}".strip()
