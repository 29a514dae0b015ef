"""One pass of the pipeline, into memory."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from hashlib import sha256

from msgspec.structs import replace

from sitemapng.config import Config, Settings
from sitemapng.files.fileset import MemoryFileSet, gzipped
from sitemapng.files.run import Run
from sitemapng.model.dates import from_timestamp
from sitemapng.model.entry import Entry
from sitemapng.model.values import clean_section
from sitemapng.pipeline import Pipeline
from sitemapng.registry import Instance, Plugins
from sitemapng.web.served.addresses import Address
from sitemapng.web.served.answers import File, gunzipped
from sitemapng.web.served.feeders import Feeders
from sitemapng.web.served.history import Content, History
from sitemapng.web.served.recording import Recording
from sitemapng.writers.xml import SITEMAP_NAME

_LASTMOD = re.compile(rb"<lastmod>([^<]+)</lastmod>")

log = logging.getLogger("sitemapng.served")


class Builder:
    """Builds the files of one address, one build at a time."""

    def __init__(
        self,
        config: Config,
        plugins: Plugins,
        address: Address,
        history: History,
        clock: Callable[[], float],
    ) -> None:
        self.address = address
        self.feeders = Feeders(plugins.providers)
        self._config = config.replace(
            base_url=config.base_url or address.base_url, sitemap_base_url=address.files_url
        )
        self._providers = plugins.providers
        self._history = history
        self._clock = clock
        self._narrows = self.feeders.can_narrow and config.cache_max_age > 0
        self._recordings: dict[str, Recording] = {}
        self._first_changed: dict[tuple[str, str | None], str] = {}

    def build(self, due: frozenset[str], earlier: dict[str, File]) -> dict[str, File]:
        """All files. Only the `due` providers run: the others' last rows stand in for them."""
        now = self._clock()
        pipeline = Pipeline(self._config, now=datetime.fromtimestamp(now, UTC))
        try:
            with ExitStack() as stack:
                run, recordings = self._collect(pipeline, due, stack)
                if self._config.has_ledger:
                    run = stack.enter_context(Run.of(self._steady_dates(run, now), run.base))
                written = self._write(pipeline, run)
        finally:
            for problem in pipeline.problems:
                log.log(logging.WARNING if problem.level == "warning" else logging.INFO, problem)
        files = self._pack(written, earlier, int(self._clock()))
        self._recordings = recordings
        return files

    def _collect(
        self, pipeline: Pipeline, due: frozenset[str], stack: ExitStack
    ) -> tuple[Run, dict[str, Recording]]:
        # The same instances each time, so that what a provider has loaded stays loaded.
        pipeline.plugins.providers[:] = self._providers
        if not self._narrows:
            return stack.enter_context(pipeline.collect()), {}
        recordings = self._recordings | {
            provider.name: Recording(provider)
            for provider in self._providers
            if provider.name in due
        }
        pipeline.plugins.providers[:] = [
            replace(provider, plugin=recordings[provider.name]) for provider in self._providers
        ]
        survey = self.feeders.survey()
        pipeline.plugins.transforms.append(Instance("survey", survey, Settings()))
        run = stack.enter_context(pipeline.collect())
        self.feeders.learn(survey, run.listed)
        return run, recordings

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
            log.warning("%s has no URL to list, so it is a 404: %s", self._name, run.summary())
            return files
        # No writer's folder decides where this sitemap.xml is served.
        plugin = replace(writer.plugin, filename=SITEMAP_NAME, index=True)
        pipeline.write(
            Instance(writer.name, plugin, replace(writer.common, output=None)), run, files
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
    if not (dates := _LASTMOD.findall(xml)):
        return None
    moment = datetime.fromisoformat(max(dates).decode()).replace(tzinfo=UTC)
    # A bare day may have begun in the east only.
    return min(int(moment.timestamp()), now)
