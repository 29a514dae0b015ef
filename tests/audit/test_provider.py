"""The `sitemap` provider."""

import gzip

import pytest

from audit.samples import NOW, ROWS, dated, index, listing, url, urlset
from sitemapng import SitemapError
from support import BASE, dates, dump, sitemapng, snapshot, urls, write_files


def reading(source, **options):
    return {"old": {"type": "sitemap", "source": source} | options}


def test_a_sitemap_that_is_read_and_written_keeps_every_extension(tmp_path):
    rows = [{key: row[key] for key in row.keys() - {"group", "id"}} for row in ROWS]
    dump(tmp_path, rows, NOW, output="first")
    assert dump(tmp_path, now=NOW, providers=reading("first/sitemap.xml")) == []
    written = snapshot(tmp_path / "out")
    assert written == snapshot(tmp_path / "first")
    for tag in (b"<xhtml:link", b"<image:loc", b"<video:restriction", b"<news:name", b"<priority"):
        assert tag in b"".join(written.values())


def test_a_live_index_is_read_through_gzip_and_text(tmp_path, site):
    site.answers = {
        "sitemap.xml": index("a.xml.gz", "b.txt", base=site.url),
        "a.xml.gz": gzip.compress(urlset(dated("a", "2024-01-01T12:00:00+02:00")).encode()),
        "b.txt": f"{BASE}b\r\n",
    }
    source = f"{site.url}sitemap.xml"
    sitemapng("dump", "out", "--base-url", BASE, "--from", source, cwd=tmp_path)
    expected = {f"{BASE}a": "2024-01-01T10:00:00Z", f"{BASE}b": None}
    assert dates(tmp_path / "out/sitemap.xml") == expected


def test_a_bad_value_is_a_warning_that_names_its_line(tmp_path):
    write_files(tmp_path, {"old.xml": urlset(dated("a", "soon"), url("Total", base=""), "<url/>")})
    warnings = sorted(dump(tmp_path, providers=reading("old.xml")))
    assert [text.partition(":")[0] for text in warnings] == [f"old.xml, row {n}" for n in (3, 4, 5)]
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a"]


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        ({}, "no such file"),
        ({"b.xml": listing("b", "c")[:-20]}, r"b\.xml, line 4.*ends too early"),
        ({"b.xml": "<html><body>Oops"}, "HTML page"),
        ({"b.xml": index("old.xml")}, "leads back to itself"),
        ({"b.xml": index("c.xml", base="")}, "not a full"),
    ],
)
def test_any_broken_file_fails_the_run_and_keeps_the_last_dump(tmp_path, broken, words):
    dump(tmp_path, ["kept"])
    before = snapshot(tmp_path / "out")
    write_files(tmp_path, {"old.xml": index("a.xml", "b.xml"), "a.xml": listing("a")} | broken)
    with pytest.raises(SitemapError, match=f"provider 'old' failed.*{words}"):
        dump(tmp_path, providers=reading("old.xml"))
    assert snapshot(tmp_path / "out") == before


def test_another_host_has_to_be_allowed(tmp_path, site, other_site):
    site.answers["sitemap.xml"] = index("a.xml", base=other_site.url)
    other_site.answers["a.xml"] = listing("a")
    source = f"{site.url}sitemap.xml"
    with pytest.raises(SitemapError, match="allow_hosts"):
        dump(tmp_path, providers=reading(source))
    assert other_site.requests == []
    dump(tmp_path, providers=reading(source, allow_hosts=[other_site.host]))
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a"]
