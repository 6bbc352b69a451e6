"""Adds or removes our entry, guidance and hook. Nothing is written unless all can be edited."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from context_aware import ContextAwareError, Project
from context_aware.cli.agents import guidance, hook_text, json_text, launcher, toml_text
from context_aware.cli.agents.clients import CLIENTS, SERVER_NAME, Client, Hook
from context_aware.cli.agents.files import UserFile

# Claude Code reads no AGENTS.md once there is a CLAUDE.md. It reads a rule beside either.
_CLAUDE_RULE = f".claude/rules/{SERVER_NAME}.md"


def set_up(project: Project, agents: Iterable[str], *, hooks: bool, remove: bool) -> str:
    """Returns what has changed, as a diff."""
    clients = {name: CLIENTS[name] for name in agents}
    # What we created, so that removing leaves an empty file or table that was the user's.
    record = project.init().with_name("agents")
    created = set(record.read_text("utf-8", "replace").splitlines()) if record.exists() else set()
    edits = _Edits(project.root, created)
    for name, client in clients.items():
        (edits.remove_entry if remove else edits.add_entry)(client)
        if client.hook and (edits.has_hook(client.hook) or (hooks and not remove)):
            (edits.remove_hook if remove else edits.add_hook)(client.hook)
        elif hooks and not remove:
            edits.advice.append(f"{name} documents no hook that can add to a prompt; none is set.")
    for client in clients.values():
        (edits.remove_guidance if remove else edits.add_guidance)(client)

    changed = [each for each in edits.files.values() if each.is_changed]
    for file in changed:
        file.check_writable()
    for file in changed:
        file.save()
    created -= edits.forgotten
    record.write_text("\n".join(sorted(created)), "utf-8", "replace")
    lines = [file.diff() for file in changed]
    if not changed:
        lines.append("Nothing to remove." if remove else "Already set up; nothing changed.")
    elif not remove:
        lines.append("Restart the agent, and trust the project or server if it asks.")
        if hooks and "codex" in clients:
            lines.append("Codex runs the hook once you have trusted it under /hooks.")
    return "\n".join([*lines, *edits.advice])


class _Edits:
    def __init__(self, root: Path, created: set[str]) -> None:
        self.files: dict[Path, UserFile] = {}  # by real path: CLAUDE.md is often a link
        self.advice: list[str] = []
        self.forgotten: set[str] = set()
        self._root = root
        self._created = created

    def add_entry(self, client: Client) -> None:
        file = self._open(client.config)
        syntax = _syntax(file)
        with file.explained():
            self._note_missing(file, [client.key])
            existing = syntax.get(file.text or "", [client.key, SERVER_NAME])
            if not isinstance(existing, dict | None):
                raise ValueError(f"{SERVER_NAME} is not a server's entry")
            entry = client.entry(launcher.command(), existing or {})
            text = syntax.with_entry(file.text or "", client.key, SERVER_NAME, entry, file.newline)
        self._put(file, text)

    def remove_entry(self, client: Client) -> None:
        file = self._open(client.config)
        if file.text:
            with file.explained():
                text = _syntax(file).without(file.text, [client.key, SERVER_NAME])
                self._tidy(file, text, [client.key])

    def has_hook(self, hook: Hook) -> bool:
        """Without --hooks, a file of hooks that is none of our business must not stop us."""
        with suppress(ContextAwareError):
            return launcher.is_hook_line(self._open(hook.config).text)
        return False

    def add_hook(self, hook: Hook) -> None:
        file = self._open(hook.config)
        with file.explained():
            self._note_missing(file, ["hooks", hook.event])
            self._put(file, hook_text.added(file.text or "", hook, file.newline))

    def remove_hook(self, hook: Hook) -> None:
        file = self._open(hook.config)
        with file.explained():
            self._tidy(file, hook_text.removed(file.text or "", hook), ["hooks", hook.event])

    def _note_missing(self, file: UserFile, path: list[str]) -> None:
        """Records the tables on this path that we are about to create."""
        for depth in range(1, len(path) + 1):
            if not _syntax(file).has(file.text or "", path[:depth]):
                self._created.add(" ".join([file.name, *path[:depth]]))

    def _tidy(self, file: UserFile, text: str, path: list[str]) -> None:
        """Sets the text, without the tables on this path, or the file, if empty and ours."""
        syntax = _syntax(file)
        for depth in range(len(path), 0, -1):
            table = path[:depth]
            if self._forget(" ".join([file.name, *table])) and syntax.is_empty(text, table):
                text = syntax.without(text, table)
        file.text = None if self._forget(self._name(file)) and syntax.is_empty(text) else text

    def add_guidance(self, client: Client) -> None:
        file = self._open(client.instructions)
        if client is CLIENTS["claude"]:
            file = self._claude_instructions(file)
        with file.explained():
            self._put(file, guidance.added(file.text or "", file.newline))

    def remove_guidance(self, client: Client) -> None:
        file = self._open(client.instructions)
        if not any(self._needs(other, file) for other in CLIENTS.values()):
            self._take_guidance_from(file)
        if client is CLIENTS["claude"] and (self._root / _CLAUDE_RULE).exists():
            self._take_guidance_from(self._open(_CLAUDE_RULE))

    def _take_guidance_from(self, file: UserFile) -> None:
        if file.text:
            text = _without_guidance(file)
            file.text = None if self._forget(self._name(file)) and not text else text

    def _claude_instructions(self, usual: UserFile) -> UserFile:
        """CLAUDE.md, unless it would be there only for us, and hide an AGENTS.md."""
        if (self._root / _CLAUDE_RULE).exists():
            return self._open(_CLAUDE_RULE)
        if (self._root / usual.name).is_symlink():
            return usual
        if theirs := _without_guidance(usual).strip():
            is_from_us = usual.name in self._created
            if is_from_us and "AGENTS.md" not in theirs and self._has_agents_file():
                self.advice.append("CLAUDE.md hides AGENTS.md; add the line @AGENTS.md to it.")
            return usual
        if not self._has_agents_file():
            return usual
        if usual.before.strip():  # our guidance alone
            usual.text = None
            self._forget(usual.name)
        return self._open(_CLAUDE_RULE)

    def _has_agents_file(self) -> bool:
        """True if the user has written an AGENTS.md in the root, above it or below it."""
        top = self._root / "AGENTS.md"
        if top.is_symlink() or (top.is_file() and _without_guidance(self._open(top.name)).strip()):
            return True
        if any(os.path.isfile(folder / top.name) for folder in self._root.parents):
            return True
        for folder, folders, names in os.walk(self._root):
            if top.name in names and folder != str(self._root):
                return True
            folders[:] = [
                name
                for name in folders
                if name == ".claude" or not name.startswith((".", "node_modules", "site-packages"))
            ]
        return False

    def _needs(self, client: Client, instructions: UserFile) -> bool:
        with suppress(ValueError, ContextAwareError):  # a file that the client cannot read either
            if self._open(client.instructions) is instructions:
                config = self._open(client.config)
                return bool(_syntax(config).has(config.text or "", [client.key, SERVER_NAME]))
        return False

    def _open(self, name: str) -> UserFile:
        file = UserFile(self._root, name)
        return self.files.setdefault(file.path, file)

    def _put(self, file: UserFile, text: str) -> None:
        file.text = text
        if not file.existed:
            self._created.add(self._name(file))

    def _name(self, file: UserFile) -> str:
        return file.path.relative_to(self._root).as_posix()

    def _forget(self, name: str) -> bool:
        """True if we had created it."""
        self.forgotten.add(name)  # only at the end, since an entry and a hook can share a file
        return name in self._created


def _without_guidance(file: UserFile) -> str:
    with file.explained():
        return guidance.removed(file.text or "")


def _syntax(file: UserFile) -> ModuleType:
    return toml_text if file.name.endswith(".toml") else json_text
