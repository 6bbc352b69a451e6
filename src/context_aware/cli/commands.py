import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast, get_args

import click

from context_aware.arguments import MAX_TEXT_LENGTH
from context_aware.cli.progress import ProgressBar
from context_aware.cli.status import describe, summary
from context_aware.errors import ContextAwareError
from context_aware.model.notices import as_command, worded
from context_aware.model.results import (
    BRIEF_BUDGET,
    DEFAULT_BUDGET,
    DEFAULT_LIMIT,
    Format,
    Kind,
    Mode,
)
from context_aware.project import MAP_BUDGET, Project, worded_by

F = TypeVar("F", bound=Callable[..., Any])

_BY_FORMAT = f"By default {DEFAULT_BUDGET}, or {BRIEF_BUDGET} for a brief."
_ROOT = "context_aware.root"


def _remember_root(context: click.Context, _: click.Parameter, value: str | None) -> None:
    if value is not None:
        context.meta[_ROOT] = value


root_option = click.option(
    "--root",
    metavar="PATH",
    expose_value=False,
    callback=_remember_root,
    help="The project's folder. By default, the nearest one upward with .context_aware or .git.",
)
mode_option = click.option(
    "--mode",
    type=click.Choice(get_args(Mode)),
    default="full",
    show_default=True,
    help="One line; signatures and dependencies; or verbatim source.",
)


def format_option(command: F) -> F:
    """`--format`, and `-b` for the brief."""

    @wraps(command)
    def with_format(*, brief: bool, format: str | None, **options: Any) -> None:
        if brief and format not in (None, "brief"):
            raise click.UsageError("Give -b or --format, not both.")
        command(format="brief" if brief else format or "xml", **options)

    choice = click.option("--format", type=click.Choice(get_args(Format)), help="xml by default.")
    flag = click.option("-b", "brief", is_flag=True, help="--format brief: short, for an agent.")
    return cast(F, choice(flag(with_format)))


model_option = click.option(
    "--model", metavar="NAME", help="The chat model, in place of CONTEXT_AWARE_MODEL."
)


def budget_option(default: int | None, otherwise: str = "") -> Callable[[F], F]:
    help_text = f"The most tokens that the whole reply may take. {otherwise}"
    return click.option(
        "--budget", type=int, default=default, show_default=True, metavar="TOKENS", help=help_text
    )


@contextmanager
def _project(default_root: str | None = None, bar: ProgressBar | None = None) -> Iterator[Project]:
    root = click.get_current_context().meta.get(_ROOT, default_root)
    # A path that is not text cannot be printed, and what is printed must work.
    wording = partial(as_command, root=root if root and root.isprintable() else None)
    try:
        with (
            closing(bar or ProgressBar()) as shown,
            Project(root, progress=shown.update) as project,
        ):
            yield worded_by(project, wording)
    except ContextAwareError as error:
        error.args = (worded(error.notice, wording),)
        raise


def _print(text: str) -> None:
    print(text, flush=True)  # click.echo would strip escape codes from the text


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@root_option
@click.version_option(package_name="context-aware-engine")
def cli() -> None:
    """Finds the code that a task has to change, and skeletons of what it depends on."""


@cli.command()
@click.argument("task", nargs=-1)
@click.option("--add", multiple=True, metavar="ID", help="Always include this. Repeatable.")
@click.option("--drop", multiple=True, metavar="ID", help="Never include this. Repeatable.")
@click.option("--diff", is_flag=True, help="Start from the branch's work, committed or not.")
@click.option(
    "--base", metavar="REV", help="Compare with this, not the default branch. Implies --diff."
)
@click.option("--commit", metavar="REV", help="Start from a commit's message and diff.")
@click.option("--last-change", metavar="ID", help="Start from the last commit to touch this.")
@click.option(
    "--trace", type=click.File("rb"), metavar="FILE", help="Start from a stack trace; `-` is stdin."
)
@click.option("--save", metavar="NAME", help="Keep the pack as a context set.")
@click.option("--explain", is_flag=True, help="Show each signal's share of the scores.")
@click.option("--refine", is_flag=True, help="Have a chat model choose; --model implies it.")
@model_option
@budget_option(None, _BY_FORMAT)
@format_option
@root_option
def discover(task: tuple[str, ...], trace: BinaryIO | None, format: Format, **options: Any) -> None:
    """Pack the code to change for TASK. `-` reads the task from stdin.

    A diff, a commit, a trace and added ids work with a task or without, in any mix.
    In a folder of clones, REV can be FOLDER:REV.
    """
    if task == ("-",) and trace is sys.stdin.buffer:
        raise click.UsageError("Only one of the task and the trace can come from stdin.")
    text = sys.stdin.buffer.read(MAX_TEXT_LENGTH + 1) if task == ("-",) else " ".join(task)
    trace_text = trace.read(MAX_TEXT_LENGTH + 1) if trace else None
    with _project() as project:
        pack = project.discover(text if task else None, trace=trace_text, format=format, **options)
    _print(pack.render(format))


@cli.command()
@click.argument("text")
@mode_option
@click.option("--type", type=click.Choice(get_args(Kind)), help="Only items of this kind.")
@click.option(
    "--path",
    multiple=True,
    metavar="GLOB",
    help="Only paths that match, as in .gitignore. Repeatable.",
)
@click.option("--exclude", multiple=True, metavar="GLOB", help="Not these paths. Repeatable.")
@click.option("--limit", default=DEFAULT_LIMIT, show_default=True, help="The most hits.")
@click.option("--regex", is_flag=True, help="TEXT is a regular expression.")
@click.option("--literal", "-F", is_flag=True, help="Find the lines that have TEXT as it stands.")
@click.option("--ignore-case", "-i", is_flag=True, help="For --regex and --literal.")
@budget_option(None, _BY_FORMAT)
@format_option
@root_option
def query(text: str, format: Format, **options: Any) -> None:
    """Search names, paths, docstrings and bodies for TEXT."""
    with _project() as project:
        reply = project.query(text, format=format, **options)
    _print(reply.render(format))


@cli.command(short_help="Print current source for ids, paths or ranges.")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@mode_option
@budget_option(None)
@format_option
@root_option
def retrieve(ids: tuple[str, ...], mode: Mode, budget: int | None, format: Format) -> None:
    """Print current source for ids, names, paths, folders or PATH:10-40."""
    with _project() as project:
        reply = project.retrieve(ids, mode=mode, budget=budget, format=format)
    _print(reply.render(format))


@cli.command(short_help="Show every use of ID, and its callees and tests.")
@click.argument("id")
@click.option("--depth", default=1, show_default=True, help="How many edges away to go.")
@click.option("--matching", metavar="REGEX", help="Keep the uses whose whole statement matches.")
@click.option("--to", metavar="ID", help="Show the chains of uses that lead to this id instead.")
@budget_option(None)
@format_option
@root_option
def refs(
    id: str, depth: int, matching: str | None, to: str | None, budget: int | None, format: Format
) -> None:
    """Show the callers, callees, importers, supertypes, subtypes and tests of ID.

    Any other line with its name is listed as a mention, unless it is proven to mean another symbol.

    XML and Markdown have a budget of 8000 tokens by default, and a brief of 2000; JSON is complete.
    """
    if budget is None and format in ("xml", "markdown"):
        budget = DEFAULT_BUDGET
    with _project() as project:
        reply = project.refs(
            id, depth=depth, matching=matching, to=to, budget=budget, format=format
        )
    _print(reply.render(format))


@cli.command(short_help="Show what a change breaks or forgot, and what to test.")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--base", metavar="REV", help="Compare with this, not the default branch.")
@click.option("--commit", metavar="REV", help="Read this commit, not the work so far.")
@budget_option(None, _BY_FORMAT)
@format_option
@root_option
def impact(ids: tuple[str, ...], format: Format, **options: Any) -> None:
    """Show what the work so far breaks, what it may have forgotten, and which tests to run.

    With ids, show what a change to those would affect. No test is run.
    """
    with _project() as project:
        reply = project.impact(ids, format=format, **options)
    _print(reply.render(format))


@cli.command("map", short_help="Show an overview of the project, or of a folder.")
@click.argument("path", required=False)
@click.option(
    "--focus",
    multiple=True,
    metavar="ID",
    help="Give the skeletons that matter most around this file or symbol. Repeatable.",
)
@click.option(
    "--routes",
    is_flag=True,
    help="List the endpoints with their handlers. PATH may then be the start of a URL.",
)
@budget_option(MAP_BUDGET)
@format_option
@root_option
def map_(
    path: str | None, focus: tuple[str, ...], routes: bool, budget: int, format: Format
) -> None:
    """Show the manifests, folders and central symbols of the project, or of PATH in it."""
    with _project() as project:
        reply = project.map(path, focus=focus, routes=routes, budget=budget, format=format)
    _print(reply.render(format))


@cli.command()
@click.argument("path", required=False)
@click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Embed symbols, so that query and discover also search by meaning; or turn that off.",
)
@click.option(
    "--embedding-model",
    metavar="MODEL",
    help="A Hugging Face name, ./FOLDER, or openai:NAME at OPENAI_BASE_URL. Implies --semantic.",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Send the files to this Dask cluster to be parsed, as in tcp://HOST:8786.",
)
@root_option
def index(
    path: str | None, semantic: bool | None, embedding_model: str | None, scheduler: str | None
) -> None:
    """Bring the index up to date. With no index yet, PATH limits it to that part.

    A later PATH widens it. After an interruption, the next command goes on from the last save.
    """
    if semantic is False and embedding_model is not None:
        raise click.UsageError("Give --no-semantic or --embedding-model, not both.")
    wanted = semantic if embedding_model is None else embedding_model
    bar = ProgressBar()
    with _project(bar=bar) as project:
        # From the current folder if that leads into the root; else from the root.
        if path and os.path.exists(path) and Path(path).resolve().is_relative_to(project.root):
            path = os.path.abspath(path)
        status = project.index(
            path, semantic=wanted, embedding_progress=bar.update_embedding, scheduler=scheduler
        )
    _print(summary(status))


@cli.command(short_help="Show what is indexed, and what is not.")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@root_option
def status(format: str) -> None:
    """Show what is indexed, what is not or only in part, and why."""
    with _project() as project:
        found = project.status()
    _print(describe(found, as_json=format == "json"))
