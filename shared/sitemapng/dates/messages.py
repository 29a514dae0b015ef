"""What a run tells its user about the dates."""

import os
import sys
from collections import Counter
from collections.abc import Iterable

from sitemapng.config import Config
from sitemapng.dates.history.checkouts import Evidence
from sitemapng.dates.history.ignored import DEFAULT_NAME
from sitemapng.dates.history.repository import Repository
from sitemapng.model.display import printable
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems, SitemapError, plural

# A commit is named if it dates this many pages, and one in so many of all.
_MANY_PAGES = 5


class Messages:
    """Counts the listed pages by what has dated them, or has kept their date from being known."""

    def __init__(self) -> None:
        self._pages = 0
        self._edits: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()

    def count(self, entry: Entry, evidence: Evidence, *, by_ledger: bool) -> None:
        self._pages += 1
        edit = evidence.commit if evidence.is_edit else None
        if edit and (edit.date == entry.lastmod or not by_ledger):
            self._edits[edit.commit] += 1
        if evidence.obstacle and not by_ledger:
            self._unknown[f"the last change to {{}} is unknown, because {evidence.obstacle}"] += 1
        if evidence.doubt and not by_ledger:
            guess = "the last commit dates {}, even if no reader could see it"
            self._unknown[f"{guess}, because {evidence.doubt}"] += 1

    def count_unknown_creation(self, obstacle: str) -> None:
        self._unknown[f"the date of creation of {{}} is unknown, because {obstacle}"] += 1

    def report(
        self, config: Config, repositories: Iterable[Repository], problems: Problems
    ) -> None:
        for ignored in (repository.ignored for repository in repositories):
            for number in ignored.bad_lines[:1]:
                message = (
                    "this line is skipped, because it is not a commit hash or the file is not "
                    "UTF-8 text"
                )
                tell = problems.warn if config.ignore_revs else problems.info
                tell("bad-ignore-revs", message, f"{ignored.path}, line {number}")
        for commit, pages in self._edits.most_common(1):
            if pages >= max(_MANY_PAGES, self._pages / _MANY_PAGES):
                message = (
                    f"one commit dates {pages:,} of {self._pages:,} pages. If it changed nothing "
                    f"that matters to readers, add {commit} to {config.ignore_revs or DEFAULT_NAME}"
                )
                problems.info("large-commit", message)
        for cause, pages in sorted(self._unknown.items()):
            message = cause.replace("{}", plural(pages, "page"), 1)
            if os.environ.get("GITHUB_ACTIONS") == "true":
                # For the run's summary. It reads stderr too, and stdout may be data.
                level = "error" if config.require_dates else "warning"
                text = printable(message).replace("%", "%25")
                print(f"::{level} title=sitemapng::{text}", file=sys.stderr, flush=True)
            if config.require_dates:
                raise SitemapError(f"require_dates is set, and {message}")
            # Not a warning: a strict build must pass.
            problems.info("no-history", message)
