"""A built page that neither a source nor a plugin explains may have been private."""

from datetime import date

import pytest

from sites import front_matter, mkdocs_site
from support import BASE, run, sitemapng, urls, write_files

POST = front_matter("# Secret", date=date(2024, 1, 1), sitemap=False)
PRIVATE = {
    "off.md": front_matter(sitemap=False),
    "blog/tags.md": front_matter("<!-- material/tags -->", sitemap=False),
    "blog/posts/secret.md": POST,
    "reference/pkg/notes.md": front_matter("::: pkg.tools.f", sitemap=False),
}
PLUGINS = [
    "tags",
    {"blog": {"archive": False, "pagination_per_page": 1}},
    {"mkdocstrings": {"handlers": {"python": {"paths": ["src"]}}}},
    {"api-autonav": {"modules": ["src/pkg"]}},
    {"mkdocs-autoapi": {"autoapi_dir": "src", "autoapi_root": "auto"}},
]
CODE = {
    f"src/pkg/{name}.py": 'def f():\n    """Text."""' for name in ("__init__", "tools", "index")
}


def listed(folder):
    return [url.removeprefix(BASE) for url in urls(folder / "site/sitemap.xml")]


@pytest.mark.parametrize("change", ["rename", "delete"])
def test_a_page_whose_source_is_gone_stays_out_and_generated_pages_stay_in(tmp_path, change):
    post = front_matter("# Open", date=date(2024, 2, 1), tags=["a"])
    pages = {"index.md": "# Home", "blog/posts/open.md": post}
    mkdocs_site(write_files(tmp_path, CODE), pages | PRIVATE, plugins=PLUGINS)
    run("zensical", "build", cwd=tmp_path)
    assert "Warning" not in sitemapng("dump", cwd=tmp_path).log
    public = listed(tmp_path)
    assert public == [
        *("", "auto/pkg/", "auto/pkg/tools/", "blog/", "blog/2024/02/01/open/", "blog/page/2/"),
        *("reference/pkg/", "reference/pkg/index_py/", "reference/pkg/tools/"),
    ]
    for source in (tmp_path / "docs" / name for name in PRIVATE):
        source.rename(source.with_name("other.md" if change == "rename" else ".gone"))
    log = sitemapng("dump", cwd=tmp_path).log
    assert listed(tmp_path) == public
    assert "off/index.html: this page is left out, because it has no source" in log
    assert log.count("this page is left out") == (3 if change == "rename" else 4)


def test_the_further_pages_of_a_private_blog_index_stay_out(tmp_path):
    posts = {f"blog/posts/{n}.md": front_matter(f"# P{n}", date=date(2024, 1, n)) for n in (1, 2)}
    pages = posts | {"blog/index.md": front_matter(sitemap=False)}
    mkdocs_site(tmp_path, pages, plugins=PLUGINS[1:2])
    run("zensical", "build", cwd=tmp_path)
    sitemapng("dump", cwd=tmp_path)
    assert (tmp_path / "site/blog/page/2/index.html").is_file()
    assert listed(tmp_path) == ["blog/2024/01/01/p1/", "blog/2024/01/02/p2/"]


def test_a_source_that_takes_a_private_pages_name_does_not_list_that_page(tmp_path):
    mkdocs_site(tmp_path, {"index.md": "Home", "a.md": "A", "off.md": front_matter(sitemap=False)})
    run("zensical", "build", cwd=tmp_path)
    (tmp_path / "docs/off.md").rename(tmp_path / "docs/other.md")
    (tmp_path / "docs/a.md").rename(tmp_path / "docs/off.md")
    assert "Build the site again" in sitemapng("dump", cwd=tmp_path).log
    assert listed(tmp_path) == [""]
