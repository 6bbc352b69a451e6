"""The `hook` command, which a client runs before each prompt."""

import os
import sys
import threading
from contextlib import suppress

import click

_SECONDS = 1.8  # with Python's start, about two


@click.command(short_help="Add a brief to an agent's prompt.")
def hook() -> None:
    """Read a client's JSON on stdin, and add a brief to its prompt if the ranking is confident.

    It gives up after two seconds, and never fails. `init --agent NAME --hooks` installs it.
    """
    replies: list[str] = []
    work = threading.Thread(target=_answer, args=[replies], daemon=True)
    with suppress(KeyboardInterrupt, OSError):
        work.start()
        work.join(_SECONDS)
        if replies:
            print(replies[0], flush=True)
    os._exit(0)  # the thread may still be waiting


def _answer(replies: list[str]) -> None:
    try:
        from context_aware.cli.agents.prompt_hook import reply_to

        if reply := reply_to(sys.stdin.buffer):
            replies.append(reply)
    except Exception:
        if os.environ.get("CONTEXT_AWARE_DEBUG"):
            raise
