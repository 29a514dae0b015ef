"""What a Zensical project keeps private stays out, whichever way its site is read."""

import os
import re
import shutil
import sys
from datetime import date

import pytest
from werkzeug.test import Client

from admin_client import Admin
from sitemapng import Pipeline, SitemapError, load_config, parse_config
from sitemapng.web import Sitemaps
from sites import front_matter, mkdocs, mkdocs_site
from support import BASE, commit, dates, run, sitemapng, snapshot, urls, write_files

FIRST, SECOND = "2024-05-01T10:00:00Z", "2024-06-01T10:00:00Z"
PAGES = {
    "index.md": "# Home",
    "drafts/howto.md": "# How to draft\n\n--8<-- 'note.txt'",
    "off.md": front_matter(sitemap=False),
    "team/.meta.yml": "sitemap: false",
    "team/a.md": "# Team",
    "hr/pay.md": "# Pay",
    "ruled.md": "# Ruled",
    "exact.md": "# Exact",
    "blog/index.md": "# Blog",
    "blog/posts/a.md": front_matter("# Soon", date=date(2024, 1, 1), draft=True),
}
RULES = [{"match": "/ruled/", "enabled": False}, {"url": "exact/", "enabled": False}]
OPTIONS = {"exclude": ["/hr/"], "transforms": {"rules": {"type": "rules", "rules": RULES}}}
PUBLIC = [BASE, BASE + "blog/", BASE + "drafts/howto/"]
# Its transform has the name of the project's.
CONFIG = f"""
    base_url = "{BASE}"
    output = "out"
    [transforms.rules]
    type = "rules"
    rules = [{{match = "/", priority = 0.5}}]
    [providers.pages]
    path = "project/site"
"""
SCAN = {"type": "filesystem", "path": "project/site"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zensical")
    plugins = ["meta", {"blog": {"draft": True, "archive": False}}]
    mkdocs_site(folder, PAGES, OPTIONS, plugins, markdown_extensions=["pymdownx.snippets"])
    commit(folder, FIRST, {"note.txt": "Old", ".gitignore": "site\n.cache"})
    commit(folder, SECOND, {"note.txt": "New"})
    run("zensical", "build", cwd=folder)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    shutil.copytree(built, tmp_path / "project")
    return tmp_path


def collected(folder, **options):
    pipeline = Pipeline(parse_config({"base_url": BASE} | options, folder))
    with pipeline.collect() as entries:
        return {entry.url: entry.lastmod for entry in entries.entries()}


def served(client):
    def locations(url):
        return re.findall("<loc>(.*?)</loc>", client.get(url).text)

    return sorted(url for file in locations("/sitemap.xml") for url in locations(file))


def by_dump(folder):
    sitemapng("dump", cwd=folder)
    return urls(folder / "out/sitemap.xml")


def by_export(folder):
    sitemapng("run", cwd=folder)
    sitemapng("export", cwd=folder)
    return urls(folder / "out/sitemap.xml")


def by_api(folder):
    Pipeline(load_config(folder / "sitemapng.toml")).dump()
    return urls(folder / "out/sitemap.xml")


def by_server(folder):
    return served(Client(Sitemaps(folder / "sitemapng.toml")))


def by_admin_page(folder):
    admin = Admin(folder)
    admin.do("run")
    assert admin.call("state")["entries"]["outdated"] is False
    admin.export()
    return urls(folder / "out/sitemap.xml")


@pytest.mark.parametrize("front_end", [by_dump, by_export, by_api, by_server, by_admin_page])
@pytest.mark.parametrize(
    "provider",
    ['type = "Filesystem"\nuse_sitemaps = false', 'type = "filesystem"\nsection = "docs"'],
    ids=["whole site", "section"],
)
def test_private_pages_stay_out(folder, front_end, provider):
    write_files(folder, {"sitemapng.toml": CONFIG + provider})
    assert front_end(folder) == PUBLIC


def test_the_admin_page_notices_a_change_in_the_project(folder):
    write_files(folder, {"sitemapng.toml": "[providers.p]\ntype='filesystem'\npath='project/site'"})
    admin = Admin(folder)
    admin.do("run")
    config = folder / "project/mkdocs.yml"
    config.write_text(config.read_text().replace("- /hr/", "- /hr/\n    - /blog/"))
    assert admin.call("state")["entries"]["outdated"] is True
    admin.export()
    assert urls(folder / "project/site/sitemap.xml") == [BASE, BASE + "drafts/howto/"]


def test_a_further_provider_adds_to_the_project_only_in_its_folder(folder):
    config = f'base_url = "{BASE}"\nproviders.shop = {{type = "list", path = "shop.txt"}}\n'
    files = {"sitemapng.toml": f'output = "project/site"\n{config}', "shop.txt": "/shop/"}
    for command in ("run", "export"):
        sitemapng(command, cwd=write_files(folder, files))
    assert urls(folder / "project/site/sitemap-index.xml") == [*PUBLIC, BASE + "shop/"]
    sitemapng("dump", "maps", cwd=write_files(folder / "project", files))
    assert urls(folder / "project/maps/sitemap.xml") == [BASE + "shop/"]


def test_a_running_server_follows_the_project(folder):
    site = (folder / "project/site").rename(folder / "later")
    options = {"base_url": BASE, "cache_max_age": 0, "providers": {"pages": SCAN}}
    client = Client(Sitemaps(parse_config(options, folder)))
    site.rename(folder / "project/site")
    assert served(client) == PUBLIC
    config = folder / "project/mkdocs.yml"
    config.write_text(config.read_text().replace("- /hr/", "- /hr/\n    - /blog/"))
    assert served(client) == [BASE, BASE + "drafts/howto/"]


def test_included_files_date_a_page_and_the_callers_process_is_left_alone(folder, monkeypatch):
    monkeypatch.setattr(os, "chdir", None)
    monkeypatch.setitem(sys.modules, "zensical.config", None)
    found = collected(folder, providers={"pages": SCAN})
    monkeypatch.undo()
    assert (found[BASE], found[BASE + "drafts/howto/"]) == (FIRST, SECOND)


def test_the_providers_own_options_hold(folder):
    scan = SCAN | {"dates": "stated", "drafts": "/drafts/"}
    assert collected(folder, providers={"pages": scan}).keys() == {BASE, BASE + "blog/"}
    assert collected(folder, providers={"pages": scan})[BASE] is None
    os.utime(folder / "project/site/index.html", (1e9, 1e9))
    found = collected(folder, providers={"pages": SCAN | {"dates": "mtime"}})
    assert found[BASE] == "2001-09-09T01:46:40Z"


def test_a_project_on_a_site_of_its_own_keeps_its_rules_to_itself(folder):
    write_files(folder, {"main.txt": "/hr/\n/ruled/"})
    docs = "https://docs.example.net/"
    providers = {"main": {"type": "list", "path": "main.txt"}, "docs": SCAN | {"section": "docs"}}
    writers = {
        "main": {"type": "xml"},
        "docs": {"type": "xml", "sections": ["docs"], "base_url": docs},
    }
    assert collected(folder, providers=providers, writers=writers).keys() == {
        BASE + "hr/",
        BASE + "ruled/",
        *(url.replace(BASE, docs) for url in PUBLIC),
    }


def test_a_provider_in_a_host_plugins_options(folder):
    mkdocs_site(folder, {"own.md": "# Own"}, {"providers": {"docs": SCAN}})
    assert "own sitemap still lists 6 private pages" in mkdocs(folder, expect=1).log
    assert urls(folder / "site/sitemap-index.xml") == [*PUBLIC, BASE + "own/"]
    sitemapng("dump", cwd=folder / "project")
    mkdocs(folder)
    assert urls(folder / "site/sitemap-index.xml") == [*PUBLIC, BASE + "own/"]


def test_a_folder_without_its_project_gets_a_warning_until_the_project_is_named(folder):
    (folder / "project/site").rename(folder / "public")
    log = sitemapng("dump", "a", "--from", "public", "--base-url", BASE, cwd=folder).log
    assert re.search("Warning.*public: Zensical built this folder, but its project", log)
    scan = {"type": "filesystem", "path": "public", "project": "project/mkdocs.yml"}
    assert sorted(collected(folder, providers={"pages": scan})) == PUBLIC


def test_a_site_folder_that_is_a_link(folder):
    (folder / "project/site").rename(folder / "www")
    (folder / "project/site").symlink_to(folder / "www")
    assert sorted(collected(folder, providers={"pages": SCAN})) == PUBLIC


@pytest.mark.parametrize("is_empty", [False, True])
def test_a_missing_docs_dir_is_an_error(folder, is_empty):
    shutil.rmtree(folder / "project/docs")
    if is_empty:
        (folder / "project/docs").mkdir()
    before = snapshot(folder / "project/site")
    assert "mkdocs.yml: docs_dir is" in sitemapng("dump", cwd=folder / "project", expect=1).log
    assert snapshot(folder / "project/site") == before
    with pytest.raises(SitemapError, match="docs_dir is"):
        collected(folder, providers={"pages": SCAN | {"section": "docs"}})


def test_a_written_value_wins_even_if_it_is_the_default(tmp_path):
    options = {"gzip": True, "robots": True, "files": ["*.pdf"], "sections": {"a": ["/a/"]}}
    mkdocs_site(tmp_path, {"index.md": "# Home", "a.md": "# A", "b.pdf": b"%PDF"}, options)
    run("zensical", "build", cwd=tmp_path)
    write_files(tmp_path, {"sitemapng.toml": "gzip = false\nrobots = false\nfiles = []"})
    sitemapng("dump", "one", cwd=tmp_path)
    names = {"sitemap.xml", "sitemap-index.xml", "sitemap.a.xml", "sitemap.pages.xml"}
    assert set(os.listdir(tmp_path / "one")) == names
    assert dates(tmp_path / "one/sitemap-index.xml").keys() == {BASE, BASE + "a/"}
    write_files(tmp_path, {"sitemapng.toml": "sections = {}\nrobots = false\nfiles = []"})
    sitemapng("dump", "two", "--no-gzip", cwd=tmp_path)
    assert os.listdir(tmp_path / "two") == ["sitemap.xml"]
