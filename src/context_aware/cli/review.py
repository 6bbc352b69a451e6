"""The `review` command."""

import click

from context_aware.cli.commands import _ROOT, _print, root_option


@click.command(short_help="Open a local page to check and correct a pack.")
@click.argument("name", default="draft")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@root_option
def review(name: str, port: int, no_browser: bool) -> None:
    """Open a local page to check and correct the context set NAME, by default `draft`."""
    import threading
    import webbrowser

    from context_aware.web.server import serve

    def announce(address: str) -> None:
        _print(address)
        click.echo("The page is served until you press Ctrl-C.", err=True)
        if not no_browser:  # opening can block until the browser quits
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(click.get_current_context().meta.get(_ROOT), name, port, announce)
