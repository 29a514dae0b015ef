"""`_redirects` and `_headers` that a generator copies into its output."""

from sites import MATERIAL, article, mkdocs, mkdocs_site, pelican, pelican_site
from support import BASE, urls, write_files


def test_mkdocs(tmp_path):
    pages = dict.fromkeys(("index.md", "old.md", "kept.md", "internal/a.md"), "# Title")
    pages["_redirects"] = "/old/ / 301!\n/kept/ / 301"
    pages["_headers"] = "/internal/*\n  X-Robots-Tag: noindex"
    mkdocs(mkdocs_site(tmp_path, pages))
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, f"{BASE}kept/"]
    mkdocs(tmp_path, env={"CF_PAGES": "1"})
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, f"{BASE}old/"]


def test_the_config_of_the_service_lies_beside_the_generators(tmp_path):
    mkdocs_site(tmp_path, dict.fromkeys(("index.md", "old.md", "releases/1.2.md"), "# Title"))
    configs = {
        "netlify.toml": 'redirects = [{from = "/old/", to = "/", force = true}]',
        "vercel.json": '{"trailingSlash": true}',
    }
    mkdocs(write_files(tmp_path, configs), env={"NETLIFY": "true"})
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, f"{BASE}releases/1.2/"]
    mkdocs(tmp_path, env={"VERCEL": "1"})
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, f"{BASE}old/", f"{BASE}releases/1.2"]


def test_a_preview_that_is_hidden_by_its_headers_keeps_the_themes_list(tmp_path):
    pages = {"index.md": "# Home", "_headers": "/*\n  X-Robots-Tag: noindex"}
    mkdocs(mkdocs_site(tmp_path, pages, theme=MATERIAL))
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]


def test_pelican(tmp_path):
    content = {f"{name}.md": article(name) for name in "abc"}
    content |= {"_redirects": "/a.html / 301!", "_headers": "/b.html\n  X-Robots-Tag: noindex"}
    pelican(pelican_site(tmp_path, content, STATIC_PATHS=["_redirects", "_headers"]))
    assert urls(tmp_path / "output/sitemap.xml") == [BASE, f"{BASE}c.html"]
