"""`lastmod` on articles and pages. Few themes use it, so the dates are found on its first use."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pelican.contents import Content
from pelican.utils import SafeDatetime

# What finds the dates of a site's files, by the id of that site's settings.
_finders: dict[int, Callable[[], Mapping[str, str]]] = {}


class _Lastmod(SafeDatetime):  # type: ignore[misc]
    """A datetime like Pelican's own, which prints as the sitemap spells it."""

    text = ""

    def __str__(self) -> str:
        return self.text or self.isoformat()


def offer_lastmods(settings: Mapping[str, Any], find: Callable[[], Mapping[str, str]]) -> None:
    _finders[id(settings)] = cache(find)
    # It is no attribute of each object, so Pelican's cache does not keep it.
    Content.lastmod = property(_get, _set)


def withdraw_lastmods() -> None:
    _finders.clear()


def _get(content: Any) -> object:
    find = _finders.get(id(content.settings))
    if text := find and find().get(content.save_as.replace(os.sep, "/")):
        # In the zone of `date`. A day is the same day there.
        lastmod, zone = _Lastmod.fromisoformat(text), content.timezone
        lastmod = lastmod.astimezone(zone) if lastmod.tzinfo else lastmod.replace(tzinfo=zone)
        lastmod.text = text
        return lastmod
    try:
        return vars(content)["lastmod"]
    except KeyError:
        raise AttributeError("lastmod") from None


def _set(content: Any, value: object) -> None:
    vars(content)["lastmod"] = value
