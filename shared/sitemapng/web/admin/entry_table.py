"""The table of stored entries: one page of it at a time, searched, sorted and filtered."""

from collections import Counter
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from sitemapng.config import Config
from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.storage.store import open_store, read_facts, set_fact
from sitemapng.stored_runs import options_digest
from sitemapng.web.admin.entry_rows import EntryRows
from sitemapng.web.admin.entry_search import search_condition
from sitemapng.web.admin.refusals import Conflict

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
    with open_store(config) as database:
        stored = EntryRows(database, config)
        where, values = _conditions(query, stored)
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
        rows = [stored.describe(row) for (row,) in ids[:: -1 if backwards else 1]]
        base = read_facts(database)["base"]
    return {"total": total, "page": page, "page_size": PAGE_SIZE, "base": base, "rows": rows}


def find_row(config: Config, row: int, url: str) -> dict[str, Any]:
    with open_store(config) as database:
        sought = "select 1 from entries where rowid = ? and url = ?"
        if not database.execute(sought, (row, url)).fetchone():
            raise Conflict("The entries were replaced by another run, so nothing was saved.")
        return EntryRows(database, config).describe(row)


def show_switch(
    before: Config, after: Config, page: str, entries: list[Entry]
) -> list[dict[str, Any]]:
    """Have the table show the engine's `entries` for a page, and return that page's rows."""
    with open_store(after, writable=True) as database, database:
        rows = EntryRows(database, after)
        changed = rows.follow(page, entries)
        if _shown_options(read_facts(database)) == options_digest(before):
            set_fact(database, "shown", options_digest(after))
        return list(map(rows.describe, changed))


def _shown_options(facts: dict[str, Any]) -> Any:
    return facts.get("shown", facts["options"])


def _conditions(query: Query, rows: EntryRows) -> tuple[str, dict[str, str]]:
    values = {"section": query.section, "provider": query.provider}
    conditions = [f"{column} = :{column}" for column, value in values.items() if value]
    if query.status:
        values["reason"] = "" if query.status in ("listed", "out") else query.status
        conditions.append(f"reason {'!=' if query.status == 'out' else '='} :reason")
    if text := query.search.strip():
        condition, searched = search_condition(rows, text)
        conditions.append(condition)
        values |= searched
    return " and ".join(conditions) or "true", values


def _order(query: Query, backwards: bool) -> str:
    """Entries without the value come last either way, and equal ones by URL."""
    way = "desc" if query.descending != backwards else "asc"
    if query.sort == "url":
        return f"url {way}"
    return f"{query.sort} {way} nulls {'first, url desc' if backwards else 'last, url'}"
