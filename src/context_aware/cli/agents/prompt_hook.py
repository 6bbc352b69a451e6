"""Answers a client's prompt event with a brief, or with nothing."""

import json
import os
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from context_aware import Project
from context_aware.arguments import MAX_TEXT_LENGTH
from context_aware.cli.agents.clients import CLIENTS
from context_aware.cli.agents.prompts import is_task

_EVENTS = {client.hook.event for client in CLIENTS.values() if client.hook}
_BRIEFS_REMEMBERED = 100
_WRITE_LOCK_BYTE = 120  # in SQLite's -shm file: https://sqlite.org/walformat.html


def reply_to(stream: BinaryIO) -> str | None:
    event = json.loads(stream.read(MAX_TEXT_LENGTH))
    name = event.get("hook_event_name", "UserPromptSubmit")
    if name not in _EVENTS or not is_task(event["prompt"]):
        return None
    if folder := event.get("cwd"):  # it follows the agent into a worktree
        os.chdir(folder)
    project = Project()
    state = project.root / ".context_aware"
    # No one has asked for an index of any other folder.
    is_project = state.is_dir() or (project.root / ".git").exists()
    if not is_project or any(map(_is_being_written, state.glob("context*.db"))):
        return None
    brief = _search(event["prompt"])
    session = event.get("session_id") or event.get("sessionId")
    if not brief or (session and _is_repeat(project.init().with_name("briefs"), session, brief)):
        return None
    return json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": brief}})


def _is_being_written(index: Path) -> bool:
    """Where this cannot tell, the time limit ends the wait."""
    if sys.platform == "win32":
        return False
    import fcntl

    # Before the index is opened: closing this file would release SQLite's own locks on it.
    with suppress(OSError), open(f"{index}-shm", "rb") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, _WRITE_LOCK_BYTE)
        except (BlockingIOError, PermissionError):
            return True
    return False


def _search(prompt: str) -> str:
    """In a process that can outlive us, so that an update of the index is never cut short."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "context_aware.cli.agents.prompt_search"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A client waits for whoever holds its pipes.
        stderr=None if os.environ.get("CONTEXT_AWARE_DEBUG") else subprocess.DEVNULL,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    with process.stdin:
        process.stdin.write(prompt.encode(errors="replace"))
    return str(json.loads(process.stdout.readline()))


def _is_repeat(record: Path, session: object, brief: str) -> bool:
    """Also when two of a client's files have the hook: VS Code reads Claude Code's too."""
    mark = f"{zlib.crc32(ascii((session, brief)).encode()):08x}"
    marks = record.read_text("ascii", "replace").split() if record.exists() else []
    if mark in marks:
        return True
    with suppress(OSError):
        record.write_text("\n".join([*marks, mark][-_BRIEFS_REMEMBERED:]), "ascii", "replace")
    return False
