"""The admin page in Chromium, served by `sitemapng ui` from an empty folder."""

import re

import pytest
from playwright.sync_api import expect

from admin_browser import add, button, config_in, visit
from sitemapng.plugins import COMMON_OPTIONS, plugin_types
from support import BASE, sitemapng, snapshot, urls, write_files

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
CONFIG = f"""
    # Our shop.
    base_url = "{BASE}"
    output = "public"

    [providers.news]
    type = "list"
    path = "news.csv"
"""
NEWS = f"""
    url,title,lastmod
    /news/launch/,{HOSTILE},2024-05-01
    /news/prices/,New prices,2024-06-01
    /news/secret/,Not yet,
"""


def tab_to(page, target):
    expect(target).to_be_enabled()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {target}")


def test_from_an_empty_folder_to_published_files(admin, tmp_path):
    admin.start()
    admin.get_by_label("Base URL", exact=True).fill(BASE)
    admin.get_by_label("Output").fill("public")
    button(admin, "Save settings").click()
    expect(admin.get_by_text("Settings saved.")).to_be_visible()

    write_files(tmp_path, {"news.csv": NEWS, "shop.py": "def urls(): return ['/p/1', '/p/2']"})
    visit(admin, "Plugins")
    add(admin, "list provider", Name="news", Path="news.csv")
    add(admin, "python provider", Name="shop", Callable="shop:urls")
    add(admin, "text writer", Name="plain")
    expect(admin.get_by_text("The default XML writer is kept")).to_be_visible()

    visit(admin, "Run")
    button(admin, "Run now").click()
    expect(admin.get_by_text(HOSTILE)).to_be_visible()
    admin.get_by_role("switch", name="List /news/secret/").uncheck()
    expect(admin.get_by_text("Switched off")).to_be_visible()

    visit(admin, "Export")
    expect(admin.get_by_text("An export would change 2 files")).to_be_visible()
    assert not (tmp_path / "public").exists()
    button(admin, "Export files").click()
    expect(admin.get_by_text("Exported: 2 files written")).to_be_visible()
    expect(admin.get_by_role("region", name="Check of public")).to_contain_text("with 4 URLs")
    button(admin, "sitemap.xml").click()
    expect(admin.get_by_role("dialog")).to_contain_text(f"<loc>{BASE}p/2</loc>")

    listed = [BASE + path for path in ("news/launch/", "news/prices/", "p/1", "p/2")]
    assert urls(tmp_path / "public/sitemap.xml") == listed
    assert sorted((tmp_path / "public/sitemap.txt").read_text().split()) == listed
    sitemapng("dump", "again", cwd=tmp_path)
    assert snapshot(tmp_path / "again") == snapshot(tmp_path / "public")


def test_a_double_click_on_run_is_one_run(admin, tmp_path):
    write_files(tmp_path, {"sitemapng.toml": CONFIG, "news.csv": NEWS})
    starts = []
    admin.on("request", lambda sent: sent.url.endswith("/start") and starts.append(sent))
    admin.start()
    expect(button(admin, "Run now")).to_be_enabled()
    button(admin, "Run now").dblclick()
    expect(admin.get_by_text("New prices")).to_be_visible()
    assert len(starts) == 1


def test_warnings_come_with_stored_entries_and_are_in_the_linked_report(admin, tmp_path):
    files = {
        "sitemapng.toml": f'    report = "why.html"{CONFIG}',
        "news.csv": "url,lastmod\n/a,soon",
    }
    sitemapng("run", cwd=write_files(tmp_path, files))
    admin.start()
    expect(admin.get_by_text("news.csv, row 2")).to_be_visible()
    visit(admin, "Export")
    expect(admin.get_by_text("An export would change 2 files")).to_be_visible()
    button(admin, "Export files").click()
    expect(admin.get_by_text("Exported: 2 files written")).to_be_visible()
    with admin.context.expect_page() as opened:
        admin.get_by_role("link", name="why.html").click()
    expect(opened.value.locator("tbody")).to_contain_text(BASE + "a")
    expect(opened.value.locator("details")).to_contain_text("news.csv, row 2")
    assert opened.value.evaluate("origin") == "null"


def test_an_instance_is_renamed_and_moved(admin, tmp_path):
    more = '    [providers.shop]  # Ours\n    type = "list"\n    path = "news.csv"\n'
    write_files(tmp_path, {"sitemapng.toml": CONFIG + more, "news.csv": NEWS})
    admin.start()
    visit(admin, "Plugins")
    button(admin, "Edit provider shop").click()
    admin.get_by_label("Name", exact=True).fill("news")
    admin.keyboard.press("Enter")
    expect(admin.get_by_text("has this name already")).to_be_visible()
    admin.get_by_label("Name", exact=True).fill("store")
    admin.keyboard.press("Enter")
    button(admin, "Move up provider store").click()
    expect(button(admin, "Move up provider store")).to_be_disabled()
    assert list(config_in(tmp_path)["providers"]) == ["store", "news"]
    assert "[providers.store]  # Ours" in (tmp_path / "sitemapng.toml").read_text()


def test_the_keyboard_alone_is_enough(admin, tmp_path):
    def press(target, key="Enter"):
        tab_to(admin, target)
        admin.keyboard.press(key)

    def enter(target, text):
        tab_to(admin, target)
        admin.keyboard.type(text)

    write_files(tmp_path, {"news.csv": NEWS})
    admin.start()
    enter(admin.get_by_label("Base URL", exact=True), BASE)
    enter(admin.get_by_label("Output"), "public\n")
    expect(admin.get_by_text("Settings saved.")).to_be_visible()

    press(admin.get_by_role("link", name="Plugins"))
    press(button(admin, "Add sql provider"))
    admin.keyboard.press("Escape")
    expect(button(admin, "Add sql provider")).to_be_focused()
    press(button(admin, "Add list provider"))
    admin.keyboard.type("news\n")
    expect(admin.get_by_label("Path")).to_be_focused()
    admin.keyboard.type("news.csv\n")
    expect(button(admin, "Edit provider news")).to_be_focused()

    press(admin.get_by_role("link", name="Run"))
    press(button(admin, "Run now"))
    press(admin.get_by_role("switch", name="List /news/prices/"), "Space")
    enter(admin.get_by_label("Priority of /news/secret/"), "0.9\n")
    expect(admin.get_by_label("Priority of /news/secret/")).to_have_class("own")

    press(admin.get_by_role("link", name="Export"))
    press(button(admin, "Export files"))
    expect(admin.get_by_text("Exported: 1 file written")).to_be_visible()
    assert urls(tmp_path / "public/sitemap.xml") == [f"{BASE}news/launch/", f"{BASE}news/secret/"]
    assert "<priority>0.9</priority>" in (tmp_path / "public/sitemap.xml").read_text()


def test_errors_stand_beside_their_fields(admin, tmp_path):
    admin.start()
    admin.get_by_label("Base URL", exact=True).fill("example.org")
    admin.get_by_label("Cache max age").fill("soon")
    button(admin, "Save settings").click()
    expect(admin.get_by_label("Base URL", exact=True)).to_have_accessible_description(
        re.compile("does not start with http")
    )
    expect(admin.get_by_label("Cache max age")).to_have_accessible_description(
        re.compile("must be a whole number")
    )

    visit(admin, "Plugins")
    button(admin, "Add rules transform").click()
    for match, priority in (("blog/", "0.5"), ("shop/", "7")):
        button(admin, "Add rule").click()
        admin.get_by_label("Match").last.fill(match)
        admin.get_by_label("Priority").last.fill(priority)
    button(admin, "Add transform").click()
    expect(admin.get_by_label("Priority").last).to_have_accessible_description(
        re.compile(r"Priority must be between 0 and 1\.")
    )
    expect(admin.get_by_label("Priority").last).to_be_focused()
    assert not (tmp_path / "sitemapng.toml").exists()

    admin.get_by_label("Priority").last.fill("0.7")
    button(admin, "Add transform").click()
    expect(button(admin, "Edit transform rules")).to_be_visible()
    assert config_in(tmp_path)["transforms"]["rules"]["rules"] == [
        {"match": ["blog/"], "priority": 0.5},
        {"match": ["shop/"], "priority": 0.7},
    ]


def test_instances_are_edited_and_deleted_and_passwords_stay_out_of_sight(admin, tmp_path):
    database = """
    [providers.db]
    type = "sql"
    url = "postgresql+psycopg://me:hunter2@db/shop"  # read-only account
    query = "select 1"
    """
    write_files(tmp_path, {"sitemapng.toml": CONFIG + database})
    admin.start()
    visit(admin, "Plugins")
    button(admin, "Edit provider db").click()
    url = admin.get_by_label("URL", exact=True)
    assert "hunter2" not in admin.content() + url.input_value()
    url.fill(url.input_value().replace("/shop", "/store"))
    button(admin, "Save").click()
    button(admin, "Delete provider news").click()
    button(admin, "Delete").click()
    add(admin, "rewrite transform", Pattern="^x")
    expect(button(admin, "Edit transform rewrite")).to_be_visible()

    text = (tmp_path / "sitemapng.toml").read_text()
    assert '"postgresql+psycopg://me:hunter2@db/store"  # read-only account' in text
    assert text.startswith("# Our shop.") and "news" not in text
    assert config_in(tmp_path)["transforms"]["rewrite"]["replacement"] == ""


def test_typing_replaces_a_saved_secret(admin, tmp_path):
    write_files(tmp_path, {"sitemapng.toml": 'indexnow_key = "old-key-1234"'})
    admin.start()
    admin.get_by_label("IndexNow key").click()
    admin.keyboard.type("new-key-5678\n")
    expect(admin.get_by_text("Settings saved.")).to_be_visible()
    assert config_in(tmp_path) == {"indexnow_key": "new-key-5678"}


def test_every_installed_type_has_a_field_for_each_option(admin):
    admin.start()
    visit(admin, "Plugins")
    for kind in COMMON_OPTIONS:
        for found in plugin_types(kind):
            button(admin, f"Add {found.name} {kind[:-1]}").click()
            for option in found.schema["properties"].values():
                help_text = option.get("description", "").replace("`", "")
                expect(admin.get_by_role("dialog")).to_contain_text(help_text)
            assert admin.get_by_placeholder("As JSON").count() == 0, found.name
            button(admin, "Cancel").click()


def test_the_table_searches_sorts_filters_and_pages(admin, tmp_path):
    rows = "".join(f"/p/{n:03},Item {n},{'noindex' * (n == 7)}\n" for n in range(120))
    write_files(tmp_path, {"sitemapng.toml": CONFIG, "news.csv": f"url,title,robots\n{rows}"})
    sitemapng("run", cwd=tmp_path)
    admin.start()
    first = admin.get_by_role("rowheader").first
    button(admin, "Last").click()
    expect(admin.get_by_text("101–120 of 120 entries")).to_be_visible()  # noqa: RUF001
    button(admin, "Page").click()
    expect(first).to_contain_text("/p/119")
    admin.get_by_label("Search").fill("item 4")
    expect(admin.get_by_role("rowheader")).to_have_count(11)
    admin.get_by_label("Search").fill("")
    admin.get_by_label("Status").select_option("Left out")
    expect(first).to_contain_text("Marked noindex")
    expect(admin.get_by_role("switch")).to_be_disabled()


def test_an_edit_made_elsewhere_is_noticed_and_not_overwritten(admin, tmp_path):
    write_files(tmp_path, {"sitemapng.toml": CONFIG})
    admin.start()
    visit(admin, "Settings")
    write_files(tmp_path, {"sitemapng.toml": CONFIG.replace("public", "www")})
    expect(admin.get_by_label("Output")).to_have_value("www")

    admin.get_by_label("Gzip").check()
    write_files(tmp_path, {"sitemapng.toml": CONFIG.replace("public", "site")})
    button(admin, "Save settings").click()
    expect(admin.get_by_text("was changed elsewhere, so nothing was saved")).to_be_visible()
    button(admin, "Save settings").click()
    expect(admin.get_by_text("Settings saved.")).to_be_visible()
    assert (config_in(tmp_path)["output"], config_in(tmp_path)["gzip"]) == ("site", True)

    write_files(tmp_path, {"sitemapng.toml": "base_url = \n"})
    expect(admin.get_by_role("alert").first).to_contain_text("line 1")
    expect(button(admin, "Save settings")).to_be_hidden()


def test_a_run_shows_progress_and_can_be_cancelled(admin, tmp_path):
    stuck = """
        import threading
        def urls():
            yield from (f"/p/{n}" for n in range(100))
            threading.Event().wait()
    """
    config = f'base_url = "{BASE}"\nproviders.shop = {{type = "python", callable = "shop:urls"}}'
    write_files(tmp_path, {"sitemapng.toml": config, "shop.py": stuck})
    admin.start()
    button(admin, "Run now").click()
    expect(admin.get_by_text(re.compile(r"\b100\b"))).to_be_visible()
    button(admin, "Cancel").click()
    expect(admin.get_by_text("The run was cancelled")).to_be_visible()
    expect(button(admin, "Run now")).to_be_enabled()


def test_a_narrow_window_needs_no_sideways_scrolling(admin, tmp_path):
    long = f"url\n/{'long' * 100}\n"
    write_files(tmp_path, {"sitemapng.toml": CONFIG, "news.csv": long})
    sitemapng("run", cwd=tmp_path)
    admin.set_viewport_size({"width": 360, "height": 700})
    admin.start()
    views = {"Settings": "Gzip", "Plugins": "news.csv", "Run": "longlong", "Export": "longlong"}
    for view, text in views.items():
        visit(admin, view)
        expect(admin.get_by_role("heading", level=1)).to_have_text(view)
        expect(admin.get_by_text(text)).to_be_visible()
        assert admin.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_without_the_token_the_page_shows_nothing(admin, tmp_path):
    write_files(tmp_path, {"sitemapng.toml": CONFIG})
    admin.start()
    expect(button(admin, "Run now")).to_be_visible()
    assert "token" not in admin.url
    admin.evaluate("localStorage.clear()")
    admin.reload()
    expect(admin.get_by_text("Open the link that sitemapng ui printed")).to_be_visible()
    assert admin.get_by_role("button").count() == 0
