"""In Chromium: the admin page and the report say what is so, and find what they show."""

from playwright.sync_api import expect

from admin_browser import button, visit
from admin_client import SITE
from support import BASE, sitemapng, write_files

NEWS = '[providers.news]\ntype = "list"\npath = "news.csv"\n'


def test_the_report_finds_escaped_urls_and_explains_dates_and_statuses(page, tmp_path):
    rows = "/s?a=1%262,,\n/s?a=1%2B3,,\n/x%2Cy,,\n/late,soon,\n/staff,,403"
    files = {
        "news.csv": f"url,lastmod,status\n{rows}",
        "sitemapng.toml": f'report = "why.html"\n{SITE}{NEWS}',
    }
    sitemapng("dump", cwd=write_files(tmp_path, files))
    page.goto((tmp_path / "why.html").as_uri())
    searches = {
        BASE + "s?a=1%262": "s?a=1%262",
        BASE + "s?a=1%2B3": "s?a=1%2B3",
        BASE + "x%2Cy": "x,y",
        "/late": "the date that its source states was rejected",
        "/staff": "not available: its status is 403",
    }
    for text, shown in searches.items():
        page.get_by_label("Search").fill(text)
        expect(page.locator("tbody tr")).to_have_count(1)
        expect(page.locator("tbody tr")).to_contain_text(shown)


def test_the_table_counts_warnings_finds_reasons_and_explains_dates_on_a_phone(
    admin, show, tmp_path
):
    rows = "".join(f"/p/{n},soon,\n" for n in range(70)) + "/a,2024-05-01,\n/b,,noindex\n/c/d,,"
    config = f'exclude = ["/c/"]\n{SITE}{NEWS}[providers.shop]\ntype = "list"\npath = "stock.txt"\n'
    files = {"news.csv": f"url,lastmod,robots\n{rows}", "stock.txt": "/e", "sitemapng.toml": config}
    sitemapng("run", cwd=write_files(tmp_path, files))
    admin.set_viewport_size({"width": 360, "height": 700})
    show("Run", config)
    expect(admin.get_by_text("70 warnings")).to_be_visible()
    expect(admin.get_by_text("stated by its source")).to_be_visible()
    admin.get_by_role("switch", name="List /a").uncheck()
    expect(admin.get_by_text("Switched off")).to_be_visible()
    searches = {"Noindex": "/b", "the pattern": "/c/d", "stock.txt": "/e", "switched off": "/a"}
    for text, path in searches.items():
        admin.get_by_label("Search").fill(text)
        expect(admin.locator("tbody .url")).to_have_text([path])
    visit(admin, "Export")
    expect(admin.get_by_text("An export would change")).to_be_visible()
    expect(admin.get_by_text("70 warnings")).to_be_visible()


def test_the_guard_shows_the_urls_of_an_html_or_jsonl_file(admin, show, tmp_path):
    config = f'{SITE}{NEWS}[writers.page]\ntype = "html"\n[writers.data]\ntype = "jsonl"\n'
    rows = "".join(f"/p/{n}\n" for n in range(100))
    sitemapng(
        "dump", cwd=write_files(tmp_path, {"news.csv": f"url\n{rows}", "sitemapng.toml": config})
    )
    sitemapng("run", cwd=write_files(tmp_path, {"news.csv": "url\n/p/0"}))
    show("Export", config)
    expect(button(admin, "Export anyway")).to_be_visible()
    for name in ("sitemap.html", "sitemap.jsonl"):
        card = admin.get_by_role("region", name=f"URLs in public/{name}")
        expect(card).to_contain_text("99 removed")
        expect(card).to_contain_text(BASE + "p/99")
