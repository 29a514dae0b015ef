"""`show_dates` under Zensical, where the dump edits the built pages."""

import json
import re
from datetime import date

import pytest

from remotes import IN_CI, clone
from sites import MATERIAL, front_matter, mkdocs_site
from support import BASE, commit, dates, run, sitemapng, snapshot, write_files

JANUARY, MARCH = "2024-01-31T10:00:00Z", "2024-03-01T10:00:00Z"
IGNORE = {".gitignore": "site/\n.cache/\nledger.jsonl"}
OPTIONS = {"enable_creation_date": True, "type": "iso_date"}
PAGES = {
    "index.md": "# Home\n\nAs of {{ git_site_revision_date_localized }}.",
    "tea.md": "# Tea",
    "off.md": front_matter(sitemap=False),
    "stated.md": front_matter(revision_date="2020-02-02"),
    "blog/posts/a.md": front_matter("# A", date=date(2023, 4, 5)),
}


def site(folder, options, plugins=(), **config):
    config = {"theme": MATERIAL | {"language": "de"}} | config
    commit(mkdocs_site(folder, PAGES, options, ["blog", *plugins], **config), JANUARY, IGNORE)
    commit(folder, MARCH, {"docs/tea.md": "# Tea\n\nGreen."})
    return folder


def build(folder):
    run("zensical", "build", cwd=folder)
    return pages(folder)


def pages(folder):
    files = snapshot(folder / "site").items()
    return {name: html.decode() for name, html in files if name.endswith(".html")}


def shown(html):
    return re.findall(r'localized-plugin-\w+" title="[^"]*">(.*?)</span>', html)


@pytest.mark.parametrize("ledger", [None, "ledger.jsonl"])
@pytest.mark.parametrize(
    "plugins", [[], [{"git-revision-date-localized": OPTIONS}]], ids=["alone", "rival"]
)
def test_each_page_gets_the_sitemaps_date_and_nothing_else_changes(tmp_path, plugins, ledger):
    site(tmp_path / "origin", {"show_dates": OPTIONS, "ledger": ledger}, plugins)
    folder = clone(tmp_path / "origin", tmp_path / "clone")
    built = build(folder)
    assert "The dates on 5 pages" in sitemapng("dump", cwd=folder, env=IN_CI).log
    dated = pages(folder)
    assert {name: shown(html) for name, html in dated.items() if shown(html)} == {
        "index.html": ["2024-03-01", "2024-01-31", "2024-01-31"],
        "tea/index.html": ["2024-03-01", "2024-01-31"],
        "off/index.html": ["2024-01-31", "2024-01-31"],
        "stated/index.html": ["2020-02-02", "2020-02-02"],
        "blog/2023/04/05/a/index.html": ["2023-04-05", "2023-04-05"],
    }
    assert dated["tea/index.html"].count('title="Letztes Update"') == 1
    assert dated["stated/index.html"].count("md-source-file__fact") == 2
    if not plugins:
        del built["stated/index.html"]
        ours = re.compile(r"<!--sitemapng:(.*?)-->.*?<!--/sitemapng-->", re.S)
        assert built.items() <= {n: ours.sub(r"\1", html) for n, html in dated.items()}.items()
    before = snapshot(folder)
    assert "The dates" not in sitemapng("dump", cwd=folder, env=IN_CI).log
    assert snapshot(folder) == before
    assert min(dates(folder / "site/sitemap.xml").items())[1] == JANUARY


def test_the_markup_is_that_of_zensicals_own_dates(tmp_path):
    theirs = build(site(tmp_path, {}, [{"git-revision-date-localized": OPTIONS}]))
    build(
        mkdocs_site(
            tmp_path, {}, {"show_dates": OPTIONS}, ["blog"], theme=MATERIAL | {"language": "de"}
        )
    )
    sitemapng("dump", cwd=tmp_path)
    ours = re.sub("<!--/?sitemapng:?-->", " ", pages(tmp_path)["tea/index.html"])
    assert ours.split() == theirs["tea/index.html"].split()


def test_no_page_is_touched_without_the_option_or_by_a_dump_into_another_folder(tmp_path):
    built = build(site(tmp_path, {}))
    sitemapng("dump", cwd=tmp_path)
    write_files(tmp_path, {"sitemapng.toml": "show_dates = true"})
    assert "show_dates has no effect" in sitemapng("dump", "maps", cwd=tmp_path).log
    assert pages(tmp_path) == built
    sitemapng("run", cwd=tmp_path)
    sitemapng("export", cwd=tmp_path)
    assert shown(pages(tmp_path)["tea/index.html"]) == ["1. März 2024"]


@pytest.mark.parametrize(
    ("file", "template", "expected"),
    [
        (
            "source-file",
            "<p>{{ page.meta.git_revision_date_localized_raw_iso_date }}",
            "<p>2024-03",
        ),
        ("source-file", "<p>{{ page.edit_url }}", "it uses page.edit_url. Let your override"),
        ("content", "{{ page.content }}", "show_dates has no effect"),
    ],
)
def test_an_override_of_the_theme_holds(tmp_path, file, template, expected):
    write_files(tmp_path, {f"theme/partials/{file}.html": template})
    site(tmp_path, {"show_dates": {"exclude": ["index.md"]}}, theme={"custom_dir": "theme"})
    build(tmp_path)
    assert expected in sitemapng("dump", cwd=tmp_path).log + pages(tmp_path)["tea/index.html"]


@pytest.mark.parametrize(("plugins", "level"), [([], "Warning"), (["offline"], "Note")])
def test_a_site_without_an_address_gets_its_dates(tmp_path, plugins, level):
    build(site(tmp_path, {"show_dates": True}, plugins, site_url=None))
    assert f"{level}: site_url is not set" in sitemapng("dump", cwd=tmp_path).log
    assert shown(pages(tmp_path)["tea.html" if plugins else "tea/index.html"]) == ["1. März 2024"]
    assert not [path for path in tmp_path.glob("site/*.xml") if "localhost" in path.read_text()]


def test_an_override_that_always_writes_something_stands_once(tmp_path):
    template = "<hr> <!-- a note --> <small>{{ page.meta.git_revision_date_localized }}</small>"
    write_files(tmp_path, {"theme/partials/source-file.html": template})
    build(site(tmp_path, {"show_dates": OPTIONS}, theme={"custom_dir": "theme"}))
    for _ in range(2):
        sitemapng("dump", cwd=tmp_path)
        html = pages(tmp_path)["tea/index.html"]
        assert (html.count("<small>"), shown(html)) == (1, ["2024-03-01"])


def test_a_variable_gets_only_the_date_of_its_own_page(tmp_path):
    variable = "{{ git_revision_date_localized }}"
    post = front_matter(f"# B\n\nOn {variable}", date=date(2022, 2, 2))
    site(tmp_path, {"show_dates": {"type": "iso_date"}})
    commit(tmp_path, MARCH, {"docs/a.md": f"# A {variable}", "docs/blog/posts/b.md": post})
    build(tmp_path)
    sitemapng("dump", cwd=tmp_path)
    built = pages(tmp_path)
    assert shown(built["a/index.html"]) == ["2024-03-01"] * 2
    assert shown(built["off/index.html"]) == ["2024-01-31"]
    assert shown(built["blog/index.html"]) == ["2022-02-02"]


def test_the_pages_of_another_site_keep_their_own_dates(tmp_path):
    site(tmp_path, {"show_dates": True})
    french = {"site_name": "Fr", "site_url": f"{BASE}fr/", "docs_dir": "fr", "site_dir": "site/fr"}
    french["plugins"] = [{"sitemapng": {"show_dates": {"locale": "fr"}}}]
    commit(tmp_path, MARCH, {"fr.yml": json.dumps(french), "fr/index.md": "# Bonjour"})
    build(tmp_path)
    run("zensical", "build", "-f", "fr.yml", cwd=tmp_path)
    sitemapng("dump", "--config", "fr.yml", cwd=tmp_path)
    sitemapng("dump", cwd=tmp_path)
    assert shown(pages(tmp_path)["fr/index.html"]) == ["1 mars 2024"]
    assert shown(pages(tmp_path)["tea/index.html"]) == ["1. März 2024"]
