"""Where one sitemap file lies: on disk or on the web."""

from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import UrlError, clean_url, host_of, origin_of
from sitemapng.net.http import HttpClient, HttpError, RefusedRedirectError
from sitemapng.net.login import Login
from sitemapng.net.robots import Robots
from sitemapng.sitemaps import faults
from sitemapng.sitemaps.faults import Fault
from sitemapng.sitemaps.unpack import PIECE_BYTES

Location = Path | str

_GONE = (404, 410)


class Root(Struct, frozen=True):
    """A file at which reading starts."""

    place: Location
    # The URL by which robots.txt names it.
    announced: str | None = None
    # Only its name suggests it, so it need not be there.
    guessed: bool = False


def clean_host(text: str) -> str:
    """A host as people name one: bare, with a port, or as a URL."""
    return host_of(clean_url(text if "//" in text else f"https://{text}"))


class Opener:
    """Reads places. On the web it goes to the allowed hosts only, redirects included."""

    def __init__(self, hosts: Iterable[str], login: Login | None = None) -> None:
        self._hosts = set()
        self.client = HttpClient(login=login)
        self._silences = 0
        self._is_failing = False
        for host in hosts:
            try:
                self._hosts.add(clean_host(host))
            except UrlError as error:
                raise SitemapError(f"'{for_display(host)}' is not a host: {error}") from None

    def allows(self, url: str) -> bool:
        return host_of(url) in self._hosts

    def robots(self, site_url: str) -> Robots:
        """The rules of a site's origin. Those on a host that is not allowed count as none."""
        with suppress(RefusedRedirectError):
            return Robots.of_server(origin_of(site_url), self.client, self.allows)
        return Robots()

    def chunks(self, place: Location) -> Generator[bytes, None, None]:
        return self._from_disk(place) if isinstance(place, Path) else self._from_web(place)

    def _from_disk(self, path: Path) -> Generator[bytes, None, None]:
        try:
            with path.open("rb") as stream:
                while chunk := stream.read(PIECE_BYTES):
                    yield chunk
        except OSError as error:
            raise Fault("unreadable", error.strerror or str(error)) from None

    def _from_web(self, url: str) -> Generator[bytes, None, None]:
        if not self.allows(url):
            raise Fault("other-host", f"it is on the host {host_of(url)}, which is not allowed")
        # Otherwise an index on a dead server would cost one timeout for each of its files.
        if self._silences >= faults.MAX_SILENT_REQUESTS:
            raise Fault(
                "unreadable",
                f"it was not requested, because {self._silences} earlier requests got no answer",
            )
        client = self.client.without_retries() if self._is_failing else self.client
        try:
            with client.open(url, self.allows) as body:
                self._silences, self._is_failing = 0, False
                while chunk := body.read(PIECE_BYTES):
                    yield chunk
        except RefusedRedirectError as error:
            message = f"{error.cause}, and the host {host_of(error.target)} is not allowed"
            raise Fault("redirected-away", message) from None
        except HttpError as error:
            self._silences = self._silences + 1 if error.status is None else 0
            self._is_failing = error.is_transient
            raise HttpFault(error) from None


class HttpFault(Fault):
    """A request that failed."""

    def __init__(self, error: HttpError) -> None:
        super().__init__("file-missing" if error.status in _GONE else "unreadable", error.cause)
        self.status = error.status
