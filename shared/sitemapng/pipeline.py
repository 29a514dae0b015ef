"""providers -> normalise -> transforms -> deduplicate -> dates -> writers -> file set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from itertools import chain, repeat
from pathlib import Path

from msgspec import Struct

from sitemapng.config import Config, ProviderOptions, WriterOptions
from sitemapng.contracts import Context, Listing, Progress, Provider, Row, Writer
from sitemapng.files.fileset import FileSet
from sitemapng.files.ownership import has_gzipped_copy
from sitemapng.files.run import Run
from sitemapng.files.staged import Published
from sitemapng.freshness.dating import Dating, open_ledger
from sitemapng.freshness.git import HeadStart
from sitemapng.freshness.ledger import PUBLISHED_NAME
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry
from sitemapng.model.failures import blamed_on, system_errors_explained
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.model.values import clean_section
from sitemapng.registry import Instance, instantiate
from sitemapng.stages.deduplicate import deduplicate
from sitemapng.stages.normalise import Normaliser
from sitemapng.stages.publication import Publication
from sitemapng.stages.screen import Screen
from sitemapng.stages.sites import Site, Sites, refuse_if_public
from sitemapng.stages.theme import theme_pages
from sitemapng.stages.translations import Translations
from sitemapng.writers.report import write_report
from sitemapng.writers.xml import SITEMAP_NAME, write_theme_list


class Host(Struct, frozen=True, kw_only=True):
    """A site generator: one more provider, and the folder that it has just built."""

    name: str
    provider: Provider
    folder: Path
    # The generator's own sitemap came with a gzipped copy, which people have submitted.
    gzipped_copy: bool = False
    head_start: HeadStart | None = None


class Export(Struct, frozen=True):
    """What an export changed, and the URLs to give to search engines."""

    summary: str
    folders: list[Published]
    sitemaps: list[str]


class Pipeline:
    """Runs the plugin instances of a config, in order."""

    def __init__(
        self,
        config: Config,
        *,
        problems: Problems | None = None,
        progress: Progress | None = None,
        now: datetime | None = None,
        host: Host | None = None,
    ) -> None:
        self.config = config
        self.problems = Problems() if problems is None else problems
        self.plugins = instantiate(config)
        self._progress = progress or (lambda stage, done: None)
        self._clock = Clock(now)
        self._host = host
        if host is not None:
            self.plugins.providers.insert(0, Instance(host.name, host.provider, ProviderOptions()))
        writers = [writer.common for writer in self.plugins.writers]
        self.sites = Sites(config, writers, host.folder if host else None)
        public = [self.sites.main.root, config.output, *(own.output for own in writers)]
        refuse_if_public("ledger", config.ledger, public)
        refuse_if_public("report", config.report, public)

    def dump(self) -> Export:
        """Collect the entries and publish their sitemaps."""
        self._folders()  # Better to fail now than after a long crawl.
        with self.collect() as run:
            return self.export(run)

    def collect(self) -> Run:
        """Run the providers and transforms, and settle each entry. No file changes."""
        config, problems, sites = self.config, self.problems, self.sites
        with system_errors_explained(), ExitStack() as on_failure:
            run = on_failure.enter_context(Run(sites.main.base))
            screen = Screen(config, sites.all, problems)
            translations = Translations(config, sites.all, problems)
            dating = Dating(config, open_ledger(config, run.base, problems), self._clock)
            done = 0
            for batch in self._batches():
                screen(batch)
                translations.note(batch)
                dating.note(batch)
                # With dates or alternates to settle, every partition is read again anyway.
                run.add(batch, watch_duplicates=not (dating or translations))
                self._progress("collect", done := done + len(batch))
            screen.finish()
            self._settle(run, translations, dating)
            on_failure.pop_all()
        return run

    def export(self, run: Run, *, dry_run: bool = False) -> Export:
        """Run the writers and publish. After a failure, the earlier files are as they were."""
        config, main = self.config, self.sites.main
        if not run.listed and self._host is None:
            raise SitemapError(f"there is no URL to list, so nothing was written: {run.summary()}")
        sites = [self.sites.of_writer(writer.common) for writer in self.plugins.writers]
        # A link, such as one into a cache, must stay a link.
        ledger, report = (
            path.resolve() if path else None for path in (config.ledger, config.report)
        )
        private = [path.parent for path in (ledger, report) if path]
        with system_errors_explained(), Publication(self._folders(), private) as publication:
            for writer, site in zip(self.plugins.writers, sites, strict=True):
                assert site.output is not None
                themed = theme_pages(run, site.base) if site.output == site.root else []
                if name := self.write(writer, run, publication.files(site.output), themed):
                    publication.announce(site, name)
            if main.root is not None:
                self._write_for_site(run, publication, main.root)
            publication.write_robots(sites, config, self.problems)
            if ledger and run.ledger and run.listed:
                publication.copy(run.ledger, ledger)
            if report:
                write_report(run, self.problems, publication.files(report.parent), report.name)
            folders = publication.prepare()
            if dry_run:
                publication.withdraw()
            else:
                publication.commit()
            return Export(run.summary(), folders, publication.sitemaps)

    def write(
        self,
        writer: Instance[Writer, WriterOptions],
        run: Run,
        files: FileSet,
        themed: Sequence[Entry] = (),
    ) -> str | None:
        """Run one writer into any file set."""
        self._progress("write", 0)
        site = self.sites.of_writer(writer.common)
        with self._listing(run, site, writer.common.sections, themed) as listing:
            if listing.sections:
                with blamed_on(f"writer '{writer.name}'"):
                    return writer.plugin.write(listing, files)
        if run.listed:
            wanted = ", ".join(writer.common.sections or ["any section"])
            message = (
                f"writer '{writer.name}' has no URL to list in {wanted} below {site.base.url}. "
                f"The sections are: {', '.join(sorted(run.listed))}."
            )
            if self._host is None:
                raise SitemapError(message)
            self.problems.warn("idle-writer", message)
        return None

    def _settle(self, run: Run, translations: Translations, dating: Dating) -> None:
        """Deduplicate and date one partition at a time, so that memory stays small."""
        ranks = {provider.name: rank for rank, provider in enumerate(self.plugins.providers)}
        unique = partial(deduplicate, base=run.base, ranks=ranks)

        def settle(partition: int) -> int:
            entries = unique(found := run.load(partition, remove=True))
            run.duplicates += len(found) - len(entries)
            if translations:
                translations.apply(entries.values())
            run.put(repeat(partition), dating.apply(partition, entries))
            return len(found)

        if translations:
            translations.settle(e for at in run.partitions() for e in unique(run.load(at)).values())
        remembered = dating.start(self.problems, self._host.head_start if self._host else None)
        done = 0
        for partition in sorted(run.partitions() | remembered):
            if dating or translations or run.may_hold_duplicates(partition):
                self._progress("settle", done := done + settle(partition))
        for partition, listing in dating.listings():
            run.put([partition], [listing])
        run.ledger = dating.finish(self.problems)

    def _batches(self) -> Iterator[list[Entry]]:
        batches: Iterator[list[Entry]] = chain.from_iterable(
            self._guarded(
                f"provider '{provider.name}'",
                provider.plugin.entries,
                self._context(provider.name, self.sites.base_for(provider.common.section)),
                provider.common,
            )
            for provider in self.plugins.providers
        )
        for transform in self.plugins.transforms:
            batches = self._guarded(
                f"transform '{transform.name}'",
                partial(transform.plugin.apply, chain.from_iterable(batches)),
                self._context(transform.name, self.sites.main.base),
                ProviderOptions(),
            )
        return batches

    def _guarded(
        self,
        label: str,
        rows: Callable[[Context], Iterable[Row]],
        context: Context,
        options: ProviderOptions,
    ) -> Iterator[list[Entry]]:
        with blamed_on(label, quietly=bool(self._host and context.name == self._host.name)):
            yield from Normaliser(context, options, label).batches(rows(context))

    def _context(self, name: str, base: BaseUrl) -> Context:
        return Context(
            name=name,
            base=base,
            config=self.config,
            clock=self._clock,
            problems=self.problems,
            progress=partial(self._progress, "collect"),
        )

    @contextmanager
    def _listing(
        self, run: Run, site: Site, wanted: Sequence[str] | None, themed: Sequence[Entry]
    ) -> Iterator[Listing]:
        own = run
        if any(not other.base.url.startswith(site.base.url) for other in self.sites.all):
            own = run.select(lambda entry: site.base.below(entry.url) is not None)
        names = own.listed.keys() & set(map(clean_section, wanted or own.listed))
        try:
            yield Listing(
                run=own,
                sections=sorted(names),
                base=site.base,
                files_base=site.files_base,
                config=self.config,
                clock=self._clock,
                problems=self.problems,
                theme_pages=themed,
            )
        finally:
            if own is not run:
                own.close()

    def _write_for_site(self, run: Run, publication: Publication, root: Path) -> None:
        """The files that belong beside the site's pages, whichever writers there are."""
        files = publication.files(root)
        if SITEMAP_NAME not in files.names and (themed := theme_pages(run, run.base)):
            write_theme_list(themed, files, self.problems)
        wants_copy = (
            self._host.gzipped_copy if self._host else has_gzipped_copy(root / SITEMAP_NAME)
        )
        if wants_copy and SITEMAP_NAME in files.names:
            files.write(f"{SITEMAP_NAME}.gz", files.read(SITEMAP_NAME))
        if self.config.publish_ledger and run.ledger and run.listed:
            publication.copy(run.ledger, root / PUBLISHED_NAME)
        if key := self.config.indexnow_key:
            files.write(f"{key}.txt", key.encode())

    def _folders(self) -> list[Path]:
        outputs = [writer.common.output or self.config.output for writer in self.plugins.writers]
        if None in outputs:
            raise SitemapError(
                'there is no folder to write to: set output = "public" in the config, '
                "or name one on the command line"
            )
        return list(filter(None, (*outputs, self.sites.main.root)))
