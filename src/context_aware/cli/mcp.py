"""The `mcp` command."""

import os
import re
from contextlib import suppress

import click

from context_aware.cli.agents.clients import VARIABLES
from context_aware.cli.commands import _ROOT, root_option
from context_aware.model.results import Format


@click.command()
@click.option(
    "--format", type=click.Choice(["brief", "markdown"]), default="brief", show_default=True
)
@root_option
def mcp(format: Format) -> None:
    """Serve coding agents over MCP, on stdio. `init --agent NAME` sets one up."""
    from context_aware.mcp_server.server import serve  # the SDK takes a second to import

    for name in VARIABLES:
        if os.environ.get(name) == "":  # how Gemini CLI passes on one that is not set
            del os.environ[name]
    root = click.get_current_context().meta.get(_ROOT)
    if root and re.fullmatch(r"\$\{.+\}", root) and not os.path.exists(root):
        root = None  # Cursor's command line leaves ${workspaceFolder} as it is
    if root is None and (folder := os.environ.get("CLAUDE_PROJECT_DIR")):
        with suppress(OSError):
            os.chdir(folder)  # the search for the root starts there, and still spares a home folder
    with suppress(KeyboardInterrupt):
        try:
            serve(root, format)
        except* (BrokenPipeError, ConnectionResetError):
            pass  # the client has gone
