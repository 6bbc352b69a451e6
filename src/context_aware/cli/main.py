"""Runs a command, and turns every way that it can end into one line and an exit code."""

import io
import os
import sys
from typing import NoReturn

import click

from context_aware.cli.commands import cli
from context_aware.cli.hook import hook
from context_aware.cli.init import init
from context_aware.cli.mcp import mcp
from context_aware.cli.models import ask, commit_message
from context_aware.cli.notes import notes
from context_aware.cli.review import review
from context_aware.cli.sets import context
from context_aware.errors import ContextAwareError, UsageError

FAILED, MISUSED, INTERRUPTED = 1, 2, 130

cli.add_command(ask)
cli.add_command(commit_message)
cli.add_command(context)
cli.add_command(hook)
cli.add_command(init)
cli.add_command(mcp)
cli.add_command(notes)
cli.add_command(review)


def main() -> NoReturn:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        code = cli.main(prog_name="context_aware", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(MISUSED)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "context_aware"
        message = error.format_message()
        message += "." * (not message.endswith((".", "?", "?)")))
        _fail(f"{message}{_hint(error)} See `{command} --help`.", MISUSED)
    except click.Abort:
        _fail("interrupted", INTERRUPTED)
    except ContextAwareError as error:
        _fail(str(error), MISUSED if isinstance(error, UsageError) else FAILED)
    except OSError as error:
        _fail(str(error), FAILED)
    except MemoryError:
        _fail("out of memory; ask for less, or index only a part with `index PATH`", FAILED)
    except Exception as error:
        if os.environ.get("CONTEXT_AWARE_DEBUG"):
            raise
        _fail(f"internal error, {error!r}; CONTEXT_AWARE_DEBUG=1 shows where", FAILED)
    sys.stdout.flush()
    os._exit(code or 0)  # all is closed, and freeing each object would take a twentieth of the run


def _hint(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption) and not error.possibilities:
        return " Put `--` before text that starts with a dash."
    takes_text = error.ctx and any(each.name == "text" for each in error.ctx.command.params)
    if takes_text and "extra argument" in error.message:
        return " Put quotes around a text of several words."
    return ""


def _fail(message: str, code: int) -> NoReturn:
    print("context_aware:", *message.splitlines(), file=sys.stderr)
    sys.exit(code)
