"""Several Zensical builds in one folder, as for a site in several languages."""

import shutil

import pytest

from audit.samples import listing, page
from sites import front_matter
from support import BASE, commit, dates, run, sitemapng, snapshot, urls, write_files

FIRST, SECOND = "2024-05-01T10:00:00Z", "2024-06-01T10:00:00Z"
CONFIG = """
    [project]
    site_name = "Test"
    site_url = "{url}"
    docs_dir = "{docs}"
    site_dir = "{site}"
    extra.alternate = [
        {{name = "English", link = "/", lang = "en"}},
        {{name = "Deutsch", link = "/de/", lang = "de"}},
    ]
    [project.plugins.sitemapng]
    files = ["*.pdf"]
    exclude = ["{exclude}"]
"""
ENGLISH = {
    "zensical.toml": CONFIG.format(url=BASE, docs="en", site="site", exclude="/hr/"),
    "en/index.md": "# Home",
    "en/a.md": "# A",
    "en/hr/pay.md": "# Pay",
    "en/intern/index.md": "# Interns",
    ".gitignore": "site\n.cache",
    "broken.yml": "site_dir: a: b",
}
GERMAN = {
    "de.toml": CONFIG.format(url=f"{BASE}de/", docs="de", site="site/de", exclude="/intern/"),
    "de/index.md": "# Start",
    "de/a.md": "# Ah",
    "de/aus.md": front_matter(sitemap=False),
    "de/heft.pdf": "%PDF",
    "de/intern/index.md": "# Intern",
    "de/intern/lohn.pdf": "%PDF",
}
OWN = dict.fromkeys((BASE, f"{BASE}a/", f"{BASE}intern/"), FIRST)
TRANSLATED = dict.fromkeys((f"{BASE}de/", f"{BASE}de/a/", f"{BASE}de/heft.pdf"), SECOND)


def build(folder):
    for config in ("zensical.toml", "de.toml"):
        run("zensical", "build", "-f", config, cwd=folder)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    commit(folder, FIRST, ENGLISH)
    commit(folder, SECOND, GERMAN)
    build(folder)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def test_the_root_takes_a_language_from_its_sitemap(folder):
    assert "Note" not in sitemapng("dump", "--config", "de.toml", cwd=folder).log
    (folder / "de.toml").unlink()
    german = snapshot(folder / "site/de")
    log = sitemapng("dump", cwd=folder).log
    assert "Warning" not in log and "Note" not in log
    assert dates(folder / "site/sitemap-index.xml") == OWN | TRANSLATED
    # The theme would load another language's page into this one's frame.
    assert dates(folder / "site/sitemap.xml") == OWN
    assert snapshot(folder / "site/de") == german
    first = snapshot(folder / "site")
    sitemapng("dump", cwd=folder)
    assert snapshot(folder / "site") == first
    sitemapng("check", "site", cwd=folder)


def test_a_language_that_was_not_dumped_is_read_through_its_project(folder):
    log = sitemapng("dump", cwd=folder).log
    assert f"first run `sitemapng dump --config {folder}/de.toml`" in log
    assert dates(folder / "site/sitemap-index.xml") == OWN | TRANSLATED
    assert dates(folder / "site/sitemap.xml") == OWN


@pytest.mark.parametrize("is_dumped", [False, True])
def test_the_roots_base_url_and_rules_hold_for_a_language(folder, is_dumped):
    if is_dumped:
        sitemapng("dump", "--from", "site/de", cwd=folder)
    files = {
        "site/robots.txt": "User-agent: *\nDisallow: /de/a/",
        "sitemapng.toml": "exclude='*.pdf'",
    }
    sitemapng("dump", "--base-url", new := "https://new.example/", cwd=write_files(folder, files))
    paths = ("", "a/", "de/", "intern/")
    assert urls(folder / "site/sitemap-index.xml") == [new + path for path in paths]


@pytest.mark.parametrize("is_dumped", [False, True])
def test_a_folder_that_holds_only_languages(folder, is_dumped):
    (folder / "site/de").rename(folder / "german")
    shutil.rmtree(folder / "site")
    (folder / "site").mkdir()
    (folder / "german").rename(folder / "site/de")
    if is_dumped:
        sitemapng("dump", "--config", "de.toml", cwd=folder)
    for _ in range(2):
        log = sitemapng("dump", "site", "--from", "site", "--base-url", BASE, cwd=folder).log
        assert "Warning" not in log
        assert dates(folder / "site/sitemap.xml") == TRANSLATED


def test_two_configs_for_one_folder_are_not_guessed_between(folder):
    shutil.copy(folder / "de.toml", folder / "at.toml")
    assert "site/de: Zensical built this folder, but" in sitemapng("dump", cwd=folder).log
    assert f"{BASE}de/404.html" not in urls(folder / "site/sitemap-index.xml")


def test_a_site_that_is_copied_over_a_private_page_does_not_list_it(folder):
    write_files(folder, {"en/api/off.md": front_matter(sitemap=False)})
    build(folder)
    shutil.rmtree(folder / ".git")
    write_files(folder / "site/api", {"index.html": page(), "sitemap.xml": listing("api/")})
    sitemapng("dump", cwd=folder)
    assert [url for url in urls(folder / "site/sitemap-index.xml") if "api" in url] == [
        f"{BASE}api/"
    ]


def test_a_sitemap_among_the_docs_makes_no_other_site(folder):
    commit(folder, SECOND, {"en/intern/sitemap.xml": listing("intern/old/")})
    build(folder)
    sitemapng("dump", cwd=folder)
    assert dates(folder / "site/sitemap.xml") == OWN
