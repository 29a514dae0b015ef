"""The table of stored entries: one page of it at a time, searched, sorted and filtered."""

import sqlite3
from collections import Counter
from functools import cache
from typing import Annotated, Any, Literal
from urllib.parse import quote

from msgspec import Meta, Struct

from sitemapng.config import Config
from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.batches import decode_batch
from sitemapng.storage.store import open_store, read_facts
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


def show_switch(before: Config, after: Config, row: int, option: str, value: Any) -> None:
    """Have the table follow a switch. The entry itself changes when it is next settled."""
    with open_store(after, writable=True) as database, database:

        def count(change: int) -> None:
            tally = "select section, provider, reason, ? from entries where rowid = ?"
            database.execute(f"insert into counts {tally}", (change, row))

        if option == "priority":
            database.execute("update entries set priority = ? where rowid = ?", (value, row))
        else:
            count(-1)
            reason = Reason.EXCLUDED if value is False else ""
            database.execute("update entries set reason = ? where rowid = ?", (reason, row))
            count(+1)
        if _shown_options(read_facts(database)) == options_digest(before):
            database.execute("replace into facts values ('shown', ?)", (options_digest(after),))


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

    @cache
    def batch(first: int) -> list[Entry]:
        found = database.execute("select entries from batches where first = ?", (first,))
        return decode_batch(found.fetchone()[0]).entries()

    def describe(row: int) -> dict[str, Any]:
        reason, priority, first = database.execute(
            "select reason, priority, (select max(first) from batches where first <= :row) "
            "from entries where rowid = :row",
            {"row": row},
        ).fetchone()
        entry = batch(first)[row - first]
        rule = switches.get(page_of(switch_name(entry.url, base)), {})
        switchable = not reason or entry.reason is None or is_switched_off(entry, rule)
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
        }

    return [describe(row) for row in ids]
