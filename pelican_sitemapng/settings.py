"""The SITEMAPNG setting, and pelican-sitemap's SITEMAP setting, which keeps working."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pelican_sitemapng.callers import command_arguments
from sitemapng import Config, Entry, Settings, SitemapError, hosts
from sitemapng.hosts import Reason, check_value

PageKind = Literal["articles", "pages", "indexes"]
_STARTS_WITH_SLASH = re.compile(r"(^|[|(:]|(?<!\[)\^)\\?/")


class ByKind(Settings, frozen=True, kw_only=True):
    articles: str | float | None = None
    pages: str | float | None = None
    indexes: str | float | None = None


class LegacySettings(Settings, frozen=True, kw_only=True):
    """pelican-sitemap's options. Its default priorities and frequencies are not invented."""

    format: Literal["xml", "txt"] = "xml"
    priorities: ByKind = ByKind()
    changefreqs: ByKind = ByKind()
    exclude: list[str] = []

    def __post_init__(self) -> None:
        for kind in ByKind.__struct_fields__:
            check_value(f"priorities.{kind}", "priority", getattr(self.priorities, kind))
            check_value(f"changefreqs.{kind}", "changefreq", getattr(self.changefreqs, kind))
        for pattern in self.exclude:
            check_value("exclude", "regex", pattern)

    def apply(self, entry: Entry, kind: PageKind, *relative_urls: str) -> None:
        entry.priority = getattr(self.priorities, kind)
        entry.changefreq = getattr(self.changefreqs, kind)
        for pattern in self.exclude:
            # Its README writes patterns with a leading slash, which its code then misses.
            prefixes = ("", "/") if _STARTS_WITH_SLASH.search(pattern) else ("",)
            if any(re.search(pattern, slash + url) for slash in prefixes for url in relative_urls):
                entry.leave_out(Reason.EXCLUDED, f"the SITEMAP pattern {pattern}")


class _Enabled(Settings, frozen=True, kw_only=True):
    enabled: bool = True


def is_enabled(settings: Mapping[str, Any]) -> bool:
    options = settings.get("SITEMAPNG")
    wish = options.get("enabled") if isinstance(options, Mapping) else None
    return (
        options is not False and hosts.read_table({"enabled": wish}, _Enabled, "SITEMAPNG").enabled
    )


def read_options(settings: Mapping[str, Any]) -> tuple[Config, LegacySettings, list[str]]:
    """Both settings, and the keys of SITEMAP that mean nothing to us."""
    unknown: list[str] = []
    known = _known(settings.get("SITEMAP") or {}, LegacySettings, "SITEMAP", unknown)
    legacy = hosts.read_table(known, LegacySettings, "SITEMAP")
    options = settings.get("SITEMAPNG") or {}
    folder = _settings_folder(settings)
    if isinstance(options, Mapping):
        options = {name: value for name, value in options.items() if name != "enabled"}
    try:
        config = hosts.read_options(options, folder)
        if legacy.format == "txt" and not config.writers:
            config = config.replace(writers={"text": {"type": "text"}})
    except SitemapError as error:
        raise SitemapError(f"SITEMAPNG: {error}") from None
    return config, legacy, unknown


def _known(table: object, kind: type[Settings], path: str, unknown: list[str]) -> object:
    """pelican-sitemap passes over keys that it does not know, and its forks have added some."""
    if not isinstance(table, Mapping):
        return table
    unknown += [f"{path}.{key}" for key in table if key not in kind.__struct_fields__]
    return {
        key: _known(value, ByKind, f"{path}.{key}", unknown)
        for key, value in table.items()
        if key in kind.__struct_fields__
    }


def _settings_folder(settings: Mapping[str, Any]) -> Path:
    """Pelican keeps the path of its settings file only among its command's arguments."""
    if hasattr(arguments := command_arguments(), "settings"):
        return Path(vars(arguments)["settings"] or "").parent
    # A script called read_settings(), which leaves the file as the module that holds the values.
    modules = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    found = max(
        (names for names in modules if "SITEURL" in names or "SITEMAPNG" in names),
        key=lambda names: sum(names[name] is settings[name] for name in names.keys() & settings),
        default={},
    )
    return Path(found.get("__file__") or "").parent
