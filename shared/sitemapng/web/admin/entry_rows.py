"""The rows of the table: the stored entries, with what switches have changed since."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec import json

from sitemapng.config import Config
from sitemapng.model.batch import Batch
from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import decode_batch
from sitemapng.storage.store import read_facts, set_fact
from sitemapng.web.admin.configfile import TomlTable
from sitemapng.web.admin.switches import is_switched_off, switch_name, switches_in


class EntryRows:
    """A switch changes the table `entries` at once, and the batches when they are next settled."""

    def __init__(self, database: sqlite3.Connection, config: Config) -> None:
        facts = read_facts(database)
        self.database = database
        self._base = BaseUrl(facts["base"])
        self._switches = switches_in(config.transforms, self._base)
        # The `detail` of each row that a switch has changed.
        self._details = json.decode(facts.get("switched", b"{}"), type=dict[int, str | None])
        self._batches: dict[int, Batch] = {}

    def describe(self, row: int) -> dict[str, Any]:
        found = self.database.execute(
            "select reason, priority from entries where rowid = ?", (row,)
        )
        reason, priority = found.fetchone()
        entry = self._as_switched(self._stored(row), row, reason)
        return {
            "id": row,
            "url": entry.url,
            "title": entry.title,
            "section": entry.group,
            "provider": entry.provider,
            "origin": entry.origin,
            "lastmod": entry.lastmod,
            "dated_by": entry.explain_date(),
            "priority": priority,
            "priority_set": "priority" in self._rule(entry),
            "listed": not reason,
            "switchable": not reason or self._is_off(entry),
            "why": self.why(entry),
            # An export has replaced the generator's sitemap, which listed it.
            "needs_build": row in self._details and entry.reason == Reason.OMITTED,
        }

    def why(self, entry: Entry) -> str:
        return "switched off" if self._is_off(entry) else entry.explain()

    def batches(self) -> Iterator[tuple[int, Batch]]:
        """Each with the number of its first row."""
        for first, content in self.database.execute("select first, entries from batches"):
            yield first, decode_batch(content)

    def left_out_in(self, first: int, batch: Batch) -> Iterator[tuple[int, Entry]]:
        found = self.database.execute(
            "select rowid, reason from entries where rowid >= ? and rowid < ? and reason != ''",
            (first, first + len(batch)),
        ).fetchall()
        entries = batch.entries() if found else []
        for row, reason in found:
            yield row, self._as_switched(entries[row - first], row, reason)

    def follow(self, page: str, entries: list[Entry]) -> list[int]:
        """Have the rows of a page show the engine's `entries` for it, and return those rows."""
        database = self.database
        database.create_function("page_of", 1, page_of)
        found = database.execute("select rowid from entries where page_of(url) = ?", (page,))
        rows = [row for (row,) in found]
        for row in rows if entries else ():
            entry = max(entries, key=partial(_likeness, self._stored(row)))
            self._count(row, -1)
            database.execute(
                "update entries set reason = ?, priority = ? where rowid = ?",
                (entry.reason or "", entry.priority, row),
            )
            self._count(row, +1)
            self._details[row] = entry.detail
        set_fact(database, "switched", json.encode(self._details))
        return rows

    def _count(self, row: int, change: int) -> None:
        tally = "select section, provider, reason, ? from entries where rowid = ?"
        self.database.execute(f"insert into counts {tally}", (change, row))

    def _stored(self, row: int) -> Entry:
        execute = self.database.execute
        (first,) = execute("select max(first) from batches where first <= ?", (row,)).fetchone()
        if first not in self._batches:
            (content,) = execute("select entries from batches where first = ?", (first,)).fetchone()
            self._batches[first] = decode_batch(content)
        return self._batches[first].entry(row - first)

    def _as_switched(self, entry: Entry, row: int, reason: str) -> Entry:
        entry.reason = Reason(reason) if reason else None
        entry.detail = self._details.get(row, entry.detail)
        return entry

    def _is_off(self, entry: Entry) -> bool:
        # Only an entry without a detail needs its rule, which is slow to find.
        return is_switched_off(entry, {} if entry.detail else self._rule(entry))

    def _rule(self, entry: Entry) -> TomlTable:
        if not self._switches:
            return {}
        return self._switches.get(page_of(switch_name(entry.url, self._base)), {})


def _likeness(one: Entry, other: Entry) -> tuple[bool, ...]:
    """The URL counts last, since `url_style` may have changed it."""
    return one.origin == other.origin, one.filename == other.filename, one.url == other.url
