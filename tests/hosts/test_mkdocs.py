import gzip
from datetime import date

import pytest

from sites import front_matter, mkdocs, mkdocs_site
from support import BASE, NS, commit, dates, git, parts, snapshot, url_elements, urls, write_files


def test_one_line_replaces_the_built_in_sitemap_and_its_gzipped_copy(tmp_path):
    mkdocs_site(tmp_path, {"index.md": "# Home", "guide/start.md": "# Start"})
    log = mkdocs(tmp_path).log
    site = tmp_path / "site"
    assert dates(site / "sitemap.xml") == {BASE: None, BASE + "guide/start/": None}
    assert (
        gzip.decompress((site / "sitemap.xml.gz").read_bytes())
        == (site / "sitemap.xml").read_bytes()
    )
    assert sorted(path.name for path in site.glob("*sitemap*")) == ["sitemap.xml", "sitemap.xml.gz"]
    assert "2 URLs listed" in log
    assert "skipped" not in log


@pytest.mark.parametrize("directory_urls", [True, False])
def test_urls_are_those_of_mkdocs_byte_for_byte(tmp_path, directory_urls):
    names = [
        "index.md",
        "100%.md",
        "a&b.md",
        "it's here.md",
        "größe/日本.md",
        "c#.md",
        "x/README.md",
    ]
    mkdocs_site(tmp_path, dict.fromkeys(names, "# Page"), use_directory_urls=directory_urls)
    mkdocs(tmp_path)
    ours = urls(tmp_path / "site/sitemap.xml")
    config = tmp_path / "mkdocs.yml"
    config.write_text(config.read_text().replace("- sitemapng", "- search"))
    mkdocs(tmp_path)
    assert len(ours) == len(names)
    assert ours == urls(tmp_path / "site/sitemap.xml")


def test_every_reason_to_leave_a_page_out(tmp_path):
    pages = {
        "index.md": "# Home",
        "unlinked.md": "Not in the navigation, but public.",
        "errors/404.md": "About the status 404.",
        "about-robots.md": '```\n<meta name="robots" content="noindex">\n```',
        "previews.md": '<meta name="robots" content="max-image-preview:none">',
        "off.md": front_matter(sitemap=False),
        "off-as-text.md": "Sitemap: No\n\nText.",
        "private/deep/page.md": "Excluded by pattern.",
        "meta.md": front_matter(robots="noindex, follow"),
        "tags.md": front_matter(meta=[{"name": "robots", "content": "none"}]),
        "body.md": "Text.\n\n<META NAME=ROBOTS CONTENT=NOINDEX>",
        "moved.md": '<meta http-equiv="refresh" content="0; url=../unlinked/">',
        "copy.md": front_matter(template="copy.html"),
        "empty.md": front_matter(template="empty.html"),
        "blocked.md": "Disallowed.",
        "404.md": "Not found.",
        "draft.md": "A draft.",
        "robots.txt": "User-agent: *\nDisallow: /blocked/\n",
    }
    write_files(
        tmp_path / "theme",
        {"empty.html": "", "copy.html": '<link rel="canonical" href="https://else.example/">'},
    )
    mkdocs_site(
        tmp_path,
        pages,
        {"exclude": ["private/"]},
        theme={"name": "mkdocs", "custom_dir": "theme"},
        draft_docs="draft.md",
        not_in_nav="unlinked.md",
    )
    log = mkdocs(tmp_path).log
    listed = ["", "about-robots/", "errors/404/", "previews/", "unlinked/"]
    assert urls(tmp_path / "site/sitemap.xml") == [BASE + path for path in listed]
    assert (
        "12 left out (names another page as canonical: 1, draft or hidden: 1, "
        "error page: 1, excluded by you: 3, not available: 1, marked noindex: 3, redirects: 1, "
        "disallowed by robots.txt: 1)"
    ) in log
    assert (tmp_path / "site/robots.txt").read_text() == (
        f"User-agent: *\nDisallow: /blocked/\nSitemap: {BASE}sitemap.xml\n"
    )


def test_page_values_and_dates(tmp_path):
    values = {"lastmod": date(2020, 5, 6), "priority": 0.1234, "changefreq": "Weekly"}
    mkdocs_site(tmp_path, {"index.md": "Home", "a.md": front_matter(sitemap=values), "b.md": "B"})
    commit(tmp_path, "2024-01-01T10:00:00Z")
    commit(tmp_path, "2024-02-01T12:00:00+02:00", {"docs/b.md": "B, edited"})
    write_files(tmp_path, {"docs/untracked.md": "New"})
    mkdocs(tmp_path)
    sitemap = tmp_path / "site/sitemap.xml"
    assert dates(sitemap) == {
        BASE: "2024-01-01T10:00:00Z",
        BASE + "a/": "2020-05-06",
        BASE + "b/": "2024-02-01T10:00:00Z",
        BASE + "untracked/": None,
    }
    elements = url_elements(sitemap)
    assert [child.text for child in elements[BASE + "a/"]][2:] == ["weekly", "0.123"]
    assert len(elements[BASE]) == 2
    first = sitemap.read_bytes(), sitemap.with_suffix(".xml.gz").read_bytes()
    mkdocs(tmp_path, env={"TZ": "Pacific/Kiritimati", "SOURCE_DATE_EPOCH": "1000000000"})
    assert (sitemap.read_bytes(), sitemap.with_suffix(".xml.gz").read_bytes()) == first


def test_a_shallow_clone_invents_no_date_and_passes_strict(tmp_path):
    origin = mkdocs_site(tmp_path / "origin", {"index.md": "Home", "a.md": "A", "b.md": "B"})
    commit(origin, "2024-01-01T10:00:00Z")
    commit(origin, "2024-02-01T10:00:00Z", {"docs/a.md": "A2"})
    commit(origin, "2024-03-01T10:00:00Z", {"docs/b.md": "B2"})
    git(tmp_path, "clone", "-q", "--depth", "2", origin.as_uri(), "clone")
    log = mkdocs(tmp_path / "clone").log
    assert dates(tmp_path / "clone/site/sitemap.xml") == {
        BASE: None,
        BASE + "a/": None,
        BASE + "b/": "2024-03-01T10:00:00Z",
    }
    assert log.count("clone all history") == 1


def test_bad_values_name_their_file_and_count_under_strict(tmp_path):
    pages = {
        "index.md": front_matter(sitemap={"priority": 7, "changefreq": "daily"}),
        "soon.md": front_matter(sitemap={"lastmod": "2999-01-01"}),
        "typo.md": front_matter(sitemap={"prioirty": 1}),
        "list.md": front_matter(sitemap=["x"]),
        "yaml.md": "---\nsitemap:\n  lastmod: 2024-13-45\n---\nText.",
    }
    mkdocs_site(tmp_path, pages)
    log = mkdocs(tmp_path, expect=1).log
    assert "index.md: priority must be between 0 and 1, not '7'" in log
    assert "soon.md: lastmod '2999-01-01' is in the future" in log
    assert "typo.md: unknown key 'sitemap.prioirty' is ignored. Did you mean 'priority'?" in log
    assert "list.md: sitemap" in log
    assert "yaml.md: its front matter is not valid YAML" in log
    elements = url_elements(tmp_path / "site/sitemap.xml")
    assert len(elements) == 4
    assert [child.text for child in elements[BASE]] == [BASE, "daily"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exlude": ["a"]}, "option 'exlude' is not known. Did you mean 'exclude'?"),
        ({"writers": {"w": {"type": "xmll"}}}, "Did you mean 'xml'?"),
        ({"report": "docs/report.html"}, "would be published"),
        ({"ledger": "site/ledger.jsonl"}, "would be published"),
        ({"providers": {"more": {"type": "list", "path": "no.txt"}}}, "provider 'more' failed"),
    ],
)
def test_a_bad_option_stops_the_build(tmp_path, options, message):
    mkdocs_site(tmp_path, {"index.md": "Home"}, options)
    assert message in mkdocs(tmp_path, "build", expect=1).log
    assert not (tmp_path / "site/sitemap.xml").exists()


def test_a_date_that_reads_two_ways_stops_the_build(tmp_path):
    pages = {
        "index.md": front_matter(sitemap={"lastmod": "01/02/2024"}),
        "other.md": front_matter(sitemap={"lastmod": "13/02/2024"}),
    }
    log = mkdocs(mkdocs_site(tmp_path, pages), "build", expect=1).log
    assert "index.md: the date '01/02/2024' could be day first or month first" in log
    assert not (tmp_path / "site/sitemap.xml").exists()


def test_without_site_url_it_warns_and_writes_nothing(tmp_path):
    mkdocs_site(tmp_path, {"index.md": "Home"}, site_url=None)
    assert "site_url is not set" in mkdocs(tmp_path, "build").log
    assert not list((tmp_path / "site").glob("sitemap*"))
    mkdocs(tmp_path, expect=1)


def test_base_url_overrides_site_url_and_a_sub_path_names_the_robots_line(tmp_path):
    mkdocs_site(
        tmp_path, {"index.md": "Home", "a.md": "A"}, {"base_url": "https://new.example/docs"}
    )
    log = mkdocs(tmp_path).log
    base = "https://new.example/docs/"
    assert urls(tmp_path / "site/sitemap.xml") == [base, base + "a/"]
    assert f"add 'Sitemap: {base}sitemap.xml' to that file" in log


def test_sections_files_images_and_other_providers(tmp_path):
    pages = {
        "index.md": "![a](img/a.png) ![b](https://cdn.example/b.png) <img src='gone.png'>",
        "api/x.md": "X",
        "own.md": front_matter(sitemap={"section": "Special"}),
        "img/a.png": b"png",
        "manual v1.pdf": b"pdf",
        "static.html": '<meta name="robots" content="noindex">',
    }
    options = {
        "sections": {"api": ["/api/"]},
        "files": ["*.pdf", "*.html", "*.xml"],
        "images": True,
        "gzip": True,
        "robots": True,
        "providers": {"shop": {"type": "list", "path": "shop.txt", "section": "shop"}},
    }
    mkdocs_site(tmp_path, pages, options)
    commit(tmp_path, "2024-01-01T10:00:00Z", {"shop.txt": "/shop/1\n/api/x/index.html\n"})
    mkdocs(tmp_path.parent, "build", "--strict", "-f", tmp_path / "mkdocs.yml")
    index = tmp_path / "site/sitemap.xml"
    sections = ("api", "pages", "shop", "special")
    assert parts(index) == [f"sitemap.{name}.xml.gz" for name in sections]
    assert urls(index) == [BASE + p for p in ("", "api/x/", "manual%20v1.pdf", "own/", "shop/1")]
    assert dates(index)[BASE + "manual%20v1.pdf"] == "2024-01-01T10:00:00Z"
    images = url_elements(index)[BASE].findall("image:image/image:loc", NS)
    assert [image.text for image in images] == [BASE + "img/a.png", "https://cdn.example/b.png"]
    assert (tmp_path / "site/robots.txt").read_text().endswith(f"Sitemap: {BASE}sitemap.xml\n")
    assert not [name for name in snapshot(tmp_path / "site") if name.startswith(".")]


def test_a_plain_build_loads_no_heavy_library(tmp_path):
    hook = """
        import sys
        def on_shutdown():
            print("LOADED", {"aiohttp", "sqlalchemy", "werkzeug", "rich"} & sys.modules.keys())
    """
    write_files(tmp_path, {"hook.py": hook})
    mkdocs_site(tmp_path, {"index.md": "Home"}, hooks=["hook.py"])
    assert "LOADED set()" in mkdocs(tmp_path).log


def test_noindex_counts_on_a_page_that_ends_in_text(tmp_path):
    template = "<meta name=robots content=noindex><p>This is not the canonical page."
    write_files(tmp_path, {"theme/bare.html": template})
    pages = {"index.md": "Home", "bare.md": front_matter(template="bare.html")}
    mkdocs(mkdocs_site(tmp_path, pages, theme={"name": "mkdocs", "custom_dir": "theme"}))
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]
