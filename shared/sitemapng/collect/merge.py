"""Make one entry of all that are one page, whatever order they came in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from operator import itemgetter

from msgspec import msgpack

from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import identity, serving_rank
from sitemapng.storage.run import Run
from sitemapng.storage.shelves import pages_of

_BLANK = Entry("")
# These come in groups from one twin. Every other field is taken from the first that has it.
_ORIGIN = ("provider", "source", "row")
_DECIDED = ("url", "lastmod", "dated_by", "group", "own_section", "reason", "detail")
_FILLED = [name for name in Entry.__struct_fields__ if name not in (*_ORIGIN, *_DECIDED)]
# A host can build a draft or a copy at the address of a page that it publishes.
_OVERRIDDEN = (Reason.DRAFT, Reason.COPY)


def merge_twins(run: Run, providers: Sequence[str], problems: Problems) -> None:
    """The first of `providers` has the say where twins disagree."""
    ranks = {name: rank for rank, name in enumerate(providers)}

    def merge(_: int, entries: list[Entry], __: Problems) -> list[Entry]:
        pages = defaultdict(list)
        for page, entry in zip(
            pages_of([entry.url for entry in entries], run.base), entries, strict=True
        ):
            pages[page].append(entry)
        return [entry for page in pages.values() for entry in _merge_page(page, ranks)]

    before = len(run)
    run.rework(run.partitions_with_twins(), merge, problems)
    run.duplicates += before - len(run)


def _merge_page(entries: list[Entry], ranks: Mapping[str, int]) -> list[Entry]:
    if len(entries) == 1:
        return entries

    def precedence(entry: Entry) -> tuple[int, int, bytes]:
        content = copy(entry)
        content.row = None
        return ranks.get(entry.provider or "", 0), len(entry.url), msgpack.encode(content)

    groups = list(_groups(sorted(entries, key=precedence)))
    merged = [merged_entry(sorted(twins, key=precedence)) for twins in groups]
    for entry, twins in zip(merged, groups, strict=True):
        for other, theirs in zip(merged, groups, strict=True):
            if other.reason and other.reason.is_private and not _are_apart(twins, theirs):
                entry.leave_out(other.reason, other.detail or f"as {other.url}")
    return merged


def _groups(entries: list[Entry]) -> Iterator[list[Entry]]:
    """The entries of one address, joined by those of other addresses that its file serves."""
    addresses = defaultdict(list)
    for entry in entries:
        addresses[identity(entry.url)].append(entry)
    files = {entry.filename for entry in entries if entry.filename}
    by_file: defaultdict[str, list[Entry]] = defaultdict(list)
    for url, twins in addresses.items():
        own = [entry.filename for entry in twins if entry.filename]
        serving = sorted((rank, file) for file in files if (rank := serving_rank(url, file)))
        # That `/a` redirects, or is disallowed, says nothing about `/a/`.
        speaks_for_page = any(not twin.reason or twin.reason.is_private for twin in twins)
        if own or (serving and speaks_for_page):
            by_file[own[0] if own else serving[0][1]] += twins
        else:
            yield twins
    yield from by_file.values()


def _are_apart(ours: list[Entry], theirs: list[Entry]) -> bool:
    """Whether two spellings are known to be two pages, since each was built or read."""
    return all(
        any(twin.row is None and (twin.filename or twin.content_type) for twin in twins)
        for twins in (ours, theirs)
    )


def merged_entry(twins: list[Entry]) -> Entry:
    """One entry for a page. Where its twins disagree, the first has the say."""
    listing = {twin.provider for twin in twins if twin.reason is None}

    def counts(twin: Entry) -> bool:
        overridden = twin.reason in _OVERRIDDEN and twin.provider in listing
        return twin.reason is None or (twin.reason.vetoes and not overridden)

    twins = list(filter(counts, twins)) or twins
    merged = copy(twins[0])
    for other in twins[1:]:
        for field in _FILLED:
            if getattr(merged, field) == getattr(_BLANK, field):
                setattr(merged, field, getattr(other, field))
        if other.reason is not None:
            merged.leave_out(other.reason, other.detail)
    # A theme compares URLs letter by letter, and a page that was read knows its own spelling.
    merged.url = max(twins, key=lambda twin: (twin.themed, bool(twin.filename))).url
    newest = max(twins, key=lambda twin: twin.lastmod or "")
    merged.lastmod, merged.dated_by = newest.lastmod, newest.dated_by
    sectioned = max(twins, key=lambda twin: twin.own_section)
    merged.group, merged.own_section = sectioned.group, sectioned.own_section
    # A pattern may match only one spelling, and its rule still wins over what any provider gave.
    ruled = [(rank, field, twin) for twin in twins for field, rank in (twin.ruled or {}).items()]
    for rank, field, twin in sorted(ruled, key=itemgetter(0)):
        setattr(merged, field, getattr(twin, field))
        merged.ruled = (merged.ruled or {}) | {field: rank}
    return merged
