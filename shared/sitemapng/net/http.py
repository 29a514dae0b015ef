"""Single HTTP requests. urllib3 is imported on use, since most builds make none."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError
from sitemapng.net import policy
from sitemapng.net.login import Login, authorization
from sitemapng.net.policy import RETRIES, Retries

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse, HTTPHeaderDict, PoolManager

MAX_SECONDS_FOR_A_BODY = 300
MAX_REDIRECTS = 5


class HttpError(SitemapError):
    """No answer, or one that is not a success."""

    def __init__(self, url: str, cause: str, status: int | None = None) -> None:
        super().__init__(f"{url}: {cause}")
        self.cause = cause
        self.status = status
        self.is_transient = status is None or policy.is_transient(status)


class RefusedRedirectError(HttpError):
    """A redirect to a place that the caller does not allow."""

    def __init__(self, url: str, target: str, status: int) -> None:
        super().__init__(url, f"it redirects to {for_display(target)}", status)
        self.target = target


class HttpResponse(Struct, frozen=True):
    """A server's final answer. Reading `body` undoes its Content-Encoding."""

    status: int
    headers: "HTTPHeaderDict"
    body: IO[bytes]
    redirect: str | None


def wait(seconds: float, status: int | None) -> None:
    """Pause before a retry. `status` is that of the failed attempt, if it had an answer."""
    time.sleep(seconds)


class HttpClient(Struct, frozen=True):
    """Sends requests one at a time, and again after a transient failure."""

    retries: Retries = RETRIES
    timeout: float = policy.TIMEOUT_SECONDS
    pause: Callable[[float, int | None], None] | None = None
    login: Login | None = None

    def without_retries(self) -> "HttpClient":
        """For a server that has just used up the retries of another request."""
        return replace(self, retries=Retries(0))

    @contextmanager
    def request(self, url: str, json: bytes | None = None) -> Iterator[HttpResponse]:
        """The fresh answer to a GET, or to a POST of `json`. A transient one is an error."""
        from urllib3.exceptions import HTTPError

        try:
            with _pool_for(url) as pool, closing(self._send(pool, url, json)) as raw:
                # Headers are read as Latin-1, and servers send UTF-8.
                location = raw.headers.get("Location", "").encode("latin-1")
                target = policy.redirect_target(url, raw.status, location.decode(errors="replace"))
                body = io.BufferedReader(_Download(raw, url))
                yield HttpResponse(raw.status, raw.headers, body, target)
        except HTTPError as error:
            raise HttpError(url, cause_of(error)) from None

    @contextmanager
    def open(
        self, url: str, may_follow: Callable[[str], bool] = lambda url: True
    ) -> Iterator[IO[bytes]]:
        """The body of a successful answer to GET, after redirects."""
        current = url
        for _ in range(MAX_REDIRECTS + 1):
            with self.request(current) as response:
                if 200 <= (status := response.status) < 300:
                    yield response.body
                    return
            if response.redirect is None:
                raise HttpError(url, policy.describe_status(status), status)
            if not may_follow(current := response.redirect):
                raise RefusedRedirectError(url, current, status)
        raise HttpError(url, f"it redirects more than {MAX_REDIRECTS} times", status)

    def _send(self, pool: "PoolManager", url: str, json: bytes | None) -> "BaseHTTPResponse":
        from urllib3.exceptions import HTTPError

        headers = policy.HEADERS | authorization(url, self.login) | {"Cache-Control": "no-cache"}
        if json is not None:
            headers["Content-Type"] = "application/json; charset=utf-8"
        attempts = count()
        while True:
            status, asked = None, ""
            try:
                raw = pool.urlopen(
                    "GET" if json is None else "POST",
                    url,
                    body=json,
                    headers=headers,
                    timeout=self.timeout,
                    redirect=False,
                    retries=False,
                    preload_content=False,
                )
            except HTTPError as error:
                if _distrust(error):
                    raise
                cause = cause_of(error)
            else:
                if not policy.is_transient(status := raw.status):
                    return raw
                raw.close()
                cause, asked = f"the server answered {status}", raw.headers.get("Retry-After", "")
            seconds = self.retries.pause(attempt := next(attempts), asked)
            if attempt >= self.retries.count:
                raise HttpError(url, cause, status)
            if seconds > self.retries.longest_pause:
                cause += f", and asks for a pause of {seconds:,.0f} seconds"
                raise HttpError(url, cause, status)
            (self.pause or wait)(seconds, status)


open_url = HttpClient().open


class _Download(io.RawIOBase):
    """A body as it arrives. One that is cut short or never ends is an error."""

    def __init__(self, raw: "BaseHTTPResponse", url: str) -> None:
        self._raw, self._url = raw, url
        self._deadline = time.monotonic() + MAX_SECONDS_FOR_A_BODY
        self._encoding = raw.headers.get("Content-Encoding", "").lower()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # urllib3 passes on what it has no library for, and that would look like an empty page.
        if self._encoding in ("br", "zstd") and self._encoding not in self._raw.CONTENT_DECODERS:
            raise HttpError(self._url, f"the server sends {self._encoding}, unasked, and not gzip")
        chunk = self._raw.read1(len(buffer), decode_content=True)
        if time.monotonic() > self._deadline:
            cause = f"the answer took more than {MAX_SECONDS_FOR_A_BODY} seconds"
            raise HttpError(self._url, cause)
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _pool_for(url: str) -> "PoolManager":
    import urllib3

    if (proxy := policy.proxy_for(url)) is None:
        return urllib3.PoolManager()
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers)


def cause_of(error: Exception) -> str:
    """The system's own words, which urllib3 wraps in the names of its classes."""
    if why := _distrust(error):
        return (
            f"its certificate is not trusted ({why}). "
            "For a private CA, set SSL_CERT_FILE to the file of its certificate"
        )
    if hasattr(error := _innermost(error), "expected"):
        return "the connection closed before the end of the answer"
    return for_display(error)


def _distrust(error: Exception) -> str | None:
    """What is wrong with the server's certificate. Asking again would not change that."""
    return getattr(_innermost(error), "verify_message", None)


def _innermost(error: Exception) -> Exception:
    inner = [each for each in (*error.args, error.__cause__) if isinstance(each, Exception)]
    return _innermost(inner[0]) if inner else error
