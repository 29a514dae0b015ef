"""Versions, languages and the log, as real MkDocs sites have them."""

import pytest

from sites import MATERIAL, eventually, free_port, front_matter, mkdocs, mkdocs_site, watching
from support import BASE, commit, dates, git, http_server, run, sitemapng, urls

DAY = "2024-01-01T10:00:00Z"
PAGES = {"index.md": "Home", "a.md": "A", "off.md": front_matter(sitemap=False)}


def versioned(folder, mike, **config):
    mkdocs_site(folder, PAGES, plugins=[{"mike": mike}], theme=MATERIAL, **config)
    commit(folder, DAY, {".gitignore": "site"})
    for setting in (("user.name", "test"), ("user.email", "test@example.org")):
        git(folder, "config", *setting)
    # Each deployment commits all the scripts of the theme.
    git(folder, "config", "core.compression", "0")
    return folder


@pytest.mark.parametrize("canonical", ["latest", None])
@pytest.mark.parametrize("alias_type", ["symlink", "copy", "redirect"])
def test_the_root_sitemap_of_mike(tmp_path, alias_type, canonical):
    site = versioned(
        tmp_path / "project", {"alias_type": alias_type, "canonical_version": canonical}
    )
    for version in ("1.0", "2.0"):
        assert "WARNING" not in run("mike", "deploy", "-u", version, "latest", cwd=site).log
    run("mike", "set-default", "latest", cwd=site)
    git(site, "worktree", "add", "../pages", "gh-pages")
    canonical_folder = "2.0/" if alias_type == "redirect" else "latest/"
    folders = [canonical_folder] if canonical else ["1.0/", "2.0/"]
    for _ in range(2):
        log = sitemapng("dump", "../pages", "--from", "../pages", "--base-url", BASE, cwd=site).log
        assert "Warning" not in log
        assert dates(tmp_path / "pages/sitemap.xml") == {
            BASE + folder + path: DAY for folder in folders for path in ("", "a/")
        }


def test_a_site_url_that_ends_in_an_alias_gets_a_warning(tmp_path):
    site = versioned(tmp_path, {}, site_url=BASE + "latest/")
    assert "site_url ends in /latest/" in run("mike", "deploy", "1.0", cwd=site).log
    # Read the Docs has such URLs, and they are right.
    mkdocs(mkdocs_site(site, PAGES, site_url=BASE + "en/latest/"))


def test_each_language_has_the_list_that_material_asks_for(tmp_path, page):
    languages = [{"locale": "en", "name": "en", "default": True}, {"locale": "zh", "name": "zh"}]
    pages = PAGES | {"index.zh.md": "家", "b.zh.md": "乙", "off.zh.md": PAGES["off.md"]}
    with http_server(tmp_path / "site") as server:
        plugins = [{"i18n": {"languages": languages}}]
        options = {"robots": True}
        mkdocs(mkdocs_site(tmp_path, pages, options, plugins, theme=MATERIAL, site_url=server.url))
        with page.expect_response(server.url + "zh/sitemap.xml") as response:
            page.goto(server.url)
        assert response.value.status == 200
    assert urls(tmp_path / "site/zh/sitemap.xml") == [server.url + "zh/", server.url + "zh/b/"]
    assert (tmp_path / "site/robots.txt").read_text().count("Sitemap:") == 1


def test_verbose_names_each_page_that_is_left_out(tmp_path):
    pages = PAGES | {f"hr/{number}.md": "Text" for number in range(60)}
    site = mkdocs_site(tmp_path, pages, {"exclude": ["/hr/"]})
    assert "is left out" not in mkdocs(site).log
    log = mkdocs(site, "build", "--strict", "-v").log
    assert f"off.md: {BASE}off/ is left out (excluded by you: sitemap: false)" in log
    assert log.count("is left out (excluded by you: the pattern /hr/)") == 60


def test_serve_gives_no_advice_on_robots_txt(tmp_path):
    site = mkdocs_site(tmp_path / "site", PAGES, site_url=BASE + "docs/")
    assert "robots.txt" in mkdocs(site).log
    with watching(site, "mkdocs", "serve", "-a", f"127.0.0.1:{free_port()}") as log:
        eventually(lambda: "URLs listed" in log())
        assert "robots.txt" not in log()
