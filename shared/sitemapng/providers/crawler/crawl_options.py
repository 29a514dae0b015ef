"""The crawler's options, apart from the code that needs the `http` extra."""

from typing import Annotated, Literal

from msgspec import Meta

from sitemapng.config import PatternList
from sitemapng.model.options import Settings, check
from sitemapng.model.patterns import Patterns
from sitemapng.model.urls import BaseUrl
from sitemapng.net.login import split_login
from sitemapng.net.policy import RETRIES, TIMEOUT_SECONDS, Retries

_LONGEST_PAUSE_SECONDS = 600


class CrawlOptions(Settings, frozen=True, kw_only=True):
    """Where a crawl goes, how fast, and how far."""

    url: Annotated[str, Meta(description="The page to start at.")]
    seeds: Annotated[
        list[str], Meta(description="More pages to start at, relative to the first.")
    ] = []
    scope: Annotated[
        str | None,
        Meta(description="Crawl only the URLs below this one. Default: the start page's folder."),
    ] = None
    root: Annotated[
        str | None,
        Meta(
            description="When crawling a preview server, its URL that corresponds to the base URL."
        ),
    ] = None
    skip: Annotated[PatternList, Meta(description="Patterns of URL paths not to request.")] = []
    obey_robots: Annotated[bool, Meta(description="Obey the server's robots.txt.")] = True
    dates: Annotated[
        Literal["stated", "header"],
        Meta(
            description=(
                "Choose header to use the Last-Modified header for pages that have no date of "
                "their own."
            )
        ),
    ] = "stated"
    concurrency: Annotated[
        int, Meta(ge=1, le=256, description="How many requests to make at a time.")
    ] = 4
    delay: Annotated[
        float,
        Meta(
            ge=0,
            le=3600,
            description="How many seconds to wait between the starts of two requests.",
        ),
    ] = 0.1
    timeout: Annotated[
        float, Meta(gt=0, le=3600, description="How many seconds one request may take.")
    ] = TIMEOUT_SECONDS
    retries: Annotated[
        int, Meta(ge=0, le=10, description="How many times to retry a failed request.")
    ] = RETRIES.count
    max_pages: Annotated[int, Meta(ge=1, description="The maximum number of URLs to request.")] = (
        100_000
    )
    max_depth: Annotated[
        int,
        Meta(
            ge=0,
            description="The maximum number of links to follow from the start page to any page.",
        ),
    ] = 1000
    max_bytes: Annotated[int, Meta(ge=1, description="The maximum size of a page, in bytes.")] = (
        20_000_000
    )
    max_seconds: Annotated[
        float, Meta(gt=0, description="The maximum duration of the crawl, in seconds.")
    ] = 6 * 3600
    incomplete: Annotated[
        Literal["fail", "warn"],
        Meta(
            description=(
                "Whether to fail or only warn when a limit is reached or a page keeps failing."
            )
        ),
    ] = "fail"

    def __post_init__(self) -> None:
        check("url", split_login, self.url)
        check("scope", BaseUrl, self.scope)
        check("root", BaseUrl, self.root)
        check("skip", Patterns, self.skip)

    @property
    def retry_policy(self) -> Retries:
        return Retries(self.retries, longest_pause=_LONGEST_PAUSE_SECONDS)
