"""The question of a refinement, and the shape of its reply."""

from collections.abc import Mapping

from msgspec import Struct

from context_aware.llm.chat import DATA_WARNING
from context_aware.llm.messages import Message

MOST_PICKS, MOST_READS, MOST_SEARCHES = 12, 6, 3


class Choice(Struct):
    name: str
    reason: str = ""


class Turn(Struct):
    picks: list[Choice | str]  # without a schema, models often leave the reasons out
    read: list[str] = []
    search: list[str] = []


INSTRUCTIONS = f"""You find the code that a task has to change. {DATA_WARNING}
Under each path you see numbered source, or `Name 10-40 | 12 a matching line`. In a list of file \
names, `name/(12)` is a closed folder of 12 files.
Reply in JSON: {{"picks": [{{"name": "folder/file:Class.method", "reason": "a few words"}}], \
"read": [], "search": []}}
- picks: all that has to change, the likeliest first, at most {MOST_PICKS}. A name is \
path:Class.method, path:10-40 or a path. Each reply replaces your earlier picks.
- read: up to {MOST_READS} such names or folders that you need to see before you are sure.
- search: up to {MOST_SEARCHES} regular expressions whose lines you need to see.
Leave read and search empty when you are sure. You will not see this material again."""


def prompt(task: str, sections: Mapping[str, str]) -> list[Message]:
    """The task comes last, where a model attends most."""
    material = "\n\n".join(f"## {title}\n{text}" for title, text in sections.items() if text)
    content = f"<repository>\n{material}\n</repository>\n\n<task>\n{task}\n</task>"
    return [Message("system", INSTRUCTIONS), Message("user", content)]
