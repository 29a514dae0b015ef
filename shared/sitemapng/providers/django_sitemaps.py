"""The rows of `django.contrib.sitemaps` classes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from django.conf import settings
from django.conf.urls.i18n import is_language_prefix_patterns_used
from django.urls import get_script_prefix, set_script_prefix
from django.utils import timezone, translation

from sitemapng.model.urls import BaseUrl


def sitemap_rows(sitemaps: Mapping[Any, Any], base: BaseUrl) -> Iterator[dict[str, Any]]:
    """`sitemaps` has a class or an instance for each section."""
    # With this for a site and no scheme, each location is a path after `://`.
    site = SimpleNamespace(domain="", name=base.host)
    for section, given in sitemaps.items():
        sitemap = given() if callable(given) else given
        with _as_in_a_request(base):
            pages = sitemap.paginator.page_range
        for page in pages:
            with _as_in_a_request(base):
                urls = sitemap.get_urls(page=page, site=site)
            for url in urls:
                yield _row(url) | {"section": section, "lang": _language(sitemap, url)}


@contextmanager
def _as_in_a_request(base: BaseUrl) -> Iterator[None]:
    """`reverse` takes its prefix and its language from the request, and a build has none."""
    before, language = get_script_prefix(), settings.LANGUAGE_CODE
    urlconf = getattr(settings, "ROOT_URLCONF", None)
    if urlconf and all(is_language_prefix_patterns_used(urlconf)):
        # The pages of `en-us` are below `/en/`, if LANGUAGES has only that.
        with suppress(LookupError):
            language = translation.get_supported_language_variant(language)
    set_script_prefix(settings.FORCE_SCRIPT_NAME or f"/{base.path}")
    try:
        with translation.override(language):
            yield
    finally:
        set_script_prefix(before)


def _row(url: dict[str, Any]) -> dict[str, Any]:
    lastmod = url.get("lastmod")
    if isinstance(lastmod, datetime) and timezone.is_naive(lastmod):
        lastmod = timezone.make_aware(lastmod, timezone.get_default_timezone())
    links = url.get("alternates", ())
    return {
        "url": _address(url),
        "lastmod": lastmod,
        "changefreq": url.get("changefreq"),
        "priority": url.get("priority"),
        "alternates": {link["lang_code"]: _address(link) for link in links} or None,
    }


def _address(url: dict[str, Any]) -> str:
    """A path, unless the class names a domain of its own."""
    location: str = url["location"]
    rest = location.partition("://")[2]
    return rest if rest.startswith(("/", "http://", "https://")) else location


def _language(sitemap: Any, url: dict[str, Any]) -> str | None:
    return url["item"][1] if sitemap.i18n and "item" in url else None
