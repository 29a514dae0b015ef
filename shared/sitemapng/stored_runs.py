"""A dump in two steps: `run` stores the entries, and `export` publishes them later."""

import os
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime
from hashlib import file_digest, sha256
from pathlib import Path

from msgspec import json
from msgspec.structs import asdict

from sitemapng.config import Config, Instances
from sitemapng.contracts import Batches
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.spellings import page_of
from sitemapng.model.system_errors import system_errors_explained
from sitemapng.net.robots import ROBOTS_NAME, read_robots
from sitemapng.pipeline import Pipeline
from sitemapng.planning import plan_for
from sitemapng.plugins import configured
from sitemapng.publish.export import Export
from sitemapng.publish.guards import is_empty_by_accident
from sitemapng.publish.lock import turn
from sitemapng.services.rules import read_rule_files
from sitemapng.sites import Sites, refuse_if_public
from sitemapng.storage import store
from sitemapng.storage.batches import Recording
from sitemapng.storage.run import Run
from sitemapng.storage.unfinished_run import UnfinishedRun, read_unfinished, write_unfinished
from sitemapng.transforms.rules import SWITCHES

# These change no entry. Any other option does, so a new one is safe by default.
_FOR_WRITERS = (
    "folder", "output", "gzip", "robots", "report", "sitemap_base_url", "indexnow_key",
    "indexnow_endpoint", "state_dir", "cache_max_age", "allowed_hosts", "writers", "max_urls",
    "include_sitemaps", "max_removed", "written_names", "state_parent",
)  # fmt: skip
# These apply after the providers have run.
_FOR_SETTLING = ("sections", "default_language", "ledger", "publish_ledger")


def run_and_store(
    pipeline: Pipeline,
    *,
    replay: bool = False,
    named: Instances | None = None,
    must_list: bool = False,
    project: Path | None = None,
) -> Run:
    """Collect and store the entries. With `replay`, start from what the providers gave last time.

    A switch cannot simply be set on a stored entry: hreflang sets, the dates of pages that list
    others and the ledger all depend on what is listed. So the entries are also kept unsettled.

    `named` are the providers that the command line named in place of the config's, and `project`
    is the Zensical config that it named or found.
    """
    config = pipeline.config
    refuse_if_public("state_dir", config.state_path, pipeline.sites.folders)
    early = pipeline.plan.transforms[: _before_switches(config)]
    # Warnings belong to the entries: a later export reports them as a dump would have.
    given = Problems()
    collected = collected_at(config) if replay else datetime.now(UTC).isoformat()
    if replay:
        batches = _replayed(pipeline, given)
    else:
        provided = pipeline.transform(pipeline.provide(pipeline.plan.providers), early)
        batches = _noting_problems(provided, pipeline.problems, given)
    # A slow run must not store its entries over those of a later one.
    with system_errors_explained(), turn([config.state_path]), closing(Recording()) as recording:
        run = _settle(pipeline, recording.of(batches))
        if must_list and is_empty_by_accident(run):
            run.close()
            raise SitemapError(f"there is no URL to list: {run.summary()}")
        facts = {
            "collected": collected,
            "exported": json.encode(_exported_times(config) if replay else []),
            "options": options_digest(config),
            "sources": _sources_digest(config),
            "shape": _shape_digest(config),
            "providers": None if named is not None else _digest(config.providers),
            "paths": json.encode(_with_paths(named or {})),
            "providers' problems": given.to_json(),
            "problems": pipeline.problems.to_json(),
            "order": json.encode([source.name for source in pipeline.plan.providers]),
            "robots": _rules_digest(pipeline.sites),
            "project": os.fsencode(project) if project else None,
            "old ledger": _ledger_digest(config),
        }
        store.save_run(run, config, recording.blocks(), facts)
    return run


def note_unfinished(config: Config, run: UnfinishedRun) -> None:
    """Where that cannot be done safely, the run's own error has said why."""
    with suppress(SitemapError, OSError):
        refuse_if_public("state_dir", config.state_path, plan_for(config).sites().folders)
        write_unfinished(config, run)


def unfinished_run(config: Config) -> UnfinishedRun | None:
    """The last run that stored no entries, unless a later one has."""
    run = read_unfinished(config)
    with suppress(SitemapError):
        if run and datetime.fromisoformat(collected_at(config)) > run.started:
            return None
    return run


def stored_base(config: Config) -> str:
    return str(store.facts(config)["base"])


def collected_at(config: Config) -> str:
    """When the providers were asked. A replay stores their entries again, but no newer ones."""
    facts = store.facts(config)
    return str(facts.get("collected", facts["stored"]))


def page_as_switched(pipeline: Pipeline, page: str) -> list[Entry]:
    """What an export makes of the stored entries whose `page_of` is `page`, but for their dates."""
    config, batches = pipeline.config, []
    for batch in store.collected(config):
        if rows := [row for row, url in enumerate(batch["url"]) if page_of(url) == page]:
            batches.append(batch.take(rows))
    order = json.decode(store.facts(config)["order"])
    return pipeline.judged(_switched(pipeline, batches), order)


def stored_project(config: Config) -> Path | None:
    path = store.facts(config).get("project")
    return Path(os.fsdecode(path)) if path else None


def as_stored(config: Config) -> Config:
    """The config with what the command line gave to `run`: the base URL, files and folders."""
    facts = store.facts(config)
    if facts["providers"] is None:
        config = config.replace(providers=json.decode(facts["paths"]))
    return config.replace(base_url=config.base_url or facts["base"])


def stored_run(pipeline: Pipeline) -> Run:
    """The stored entries, if publishing them gives what a dump would have given."""
    config = pipeline.config
    refuse_if_public("state_dir", config.state_path, pipeline.sites.folders)
    facts = store.facts(config)
    if pipeline.sites.main.base.url != facts["base"]:
        raise SitemapError(
            f"the stored entries are for another base URL, {facts['base']}. Run `sitemapng run` "
            "again first."
        )
    if facts["providers"] not in (None, _digest(config.providers)):
        raise SitemapError(
            "a provider changed after the entries were stored. Run `sitemapng run` again first."
        )
    if facts["shape"] != _shape_digest(config):
        raise SitemapError(
            "an option that affects the entries, such as 'exclude', 'sections' or a transform, "
            "changed after they were stored. Run `sitemapng run` again first."
        )
    # An export must not save its ledger over one that a later run has saved.
    if config.ledger and _ledger_digest(config) not in (facts["old ledger"], facts["new ledger"]):
        raise SitemapError(
            f"{config.ledger} changed after the entries were stored. Run `sitemapng run` again "
            "first."
        )
    if facts["robots"] != _rules_digest(pipeline.sites):
        return _settle(pipeline, _replayed(pipeline, Problems()), json.decode(facts["order"]))
    pipeline.problems.absorb(stored_problems(config))
    return store.load_run(config)


def export_stored(pipeline: Pipeline) -> Export:
    """Publish the stored entries, and record the times of the files that hold them."""
    config = pipeline.config
    with pipeline.turn(), stored_run(pipeline) as entries:
        export = pipeline.export(entries)
        # The files are published by now, so a read-only store is no reason to fail.
        with suppress(SitemapError, OSError):
            times = _exported_times(config)
            for plan in export.folders:
                for name in (*plan.written, *plan.unchanged):
                    times.add((plan.folder / name).stat().st_mtime_ns)
            with store.open_store(config, writable=True) as database, database:
                store.set_fact(database, "exported", json.encode(times))
    return export


def newer_files(config: Config, planned: Export) -> list[Path]:
    """What an export would replace or remove, though it was published after the entries' run."""
    collected = datetime.fromisoformat(collected_at(config)).timestamp()
    exported, newer = _exported_times(config), []
    for plan in planned.folders:
        for name in (*plan.written, *plan.removed):
            # An export changes only its own lines in robots.txt.
            if name != ROBOTS_NAME and (path := plan.folder / name).exists():
                found = path.stat()
                # A time in the future comes from a wrong clock, and no run could overtake it.
                if collected < found.st_mtime <= time.time() and found.st_mtime_ns not in exported:
                    newer.append(path)
    return newer


def stored_problems(config: Config) -> Problems:
    return Problems.from_json(store.facts(config)["problems"])


def is_current(config: Config) -> bool:
    """Whether the stored entries were settled with these options."""
    return _fact(config, "options") == options_digest(config)


def can_replay(config: Config) -> bool:
    """Whether the providers would be asked the same as last time."""
    return _fact(config, "sources") == _sources_digest(config)


def options_digest(config: Config) -> str:
    """Of all options that decide what the entries are."""
    return _digest(_sources_digest(config), _shape_digest(config), config.output, config.ledger)


def _exported_times(config: Config) -> set[int]:
    return json.decode(store.facts(config).get("exported", b"[]"), type=set[int])


def _with_paths(providers: Instances) -> Instances:
    """A URL can hold a password, and is no file that an export could harm."""
    return {name: own for name, own in providers.items() if "://" not in str(own)}


def _replayed(pipeline: Pipeline, given: Problems) -> Batches:
    """What the providers gave last time. Their problems come up again, and go into `given`."""
    given.absorb(Problems.from_json(store.facts(pipeline.config)["providers' problems"]))
    pipeline.problems.absorb(given)
    return store.collected(pipeline.config)


def _noting_problems(batches: Batches, problems: Problems, given: Problems) -> Batches:
    """Tell the problems that come up while a batch is made from those of settling it."""
    remaining = iter(batches)
    while True:
        (before := Problems()).absorb(problems)
        batch = next(remaining, None)
        given.absorb(problems.since(before))
        if batch is None:
            return
        yield batch


def _settle(pipeline: Pipeline, batches: Batches, order: list[str] | None = None) -> Run:
    return pipeline.settle(_switched(pipeline, batches), order)


def _switched(pipeline: Pipeline, batches: Batches) -> Batches:
    switches = pipeline.plan.transforms[_before_switches(pipeline.config) :]
    return pipeline.transform(batches, switches)


def _before_switches(config: Config) -> int:
    """The number of transforms that run before the entries are recorded."""
    return len(config.transforms) - (list(config.transforms)[-1:] == [SWITCHES])


def _fact(config: Config, name: str) -> object:
    try:
        return store.facts(config)[name]
    except SitemapError:
        return None


def _sources_digest(config: Config) -> str:
    transforms = list(config.transforms.items())[: _before_switches(config)]
    return _digest(_options(config, (*_FOR_SETTLING, "transforms")), transforms)


def _shape_digest(config: Config) -> str:
    # The command line can give the base URL and the providers, so they are compared apart.
    return _digest(_options(config, ("base_url", "providers", "ledger")), bool(config.ledger))


def _options(config: Config, without: Iterable[str]) -> object:
    options = asdict(config)
    for name in (*_FOR_WRITERS, *without):
        del options[name]
    writers = (writer.common for writer in configured(config, "writers"))
    return options, [own for own in writers if own.base_url]


def _rules_digest(sites: Sites) -> str:
    """Of the files in the output that keep pages out."""
    roots = [site.root for site in sites.all]
    return _digest([(read_robots(root), read_rule_files(root)) for root in roots])


def _digest(*options: object) -> str:
    return sha256(json.encode(options, enc_hook=str)).hexdigest()


def _ledger_digest(config: Config) -> str | None:
    if config.ledger is None or not config.ledger.is_file():
        return None
    with config.ledger.open("rb") as stream:
        return file_digest(stream, sha256).hexdigest()
