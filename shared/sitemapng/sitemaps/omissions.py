"""The comment by which our sitemap.xml stands in for a generator's.

Without it, the next scan could not tell a page that the generator kept out from one that is new.
It names no page, since the sitemap is public.
"""

import re
from enum import Enum
from pathlib import Path

_NOTE = re.compile(rb"<!-- sitemapng omits: ([\w ]*) -->")


class Omissions(Enum):
    """Which of the pages that a sitemap lacks were kept out on purpose."""

    ALL = "all others"
    NONE = "none"
    # All of them if the sitemap that ours replaced was a generator's, which a scan can tell.
    UNKNOWN = "unknown"

    @classmethod
    def noted_in(cls, sitemap: Path) -> "Omissions | None":
        if not (match := _NOTE.search(sitemap.read_bytes())):
            return None
        # Release 0.2.0 wrote a hash for each page that the replaced sitemap lacked.
        return next((each for each in cls if each.value == match[1].decode()), cls.UNKNOWN)

    @property
    def note(self) -> bytes:
        return f"<!-- sitemapng omits: {self.value} -->\n".encode()
