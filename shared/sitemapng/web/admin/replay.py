"""Keep what the providers gave, so that a switch needs no second crawl.

A switch cannot simply be set on the stored entry: hreflang sets, the dates of pages that list
others and the ledger all depend on what is listed. So the pipeline runs again from here on.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing

from msgspec import msgpack

from sitemapng.config import Config, ProviderOptions, Settings
from sitemapng.contracts import Context, Progress, Row
from sitemapng.files.run import Run, batched
from sitemapng.files.spool import Spool
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.pipeline import Pipeline
from sitemapng.registry import Instance
from sitemapng.store import (
    SWITCHES,
    decode_batch,
    open_store,
    options_digest,
    read_facts,
    save_run,
    sources_digest,
)


class _Recorder:
    """A transform that changes nothing and remembers everything."""

    def __init__(self) -> None:
        self._spool: Spool[int, Entry] = Spool(Entry)

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterator[Entry]:
        for number, batch in enumerate(batched(entries)):
            self._spool.scatter([number] * len(batch), batch)
            yield from batch

    def batches(self) -> Iterator[bytes]:
        return (msgpack.encode(self._spool.load(number)) for number in self._spool.counts)

    def close(self) -> None:
        self._spool.close()


class _Recording:
    """A transform that gives the recorded entries."""

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterator[Entry]:
        with open_store(context.config) as database:
            for (batch,) in database.execute("select entries from collected order by rowid"):
                yield from decode_batch(batch)


class _Silent:
    """Stands in for a provider, whose place in the order still decides between duplicates."""

    def entries(self, context: Context) -> Iterable[Row]:
        return ()


def is_current(config: Config) -> bool:
    """Whether the stored entries were settled with these options."""
    try:
        with open_store(config) as database:
            return bool(read_facts(database)["options"] == options_digest(config))
    except SitemapError:
        return False


def can_replay(config: Config) -> bool:
    try:
        with open_store(config) as database:
            recorded = database.execute("select 1 from collected").fetchone()
            current = read_facts(database)["sources"] == sources_digest(config)
    except SitemapError:
        return False
    return bool(recorded) and current and _switches_come_last(config)


def collect_and_store(
    config: Config, problems: Problems, progress: Progress, *, replay: bool
) -> Run:
    pipeline = Pipeline(config, problems=problems, progress=progress)
    plugins = pipeline.plugins
    before_switches = len(plugins.transforms) - (SWITCHES in config.transforms)
    if replay:
        plugins.providers[:] = [
            Instance(provider.name, _Silent(), ProviderOptions()) for provider in plugins.providers
        ]
        plugins.transforms[:before_switches] = [Instance("stored", _Recording(), Settings())]
        before_switches = 1
    with closing(_Recorder()) as recorder:
        if _switches_come_last(config):
            plugins.transforms.insert(before_switches, Instance("store", recorder, Settings()))
        run = pipeline.collect()
        progress("store", 0)
        save_run(run, config, recorder.batches())
    return run


def _switches_come_last(config: Config) -> bool:
    return SWITCHES not in list(config.transforms)[:-1]
