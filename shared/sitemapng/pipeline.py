"""providers -> transforms -> filter -> merge -> alternates -> dates -> writers -> folders."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from datetime import datetime
from functools import partial
from itertools import chain

from msgspec.structs import replace

from sitemapng.collect.canonicals import warn_of_canonicals
from sitemapng.collect.cleaning import clean_rows
from sitemapng.collect.filtering import Filter
from sitemapng.collect.merge import merge_duplicates
from sitemapng.collect.read_ahead import read_ahead
from sitemapng.collect.translations import Translations
from sitemapng.collect.url_style import UrlStyle
from sitemapng.config import Config, ProviderOptions, WriterOptions
from sitemapng.contracts import (
    Batches,
    BatchTransform,
    Context,
    Instance,
    Progress,
    ProviderInstance,
    Row,
    Table,
    Transform,
    Writer,
)
from sitemapng.dates.dating import Dating
from sitemapng.dates.memory import DateMemory
from sitemapng.model.batch import Batch
from sitemapng.model.dates import Clock, time_zone
from sitemapng.model.entry import Entry
from sitemapng.model.options import Settings
from sitemapng.model.problems import Problems
from sitemapng.model.system_errors import blamed_on, system_errors_explained
from sitemapng.model.urls import BaseUrl
from sitemapng.planning import Plan, plan_for
from sitemapng.publish.export import Export, Exporter
from sitemapng.storage.fileset import FileSet
from sitemapng.storage.run import Run


class Pipeline:
    """Runs the plugins of a config, or of a plan that is settled already, in order."""

    def __init__(
        self,
        config: Config | Plan,
        *,
        now: datetime | None = None,
        memory: DateMemory | None = None,
        problems: Problems | None = None,
        progress: Progress = lambda stage, done: None,
    ) -> None:
        self.plan = plan = config if isinstance(config, Plan) else plan_for(config)
        self.config, self.sites = plan.config, plan.sites()
        self.problems = Problems() if problems is None else problems
        self._progress = progress
        self._clock = Clock(now)
        self._memory = memory
        self._exporter = Exporter(
            plan.config,
            self.sites,
            plan.writers,
            plan.inputs(),
            plan.target,
            self._clock,
            self.problems,
            progress,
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
        return self.settle(self.transform(self.provide(self.plan.providers), self.plan.transforms))

    def provide(self, providers: Iterable[ProviderInstance]) -> Batches:
        """The rows of some providers, as clean entries."""
        for provider in providers:
            base = self.sites.base_for(provider.common.section)
            yield from self._cleaned(provider, provider.plugin.entries, base, provider.common)

    def transform(
        self, batches: Batches, transforms: Iterable[Instance[Transform, Settings]]
    ) -> Batches:
        for transform in transforms:
            apply = partial(_transformed, transform.plugin, batches)
            batches = self._cleaned(transform, apply, self.sites.main.base, ProviderOptions())
        return batches

    def settle(self, batches: Batches, providers: Sequence[str] | None = None) -> Run:
        """Filter and merge the entries, and give them their alternates and dates.

        `providers` names the entries' providers, in order, if they are not the plan's.
        """
        config, problems, sites = self.config, self.problems, self.sites
        with system_errors_explained(), self._dating() as dating, ExitStack() as on_failure:
            run = on_failure.enter_context(Run(sites.main.base))
            bases = [site.base for site in sites.all]
            page_filter = Filter(config, sites.all)
            translations = Translations(config.x_default, bases, problems, page_filter.allows)
            page_filter.report(run.fill(self._noted(batches, dating), page_filter.apply), problems)
            merge_duplicates(run, providers or [each.name for each in self.plan.providers])
            translations.link_named(run)
            dating.settle(run, partial(self._progress, "settle"))
            dating.report()
            UrlStyle(config.url_style, sites.all).apply(run)
            run.group_by_id()
            translations.link_ids(run)
            warn_of_canonicals(run, problems)
            on_failure.pop_all()
        return run

    def judged(self, batches: Batches, providers: Sequence[str]) -> list[Entry]:
        """The entries, filtered and merged as `settle` does it. It skips dates and alternates."""
        with system_errors_explained(), Run(self.sites.main.base) as run:
            list(run.fill(batches, Filter(self.config, self.sites.all).apply))
            merge_duplicates(run, providers)
            return list(run.by_rank())

    def dated_pages(self, *, report: bool = False) -> list[Entry]:
        """The entries with their dates. It skips filtering, merging and alternates."""
        batches = self.transform(self.provide(self.plan.providers), self.plan.transforms)
        with system_errors_explained(), self._dating() as dating, Run(self.sites.main.base) as run:
            list(run.fill(self._noted(batches, dating), lambda batch: None))
            dating.settle(run, lambda done: None)
            if report:
                dating.report()
            return list(run.by_rank())

    def export(self, run: Run, *, dry_run: bool = False) -> Export:
        """Run the writers and publish. After a failure, the earlier files are as they were."""
        result = Export("No sitemap was written", [], [])
        if self.plan.writers:
            result = self._exporter.export(run, dry_run=dry_run)
        return result if dry_run else replace(result, pages=self.show_dates(run))

    def show_dates(self, run: Run) -> list[str]:
        """Put their dates into the pages of a project that is built already."""
        plan = self.plan
        if plan.config.shown and not plan.target.is_generated:
            message = "show_dates has no effect, because this run builds no pages in its folder"
            self.problems.info("dates-not-shown", message)
        elif plan.config.shown and plan.project:
            with self.turn(), system_errors_explained():
                return plan.project.show_dates(plan.config, run, self.problems)
        return []

    def write(
        self, writer: Instance[Writer, WriterOptions], run: Run, files: FileSet
    ) -> str | None:
        """Run one writer into any file set."""
        return self._exporter.write(writer, run, files)

    @contextmanager
    def _dating(self) -> Iterator[Dating]:
        config, folder = self.config, self.plan.project.docs if self.plan.project else None
        with ExitStack() as stack:
            memory = self._memory or stack.enter_context(closing(DateMemory(config, folder)))
            yield Dating(config, self.sites, self._clock, self.problems, memory)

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
        context = Context(
            name=instance.name,
            base=base,
            config=self.config,
            clock=Clock(self._clock.now, zone, options.date_order),
            problems=self.problems,
            progress=partial(self._progress, "collect"),
            sites=self.sites,
            needs_content=self.plan.needs_content,
            project=self.plan.project,
        )
        with blamed_on(instance.label):
            given = rows(context)
            batches = clean_rows(given, context, options, instance.label)
            if isinstance(given, Table) and given.forkable_rows:
                batches = read_ahead(batches, self.problems, instance.label, given.forkable_rows)
            yield from batches


def _transformed(plugin: Transform, batches: Batches, context: Context) -> Iterable[Row] | Table:
    if isinstance(plugin, BatchTransform):
        changed = plugin.apply_to_batches(batches, context)
        return Table((batch.columns for batch in changed), is_clean=True)
    return plugin.apply(chain.from_iterable(map(Batch.entries, batches)), context)
