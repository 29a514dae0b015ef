"""The `ui` command."""

import threading
from pathlib import Path

import click

from sitemapng.cli.flags import config_option
from sitemapng.cli.reporting import say
from sitemapng.config import CONFIG_NAME
from sitemapng.model.problems import MissingExtraError


@click.command()
@config_option
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=0,
    help="The port to listen on.  [default: a free one]",
)
@click.option("--no-browser", is_flag=True, help="Print the link without opening a browser.")
def ui(config_path: Path | None, port: int, no_browser: bool) -> None:
    """Open a local page to edit the config, run and export."""
    import webbrowser

    try:
        from sitemapng.web.admin.server import serve_admin
    except ModuleNotFoundError as error:
        raise MissingExtraError("sitemapng ui", "web") from error

    def announce(link: str, single_use_link: str) -> None:
        say(f"The admin page is at {link}\nKeep this link to yourself. Ctrl-C stops the page.")
        if not no_browser:
            # With some browsers the call returns only when they close.
            threading.Thread(target=webbrowser.open, args=(single_use_link,), daemon=True).start()

    serve_admin(config_path or Path(CONFIG_NAME), port, announce)
