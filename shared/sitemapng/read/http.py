"""Single HTTP requests, with the standard library, so that a plugin needs no extra for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from sitemapng.model.problems import SitemapError

USER_AGENT = "sitemapng"
TIMEOUT_SECONDS = 30


class HttpError(SitemapError):
    """No answer, or one that is not a success."""

    def __init__(self, url: str, cause: str, status: int | None = None) -> None:
        super().__init__(f"{url}: {cause}")
        self.status = status


@contextmanager
def open_url(url: str) -> Iterator[IO[bytes]]:
    """The body of a fresh answer to GET, after redirects."""
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError
    from urllib.request import Request, urlopen

    request = Request(url, headers={"User-Agent": USER_AGENT, "Cache-Control": "no-cache"})
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            yield response
    except HTTPError as error:
        raise HttpError(url, f"the server answered {error.code}", error.code) from None
    except (URLError, HTTPException, ConnectionError, TimeoutError) as error:
        raise HttpError(url, str(getattr(error, "reason", error))) from None
