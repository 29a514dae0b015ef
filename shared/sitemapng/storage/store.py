"""The entries between `run` and `export`, in an SQLite file that can be searched."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any

from msgspec import DecodeError

from sitemapng.config import Config
from sitemapng.model.batch import Batch
from sitemapng.model.busy_files import replace_file
from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import FIELDS_NOW_IN_NOTES, batched, decode_batch, encode_batch
from sitemapng.storage.run import Run
from sitemapng.storage.spool import scratch_file

STORE_NAME = "entries.sqlite"
# Each batch names its fields, so a store from before a field was added can still be read.
_LAYOUT = ("6", *Entry.__struct_fields__)
# `entries` is for searching, and narrow so that a scan of it is quick and it needs no index.
# Its row n is whole in `batches`, in the last batch whose `first` is at most n.
_TABLES = """
    create table entries (
        url text, title text, section text, provider text, lastmod text, priority real, reason text
    );
    create table batches (first integer primary key, entries blob);
    create table counts (section text, provider text, reason text, count integer);
    create table collected (entries blob);
    create table facts (name text primary key, value);
    create table ledger (chunk blob);
"""


def store_path(config: Config) -> Path:
    return config.state_path / STORE_NAME


def save_run(run: Run, config: Config, collected: Iterable[bytes], facts: dict[str, Any]) -> None:
    """Replace the stored entries, all at once. `facts` say what they were made from."""
    path = store_path(config)
    temporary = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(temporary)) as database, database:
                database.executescript("pragma journal_mode = off;" + _TABLES)
                _insert_entries(database, run)
                _insert_facts(database, run, facts)
                database.executemany("insert into collected values (?)", zip(collected))
            replace_file(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise SitemapError(f"{path} cannot be written: {error}") from error


def load_run(config: Config) -> Run:
    with open_store(config) as database:
        known = read_facts(database)
        batches = (decode_batch(b) for (b,) in database.execute("select entries from batches"))
        run = Run.of(chain.from_iterable(map(Batch.entries, batches)), BaseUrl(known["base"]))
        run.duplicates = known["duplicates"]
        for (chunk,) in database.execute("select chunk from ledger order by rowid"):
            run.ledger = run.ledger or scratch_file()
            run.ledger.write(chunk)
    return run


def collected(config: Config) -> Iterator[Batch]:
    """The entries as they were before they were settled."""
    with open_store(config) as database:
        for (batch,) in database.execute("select entries from collected order by rowid"):
            yield decode_batch(batch)


def facts(config: Config) -> dict[str, Any]:
    with open_store(config) as database:
        return read_facts(database)


def set_fact(database: sqlite3.Connection, name: str, value: object) -> None:
    database.execute("replace into facts values (?, ?)", (name, value))


@contextmanager
def open_store(config: Config, *, writable: bool = False) -> Iterator[sqlite3.Connection]:
    path = store_path(config)
    if not path.is_file():
        raise SitemapError(f"no entries are stored in {path.parent}. Run `sitemapng run` first.")
    try:
        uri = f"{path.as_uri()}?mode={'rw' if writable else 'ro'}"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            layout = database.execute("select value from facts where name = 'layout'").fetchone()
            if not (layout and set(str(layout[0]).split()) <= {*_LAYOUT, *FIELDS_NOW_IN_NOTES}):
                raise sqlite3.DatabaseError("another version of sitemapng wrote it")
            if writable:
                # A journal file could outlive this store and be played into the next one.
                database.execute("pragma journal_mode = memory")
            yield database
    except (sqlite3.DatabaseError, DecodeError) as error:
        raise SitemapError(
            f"{path} cannot be read ({error}). Run `sitemapng run` again to replace it."
        ) from error


def read_facts(database: sqlite3.Connection) -> dict[str, Any]:
    return dict(database.execute("select name, value from facts"))


def _insert_entries(database: sqlite3.Connection, run: Run) -> None:
    counts: Counter[tuple[str | None, ...]] = Counter()
    first = 1
    for batch in batched(chain(run.entries(), run.left_out_entries())):
        # The driver binds None several times more slowly than a text.
        database.executemany(
            "insert into entries values (?, ?, ?, ?, nullif(?, ''), nullif(?, -1), ?)",
            [
                (
                    e.url,
                    e.title or "",
                    e.group,
                    e.provider,
                    e.lastmod or "",
                    -1 if e.priority is None else e.priority,
                    e.reason or "",
                )
                for e in batch
            ],
        )
        database.execute(
            "insert into batches values (?, ?)", (first, encode_batch(Batch.of(batch)))
        )
        counts.update(map(attrgetter("group", "provider", "reason"), batch))
        first += len(batch)
    database.executemany(
        "insert into counts values (?, ?, coalesce(?, ''), ?)",
        [(*kind, count) for kind, count in counts.items()],
    )


def _insert_facts(database: sqlite3.Connection, run: Run, given: dict[str, Any]) -> None:
    new_ledger = sha256()
    if run.ledger is not None:
        run.ledger.seek(0)
        while chunk := run.ledger.read(1 << 20):
            new_ledger.update(chunk)
            database.execute("insert into ledger values (?)", (chunk,))
    facts = given | {
        "layout": " ".join(_LAYOUT),
        "stored": datetime.now(UTC).isoformat(),
        "base": run.base.url,
        "duplicates": run.duplicates,
        "new ledger": new_ledger.hexdigest(),
    }
    database.executemany("insert into facts values (?, ?)", facts.items())
