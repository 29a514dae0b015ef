"""In Chromium: what the page shows is what an export publishes."""

from playwright.sync_api import expect

from admin_browser import admin_page, button, visit
from admin_client import SITE
from support import BASE, sitemapng, urls, write_files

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
