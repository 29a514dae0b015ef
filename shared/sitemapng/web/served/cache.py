"""Decide when to build: once for each `cache_max_age`, however many ask."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from http import HTTPStatus

from msgspec import Struct

from sitemapng.model.problems import SitemapError
from sitemapng.web.served.addresses import Address
from sitemapng.web.served.answers import File, Refusal
from sitemapng.web.served.build_lock import BuildLock, Busy
from sitemapng.web.served.builder import Builder
from sitemapng.web.served.names import providers_for

RETRY_SECONDS = 30
# Sitemaps for hosts that the config does not name.
MAX_UNNAMED_SITES = 100

log = logging.getLogger("sitemapng.served")


class _Failed(Exception):
    """A build failed, and that is in the log."""


class _Built(Struct, frozen=True):
    files: dict[str, File]
    # When each provider last ran.
    ran: dict[str, float]


class SiteCache:
    """The last good files of one address."""

    def __init__(
        self,
        builder: Builder,
        lock_of: Callable[[str], BuildLock],
        max_age: int,
        clock: Callable[[], float],
    ) -> None:
        self.last_asked = clock()
        self._builder = builder
        self._max_age = max_age
        self._clock = clock
        self._lock_of = lock_of
        self._built = _Built({}, {})
        self._recorded: dict[str, float] = {}
        # By the providers that a file needs, so that one broken provider holds no other back.
        self._retry_at: dict[frozenset[str], float] = {}

    def file(self, name: str) -> File:
        self.last_asked = asked = self._clock()
        needed = providers_for(name, self._builder.sources)
        if not needed:
            raise Refusal(HTTPStatus.NOT_FOUND)
        files = None
        if self._due(needed, asked):
            with suppress(Busy, _Failed):
                # All clients get these files, so no provider may see this one's user or language.
                files = Context().run(self._refresh, needed, asked)
        if self._max_age and self._has_run(needed):
            files = self._built.files
        if files is None:
            raise _unavailable()
        if name not in files:
            raise Refusal(HTTPStatus.NOT_FOUND)
        return files[name]

    def _has_run(self, providers: frozenset[str]) -> bool:
        return providers <= self._built.ran.keys()

    def _due(self, needed: frozenset[str], now: float) -> frozenset[str]:
        """Those of the providers that must run now."""
        if self._max_age and now < self._retry_at.get(needed, 0):
            return frozenset()
        return frozenset(name for name in needed if self._is_old(self._built.ran.get(name), now))

    def _is_old(self, time: float | None, now: float) -> bool:
        return time is None or not self._max_age or now - time >= self._max_age

    def _refresh(self, needed: frozenset[str], asked: float) -> dict[str, File] | None:
        builder = self._builder
        # Only a first build is waited for, or made-up names could hold every thread.
        wait = not (self._max_age and self._has_run(needed))
        for source in builder.sources if builder.records else ():
            if source.name in self._due(needed, asked):
                with self._lock_of(f"The {source.label}").held(wait=wait), self._noting(needed):
                    is_due = source.name in self._due(needed, asked)
                    if is_due and self._is_old(self._recorded.get(source.name), asked):
                        builder.record(source)
                        self._recorded[source.name] = self._clock()
        with self._lock_of("A build").held(wait=wait), self._noting(needed):
            if not (due := self._due(needed, asked)):
                return None
            files = builder.build(self._built.files)
            if self._max_age:
                # Counted from the end, or a slow build would be stale at once.
                self._built = _Built(files, self._built.ran | dict.fromkeys(due, self._clock()))
            return files

    @contextmanager
    def _noting(self, needed: frozenset[str]) -> Iterator[None]:
        """Log a failure, and delay the next try before another request takes the lock."""
        try:
            yield
        except Exception as error:
            self._retry_at[needed] = self._clock() + min(RETRY_SECONDS, self._max_age)
            message = "The sitemap of %s cannot be built: %s"
            unforeseen = not isinstance(error, SitemapError)
            log.error(message, self._builder.address.files_url, error, exc_info=unforeseen)
            raise _Failed from None


class SiteCaches:
    """A cache for each address. Made-up host names can fill it, but evict no site in use."""

    def __init__(
        self, builder_for: Callable[[Address], Builder], max_age: int, clock: Callable[[], float]
    ) -> None:
        self._builder_for = builder_for
        self._max_age = max_age
        self._clock = clock
        self._lock = threading.Lock()
        self._named: dict[tuple[str, str], SiteCache] = {}
        self._unnamed: dict[tuple[str, str], SiteCache] = {}
        self._quiet_until = 0.0
        # For all addresses, since they share their providers.
        self._build_locks: dict[str, BuildLock] = {}

    def of(self, address: Address) -> SiteCache:
        caches = self._named if address.configured else self._unnamed
        key = (address.base_url, address.files_url)
        with self._lock:
            if key not in caches:
                if not address.configured and len(caches) >= MAX_UNNAMED_SITES:
                    self._make_room()
                caches[key] = SiteCache(
                    self._builder_for(address), self._build_lock, self._max_age, self._clock
                )
            return caches[key]

    def _build_lock(self, what: str) -> BuildLock:
        return self._build_locks.setdefault(what, BuildLock(what))

    def _make_room(self) -> None:
        caches, now = self._unnamed, self._clock()
        idlest = min(caches, key=lambda key: caches[key].last_asked)
        if now - caches[idlest].last_asked >= self._max_age:
            del caches[idlest]
            return
        if now >= self._quiet_until:
            self._quiet_until = now + self._max_age
            log.warning(
                "Sitemaps are already cached for %d hosts, so requests for other hosts get a 503. "
                "Set 'base_url', or name each host in 'allowed_hosts'.",
                MAX_UNNAMED_SITES,
            )
        raise _unavailable()


def _unavailable() -> Refusal:
    return Refusal(HTTPStatus.SERVICE_UNAVAILABLE, {"Retry-After": str(RETRY_SECONDS)})
