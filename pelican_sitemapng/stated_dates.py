"""The dates that an author stated, as opposed to those that Pelican made up."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from pelican.utils import SafeDatetime, get_date

from sitemapng.hosts import MODIFIED_KEYS


def stated_date(content: Any, name: str) -> object:
    """The `date` or `modified` of an article or a page."""
    if content is None or name not in content.metadata:
        return None
    is_default = _is_default(name, content.metadata[name], content.settings)
    return None if is_default else getattr(content, name, None)


def local_dates(content: Any) -> dict[str, object]:
    """The further keys that can date a page. Pelican leaves them as text, with no time zone."""
    # Pelican has read that one itself, and may have made it up.
    dates: dict[str, object] = {"modified": None}
    for key in content.metadata.keys() & MODIFIED_KEYS:
        with suppress(ValueError, TypeError):
            if (date := datetime.fromisoformat(content.metadata[key])).tzinfo is None:
                dates[key] = date.replace(tzinfo=content.timezone)
    return dates


def _is_default(name: str, value: object, settings: dict[str, Any]) -> bool:
    default = settings.get("DEFAULT_DATE")
    # Pelican parses what authors write into its own class. An mtime is a plain datetime.
    if default == "fs" and not isinstance(value, SafeDatetime):
        return True
    fixed = [dict(settings.get("DEFAULT_METADATA") or {}).get(name)]
    if name == "date" and default != "fs":
        fixed.append(default)
    return any(value == _as_date(each) for each in fixed if each)


def _as_date(setting: Any) -> object:
    if isinstance(setting, str):
        return get_date(setting)
    return datetime(*setting) if isinstance(setting, tuple | list) else setting
