"""The `serve` command."""

import logging
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import click

from sitemapng.cli.flags import base_url_option, config_option, read_config
from sitemapng.cli.reporting import say
from sitemapng.model.problems import MissingExtraError


def _check_proxy(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    try:
        return value if value in (None, "*") else str(ip_address(value or ""))
    except ValueError:
        raise click.BadParameter("give the proxy's IP address, or * for any") from None


@click.command()
@config_option
@base_url_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=8000,
    show_default=True,
    help="The port to listen on. Use 0 for any free port.",
)
@click.option(
    "--trusted-proxy",
    metavar="IP",
    callback=_check_proxy,
    help="Trust X-Forwarded-Proto and X-Forwarded-Host from the proxy at this IP address.",
)
def serve(
    config_path: Path | None, host: str, port: int, trusted_proxy: str | None, **overrides: Any
) -> None:
    """Serve the sitemaps over HTTP, built on request."""
    try:
        from sitemapng.web.served.app import Sitemaps
        from sitemapng.web.served.server import listen, server_for
    except ModuleNotFoundError as error:
        raise MissingExtraError("sitemapng serve", "web") from error

    app = Sitemaps(read_config(config_path, **overrides))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("sitemapng").setLevel(logging.INFO)
    with listen(host, port) as bound:
        run = server_for(app, bound, trusted_proxy)
        address, port = bound.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        say(f"Serving http://{shown}:{port}/sitemap.xml (Ctrl-C stops it)")
        run()
