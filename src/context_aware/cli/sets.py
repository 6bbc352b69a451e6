"""The `context` commands."""

from typing import get_args

import click
from msgspec import json

from context_aware.cli.commands import _print, _project, format_option, root_option
from context_aware.model.results import DEFAULT_BUDGET, Format, Mode, SetSummary
from context_aware.reply.replies import ContextSet

_name_argument = click.argument("name")
_ids_argument = click.argument("ids", nargs=-1, required=True, metavar="ID...")
_text_or_json = click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", show_default=True
)


@click.group(short_help="Show and edit saved context sets.")
@root_option
def context() -> None:
    """Show and edit the context sets that `discover --save NAME` keeps."""


@context.command("list")
@_text_or_json
@root_option
def list_(format: str) -> None:
    """List the saved sets."""
    with _project() as project:
        found = project.sets.list()
    if format == "json":
        _print(json.encode({"sets": found}).decode())
    else:
        _print("\n".join(map(_listed, found)) or "No sets; `discover --save NAME` keeps one.")


@context.command(short_help="Print a set from the current code.")
@_name_argument
@click.option(
    "--budget",
    type=int,
    metavar="TOKENS",
    help=f"The most tokens of the reply. By default {DEFAULT_BUDGET}, or the set's own if larger.",
)
@format_option
@root_option
def show(name: str, budget: int | None, format: Format) -> None:
    """Print the set NAME from the current code, and flag what has changed or gone."""
    with _project() as project:
        shown = project.sets.show(name, budget=budget, format=format)
        if budget is None and shown.tokens > (default := max(DEFAULT_BUDGET, shown.budget)):
            shown = project.sets.show(name, budget=default)
    _print(shown.render(format))


@context.command(short_help="Add items to a set, or change their mode or pin.")
@_name_argument
@_ids_argument
@click.option("--mode", type=click.Choice(get_args(Mode)), help="A new item is full by default.")
@click.option("--pin/--no-pin", default=None, help="Keep it from `compact`; a new item is pinned.")
@_text_or_json
@root_option
def add(name: str, ids: tuple[str, ...], mode: Mode | None, pin: bool | None, format: str) -> None:
    """Add items to the set NAME, or change the mode or pin of items in it.

    An item that was dropped returns as it was.
    """
    with _project() as project:
        _report(project.sets.add(name, ids, mode=mode, pinned=pin), format)


@context.command()
@_name_argument
@_ids_argument
@_text_or_json
@root_option
def drop(name: str, ids: tuple[str, ...], format: str) -> None:
    """Take items out of the set NAME. Discovering into it again does not bring them back.

    The id of an item takes out that item. Any other id, such as a folder, takes out all inside it.
    """
    with _project() as project:
        _report(project.sets.drop(name, ids), format)


@context.command(short_help="Shorten a set until it fits a budget.")
@_name_argument
@click.option("--budget", type=int, required=True, metavar="TOKENS", help="The size to reach.")
@format_option
@root_option
def compact(name: str, budget: int, format: Format) -> None:
    """Shorten or take out the least important items of the set NAME until it fits, and print it."""
    with _project() as project:
        _print(project.sets.compact(name, budget, format=format).render(format))


@context.command()
@_name_argument
@root_option
def delete(name: str) -> None:
    """Delete the set NAME."""
    with _project() as project:
        project.sets.delete(name)
    _print(f"Deleted {name}.")


def _report(edited: ContextSet, format: str) -> None:
    if format == "json":
        _print(edited.render("json"))
        return
    over = f", over its budget of {edited.budget:,}" * (edited.tokens > edited.budget)
    size = f"{edited.name}: {_items(len(edited.items))} in {edited.tokens:,} tokens{over}."
    _print("\n".join(map(_printable, [size, *edited.notices])))


def _items(count: int) -> str:
    return f"{count:,} item{'s' * (count != 1)}"


def _listed(summary: SetSummary) -> str:
    line = f"{summary.name}  {summary.problem or _items(summary.items)}  {summary.task}".rstrip()
    return _printable(line)


def _printable(line: str) -> str:
    return "".join(each if each.isprintable() else " " for each in line)
