"""Served sitemaps and the admin page. Both need the extra `web`."""

from typing import TYPE_CHECKING

from sitemapng.model.problems import MissingExtraError

if TYPE_CHECKING:
    from sitemapng.web.served.app import Sitemaps

__all__ = ["Sitemaps"]


def __getattr__(name: str) -> "type[Sitemaps]":
    if name != "Sitemaps":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from sitemapng.web.served.app import Sitemaps
    except ModuleNotFoundError as error:
        raise MissingExtraError("serving sitemaps", "web") from error
    return Sitemaps
