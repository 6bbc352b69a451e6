"""The `notes` commands."""

import re

import click
from msgspec import json

from context_aware.cli.commands import _print, _project, root_option
from context_aware.model.results import Note
from context_aware.project import notes_warning

_format_option = click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", show_default=True
)


@click.group()
@root_option
def notes() -> None:
    """Keep findings in .agent-notes.md, and find them again."""


@notes.command()
@click.argument("text")
@click.option("--on", multiple=True, metavar="ID", help="Tie it to a symbol or file. Repeatable.")
@click.option("--topic", default="", metavar="TOPIC", help="A word or two to find it by.")
@_format_option
@root_option
def add(text: str, on: tuple[str, ...], topic: str, format: str) -> None:
    """Keep TEXT as a note. Adding a stale note again confirms it."""
    with _project() as project:
        note = project.add_note(text, on=on, topic=topic)
    _print(json.encode(note).decode() if format == "json" else _described(note))


@notes.command("list")
@click.argument("topic", required=False)
@_format_option
@root_option
def list_(topic: str | None, format: str) -> None:
    """Show all the notes, or those that have TOPIC or its words."""
    with _project() as project:
        found = project.notes(topic)
        if warning := notes_warning(project):
            click.echo(warning, err=True)
    if format == "json":
        _print(json.encode({"notes": found}).decode())
    else:
        _print("\n".join(map(_described, found)) or ("No notes match." if topic else "No notes."))


@notes.command()
@click.argument("ids", nargs=-1, required=True, metavar="NOTE_ID...")
@_format_option
@root_option
def delete(ids: tuple[str, ...], format: str) -> None:
    """Delete notes, by the ids that `notes list` shows."""
    ids = tuple(dict.fromkeys(ids))
    with _project() as project:
        project.delete_notes(ids)
    as_json = json.encode({"deleted": ids}).decode()
    _print(as_json if format == "json" else f"Deleted {', '.join(ids)}.")


def _described(note: Note) -> str:
    marks = dict.fromkeys(note.stale, " (stale: its code has changed)")
    marks |= dict.fromkeys(note.gone, " (gone)")
    lines = note.text.split("\n") + [f"topic: {note.topic}"] * bool(note.topic)
    lines += (f"on: {each}{marks.get(each, '')}" for each in note.on)
    text = f"{note.id}  " + ("\n" + " " * (len(note.id) + 2)).join(lines)
    # The file can come with a clone, and a terminal obeys control characters.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)
