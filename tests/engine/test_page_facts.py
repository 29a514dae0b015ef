"""What a page says is read as a browser reads it, and alike by everything that asks."""

import sys
from operator import attrgetter
from random import Random

import pytest

from audit.samples import NOINDEX, codes, listing, live_site, page
from sitemapng import SitemapError
from sitemapng.audit import check
from sitemapng.pages import site_files
from sitemapng.pages.facts import inspect
from sitemapng.pages.non_pages import why_no_page
from sitemapng.pages.tags import may_object
from support import BASE, dump, pipeline, run, urls, write_files

SCAN = {"scan": {"type": "filesystem", "path": "html"}}
HIDDEN = {
    "utf-16": page(NOINDEX).encode("utf-16"),
    "utf-16-be": ("\ufeff" + page(NOINDEX)).encode("utf-16-be"),
    "unclosed": page(body="<div>x" * 3000 + NOINDEX).encode(),
    "odd-names": page(body='<div @a="\x01"><o:p>\x0c' * 3000 + NOINDEX).encode(),
    "after-the-end": (page() + NOINDEX).encode(),
    "bracket": page('<meta data-rule="a > b" name=robots content=noindex>').encode(),
    "capitals": page(NOINDEX).upper().encode(),
}


def entries(folder, provider, **options):
    with pipeline(folder, providers=provider, **options).collect() as collected:
        return {entry.url: entry for entry in collected.entries()}


@pytest.mark.parametrize("html", HIDDEN.values(), ids=HIDDEN)
def test_the_scan_the_crawler_and_both_checkers_find_the_same_noindex(tmp_path, html):
    home = page(body='<a href="a.html">a</a>')
    files = {"index.html": home, "a.html": html, "list.xml": listing("", "a.html")}
    write_files(tmp_path / "html", files)
    assert codes(check(tmp_path / "html")) == {"page-noindex": 1}
    (tmp_path / "html/list.xml").unlink()
    assert list(entries(tmp_path, SCAN)) == [BASE]
    with live_site() as site:
        sitemap = listing("", "a.html", base=site.url)
        site.answers = {"": home, "a.html": html, "sitemap.xml": sitemap}
        assert codes(check(site.url, pages=True)) == {"page-noindex": 1}
        crawl = {"site": {"type": "crawler", "url": site.url, "delay": 0}}
        assert list(entries(tmp_path, crawl)) == [BASE]


def test_a_declared_charset_holds_for_titles_and_links(tmp_path):
    home = '<meta charset="windows-1252"><title>€ café</title><a href="café.html">a</a>'
    other = '<meta charset="windows-1252"><link rel="canonical" href="café.html">Text'
    home, other = home.encode("cp1252"), other.encode("cp1252")
    write_files(tmp_path / "html", {"index.html": home, "café.html": other})
    with live_site() as site:
        site.answers = {"": home, "caf%C3%A9.html": other}
        for provider in (SCAN, {"site": {"type": "crawler", "url": site.url, "delay": 0}}):
            found = entries(tmp_path, provider)
            assert sorted(found) == [BASE, f"{BASE}caf%C3%A9.html"]
            assert found[BASE].title == "€ café"


def test_the_charset_of_the_header_wins():
    html = "<meta charset=utf-8><title>Да</title>".encode("koi8-r")
    assert inspect(html, BASE, [("content-TYPE", "text/html; charset=koi8-r")]).title == "Да"


def test_links_and_text_survive_unclosed_elements():
    facts = inspect(page(body="<div>x" * 3000 + '<a href="/last">y</a>z').encode(), BASE)
    assert facts.links() == {f"{BASE}last"}
    assert "".join(facts.tree.find("body").itertext()) == "x" * 3000 + "yz"


def test_parsing_only_the_start_of_a_page_loses_no_fact(monkeypatch):
    pieces = [
        *("<title>", "</title>", "<!--", "-->", "<script>", "</script>", "<textarea>", "<p>", "x"),
        *('<a title="', '">', "</head>", "</html>", '<meta a="', "<link rel=icon href=a>"),
        *(NOINDEX, NOINDEX.upper(), "<link rel=canonical href=/x>", '<base href="/b/">'),
        *("<meta content='a>b' name=generator>", "<link rel=alternate hreflang=de href=d>"),
        "<link title='<meta name=date>' rel=canonical href=/y>",
    ]
    choose = Random(1).choices
    pages = ["".join(choose(pieces, k=6)).encode() for _ in range(2000)]
    said = attrgetter("robots", "canonical", "base", "generator", "alternates")
    from_start = [said(inspect(html, BASE)) for html in pages]
    monkeypatch.setattr("sitemapng.pages.facts.up_to_last_statement", lambda html: html)
    assert from_start == [said(inspect(html, BASE)) for html in pages]
    assert [why_no_page("a.html", html) for html in pages].count(None) > 1000


def test_a_page_that_is_not_parsed_has_no_objection():
    url = f"{BASE}a/"
    harmless = [f'<link rel="canonical" href="{url}">', f"<link href={url} rel=canonical>"]
    harmless += ['<meta name=description content="It&#39;s both">', "<title>x</title>", "<p>"]
    assert not may_object("".join(harmless).encode(), url)
    pieces = [
        *harmless * 4,
        *("<!--", "-->", '<meta a="', '">', NOINDEX, NOINDEX.upper(), '<base href="/b/">'),
        *("<meta name=bingbot content=none>", "<meta name=r&#111;bots content=noindex>"),
        *("<meta http-equiv=Refresh content='0;/b'>", f"<link rel=canonical href='{url}b'>"),
        *(f'<link rel=canonical data-href="{url}" HREF=b>', f'<link rel=canonical href="{url} b">'),
    ]
    choose = Random(1).choices
    pages = ["".join(choose(pieces, k=4)).encode() for _ in range(3000)]
    passed = [inspect(html, url) for html in pages if not may_object(html, url)]
    assert len(passed) > 300
    assert {(facts.objection(), facts.robots) for facts in passed} == {(None, None)}


def test_a_stub_that_leads_to_another_spelling_is_a_redirect(tmp_path):
    def refresh(to):
        return page(f'<meta http-equiv="refresh" content="0; url={to}">', "Text")

    files = {"a.html": refresh("a/"), "a/index.html": page(), "live/index.html": refresh("./")}
    write_files(tmp_path / "html", files)
    dump(tmp_path, providers=SCAN)
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a/", f"{BASE}live/"]
    write_files(tmp_path / "html", {"sitemap.xml": listing("a.html", "a/", "live/")})
    assert codes(check(tmp_path / "html")) == {"page-redirect": 1}


def test_a_page_past_the_limit_is_named_and_can_be_left_out(tmp_path):
    write_files(tmp_path / "html", {"index.html": page(), "huge.html": page()})
    with (tmp_path / "html/huge.html").open("ab") as stream:
        stream.truncate(60_000_000)
    words = f"huge.html has 60,000,000 bytes, .* {site_files.MAX_PAGE_BYTES:,}"
    with pytest.raises(SitemapError, match=f"{words}.*'exclude'"):
        dump(tmp_path, providers=SCAN)
    dump(tmp_path, providers=SCAN, exclude="huge.html", output="html")
    assert urls(tmp_path / "html/sitemap.xml") == [BASE]
    with pytest.raises(SitemapError, match=f"{words}.*--ignore"):
        check(tmp_path / "html")
    assert codes(check(tmp_path / "html", ignore=["huge.html"])) == {}


def test_a_host_build_imports_neither_the_decoder_nor_an_http_library(tmp_path):
    files = {"mkdocs.yml": f"site_name: S\nsite_url: {BASE}\nplugins: [sitemapng]"}
    write_files(tmp_path, files | {"docs/index.md": "# Home"})
    result = run(sys.executable, "-X", "importtime", "-m", "mkdocs", "build", cwd=tmp_path)
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert imported & {"msgspec", "lxml", "w3lib", "urllib3", "aiohttp"} == {"msgspec"}
