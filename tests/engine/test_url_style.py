import pytest

from audit.samples import listing
from sites import MATERIAL, mkdocs, mkdocs_site
from support import BASE, alternates, commit, dates, dump, sitemapng, urls, write_files

DOCS = BASE + "docs/"
PAGES = dict.fromkeys(["index.html", "a.html", "b/index.html", "c.html", "c/index.html"], "<p>Text")
SCAN = {"scan": {"type": "filesystem", "path": "out"}}


def listed(folder):
    return [url.removeprefix(DOCS) for url in urls(folder / "out/sitemap.xml")]


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("files", ["", "a.html", "b/", "c.html", "c/"]),
        ("clean", ["", "a", "b/", "c", "c/"]),
        ("bare", ["", "a", "b", "c", "c/"]),
    ],
)
def test_each_style_lists_each_page_once_and_passes_check(tmp_path, style, expected):
    write_files(tmp_path / "out", PAGES)
    dump(tmp_path, base_url=DOCS, providers=SCAN, url_style=style)
    assert listed(tmp_path) == expected
    sitemapng("check", "out", "--strict", "--base-url", DOCS, cwd=tmp_path)


@pytest.mark.parametrize(
    ("style", "expected"),
    [(None, "a b"), ("files", "a.html b/"), ("clean", "a b/"), ("bare", "a b")],
)
def test_a_chosen_style_wins_over_the_generators_spelling(tmp_path, style, expected):
    links = '<link rel="alternate" hreflang="en" href="/docs/a">'
    links += '<link rel="alternate" hreflang="de" href="/docs/b">'
    pages = dict.fromkeys(["a.html", "b/index.html"], f"{links}<p>Text")
    write_files(tmp_path / "out", pages | {"sitemap.xml": listing("a", "b", base=DOCS)})
    dump(tmp_path, base_url=DOCS, providers=SCAN, url_style=style)
    assert listed(tmp_path) == expected.split()
    en, de = (DOCS + path for path in expected.split())
    assert alternates(tmp_path / "out/sitemap.xml")[de] == {"en": en, "de": de, "x-default": en}


def test_a_header_holds_for_the_spelling_that_the_style_restores(tmp_path):
    files = {
        "sitemap.xml": listing("a", "b", base=DOCS),
        "_headers": "/*.html\n X-Robots-Tag: none",
    }
    write_files(tmp_path / "out", dict.fromkeys(["a.html", "b/index.html"], "<p>Text") | files)
    dump(tmp_path, base_url=DOCS, providers=SCAN, url_style="files")
    assert listed(tmp_path) == ["b/"]


def test_a_second_scan_finds_the_file_of_a_page_that_got_a_slash(tmp_path, monkeypatch):
    monkeypatch.setenv("VERCEL", "1")
    page = '<meta name="generator" content="Hugo"><p>Text'
    files = dict.fromkeys(["out/index.html", "out/a.html", "out/omitted.html"], page)
    files["out/sitemap.xml"] = listing("", "a.html", base=DOCS)
    write_files(tmp_path, files | {"vercel.json": '{"cleanUrls": true, "trailingSlash": true}'})
    for _ in range(2):
        assert dump(tmp_path, base_url=DOCS, providers=SCAN) == []
        assert listed(tmp_path) == ["", "a/"]


WRANGLER_JSONC = """
    {"$schema": "https://example.org/", /* "html_handling": "none" */
     // "html_handling": "none",
     "assets": {"html_handling": "force-trailing-slash",},}
"""


@pytest.mark.parametrize(
    ("name", "config", "expected"),
    [
        ("vercel.json", "{}", "1.2/ a.html c++/ p/1"),
        ("vercel.json", '{"cleanUrls": true}', "1.2/ a c++/ p/1"),
        ("vercel.json", '{"trailingSlash": true}', "1.2 a.html c++/ p/1/"),
        ("vercel.json", '{"trailingSlash": false}', "1.2 a.html c++ p/1"),
        ("vercel.json", '{"cleanUrls": true, "trailingSlash": true}', "1.2 a/ c++/ p/1/"),
        ("wrangler.toml", "# html_handling = 'none'", "1.2/ a c%2B%2B/ p/1"),
        ("wrangler.toml", "assets.html_handling = 'none'", "1.2/ a.html c++/ p/1"),
        ("wrangler.json", '{"html_handling": "drop-trailing-slash"}', "1.2 a c%2B%2B p/1"),
        ("wrangler.jsonc", WRANGLER_JSONC, "1.2/ a/ c%2B%2B/ p/1"),
    ],
)
def test_a_services_config_spells_the_urls_there(tmp_path, monkeypatch, name, config, expected):
    pages = ["out/index.html", "out/1.2/index.html", "out/a.html", "out/c++/index.html"]
    write_files(tmp_path, dict.fromkeys(pages, "<p>Text") | {name: config})
    dump(tmp_path, ["p/1"], base_url=DOCS, providers=SCAN)
    assert listed(tmp_path) == ["", "1.2/", "a.html", "c++/", "p/1"]
    monkeypatch.setenv("VERCEL" if name == "vercel.json" else "WORKERS_CI", "1")
    dump(tmp_path, ["p/1"], base_url=DOCS, providers=SCAN)
    assert listed(tmp_path) == ["", *expected.split()]
    sitemapng("check", "out", "--strict", "--base-url", DOCS, cwd=tmp_path)


@pytest.mark.parametrize("variable", ["CF_PAGES", "WORKERS_CI"])
def test_on_cloudflare_built_files_are_clean_by_default(tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    write_files(tmp_path / "out", {"a.html": "<p>Text"})
    dump(tmp_path, ["app.html"], base_url=DOCS, providers=SCAN)
    assert listed(tmp_path) == ["a", "app.html"]
    dump(tmp_path, ["app.html"], base_url=DOCS, providers=SCAN, url_style="files")
    assert listed(tmp_path) == ["a.html", "app.html"]


def test_a_chosen_style_holds_for_rows_and_their_alternates(tmp_path):
    rows = [{"url": "en.html", "lang": "en", "alternates": {"de": "de/"}}, "de/", "de", "p.html?a"]
    dump(tmp_path, rows, base_url=DOCS, url_style="bare")
    assert listed(tmp_path) == ["de", "en", "p.html?a"]
    expected = {"de": DOCS + "de", "en": DOCS + "en", "x-default": DOCS + "en"}
    assert alternates(tmp_path / "out/sitemap.xml") == {
        DOCS + "de": expected,
        DOCS + "en": expected,
    }


def test_alternates_name_each_page_as_it_is_listed(tmp_path, monkeypatch):
    monkeypatch.setenv("CF_PAGES", "1")
    write_files(tmp_path / "out", {"en.html": "<p>Text"})
    rows = [{"url": "app.html", "lang": "de", "alternates": {"en": "en.html"}}]
    dump(tmp_path, rows, base_url=DOCS, providers=SCAN)
    expected = {"de": DOCS + "app.html", "en": DOCS + "en", "x-default": DOCS + "en"}
    assert alternates(tmp_path / "out/sitemap.xml") == dict.fromkeys(expected.values(), expected)


def test_the_theme_keeps_its_spelling_and_the_ledger_its_pages(tmp_path):
    pages = {"index.md": "Home", "a.md": "A"}
    mkdocs_site(
        tmp_path, pages, {"ledger": "ledger.jsonl"}, theme=MATERIAL, use_directory_urls=False
    )
    commit(tmp_path, "2024-01-01T10:00:00Z")
    mkdocs(tmp_path)
    before, ledger = dates(tmp_path / "site/sitemap.xml"), (tmp_path / "ledger.jsonl").read_text()
    mkdocs(tmp_path, env={"CF_PAGES": "1"})
    assert dates(tmp_path / "site/sitemap.xml") == before
    assert dates(tmp_path / "site/sitemap-index.xml") == dict.fromkeys(
        [BASE, BASE + "a"], "2024-01-01T10:00:00Z"
    )
    assert (tmp_path / "ledger.jsonl").read_text() == ledger


@pytest.mark.parametrize("rule", ["/docs/a$", "/docs/a.html"])
def test_robots_txt_holds_for_the_built_and_the_listed_spelling(tmp_path, rule):
    write_files(tmp_path / "out", {"robots.txt": f"User-agent: *\nDisallow: {rule}\n"})
    dump(tmp_path, ["docs/a.html", "docs/b.html"], url_style="clean")
    assert listed(tmp_path) == ["b"]


def test_no_page_moves_to_the_address_of_one_that_stays_out(tmp_path):
    noindex = '<meta name="robots" content="noindex"><p>Text'
    write_files(tmp_path / "out", PAGES | {"c.html": noindex})
    rows = [{"url": "r", "enabled": False}, "r.html"]
    dump(tmp_path, rows, base_url=DOCS, providers=SCAN, url_style="bare")
    assert listed(tmp_path) == ["", "a", "b", "c/"]
