"""HTTP, apart from any framework: a request, and the answer that a file gives to it."""

from collections.abc import Callable
from http import HTTPStatus

from msgspec import Struct
from werkzeug.http import http_date, parse_accept_header, parse_date, parse_etags

from sitemapng.web.served.bodies import Body, Unpacker
from sitemapng.web.served.names import content_type
from sitemapng.web.served.versions import Version


class Request(Struct, frozen=True, kw_only=True):
    """What an answer depends on. Paths are decoded, and do not end with a slash."""

    method: str
    scheme: str
    host: str
    # Where the web app lies on the host, and where the sitemaps are mounted below that.
    root: str
    prefix: str
    name: str
    header: Callable[[str], str | None]


class Reply(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    body: Body = Body()


class File(Struct, frozen=True):
    """A built file. It is kept gzipped, which takes a tenth of the memory."""

    packed: bytes
    size: int
    version: Version


class Refusal(Exception):
    """An answer with no file. It says no more than its status."""

    def __init__(self, status: HTTPStatus, headers: dict[str, str] | None = None) -> None:
        self._status = status
        self._headers = headers or {}

    def answer(self, request: Request) -> Reply:
        body = f"{self._status.value} {self._status.phrase}\n".encode()
        headers = self._headers | {
            "Cache-Control": "no-store",
            "Content-Type": "text/plain; charset=utf-8",
            "Content-Length": str(len(body)),
        }
        return Reply(self._status.value, headers, Body(b"" if request.method == "HEAD" else body))


def answer_with(file: File, request: Request, max_age: int, now: float, unpack: Unpacker) -> Reply:
    is_archive = request.name.endswith(".gz")
    encoded = not is_archive and parse_accept_header(request.header("Accept-Encoding"))["gzip"] > 0
    version = file.version
    etag = f"{version.digest}-gzip" if encoded else version.digest
    headers = {
        "Cache-Control": f"public, max-age={max_age}" if max_age else "private, no-store",
        "ETag": f'"{etag}"',
        "Vary": "Accept-Encoding",
    }
    if _client_has(version, etag, request):
        return Reply(304, headers)
    if version.dated:
        headers["Last-Modified"] = http_date(min(version.modified, now))
    if encoded:
        headers["Content-Encoding"] = "gzip"
    packed = is_archive or encoded
    headers["Content-Type"] = content_type(request.name)
    headers["Content-Length"] = str(len(file.packed) if packed else file.size)
    if request.method == "HEAD":
        return Reply(200, headers)
    return Reply(200, headers, Body(file.packed) if packed else unpack(file.packed))


def _client_has(version: Version, etag: str, request: Request) -> bool:
    if etags := request.header("If-None-Match"):
        return parse_etags(etags).contains_weak(etag)
    since = parse_date(request.header("If-Modified-Since"))
    return since is not None and version.unchanged_since(since.timestamp())
