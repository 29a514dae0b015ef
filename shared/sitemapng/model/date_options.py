"""The table that `show_dates` can be. Its names are those of git-revision-date-localized."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from sitemapng.model.dates import time_zone
from sitemapng.model.options import Settings, check


class DateOptions(Settings, frozen=True, kw_only=True):
    """How the pages show their dates."""

    needless: ClassVar[dict[str, str]] = {
        "enabled": "Remove it. To show no dates, set show_dates to false.",
        "fallback_to_build_date": "Remove it. A page without history shows no date, and builds.",
        "strict": "Remove it. To fail if history is missing, set the option require_dates.",
        "enable_git_follow": "Remove it. Renames are always followed.",
        "enable_parallel_processing": "Remove it. One call to git serves all pages.",
        "ignored_commits_file": "Name that file in the option ignore_revs, beside show_dates.",
    }

    enable_creation_date: Annotated[
        bool, Meta(description="Also show when each page was created.")
    ] = False
    type: Annotated[
        Literal["date", "datetime", "iso_date", "iso_datetime", "timeago", "custom"],
        Meta(description="How a date is spelled."),
    ] = "date"
    custom_format: Annotated[
        str, Meta(max_length=200, description="The strftime format of the type custom.")
    ] = "%d. %B %Y"
    timezone: Annotated[
        str, Meta(description="The time zone of the dates, such as Europe/Berlin.")
    ] = "UTC"
    locale: Annotated[
        str | None, Meta(description="The language of the dates. Default: the theme's")
    ] = None
    exclude: Annotated[
        list[str], Meta(description="Globs of source files whose pages show no date.")
    ] = []

    def __post_init__(self) -> None:
        check("timezone", time_zone, self.timezone)
        check("locale", _check_locale, self.locale)


def known_locale(name: object) -> str | None:
    """The code as Babel spells it, or that of its language if Babel knows only that."""
    # Imported here because most runs show no dates.
    from babel import Locale, UnknownLocaleError

    code = str(name).replace("-", "_")
    for each in (code, code.partition("_")[0]):
        try:
            Locale.parse(each)
        except (UnknownLocaleError, ValueError):
            continue
        return each
    return None


def _check_locale(name: str) -> None:
    if known_locale(name) is None:
        raise ValueError("must be a language code such as de or pt_BR")
