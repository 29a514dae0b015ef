"""Astro and Gatsby announce sitemap-index.xml, so a dump into their folder takes that over."""

import pytest

from audit.samples import index, listing, page
from support import BASE, dump, parts, sitemapng, snapshot, urls, write_files

INDEX = "sitemap-index.xml"
ROBOTS = f"User-agent: *\nAllow: /\nSitemap: {BASE}{INDEX}\n"
SITE = {
    "index.html": page('<meta name="generator" content="Astro v5">'),
    "a/index.html": page(),
    "secret/index.html": page('<meta name="robots" content="noindex">'),
    "filtered/index.html": page(),
    "rss.xml": '<?xml version="1.0"?><rss version="2.0"></rss>',
    "robots.txt": f"{ROBOTS}Sitemap: {BASE}sitemap-0.xml\n",
    INDEX: index("sitemap-0.xml", "sitemap-1.xml"),
    "sitemap-0.xml": listing("", "secret/"),
    "sitemap-1.xml": listing("a", "rss.xml"),
}
PUBLIC = [BASE, f"{BASE}a"]
SCAN = {"scan": {"type": "filesystem", "path": "out"}}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gzip": True},
        {"max_urls": 1},
        {"writers": {"x": {"type": "xml"}, "t": {"type": "text"}}},
    ],
)
def test_the_announced_index_becomes_the_right_one(tmp_path, options):
    out = write_files(tmp_path / "out", SITE | {"sitemap-2.xml": listing("a")})
    assert dump(tmp_path, providers=SCAN, **options) == []
    assert urls(out / INDEX) == urls(out / "sitemap.xml") == PUBLIC
    assert [path.name for path in out.glob("sitemap-[0-9].xml")] == ["sitemap-2.xml"]
    robots = (out / "robots.txt").read_text()
    assert robots.replace(f"Sitemap: {BASE}sitemap.txt\n", "") == ROBOTS
    first = snapshot(out)
    assert dump(tmp_path, providers=SCAN, **options) == []
    assert snapshot(out) == first
    if "writers" not in options:
        assert "0 errors, 0 warnings" in sitemapng("check", "out", cwd=tmp_path).log


def test_the_index_outlives_other_options_and_sources(tmp_path):
    out = write_files(tmp_path / "out", SITE)
    for options in ({"providers": SCAN, "gzip": True}, {"rows": ["/", "/a"]}, {"providers": SCAN}):
        dump(tmp_path, **options)
        assert urls(out / INDEX) == PUBLIC
    assert parts(out / INDEX) == ["sitemap.xml"]
    assert not list(out.glob("*.gz"))


@pytest.mark.parametrize("is_replaceable", [True, False])
def test_a_generator_that_does_not_clean_its_folder_is_read_afresh(tmp_path, is_replaceable):
    out = write_files(tmp_path / "out", SITE)
    dump(tmp_path, providers=SCAN)
    for name in ("new/", "newer/"):
        paths = ["", name] + ["on-demand/"] * (not is_replaceable)
        files = {INDEX: index("sitemap-0.xml"), "sitemap-0.xml": listing(*paths)}
        write_files(out, files | {f"{name}index.html": page()})
        for _ in range(2):
            dump(tmp_path, providers=SCAN)
            assert urls(out / "sitemap.xml") == [BASE, BASE + name]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"sitemap-1.xml": listing("a", "on-demand/")}, f"sitemap-1.xml lists {BASE}on-demand/"),
        ({"sitemap-1.xml": "Notes"}, "It names sitemap-1.xml"),
        (
            {INDEX: index("sitemap-0.xml", "my.xml"), "my.xml": listing("a")},
            "It names my.xml",
        ),
        ({INDEX: index("sitemap-0.xml", "../sitemap-1.xml")}, "It names ../sitemap-1.xml"),
    ],
)
def test_files_that_may_hold_more_stay_with_a_warning(tmp_path, files, cause):
    out = write_files(tmp_path / "out", SITE | files)
    warnings = dump(tmp_path, providers=SCAN)
    assert [cause in each for each in warnings if "is not replaced" in each] == [True]
    for name, content in (SITE | files).items():
        assert name == "robots.txt" or (out / name).read_text() == content


def test_the_warnings_advice_lets_the_index_be_replaced(tmp_path):
    files = {
        INDEX: index("sitemap-0.xml", "shop.xml"),
        "sitemap-0.xml": listing("", "on-demand/"),
        "shop.xml": listing(),
    }
    out = write_files(tmp_path / "out", SITE | files)
    dump(tmp_path, ["/on-demand/"], providers=SCAN, include_sitemaps=["/shop.xml"])
    assert parts(out / INDEX) == ["sitemap.pages.xml", "shop.xml"]
    assert urls(out / "sitemap.pages.xml") == [BASE, f"{BASE}on-demand/"]
    assert (out / "shop.xml").read_text() == listing()


@pytest.mark.parametrize(
    "options",
    [
        {"rows": ["/", "/secret/", "/a", "/rss.xml"]},
        {"providers": SCAN, "output": "maps"},
        {"providers": SCAN | {"old": {"type": "sitemap", "source": "out/sitemap-1.xml"}}},
    ],
    ids=["not scanned", "another folder", "an input"],
)
def test_other_dumps_leave_the_generators_files_alone(tmp_path, options):
    out = write_files(tmp_path / "out", SITE)
    dump(tmp_path, **options)
    for name in (INDEX, "sitemap-0.xml", "sitemap-1.xml"):
        assert (out / name).read_text() == SITE[name]
