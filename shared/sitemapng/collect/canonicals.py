"""Warn if many pages name another page as canonical, which suggests a broken theme."""

from collections import defaultdict
from urllib.parse import urlsplit

from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import BaseUrl
from sitemapng.storage.run import Run

_SHARE = 10


def warn_of_canonicals(run: Run, problems: Problems) -> None:
    """A single such page is taken as deliberate, however small the site."""
    count = run.left_out.get(Reason.CANONICAL, 0)
    total = run.listed.total() + count
    if count < 2 or count * _SHARE < total:
        return
    # A sorted or filtered list is meant to name the plain one.
    pages = [
        entry
        for entry in run.left_out_entries()
        if entry.reason == Reason.CANONICAL and "?" not in entry.url
    ]
    # Old versions and untranslated copies rightly name the same path in another folder.
    swaps = [_swapped_folders(entry, run.base) for entry in pages]
    copies = {swap[:2] for swap in swaps if swap and swap[2]}
    odd = [e for e, swap in zip(pages, swaps, strict=True) if not swap or swap[:2] not in copies]
    # A broken theme points at one site. Pages that were first published elsewhere each name theirs.
    by_site = defaultdict(list)
    for entry in odd:
        by_site[urlsplit(entry.detail or "").netloc].append(entry)
    odd = max(by_site.values(), key=len, default=[])
    total -= count - len(odd)
    if len(odd) >= 2 and len(odd) * _SHARE >= total:
        example = min(odd, key=lambda entry: entry.url)
        problems.warn(
            "many-canonicals",
            f"{len(odd):,} of {total:,} pages are left out because they name another page as "
            f"canonical. For example, {example.url} names {example.detail}. Usually the theme's "
            "canonical link or the base URL is wrong. If it is intended, add the pages to "
            "'exclude'.",
        )


def _swapped_folders(entry: Entry, base: BaseUrl) -> tuple[str, str, bool] | None:
    """The one step in which a page's path and its canonical differ, and whether more follow."""
    ours, theirs = base.below(entry.url), base.below(entry.detail or "")
    if not (ours and theirs):
        return None
    one, other = page_of(f"/{ours}").split("/"), page_of(f"/{theirs}").split("/")
    differing = [at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b]
    if len(one) != len(other) or len(differing) != 1:
        return None
    return one[differing[0]], other[differing[0]], differing[0] < len(one) - 1
