"""The three kinds of plugin, and what the pipeline hands to each."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

from msgspec import Struct
from msgspec.structs import astuple

from sitemapng.config import Config, ProviderOptions
from sitemapng.model.batch import Batch, Columns
from sitemapng.model.dates import Clock
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems
from sitemapng.model.urls import BaseUrl
from sitemapng.sites import Sites, Target
from sitemapng.storage.fileset import FileSet
from sitemapng.storage.run import Run
from sitemapng.storage.view import EntryView

Row = Entry | Mapping[str, Any] | str
# Called with a stage's name and the number of entries done.
Progress = Callable[[str, int], None]
Batches = Iterable[Batch]
_Plugin = TypeVar("_Plugin", covariant=True)
_Common = TypeVar("_Common", covariant=True)


class Table(Struct, frozen=True):
    """Rows that a provider gives as columns, which spares the pipeline from making them."""

    batches: Iterable[Columns]
    # Whether they are clean entries already.
    is_clean: bool = False
    # About how many rows there are, if a forked worker may read them in place of this process.
    forkable_rows: int = 0


class Context(Struct, frozen=True, kw_only=True):
    """What a provider or a transform can know about the run."""

    name: str
    base: BaseUrl
    config: Config
    clock: Clock
    problems: Problems
    # For a slow provider to say how many pages it has done.
    progress: Callable[[int], None]
    sites: Sites
    # Whether anything in the run can use a page's hash or images, which cost a full parse.
    needs_content: bool
    # The generator's project whose options `config` holds.
    project: "Project | None" = None


class Listing(Struct, frozen=True, kw_only=True):
    """The entries for one writer, and the site that they belong to."""

    run: Run
    sections: Sequence[str]
    base: BaseUrl
    # Where the writer's own files will be served.
    files_base: BaseUrl
    config: Config
    clock: Clock
    problems: Problems
    # The pages that the site's theme must find in sitemap.xml, and nothing else with them.
    theme_pages: Sequence[Entry] = ()

    def entries(self, section: str | None = None) -> EntryView:
        """The listed entries, in a stable order. They can be read more than once."""
        return self.run.entries(self.sections if section is None else [section])


@runtime_checkable
class Provider(Protocol):
    """A source of entries."""

    def entries(self, context: Context) -> Iterable[Row] | Table:
        """Yield entries, dicts of their fields, or URLs. Raise to fail the run."""


@runtime_checkable
class Transform(Protocol):
    """A change to the entries of every provider."""

    def apply(self, entries: Iterator[Entry], context: Context) -> Iterable[Entry]:
        """Yield the entries, changed or not. To leave one out, set `enabled` to False."""


@runtime_checkable
class Writer(Protocol):
    """An output format."""

    def write(self, listing: Listing, files: FileSet) -> str | None:
        """Write files. Return the name of the one that robots.txt should announce, if any."""


# A plugin declares what else it can do by having the members of one of the next protocols. A
# transform or a writer can also set `reads_content = False` if it uses no hash or images of a page.
# A transform that sets `is_harmless = True` runs in a development server's builds too.


@runtime_checkable
class BatchTransform(Protocol):
    """A transform that works on columns, and leaves clean entries clean."""

    def apply_to_batches(self, batches: Batches, context: Context) -> Iterator[Batch]: ...


@runtime_checkable
class FolderReader(Protocol):
    """A provider that lists a folder, all of whose files are published."""

    @property
    def scanned_folder(self) -> Path: ...


def scanned_folders(providers: Iterable["Instance[Any, Any]"]) -> list[Path]:
    readers = (each.plugin for each in providers if isinstance(each.plugin, FolderReader))
    return [reader.scanned_folder.resolve() for reader in readers]


class Project(Protocol):
    """The project of a generator that cannot load a plugin, and so has built its site already."""

    @property
    def path(self) -> Path:
        """Its config file."""

    @property
    def docs(self) -> Path:
        """The folder of its sources."""

    def merged_with(self, config: Config, provider: str) -> Config:
        """Its own options, under those of the config whose `provider` has found it."""

    def target(self, merged: Config) -> Target: ...

    def without_address(self, config: Config, problems: Problems) -> Config:
        """Report that it has none, and return options that are enough to date its pages."""

    def show_dates(self, merged: Config, run: Run, problems: Problems) -> list[str]:
        """Put their dates into its built pages, and return the files that have changed."""


@runtime_checkable
class ProjectFinder(Protocol):
    """A provider whose source may have been built by a project that has options of its own."""

    def find_project(self) -> Project | None: ...


class Instance(Struct, Generic[_Plugin, _Common], frozen=True):
    """A configured plugin, with the options that the pipeline itself reads."""

    name: str
    plugin: _Plugin
    common: _Common
    # How messages name it.
    label: str
    type: str | None = None

    def files(self, folder: Path) -> set[Path]:
        """The files that its options name. `folder` is the config's."""
        values = astuple(self.plugin) if isinstance(self.plugin, Struct) else ()
        named = (folder / os.path.expanduser(v) for v in values if isinstance(v, str | Path))
        return {path.resolve() for path in named if os.path.isfile(path)}


ProviderInstance = Instance[Provider, ProviderOptions]


def provider_instance(name: str, provider: Provider, label: str | None = None) -> ProviderInstance:
    """A provider that no config describes."""
    return Instance(name, provider, ProviderOptions(), label or f"provider '{name}'")
