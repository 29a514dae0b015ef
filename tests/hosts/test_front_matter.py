"""A wish at the top of a source holds however it is typed, under each generator."""

import pytest

from sites import MATERIAL, article, mkdocs, mkdocs_site, pelican, pelican_site
from support import BASE, run, sitemapng, urls

WISH = "---\nsitemap: false\n---\n"
VALID = {
    "zeros": "password: 0000",
    "upper": "meta:\n  - name: ROBOTS\n    content: NOINDEX",
    "google": "meta:\n  - {name: googlebot, content: none}",
    "bing": "bingbot: noindex",
    "dotted": "sitemap.enabled: false",
}
BROKEN = {
    "space": "---\ntitle: A\n sitemap: false\n---\n",
    "first": "---\n sitemap: false\ntitle: A\n---\n",
    "nested": "---\ndescription:\n sitemap: false\n---\n",
    "tight": "---\nsitemap:false\n---\n",
    "html": f"<!-- Copyright\n\n2024 -->\n\n{WISH}",
    "yaml": f"# A comment\n{WISH}",
    "jinja": "{# A comment #}\n---\nsitemap.enabled: false\n---\n",
    "tag": "<!-- A -->\n---\nmeta:\n  - name: Googlebot\n    content: noindex\n---\n",
    "crlf": f"<!-- A -->\n{WISH}".replace("\n", "\r\n"),
    "lines": "Title: A\nsitemap.enabled: false\n",
    "toml": "+++\ndraft = true\n+++\n",
}
LISTED = {
    "index": "---\npassword: false\nsitemap.priority: 0.8\n---\n",
    "below": f"# Front matter\n\nWrite this:\n\n{WISH}",
    "fenced": f"<!-- A -->\n```yaml\n{WISH}```\n",
    "indented": "    ---\n    sitemap: false\n    ---\n",
    "example": "Example:\n```yaml\nsitemap: false\n```\n",
    "prose": "---\ntitle: Login\n---\n\nPassword: ask your admin\n",
    "rules": "# Login\n\n---\n\nPassword: guest\n\n---\n",
}


@pytest.mark.parametrize("generator", ["mkdocs", "zensical"])
def test_front_matter(tmp_path, generator):
    pages = {name: f"---\n{text}\n---\n" for name, text in VALID.items()} | BROKEN | LISTED
    if generator == "zensical":
        # It refuses to build front matter that is no valid table.
        del pages["space"], pages["first"], pages["tight"]
    files = {f"{name}.md": f"{text}\nText.\n".encode() for name, text in pages.items()}
    mkdocs_site(tmp_path, files, theme=MATERIAL)
    if generator == "mkdocs":
        log = mkdocs(tmp_path, "build").log
    else:
        run("zensical", "build", cwd=tmp_path)
        log = sitemapng("dump", cwd=tmp_path).log
    expected = [f"{BASE}{name}/".removesuffix("index/") for name in LISTED]
    assert urls(tmp_path / "site/sitemap.xml") == sorted(expected)
    assert {name for name in pages if f" {name}.md: " in log} == BROKEN.keys() & pages.keys()


def test_pelican_metadata(tmp_path):
    top = "Title: {}\nDate: 2024-01-01\nTags: a\n"
    rest = "{}\n########\n\n:date: 2024-01-01\n:tags: a\n"
    valid = {
        "zeros.md": top + "Password: 0000",
        "google.md": top + "Googlebot: noindex",
        "space.md": top + " Sitemap: false",
        "field.rst": rest + ":sitemap.enabled: false",
    }
    broken = {
        "dotted.md": top + "sitemap.enabled: false",
        "tab.md": top + "\tSitemap: false",
        "comment.md": top + "<!-- Not yet -->\nPrivate: true",
        "table.md": "---\n" + top + "sitemap:\n  enabled: false\n---",
        "indent.rst": rest + " :sitemap: false",
    }
    content = {
        name: text.format(name.partition(".")[0]) + "\n\nText.\n"
        for name, text in (valid | broken).items()
    }
    content["docs.md"] = article("Docs", body="Sitemap: false", Sitemap='{"priority":\n    0.8}')
    defaults = {"category": "misc", "private": "false"}
    site = pelican_site(tmp_path, content, TAG_SAVE_AS="", DEFAULT_METADATA=defaults)
    log = pelican(site, "--verbose").log
    assert len(list(site.glob("output/*.html"))) == len(content) + 1
    assert urls(site / "output/sitemap.xml") == [BASE, f"{BASE}docs.html"]
    assert {name for name in content if f"{name}: its front matter" in log} == broken.keys()
