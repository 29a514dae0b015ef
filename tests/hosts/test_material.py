import json
import shutil
from datetime import date

import pytest

from sites import MATERIAL, front_matter, mkdocs, mkdocs_site
from support import BASE, dates, http_server, parts, urls, write_files

PAGES = {
    "index.md": "# Home\n\n[Start](guide/start.md) [Secret](secret.md) [Manual](manual.pdf)",
    "guide/start.md": "# Start",
    "secret.md": "# Secret",
    "manual.pdf": b"%PDF-1.4\n",
}
OPTIONS = {"sections": {"guide": ["guide/"]}, "exclude": ["secret/"], "files": ["*.pdf"]}
INSTANT = MATERIAL | {"features": ["navigation.instant"]}


def test_sitemap_xml_stays_flat_and_the_whole_set_has_its_own_index(tmp_path):
    mkdocs_site(tmp_path, PAGES, OPTIONS | {"robots": True}, theme=MATERIAL)
    log = mkdocs(tmp_path).log
    site = tmp_path / "site"
    assert parts(site / "sitemap.xml") == []
    assert urls(site / "sitemap.xml") == [BASE, BASE + "guide/start/"]
    assert urls(site / "sitemap-index.xml") == [BASE, BASE + "guide/start/", BASE + "manual.pdf"]
    assert f"Sitemap: {BASE}sitemap-index.xml" in (site / "robots.txt").read_text()
    assert f"{BASE}sitemap-index.xml" in log


def test_max_urls_and_include_sitemaps_leave_the_themes_list_whole(tmp_path):
    index = f"<sitemapindex><sitemap><loc>{BASE}forum.xml</loc></sitemap></sitemapindex>"
    options = {"max_urls": 2, "include_sitemaps": ["/forum.xml"]}
    mkdocs(mkdocs_site(tmp_path, PAGES | {"sitemap.xml": index}, options, theme=MATERIAL))
    site, pages = tmp_path / "site", [BASE, BASE + "guide/start/", BASE + "secret/"]
    assert urls(site / "sitemap.xml") == pages
    *own, other = parts(site / "sitemap-index.xml")
    assert other == "forum.xml" and len(own) > 1
    assert sorted(url for name in own for url in urls(site / name)) == pages


def test_a_script_that_reads_the_themes_config_does_not_hide_the_theme(tmp_path):
    template = """
        {% extends "base.html" %}
        {% block scripts %}{{ super() }}
        <script>if (0 < 1) document.getElementById("__config")</script>
        {% endblock %}
    """
    write_files(tmp_path, {"theme/main.html": template})
    mkdocs(mkdocs_site(tmp_path, PAGES, OPTIONS, theme=MATERIAL | {"custom_dir": "theme"}))
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, BASE + "guide/start/"]


def test_the_theme_gets_its_list_whichever_writers_there_are(tmp_path):
    mkdocs_site(tmp_path, PAGES, {"writers": {"text": {"type": "text"}}}, theme=MATERIAL)
    mkdocs(tmp_path)
    assert (
        urls(tmp_path / "site/sitemap.xml") == (tmp_path / "site/sitemap.txt").read_text().split()
    )


@pytest.mark.parametrize("hidden_by", ["noindex", "robots"])
def test_a_preview_that_hides_throughout_succeeds_and_the_theme_keeps_its_pages(
    tmp_path, hidden_by
):
    template = """
        {% extends "base.html" %}
        {% block extrahead %}<meta name="robots" content="noindex">{% endblock %}
    """
    write_files(tmp_path, {"theme/main.html" if hidden_by == "noindex" else "theme/x": template})
    robots = "User-agent: *\nDisallow: /\n" if hidden_by == "robots" else "User-agent: *\n"
    pages = PAGES | {"robots.txt": robots, "off.md": front_matter(sitemap=False, robots="noindex")}
    mkdocs_site(tmp_path, pages, {"exclude": ["secret/"]}, theme=MATERIAL | {"custom_dir": "theme"})
    assert "is hidden from search engines" in mkdocs(tmp_path).log
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, BASE + "guide/start/"]
    assert (tmp_path / "site/robots.txt").read_text() == robots


def test_blog_posts_take_their_own_dates_and_views_the_newest_that_they_show(tmp_path):
    updated = {"created": date(2022, 1, 1), "updated": date(2023, 6, 1)}
    pages = {
        "index.md": "# Home",
        "blog/index.md": "# Blog",
        "blog/posts/old.md": front_matter("# Old", date=updated, categories=["Tea"]),
        "blog/posts/mid.md": front_matter("# Mid", date=date(2023, 2, 1)),
        "blog/posts/new.md": front_matter("# New", date=date(2024, 3, 1)),
        "blog/posts/wip.md": front_matter("# Wip", date=date(2024, 9, 1), draft=True),
    }
    blog = {"blog": {"pagination_per_page": 2, "post_url_format": "{slug}"}}
    mkdocs(mkdocs_site(tmp_path, pages, plugins=[blog], theme=MATERIAL))
    found = {
        url.removeprefix(BASE): day for url, day in dates(tmp_path / "site/sitemap.xml").items()
    }
    assert found == {
        "": None,
        "blog/": "2024-03-01",
        "blog/page/2/": "2023-06-01",
        "blog/old/": "2023-06-01",
        "blog/mid/": "2023-02-01",
        "blog/new/": "2024-03-01",
        "blog/archive/2022/": "2023-06-01",
        "blog/archive/2023/": "2023-02-01",
        "blog/archive/2024/": "2024-03-01",
        "blog/category/tea/": "2023-06-01",
    }


def open_and_mark(page, url):
    """Open a page, wait until the theme has its sitemap, and leave a mark that a reload wipes."""
    page.goto(url, wait_until="networkidle")
    page.evaluate("window.mark = true")


def test_instant_navigation_works_and_the_pdf_link_opens_the_pdf(tmp_path, page):
    with http_server(tmp_path / "site") as server:
        mkdocs(mkdocs_site(tmp_path, PAGES, OPTIONS, theme=INSTANT, site_url=server.url))
        open_and_mark(page, server.url)
        page.click("article >> text=Start")
        page.wait_for_selector("article h1:text('Start')")
        assert page.url == server.url + "guide/start/"
        assert page.evaluate("window.mark") is True

        open_and_mark(page, server.url)
        page.click("article >> text=Secret")
        page.wait_for_selector("article h1:text('Secret')")

        open_and_mark(page, server.url)
        # Chromium can hang if a page is closed while its PDF viewer starts. A 204 starts none.
        page.route(server.url + "manual.pdf", lambda route: route.fulfill(status=204))
        with page.expect_request(server.url + "manual.pdf") as request:
            page.click("article >> text=Manual", no_wait_after=True)
        assert request.value.is_navigation_request()


def test_the_version_switcher_stays_on_the_page(tmp_path, page):
    public = tmp_path / "public"
    versions = [{"version": name, "title": name, "aliases": []} for name in ("2.0", "1.0")]
    write_files(public, {"versions.json": json.dumps(versions)})
    with http_server(public) as server:
        for name in ("1.0", "2.0"):
            extra = {"version": {"provider": "mike"}}
            site = mkdocs_site(
                tmp_path / name,
                PAGES,
                OPTIONS,
                theme=INSTANT,
                site_url=server.url + name,
                extra=extra,
            )
            mkdocs(site)
            shutil.copytree(site / "site", public / name)
        open_and_mark(page, server.url + "2.0/guide/start/")
        page.hover(".md-version__current", force=True)
        page.click(".md-version__link:text('1.0')")
        page.wait_for_url(server.url + "1.0/guide/start/")
        assert page.inner_text("article h1").startswith("Start")


def test_the_language_switcher_stays_on_the_page(tmp_path, page):
    public = tmp_path / "public"
    public.mkdir()
    links = [{"name": code.upper(), "link": f"/{code}/", "lang": code} for code in ("en", "de")]
    with http_server(public) as server:
        for code in ("en", "de"):
            extra = {"alternate": links}
            site = mkdocs_site(
                tmp_path / code,
                PAGES,
                OPTIONS,
                theme=MATERIAL,
                site_url=server.url + code,
                extra=extra,
            )
            mkdocs(site)
            shutil.copytree(site / "site", public / code)
        open_and_mark(page, server.url + "en/guide/start/")
        page.hover(".md-select button", force=True)
        page.click(".md-select__link[hreflang=de]")
        page.wait_for_url(server.url + "de/guide/start/")
        assert page.inner_text("article h1").startswith("Start")
