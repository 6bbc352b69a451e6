"""The tools. Every word here is paid for in each of an agent's conversations."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

import context_aware
from context_aware import Note, Project, References, Reply, UsageError
from context_aware.mcp_server.calls import Budget, Call
from context_aware.model.results import DEFAULT_BUDGET, DEFAULT_LIMIT, Format, Mode
from context_aware.project import MAP_BUDGET, notes_warning

INSTRUCTIONS = (
    "Code search for this repository, always current with the files on disk. For a bug, a feature"
    " or a question about the code, call `discover` first with the whole task. Follow up with"
    " `retrieve`, giving all the names or line ranges that you need in one call; do not repeat"
    " `discover`. Use `query` in place of grep, and `refs` before changing a signature. After its"
    " line number, source is verbatim, so edit from it without reading the file again. Before you"
    " finish a change, call `impact`. `root` points any tool at another repo or worktree."
)

_NOTES_BYTES = 7_500


class Discover(Call, kw_only=True):
    """Start here, before grep or reading files. Give the whole task (issue, error, stack trace);
    get the likeliest source to change, its callers and test. base, commit: git revisions."""

    task: str = ""
    add: list[str] = []
    drop: list[str] = []
    diff: Annotated[bool, Meta(description="This branch's changes")] = False
    base: str = ""
    commit: str = ""
    last_change: Annotated[str, Meta(description="Last commit to this id")] = ""
    trace: str = ""
    budget: Budget = None

    def run(self, project: Project, format: Format) -> Reply:
        return self.discover(project, format, refine=False)

    def discover(self, project: Project, format: Format, refine: bool) -> Reply:
        return project.discover(
            self.task or None,
            add=self.add,
            drop=self.drop,
            diff=self.diff,
            base=self.base or None,
            commit=self.commit or None,
            last_change=self.last_change or None,
            trace=self.trace or None,
            refine=refine,
            callers=True,
            budget=self.budget,
            format=format,
        )


class Query(Call, kw_only=True):
    """Use instead of grep. A name gives its definition; words, the best matches. With regex or
    literal: every matching line under its function, and the function too if there are few."""

    text: str
    regex: bool = False
    literal: bool = False
    ignore_case: bool = False
    path: Annotated[str | list[str], Meta(description="Glob; may have {a,b}")] = ""
    exclude: str | list[str] = ""
    type: Literal["file", "class", "function", "variable"] | None = None
    mode: Mode = "full"
    limit: int = DEFAULT_LIMIT
    budget: Budget = None

    def run(self, project: Project, format: Format) -> Reply:
        return project.query(
            self.text,
            regex=self.regex,
            literal=self.literal,
            ignore_case=self.ignore_case,
            path=self.path or None,
            exclude=self.exclude or (),
            type=self.type,
            mode=self.mode,
            limit=self.limit,
            callers=True,
            budget=_half_by_default(self.budget, format),
            format=format,
        )


class Retrieve(Call, kw_only=True):
    """Use instead of reading files. Current source, with callers and callees, for several of:
    path:Class.method, name, path, path:10-40, @library/file.py:Name. Skeleton mode outlines."""

    ids: list[str]
    mode: Mode = "full"
    budget: Budget = DEFAULT_BUDGET

    def run(self, project: Project, format: Format) -> Reply:
        return project.retrieve(self.ids, mode=self.mode, budget=self.budget, format=format)


class Refs(Call, kw_only=True):
    """Every use of a symbol or file, with its line; its callees and overrides."""

    id: str
    matching: Annotated[str, Meta(description="Regex on the statement")] = ""
    to: Annotated[str, Meta(description="Call chains to this id")] = ""
    depth: int = 1
    budget: Budget = None

    def run(self, project: Project, format: Format) -> References:
        return project.refs(
            self.id,
            depth=self.depth,
            matching=self.matching or None,
            to=self.to or None,
            budget=_half_by_default(self.budget, format),
            format=format,
        )


class Impact(Call, kw_only=True):
    """Run before finishing: what your edits (or ids) break or miss, and tests to run."""

    ids: list[str] = []
    base: str = ""
    commit: str = ""
    budget: Budget = None

    def run(self, project: Project, format: Format) -> context_aware.Impact:
        return project.impact(
            self.ids,
            base=self.base or None,
            commit=self.commit or None,
            budget=_half_by_default(self.budget, format),
            format=format,
        )


class Map(Call, kw_only=True):
    """Overview of the repo or a folder, skeletons around focus ids, or routes with handlers."""

    path: str = ""
    focus: list[str] = []
    routes: bool = False
    budget: Budget = None

    def run(self, project: Project, format: Format) -> Reply:
        budget = MAP_BUDGET if self.budget is None else self.budget
        return project.map(
            self.path or None, focus=self.focus, routes=self.routes, budget=budget, format=format
        )


def _half_by_default(budget: int | None, format: Format) -> int | None:
    return DEFAULT_BUDGET // 2 if budget is None and format != "brief" else budget


class Notes(Call, kw_only=True):
    """Findings kept for later sessions. List by topic, add text on ids, or delete by note id."""

    is_read_only: ClassVar[bool] = False

    topic: str = ""
    text: str = ""
    on: list[str] = []
    delete: list[str] = []

    def run(self, project: Project, format: Format) -> str:
        if self.delete and (self.text or self.on):
            raise UsageError("give text or delete, not both")
        if self.delete:
            project.delete_notes(self.delete)
            return f"Deleted {', '.join(self.delete)}."
        if self.text:
            return f"Kept as note {project.add_note(self.text, on=self.on, topic=self.topic).id}."
        if self.on:
            raise UsageError("`on` ties a new note to code; give its text too")
        found = project.notes(self.topic or None)
        listed = _listed(found) or ("No notes match." if self.topic else "No notes.")
        return f"{listed}\n> {warning}" if (warning := notes_warning(project)) else listed


TOOLS: tuple[type[Call], ...] = (Discover, Query, Retrieve, Refs, Impact, Map, Notes)


def _listed(notes: tuple[Note, ...]) -> str:
    shown, room = [], _NOTES_BYTES
    for text in map(_described, notes):
        if len(text.encode()) <= room:
            shown.append(text)
            room -= len(text.encode()) + 1
    if left_out := len(notes) - len(shown):
        shown.append(f"> {left_out} more left out; give a topic, or read .agent-notes.md.")
    return "\n".join(shown)


def _described(note: Note) -> str:
    marks = dict.fromkeys(note.stale, " (stale: its code has changed)")
    marks |= dict.fromkeys(note.gone, " (gone)")
    lines = [*note.text.split("\n"), *[f"topic: {note.topic}"] * bool(note.topic)]
    lines += (f"on: {each}{marks.get(each, '')}" for each in note.on)
    return f"- {note.id}: " + "\n  ".join(lines)
