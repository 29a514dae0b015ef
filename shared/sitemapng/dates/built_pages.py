"""The dates that the pages of a scanned build state, checked against their sources."""

import os
import re
from contextlib import suppress
from datetime import datetime
from functools import cache

from sitemapng.dates.edits.documents import front_matter_of
from sitemapng.dates.history.checkouts import GitHistory
from sitemapng.dates.history.git import GitError
from sitemapng.dates.history.repository import Repository
from sitemapng.dates.last_edits import PageHistory
from sitemapng.dates.listings import follow_newest
from sitemapng.dates.sources.search import read_text
from sitemapng.model.dates import Clock, from_timestamp, to_timestamp
from sitemapng.model.entry import Entry
from sitemapng.model.spellings import page_of
from sitemapng.model.urls import link_from
from sitemapng.pages.metadata import MODIFIED_KEYS

# A checkout or a build writes its files within this time of each other.
_SECONDS_OF_A_JOB = 600
_FEWEST_POSTS = 2
_ANY_DATE = re.compile(r"^\s*\w*(date|lastmod|modified)\w*\s*[:=].*\d", re.I | re.M)
_MODIFIED = re.compile(rf"""^\s*(?:{"|".join(MODIFIED_KEYS)})\s*[:=][ "']*([^"'#\n]+)""", re.M)
_DATE_IN_NAME = re.compile(r"\d{4}-\d\d-\d\d")


def check_stated_dates(
    entries: list[Entry], pages: PageHistory, history: GitHistory, clock: Clock
) -> None:
    """Drop the dates that a generator took from its clock or from the checkout.

    Such a date is false if a page's source does not state it, and then it is false on all pages.
    """
    moments = cache(_moments_of)
    suspects = [
        entry
        for entry in entries
        if entry.lastmod
        and (repository := history.readable_repository(path := entry.built_path or ""))
        and os.path.isfile(path)
        and _is_near(entry.lastmod, (*moments(repository), os.path.getmtime(path)))
    ]
    pages.read(suspects)
    paths = [pages.page(entry).own_path for entry in suspects]
    states = [path and _states_a_date(path) for path in paths]
    false = {entry.lastmod for entry, own in zip(suspects, states, strict=True) if own is False}
    for entry, own in zip(suspects, states, strict=True):
        if entry.lastmod in false and not own:
            entry.lastmod = entry.created = entry.dated_by = None
    pages.read(unstated := [entry for entry in entries if not entry.states_its_date])
    for entry in unstated:
        front_matter = front_matter_of(read_text(pages.page(entry).own_path or "") or "")
        if date := clock.newest_past(*map(str.strip, _MODIFIED.findall(front_matter))):
            entry.lastmod, entry.created = max(date, entry.lastmod or ""), None
    _date_listings(entries, pages)


def _date_listings(entries: list[Entry], pages: PageHistory) -> None:
    """A page that shows the titles of dated posts is as new as the newest of them."""
    posts = {page_of(entry.url): entry for entry in entries if entry.lastmod}
    for entry in [entry for entry in entries if posts and not entry.lastmod]:
        page = pages.page(entry)
        links = filter(None, (link_from(entry.url, link) for link in page.borrowed_links))
        shown = [posts[key] for key in set(map(page_of, links)) if key in posts]
        if len(shown) >= _FEWEST_POSTS:
            commit = page.evidence.commit
            follow_newest(entry, shown, commit.date if commit else None)


def _moments_of(repository: Repository) -> list[float]:
    """When it was checked out. In a shallow clone, the oldest commit seems to have added all."""
    git, moments = repository.checkout, []
    with suppress(GitError, OSError):
        folder, is_shallow = git.run(
            "rev-parse", "--git-dir", "--is-shallow-repository"
        ).splitlines()
        moments.append(os.path.getmtime(os.path.join(repository.root, folder, "HEAD")))
        if is_shallow == "true":
            moments += map(float, git.run("log", "--max-parents=0", "--format=%at %ct").split())
    return moments


def _is_near(date: str, moments: tuple[float, ...]) -> bool:
    at = to_timestamp(date)
    day = date.removesuffix("T00:00:00Z")
    return any(
        abs(at - moment) <= _SECONDS_OF_A_JOB
        or day in (from_timestamp(moment)[:10], datetime.fromtimestamp(moment).date().isoformat())
        for moment in moments
    )


def _states_a_date(path: str) -> bool:
    in_name = _DATE_IN_NAME.search(os.path.basename(path))
    return bool(in_name or _ANY_DATE.search(front_matter_of(read_text(path) or "")))
