"""Sitemap files by ranges of ids: deleting or adding an item moves no other."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

from msgspec import Struct

from sitemapng.markup.sitemap_xml import Elements, urlset
from sitemapng.model import limits
from sitemapng.model.batch import Batch
from sitemapng.model.dates import AmbiguousDateError, Clock, parse_date
from sitemapng.model.languages import clean_language, hreflang_set
from sitemapng.model.urls import clean_url
from sitemapng.model.values import clean_changefreq, clean_priority
from sitemapng.storage.fileset import FileSet, check_file_name
from sitemapng.storage.view import newest_date

# Both leave a reserve below the protocol's limits.
_BUCKET_SHARE = 0.9
FULL_BYTES = limits.MAX_BYTES - (5 << 20)


class BucketFile(Struct):
    """One finished file of a bucket."""

    bucket: int
    file: str
    items: int = 0
    urls: int = 0
    lastmod: str | None = None


class BucketWriter:
    """Streams items, in ascending id order, into `{prefix}-{bucket}.xml` files of a file set."""

    def __init__(
        self,
        files: FileSet,
        prefix: str,
        *,
        languages: int = 1,
        gzip: bool = False,
        default_language: str | None = None,
        stylesheets: Sequence[str] = (),
        max_urls: int = limits.MAX_URLS,
        bucket_size: int | None = None,
        max_bytes: int | None = None,
    ) -> None:
        self._max_urls = _within("max_urls", max_urls, limits.MAX_URLS)
        self._max_bytes = FULL_BYTES
        if max_bytes is not None:
            self._max_bytes = _within("max_bytes", max_bytes, FULL_BYTES)
        self.bucket_size = self.bucket_size_for(languages, max_urls)
        if bucket_size is not None:
            self.bucket_size = _within("bucket_size", bucket_size, sys.maxsize)
        self._files = files
        self._prefix = check_file_name(prefix)
        self._suffix = ".xml.gz" if gzip else ".xml"
        self._default_language = default_language and clean_language(default_language)
        self._stylesheets = stylesheets
        self._clock = Clock()
        self._finished: list[BucketFile] = []
        self._open: BucketFile | None = None
        self._body = Elements()
        self._overflows = 0
        self._last_id = 0

    @staticmethod
    def bucket_size_for(languages: int, max_urls: int = limits.MAX_URLS) -> int:
        """Ids in a bucket. An item gives one URL for each language, and they stay together."""
        return max(1, int(max_urls * _BUCKET_SHARE) // _within("languages", languages, max_urls))

    @staticmethod
    def stale_pattern(prefix: str) -> re.Pattern[str]:
        """Matches the numbered files of `prefix`, and none of a longer prefix of words."""
        return re.compile(rf"\A{re.escape(prefix)}-\d+(-\d+)?\.xml(\.gz)?\Z")

    def add(
        self,
        id: int,
        urls_by_locale: Mapping[str, str] | str,
        lastmod: object = None,
        changefreq: str | None = None,
        priority: float | None = None,
    ) -> None:
        """Add an item: its absolute URL in each language, or its only one."""
        if isinstance(urls_by_locale, str):
            urls = {"x-default": clean_url(urls_by_locale)}
        else:
            urls = {clean_language(code): clean_url(url) for code, url in urls_by_locale.items()}
        try:
            date = None if lastmod is None else parse_date(lastmod)
        except AmbiguousDateError as error:
            raise ValueError(str(error)) from None
        values = {
            "id": id,
            "lastmod": None if date and self._clock.is_future(date) else date,
            "changefreq": None if changefreq is None else clean_changefreq(changefreq),
            "priority": None if priority is None else clean_priority(priority),
            "alternates": hreflang_set(urls, self._default_language),
        }
        own = sorted(set(urls.values()))
        shared = {name: [value] * len(own) for name, value in values.items() if value is not None}
        self.add_batch(Batch({"url": own, **shared}))

    def add_batch(self, entries: Batch) -> None:
        """Add whole items, as entries that have been through the pipeline, in the order of ids."""
        if not entries:
            raise ValueError("an item needs a URL")
        ids = entries["id"]
        if ids[0] <= self._last_id:
            raise ValueError(
                f"ids must be in ascending order, from 1 up, but {ids[0]} came after "
                f"{self._last_id}"
            )
        bucket, last_bucket = ((id - 1) // self.bucket_size for id in (ids[0], ids[-1]))
        is_one_item = ids[0] == ids[-1]
        if bucket == last_bucket:
            body = Elements.of(entries)
            if is_one_item and (len(entries) > self._max_urls or len(body.xml) > FULL_BYTES):
                raise ValueError(
                    f"the {len(entries):,} URLs with the id {ids[0]} do not fit in one file"
                )
            if self._open is None or self._open.bucket != bucket:
                self._start_file(bucket, 0)
            fits = self._has_room(len(entries), len(body.xml))
            if is_one_item and not fits and self._body.xml:
                self._start_file(bucket, self._overflows + 1)
            if fits or is_one_item:
                self._append(entries, ids, body)
                return
        # The items do not go into one file, so try each half.
        middle = bisect_left(ids, ids[len(ids) // 2]) or bisect_right(ids, ids[0])
        self.add_batch(entries.take(range(middle)))
        self.add_batch(entries.take(range(middle, len(ids))))

    def finish(self) -> list[BucketFile]:
        """Write the open file, and return all files in order."""
        self._close_file()
        return list(self._finished)

    def discard(self) -> None:
        """Take back all that was added."""
        for file in self._finished:
            self._files.release(file.file)
        self._finished, self._open, self._body, self._last_id = [], None, Elements(), 0

    def _has_room(self, urls: int, size: int) -> bool:
        assert self._open is not None
        return (
            self._open.urls + urls <= self._max_urls
            and len(self._body.xml) + size <= self._max_bytes
        )

    def _append(self, entries: Batch, ids: Sequence[int], body: Elements) -> None:
        file = self._open
        assert file is not None
        file.items += len(set(ids))
        file.urls += len(entries)
        file.lastmod = max(file.lastmod or "", newest_date(entries) or "") or None
        self._body.extend(body)
        self._last_id = ids[-1]

    def _start_file(self, bucket: int, overflows: int) -> None:
        self._close_file()
        self._overflows = overflows
        overflow = f"-{overflows}" if overflows else ""
        self._open = BucketFile(bucket, f"{self._prefix}-{bucket}{overflow}{self._suffix}")

    def _close_file(self) -> None:
        if self._open is not None:
            name = self._open.file
            self._files.write(name, urlset(name, self._body, self._stylesheets))
            self._finished.append(self._open)
            self._open, self._body = None, Elements()


def _within(name: str, value: int, highest: int) -> int:
    if not 1 <= value <= highest:
        raise ValueError(f"{name} must be from 1 to {highest:,}, not {value}")
    return value
