"""Make one entry of all that share a URL, whatever order they came in."""

from collections import defaultdict
from collections.abc import Mapping
from copy import copy

from msgspec import msgpack

from sitemapng.files.shards import keys_of, newest_date
from sitemapng.model.entry import ROW_FIELDS, Entry
from sitemapng.model.urls import BaseUrl

# These say only that one source has no such page. Every other reason is a veto.
_ABSENCES = ("missing", "draft", "copy")
_BLANK = Entry("")


def deduplicate(entries: list[Entry], base: BaseUrl, ranks: Mapping[str, int]) -> dict[str, Entry]:
    """The entries by their key. `ranks` orders the providers: the first one's values win."""
    keys = keys_of(entries, base)
    unique = dict(zip(keys, entries, strict=True))
    if len(unique) < len(entries):
        twins = defaultdict(list)
        for key, entry in zip(keys, entries, strict=True):
            if unique[key] is not entry:
                twins[key].append(entry)
        for key, others in twins.items():
            unique[key] = _merge([*others, unique[key]], ranks)
    return unique


def _merge(twins: list[Entry], ranks: Mapping[str, int]) -> Entry:
    def precedence(entry: Entry) -> tuple[int, int, bytes]:
        content = copy(entry)
        content.row = None
        return ranks.get(entry.provider or "", 0), len(entry.url), msgpack.encode(content)

    twins = sorted(twins, key=precedence)
    present = [entry for entry in twins if entry.reason not in _ABSENCES] or twins
    merged, *others = present
    for other in others:
        for field in (*ROW_FIELDS, "source_path"):
            if getattr(merged, field) == getattr(_BLANK, field):
                setattr(merged, field, getattr(other, field))
        if other.reason is not None:
            merged.leave_out(other.reason, other.detail)
    merged.lastmod = newest_date(present)
    return merged
