"""The three questions of a refinement, and the shapes of their replies."""

from msgspec import Struct

from context_aware.llm.chat import DATA_WARNING
from context_aware.llm.messages import Message

MOST_FILES, MOST_FOLDERS, MOST_SYMBOLS = 8, 4, 12


class Pick(Struct):
    name: str
    reason: str = ""


class Guesses(Struct):
    files: list[str]
    folders: list[str] = []


class Files(Struct):
    files: list[Pick | str]  # without a schema, models often leave the reasons out


class Symbols(Struct):
    symbols: list[Pick | str]


_ROLE = f"You find the code that a task has to change. {DATA_WARNING}"

GUESS = f"""{_ROLE}
You see file names, one folder a line. `name/(12)` is a closed folder of 12 files.
Give the full paths of up to {MOST_FILES} files that the task most likely has to change, and of up \
to {MOST_FOLDERS} closed folders that you need to see opened.
Reply in JSON: {{"files": ["folder/file"], "folders": ["folder/inner/"]}}"""

CHOOSE = f"""{_ROLE}
You see skeletons of files: their definitions, with line numbers and no bodies.
Choose the files that are really relevant: those to change, the likeliest first, at most \
{MOST_FILES}. Give a reason of a few words for each.
Reply in JSON: {{"files": [{{"name": "folder/file", "reason": "..."}}]}}"""

ORDER = f"""{_ROLE}
You see skeletons of the relevant files: their definitions, with line numbers and no bodies.
List the functions to change, the likeliest first, at most {MOST_SYMBOLS}. Name a class or a \
variable only if the change is outside any function. Give a reason of a few words for each.
Reply in JSON: {{"symbols": [{{"name": "folder/file:Class.method", "reason": "..."}}]}}"""


def prompt(instructions: str, task: str, material: str) -> list[Message]:
    """The task comes last, where a model attends most."""
    content = f"<repository>\n{material}\n</repository>\n\n<task>\n{task}\n</task>"
    return [Message("system", instructions), Message("user", content)]
