"""Change URLs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from sitemapng.contracts import Context
from sitemapng.dates.entry_notes import DateNotes
from sitemapng.model.entry import Entry
from sitemapng.model.options import Settings, check


class RewriteTransform(Settings, frozen=True, kw_only=True):
    """Rewrite the URLs of pages, and of their alternates, images and videos."""

    reads_content: ClassVar[bool] = False

    pattern: Annotated[
        str, Meta(description="A regular expression to search for in the whole URL.")
    ]
    replacement: Annotated[
        str, Meta(description="The text that replaces the first match. \\1 is the first group.")
    ]

    def __post_init__(self) -> None:
        check("pattern", re.compile, self.pattern)
        check("replacement", self._try_replacement, self.replacement)

    def _try_replacement(self, replacement: str) -> None:
        if re.compile(self.pattern).groups and re.search(r"\$(\d|\{)", replacement):
            raise ValueError("write a group as \\1, not as $1")
        try:
            re.sub(self.pattern, replacement, "")
        except IndexError as error:
            raise ValueError(error) from None

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterator[Entry]:
        rewrite = partial(re.compile(self.pattern).sub, self.replacement, count=1)
        for entry in entries:
            entry.url = rewrite(entry.url)
            if entry.alternates:
                entry.alternates = {code: rewrite(url) for code, url in entry.alternates.items()}
            if (notes := DateNotes.of(entry)).shows:
                notes.shows = tuple(map(rewrite, notes.shows))
            entry.images = tuple(map(rewrite, entry.images))
            entry.videos = tuple(
                replace(
                    video,
                    thumbnail_url=rewrite(video.thumbnail_url),
                    content_url=video.content_url and rewrite(video.content_url),
                    player_url=video.player_url and rewrite(video.player_url),
                )
                for video in entry.videos
            )
            yield entry
