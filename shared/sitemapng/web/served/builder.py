"""One pass of the pipeline, into memory."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from hashlib import sha256

from msgspec.structs import replace

from sitemapng.config import Config
from sitemapng.contracts import Batches, Instance, ProviderInstance
from sitemapng.model.dates import from_timestamp, to_timestamp
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.values import clean_section
from sitemapng.pipeline import Pipeline
from sitemapng.planning import plan_for
from sitemapng.publish.coverage import warn_of_unwritten
from sitemapng.sitemaps.skim import newest_lastmod
from sitemapng.storage.batches import Recording, decode_batch
from sitemapng.storage.fileset import MemoryFileSet, gzipped
from sitemapng.storage.run import Run
from sitemapng.web.served.addresses import Address
from sitemapng.web.served.answers import File
from sitemapng.web.served.bodies import gunzipped
from sitemapng.web.served.versions import Content, VersionHistory

log = logging.getLogger("sitemapng.served")


class Builder:
    """Builds the files of one address, one build at a time."""

    def __init__(
        self,
        config: Config,
        sources: Sequence[ProviderInstance],
        address: Address,
        history: VersionHistory,
        clock: Callable[[], float],
    ) -> None:
        self.address = address
        self.sources = sources
        self._config = config.replace(
            base_url=config.base_url or address.base_url,
            sitemap_base_url=address.files_url,
            fetch_history=False,
        )
        self._history = history
        self._clock = clock
        # Where some are isolated, each provider runs by itself and a build reads its last rows.
        self.records = any(source.common.isolated for source in sources)
        self._recordings: dict[str, Recording] = {}
        self._first_changed: dict[tuple[str, str | None], str] = {}

    def record(self, source: ProviderInstance) -> None:
        with self._pipeline(self._clock()) as pipeline:
            recording = Recording()
            for _ in recording.of(pipeline.provide([source])):
                pass
        self._recordings[source.name] = recording

    def build(self, earlier: dict[str, File]) -> dict[str, File]:
        now = self._clock()
        with self._pipeline(now) as pipeline, ExitStack() as stack:
            batches = self._recorded() if self.records else pipeline.provide(self.sources)
            batches = pipeline.transform(batches, pipeline.plan.transforms)
            run = stack.enter_context(pipeline.settle(batches))
            if pipeline.config.has_ledger:
                run = stack.enter_context(Run.of(self._steady_dates(run, now), run.base))
            writers = [writer.common for writer in pipeline.plan.writers]
            warn_of_unwritten(run, writers, pipeline.sites, pipeline.problems)
            written = self._write(pipeline, run)
        return self._pack(written, earlier, int(self._clock()))

    @contextmanager
    def _pipeline(self, now: float) -> Iterator[Pipeline]:
        moment = datetime.fromtimestamp(now, UTC)
        pipeline = Pipeline(plan_for(self._config, self.sources), now=moment)
        try:
            yield pipeline
        finally:
            for problem in pipeline.problems:
                log.log(logging.WARNING if problem.level == "warning" else logging.INFO, problem)

    def _recorded(self) -> Batches:
        for source in self.sources:
            if source.name in self._recordings:
                yield from map(decode_batch, self._recordings[source.name].blocks())

    def _steady_dates(self, run: Run, now: float) -> Iterator[Entry]:
        """The ledger is never saved here, so it would date one change anew at every build."""
        stamp, earlier, found = from_timestamp(now), self._first_changed, {}
        for entry in run.entries():
            if entry.dated_by and entry.lastmod == stamp:
                text = (entry.url, entry.content_hash)
                entry.lastmod = found[text] = earlier.get(text, stamp)
            yield entry
        self._first_changed = found

    def _write(self, pipeline: Pipeline, run: Run) -> MemoryFileSet:
        writer, files = self.address.writer, MemoryFileSet()
        wanted = writer.common.sections
        candidates = run.entries(set(map(clean_section, wanted)) if wanted else None)
        base = pipeline.sites.of_writer(writer.common).base
        if all(base.below(entry.url) is None for entry in candidates):
            log.warning(
                "%s has no URL to list, so its sitemap answers 404: %s", self._name, run.summary()
            )
            return files
        # No writer's folder decides where this sitemap.xml is served.
        plugin = replace(writer.plugin, filename=SITEMAP_NAME, index=True)
        pipeline.write(
            Instance(writer.name, plugin, replace(writer.common, output=None), writer.label),
            run,
            files,
        )
        log.info("Built %s: %s", self._name, run.summary())
        return files

    def _pack(self, written: MemoryFileSet, earlier: dict[str, File], now: int) -> dict[str, File]:
        contents, bodies = {}, {}
        for name in list(written.names):
            stored = written.read(name)
            written.release(name)
            is_archive = name.endswith(".gz")
            xml = gunzipped(stored) if is_archive else stored
            bodies[name] = (stored if is_archive else gzipped(xml), len(xml))
            contents[name] = Content(sha256(xml).hexdigest()[:32], _newest(xml, now))
        known = {name: file.version for name, file in earlier.items()}
        versions = self._history.record(self.address.files_url, contents, known, now)
        return {name: File(*bodies[name], version) for name, version in versions.items()}

    @property
    def _name(self) -> str:
        return self.address.files_url + SITEMAP_NAME


def _newest(xml: bytes, now: int) -> int | None:
    if not (date := newest_lastmod(xml)):
        return None
    # A bare day may have begun in the east only.
    return min(int(to_timestamp(date)), now)
