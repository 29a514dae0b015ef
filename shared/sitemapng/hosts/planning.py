"""The plan for a generator's build: its pages first, and then the user's own plugins."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sitemapng.config import WriterOptions
from sitemapng.contracts import Context, Instance, Writer, provider_instance
from sitemapng.hosts.host import Host, report_no_url, target_of, with_defaults_of, without_address
from sitemapng.hosts.other_sites import pages_of_other_sites
from sitemapng.model.display import for_display
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.planning import Plan
from sitemapng.plugins import configured
from sitemapng.providers.built_folder import BuiltFolder, KnownArticles, subsite_base


class HostPages(Struct, frozen=True):
    """Adapts a host to the provider protocol."""

    host: Host
    articles: KnownArticles
    is_built: bool

    def entries(self, context: Context) -> Iterator[Entry]:
        host, files = self.host, set[str]()
        yield from host.pages(
            BuiltFolder(
                context,
                host.folder,
                host.url,
                is_built=self.is_built,
                known=self.articles,
                files=files,
            )
        )
        if self.is_built:
            yield from pages_of_other_sites(host, files, context)


def plan_for_host(users: Plan, pages: HostPages, problems: Problems) -> Plan | None:
    """None if there is no base URL. Until its pages are built, the host is the only provider."""
    host = pages.host
    if not (users.config.base_url or host.url or pages.is_built):
        users = replace(users, config=without_address(users.config))
    if (base := _base(users.config.base_url or host.url, host, problems)) is None:
        return None
    others = users.providers if pages.is_built else ()
    return Plan(
        with_defaults_of(host, users.config, base.url),
        [provider_instance(host.name, pages, "reading the pages"), *others],
        users.transforms,
        [*users.writers, *_writers_of_subsites(users, host, base)],
        target_of(host, may_be_empty=True),
    )


def for_preview(users: Plan) -> Plan:
    """A development server must save no state, make no request, and write nowhere else."""
    unset = ("base_url", "output", "sitemap_base_url", "ledger", "report")
    off = ("fetch_history", "require_dates", "publish_ledger")
    config = users.config.with_checked(
        **dict.fromkeys(unset), **dict.fromkeys(off, False), providers={}, writers={}
    )
    transforms = [each for each in users.transforms if getattr(each.plugin, "is_harmless", False)]
    writers = [each for each in users.writers if each.common == WriterOptions()]
    return Plan(config, (), transforms, writers or configured(config, "writers"))


def _base(url: str | None, host: Host, problems: Problems) -> BaseUrl | None:
    """Without a usable base URL, the build goes on and writes no sitemap."""
    setting = host.url_setting
    if not url:
        report_no_url(host, problems)
        return None
    try:
        return BaseUrl(url)
    except UrlError as error:
        message = f"{setting} is '{for_display(url)}', so no sitemap is written: {error}"
        problems.warn("no-base-url", message)
        return None


def _writers_of_subsites(
    users: Plan, host: Host, base: BaseUrl
) -> Iterator[Instance[Writer, WriterOptions]]:
    """A subsite on a domain of its own gets its own files, from each of the site's writers."""
    folders = {subsite_base(url, host.url, base).url: path for url, path in host.subsites.items()}
    for writer in users.writers:
        for url, folder in folders.items():
            if writer.common.base_url is None and base.below(url) is None:
                name = f"{writer.name} for {url}"
                common = replace(writer.common, base_url=url, output=Path(folder).absolute())
                yield replace(writer, name=name, common=common, label=f"writer '{name}'")
