"""The `init` command."""

import click

from context_aware.cli.agents.clients import CLIENTS
from context_aware.cli.commands import _ROOT, _print, _project, root_option


@click.command(short_help="Mark a folder as a root, or set up a coding agent.")
@click.argument("path", required=False)
@click.option(
    "--agent",
    type=click.Choice(list(CLIENTS)),
    multiple=True,
    help="Add the MCP server and a few lines of guidance to this agent's files. Repeatable.",
)
@click.option(
    "--hooks", is_flag=True, help="Also add a brief to each prompt for which the ranking is sure."
)
@click.option("--remove", is_flag=True, help="Take them all out again.")
@root_option
def init(path: str | None, agent: tuple[str, ...], hooks: bool, remove: bool) -> None:
    """Create an empty index, as every command would; or set up a coding agent.

    PATH is the root, like --root. Commands run in it or below it then use that root.
    """
    if path and _ROOT in click.get_current_context().meta:
        raise click.UsageError("Give PATH or --root, not both.")
    if (remove or hooks) and not agent:
        raise click.UsageError(f"{'--remove' if remove else '--hooks'} needs --agent NAME.")
    with _project(path) as project:
        if agent:
            from context_aware.cli.agents.setup import set_up

            _print(set_up(project, agent, hooks=hooks, remove=remove))
        else:
            _print(f"The index of {project.root} is at {project.init()}")
