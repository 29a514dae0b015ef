"""A site generator's build, as its plugin describes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sitemapng.config import Config
from sitemapng.model.entry import Entry
from sitemapng.model.languages import clean_language
from sitemapng.model.problems import Problems
from sitemapng.providers.built_folder import BuiltFolder
from sitemapng.sites import Target


class Host(Struct, frozen=True, kw_only=True):
    """A site generator's finished build."""

    name: str
    folder: str | Path
    # The site's URL as the generator has it, and the name of that setting.
    url: str | None
    url_setting: str = "the site's URL"
    # The site is read from files, and so has no URL on purpose.
    is_offline: bool = False
    pages: Callable[[BuiltFolder], Iterable[Entry]]
    language: object = None
    # The folder of each further site that the build made, by its URL.
    subsites: Mapping[str, str | Path] = {}
    # The subfolders that hold the site's other languages.
    language_folders: Sequence[str] = ()
    # The generator's own sitemap came with a gzipped copy, which people have submitted.
    gzipped_copy: bool = False
    # Called with a log line for each page that is left out.
    explain: Callable[[str], object] | None = None


def with_defaults_of(host: Host, config: Config, base_url: str | None) -> Config:
    """The options, with what the generator knows where the user has set nothing."""
    language = config.default_language
    with suppress(ValueError):
        language = language or clean_language(host.language)
    output = config.output or Path(host.folder).absolute()
    return config.with_checked(base_url=base_url, output=output, default_language=language)


def without_address(config: Config) -> Config:
    """Enough to date the pages of a site that gets no sitemap."""
    return config.with_checked(base_url="http://localhost/", publish_ledger=False, writers={})


def report_no_url(host: Host, problems: Problems) -> None:
    tell = problems.info if host.is_offline else problems.warn
    tell("no-base-url", f"{host.url_setting} is not set, so no sitemap is written")


def target_of(host: Host, *, may_be_empty: bool) -> Target:
    root = Path(host.folder).absolute()
    return Target(root=root, gzipped_copy=host.gzipped_copy, may_be_empty=may_be_empty)
