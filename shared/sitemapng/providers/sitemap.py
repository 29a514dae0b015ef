"""The URLs of an existing sitemap or index."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from sitemapng.contracts import Context
from sitemapng.fields.table import row_in
from sitemapng.model.display import for_display
from sitemapng.model.entry import Entry
from sitemapng.model.options import Settings, check
from sitemapng.model.problems import SitemapError
from sitemapng.net.login import split_login
from sitemapng.sitemaps.discovery import is_url, open_source
from sitemapng.sitemaps.opener import clean_host
from sitemapng.sitemaps.walk import BrokenFile, Visit, Walk

_HOST_FAULTS = ("other-host", "redirected-away")


class SitemapProvider(Settings, frozen=True, kw_only=True):
    """An existing sitemap or index, with its alternates, images, videos and news."""

    source: Annotated[str, Meta(description="The sitemap's URL or path.")]
    allow_hosts: Annotated[
        list[str], Meta(description="Other hosts that the index or a redirect may lead to.")
    ] = []

    def __post_init__(self) -> None:
        if is_url(self.source):
            check("source", split_login, self.source)
        for host in self.allow_hosts:
            check("allow_hosts", clean_host, host)

    def entries(self, context: Context) -> Iterator[Entry]:
        target: str | Path = self.source
        if not is_url(self.source):
            target = context.config.folder / Path(self.source).expanduser()
        for step in Walk(open_source(target, None, self.allow_hosts)):
            if isinstance(step, BrokenFile):
                cure = ". Add the host to 'allow_hosts'." if step.code in _HOST_FAULTS else ""
                raise SitemapError(f"{step}{cure}")
            if step.document.kind != "sitemapindex":
                yield from _entries_of(step, context)


def _entries_of(visit: Visit, context: Context) -> Iterator[Entry]:
    file = for_display(visit.file.removeprefix(f"{context.config.folder}/"))
    for node in visit.entries:
        fields = row_in(node.element)
        url = fields["url"]
        # Any words would pass for a URL below the base, and a dead one.
        if node.name == "url" and (is_url(url) or url.startswith("/")):
            yield Entry(**fields, source=file, row=node.line)
        else:
            what = f"'{for_display(url)}'" if url else f"<{for_display(node.name)}>"
            message = f"{what} is skipped, because it has no full URL"
            context.problems.warn("not-a-url", message, f"{file}, row {node.line}")
