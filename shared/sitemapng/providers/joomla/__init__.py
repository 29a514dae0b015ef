"""The pages of a Joomla 3, 4 or 5 site that a guest can see, from its database."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from msgspec import Meta

from sitemapng.contracts import Context
from sitemapng.model.entry import Entry
from sitemapng.model.options import OptionError, check
from sitemapng.model.problems import suggest
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import encode_path
from sitemapng.providers.database import DatabaseSettings
from sitemapng.providers.joomla.router import Router
from sitemapng.providers.joomla.tables import (
    ALL_LANGUAGES,
    JoomlaRow,
    JoomlaSite,
    parameters,
    stored_time,
)

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_TEMPLATE_FIELDS = ("id", "alias", "catid", "category", "lang")
_LIST_VIEWS = ("category", "categories", "featured", "archive")
# What the update to version 4 writes where there was no creation date.
_MIGRATED_BLANK = "1980-01-01T00:00:00Z"

# An entry, and how the table of associations names it.
Page = tuple[Entry, tuple[str, int]]


class JoomlaProvider(DatabaseSettings, frozen=True, kw_only=True):
    """The public articles and menu pages of a Joomla 3, 4 or 5 site."""

    prefix: Annotated[str, Meta(description="The table prefix: $dbprefix in configuration.php.")]
    sef: Annotated[
        bool, Meta(description="Whether friendly URLs are on: $sef in configuration.php.")
    ] = False
    sef_rewrite: Annotated[
        bool,
        Meta(
            description=(
                "Whether friendly URLs leave out index.php/: $sef_rewrite in configuration.php."
            )
        ),
    ] = False
    sef_suffix: Annotated[
        bool,
        Meta(description="Whether friendly URLs end in .html: $sef_suffix in configuration.php."),
    ] = False
    template: Annotated[
        str | None,
        Meta(
            description=(
                "A template for an article's URL. It can use {id}, {alias}, {catid}, {category} "
                "and {lang}."
            )
        ),
    ] = None
    menus: Annotated[
        bool, Meta(description="Also list the home page and the menu pages that list articles.")
    ] = True
    access_levels: Annotated[
        tuple[int, ...],
        Meta(min_length=1, description="The ids of the access levels that guests can view."),
    ] = (1,)

    def __post_init__(self) -> None:
        check("prefix", _check_prefix, self.prefix)
        check("template", _check_template, self.template)
        if (self.sef_rewrite or self.sef_suffix) and not self.sef:
            raise OptionError("sef", "must be true if 'sef_rewrite' or 'sef_suffix' is true")

    def entries(self, context: Context) -> Iterator[Entry]:
        families: defaultdict[str, list[Entry]] = defaultdict(list)
        with self.connect(context.config.folder) as database:
            site = JoomlaSite(database, self.prefix, self.access_levels, context.clock)
            router = Router(site, sef=self.sef, rewrite=self.sef_rewrite, suffix=self.sef_suffix)
            associations = site.associations()
            menus = _menu_pages(site, router, context) if self.menus else ()
            articles = (self._article(row, site, router, context) for row in site.articles())
            for entry, name in chain(menus, articles):
                if entry.lang and entry.reason is None and name in associations:
                    families[associations[name]].append(entry)
                else:
                    yield entry
        for family in families.values():
            for entry in family:
                entry.alternates = {version.lang or "": version.url for version in family}
                yield entry

    def _article(self, row: JoomlaRow, site: JoomlaSite, router: Router, context: Context) -> Page:
        language = site.language_of(row["language"])
        hidden = site.why_hidden(row)
        item = None if hidden else router.item_for(row, language)
        if item is not None and not item.public:
            hidden = f"its menu item '{item.title}' is not public"
        if hidden:
            url = context.base.url + router.enforced(router.plain_article(row, language))
        elif self.template is None or (item and item.home and item.view == "article"):
            url = context.base.url + router.enforced(router.article(row, item, language))
        else:
            url = router.enforced(_fill(self.template, row, site, language))
        times = (stored_time(row[column]) for column in ("modified", "created"))
        usable = (time for time in times if time and time != _MIGRATED_BLANK)
        entry = Entry(
            url,
            source=f"article {row['id']}",
            id=row["id"],
            title=row["title"],
            lang=_own_language(row["language"], site),
            lastmod=next((time for time in usable if not context.clock.is_future(time)), None),
            robots=parameters(row["metadata"]).get("robots") or (item.robots if item else None),
        )
        if hidden:
            entry.leave_out(Reason.DRAFT, hidden)
        return entry, ("com_content.item", row["id"])


def _menu_pages(site: JoomlaSite, router: Router, context: Context) -> Iterator[Page]:
    """Whether another component's page is there for a guest cannot be told from here."""
    for item in site.menu:
        language = site.language_of(item.language)
        if item.view not in _LIST_VIEWS and (not item.home or item.view == "article"):
            continue
        entry = Entry(
            context.base.url + router.enforced(router.menu_item(item, language)),
            source=f"menu item {item.id}",
            title=item.title,
            lang=_own_language(item.language, site),
            robots=item.robots,
        )
        if not item.public:
            entry.leave_out(Reason.DRAFT, "it is not public")
        elif not site.speaks(language):
            entry.leave_out(Reason.DRAFT, "its language is not published")
        elif item.view == "category" or (item.view == "categories" and item.shows > 1):
            category = site.categories.get(item.shows)
            if hidden := category.hidden if category else "its category does not exist":
                entry.leave_out(Reason.DRAFT, hidden)
            elif category and item.view == "category":
                entry.robots = category.robots or item.robots
        yield entry, ("com_menus.item", item.id)


def _own_language(tag: str, site: JoomlaSite) -> str | None:
    return tag.strip() if site.multilingual and tag.strip() != ALL_LANGUAGES else None


def _fill(template: str, article: JoomlaRow, site: JoomlaSite, language: str) -> str:
    values = {
        **article,
        "category": "/".join(site.categories[article["catid"]].aliases),
        "lang": site.language_codes.get(language, language.partition("-")[0]),
    }
    return _PLACEHOLDER.sub(lambda match: encode_path(str(values[match[1]])), template)


def _check_prefix(prefix: str) -> None:
    if not re.fullmatch(r"\w*", prefix, re.A):
        raise ValueError("must have only letters, digits and underscores")


def _check_template(template: str) -> None:
    names = _PLACEHOLDER.findall(template)
    for name in names:
        if name not in _TEMPLATE_FIELDS:
            raise ValueError(f"{{{name}}} is not known. {suggest(name, _TEMPLATE_FIELDS)}")
    if "id" not in names and "alias" not in names:
        raise ValueError("it needs {id} or {alias}")
