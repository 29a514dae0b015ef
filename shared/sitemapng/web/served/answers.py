"""HTTP, apart from any framework: a request, and the answer that a file gives to it."""

from collections.abc import Callable
from http import HTTPStatus

from msgspec import Struct
from werkzeug.http import http_date, parse_accept_header, parse_date, parse_etags
from zlib_ng import zlib_ng

from sitemapng.web.served.history import Version
from sitemapng.web.served.names import content_type

_GZIP_FORMAT = 31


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


class Answer(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    body: bytes = b""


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

    def answer(self, request: Request) -> Answer:
        body = f"{self._status.value} {self._status.phrase}\n".encode()
        headers = self._headers | {
            "Cache-Control": "no-store",
            "Content-Type": "text/plain; charset=utf-8",
            "Content-Length": str(len(body)),
        }
        return Answer(self._status.value, headers, b"" if request.method == "HEAD" else body)


def gunzipped(packed: bytes) -> bytes:
    return zlib_ng.decompress(packed, _GZIP_FORMAT)


def answer_with(file: File, request: Request, max_age: int, now: float) -> Answer:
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
        return Answer(304, headers)
    if version.dated:
        headers["Last-Modified"] = http_date(min(version.modified, now))
    if encoded:
        headers["Content-Encoding"] = "gzip"
    packed = is_archive or encoded
    headers["Content-Type"] = content_type(request.name)
    headers["Content-Length"] = str(len(file.packed) if packed else file.size)
    if request.method == "HEAD":
        return Answer(200, headers)
    return Answer(200, headers, file.packed if packed else gunzipped(file.packed))


def _client_has(version: Version, etag: str, request: Request) -> bool:
    if etags := request.header("If-None-Match"):
        return parse_etags(etags).contains_weak(etag)
    since = parse_date(request.header("If-Modified-Since"))
    return since is not None and version.unchanged_since(since.timestamp())
