"""In Chromium: what the page shows is what an export publishes."""

import pytest
from playwright.sync_api import expect

from admin_browser import (
    add,
    admin_page,
    button,
    config_in,
    expect_error,
    export_files,
    run_now,
    save_settings,
    visit,
)
from admin_client import SITE
from sites import mkdocs_site
from support import BASE, run, sitemapng, urls, write_files

NEWS = '[providers.news]\ntype = "list"\npath = "news.csv"\n'
# A disk on which the sitemap's rename waits for the file `go`, and a page can never be read.
SLOW_DISK = """
    import os, sys, time

    def stall(event, arguments):
        while event == "os.rename" and str(arguments[1]).endswith("sitemap.xml"):
            if os.path.exists("go"):
                break
            time.sleep(0.01)
        while event == "open" and str(arguments[0]).endswith("a.html"):
            time.sleep(0.01)

    sys.addaudithook(stall)
"""


def test_an_export_that_is_cancelled_too_late_says_that_it_published(page, tmp_path):
    files = {"sitemapng.toml": SITE + NEWS, "news.csv": "url\n/a.html", "public/a.html": "<p>A"}
    sitemapng("run", cwd=write_files(tmp_path, files | {"disk/sitecustomize.py": SLOW_DISK}))
    with admin_page(page, tmp_path, PYTHONPATH=str(tmp_path / "disk")):
        page.start()
        visit(page, "Export")
        (tmp_path / "go").touch()
        expect(button(page, "Export files")).to_be_enabled()
        (tmp_path / "go").unlink()
        button(page, "Export files").click()
        expect(page.get_by_text("Putting the files in place")).to_be_visible()
        button(page, "Cancel").click()
        expect(page.get_by_text("Cancelling")).to_be_visible()
        (tmp_path / "go").touch()
        expect(page.get_by_text("Exported: 1 file written")).to_be_visible()
        expect(page.get_by_text("published, but their check was stopped")).to_be_visible()
        expect(page.get_by_text("was cancelled")).to_be_hidden()
    assert urls(tmp_path / "public/sitemap.xml") == [BASE + "a.html"]


@pytest.mark.parametrize("started_from", ["the page", "the command line"])
def test_a_failed_run_is_still_known_after_a_restart(page, tmp_path, started_from):
    sitemapng(
        "run", cwd=write_files(tmp_path, {"sitemapng.toml": SITE + NEWS, "news.csv": "url\n/a"})
    )
    (tmp_path / "news.csv").unlink()
    if started_from == "the page":
        with admin_page(page, tmp_path):
            page.start()
            button(page, "Run now").click()
            expect(page.get_by_text("The run failed")).to_be_visible()
            page.goto("about:blank")
    else:
        sitemapng("run", cwd=tmp_path, expect=1)
    with admin_page(page, tmp_path):
        page.start()
        for view in ("Run", "Export"):
            visit(page, view)
            expect(page.get_by_role("heading", level=1)).to_have_text(view)
            expect(page.locator(".notice", has_text="The last run failed")).to_contain_text(
                "news.csv"
            )


def switch(page, path):
    return page.get_by_role("switch", name=f"List {path}", exact=True)


def row_of(page, path):
    return page.get_by_role("row").filter(has=switch(page, path))


def test_a_writer_for_another_site_does_not_replace_the_main_sitemap(admin, show, tmp_path):
    shop = '[providers.shop]\ntype = "list"\npath = "shop.csv"\nsection = "shop"\n'
    write_files(tmp_path, {"news.csv": "url\n/a\n/b\n/c", "shop.csv": "url\n/x\n/y\n/z"})
    file = show("Plugins", config := SITE + NEWS + shop)
    add(admin, "xml writer", Sections="shop", **{"Base URL": "https://shop.example/"})
    output = admin.get_by_role("dialog").get_by_label("Output")
    expect_error(output, "required with another base URL")
    output.fill("public")
    output.press("Enter")
    expect_error(output, "writes this file already")
    assert file.read_text() == config
    output.fill("public-shop")
    output.press("Enter")
    expect(admin.get_by_text("The default XML writer is kept")).to_be_visible()

    button(admin, "Delete writer sitemap").click()
    button(admin, "Delete").click()
    expect(admin.get_by_text("Deleted sitemap")).to_be_visible()
    visit(admin, "Export")
    button(admin, "Preview changes").click()
    warning = f"no writer takes 3 listed URLs of the section 'pages', such as {BASE}a."
    expect(admin.get_by_text(warning)).to_be_visible()
    assert f"Warning: {warning}" in sitemapng("dump", cwd=tmp_path).stderr


def test_a_zensical_project_is_used_and_a_provider_adds_to_it(admin, tmp_path):
    mkdocs_site(
        tmp_path,
        {"index.md": "# Home", "guide.md": "# Guide", "hr.md": "# Pay"},
        {"exclude": ["/hr/"]},
    )
    run("zensical", "build", cwd=write_files(tmp_path, {"news.csv": "url,lastmod\n/news/,soon"}))
    admin.start()
    button(admin, "Run now").click()
    expect(row_of(admin, "/hr/")).to_contain_text("the pattern /hr/")
    export_files(admin)
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, BASE + "guide/"]
    assert not (tmp_path / "sitemapng.toml").exists()

    visit(admin, "Plugins")
    expect(admin.get_by_text("The pages of mkdocs.yml")).to_be_visible()
    add(admin, "list provider", Path="news.csv")
    expect(button(admin, "Edit provider list")).to_be_visible()
    listed = [BASE, BASE + "guide/", BASE + "news/"]
    sitemapng("dump", cwd=tmp_path)
    assert urls(tmp_path / "site/sitemap-index.xml") == listed
    visit(admin, "Export")
    button(admin, "Preview changes").click()
    expect(admin.get_by_text("The published files are up to date")).to_be_visible()
    expect(admin.get_by_text("0 added · 0 removed")).to_be_visible()
    visit(admin, "Run")
    expect(row_of(admin, "/news/")).to_contain_text("was rejected")

    visit(admin, "Settings")
    admin.get_by_label("Output").fill("maps")
    save_settings(admin)
    assert list(config_in(tmp_path)["providers"]) == ["zensical", "list"]
    sitemapng("dump", cwd=tmp_path)
    assert urls(tmp_path / "maps/sitemap-index.xml") == listed


def test_a_switch_says_when_the_site_must_be_built_again(admin, show, tmp_path):
    html = '<meta name="generator" content="Hugo 0.1"><p>Text'
    pages = {f"public/{name}.html": html for name in ("index", "a", "private")}
    locations = "".join(f"<url><loc>{BASE}{path}</loc></url>" for path in ("", "a.html"))
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    build = pages | {"public/sitemap.xml": f'<urlset xmlns="{namespace}">{locations}</urlset>'}
    write_files(tmp_path, build)
    show("Run", f'{SITE}[providers.site]\ntype = "filesystem"\npath = "public"\n')
    run_now(admin)
    switch(admin, "/a.html").uncheck()
    expect(admin.get_by_text("Switched off")).to_be_visible()
    export_files(admin)
    sitemapng("run", cwd=tmp_path)
    admin.reload()
    visit(admin, "Run")
    switch(admin, "/a.html").click()
    expect(row_of(admin, "/a.html")).to_contain_text("build the site")
    expect(switch(admin, "/a.html")).not_to_be_checked()

    write_files(tmp_path, build)
    run_now(admin)
    expect(switch(admin, "/a.html")).to_be_checked()
    export_files(admin)
    assert urls(tmp_path / "public/sitemap.xml") == [BASE, BASE + "a.html"]


def test_the_table_shows_what_the_engine_makes_of_a_switch(admin, show, tmp_path):
    names = ("index.html", "blog.html", "blog/index.html", "old.html")
    write_files(tmp_path, {f"site/{name}": "<p>Text" for name in names})
    write_files(tmp_path, {"site/old.html": '<meta name="robots" content="noindex"><p>Text'})
    off = '[transforms.switches]\ntype = "rules"\nrules = [{url = "./old.html", enabled = false}]\n'
    show("Run", f'{SITE}[providers.site]\ntype = "filesystem"\npath = "site"\n{off}')
    run_now(admin)
    switch(admin, "/blog.html").uncheck()
    expect(switch(admin, "/blog/")).not_to_be_checked()
    switch(admin, "/old.html").click()
    expect(row_of(admin, "/old.html")).to_contain_text("Marked noindex")
    admin.reload()
    expect(switch(admin, "/old.html")).to_be_disabled()
    expect(admin.get_by_role("switch", checked=True)).to_have_count(1)
    expect(admin.locator(".tiles dd").first).to_have_text("1")
    export_files(admin)
    assert urls(tmp_path / "public/sitemap.xml") == [BASE]
