"""The table of stored entries: one page of it at a time, searched, sorted and filtered."""

import sqlite3
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any, Literal
from urllib.parse import quote

from msgspec import Meta, Struct, json

from sitemapng.config import Config
from sitemapng.model.batch import Batch
from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import decode_batch
from sitemapng.storage.store import open_store, read_facts, set_fact
from sitemapng.stored_runs import options_digest
from sitemapng.web.admin.refusals import Conflict
from sitemapng.web.admin.switches import is_switched_off, switch_name, switches_in

PAGE_SIZE = 50


class Query(Struct, frozen=True, forbid_unknown_fields=True):
    search: Annotated[str, Meta(max_length=2_048)] = ""
    # "listed", "out", or the reason for being out.
    status: str = ""
    section: str = ""
    provider: str = ""
    sort: Literal["url", "section", "provider", "lastmod", "priority", "reason"] = "url"
    descending: bool = False
    page: Annotated[int, Meta(ge=0, le=10_000_000)] = 0


def overview(config: Config) -> dict[str, Any]:
    """The counts of the stored entries, and whether the config has moved on."""
    with open_store(config) as database:
        facts = read_facts(database)
        counts = database.execute(
            "select section, provider, reason, sum(count) from counts "
            "group by 1, 2, 3 having sum(count) > 0"
        ).fetchall()
    sections, providers, reasons = (Counter[str]() for _ in range(3))
    for section, provider, reason, count in counts:
        sections[section] += count
        providers[provider] += count
        reasons[reason] += count
    return {
        "stored": facts["stored"],
        "outdated": _shown_options(facts) != options_digest(config),
        "listed": reasons.pop("", 0),
        "left_out": reasons.total(),
        "duplicates": facts["duplicates"],
        "sections": sorted(sections),
        "providers": sorted(providers),
        "reasons": [(code, Reason(code).words) for code in sorted(reasons)],
    }


def find(config: Config, query: Query) -> dict[str, Any]:
    where, values = _conditions(query)
    with open_store(config) as database:
        counting = "count(*) from entries" if query.search.strip() else "total(count) from counts"
        total = int(database.execute(f"select {counting} where {where}", values).fetchone()[0])
        page = min(query.page, max(total - 1, 0) // PAGE_SIZE)
        skipped = page * PAGE_SIZE
        size = min(PAGE_SIZE, total - skipped)
        # SQLite sorts only as many rows as it skips, so late pages are counted from the end.
        backwards = skipped > total / 2
        ids = database.execute(
            f"select rowid from entries where {where} "
            f"order by {_order(query, backwards)} limit {size} "
            f"offset {total - skipped - size if backwards else skipped}",
            values,
        ).fetchall()
        rows = _rows(database, config, [row for (row,) in ids[:: -1 if backwards else 1]])
        base = read_facts(database)["base"]
    return {"total": total, "page": page, "page_size": PAGE_SIZE, "base": base, "rows": rows}


def find_row(config: Config, row: int, url: str) -> dict[str, Any]:
    with open_store(config) as database:
        sought = "select 1 from entries where rowid = ? and url = ?"
        if not database.execute(sought, (row, url)).fetchone():
            raise Conflict("The entries were replaced by another run, so nothing was saved.")
        return _rows(database, config, [row])[0]


def show_switch(
    before: Config, after: Config, page: str, entries: list[Entry]
) -> list[dict[str, Any]]:
    """Have the rows of a page show the engine's `entries` for it, and return those rows.

    The stored entries themselves change when they are next settled.
    """
    with open_store(after, writable=True) as database, database:
        database.create_function("page_of", 1, page_of)
        found = database.execute("select rowid from entries where page_of(url) = ?", (page,))
        rows, stored = [row for (row,) in found], _entry_reader(database)
        details = _switched_details(database)
        tally = (
            "insert into counts select section, provider, reason, ? from entries where rowid = ?"
        )
        for row in rows if entries else ():
            entry = max(entries, key=partial(_likeness, stored(row)))
            database.execute(tally, (-1, row))
            database.execute(
                "update entries set reason = ?, priority = ? where rowid = ?",
                (entry.reason or "", entry.priority, row),
            )
            database.execute(tally, (+1, row))
            details[row] = entry.detail
        set_fact(database, "switched", json.encode(details))
        if _shown_options(read_facts(database)) == options_digest(before):
            set_fact(database, "shown", options_digest(after))
        return _rows(database, after, rows)


def _likeness(one: Entry, other: Entry) -> tuple[bool, ...]:
    """The URL counts last, since `url_style` may have changed it."""
    return one.origin == other.origin, one.filename == other.filename, one.url == other.url


def _switched_details(database: sqlite3.Connection) -> dict[int, str | None]:
    """The `detail` of each row that a switch has changed since the entries were settled."""
    return json.decode(read_facts(database).get("switched", b"{}"), type=dict[int, str | None])


def _entry_reader(database: sqlite3.Connection) -> Callable[[int], Entry]:
    @cache
    def batch(first: int) -> Batch:
        found = database.execute("select entries from batches where first = ?", (first,))
        return decode_batch(found.fetchone()[0])

    def entry(row: int) -> Entry:
        found = database.execute("select max(first) from batches where first <= ?", (row,))
        (first,) = found.fetchone()
        return batch(first).entry(row - first)

    return entry


def _shown_options(facts: dict[str, Any]) -> Any:
    return facts.get("shown", facts["options"])


def _conditions(query: Query) -> tuple[str, dict[str, str]]:
    values = {"section": query.section, "provider": query.provider}
    conditions = [f"{column} = :{column}" for column, value in values.items() if value]
    if query.status:
        values["reason"] = "" if query.status in ("listed", "out") else query.status
        conditions.append(f"reason {'!=' if query.status == 'out' else '='} :reason")
    if text := query.search.strip():
        values |= {"text": _containing(text), "encoded": _containing(_as_in_urls(text))}
        title = r"title like :text escape '\'"
        if not text.isascii():
            # LIKE knows the case of ASCII letters only.
            values["text"], title = _containing_in_any_case(text), "title glob :text"
        conditions.append(rf"(url like :encoded escape '\' or {title})")
    return " and ".join(conditions) or "true", values


def _as_in_urls(text: str) -> str:
    return quote(text, safe="/!$&'()*+,;=:@%?")


def _containing(text: str) -> str:
    return "%" + text.translate({ord(mark): "\\" + mark for mark in "\\%_"}) + "%"


def _containing_in_any_case(text: str) -> str:
    def either(letter: str) -> str:
        cases = {form for form in (letter, letter.lower(), letter.upper()) if len(form) == 1}
        return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter

    return f"*{''.join(map(either, text))}*"


def _order(query: Query, backwards: bool) -> str:
    """Entries without the value come last either way, and equal ones by URL."""
    way = "desc" if query.descending != backwards else "asc"
    if query.sort == "url":
        return f"url {way}"
    return f"{query.sort} {way} nulls {'first, url desc' if backwards else 'last, url'}"


def _rows(database: sqlite3.Connection, config: Config, ids: list[int]) -> list[dict[str, Any]]:
    base = BaseUrl(read_facts(database)["base"])
    switches = switches_in(config.transforms, base)
    stored, details = _entry_reader(database), _switched_details(database)

    def describe(row: int) -> dict[str, Any]:
        found = database.execute("select reason, priority from entries where rowid = ?", (row,))
        reason, priority = found.fetchone()
        entry = stored(row)
        entry.reason, entry.detail = (
            Reason(reason) if reason else None,
            details.get(row, entry.detail),
        )
        rule = switches.get(page_of(switch_name(entry.url, base)), {})
        switchable = not reason or is_switched_off(entry, rule)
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
            "priority_set": "priority" in rule,
            "listed": not reason,
            "switchable": switchable,
            "why": ("switched off" if reason else "listed") if switchable else entry.explain(),
            # Our export has replaced the generator's sitemap, which listed it.
            "needs_build": row in details and entry.reason == Reason.OMITTED,
        }

    return [describe(row) for row in ids]
