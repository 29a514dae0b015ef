"""The rules for `lastmod`: for each date, and for those of a whole set of files."""

from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from sitemapng.audit.findings import Findings
from sitemapng.audit.listed_urls import SitemapFile
from sitemapng.audit.structure import Structure
from sitemapng.audit.value_rules import are_well_spelt, read_date
from sitemapng.model.dates import Clock, format_time
from sitemapng.sitemaps.nodes import texts_of

_EARLIEST_TRUE_DATE = "1970-01-02"
_FEWEST_DATES_TO_COMPARE = 3
_LENGTH_OF_A_BUILD = timedelta(minutes=1)


def check_dates(elements: list[Element], clock: Clock, structure: Structure) -> list[str]:
    """Return the dates that can be true, as the file spells them."""
    texts, dates = texts_of(elements), []
    # Between these two, no zone can make a date too early or too late.
    early, late = "1970-01-03", format_time(clock.now - timedelta(days=1))
    is_spelt_well = are_well_spelt(texts)
    if not texts or (is_spelt_well and early <= min(texts) and max(texts) < late):
        return texts
    for element, text in zip(elements, texts, strict=True):
        date, fault = (text, None) if is_spelt_well and early <= text < late else read_date(text)
        if date is not None:
            if clock.is_future(date):
                fault = "date-future", "is in the future"
            elif date < _EARLIEST_TRUE_DATE:
                fault = "date-placeholder", "is too early to be a real date"
            else:
                dates.append(text)
        structure.judge(element, fault)
    return dates


class DateSpan:
    """The dates of one set of files. If all are alike, they are probably those of a build."""

    def __init__(self, file: SitemapFile) -> None:
        self._file = file
        self._count = 0
        self._ends: list[str] = []
        self._are_alike = True

    def add(self, texts: list[str]) -> None:
        self._count += len(texts)
        if texts and self._are_alike:
            dates = [*self._ends, *filter(None, (read_date(text)[0] for text in set(texts)))]
            self._ends = [min(dates), max(dates)]
            oldest, newest = (datetime.fromisoformat(date[:19]) for date in self._ends)
            self._are_alike = newest - oldest <= _LENGTH_OF_A_BUILD

    def finish(self, findings: Findings) -> None:
        if self._are_alike and self._count >= _FEWEST_DATES_TO_COMPARE:
            oldest, newest = self._ends
            about = "" if oldest == newest else "within a minute of "
            message = f"all {self._count:,} dates are {about}{newest}"
            findings.add("dates-alike", message, self._file.root, as_note=self._file.ours)
