"""Which base URL and which folder each provider and writer works with."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from sitemapng.config import Config, WriterOptions
from sitemapng.model.entry import DEFAULT_SECTION
from sitemapng.model.options import OptionError
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.model.values import clean_section


class Target(Struct, frozen=True, kw_only=True):
    """What differs when the sitemaps go into a folder that a generator has just built."""

    # The folder of the site's pages, if `output` may be another.
    root: Path | None = None
    # The generator's own sitemap came with a gzipped copy, which people have submitted.
    gzipped_copy: bool = False
    # The caller reports a run that lists nothing, and must not fail for it.
    may_be_empty: bool = False

    @property
    def is_generated(self) -> bool:
        """A generator's build is the whole site, so it cannot shrink because a source failed."""
        return self.root is not None


class Site(Struct, frozen=True):
    """The pages below one base URL, and where their sitemaps go."""

    base: BaseUrl
    # Where the sitemap files are served from, and the folder that is served there.
    files_base: BaseUrl
    output: Path | None
    # The folder of the site itself, with its robots.txt.
    root: Path | None


class Sites:
    """The main site, and those of writers with a base URL or a folder of their own."""

    def __init__(
        self, config: Config, writers: list[WriterOptions], built: Path | None, scanned: list[Path]
    ) -> None:
        """`built` is the folder that a generator has just built. Providers read the `scanned`."""
        url = config.base_url or next(filter(None, (own.base_url for own in writers)), None)
        if url is None or (config.base_url is None and not all(w.base_url for w in writers)):
            raise SitemapError(
                'there is no base URL: set base_url = "https://example.org/" in the config, '
                "or pass --base-url"
            )
        files_base = BaseUrl(config.sitemap_base_url or url)
        self.main = Site(BaseUrl(url), files_base, config.output, built or config.output)
        self._writers = writers
        self.all = [self.main, *(self.of_writer(own) for own in writers if own.base_url)]
        self.built, self.scanned = built, scanned
        outputs = (config.output, *(own.output for own in writers))
        self.outputs = [folder.resolve() for folder in outputs if folder]
        # All folders whose files get published.
        self.folders = [self.main.root, *self.outputs, *scanned]

    def of_writer(self, options: WriterOptions) -> Site:
        main, output = self.main, options.output or self.main.output
        if options.base_url is not None:
            base = BaseUrl(options.base_url)
            return Site(base, base, output, output)
        if output is None or main.output is None or not output.is_relative_to(main.output):
            return Site(main.base, main.files_base, output, output)
        below = "".join(f"{part}/" for part in output.relative_to(main.output).parts)
        return Site(main.base, BaseUrl(main.files_base.url + below), output, main.root)

    def all_lie_below(self, base: BaseUrl) -> bool:
        return all(site.base.url.startswith(base.url) for site in self.all)

    def base_for(self, section: str | None) -> BaseUrl:
        """What a provider's relative rows are relative to: the site that takes its section."""
        name = clean_section(section or DEFAULT_SECTION)
        takers = [own for own in self._writers if name in map(clean_section, own.sections or ())]
        bases = {own.base_url for own in takers}
        return self.of_writer(takers[0]).base if len(bases) == 1 else self.main.base


def check_sources(
    config: Config, copied: Sequence[str | Path], rendered: Sequence[str | Path] = ()
) -> None:
    """The next build would publish any file that is `copied`, and HTML that is `rendered`."""
    refuse_if_public("report", config.report, [*copied, *rendered])
    if config.ledger and not config.ledger.name.startswith("."):
        refuse_if_public("ledger", config.ledger, [*copied])


def refuse_if_public(option: str, path: Path | None, folders: Sequence[str | Path | None]) -> None:
    """A ledger or a report names pages that the sitemap leaves out, so it must stay private."""
    for folder in filter(None, folders):
        if path is not None and path.resolve().is_relative_to(Path(folder).resolve()):
            raise OptionError(
                option,
                f"cannot be {path}: that is inside {folder}, so it would be published. "
                "Choose a path outside it.",
            )
