"""What an author says about a page in its front matter or metadata."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from sitemapng.fields.extensions import decoded
from sitemapng.fields.table import FIELDS
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems, suggest
from sitemapng.model.reasons import Reason
from sitemapng.model.values import ROBOT_NAMES, clean_bool, robots_directives

# The keys of `sitemap: {...}`, and the field of each.
_FIELDS = {field.label or field.name: field.name for field in FIELDS if field.in_metadata}
_FIELDS["sources"] = "sources"
_FLAGS = {"private": Reason.EXCLUDED, "noindex": Reason.NOINDEX}
# The keys in which other tools expect the date of a page's last change.
MODIFIED_KEYS = (
    "lastmod", "updated", "modified", "last_modified_at", "last_updated", "date_updated",
    "revision_date", "date.updated", "last_update.date",
)  # fmt: skip
CREATED_KEYS = ("date", "date.created", "created")
# A key with nothing after it, in YAML and in Pelican's metadata.
_UNSET = (None, "")


class DateWishes(Struct):
    """What a page's `sitemap` table says about its date, beside the date itself."""

    is_pinned: bool = False
    sources: tuple[str, ...] = ()


def apply_metadata(
    entry: Entry, metadata: Mapping[Any, Any], problems: Problems, flags: Mapping[str, Reason]
) -> DateWishes:
    """Copy the author's values to the entry. The pipeline checks them later.

    Each of `flags` is a further yes-or-no key, with the reason for which it leaves a page out.
    """
    wishes = DateWishes()
    if not metadata:
        return wishes
    if entry.reason in (Reason.DRAFT, Reason.COPY):
        # The author's own exclusion is the reason to show. Skip the rest of an unpublished page's
        # metadata: it may be unfinished, or reported for its original.
        probe = Entry(entry.url)
        apply_metadata(probe, metadata, Problems(), flags)
        if probe.reason is not None:
            entry.leave_out(probe.reason, probe.detail)
        return wishes
    lowered = _lowered(metadata)
    for key, value in lowered.items():
        if key == "sitemap" and value not in _UNSET:
            _apply_sitemap_key(entry, value, wishes, problems)
        elif key.startswith("sitemap.") and value not in _UNSET:
            _apply_sitemap_key(entry, {key.removeprefix("sitemap."): value}, wishes, problems)
        elif isinstance(value, Mapping) and _yes_or_no(value.get("sitemap")) is False:
            # After a key with no value, a stray space is valid YAML.
            _fail_closed(entry, f"'sitemap: false' is indented below '{key}'", problems)
    # YAML reads 0000 as 0, which equals False.
    if (password := lowered.get("password")) not in _UNSET and password is not False:
        entry.leave_out(Reason.EXCLUDED, "it has a password")
    if _says_noindex(lowered):
        entry.leave_out(Reason.NOINDEX, "in its metadata")
    for key, reason in {**_FLAGS, **flags}.items():
        if (value := lowered.get(key)) in _UNSET or (wish := _yes_or_no(value)) is False:
            continue
        if wish is None:
            _fail_closed(entry, f"{key} must be true or false, not '{value}'", problems)
        else:
            entry.leave_out(reason, f"{key}: true")
    return wishes


def dates_in(metadata: Mapping[Any, Any], keys: Iterable[str]) -> list[object]:
    """The values that may be such a date. Other tools give the keys other uses."""
    lowered = _lowered(metadata)
    for name, table in list(lowered.items()):
        if isinstance(table, Mapping):
            lowered |= {f"{name}.{key}": value for key, value in _lowered(table).items()}
    return list(map(lowered.get, keys))


def asks_to_be_listed(metadata: Mapping[Any, Any]) -> bool:
    lowered = _lowered(metadata)
    value = lowered.get("sitemap.enabled", lowered.get("sitemap"))
    with suppress(ValueError):
        value = decoded(value)
    return _yes_or_no(value.get("enabled") if isinstance(value, Mapping) else value) is True


def _lowered(table: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in table.items()}


def _yes_or_no(value: object) -> bool | None:
    # In a spreadsheet an x ticks a box. Typed in a page, it may as well cross the key out.
    if str(value).strip().lower() != "x":
        with suppress(ValueError):
            return clean_bool(value)
    return None


def _fail_closed(entry: Entry, cause: str, problems: Problems) -> None:
    problems.warn("unclear-wish", f"{cause}, so the page is left out", entry.origin)
    entry.leave_out(Reason.EXCLUDED, cause)


def _apply_sitemap_key(entry: Entry, value: object, wishes: DateWishes, problems: Problems) -> None:
    with suppress(ValueError):
        value = decoded(value)
    if not isinstance(value, Mapping):
        if _yes_or_no(value) is None:
            cause = f"sitemap must be true, false or a table of values, not '{value}'"
            _fail_closed(entry, cause, problems)
            return
        value = {"enabled": value}
    for key, item in value.items():
        if (field := _FIELDS.get(str(key).lower())) is None:
            # Such as `disable: true`, which other generators take, or a mistyped `enabled`.
            if isinstance(item, bool):
                _fail_closed(entry, f"the key 'sitemap.{key}' is unknown", problems)
            else:
                message = f"unknown key 'sitemap.{key}' is ignored. {suggest(key, _FIELDS)}"
                problems.warn("unknown-key", message, entry.origin)
        elif item is None:
            continue
        elif field == "sources":
            wishes.sources = _source_patterns(entry, item, problems)
        elif field != "enabled":
            setattr(entry, field, item)
            wishes.is_pinned |= field == "lastmod"
        elif (wish := _yes_or_no(item)) is None:
            _fail_closed(entry, f"sitemap.enabled must be true or false, not '{item}'", problems)
        elif not wish:
            entry.enabled = False
            entry.leave_out(Reason.EXCLUDED, "sitemap: false")


def _source_patterns(entry: Entry, value: object, problems: Problems) -> tuple[str, ...]:
    patterns = value.splitlines() if isinstance(value, str) else value
    if isinstance(patterns, list) and all(isinstance(each, str) for each in patterns):
        return tuple(filter(None, map(str.strip, patterns)))
    message = "sitemap.sources must be a list of paths, such as [src/cli.py]; it is ignored"
    problems.warn("bad-sources", message, entry.origin)
    return ()


def _says_noindex(metadata: Mapping[str, Any]) -> bool:
    said = list(map(metadata.get, ROBOT_NAMES))
    # Material's form is `meta: [{name: robots, content: noindex}]`.
    tags = metadata.get("meta")
    for tag in tags if isinstance(tags, list) else [tags]:
        if isinstance(tag, Mapping):
            tag = _lowered(tag)
            said += map((tag | _lowered({tag.get("name"): tag.get("content")})).get, ROBOT_NAMES)
    words = [word for value in said for word in (value if isinstance(value, list) else [value])]
    return any("noindex" in robots_directives(word) for word in words if word)
