import json
from datetime import UTC, datetime

import pytest
from sqlalchemy import column, insert, table

from sitemapng import SitemapError
from support import BASE, alternates, dates, dump, urls

NOW = datetime(2025, 1, 1, tzinfo=UTC)
CONTENT = "index.php?option=com_content&view="
COLUMNS = {
    "content": "id int, title text, alias text, catid int, state smallint, access int, "
    "language char(7), created {time}, modified {time}, publish_up {time}, publish_down {time}, "
    "metadata text",
    "categories": "id int, parent_id int, alias text, published smallint, access int, "
    "metadata text",
    "menu": "id int, parent_id int, lft int, title text, path text, link text, type text, "
    "published smallint, access int, home smallint, language char(7), client_id smallint, "
    "params text{window}",
    "extensions": "type text, folder text, element text, enabled smallint, params text",
    "languages": "lang_code char(7), sef text, published smallint, access int",
    "associations": "id int, context text, {key} char(32)",
}


class Joomla:
    """The columns that the provider reads, as one version of Joomla fills them."""

    def __init__(self, folder, database, version):
        self.folder, self.database, self.version = folder, database, version
        self.unset = None
        if version == 3:
            is_postgresql = database.kind == "postgresql"
            self.unset = "1970-01-01 00:00:00" if is_postgresql else "0000-00-00 00:00:00"
        time = "timestamp" if database.kind == "postgresql" else "datetime"
        parts = {
            "time": time,
            "window": f", publish_up {time}, publish_down {time}" if version > 3 else "",
            "key": "`key`" if database.kind == "mysql" else "key",
        }
        database.execute(
            *(f"create table j_{name} ({text.format(**parts)})" for name, text in COLUMNS.items())
        )
        self.category(1, "root", parent_id=0)
        self.category(2, "news")
        self.category(3, "world", parent_id=2)
        self.category(4, "asia", parent_id=3)
        self.category(5, "misc")
        self.item(1, "", "", parent_id=0, access=0, language="")
        self.item(101, "home", "featured", home=1)
        self.extension("com_content", sef_ids=int(version > 3))
        self.add("languages", lang_code="en-GB", sef="en", published=1, access=1)

    def add(self, name, **row):
        with self.database.engine.connect() as connection:
            connection.execute(insert(table(f"j_{name}", *map(column, row))), row)

    def category(self, id, alias, **row):
        usual = {"parent_id": 1, "published": 1, "access": 1}
        self.add("categories", id=id, alias=alias, **usual | row)

    def item(self, id, path, view, **row):
        usual = {"parent_id": 1, "lft": id, "title": path, "link": CONTENT + view, "home": 0}
        usual |= {"type": "component", "published": 1, "access": 1, "language": "*"}
        self.add("menu", id=id, path=path, **usual | {"client_id": 0, "params": "{}"} | row)

    def article(self, id, alias, catid=2, **row):
        usual = {"title": alias, "state": 1, "access": 1, "language": "*", "metadata": "{}"}
        usual |= dict.fromkeys(["modified", "publish_up", "publish_down"], self.unset)
        usual["created"] = "2020-01-01 10:00:00"
        self.add("content", id=id, alias=alias, catid=catid, **usual | row)

    def extension(self, element, **params):
        type, folder = ("component", "") if element.startswith("com_") else ("plugin", "system")
        self.database.execute(f"delete from j_extensions where element = '{element}'")
        row = {"type": type, "folder": folder, "element": element, "enabled": 1}
        self.add("extensions", **row, params=json.dumps(params))

    def dump(self, **options):
        provider = {"type": "joomla", "prefix": "j_"} | self.database.options | options
        assert dump(self.folder, now=NOW, providers={"cms": provider}) == []
        return self.folder / "out/sitemap.xml"

    def paths(self, **options):
        return {url.removeprefix(BASE) for url in urls(self.dump(**options))}


@pytest.fixture(params=[3, 4, 5])
def any_site(request, tmp_path, database):
    return Joomla(tmp_path, database, request.param)


@pytest.fixture
def site(tmp_path, sqlite):
    return Joomla(tmp_path, sqlite, 5)


def plain(id, alias, catid=2):
    return f"{CONTENT}article&id={id}:{alias}&catid={catid}"


def test_only_what_a_guest_can_see_is_listed(any_site):
    site = any_site
    site.category(10, "closed", published=0)
    site.category(11, "in-closed", parent_id=10)
    site.category(12, "members", access=2)
    site.category(13, "in-members", parent_id=12)
    site.category(14, "orphan", parent_id=99)
    site.category(15, "circle", parent_id=15)
    site.article(1, "published")
    site.article(2, "archived", state=2)
    site.article(3, "current", publish_up="2024-01-01 00:00:00", publish_down="2026-01-01 00:00:00")
    site.article(4, "old-metadata", metadata="robots=\nauthor=")
    hidden = [
        {"state": 0},
        {"state": -2},
        {"access": 2},
        {"publish_up": "2025-01-01 00:00:01"},
        {"publish_down": "2024-12-31 23:59:59"},
        {"metadata": '{"robots": "noindex, follow"}'},
        *({"catid": catid} for catid in (10, 11, 12, 13, 14, 15, 99)),
    ]
    for id, row in enumerate(hidden, 20):
        site.article(id, "hidden", **row)
    assert site.paths() == {
        "",
        plain(1, "published"),
        plain(2, "archived"),
        plain(3, "current"),
        plain(4, "old-metadata"),
    }


def test_an_article_that_was_never_modified_has_its_creation_date(any_site):
    site = any_site
    site.article(1, "a", modified="2024-05-01 09:30:00")
    site.article(2, "b")
    site.article(3, "c", created="1980-01-01 00:00:00", modified="1980-01-01 00:00:00")
    site.article(4, "d", created=site.unset)
    assert dates(site.dump(template="{alias}", menus=False)) == {
        f"{BASE}a": "2024-05-01T09:30:00Z",
        f"{BASE}b": "2020-01-01T10:00:00Z",
        f"{BASE}c": None,
        f"{BASE}d": None,
    }


def test_friendly_urls_follow_the_router_of_the_version(any_site):
    site = any_site
    site.item(102, "blog", "category&layout=blog&id=2")
    site.item(103, "blog/about", "article&id=3", parent_id=102)
    site.article(1, "top")
    site.article(2, "deep", catid=4)
    site.article(3, "about-us")
    site.article(4, "no-menu", catid=5)
    articles = {"blog/top", "blog/world/asia/deep"}
    if site.version == 3:
        articles = {"blog/1-top", "blog/4-world/asia/2-deep"}
    friendly = {"blog", "blog/about", *articles}
    others = {"", plain(4, "no-menu", 5)}
    assert site.paths(sef=True, sef_rewrite=True) == friendly | others
    assert site.paths(sef=True) == {f"index.php/{path}" for path in friendly} | others
    with_suffix = site.paths(sef=True, sef_rewrite=True, sef_suffix=True)
    assert with_suffix == {f"{path}.html" for path in friendly} | others


def test_translations_are_alternates(any_site):
    site = any_site
    site.extension("languagefilter", remove_default_prefix="0", item_associations="1")
    site.add("languages", lang_code="de-DE", sef="de", published=1, access=1)
    site.add("languages", lang_code="fr-FR", sef="fr", published=0, access=1)
    for id, tag in enumerate(["en-GB", "de-DE", "fr-FR"], 1):
        site.item(110 + id, f"start-{id}", "featured", home=1, language=tag)
        site.item(120 + id, f"page-{id}", f"article&id={id}", language=tag)
        site.article(id, "text", language=tag)
        site.add("associations", id=id, context="com_content.item", key="k" * 32)
    site.article(4, "for-all")
    sitemap = site.dump(sef=True, sef_rewrite=True)
    english, german = f"{BASE}en/page-1", f"{BASE}de/page-2"
    shared = f"{BASE}{plain(4, 'for-all')}&lang=en"
    assert set(urls(sitemap)) == {f"{BASE}en/", f"{BASE}de/", english, german, shared}
    links = {"en-GB": english, "de-DE": german, "x-default": english}
    assert alternates(sitemap) == {english: links, german: links}


def test_the_default_language_can_go_without_its_code(site):
    site.extension("languagefilter", remove_default_prefix=1)
    site.extension("com_languages", site="de-DE")
    site.add("languages", lang_code="de-DE", sef="de", published=1, access=1)
    site.item(102, "blog", "category&id=2")
    site.article(1, "hallo", language="de-DE")
    site.article(2, "hello", language="en-GB")
    assert site.paths(sef=True, sef_rewrite=True) == {"", "blog", "blog/hallo", "en/blog/hello"}


@pytest.mark.parametrize(("version", "settings"), [(3, {"sef_advanced": "1"}), (4, {})])
def test_the_modern_router_can_keep_ids(tmp_path, sqlite, version, settings):
    site = Joomla(tmp_path, sqlite, version)
    site.extension("com_content", sef_ids="0", **settings)
    site.item(102, "all", "categories&id=0")
    site.article(7, "grüße", catid=3)
    assert site.paths(sef=True, sef_rewrite=True, menus=False) == {
        "all/2-news/3-world/7-gr%C3%BC%C3%9Fe"
    }


def test_the_nearest_live_menu_item_gives_the_path(site):
    site.item(102, "news", "category&id=2")
    site.item(103, "world", "category&id=3")
    site.item(104, "off", "category&id=4", published=0)
    site.item(105, "off/below", "category&id=4", parent_id=104)
    site.item(106, "over", "category&id=4", publish_down="2024-01-01 00:00:00")
    site.item(107, "members", "category&id=4", access=2)
    site.item(108, "admin", "category&id=4", client_id=1)
    site.article(1, "a", catid=4)
    assert site.paths(sef=True, sef_rewrite=True) == {"", "news", "world", "world/asia/a"}


@pytest.mark.parametrize(
    ("is_multilingual", "items", "chosen"),
    [
        (True, [("en-GB", ""), ("en-GB", "")], "en/m1"),
        (True, [("*", ""), ("en-GB", ""), ("*", ""), ("de-DE", "")], "en/m1"),
        (True, [("*", ""), ("*", "")], "en/m0"),
        (False, [("*", ""), ("*", "")], "m0"),
        (False, [("*", ""), ("*", "&layout=wide"), ("*", "&layout=wide")], "m1"),
        (False, [("*", "&layout=wide"), ("*", "")], "m0"),
        (False, [("en-GB", ""), ("*", ""), ("en-GB", "")], "m1"),
    ],
)
@pytest.mark.parametrize(("view", "below"), [("article&id=1", ""), ("category&id=2", "/a")])
def test_of_several_menu_items_joomlas_own_choice_counts(
    site, is_multilingual, items, chosen, view, below
):
    if is_multilingual:
        site.extension("languagefilter")
    for at, (language, layout) in enumerate(items):
        site.item(110 + at, f"m{at}", view + layout, language=language)
    site.article(1, "a")
    assert site.paths(sef=True, sef_rewrite=True, menus=False) == {chosen + below}


def test_a_friendly_url_that_leads_elsewhere_is_not_used(site):
    site.item(102, "news", "category&id=2")
    site.item(103, "news/contact", "", link="index.php?option=com_contact", parent_id=102)
    site.item(104, "misc", "categories&id=5")
    site.article(1, "world")
    site.article(2, "contact")
    site.article(3, "direct", catid=5)
    assert site.paths(sef=True, sef_rewrite=True, menus=False) == {
        plain(1, "world"),
        plain(2, "contact"),
        plain(3, "direct", 5),
    }


def test_a_menu_item_hides_its_articles(site):
    site.item(102, "members", "category&id=5", access=2)
    site.item(103, "quiet", "category&id=2", params='{"robots": "noindex, nofollow"}')
    site.article(1, "for-members", catid=5)
    site.article(2, "inherits")
    site.article(3, "overrides", metadata='{"robots": "index, follow"}')
    assert site.paths() == {"", plain(3, "overrides")}


def test_a_list_of_a_hidden_category_is_not_listed(site):
    site.category(10, "closed", published=0)
    site.item(102, "closed", "category&id=10")
    site.item(103, "open", "category&id=2")
    assert site.paths() == {"", f"{CONTENT}category&id=2&Itemid=103"}


def test_an_article_on_the_home_page_has_the_base_url(site):
    site.database.execute(f"update j_menu set link = '{CONTENT}article&id=1' where home = 1")
    site.article(1, "welcome")
    assert dates(site.dump()) == {BASE: "2020-01-01T10:00:00Z"}


def test_without_the_language_filter_there_is_one_home_page(site):
    site.item(102, "start", "article&id=1", home=1, language="en-GB")
    site.article(1, "welcome", language="en-GB")
    assert site.paths(sef=True, sef_rewrite=True) == {"", "start"}


def test_further_access_levels_can_count_as_public(site):
    site.article(1, "guests", access=5)
    assert site.paths(access_levels=[1, 5]) == {"", plain(1, "guests")}


def test_a_template_replaces_the_router(site):
    site.article(9, "a?b", catid=3)
    template = "{lang}/{category}/{id}-{alias}.html?c={catid}"
    assert site.paths(template=template) == {"", "en/news/world/9-a%3Fb.html?c=3"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"prefix": "jos_"}, "no table 'jos_content'.*Did you mean 'j_'"),
        ({"prefix": "j_; drop table"}, "option 'providers.cms.prefix' must have only letters"),
        ({"template": "{alais}"}, "Did you mean 'alias'"),
        ({"template": "{category}"}, "needs {id} or {alias}"),
        ({"sef_rewrite": True}, "sef' must be true"),
    ],
)
def test_bad_options_are_explained(site, options, words):
    with pytest.raises(SitemapError, match=words):
        site.dump(**options)


def test_a_noindex_category_keeps_its_own_page_out_and_not_its_articles(site):
    site.category(10, "quiet", metadata='{"robots": "noindex, follow"}')
    site.item(102, "quiet", "category&id=10")
    site.item(103, "news", "category&id=2")
    site.article(1, "a", catid=10)
    assert site.paths(sef=True, sef_rewrite=True) == {"", "news", "quiet/a"}


QUERY = "?option=com_content&view=article&id=2:lone&catid=5&lang=en"
REWRITTEN = {"sef": True, "sef_rewrite": True}


@pytest.mark.parametrize(
    ("settings", "options", "expected"),
    [
        ({"trailingslash": "-1"}, REWRITTEN, ["en/", "en/blog/a", "index.php"]),
        ({"trailingslash": "0"}, REWRITTEN, ["en", "en/blog/a", "index.php"]),
        ({"trailingslash": 1}, REWRITTEN, ["en/", "en/blog/a/", "index.php/"]),
        ({"trailingslash": "1", "indexphp": "1"}, REWRITTEN, ["en/", "en/blog/a/", ""]),
        (
            {"trailingslash": "1", "indexphp": "1"},
            {"sef": True},
            ["index.php/en/", "index.php/en/blog/a/", "index.php/"],
        ),
        (
            {"trailingslash": "1", "indexphp": "1"},
            REWRITTEN | {"sef_suffix": True},
            ["en/", "en/blog/a.html", ""],
        ),
    ],
)
def test_the_sef_plugin_chooses_the_spelling(site, settings, options, expected):
    site.extension("sef", **settings)
    site.extension("languagefilter")
    site.item(102, "blog", "category&id=2")
    site.article(1, "a")
    site.article(2, "lone", catid=5)
    home, article, script = expected
    listed = {path for path in site.paths(**options) if "/blog/a" in path or "/blog" not in path}
    assert listed == {home, article, script + QUERY}
