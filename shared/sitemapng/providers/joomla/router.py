"""The addresses that Joomla's own router gives to articles and menu items."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from sitemapng.model.spellings import encode_path
from sitemapng.providers.joomla.tables import (
    ALL_LANGUAGES,
    Category,
    JoomlaRow,
    JoomlaSite,
    MenuItem,
)

# What a menu item that lists all categories names as its category.
_TOP = 0


class Router:
    """Builds encoded addresses, relative to the base URL."""

    def __init__(self, site: JoomlaSite, *, sef: bool, rewrite: bool, suffix: bool) -> None:
        self._site, self._sef, self._rewrite, self._suffix = site, sef, rewrite, suffix
        self._items: defaultdict[tuple[str | None, int], list[MenuItem]] = defaultdict(list)
        for item in site.menu:
            self._items[item.view, item.shows].append(item)
        self._menu_paths = {(item.path, self._audience(item)) for item in site.menu}
        self._category_paths = {category.aliases for category in site.categories.values()}

    def item_for(self, article: JoomlaRow, language: str) -> MenuItem | None:
        """The menu item that an article is shown under. It is private only if all are."""
        private = None
        for items in self._candidates(article):
            items = [item for item in items if self._audience(item) in (language, ALL_LANGUAGES)]
            if public := [item for item in items if item.public]:
                return self._chosen(public)
            # A members' list of all categories says nothing about one article.
            if items and items[0].shows != _TOP:
                private = private or items[0]
        return private

    def article(self, article: JoomlaRow, item: MenuItem | None, language: str) -> str:
        """The plain address stands in where no friendly one is sure to lead to the article."""
        if item is not None and item.view == "article":
            if self._sef or item.home:
                return self.menu_item(item, language)
        elif item is not None and self._sef:
            below = self._segments(article, self._site.categories[article["catid"]], item)
            top = [] if item.home else [item.path]
            if below and not self._is_menu_path("/".join(top + below[:1]), language):
                return self._friendly("/".join(top + below), language)
        return self.plain_article(article, language)

    def plain_article(self, article: JoomlaRow, language: str) -> str:
        slug = f"{article['id']}:{quote(article['alias'])}".removesuffix(":")
        link = f"index.php?option=com_content&view=article&id={slug}&catid={article['catid']}"
        return self._plain(link, language)

    def menu_item(self, item: MenuItem, language: str) -> str:
        if item.home and not self._prefix(language):
            return ""
        if self._sef:
            return self._friendly("" if item.home else item.path, language)
        return self._plain("index.php" if item.home else f"{item.link}&Itemid={item.id}", language)

    def enforced(self, link: str) -> str:
        """The spelling of an address that the SEF plugin does not redirect."""
        path, mark, query = link.partition("?")
        if self._rewrite and self._site.drops_script:
            path = path.removeprefix("index.php/").removesuffix("index.php")
        if self._sef and not self._suffix and self._site.final_slash is not None and path:
            path = path.removesuffix("/") + "/" * self._site.final_slash
        return path + mark + query

    def _candidates(self, article: JoomlaRow) -> Iterator[list[MenuItem]]:
        """The items that show the article, and then those that show each category above it."""
        upwards = self._site.categories[article["catid"]].ids[::-1]
        if items := self._items.get(("article", article["id"])):
            yield items
        for view in ("category", "categories"):
            for id in (*upwards, _TOP) if view == "categories" else upwards:
                if items := self._items.get((view, id)):
                    yield items

    def _chosen(self, items: list[MenuItem]) -> MenuItem:
        """Of the items that show one thing, the one that `MenuRules::buildLookup` is left with.

        A later item replaces an earlier one if it is for one language, or has a new layout.
        """
        if not self._site.multilingual:
            # Links then name no language, so Joomla looks only at the items for all.
            items = [item for item in items if item.language == ALL_LANGUAGES] or items
        chosen, layouts = items[0], {None, items[0].layout}
        for item in items[1:]:
            if item.language != ALL_LANGUAGES or item.layout not in layouts:
                chosen = item
            layouts.add(item.layout)
        return chosen

    def _segments(self, article: JoomlaRow, category: Category, item: MenuItem) -> list[str]:
        """The path from a category's menu item to an article; nothing if there is none."""
        start = 0 if item.shows == _TOP else category.ids.index(item.shows) + 1
        ids, aliases = category.ids[start:], category.aliases[start:]
        id, alias = article["id"], article["alias"]
        if self._site.legacy_router:
            # The first segment carries the id of the last category.
            first = [f"{ids[-1]}-{aliases[0]}"] if ids else []
            return [*first, *aliases[1:], f"{id}-{alias}"]
        if not alias or (item.view == "categories" and not ids):
            return []
        if self._site.removes_ids:
            # A subcategory wins over an article with its alias.
            return [] if (*category.aliases, alias) in self._category_paths else [*aliases, alias]
        return [f"{n}-{name}" for n, name in zip((*ids, id), (*aliases, alias), strict=True)]

    def _friendly(self, path: str, language: str) -> str:
        script = "" if self._rewrite else "index.php/"
        suffix = ".html" if self._suffix and path else ""
        return script + encode_path(self._prefix(language) + path) + suffix

    def _plain(self, link: str, language: str) -> str:
        if not self._site.multilingual:
            return link
        code = self._site.language_codes.get(language, language)
        return f"{link}{'&' if '?' in link else '?'}lang={quote(code)}"

    def _prefix(self, language: str) -> str:
        site = self._site
        if not site.multilingual or (site.omits_default_code and language == site.default_language):
            return ""
        return f"{site.language_codes.get(language, language)}/"

    def _audience(self, item: MenuItem) -> str:
        return item.language if self._site.multilingual else ALL_LANGUAGES

    def _is_menu_path(self, path: str, language: str) -> bool:
        return not self._menu_paths.isdisjoint([(path, language), (path, ALL_LANGUAGES)])
