"""A production server for the sitemaps alone."""

import logging
import socket
from collections.abc import Callable
from typing import Any
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from sitemapng.model.problems import SitemapError

_THREADS = 4
_MAX_CONNECTIONS = 1_000
_MAX_REQUEST_BYTES = 65_536


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise SitemapError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None


def server_for(app: WSGIApplication, bound: socket.socket, proxy: str | None) -> Callable[[], None]:
    """A function that serves until Ctrl-C. Only `proxy` may name another scheme or host."""
    # With more connections than threads a queue is normal, and no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    forwarded: dict[str, Any] = {
        "trusted_proxy": proxy,
        "trusted_proxy_headers": "x-forwarded-proto x-forwarded-host",
    }
    return create_server(
        app,
        sockets=[bound],
        ident="sitemapng",
        threads=_THREADS,
        connection_limit=_MAX_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_header_size=_MAX_REQUEST_BYTES,
        max_request_body_size=_MAX_REQUEST_BYTES,
        **(forwarded if proxy else {}),
    ).run
