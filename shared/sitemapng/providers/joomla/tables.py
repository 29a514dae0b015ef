"""What a Joomla database says about its categories, menus, languages and settings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import parse_qsl

from msgspec import DecodeError, Struct, json

from sitemapng.model.dates import Clock, parse_date
from sitemapng.model.problems import SitemapError
from sitemapng.providers.database import Database

ALL_LANGUAGES = "*"
# The id of the first row of each tree, which is no category or menu item itself.
_ROOT = 1
_TABLES = ("content", "categories", "menu", "extensions", "languages", "associations")
_ARTICLE_COLUMNS = (
    "id", "title", "alias", "catid", "state", "access", "language", "created", "modified",
    "publish_up", "publish_down", "metadata",
)  # fmt: skip

JoomlaRow = Mapping[str, Any]


class Category(Struct, frozen=True):
    """A category, with the ids and aliases of its ancestors from the top down, and its own."""

    ids: tuple[int, ...]
    aliases: tuple[str, ...]
    # Why a guest cannot see it.
    hidden: str | None
    # For its own page, not for its articles.
    robots: str | None


class MenuItem(Struct, frozen=True):
    """A published item of a site menu."""

    id: int
    title: str
    path: str
    link: str
    language: str
    home: bool
    public: bool
    robots: str | None
    # For an item of the articles component: its view, and the article or category it shows.
    view: str | None
    shows: int
    layout: str | None


class JoomlaSite:
    """Holds the small tables in memory, and streams the articles."""

    def __init__(
        self, database: Database, prefix: str, levels: Sequence[int], clock: Clock
    ) -> None:
        self._database, self._prefix, self._levels, self._clock = database, prefix, levels, clock
        self._check_tables()
        self.categories = self._read_categories()
        menu = list(self._select("menu"))
        settings = self._read_settings()
        content = settings.get(("component", "", "com_content"), {})
        # Menu items have had a publishing window since version 4.
        is_version_3 = not any("publish_up" in row for row in menu)
        self.legacy_router = is_version_3 and not _is_on(content.get("sef_advanced"))
        self.removes_ids = not self.legacy_router and _is_on(content.get("sef_ids"))
        languages = settings.get(("component", "", "com_languages"), {})
        self.default_language: str = languages.get("site") or "en-GB"
        language_filter = settings.get(("plugin", "system", "languagefilter"))
        self.multilingual = language_filter is not None
        language_filter = language_filter or {}
        self.omits_default_code = _is_on(language_filter.get("remove_default_prefix"))
        self._associates = self.multilingual and _is_on(language_filter.get("item_associations", 1))
        # Since version 5.1, this plugin redirects to one spelling of each address.
        friendly = settings.get(("plugin", "system", "sef"), {})
        self.drops_script = _is_on(friendly.get("indexphp"))
        self.final_slash = {"0": False, "1": True}.get(str(friendly.get("trailingslash")))
        self.menu = self._read_menu(menu)
        # The code in URLs, by language tag.
        self.language_codes: dict[str, str] = {
            row["lang_code"].strip(): row["sef"]
            for row in self._select("languages", "lang_code", "sef", "published", "access")
            if row["published"] == 1 and row["access"] in (0, *levels)
        }

    def articles(self) -> Iterator[JoomlaRow]:
        return self._select("content", *_ARTICLE_COLUMNS)

    def associations(self) -> dict[tuple[str, int], str]:
        """The key that an article or menu item shares with its translations."""
        rows = self._select("associations", "context", "id", "key") if self._associates else ()
        return {(row["context"], row["id"]): row["key"] for row in rows}

    def language_of(self, tag: str) -> str:
        """The language in which a page is listed. One for all languages is listed once."""
        tag = tag.strip()
        return tag if self.multilingual and tag != ALL_LANGUAGES else self.default_language

    def speaks(self, language: str) -> bool:
        return not self.multilingual or language in self.language_codes

    def why_hidden(self, article: JoomlaRow) -> str | None:
        """Why a guest cannot see an article."""
        if article["state"] not in (1, 2):  # An archived article is still shown.
            return "it is in the trash" if article["state"] == -2 else "it is not published"
        if article["access"] not in self._levels:
            return "it is not public"
        if not self._is_current(article):
            return "it is outside its publishing dates"
        if not self.speaks(self.language_of(article["language"])):
            return "its language is not published"
        category = self.categories.get(article["catid"])
        return category.hidden if category else "its category does not exist"

    def _select(self, table: str, *columns: str) -> Iterator[dict[str, Any]]:
        return self._database.select(self._prefix + table, *columns)

    def _check_tables(self) -> None:
        tables = set(self._database.tables())
        for table in _TABLES:
            if self._prefix + table not in tables:
                found = {name.removesuffix("menu") for name in tables if name.endswith("menu")}
                prefixes = sorted(found - {self._prefix})
                hint = f" Did you mean {' or '.join(map(repr, prefixes))}?" if prefixes else ""
                raise SitemapError(
                    f"the database has no table '{self._prefix}{table}'. "
                    f"Option 'prefix' must be $dbprefix of configuration.php.{hint}"
                )

    def _read_categories(self) -> dict[int, Category]:
        rows = {row["id"]: row for row in self._select("categories")}

        def why_hidden(line: list[JoomlaRow]) -> str | None:
            for row in line:
                if row["published"] != 1 or row["access"] not in self._levels:
                    state = "public" if row["published"] == 1 else "published"
                    return f"the category '{row['alias']}' is not {state}"
            return None if line else "the parent of its category does not exist"

        lines = {id: _lineage(id, rows.get) for id in rows}
        return {
            id: Category(
                tuple(row["id"] for row in line),
                tuple(row["alias"] for row in line),
                why_hidden(line),
                parameters(rows[id].get("metadata")).get("robots"),
            )
            for id, line in lines.items()
        }

    def _read_menu(self, rows: list[dict[str, Any]]) -> list[MenuItem]:
        live = {
            row["id"]: row
            for row in sorted(rows, key=lambda row: (row["lft"], row["id"]))
            if row["published"] == 1 and row["client_id"] == 0 and self._is_current(row)
        }
        # Joomla finds an item by walking down its path, so each ancestor must be published.
        items = [self._menu_item(row) for id, row in live.items() if _lineage(id, live.get)]
        if any(item.home and item.language == self.default_language for item in items):
            # Joomla demands a home page for all languages, and then never shows it.
            return [item for item in items if not item.home or item.language != ALL_LANGUAGES]
        return items

    def _menu_item(self, row: JoomlaRow) -> MenuItem:
        link = row["link"].replace("&amp;", "&")
        query = dict(parse_qsl(link.partition("?")[2]))
        is_content = row["type"] == "component" and query.get("option") == "com_content"
        shown = query.get("id", "").partition(":")[0]
        language = row["language"].strip()
        return MenuItem(
            id=row["id"],
            title=row["title"],
            path=row["path"],
            link=link,
            language=language,
            home=bool(row["home"]) and (self.multilingual or language == ALL_LANGUAGES),
            public=row["access"] in self._levels,
            robots=parameters(row["params"]).get("robots") or None,
            view=query.get("view") if is_content else None,
            shows=int(shown) if shown.isdecimal() else 0,
            layout=query.get("layout"),
        )

    def _read_settings(self) -> dict[tuple[str, str, str], dict[str, Any]]:
        rows = self._select("extensions", "type", "folder", "element", "enabled", "params")
        return {
            (row["type"], row["folder"], row["element"]): parameters(row["params"])
            for row in rows
            if row["enabled"]
        }

    def _is_current(self, row: JoomlaRow) -> bool:
        start, end = stored_time(row.get("publish_up")), stored_time(row.get("publish_down"))
        now = self._clock.stamp
        return (start or now) <= now <= (end or now)


def stored_time(value: object) -> str | None:
    """Unset is NULL, or in version 3 all zeros on MySQL and 1970-01-01 on PostgreSQL."""
    try:
        return None if value is None else parse_date(value)
    except ValueError:
        return None


def parameters(text: str | None) -> dict[str, Any]:
    """A column of settings. Old rows hold nothing there, or something other than JSON."""
    try:
        return json.decode(text or "{}", type=dict[str, Any])
    except DecodeError:
        return {}


def _lineage(id: int, row_of: Callable[[int], JoomlaRow | None]) -> list[JoomlaRow]:
    """A row's ancestors and itself, from the top down; nothing if they do not reach the root."""
    line: list[JoomlaRow] = []
    while id > _ROOT:
        row = row_of(id)
        if row is None or row in line:
            return []
        line.insert(0, row)
        id = row["parent_id"]
    return line


def _is_on(value: object) -> bool:
    return value in (1, "1")
