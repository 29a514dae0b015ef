"""Serve the admin page, on loopback only."""

import logging
import os
import socket
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from sitemapng.model.problems import SitemapError
from sitemapng.web.admin.app import AdminApp
from sitemapng.web.admin.configfile import MAX_BYTES

_HOST = "127.0.0.1"


def serve_admin(config_path: Path, port: int, on_ready: Callable[[str, str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` gets the page's link, and one that works only once."""
    if not config_path.absolute().parent.is_dir():
        raise SitemapError(f"{config_path}: its folder does not exist")
    app = AdminApp(config_path)
    try:
        bound = socket.create_server((_HOST, port))
    except OSError as error:
        raise SitemapError(
            f"port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            "Choose another, or leave out --port."
        ) from None
    # A browser fetches the page's modules all at once, so do not warn of a queue.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with bound:
        server = create_server(
            app, sockets=[bound], threads=8, max_request_body_size=MAX_BYTES, ident="sitemapng"
        )
        address = f"http://{_HOST}:{bound.getsockname()[1]}/"
        try:
            on_ready(f"{address}?token={app.guard.token}", f"{address}?ticket={app.guard.ticket}")
            server.run()
        finally:
            app.api.cancel()
