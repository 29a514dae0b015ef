"""Pages that must stay out, or stay in, however many sources and spellings they have."""

import json
import sqlite3

import pytest

from sitemapng import Entry, SitemapError, parse_config
from support import BASE, NS, alternates, dump, parts, pipeline, url_elements, urls, write_files

PAGE = "<title>A page</title><p>Text."
NOINDEX = '<meta name="robots" content="noindex"><p>Text.'
SCAN = {"type": "filesystem", "path": "site"}
LIST = {"type": "list", "path": "list.csv"}


def listed(folder):
    return [url.removeprefix(BASE[:-1]) for url in urls(folder / "out/sitemap.xml")]


def canonical(url):
    return f'<link rel="canonical" href="{url}"><p>Text.'


@pytest.fixture(params=[1, -1], ids=["scan first", "list first"])
def both(request):
    return dict([("scan", SCAN), ("list", LIST)][:: request.param])


def test_an_empty_row_does_not_take_the_home_page_with_it(tmp_path):
    write_files(tmp_path, {"list.csv": "url,title\n/,Home\n,x\n"})
    (warning,) = dump(tmp_path, providers={"list": LIST})
    assert warning == "list.csv, row 3: the URL '' cannot be listed: it is empty"
    assert listed(tmp_path) == ["/"]


def test_nor_does_a_null_slug(tmp_path):
    with sqlite3.connect(tmp_path / "db") as database:
        database.executescript("create table p (slug); insert into p values (''), (null), ('a')")
    query = {"type": "sql", "url": "sqlite:///db", "query": "select '/' || slug as url from p"}
    assert len(dump(tmp_path, providers={"db": query})) == 1
    assert listed(tmp_path) == ["/", "/a"]


@pytest.mark.parametrize("pattern", ["/secret.html", "secret.html", "/secret", "/sec*.html"])
def test_a_pattern_holds_for_every_spelling_of_a_page(tmp_path, pattern):
    write_files(tmp_path / "site", {"index.html": PAGE, "secret.html": canonical("/secret")})
    dump(tmp_path, providers={"scan": SCAN}, exclude=[pattern])
    assert listed(tmp_path) == ["/"]


@pytest.mark.parametrize("file", ["hr/index.html", "hr.html"])
@pytest.mark.parametrize("url", ["/hr", "/hr/", "/hr.html", "/hr/index.html", "/%68r"])
def test_a_list_does_not_revive_a_noindex_page_by_another_spelling(tmp_path, both, file, url):
    write_files(tmp_path, {"site/index.html": PAGE, f"site/{file}": NOINDEX, "list.csv": url})
    dump(tmp_path, providers=both)
    assert listed(tmp_path) == ["/"]


def test_a_rows_no_holds_for_the_scanned_page(tmp_path, both):
    pages = {"site/index.html": PAGE, "site/hr/index.html": PAGE}
    write_files(tmp_path, pages | {"list.csv": "url,enabled\n/hr,no\n"})
    dump(tmp_path, providers=both)
    assert listed(tmp_path) == ["/"]


def test_spellings_of_one_file_are_listed_once_as_the_site_spells_them(tmp_path, both):
    write_files(tmp_path, {"site/p/index.html": PAGE, "list.csv": "url,priority\n/p,0.3\n"})
    dump(tmp_path, providers=both)
    (element,) = url_elements(tmp_path / "out/sitemap.xml").values()
    assert [child.text for child in element] == [BASE + "p/", "0.3"]


def test_two_files_are_two_pages_and_a_redirect_holds_for_one_spelling(tmp_path, both):
    files = {"site/a.html": NOINDEX, "site/a/index.html": PAGE, "site/b/index.html": PAGE}
    write_files(tmp_path, files | {"list.csv": "url,status code\n/b,301\n/c,301\n/c/,200\n"})
    dump(tmp_path, providers=both)
    assert listed(tmp_path) == ["/a/", "/b/", "/c/"]


@pytest.mark.parametrize("value", ["draft", "perhaps", 2])
def test_an_unclear_wish_fails_closed(tmp_path, value):
    (warning,) = dump(tmp_path, ["/", {"url": "/a", "enabled": value}])
    assert warning.endswith(
        f"enabled must be true or false, not '{value}', so the page is left out"
    )
    assert listed(tmp_path) == ["/"]


def test_media_in_an_excluded_or_disallowed_folder_stay_out(tmp_path):
    write_files(tmp_path / "out", {"robots.txt": "User-agent: *\nDisallow: /hr/"})
    images = ["/ok.png", "/internal/plan.png", "/hr/staff.png", "https://cdn.example/hr/a.png"]
    images += ["http://example.org/internal/old.png", "http://example.org/hr/old.png"]
    video = {"title": "T", "description": "D", "thumbnail_url": "/t.png"}
    videos = [video | {"content_url": url} for url in ("/internal/a.mp4", "/ok.mp4")]
    dump(tmp_path, [{"url": "/", "images": images, "videos": videos}], exclude="/internal/")
    home = url_elements(tmp_path / "out/sitemap.xml")[BASE]
    found = home.xpath(".//image:loc/text() | .//video:content_loc/text()", namespaces=NS)
    assert found == [BASE + "ok.png", images[3], BASE + "ok.mp4"]


def test_a_page_in_a_list_and_a_material_site_stays_in_the_themes_list(tmp_path, both):
    themed = PAGE + '<script id="__config" type="application/json">{"base": "%s"}</script>'
    pages = {"out/index.html": themed % ".", "out/a/index.html": themed % ".."}
    write_files(tmp_path, pages | {"list.csv": "/a/index.html\n/shop/1\n"})
    dump(tmp_path, providers=both | {"scan": SCAN | {"path": "out"}})
    assert listed(tmp_path) == ["/", "/a/"]
    assert len(urls(tmp_path / "out/sitemap-index.xml")) == 3


def test_a_second_provider_fills_a_missing_section_and_no_other(tmp_path):
    write_files(tmp_path, {"list.csv": "/a\n/b\n"})
    rows = ["/a", {"url": "/b", "section": "pages"}]
    dump(tmp_path, rows, providers={"list": LIST | {"section": "shop"}})
    out = tmp_path / "out"
    sections = {name: urls(out / name) for name in parts(out / "sitemap.xml")}
    assert sections == {"sitemap.pages.xml": [BASE + "b"], "sitemap.shop.xml": [BASE + "a"]}


@pytest.mark.parametrize("id", [7, "rye-loaf", "0e5c7a52-9b1d-4f0a-8a39-6f4e1c2d3b4a"])
def test_every_writer_gets_the_alternates_of_an_id_or_a_key(tmp_path, id):
    rows = [{"url": f"/{lang}", "id": id, "lang": lang} for lang in ("de", "en")]
    rows.append({"url": "/fr", "id": id, "lang": "fr", "enabled": False})
    assert dump(tmp_path, rows, writers={"xml": {"type": "xml"}, "data": {"type": "jsonl"}}) == []
    expected = {"de": BASE + "de", "en": BASE + "en", "x-default": BASE + "en"}
    lines = (tmp_path / "out/sitemap.jsonl").read_text().splitlines()
    assert [json.loads(line)["alternates"] for line in lines] == [expected] * 2
    assert list(alternates(tmp_path / "out/sitemap.xml").values()) == [expected] * 2


@pytest.mark.parametrize(("id", "shown"), [(7, "7"), ("rye", "'rye'")])
def test_two_rows_of_one_id_and_language_are_named(tmp_path, id, shown):
    rows = [{"url": f"/{at}", "id": id, "lang": lang} for at, lang in enumerate(["de", "de", "en"])]
    (warning,) = dump(tmp_path, rows)
    assert f"{BASE}0 and {BASE}1 both claim to be the 'de' version of the id {shown}," in warning
    assert alternates(tmp_path / "out/sitemap.xml") == {}


def test_translations_that_each_name_only_the_original_become_one_set(tmp_path):
    rows = [Entry(f"/{lang}", lang=lang, alternates={"en": "/en"}) for lang in ("de", "fr", "it")]
    dump(tmp_path, [*rows, "/en"])
    versions = {lang: BASE + lang for lang in ("de", "en", "fr", "it")}
    expected = versions | {"x-default": BASE + "en"}
    assert alternates(tmp_path / "out/sitemap.xml") == dict.fromkeys(versions.values(), expected)


def test_replaced_options_are_checked_as_those_of_a_file(tmp_path):
    config = parse_config({}, tmp_path)
    assert config.replace(output="x").output == tmp_path / "x"
    with pytest.raises(SitemapError, match="option 'outptu' is not known"):
        config.replace(outptu="x")


def test_no_control_character_of_a_file_reaches_the_log(tmp_path):
    write_files(tmp_path, {"list.csv": 'url,"a\n::error::b\x1b[2J"\n/a,1\n'})
    made = pipeline(tmp_path, providers={"list": LIST})
    made.dump()
    (note,) = map(str, made.problems)
    assert r"the column 'a\n::error::b\x1b[2J' is not" in note
    write_files(tmp_path, {"list.csv": 'url,"u\nr\x1bl"\n/a,/b\n'})
    with pytest.raises(SitemapError) as raised:
        dump(tmp_path, providers={"list": LIST})
    assert r"'u\nr\x1bl' both mean" in str(raised.value)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("other", ["/secret/", "/secret.html", "/secret/index.html"])
def test_one_lists_no_holds_for_its_other_spellings(tmp_path, order, other):
    rows = ["/secret,no,text/html", f"{other},yes,text/html"][::order]
    write_files(tmp_path, {"list.csv": "\n".join(["url,enabled,content type", "/,yes,", *rows])})
    dump(tmp_path, providers={"list": LIST})
    assert listed(tmp_path) == ["/"]


@pytest.mark.parametrize("rule", [{"url": "/p/a/"}, {"url": "/p/a"}, {"match": "/p/*/"}])
def test_a_rule_wins_over_a_provider_that_spells_the_page_differently(tmp_path, both, rule):
    rows = "url,priority,section\n/p/a,0.3,own\n"
    write_files(tmp_path, {"site/p/a/index.html": PAGE, "list.csv": rows})
    rules = [{"match": "/p/", "priority": 0.1}, rule | {"priority": 0.9, "section": "ruled"}]
    dump(
        tmp_path, providers=both, transforms={"tune": {"type": "rules", "rules": rules}}, gzip=True
    )
    assert parts(tmp_path / "out/sitemap.xml") == ["sitemap.ruled.xml.gz"]
    (element,) = url_elements(tmp_path / "out/sitemap.xml").values()
    assert [child.text for child in element] == [BASE + "p/a/", "0.9"]


def test_a_rule_sets_clean_values_and_leaves_a_row_with_no_url_alone(tmp_path):
    rules = [
        {"match": "*", "enabled": False},
        {"match": "/a", "enabled": True, "priority": 0.12345, "changefreq": "Daily "},
        {"url": "/a", "section": "Rye Bread"},
    ]
    transforms = {"tune": {"type": "rules", "rules": rules}}
    with pipeline(tmp_path, ["/a", "/b", "mailto:me"], transforms=transforms).collect() as run:
        (entry,) = run.entries()
        assert (entry.priority, entry.changefreq, entry.group) == (0.123, "daily", "rye-bread")
        reasons = {entry.url: entry.reason for entry in run.left_out_entries()}
    assert reasons == {BASE + "b": "excluded", "mailto:me": "invalid"}
