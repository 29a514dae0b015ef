"""What every request has in common, whether urllib3 sends it or the crawler's aiohttp."""

import time
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct

from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import UrlError, resolve_link

USER_AGENT = "sitemapng"
HEADERS = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
TIMEOUT_SECONDS = 30
REDIRECTS = (301, 302, 303, 307, 308)


class Retries(Struct, frozen=True):
    """How often a request is sent again when it gets no answer, or a transient one."""

    count: int = 3
    first_pause: float = 0.5
    # If a server asks for a longer pause than this, give up.
    longest_pause: float = 120

    def pause(self, attempt: int, retry_after: str = "") -> float:
        """The seconds to wait after an attempt, the first of which is 0."""
        return max(self.first_pause * 2.0**attempt, _seconds_asked(retry_after))


RETRIES = Retries()


def is_transient(status: int) -> bool:
    """Whether an answer says nothing about the URL, so that the next may differ."""
    return status >= 500 or status in (408, 429)


def describe_status(status: int) -> str:
    advice = ". Give its login as https://user:password@host/ or in .netrc" if status == 401 else ""
    return f"the server answered {status}{advice}"


def redirect_target(url: str, status: int, location: str | None) -> str | None:
    """Where an answer redirects to, if that is a web address."""
    if status in REDIRECTS and location:
        with suppress(UrlError):
            return resolve_link(url, location)
    return None


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for a URL. As in browsers, loopback needs none."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or _is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    with suppress(ValueError):
        address = urlsplit(proxy)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return proxy
    raise SitemapError(
        f"{parts.scheme.upper()}_PROXY must be the URL of an HTTP proxy, such as http://proxy:3128"
    )


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return f".{host}".endswith(".localhost")


def _seconds_asked(retry_after: str) -> float:
    from email.utils import parsedate_to_datetime

    if retry_after.strip().isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
