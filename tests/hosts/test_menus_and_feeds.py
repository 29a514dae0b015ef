"""A menu and a feed are no pages, under MkDocs, under Zensical and in a scan."""

import pytest

from audit.samples import listing, page
from sites import MATERIAL, mkdocs, mkdocs_site
from support import BASE, dump, run, sitemapng, urls, write_files

FEEDS = {
    "rss.xml": '\ufeff<?xml version="1.0"?>\n<?xml-stylesheet href="a"?><!--x--><rss version="2">',
    "atom.xml": '<feed xml:lang="en" xmlns="http://www.w3.org/2005/Atom"><title>A</title></feed>',
    "old.rdf": '<rdf:RDF xmlns="http://purl.org/rss/1.0/"></rdf:RDF>',
    "feed.json": '{"title": "A", "version": "https:\\/\\/jsonfeed.org\\/version\\/1.1"}',
    "feed/index.html": '<rss version="2.0"><channel><title>A</title></channel></rss>',
}
DOCUMENTS = {"data.xml": "<feed kind='hay'><rss /></feed>", "data.json": '{"version": "1"}'}
PAGES = {
    "index.md": "* [API](api/a.md)",
    "SUMMARY.md": "# Menu\n\n* [Home](index.md)\n* Reference\n    * [A](api/a.md)\n    * api/*.md",
    "api/SUMMARY.md": "1. [`a`](a.md)",
    "api/a.md": "# A",
    "talk/SUMMARY.md": "# Summary\n\n* We agreed on [A](../api/a.md).",
}
FILES = ["*.xml", "*.json", "*.rdf", "/feed/", "!/search*"]
LISTED = ["", "api/a/", "data.json", "data.xml", "talk/SUMMARY/"]


@pytest.mark.parametrize("theme", [MATERIAL, "mkdocs", "readthedocs"])
def test_under_mkdocs_and_in_a_scan(tmp_path, theme):
    mkdocs(mkdocs_site(tmp_path, PAGES, theme=theme), "build")
    expected = [BASE + path for path in LISTED if "data" not in path]
    assert urls(tmp_path / "site/sitemap.xml") == expected
    assert "0 errors, 0 warnings" in sitemapng("check", "site", cwd=tmp_path).log
    dump(tmp_path, providers={"p": {"type": "filesystem", "path": "site", "use_sitemaps": False}})
    assert [url for url in urls(tmp_path / "out/sitemap.xml") if "search" not in url] == expected


def test_a_pattern_in_files_takes_no_feed(tmp_path):
    mkdocs_site(tmp_path, PAGES | FEEDS | DOCUMENTS, {"files": FILES}, theme=MATERIAL)
    run("mkdocs", "build", cwd=tmp_path)
    assert urls(tmp_path / "site/sitemap-index.xml") == [BASE + path for path in LISTED]


@pytest.mark.parametrize("nav_file", ["SUMMARY.md", "menu.md", "index.md"])
def test_under_zensical(tmp_path, nav_file):
    pages = PAGES | FEEDS | DOCUMENTS | {nav_file: PAGES["index.md"]}
    del pages["talk/SUMMARY.md"]
    mkdocs_site(tmp_path, pages, {"files": FILES}, [{"literate-nav": {"nav_file": nav_file}}])
    run("zensical", "build", cwd=tmp_path)
    sitemapng("dump", cwd=tmp_path)
    assert urls(tmp_path / "site/sitemap-index.xml") == [BASE + path for path in LISTED[:-1]]


def test_a_feed_in_the_generators_sitemap_is_dropped(tmp_path):
    sitemap = listing("", *FEEDS, *DOCUMENTS)
    files = FEEDS | DOCUMENTS | {"index.html": page(), "sitemap.xml": sitemap}
    write_files(tmp_path / "site", files)
    dump(tmp_path, providers={"p": {"type": "filesystem", "path": "site"}})
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}data.json", f"{BASE}data.xml"]
