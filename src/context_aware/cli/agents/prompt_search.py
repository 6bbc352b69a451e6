"""The prompt hook's search. It reads a prompt, and writes the brief or "" as a line of JSON."""

import gc
import json
import os
import sys
from contextlib import suppress

from context_aware import Project
from context_aware.text.tokens import count_tokens

_BUDGET = 600
_MOST_FILES_TO_WAIT_FOR = 30
_HEADING = (
    "context_aware's search for this prompt found the code below{where}."
    " Its `retrieve` gives more (PATH:NAME or PATH:10-40), and `refs` gives callers.\n"
)


def main() -> None:
    gc.set_threshold(200_000)
    prompt = sys.stdin.buffer.read()
    with Project(progress=_give_up_if_long) as project:
        where = "" if project.root.samefile(".") else f", under {project.root}"
        heading = _HEADING.format(where=where)
        pack = project.discover(prompt, budget=_BUDGET - count_tokens(heading), format="brief")
        _say(heading + pack.render("brief") if pack.confidence == "high" else "")


def _give_up_if_long(done: int, total: int) -> None:
    """The hook reads one line and leaves. The indexing goes on, for the next prompt."""
    if done == 1 and total > _MOST_FILES_TO_WAIT_FOR:
        _say("")


def _say(brief: str) -> None:
    with suppress(OSError):  # the hook has left
        os.write(sys.stdout.fileno(), json.dumps(brief).encode() + b"\n")


if __name__ == "__main__":
    main()
