"""The public API."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self, get_args

from context_aware.arguments import (
    check_choice,
    check_positive,
    checked_ids,
    checked_text,
    optional_text,
)
from context_aware.errors import ContextAwareError, UsageError
from context_aware.model.notices import Option, Wording
from context_aware.model.results import (
    DEFAULT_BUDGET,
    DEFAULT_LIMIT,
    MAX_DEPTH,
    CommitMessage,
    Format,
    Kind,
    Mode,
    Note,
    Status,
)
from context_aware.reply.codebase import Codebase
from context_aware.reply.replies import Answer, Impact, Pack, References, Reply
from context_aware.repo.files.root import find_root, relative_path
from context_aware.session import Session
from context_aware.sets import Sets

MAP_BUDGET = 2000
ANSWER_BUDGET = 1000


class Project:
    """A folder of code. Every call first brings the index up to date.

    Without a `root`, it is the nearest folder upward that holds `.context_aware` or `.git`.
    `progress` is called with the files done and the files to do while files are indexed.
    Inside a `with` block, a worker process stays ready for the next edit, and the tree is watched.

    A reply is chosen and counted for its `format`. XML, Markdown and JSON hold the same reply,
    by default of 8,000 tokens at most. A brief is for a reader who can ask again, and has 2,000.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        *,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self._root = find_root(None if root is None else os.fspath(root))
        self._session = Session(self._root, progress)

    @property
    def root(self) -> Path:
        return Path(self._root)

    @property
    def sets(self) -> Sets:
        """The saved context sets."""
        return Sets(self._session)

    def __enter__(self) -> Self:
        self._session.will_be_closed = True
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    def init(self) -> Path:
        """Creates an empty index if there is none, and returns its path."""
        return Path(self._session.create_index())

    def index(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        semantic: bool | str | None = None,
        embedding_progress: Callable[[int, int], None] | None = None,
        scheduler: str | None = None,
    ) -> Status:
        """Updates the index. A `path`, relative to the root, adds to the parts that it covers.

        `semantic` turns search by meaning on and embeds what lacks a vector, or turns it off.
        A string names the model. `embedding_progress` is called with the symbols done and to do.
        `scheduler` is the address of a Dask cluster, which is sent the files and parses them.
        """
        if scheduler is not None:
            from context_aware.indexing.cluster import check_address

            check_address(scheduler)
        part = None
        if path is not None:
            part = relative_path(self._root, os.fspath(path))
            if part is None:
                raise ContextAwareError(
                    (f"{path} is outside the root {self._root}; use ", Option("root"))
                )
            if not os.path.exists(os.path.join(self._root, part)):
                raise ContextAwareError(f"{path} does not exist; name a folder or a file to index")
        if semantic is False:
            from context_aware.search.vectors.choice import forget

            forget(self._root, self._session.semantic_marker())
        elif semantic is not None:
            if scheduler is not None:  # or embedding would first parse the files here
                self._session.answer(lambda _: None, part, scheduler)
            self._session.embed(None if semantic is True else semantic, part, embedding_progress)
        return self._session.answer(self._session.status, part, scheduler)

    def status(self) -> Status:
        """What is indexed, and what is not or only in part."""
        return self._session.answer(self._session.status)

    def discover(
        self,
        task: str | bytes | None = None,
        *,
        add: str | Sequence[str] = (),
        drop: str | Sequence[str] = (),
        diff: bool = False,
        base: str | None = None,
        commit: str | None = None,
        last_change: str | None = None,
        trace: str | bytes | None = None,
        save: str | None = None,
        revision: str | None = None,
        budget: int | None = None,
        format: Format = "xml",
        explain: bool = False,
        refine: bool = False,
        model: str | None = None,
        callers: bool = False,
    ) -> Pack:
        """The code that a task has to change, and skeletons of what that depends on.

        The ways in mix freely. `base` implies `diff`, and `trace` is a trace's text.
        `save` keeps the pack as a set, with the choices made in that set so far; given no task,
        diff, commit or trace, it repeats the set's own. For `revision`, see `Sets`.
        With `explain`, the rankings and the reasons show each signal's share.
        With `refine`, a chat model chooses among the candidates; naming a `model` implies it.
        With `callers`, the likeliest function names its main callers, as in `retrieve`.
        """
        from context_aware.commands.discover.command import Settings, discover
        from context_aware.model.request import Request

        request = Request(
            task=optional_text("task", task),
            diff=diff or base is not None,
            base=optional_text("base", base),
            commit=optional_text("commit", commit),
            last_change=optional_text("id", last_change),
            trace=optional_text("trace", trace),
        )
        added, dropped = checked_ids(add, may_be_none=True), checked_ids(drop, may_be_none=True)
        output = self._session.output(budget, format, DEFAULT_BUDGET)
        if save is None and revision is not None:
            raise UsageError("a revision belongs to a saved set; name the set with `save`")
        if save is None and request == Request() and not added:
            raise UsageError("nothing to start from; give a task, a diff, a commit, a trace or ids")

        def read(codebase: Codebase) -> Pack:
            how = Settings(
                output, self._session.nearest(codebase.snapshot), explain, callers, refiner
            )
            if save is None:
                return discover(codebase, request, added, dropped, how)
            from context_aware.commands.sets.saving import discover_into

            return discover_into(codebase, save, revision, request, added, dropped, how)

        with ExitStack() as stack:
            refiner = None
            if refine or model is not None:
                from context_aware.llm.chat import open_chat
                from context_aware.llm.refine import loop

                refiner = partial(loop.refine, stack.enter_context(open_chat(model)))
            return self._session.with_codebase(read)

    def query(
        self,
        text: str,
        *,
        mode: Mode = "full",
        type: Kind | None = None,
        path: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] = (),
        limit: int = DEFAULT_LIMIT,
        regex: bool = False,
        literal: bool = False,
        ignore_case: bool = False,
        callers: bool = False,
        budget: int | None = None,
        format: Format = "xml",
    ) -> Reply:
        """Searches names, paths and text. `path` and `exclude` are patterns as in `.gitignore`.

        With `regex` or `literal`, it searches lines, and minds the case unless told otherwise.
        With `callers`, the best function names its main callers, as in `retrieve`.
        """
        from context_aware.commands.query.command import Query, query

        globs, excluded = ([g] if isinstance(g, str) else list(g or ()) for g in (path, exclude))
        if regex and literal:
            raise UsageError("a query is a regex or literal text, not both")
        text = checked_text("query", text)
        asked = Query(
            text, mode, type, globs, excluded, limit, regex, literal, ignore_case, callers
        )
        check_choice("mode", mode, get_args(Mode))
        check_choice("type", type or "file", get_args(Kind))
        check_positive("limit", limit)
        output = self._session.output(budget, format, DEFAULT_BUDGET)
        return self._session.with_codebase(
            lambda codebase: query(
                codebase, asked, self._session.nearest(codebase.snapshot), output
            )
        )

    def retrieve(
        self,
        ids: str | Sequence[str],
        *,
        mode: Mode = "full",
        budget: int | None = None,
        format: Format = "xml",
    ) -> Reply:
        """Current source for ids, short ids, paths, folders and ranges such as `a.py:10-40`."""
        from context_aware.commands.retrieve import retrieve

        wanted, output = (
            checked_ids(ids),
            self._session.output(budget, format)._replace(budget=budget),
        )
        check_choice("mode", mode, get_args(Mode))
        return self._session.with_codebase(
            lambda codebase: retrieve(codebase, wanted, mode, output)
        )

    def refs(
        self,
        id: str,
        *,
        depth: int = 1,
        matching: str | None = None,
        to: str | None = None,
        budget: int | None = None,
        format: Format = "xml",
    ) -> References:
        """Callers, callees, importers, supertypes, subtypes, tests and mentions, to a depth.

        `matching` keeps the uses whose whole statement has that regular expression. With `to`,
        the reply has the chains of uses that lead to that id instead.
        """
        from context_aware.commands.refs.command import Request, references

        request = Request(
            checked_text("id", id),
            depth,
            optional_text("pattern", matching),
            optional_text("id", to),
        )
        check_positive("depth", depth)
        output = self._session.output(budget, format)
        if depth > MAX_DEPTH:
            raise UsageError(f"a depth of {depth} is too large; the most is {MAX_DEPTH}")
        return self._session.with_codebase(lambda codebase: references(codebase, request, output))

    def impact(
        self,
        ids: str | Sequence[str] = (),
        *,
        base: str | None = None,
        commit: str | None = None,
        budget: int | None = None,
        format: Format = "xml",
    ) -> Impact:
        """What a change breaks, what it may have forgotten, whom it affects, and what to test.

        The change is the work so far, or that since `base`; or else a `commit`, or `ids` that are
        about to change. The commands are never run.
        """
        from context_aware.commands.impact.command import Request, impact

        request = Request(
            checked_ids(ids, may_be_none=True),
            optional_text("base", base),
            optional_text("commit", commit),
        )
        output = self._session.output(budget, format, DEFAULT_BUDGET)
        if sum(map(bool, request)) > 1:
            raise UsageError("give only one of ids, a base and a commit")
        return self._session.with_codebase(lambda codebase: impact(codebase, request, output))

    def map(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        focus: str | Sequence[str] = (),
        routes: bool = False,
        budget: int = MAP_BUDGET,
        format: Format = "xml",
    ) -> Reply:
        """An overview of the project, or of a `path` relative to the root.

        With a `focus` of ids, the skeletons that matter most around those, within `path`.
        With `routes`, the endpoints and their handlers; `path` may then be the start of a URL.
        """
        from context_aware.commands.map.command import map_of, routes_of

        typed = None if path is None else checked_text("path", os.fspath(path))
        ids = checked_ids(focus, may_be_none=True)
        output = self._session.output(budget, format)
        if routes and ids:
            raise UsageError("give either a focus or routes, not both")
        if routes:
            return self._session.with_codebase(lambda codebase: routes_of(codebase, typed, output))
        return self._session.with_codebase(lambda codebase: map_of(codebase, typed, ids, output))

    @staticmethod
    def has_model() -> bool:
        """True if the environment names a chat model and the extra is installed. Sends nothing."""
        from context_aware.llm.settings import is_configured

        return is_configured()

    def ask(
        self,
        question: str,
        *,
        note: bool = False,
        model: str | None = None,
        budget: int = ANSWER_BUDGET,
        format: Format = "xml",
    ) -> Answer:
        """A chat model explores the code and answers briefly. `note` keeps that as a note."""
        from context_aware.llm.ask.asking import ask

        def save(text: str, ids: Sequence[str]) -> Note:
            return self.add_note(text, on=ids)

        question = checked_text("question", question)
        return ask(
            self._session,
            question,
            model,
            self._session.output(budget, format),
            save if note else None,
        )

    def commit_message(
        self, *, model: str | None = None, reason: str | None = None
    ) -> CommitMessage:
        """For the staged change, or else the working tree. With no chat model, a plain draft."""
        from context_aware.llm.commit.change import current_change
        from context_aware.llm.commit.message import commit_message

        why = optional_text("reason", reason).strip()
        return commit_message(self._root, self._session.with_codebase(current_change), model, why)

    def add_note(self, text: str, *, on: str | Sequence[str] = (), topic: str = "") -> Note:
        """Keeps a finding in `.agent-notes.md`, tied to the symbols or files that `on` names."""
        from context_aware.notes import notebook

        self._session.check_open()
        draft, ids = notebook.drafted(text, topic), checked_ids(on, may_be_none=True)
        tied = self._session.with_ties(partial(notebook.tied, draft, ids)) if ids else draft
        return notebook.add(self._root, tied)

    def notes(self, topic: str | None = None) -> tuple[Note, ...]:
        """All the notes, or those that have a topic or its words."""
        from context_aware.notes import notebook

        query = None if topic is None else checked_text("topic", topic)
        return self._session.with_ties(partial(notebook.listed, self._root, query))

    def delete_notes(self, ids: str | Sequence[str]) -> None:
        """Deletes notes by their ids: all of them, or none if one is unknown."""
        from context_aware.notes import storage

        self._session.check_open()
        storage.delete(self._root, checked_ids(ids, may_be_none=True))


def notes_warning(project: Project) -> str:
    """For our front ends: what is amiss with the notes file, if anything."""
    from context_aware.notes import storage

    return storage.read(project._root).warning


def worded_by(project: Project, wording: Wording, *, repeats_task: bool = True) -> Project:
    """For our front ends: from now on, notices suggest their next call in these words."""
    project._session.wording, project._session.repeats_task = wording, repeats_task
    return project
