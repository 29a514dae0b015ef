"""For a site generator's plugin: check its options, describe its build, and publish."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeVar

from sitemapng.config import Config, parse_config
from sitemapng.hosts.build import Build
from sitemapng.hosts.host import Host
from sitemapng.model.options import Settings, check, read_settings
from sitemapng.model.reasons import Reason
from sitemapng.model.values import clean_changefreq, clean_priority
from sitemapng.pages.metadata import MODIFIED_KEYS
from sitemapng.plugins import check_instances
from sitemapng.providers.built_folder import BuiltFolder
from sitemapng.shown_dates.site import ShownDates
from sitemapng.sites import check_sources

__all__ = [
    "MODIFIED_KEYS",
    "Build",
    "BuiltFolder",
    "Host",
    "Reason",
    "ShownDates",
    "check_sources",
    "check_value",
    "read_options",
    "read_table",
]

_Table = TypeVar("_Table", bound=Settings)
_READERS: dict[str, Callable[..., object]] = {
    "priority": clean_priority,
    "changefreq": clean_changefreq,
    "regex": re.compile,
}


def read_options(options: object, folder: str | Path) -> Config:
    """Check the user's options, and those of each provider, transform and writer in them."""
    config = parse_config(options, folder)
    check_instances(config)
    return config


def read_table(table: object, kind: type[_Table], name: str) -> _Table:
    """Check a setting of the plugin's own, with the same messages as for the options."""
    return read_settings(table, kind, Path(), name)


def check_value(
    option: str, kind: Literal["priority", "changefreq", "regex"], value: object
) -> None:
    """For the `__post_init__` of such a setting."""
    check(option, _READERS[kind], value)
