"""The one options schema, for `mkdocs.yml`, Pelican's settings and `sitemapng.toml`."""

import re
import unicodedata
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from msgspec import Meta
from msgspec.structs import asdict, replace

from sitemapng.model import limits
from sitemapng.model.date_options import DateOptions
from sitemapng.model.dates import time_zone
from sitemapng.model.datetext import DateOrder
from sitemapng.model.languages import clean_language
from sitemapng.model.options import (
    BACKSLASH_ADVICE,
    OptionError,
    Settings,
    check,
    percent,
    read_settings,
)
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl, clean_url
from sitemapng.model.values import clean_section

CONFIG_NAME = "sitemapng.toml"

PatternList = list[str] | str
Instances = dict[str, dict[str, Any]]


class Options(Settings, frozen=True, kw_only=True):
    """sitemapng's options."""

    base_url: Annotated[
        str | None, Meta(description="The site's public URL. Every listed URL starts with it.")
    ] = None
    output: Annotated[
        Path | None, Meta(description="The folder that the sitemap files are written to.")
    ] = None
    exclude: Annotated[
        PatternList, Meta(description="Patterns of URL paths to leave out, as in .gitignore.")
    ] = []
    files: Annotated[
        PatternList, Meta(description="Patterns of other built files to list, such as *.pdf.")
    ] = []
    sections: Annotated[
        dict[str, PatternList],
        Meta(description="Split the sitemap: each section has a name and URL patterns."),
    ] = {}
    gzip: Annotated[bool, Meta(description="Compress the section files.")] = False
    max_urls: Annotated[
        int,
        Meta(
            ge=1, le=limits.MAX_URLS, description="The maximum number of URLs in one sitemap file."
        ),
    ] = limits.MAX_URLS
    include_sitemaps: Annotated[
        list[str] | str, Meta(description="The URLs of other sitemaps to list in the index.")
    ] = []
    url_style: Annotated[
        Literal["files", "clean", "bare"] | None,
        Meta(
            description=(
                "How your host serves a.html: files (/a.html), clean (/a), or bare (/a, and no "
                "trailing slash on folders)."
            )
        ),
    ] = None
    images: Annotated[bool, Meta(description="List the images in each page's content.")] = False
    robots: Annotated[bool, Meta(description="Create robots.txt if the site has none.")] = False
    fetch_history: Annotated[
        bool | Literal["ci"],
        Meta(
            description=(
                "When to fetch the git history of a shallow clone: true, false, or ci (only in CI)."
            )
        ),
    ] = "ci"
    fetch_timeout: Annotated[
        int,
        Meta(ge=1, le=86_400, description="How many seconds fetching the git history may take."),
    ] = 60
    require_dates: Annotated[
        bool,
        Meta(
            description="Fail if a page has no date because the clone is shallow or git is missing."
        ),
    ] = False
    ignore_revs: Annotated[
        Path | None,
        Meta(
            description=(
                "A file that lists commits to ignore when dating pages. Default: "
                ".git-blame-ignore-revs"
            )
        ),
    ] = None
    sources: Annotated[
        dict[str, list[str] | str],
        Meta(
            description=(
                "Further files that date some pages: each URL pattern has a list of files, folders "
                "or globs."
            )
        ),
    ] = {}
    show_dates: Annotated[
        bool | DateOptions,
        Meta(description="Have the theme show each page's date: true, or a table that says how."),
    ] = False
    max_removed: Annotated[
        str | float,
        Meta(
            description=(
                "The largest share of its URLs that a sitemap of 100 URLs or more may lose in one "
                "dump or export."
            )
        ),
    ] = "50%"
    ledger: Annotated[
        Path | None,
        Meta(description="The file that stores each page's hash and dates between builds."),
    ] = None
    publish_ledger: Annotated[
        bool, Meta(description="Keep the ledger on the deployed site instead of in a local file.")
    ] = False
    ledger_url: Annotated[
        str | None,
        Meta(
            description=(
                "The URL of the folder that the published ledger is read from. Default: base_url"
            )
        ),
    ] = None
    report: Annotated[
        Path | None,
        Meta(
            description=(
                "Where to write an HTML report of why each URL is listed or left out. It must be "
                "outside the output folder."
            )
        ),
    ] = None
    default_language: Annotated[
        str | None, Meta(description="The language that the hreflang x-default link points to.")
    ] = None
    sitemap_base_url: Annotated[
        str | None,
        Meta(description="The URL at which the sitemap files are served. Default: base_url"),
    ] = None
    indexnow_key: Annotated[
        str | None, Meta(description="The IndexNow key. The build writes its key file.")
    ] = None
    indexnow_endpoint: Annotated[
        str, Meta(description="Where `sitemapng submit` sends its URLs.")
    ] = "https://api.indexnow.org/indexnow"
    state_dir: Annotated[
        Path | None,
        Meta(
            description="The folder in which run, serve and ui keep their data. Default: .sitemapng"
        ),
    ] = None
    cache_max_age: Annotated[
        int, Meta(ge=0, description="How many seconds a served sitemap is cached.")
    ] = 3600
    allowed_hosts: Annotated[
        list[str], Meta(description="The host names that the server answers for. Default: any")
    ] = []
    providers: Annotated[
        Instances, Meta(description="The sources of URLs, each under a name of your choice.")
    ] = {}
    transforms: Annotated[
        Instances,
        Meta(description="The changes to make to entries, each under a name of your choice."),
    ] = {}
    writers: Annotated[
        Instances,
        Meta(
            description=(
                "The formats to write, each under a name of your choice. Default: one XML sitemap."
            )
        ),
    ] = {}

    def __post_init__(self) -> None:
        check("base_url", BaseUrl, self.base_url)
        check("sitemap_base_url", BaseUrl, self.sitemap_base_url)
        check("ledger_url", BaseUrl, self.ledger_url)
        check("default_language", clean_language, self.default_language)
        check("indexnow_endpoint", clean_url, self.indexnow_endpoint)
        check("max_removed", percent, self.max_removed)
        check("exclude", Patterns, self.exclude)
        check("files", Patterns, self.files)
        for name, patterns in self.sections.items():
            check("sections", clean_section, name)
            check(f"sections.{name}", Patterns, patterns)
        for pattern in self.sources:
            check("sources", Patterns, pattern)
        for url in self.included_sitemaps:
            check("include_sitemaps", BaseUrl(self.base_url or "http://localhost").resolve, url)
        if self.ledger and self.publish_ledger:
            raise OptionError(
                "ledger", "cannot be set together with 'publish_ledger'. Remove one of them."
            )
        if self.indexnow_key is not None and not re.fullmatch(
            r"[A-Za-z0-9-]{8,128}", self.indexnow_key
        ):
            raise OptionError("indexnow_key", "must be 8 to 128 ASCII letters, digits and hyphens")

    @property
    def included_sitemaps(self) -> list[str]:
        given = self.include_sitemaps
        return given.split() if isinstance(given, str) else given


class Config(Options, frozen=True, kw_only=True):
    """Checked options, and the folder that their paths were relative to."""

    folder: Path
    # The options that the user set, even if to their defaults.
    written_names: frozenset[str] = frozenset()
    # The folder that holds the default `state_dir`, if that is not `folder`.
    state_parent: Path | None = None

    def replace(self, **changes: Any) -> "Config":
        """A copy with other values, which are checked as if they stood in the file."""
        options = self.written | changes
        return parse_config(options, options.pop("folder", self.folder))

    def with_checked(self, **changes: Any) -> "Config":
        """A copy with values that are in their final form, such as absolute paths."""
        return replace(self, **changes, written_names=self.written_names.union(changes))

    @property
    def written(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name in self.written_names}

    @property
    def has_ledger(self) -> bool:
        return self.ledger is not None or self.publish_ledger

    @property
    def shown(self) -> DateOptions | None:
        """`show_dates` as a table, or None if it is off."""
        return DateOptions() if self.show_dates is True else self.show_dates or None

    @property
    def x_default(self) -> str | None:
        return self.default_language and clean_language(self.default_language)

    @property
    def state_path(self) -> Path:
        return self.state_dir or (self.state_parent or self.folder) / ".sitemapng"


class ProviderOptions(Settings, frozen=True, kw_only=True):
    """What every provider takes beside its own options."""

    section: Annotated[
        str | None, Meta(description="The section for entries that do not have one.")
    ] = None
    date_order: Annotated[
        DateOrder | None,
        Meta(description="How to read a date such as 01/02/03: day, month or year first."),
    ] = None
    timezone: Annotated[
        str | None,
        Meta(description="The time zone for times that have none, such as Europe/Berlin."),
    ] = None
    isolated: Annotated[
        bool,
        Meta(
            description=(
                "When serving, run this provider only for requests for its own section or the "
                "index."
            )
        ),
    ] = False

    def __post_init__(self) -> None:
        check("section", clean_section, self.section)
        check("timezone", time_zone, self.timezone)
        if self.isolated and self.section is None:
            raise OptionError("isolated", "works only if the provider also sets 'section'")


class WriterOptions(Settings, frozen=True, kw_only=True):
    """What every writer takes beside its own options."""

    sections: Annotated[
        list[str] | None, Meta(description="The sections to write. Default: all.")
    ] = None
    base_url: Annotated[
        str | None, Meta(description="Write only the URLs below this one, as a separate site.")
    ] = None
    output: Annotated[Path | None, Meta(description="The folder for this writer's files.")] = None

    def __post_init__(self) -> None:
        check("base_url", BaseUrl, self.base_url)
        for name in self.sections or ():
            check("sections", clean_section, name)


def parse_config(options: object, folder: str | Path = ".") -> Config:
    """Check a table of options. Paths in it are relative to `folder`."""
    folder = Path(folder).absolute()
    values = asdict(read_settings(options, Options, folder))
    given = cast(dict[str, object], options)
    written = frozenset(name for name, value in given.items() if value is not None)
    return Config(**values, folder=folder, written_names=written)


def unused_name(name: str, taken: Container[str]) -> str:
    """An instance name that is not taken yet."""
    free, number = name, 1
    while free in taken:
        free = f"{name} ({(number := number + 1)})"
    return free


def load_config(path: str | Path = CONFIG_NAME) -> Config:
    """Read a TOML file of options."""
    try:
        return parse_config(parse_toml(Path(path).read_bytes()), Path(path).parent)
    except OSError as error:
        raise SitemapError(f"{path}: {error.strerror}") from None
    except SitemapError as error:
        raise SitemapError(f"{path}: {error}") from None


def parse_toml(content: bytes) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text := content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SitemapError("it is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        advice = _toml_advice(text, str(error))
        raise SitemapError(f"it is not valid TOML: {error}.{advice}") from None


def _toml_advice(text: str, message: str) -> str:
    """The causes that are hard to see. The line itself is not shown: it can hold a password."""
    if "hex value" in message or "Unescaped" in message:
        return f" {BACKSLASH_ADVICE}"
    if place := re.search(r"line (\d+), column (\d+)", message):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f" The character there is a {unicodedata.name(found, 'control code').lower()}."
        if found.isalpha() and message.startswith("Invalid value"):
            return " Put text in quotes, and write true and false in lower case."
    return ""
