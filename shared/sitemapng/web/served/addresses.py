"""Which site a request is for, and where that site's sitemap files are served."""

import re
from collections.abc import Sequence
from functools import lru_cache
from http import HTTPStatus

from msgspec import Struct

from sitemapng.config import Config, WriterOptions
from sitemapng.contracts import Instance, Writer
from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.options import check
from sitemapng.model.problems import SitemapError
from sitemapng.model.spellings import encode_path
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.web.served.answers import Refusal, Request
from sitemapng.writers.xml import XmlWriter

_HOST = re.compile(r"([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(:[0-9]{1,5})?")
_REMEMBERED_REQUESTS = 256


class Address(Struct, frozen=True, kw_only=True):
    """One served sitemap."""

    base_url: str
    files_url: str
    writer: Instance[XmlWriter, WriterOptions]
    # No client can make this address up.
    configured: bool


class Addresses:
    """Checks a request's host, and finds its address."""

    def __init__(self, config: Config, writers: Sequence[Instance[Writer, WriterOptions]]) -> None:
        self._config = config
        self._allowed = _allowed_hosts(config.allowed_hosts)
        self._writers = _xml_writers(writers)
        self._own_sites = {
            BaseUrl(writer.common.base_url).host: writer
            for writer in reversed(self._writers)
            if writer.common.base_url
        }
        main = self._writers[0].common.base_url or config.base_url
        if main is None and config.publish_ledger:
            raise SitemapError(
                "option 'publish_ledger' needs 'base_url' when serving. Without it, the server "
                "would fetch the ledger from any host that a request names."
            )
        self._find = lru_cache(_REMEMBERED_REQUESTS)(self._address)

    @property
    def paths(self) -> set[str]:
        """The paths of the configured sites, which a proxy may pass on or strip."""
        urls = [self._config.base_url, self._config.sitemap_base_url]
        urls += [writer.common.base_url for writer in self._writers]
        return {f"/{BaseUrl(url).path}".rstrip("/") for url in urls if url}

    def of(self, request: Request) -> Address:
        try:
            return self._find(request.scheme, request.host.lower(), request.root, request.prefix)
        except UrlError:
            raise Refusal(HTTPStatus.BAD_REQUEST) from None

    def _address(self, scheme: str, host: str, root: str, prefix: str) -> Address:
        config = self._config
        host = host.removesuffix(":443" if scheme == "https" else ":80")
        if self._allowed and not self._allows(host):
            raise Refusal(HTTPStatus.BAD_REQUEST)
        writer = self._own_sites.get(host, self._writers[0])
        if url := writer.common.base_url or config.base_url:
            base = BaseUrl(url)
        elif _HOST.fullmatch(host):
            base = BaseUrl(f"{scheme}://{host}{encode_path(root)}")
        else:
            raise Refusal(HTTPStatus.BAD_REQUEST)
        if config.sitemap_base_url and not writer.common.base_url:
            files_url = BaseUrl(config.sitemap_base_url).url
        else:
            files_url = _files_url(base, encode_path(f"{root}{prefix}/"))
        configured = files_url == base.url if url else host in self._allowed and not root + prefix
        return Address(base_url=base.url, files_url=files_url, writer=writer, configured=configured)

    def _allows(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        return any(
            allowed in (host, match[1]) or (allowed[0] == "." and f".{match[1]}".endswith(allowed))
            for allowed in self._allowed
        )


def _files_url(base: BaseUrl, mount: str) -> str:
    """Where a client finds the mount, whether or not a proxy stripped the base's path."""
    if f"/{base.path}".endswith(mount):
        return base.url
    return BaseUrl(base.url + mount.removeprefix(f"/{base.path}").lstrip("/")).url


def _xml_writers(
    writers: Sequence[Instance[Writer, WriterOptions]],
) -> list[Instance[XmlWriter, WriterOptions]]:
    """The main site's sitemap.xml comes first."""
    found = [
        Instance(writer.name, writer.plugin, writer.common, writer.label)
        for writer in writers
        if isinstance(writer.plugin, XmlWriter)
    ]
    if not found:
        raise SitemapError("there is nothing to serve: add a writer of type 'xml' to 'writers'")
    return sorted(found, key=lambda w: (bool(w.common.base_url), w.plugin.filename != SITEMAP_NAME))


def _allowed_hosts(hosts: list[str]) -> set[str]:
    def read(host: str) -> None:
        if not _HOST.fullmatch(host.lower()):
            raise ValueError(
                "write a host name such as example.org, or .example.org to include its subdomains"
            )

    for host in hosts:
        check("allowed_hosts", read, host)
    return {host.lower() for host in hosts}
