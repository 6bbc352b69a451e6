"""The commands that use a chat model."""

import sys

import click
from msgspec import json

from context_aware.cli.commands import (
    _print,
    _project,
    budget_option,
    format_option,
    model_option,
    root_option,
)
from context_aware.model.results import Format
from context_aware.project import ANSWER_BUDGET


@click.command(short_help="Have a chat model answer a question about the code.")
@click.argument("question", nargs=-1, required=True)
@click.option("--note", is_flag=True, help="Save the answer as a note, tied to what it cites.")
@model_option
@budget_option(ANSWER_BUDGET)
@format_option
@root_option
def ask(
    question: tuple[str, ...], note: bool, model: str | None, budget: int, format: Format
) -> None:
    """Have a model explore the code for QUESTION, and print its short, cited answer."""
    with _project() as project:
        answer = project.ask(
            " ".join(question), note=note, model=model, budget=budget, format=format
        )
    _print(answer.render(format))


@click.command("commit-message", short_help="Suggest a commit message.")
@click.option("--reason", metavar="TEXT", help="Why you made the change, which no diff shows.")
@model_option
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@root_option
def commit_message(reason: str | None, model: str | None, format: str) -> None:
    """Suggest a message for the staged change, or else the working tree. Never commits.

    \b
    To start git's editor with it:
        git commit -e -m "$(context_aware commit-message)"
    """
    with _project() as project:
        message = project.commit_message(model=model, reason=reason)
    for notice in message.notices:
        print("context_aware:", notice, file=sys.stderr, flush=True)
    _print(json.encode(message).decode() if format == "json" else message.text)
