"""Merge the entries of each page into one, whatever order they came in."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from sitemapng.model.batch import BLANK_FIELDS, Batch
from sitemapng.model.entry import Entry
from sitemapng.model.notes import merged_notes
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import identity, serving_rank
from sitemapng.storage.partitions import keys_of, page_keys
from sitemapng.storage.run import Run
from sitemapng.storage.spool import append_each, encode

# These are taken together from one duplicate. Any other field comes from the first that has it.
_ORIGIN = ("provider", "source", "row")
_DECIDED = ("url", "lastmod", "dated_by", "group", "own_section", "reason", "detail")
_FILLED = BLANK_FIELDS.keys() - {*_ORIGIN, *_DECIDED}
# A host can build a draft or a copy at the address of a page that it publishes.
_OVERRIDDEN = (Reason.DRAFT, Reason.COPY)


def merge_duplicates(run: Run, providers: Sequence[str]) -> None:
    """The first of `providers` decides where the entries of one page disagree."""
    ranks = {name: rank for rank, name in enumerate(providers)}

    def precedence(entry: Entry) -> tuple[int, int, bytes]:
        return ranks.get(entry.provider or "", 0), len(entry.url), encode(replace(entry, row=None))

    def merge(_: list[int], batch: Batch) -> Batch:
        pages: defaultdict[bytes, list[Entry]] = defaultdict(list)
        append_each(pages, page_keys(keys_of(batch["url"], run.base)), batch.entries())
        fields = _FILLED.intersection(batch.columns)
        merged = [each for page in pages.values() for each in _merge_page(page, precedence, fields)]
        return Batch.of_fields(merged, [*batch.columns, "detail"])

    run.rework_batches(merge, run.partitions_with_duplicates())


def _merge_page(
    entries: list[Entry], precedence: Callable[[Entry], Any], fields: set[str]
) -> list[Entry]:
    if len(entries) == 1:
        return entries
    entries.sort(key=precedence)
    if len({entry.url for entry in entries}) == 1:
        return [merged_entry(entries, fields)]
    groups = list(_groups(entries))
    merged = [merged_entry(sorted(duplicates, key=precedence), fields) for duplicates in groups]
    for entry, duplicates in zip(merged, groups, strict=True):
        for other, theirs in zip(merged, groups, strict=True):
            if other.reason and other.reason.is_private and not _are_apart(duplicates, theirs):
                entry.leave_out(other.reason, other.detail or f"as {other.url}")
    return merged


def _groups(entries: list[Entry]) -> Iterator[list[Entry]]:
    """The entries of one address, joined by those of other addresses that its file serves."""
    addresses = defaultdict(list)
    for entry in entries:
        addresses[identity(entry.url)].append(entry)
    files = {entry.filename for entry in entries if entry.filename}
    by_file: defaultdict[str, list[Entry]] = defaultdict(list)
    for url, duplicates in addresses.items():
        own = [entry.filename for entry in duplicates if entry.filename]
        serving = sorted((rank, file) for file in files if (rank := serving_rank(url, file)))
        # That `/a` redirects, or is disallowed, says nothing about `/a/`.
        speaks_for_page = any(not each.reason or each.reason.is_private for each in duplicates)
        if own or (serving and speaks_for_page):
            by_file[own[0] if own else serving[0][1]] += duplicates
        else:
            yield duplicates
    yield from by_file.values()


def _are_apart(ours: list[Entry], theirs: list[Entry]) -> bool:
    """Whether two spellings are known to be two pages, since each was built or read."""
    return all(
        any(each.row is None and (each.filename or each.content_type) for each in duplicates)
        for duplicates in (ours, theirs)
    )


def merged_entry(duplicates: list[Entry], fields: Iterable[str] = _FILLED) -> Entry:
    """One entry for a page. Where its duplicates disagree, the first wins.

    `fields` narrows `_FILLED` to those that any of them can have.
    """
    duplicates = _counting(duplicates)
    merged = replace(spelled := duplicates[0])
    for other in duplicates[1:]:
        for field in fields:
            if getattr(merged, field) == BLANK_FIELDS[field]:
                setattr(merged, field, getattr(other, field))
        if merged.notes and other.notes:
            merged.notes = merged_notes(merged.notes, other.notes)
        if other.reason is not None:
            merged.leave_out(other.reason, other.detail)
        # A theme compares URLs letter by letter, and a page that was read knows its own spelling.
        if (other.themed, bool(other.filename)) > (spelled.themed, bool(spelled.filename)):
            spelled, merged.url = other, other.url
        if (other.lastmod or "") > (merged.lastmod or ""):
            merged.lastmod, merged.dated_by = other.lastmod, other.dated_by
        if other.own_section and not merged.own_section:
            merged.group, merged.own_section = other.group, True
    # A pattern may match only one spelling, and its rule still wins over what any provider gave.
    if merged.ruled is not None:
        ruled = [
            (rank, field, each) for each in duplicates for field, rank in (each.ruled or {}).items()
        ]
        for rank, field, each in sorted(ruled, key=itemgetter(0)):
            setattr(merged, field, getattr(each, field))
            merged.ruled = merged.ruled | {field: rank}
    return merged


def _counting(duplicates: list[Entry]) -> list[Entry]:
    """The duplicates that list the page or can keep it out. If none does, all of them."""
    listing = {each.provider for each in duplicates if each.reason is None}
    return [
        each
        for each in duplicates
        if each.reason is None
        or (each.reason.vetoes and not (each.reason in _OVERRIDDEN and each.provider in listing))
    ] or duplicates
