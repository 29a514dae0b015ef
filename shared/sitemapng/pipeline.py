"""providers -> transforms -> filter -> merge -> alternates -> dates -> writers -> folders."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

from sitemapng.collect.canonicals import warn_of_canonicals
from sitemapng.collect.cleaning import clean_rows
from sitemapng.collect.filtering import Filter
from sitemapng.collect.merge import merge_duplicates
from sitemapng.collect.translations import Translations
from sitemapng.collect.url_style import UrlStyle
from sitemapng.config import Config, ProviderOptions, WriterOptions
from sitemapng.contracts import (
    Batches,
    Context,
    Instance,
    Progress,
    ProviderInstance,
    Row,
    Table,
    Transform,
    Writer,
    scanned_folders,
)
from sitemapng.dates.dating import Dating
from sitemapng.dates.memory import DateMemory
from sitemapng.model.batch import Batch
from sitemapng.model.dates import Clock, time_zone
from sitemapng.model.entry import Entry
from sitemapng.model.options import Settings
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.system_errors import blamed_on, system_errors_explained
from sitemapng.model.urls import BaseUrl
from sitemapng.plugins import configured
from sitemapng.publish.export import Export, Exporter, Target
from sitemapng.sites import Sites
from sitemapng.storage.fileset import FileSet
from sitemapng.storage.run import Run
from sitemapng.transforms.rules import RulesTransform
from sitemapng.zensical.merged_config import with_project
from sitemapng.zensical.project import Project

_TYPES_WITHOUT_HASHES = ("xml", "text", "html", "rules", "rewrite")


class Pipeline:
    """Runs the plugin instances of a config, in order.

    `sources` replace the config's providers. `target` describes a generator's output folder.
    Without a target, a Zensical project can be the generator, and adds its options to `config`.
    """

    def __init__(
        self,
        config: Config,
        *,
        now: datetime | None = None,
        sources: Sequence[ProviderInstance] | None = None,
        target: Target | None = None,
        memory: DateMemory | None = None,
        problems: Problems | None = None,
        progress: Progress = lambda stage, done: None,
    ) -> None:
        self._project = None
        if target is None:
            config, self._project = with_project(config)
            target = _target_of(self._project, config) if self._project else Target()
        self.config = config
        self.problems = Problems() if problems is None else problems
        self.sources = configured(config, "providers") if sources is None else tuple(sources)
        self.transforms = configured(config, "transforms")
        self.writers = configured(config, "writers")
        writers = [writer.common for writer in self.writers]
        self.sites = Sites(config, writers, target.root, scanned_folders(self.sources))
        inputs = set().union(
            *(each.files(config.folder) for each in (*self.sources, *self.transforms))
        )
        self._progress = progress
        self._clock = Clock(now)
        self._memory = memory
        self._exporter = Exporter(
            config, self.sites, self.writers, inputs, target, self._clock, self.problems, progress
        )

    def dump(self) -> Export:
        """Collect the entries and publish their sitemaps."""
        with self.turn(), self.collect() as run:
            return self.export(run)

    def turn(self) -> AbstractContextManager[None]:
        """Lock the output folders, so that an older dump never overwrites a newer one."""
        return self._exporter.turn()

    def collect(self) -> Run:
        """Run the providers and transforms, then `settle` the entries. It publishes nothing."""
        return self.settle(self.transform(self.provide(self.sources), self.transforms))

    def provide(self, sources: Iterable[ProviderInstance]) -> Batches:
        """The rows of some sources, as clean entries."""
        for source in sources:
            base = self.sites.base_for(source.common.section)
            is_folder = source.type == "filesystem"
            rows = partial(self._read_folder, source.plugin) if is_folder else source.plugin.entries
            yield from self._cleaned(source, rows, base, source.common)

    def transform(
        self, batches: Batches, transforms: Iterable[Instance[Transform, Settings]]
    ) -> Batches:
        for transform in transforms:
            apply = partial(_transformed, transform.plugin, batches)
            batches = self._cleaned(transform, apply, self.sites.main.base, ProviderOptions())
        return batches

    def settle(self, batches: Batches, providers: Sequence[str] | None = None) -> Run:
        """Filter and merge the entries, and give them their alternates and dates.

        `providers` names the entries' providers, in order, if they are not `self.sources`.
        """
        config, problems, sites = self.config, self.problems, self.sites
        with system_errors_explained(), self._dating() as dating, ExitStack() as on_failure:
            run = on_failure.enter_context(Run(sites.main.base))
            bases = [site.base for site in sites.all]
            page_filter = Filter(config, sites.all)
            translations = Translations(config.x_default, bases, problems, page_filter.allows)
            page_filter.report(run.fill(self._noted(batches, dating), page_filter.apply), problems)
            merge_duplicates(run, providers or [source.name for source in self.sources])
            translations.link_named(run)
            dating.settle(run, partial(self._progress, "settle"))
            dating.report()
            UrlStyle(config.url_style, sites.all).apply(run)
            run.group_by_id()
            translations.link_ids(run)
            warn_of_canonicals(run, problems)
            on_failure.pop_all()
        return run

    def lastmods(self) -> dict[str, str]:
        """The date of each built file. It skips filtering, merging and alternates."""
        batches = self.transform(self.provide(self.sources), self.transforms)
        with system_errors_explained(), self._dating() as dating, Run(self.sites.main.base) as run:
            list(run.fill(self._noted(batches, dating), lambda batch: None))
            dating.settle(run, lambda done: None)
            # A listed page comes last, and so wins over a draft that has the same file.
            entries = chain(run.left_out_entries(), run.entries())
            return {e.filename: e.lastmod for e in entries if e.filename and e.lastmod}

    def export(self, run: Run, *, dry_run: bool = False) -> Export:
        """Run the writers and publish. After a failure, the earlier files are as they were."""
        return self._exporter.export(run, dry_run=dry_run)

    def write(
        self, writer: Instance[Writer, WriterOptions], run: Run, files: FileSet
    ) -> str | None:
        """Run one writer into any file set."""
        return self._exporter.write(writer, run, files)

    @contextmanager
    def _dating(self) -> Iterator[Dating]:
        config, folder = self.config, self._project.docs if self._project else None
        with ExitStack() as stack:
            memory = self._memory or stack.enter_context(closing(DateMemory(config, folder)))
            yield Dating(config, self.sites, self._clock, self.problems, memory)

    def _read_folder(self, provider: Any, context: Context) -> Iterable[Entry]:
        # Imported here because only a folder scan needs lxml.
        from sitemapng.zensical.folder import read_folder

        return read_folder(provider, self._project, context)

    def _noted(self, batches: Batches, dating: Dating) -> Batches:
        done = 0
        for batch in batches:
            dating.note(batch)
            self._progress("collect", done := done + len(batch))
            yield batch

    def _cleaned(
        self,
        instance: Instance[object, object],
        rows: Callable[[Context], Iterable[Row] | Table],
        base: BaseUrl,
        options: ProviderOptions,
    ) -> Iterator[Batch]:
        zone = time_zone(options.timezone) if options.timezone else None
        config, later = self.config, (*self.transforms, *self.writers)
        may_read_hashes = any(each.type not in _TYPES_WITHOUT_HASHES for each in later)
        context = Context(
            name=instance.name,
            base=base,
            config=config,
            clock=Clock(self._clock.now, zone, options.date_order),
            problems=self.problems,
            progress=partial(self._progress, "collect"),
            sites=self.sites,
            needs_content=config.has_ledger or config.images or may_read_hashes,
        )
        with blamed_on(instance.label):
            yield from clean_rows(rows(context), context, options, instance.label)


def _transformed(plugin: Transform, batches: Batches, context: Context) -> Iterable[Row] | Table:
    if type(plugin) is RulesTransform:
        changed = plugin.apply_to_batches(batches, context)
        return Table((batch.columns for batch in changed), is_clean=True)
    return plugin.apply(chain.from_iterable(map(Batch.entries, batches)), context)


def _target_of(project: Project, config: Config) -> Target:
    if config.base_url is None:
        raise SitemapError(
            f"there is no base URL: set site_url in {project.path}, or pass --base-url"
        )
    if config.output and config.output.resolve() != project.site.resolve():
        return Target()
    # A site that came from MkDocs had a gzipped copy.
    return Target(root=project.site, gzipped_copy=True)
