"""The entries between `run` and `export`, in an SQLite file that can be searched."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import file_digest, sha256
from itertools import chain
from pathlib import Path

from msgspec import DecodeError, msgpack

from sitemapng.config import Config
from sitemapng.files.run import Run, batched
from sitemapng.files.spool import scratch_file
from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.stages.sites import refuse_if_public

STORE_NAME = "entries.sqlite"
# The store is a cache: one with another layout is refused, and the next run replaces it.
_LAYOUT = " ".join(Entry.__struct_fields__)
_TABLES = """
    create table entries (
        url text, title text, section text, provider text, lastmod text, priority real,
        reason text, entry blob
    );
    create table facts (name text primary key, value);
    create table ledger (chunk blob);
"""


def store_path(config: Config) -> Path:
    return config.state_path / STORE_NAME


def save_run(run: Run, config: Config) -> None:
    """Replace the stored entries, all at once."""
    refuse_if_public("state_dir", config.state_path, [config.output])
    path = store_path(config)
    temporary = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(temporary)) as database, database:
                database.executescript("pragma journal_mode = off;" + _TABLES)
                _insert(database, run, config)
            os.replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise SitemapError(f"{path} cannot be written: {error}") from error


def load_run(config: Config) -> Run:
    with open_store(config) as database:
        facts = dict(database.execute("select name, value from facts"))
        if config.base_url and BaseUrl(config.base_url).url != facts["base"]:
            raise SitemapError(f"the entries were stored for {facts['base']}: run again first")
        decode = msgpack.Decoder(Entry).decode
        rows = database.execute("select entry from entries")
        run = Run.of((decode(entry) for (entry,) in rows), BaseUrl(facts["base"]))
        run.duplicates = facts["duplicates"]
        for (chunk,) in database.execute("select chunk from ledger order by rowid"):
            run.ledger = run.ledger or scratch_file()
            run.ledger.write(chunk)
    if config.ledger and _fingerprint(config) not in (facts["old ledger"], facts["new ledger"]):
        run.close()
        raise SitemapError(
            f"{config.ledger} changed after the entries were stored: run again first"
        )
    if config.publish_ledger and run.ledger is None:
        run.close()
        raise SitemapError("the entries were stored without a ledger: run again first")
    return run


@contextmanager
def open_store(config: Config) -> Iterator[sqlite3.Connection]:
    """The store, read-only."""
    path = store_path(config)
    if not path.is_file():
        raise SitemapError(f"no entries are stored in {path.parent}: use `sitemapng run` first")
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            layout = database.execute("select value from facts where name = 'layout'").fetchone()
            if layout != (_LAYOUT,):
                raise sqlite3.DatabaseError("another release wrote it")
            yield database
    except (sqlite3.DatabaseError, DecodeError) as error:
        raise SitemapError(f"{path} cannot be read ({error}): run again to replace it") from error


def _insert(database: sqlite3.Connection, run: Run, config: Config) -> None:
    for batch in batched(chain(run.entries(), run.left_out_entries())):
        database.executemany(
            "insert into entries values (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (e.url, e.title, e.group, e.provider, e.lastmod, e.priority, e.reason, blob)
                for e, blob in zip(batch, map(msgpack.encode, batch), strict=True)
            ],
        )
    new_ledger = sha256()
    if run.ledger is not None:
        run.ledger.seek(0)
        while chunk := run.ledger.read(1 << 20):
            new_ledger.update(chunk)
            database.execute("insert into ledger values (?)", (chunk,))
    facts = {
        "layout": _LAYOUT,
        "base": run.base.url,
        "duplicates": run.duplicates,
        # An export must not save its ledger over one that a later run has saved.
        "old ledger": _fingerprint(config),
        "new ledger": new_ledger.hexdigest(),
    }
    database.executemany("insert into facts values (?, ?)", facts.items())


def _fingerprint(config: Config) -> str | None:
    if config.ledger is None or not config.ledger.is_file():
        return None
    with config.ledger.open("rb") as stream:
        return file_digest(stream, sha256).hexdigest()
