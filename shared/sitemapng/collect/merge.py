"""Merge the entries of each page into one, whatever order they came in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from operator import itemgetter

from msgspec import msgpack

from sitemapng.model.entry import Entry
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import identity, serving_rank
from sitemapng.storage.partitions import keys_of, page_keys
from sitemapng.storage.run import Run

_BLANK = Entry("")
# These are taken together from one duplicate. Any other field comes from the first that has it.
_ORIGIN = ("provider", "source", "row")
_DECIDED = ("url", "lastmod", "dated_by", "group", "own_section", "reason", "detail")
_FILLED = [name for name in Entry.__struct_fields__ if name not in (*_ORIGIN, *_DECIDED)]
# A host can build a draft or a copy at the address of a page that it publishes.
_OVERRIDDEN = (Reason.DRAFT, Reason.COPY)


def merge_duplicates(run: Run, providers: Sequence[str]) -> None:
    """The first of `providers` decides where the entries of one page disagree."""
    ranks = {name: rank for rank, name in enumerate(providers)}

    def merge(_: int, entries: list[Entry]) -> list[Entry]:
        pages = defaultdict(list)
        keys = page_keys(keys_of([entry.url for entry in entries], run.base))
        for key, entry in zip(keys, entries, strict=True):
            pages[key].append(entry)
        return [entry for page in pages.values() for entry in _merge_page(page, ranks)]

    run.rework(merge, run.partitions_with_duplicates())


def _merge_page(entries: list[Entry], ranks: Mapping[str, int]) -> list[Entry]:
    if len(entries) == 1:
        return entries

    def precedence(entry: Entry) -> tuple[int, int, bytes]:
        content = copy(entry)
        content.row = None
        return ranks.get(entry.provider or "", 0), len(entry.url), msgpack.encode(content)

    groups = list(_groups(sorted(entries, key=precedence)))
    merged = [merged_entry(sorted(duplicates, key=precedence)) for duplicates in groups]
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


def merged_entry(duplicates: list[Entry]) -> Entry:
    """One entry for a page. Where its duplicates disagree, the first wins."""
    listing = {each.provider for each in duplicates if each.reason is None}

    def counts(each: Entry) -> bool:
        overridden = each.reason in _OVERRIDDEN and each.provider in listing
        return each.reason is None or (each.reason.vetoes and not overridden)

    duplicates = list(filter(counts, duplicates)) or duplicates
    merged = copy(duplicates[0])
    for other in duplicates[1:]:
        for field in _FILLED:
            if getattr(merged, field) == getattr(_BLANK, field):
                setattr(merged, field, getattr(other, field))
        if other.reason is not None:
            merged.leave_out(other.reason, other.detail)
    # A theme compares URLs letter by letter, and a page that was read knows its own spelling.
    merged.url = max(duplicates, key=lambda each: (each.themed, bool(each.filename))).url
    newest = max(duplicates, key=lambda each: each.lastmod or "")
    merged.lastmod, merged.dated_by = newest.lastmod, newest.dated_by
    sectioned = max(duplicates, key=lambda each: each.own_section)
    merged.group, merged.own_section = sectioned.group, sectioned.own_section
    # A pattern may match only one spelling, and its rule still wins over what any provider gave.
    ruled = [
        (rank, field, each) for each in duplicates for field, rank in (each.ruled or {}).items()
    ]
    for rank, field, each in sorted(ruled, key=itemgetter(0)):
        setattr(merged, field, getattr(each, field))
        merged.ruled = (merged.ruled or {}) | {field: rank}
    return merged
