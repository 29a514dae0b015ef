"""A subfolder with its own sitemap is another site, under every generator."""

from audit.samples import dated, page, urlset
from sites import MATERIAL, article, front_matter, mkdocs, mkdocs_site, pelican, pelican_site
from support import BASE, commit, dates, sitemapng, urls, write_files

JANUARY, FEBRUARY = "2024-01-01T10:00:00Z", "2024-02-01T10:00:00Z"
OTHER_SITE = {
    "shop/index.html": page(),
    "shop/cart.html": page(),
    "shop/sitemap.xml": urlset(dated("shop/", "2023-03-03")),
}


def test_the_root_of_materials_projects_lists_each_projects_pages(tmp_path):
    mkdocs_site(tmp_path, {"index.md": "Home"}, plugins=["projects"], theme=MATERIAL)
    pages = {"index.md": "Start", "a.md": "A", "off.md": front_matter(sitemap=False)}
    mkdocs_site(tmp_path / "projects/de", pages, theme=MATERIAL, site_url=f"{BASE}de/")
    commit(tmp_path, JANUARY, {".gitignore": "site/\n.cache/"})
    commit(tmp_path, FEBRUARY, {"projects/de/docs/a.md": "B"})
    log = mkdocs(tmp_path, "build").log
    assert "WARNING" not in log and "omits" not in log
    expected = {BASE: JANUARY, f"{BASE}de/": JANUARY, f"{BASE}de/a/": FEBRUARY}
    assert dates(tmp_path / "site/sitemap-index.xml") == expected
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]
    assert "unannounced" not in sitemapng("check", "site", cwd=tmp_path).log
    other = tmp_path / "site/de/sitemap.xml"
    other.write_text(other.read_text().replace("de/a/", "de/gone/"))
    assert "de/sitemap.xml" in sitemapng("check", "site", cwd=tmp_path, expect=1).log


def test_pelican_takes_in_a_site_that_was_built_into_its_output(tmp_path):
    pelican_site(tmp_path, {"a.md": article("a")})
    write_files(tmp_path / "output", OTHER_SITE | {"old/index.html": page()})
    pelican(tmp_path)
    found = dates(tmp_path / "output/sitemap.xml")
    assert (found.pop(f"{BASE}shop/"), sorted(found)) == ("2023-03-03", [BASE, f"{BASE}a.html"])


def test_a_sitemap_among_the_docs_makes_no_other_site_and_check_notes_it(tmp_path):
    mkdocs(mkdocs_site(tmp_path, OTHER_SITE | {"index.md": "Home"}))
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]
    assert "sitemap-unannounced" in sitemapng("check", "site", cwd=tmp_path).log
