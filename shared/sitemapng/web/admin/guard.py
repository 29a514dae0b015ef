"""Authenticate requests. A config can run code, so only the page that we opened may touch it."""

import re
import secrets

from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Request

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# The report has its script and style inside it. It gets an origin of its own, away from the token.
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; frame-ancestors 'none'"
)
# Any port: an SSH tunnel may end on another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")


class Guard:
    """The token travels in a header. A cookie would go to every other port of this machine."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        # For starting a browser, whose arguments other users can read: it is good once.
        self.ticket = secrets.token_urlsafe(24)
        # A link cannot carry a header. This key opens the report, and nothing else.
        self.report_key = secrets.token_urlsafe(24)

    def check_source(self, request: Request) -> None:
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host):
            raise Forbidden("This page answers only as 127.0.0.1 or localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise Forbidden("This request comes from another site.")

    def check_token(self, request: Request) -> None:
        if not _matches(request.headers.get("Authorization", ""), f"Bearer {self.token}"):
            raise Unauthorized("Open the link that sitemapng ui printed in the terminal.")

    def check_report_key(self, request: Request) -> None:
        if not _matches(request.args.get("key", ""), self.report_key):
            raise Unauthorized("Open the report from the Export page.")

    def redeem(self, ticket: str) -> bool:
        if valid := _matches(ticket, self.ticket):
            self.ticket = secrets.token_urlsafe(24)
        return valid


def _matches(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())
