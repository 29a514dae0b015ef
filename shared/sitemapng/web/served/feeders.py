"""Which providers can feed a section.

A provider's `section` proves nothing: its rows can name another, a transform can move them,
and it can share a URL with another provider or mark that URL private. So builds are watched.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sitemapng.config import ProviderOptions
from sitemapng.contracts import Context, Provider
from sitemapng.model.entry import Entry
from sitemapng.model.urls import identity
from sitemapng.model.values import clean_section
from sitemapng.registry import Instance
from sitemapng.web.served.names import possible_sections

# These say that a provider has no such page, not that the page is private.
_HARMLESS = (None, "missing", "draft", "copy", "invalid")


class Survey:
    """The last transform of a build. It finds the providers that reach beyond their section."""

    def __init__(self, sections: Mapping[str, str]) -> None:
        self._sections = sections
        self.strays: set[str] = set()

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterator[Entry]:
        # Hashes save memory, and a collision only makes a provider run more often.
        givers: dict[int, str] = {}
        for entry in entries:
            provider = sys.intern(entry.provider or "")
            first = givers.setdefault(hash(identity(entry.url)), provider)
            if first != provider:
                self.strays.update((first, provider))
            moved = entry.reason is None and entry.group != self._sections.get(provider)
            if moved or not entry.enabled or entry.reason not in _HARMLESS:
                self.strays.add(provider)
            yield entry


class Feeders:
    """What all builds so far have shown. A provider that strayed once runs for every file."""

    def __init__(self, providers: Sequence[Instance[Provider, ProviderOptions]]) -> None:
        self.all = frozenset(provider.name for provider in providers)
        # The providers that keep to one section.
        self._confined = {
            provider.name: clean_section(provider.common.section)
            for provider in providers
            if provider.common.section
        }
        self._sections: set[str] = set()
        self.can_narrow = len(self.all) > 1 and bool(self._confined)

    def of(self, name: str) -> frozenset[str]:
        """The providers for a file. The index, and a name of no known section, need all."""
        if not (sections := possible_sections(name) & self._sections):
            return self.all
        return self.all - {other for other, own in self._confined.items() if own not in sections}

    def survey(self) -> Survey:
        return Survey(self._confined)

    def learn(self, survey: Survey, sections: Iterable[str]) -> None:
        # Replaced whole, since requests read these during a build.
        self._confined = {
            name: section for name, section in self._confined.items() if name not in survey.strays
        }
        self._sections = {*sections, *self._confined.values()}
