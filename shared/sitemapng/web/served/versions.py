"""When each file last changed, remembered across restarts and shared between workers."""

import logging
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

HISTORY_NAME = "served.sqlite"
_MAX_SITES = 10_000
_TABLE = """
    create table if not exists versions (
        site text, name text, seen real,
        digest text, dated integer, modified integer, changed integer,
        primary key (site, name)
    )
"""
_FORGET_OLDEST_SITES = """
    delete from versions where site in (
        select site from versions group by site order by max(seen) desc limit -1 offset ?
    )
"""

log = logging.getLogger("sitemapng.served")


class Content(Struct, frozen=True):
    """A file's hash, and its newest lastmod as a Unix time."""

    digest: str
    newest: int | None


class Version(Struct, frozen=True):
    """What conditional requests are compared with. Times are Unix times."""

    digest: str
    dated: bool
    modified: int
    # From when on every client has been given these bytes. 0 for the first that were seen.
    changed: int

    def unchanged_since(self, time: float) -> bool:
        # A client may send the time of its own visit, after a page's date but before it was listed.
        return bool(self.dated) and (
            time == self.modified or time >= max(self.modified, self.changed)
        )


def next_version(old: Version | None, content: Content, now: int) -> Version:
    digest, newest = content.digest, content.newest
    if old is None:
        return Version(digest, newest is not None, newest or 0, 0)
    if old.digest == digest:
        return old
    if newest is None:
        modified = old.modified
    elif newest > old.modified:
        modified = newest
    else:
        # Two changes in one second must not share a date.
        modified = max(now, old.modified + 1)
    return Version(digest, newest is not None, modified, now + 1)


class VersionHistory:
    """The last version of each file, in a state folder."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / HISTORY_NAME
        self._warned = False

    def record(
        self, site: str, contents: Mapping[str, Content], known: Mapping[str, Version], now: int
    ) -> dict[str, Version]:
        """The versions of files just built. `known` are those that this worker built last."""
        try:
            return self._record(site, contents, now)
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                self._warned = True
                log.warning(
                    "%s cannot be written (%s), so Last-Modified is the time of the first build "
                    "after each start. Set 'state_dir' to a folder that the server can write.",
                    self._path,
                    error,
                )
        # Any file may have changed up to this very second.
        unknown = Version("", True, now, now)
        return {
            name: next_version(known.get(name, unknown), content, now)
            for name, content in contents.items()
        }

    def _record(self, site: str, contents: Mapping[str, Content], now: int) -> dict[str, Version]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute("begin immediate")
            database.execute(_TABLE)
            rows = database.execute(
                "select name, digest, dated, modified, changed from versions where site = ?", [site]
            )
            old = {name: Version(*fields) for name, *fields in rows}
            new = {name: next_version(old.get(name), own, now) for name, own in contents.items()}
            database.executemany(
                "replace into versions values (?, ?, ?, ?, ?, ?, ?)",
                [(site, name, now, *astuple(version)) for name, version in new.items()],
            )
            if not old:
                database.execute(_FORGET_OLDEST_SITES, [_MAX_SITES])
        return new
