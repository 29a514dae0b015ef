"""Run the writers on a settled run, and publish their files with the site's other ones."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from sitemapng.config import Config, WriterOptions
from sitemapng.contracts import Instance, Listing, Progress, Writer
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import INDEX_NAME, LEDGER_NAME, SITEMAP_NAME
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.system_errors import blamed_on, system_errors_explained
from sitemapng.model.values import clean_section
from sitemapng.publish.coverage import warn_of_unwritten
from sitemapng.publish.generator_index import give_up_index, write_index
from sitemapng.publish.guards import (
    is_empty_by_accident,
    refuse_foreign_index,
    refuse_foreign_list,
    refuse_shrinking,
)
from sitemapng.publish.lock import turn
from sitemapng.publish.omissions import note_omissions
from sitemapng.publish.option_paths import check_paths
from sitemapng.publish.other_sitemap import warn_of_private_pages
from sitemapng.publish.publication import Publication
from sitemapng.publish.report import write_report
from sitemapng.publish.staged import Published, StagedFileSet
from sitemapng.publish.theme import theme_pages, write_theme_list
from sitemapng.sitemaps.own_files import has_gzipped_copy, has_taken_over
from sitemapng.sites import Site, Sites, Target, refuse_if_public
from sitemapng.storage.fileset import FileSet
from sitemapng.storage.run import Run


class Export(Struct, frozen=True):
    """What an export changed, and the URLs to give to search engines."""

    summary: str
    folders: list[Published]
    sitemaps: list[str]
    report_changed: bool = False
    # The built pages whose shown dates it has changed.
    pages: list[str] = []


class Exporter:
    """The writers of one config, and the folders that they publish into."""

    def __init__(
        self,
        config: Config,
        sites: Sites,
        writers: Sequence[Instance[Writer, WriterOptions]],
        inputs: Collection[Path],
        target: Target,
        clock: Clock,
        problems: Problems,
        progress: Progress,
    ) -> None:
        self._config = config
        self._sites = sites
        self._writers = writers
        self._inputs = inputs
        self._target = target
        self._clock = clock
        self._problems = problems
        self._progress = progress
        for option in ("ledger", "report", "state_dir"):
            refuse_if_public(option, getattr(config, option), sites.folders)
        # A link, such as one into a cache, must stay a link.
        self._ledger, self._report = (
            path.resolve() if path else None for path in (config.ledger, config.report)
        )
        self._private = [path.parent for path in (self._ledger, self._report) if path]

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Lock these folders against other dumps."""
        outputs = [writer.common.output or self._config.output for writer in self._writers]
        if None in outputs:
            raise SitemapError(
                'there is no folder to write to: set output = "public" in the config, '
                "or name one on the command line"
            )
        # A scan must find its folder missing, not empty.
        folders = [
            folder
            for folder in (*outputs, self._sites.main.root, *self._private)
            if folder and (folder.exists() or folder.resolve() not in self._sites.scanned)
        ]
        with ExitStack() as stack:
            with system_errors_explained():
                check_paths(self._config, self._inputs)
                stack.enter_context(turn(folders, lambda: self._progress("wait", 0)))
            yield

    def export(self, run: Run, *, dry_run: bool) -> Export:
        config, main, ledger, report = self._config, self._sites.main, self._ledger, self._report
        if is_empty_by_accident(run) and not self._target.may_be_empty:
            raise SitemapError(f"there is no URL to list, so nothing was written: {run.summary()}")
        sites = [self._sites.of_writer(writer.common) for writer in self._writers]
        with (
            self.turn(),
            system_errors_explained(),
            Publication(self._private, self._inputs) as publication,
        ):
            counts: dict[Path, int] = {}
            for writer, site in zip(self._writers, sites, strict=True):
                counts |= self._stage(writer, site, run, publication)
            options = [writer.common for writer in self._writers]
            warn_of_unwritten(run, options, self._sites, self._problems)
            if main.root is not None:
                self._write_theme_list(run, publication.files(main.root))
            self._replace_other_sitemaps(run, sites, publication, counts)
            publication.claim(run, self._problems)
            if main.root is not None:
                self._write_for_site(run, publication, main.root)
            publication.write_robots(sites, config, self._problems)
            if ledger and run.ledger and run.listed:
                publication.copy(run.ledger, ledger)
            if report:
                write_report(run, self._problems, publication.files(report.parent), report.name)
            folders = publication.prepare()
            changed = report and report.name in publication.files(report.parent).prepare().written
            if not dry_run:
                self._progress("publish", 0)
                publication.commit()
            return Export(run.summary(), folders, publication.sitemaps, bool(changed))

    def _stage(
        self,
        writer: Instance[Writer, WriterOptions],
        site: Site,
        run: Run,
        publication: Publication,
    ) -> dict[Path, int]:
        """Return the number of URLs under each of the writer's main files."""
        assert site.output is not None
        files = publication.files(site.output)
        before = set(files.names)
        themed = theme_pages(run, site.base) if site.output == site.root else []
        with self._listing(run, writer, themed) as listing:
            if name := self._write(writer, listing, files, run):
                publication.announce(site, name)
            count = len(listing.entries())
        filename = getattr(writer.plugin, "filename", None)
        main_files = publication.note_writer(site.output, filename, set(files.names) - before)
        if not self._target.is_generated and filename in main_files:
            refuse_shrinking(site.output, str(filename), count, self._config)
        return {files.folder / main_file: count for main_file in main_files}

    def write(
        self, writer: Instance[Writer, WriterOptions], run: Run, files: FileSet
    ) -> str | None:
        with self._listing(run, writer, ()) as listing:
            return self._write(writer, listing, files, run)

    def _write(
        self, writer: Instance[Writer, WriterOptions], listing: Listing, files: FileSet, run: Run
    ) -> str | None:
        self._progress("write", 0)
        if listing.sections:
            with blamed_on(writer.label):
                return writer.plugin.write(listing, files)
        if run.listed:
            wanted = ", ".join(writer.common.sections or ["any section"])
            message = (
                f"{writer.label} has no URL to list in {wanted} under {listing.base.url}. The "
                f"sections that have URLs are: {', '.join(sorted(run.listed))}."
            )
            if not self._target.is_generated:
                raise SitemapError(message)
            self._problems.warn("idle-writer", message)
        return None

    @contextmanager
    def _listing(
        self, run: Run, writer: Instance[Writer, WriterOptions], themed: Sequence[Entry]
    ) -> Iterator[Listing]:
        own, site, wanted = run, self._sites.of_writer(writer.common), writer.common.sections
        if not self._sites.all_lie_below(site.base):
            own = run.select(lambda entry: site.base.below(entry.url) is not None)
        names = own.listed.keys() & set(map(clean_section, wanted or own.listed))
        try:
            yield Listing(
                run=own,
                sections=sorted(names),
                base=site.base,
                files_base=site.files_base,
                config=self._config,
                clock=self._clock,
                problems=self._problems,
                theme_pages=themed,
            )
        finally:
            if own is not run:
                own.close()

    def _replace_other_sitemaps(
        self, run: Run, sites: list[Site], publication: Publication, counts: dict[Path, int]
    ) -> None:
        """Anyone may have written the sitemap.xml that ours replaces. Lose nothing that it knew."""
        main, kept = self._sites.main, publication.included
        if self._config.included_sitemaps and run.listed and not kept:
            self._problems.warn(
                "idle-option",
                f"'include_sitemaps' has no effect, because no xml writer lists {main.base.url}",
            )
        folders = filter(None, (main.root, *(site.output for site in sites)))
        for files in dict.fromkeys(map(publication.files, folders)):
            if SITEMAP_NAME in files.names:
                old, is_built = files.folder / SITEMAP_NAME, self._target.is_generated
                is_scanned = any(map(files.folder.is_relative_to, self._sites.scanned))
                refuse_foreign_index(old, kept, main.base, among_pages=is_built or is_scanned)
                if not is_built:
                    count = counts.get(old, run.listed.total())
                    refuse_foreign_list(old, count, self._config, among_pages=is_scanned)
                if main.output and files.folder == main.output.resolve():
                    self._take_over_index(run, files, publication)
                note_omissions(run, files, is_built=is_built, is_scanned=is_scanned)
        untouched = [folder for folder in self._sites.scanned if folder not in self._sites.outputs]
        warn_of_private_pages(untouched, run, self._problems)

    def _take_over_index(self, run: Run, files: StagedFileSet, publication: Publication) -> None:
        is_scanned = files.folder in self._sites.scanned and not self._target.is_generated
        if has_taken_over(files.folder / INDEX_NAME) or (
            is_scanned
            and give_up_index(files, run, publication.included, self._inputs, self._problems)
        ):
            write_index(files, self._sites.main.files_base)
            publication.announce_instead(self._sites.main, SITEMAP_NAME, INDEX_NAME)

    def _write_theme_list(self, run: Run, files: FileSet) -> None:
        if SITEMAP_NAME not in files.names and (themed := theme_pages(run, run.base)):
            write_theme_list(themed, files, self._problems)

    def _write_for_site(self, run: Run, publication: Publication, root: Path) -> None:
        """The files that belong beside the site's pages, whichever writers there are."""
        files = publication.files(root)
        wants_copy = self._target.gzipped_copy or has_gzipped_copy(root / SITEMAP_NAME)
        if wants_copy and SITEMAP_NAME in files.names:
            files.write(f"{SITEMAP_NAME}.gz", files.read(SITEMAP_NAME))
        if self._config.publish_ledger and run.ledger and run.listed:
            publication.copy(run.ledger, root / LEDGER_NAME)
        if key := self._config.indexnow_key:
            files.write(f"{key}.txt", key.encode())
