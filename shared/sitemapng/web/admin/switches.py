"""What the user sets on single entries: rules for exact URLs, in the last transform."""

from contextlib import suppress
from typing import Any

from sitemapng.model.entry import Entry
from sitemapng.model.problems import SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import is_same_page, page_of
from sitemapng.model.urls import BaseUrl, UrlError
from sitemapng.plugins import type_name
from sitemapng.transforms.rules import SWITCHES, rule_of
from sitemapng.web.admin.configfile import TomlTable, without_instance
from sitemapng.web.admin.edited import EditedList, earlier_values

MAX_SWITCHES = 5_000


def switch_name(url: str, base: BaseUrl) -> str:
    """How a switch names a URL: below the base, so that it still holds when the site moves."""
    with suppress(UrlError):
        if (path := base.below(base.resolve(url))) is not None:
            return f"./{path}"
    return url


def switches_in(transforms: TomlTable, base: BaseUrl) -> dict[str, TomlTable]:
    """What is set for each page, by `page_of` its `switch_name`."""
    found: dict[str, TomlTable] = {}
    for rule in _rules(transforms) or ():
        if isinstance(url := rule.get("url"), str):
            page = page_of(switch_name(url, base))
            found[page] = found.get(page, {}) | rule
    return found


def with_movable_switches(table: TomlTable, base: BaseUrl) -> TomlTable:
    """The config with each switch under its `switch_name`. Release 0.1.0 stored whole URLs."""
    transforms = table.get("transforms", {})
    if not (rules := _rules(transforms)):
        return table
    moved = (
        rule | {"url": switch_name(url, base)} if isinstance(url := rule.get("url"), str) else rule
        for rule in rules
    )
    rules = EditedList(moved, was=rules)
    return table | {"transforms": transforms | {SWITCHES: transforms[SWITCHES] | {"rules": rules}}}


def with_switch(table: TomlTable, url: str, option: str, value: Any) -> TomlTable:
    """The config with one option set for one page. None gives the entry its own value back."""
    transforms = dict(table.get("transforms", {}))
    rules = _rules(transforms)
    if rules is None:
        raise SitemapError(
            f"The transform '{SWITCHES}' is not a list of rules. Rename it in the config, because "
            "your changes to single entries are saved under that name."
        )
    was = [*earlier_values(rules), None]
    own = [at for at, rule in enumerate(rules) if is_same_page(str(rule.get("url")), url)]
    rules = [
        {name: v for name, v in rule.items() if name != option} if at in own else rule
        for at, rule in enumerate(rules)
    ]
    if value is not None and own:
        rules[own[-1]][option] = value
    elif value is not None:
        if len(rules) >= MAX_SWITCHES:
            raise SitemapError(
                f"You can change up to {MAX_SWITCHES:,} entries one by one. For more, use "
                "patterns in the Exclude setting or in a rules transform."
            )
        rules.append({"url": url, option: value})
    if not (kept := [at for at, rule in enumerate(rules) if at not in own or len(rule) > 1]):
        return without_instance(table, "transforms", SWITCHES)
    rules = EditedList((rules[at] for at in kept), (was[at] for at in kept))
    transforms[SWITCHES] = transforms.pop(SWITCHES, {"type": "rules"}) | {"rules": rules}
    return table | {"transforms": transforms}


def is_switched_off(entry: Entry, rule: TomlTable) -> bool:
    """Whether a switch left out the stored entry. Merging duplicates can lose the detail."""
    if entry.reason != Reason.EXCLUDED:
        return False
    if entry.detail is None:
        return rule.get("enabled") is False
    return entry.detail == rule_of(SWITCHES)


def _rules(transforms: TomlTable) -> list[TomlTable] | None:
    options = transforms.get(SWITCHES, {"type": "rules"})
    rules = options.get("rules", [])
    usable = type_name(options) == "rules" and isinstance(rules, list)
    return rules if usable and all(isinstance(rule, dict) for rule in rules) else None
