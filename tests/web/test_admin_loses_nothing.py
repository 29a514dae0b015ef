"""In Chromium: the admin page loses no comment, no typing and no published URL."""

import re
import sqlite3
import tomllib
from contextlib import closing

import pytest
from playwright.sync_api import expect

from admin_browser import (
    add,
    button,
    config_in,
    discard_dialog,
    expect_error,
    export_files,
    save_dialog,
    save_settings,
    visit,
)
from admin_client import SITE
from support import BASE, sitemapng, urls, write_files

NEWS = '[providers.news]\ntype = "list"\npath = "news.csv"\n'
EXCLUDE = 'exclude = [\n  # Staff only.\n  "/internal/",  # ask Kim\n  "/tmp/",  # scratch\n]\n'
SECTIONS = '[sections]\n# The diary.\nblog = ["blog/"]  # first\n2024 = ["2024/"]  # second\n'


def pages(count):
    return {"news.csv": "url\n" + "".join(f"/p/{n:03}\n" for n in range(count))}


def test_a_list_item_keeps_its_comments_through_any_typing(admin, show):
    def press(*keys):
        admin.get_by_label("Exclude").first.focus()
        for key in ("Control+Home", *keys):
            (admin.keyboard.type if "/" in key else admin.keyboard.press)(key)
        save_settings(admin)

    file = show("Settings", SITE + EXCLUDE)
    press("Shift+End", "Delete", "/private/", "Home", "/new/\n")
    expected = EXCLUDE.replace("internal", "private").replace("[\n", '[\n  "/new/",\n')
    assert file.read_text() == SITE + expected

    # A new line that looks like a deleted one gets none of its comments, but they stay.
    press("Control+End", "Shift+Home", "Delete", "Backspace", "\n/tmp2/")
    expected = expected.replace('"/tmp/",  # scratch', '"/tmp2/",\n  # "/tmp/", # scratch')
    assert file.read_text() == SITE + expected

    admin.get_by_label("Exclude").first.fill("/new/\n/staff/\n/tmp2/")
    save_settings(admin)
    assert file.read_text() == SITE + expected.replace("private", "staff")


def test_an_item_keeps_its_comments_when_the_file_changed_meanwhile(admin, show):
    file = show("Settings", SITE + EXCLUDE)
    admin.get_by_label("Exclude").first.fill("/private/\n/tmp/")
    file.write_text(SITE + EXCLUDE.replace("[\n", '[\n  "/other/",  # theirs\n'))
    button(admin, "Save settings").click()
    expect(admin.get_by_text("Exclude now has /other/")).to_be_visible()
    button(admin, "Overwrite").click()
    expect(admin.get_by_text("Settings saved.")).to_be_visible()
    assert file.read_text() == SITE + EXCLUDE.replace("internal", "private")


@pytest.mark.parametrize(
    ("start", "rule", "end"),
    [
        ("", '\n# above @\n[[transforms.t.rules]]\nmatch = ["@"]  # on @\npriority = 0.5\n', ""),
        ("rules = [\n", '  # above @\n  { match = ["@"], priority = 0.5 },  # on @\n', "]\n"),
    ],
    ids=["tables", "inline"],
)
def test_a_rule_keeps_its_comments_when_its_match_changes(admin, show, start, rule, end):
    rules = "".join(rule.replace("@", name) for name in ("/internal/", "/shop/", "/blog/"))
    file = show("Plugins", config := f'[transforms.t]\ntype = "rules"\n{start}{rules}{end}')
    button(admin, "Edit transform t").click()
    admin.get_by_label("Match").first.fill("/private/")
    admin.get_by_label("Match").last.fill("/shops/")
    save_dialog(admin)
    config = config.replace('"/internal/"', '"/private/"').replace('"/blog/"', '"/shops/"')
    assert file.read_text() == config

    button(admin, "Edit transform t").click()
    button(admin, "Remove this rule").nth(1).click()
    admin.get_by_label("Match").last.fill("/shop/")
    save_dialog(admin)
    assert re.findall(r'"(.*?)".*# on (.*)', file.read_text()) == [
        ("/private/", "/internal/"),
        ("/shop/", "/blog/"),
    ]


def test_sections_keep_their_comments_and_their_order(admin, show):
    file = show("Settings", SITE + SECTIONS)
    names = admin.get_by_label("Name", exact=True)
    expect(names.first).to_have_value("blog")
    names.first.fill("diary")
    admin.get_by_label("Value").first.fill("diary/")
    save_settings(admin)
    assert file.read_text() == SITE + SECTIONS.replace("blog", "diary")

    button(admin, "Add section").click()
    names.last.fill("diary")
    admin.get_by_label("Value").last.fill("1999/")
    button(admin, "Save settings").click()
    expect_error(names.last, "has this name already")
    assert file.read_text() == SITE + SECTIONS.replace("blog", "diary")
    names.last.fill("1999")
    save_settings(admin)
    assert file.read_text() == SITE + SECTIONS.replace("blog", "diary") + '1999 = ["1999/"]\n'


def test_a_provider_moves_with_the_comment_on_its_last_line(admin, show):
    news = NEWS + '# section = "news"\n'
    shop = "# The shop.\n" + news.replace("news", "shop")
    file = show("Plugins", f"{SITE}\n{news}\n{shop}")
    for way, first, second in (("down", shop, news), ("up", news, shop)):
        button(admin, f"Move {way} provider news").click()
        expect(button(admin, f"Move {way} provider news")).to_be_disabled()
        assert file.read_text() == f"{SITE}\n{first}\n{second}"


def test_what_would_fail_later_is_refused_beside_its_field(admin, show):
    file = show("Plugins", config := f'{SITE}[writers.main]\ntype = "xml"\n')
    cases = [
        (
            "sql provider",
            {"Query": "select 1", "URL": "postgresql:/me:secret@host/db"},
            "must look",
        ),
        ("sql provider", {"Query": "select 1", "URL": "shop.db"}, "sqlite:///shop.db"),
        ("python provider", {"Callable": "gone:urls"}, "the module 'gone'"),
        ("xml writer", {"Output": "./public", "Filename": ""}, "'main' writes this file"),
    ]
    for what, fields, words in cases:
        add(admin, what, **fields)
        expect_error(admin.get_by_role("dialog").get_by_label([*fields][-1], exact=True), words)
        discard_dialog(admin)
    assert file.read_text() == config


def test_a_query_is_shown_as_it_is_and_keeps_its_lines(admin, show):
    query = '  SELECT url FROM "page"\n  WHERE is_secret = 0\n'
    provider = '[providers.db]\ntype = "sql"\nurl = "postgresql:/me:hunter2@host/db"\n'
    file = show("Plugins", config := f'{provider}query = """\n{query}"""  # nightly\n')
    button(admin, "Edit provider db").click()
    expect(admin.get_by_label("Query")).to_have_value(query)
    assert "hunter2" not in admin.content() + admin.get_by_label("URL", exact=True).input_value()
    admin.get_by_label("Query").fill(query.replace("page", "post"))
    save_dialog(admin)
    assert file.read_text() == config.replace("page", "post")


def test_escape_and_cancel_ask_before_they_discard_a_filled_form(admin, show):
    file = show("Plugins", SITE)
    button(admin, "Add list provider").click()
    admin.get_by_label("Path").fill("news.csv")
    for _ in range(3):
        admin.keyboard.press("Escape")
        expect(button(admin, "Keep editing")).to_be_focused()
        admin.keyboard.press("Escape")
        expect(admin.get_by_label("Path")).to_be_focused()
    expect(admin.get_by_label("Path")).to_have_value("news.csv")
    button(admin, "Cancel").click()
    button(admin, "Keep editing").click()
    button(admin, "Close").click()
    button(admin, "Discard").click()
    expect(admin.get_by_role("dialog")).to_have_count(0)
    assert file.read_text() == SITE


def test_a_saved_provider_is_no_conflict_for_the_settings(admin, show, tmp_path):
    write_files(tmp_path, pages(1))
    show("Settings", SITE)
    admin.get_by_label("Output").fill("www")
    visit(admin, "Plugins")
    add(admin, "list provider", Path="news.csv")
    expect(button(admin, "Edit provider list")).to_be_visible()
    visit(admin, "Settings")
    save_settings(admin)
    assert config_in(tmp_path)["output"] == "www" and "list" in config_in(tmp_path)["providers"]


def test_an_export_does_not_overwrite_a_dump_made_since_its_preview(admin, show, tmp_path):
    sitemapng("run", cwd=write_files(tmp_path, pages(2) | {"sitemapng.toml": SITE + NEWS}))
    show("Export", SITE + NEWS)
    expect(admin.get_by_text("An export would change 1 file")).to_be_visible()
    sitemapng("dump", cwd=write_files(tmp_path, pages(5)))
    button(admin, "Export files").click()
    expect(admin.get_by_text("Preview again")).to_be_visible()
    assert len(urls(tmp_path / "public/sitemap.xml")) == 5
    button(admin, "Preview changes").click()
    expect(admin.get_by_text("The published files are newer")).to_be_visible()
    expect(button(admin, "Export files")).to_be_disabled()
    button(admin, "Run again").click()
    admin.get_by_role("switch", name="List /p/004").uncheck()
    expect(admin.get_by_text("Switched off")).to_be_visible()
    export_files(admin)
    assert len(urls(tmp_path / "public/sitemap.xml")) == 4


def test_a_sitemap_shrinks_only_by_export_anyway_and_only_once(admin, show, tmp_path):
    sitemapng("dump", cwd=write_files(tmp_path, pages(294) | {"sitemapng.toml": SITE + NEWS}))
    sitemapng("run", cwd=write_files(tmp_path, pages(3)))
    file = show("Export", SITE + NEWS)
    expect(admin.get_by_text("291 removed")).to_be_visible()
    expect(admin.get_by_text(f"{BASE}p/003")).to_be_visible()
    expect(button(admin, "Export files")).to_be_disabled()
    assert "--max-removed" not in admin.content()
    button(admin, "Export anyway").click()
    expect(admin.get_by_text("Exported: 1 file written")).to_be_visible()
    assert len(urls(tmp_path / "public/sitemap.xml")) == 3
    assert file.read_text() == SITE + NEWS

    sitemapng("dump", cwd=write_files(tmp_path, pages(294)))
    sitemapng("run", cwd=write_files(tmp_path, pages(3)))
    button(admin, "Preview changes").click()
    expect(button(admin, "Export anyway")).to_be_visible()


def test_export_says_that_the_run_failed_and_how_old_the_entries_are(admin, show, tmp_path):
    write_files(tmp_path, pages(2) | {"sitemapng.toml": SITE + NEWS})
    for command in ("run", "export"):
        sitemapng(command, cwd=tmp_path)
    (store,) = tmp_path.rglob("entries.sqlite")
    with closing(sqlite3.connect(store)) as database, database:
        then = "strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-3 days')"
        database.execute(f"update facts set value = {then} where name = 'collected'")
    (tmp_path / "news.csv").unlink()
    # With another option, the preview stores the same entries again.
    show("Run", f'default_language = "en"\n{SITE}{NEWS}')
    button(admin, "Run now").click()
    expect(admin.get_by_text("The run failed")).to_be_visible()
    visit(admin, "Export")
    expect(admin.get_by_text("these older entries would change nothing")).to_be_visible()
    expect(admin.get_by_text("The last run failed")).to_be_visible()
    expect(admin.get_by_text("The entries are 3 days old")).to_be_visible()

    sitemapng("run", cwd=write_files(tmp_path, pages(2)))
    expect(admin.get_by_text("The last run failed")).to_be_hidden()


def test_clearing_a_priority_brings_back_that_of_the_provider(admin, show, tmp_path):
    def enter(text):
        priority.fill(text)
        with admin.expect_response("**/api/switch"):
            priority.press("Enter")

    write_files(tmp_path, {"news.csv": "url,priority\n/a,0.3\n"})
    file = show("Run", SITE + NEWS)
    priority = admin.get_by_label("Priority of /a")
    button(admin, "Run now").click()
    enter("")
    expect(priority).to_have_value("0.3")
    enter("0.9")
    expect(priority).to_have_class("own")
    sitemapng("run", cwd=tmp_path)
    admin.reload()
    enter("")
    expect(priority).to_have_value("0.3")
    admin.reload()
    expect(priority).to_have_value("0.3")
    assert file.read_text() == SITE + NEWS


def test_the_report_counts_its_warnings_and_shows_every_row(page, tmp_path):
    rows = "".join(f"/p/{n},{'soon' * (n < 70)}\n" for n in range(1_200))
    config = f'report = "why.html"\n{SITE}{NEWS}'
    write_files(tmp_path, {"sitemapng.toml": config, "news.csv": f"url,lastmod\n{rows}"})
    sitemapng("dump", cwd=tmp_path)
    page.goto((tmp_path / "why.html").as_uri())
    expect(page.get_by_text("70 warnings")).to_be_visible()
    for shown in ("500", "1,000"):
        expect(page.get_by_role("status")).to_have_text(f"Showing {shown} of 1,200.")
        button(page, "Show more").click()
    assert len(set(page.locator("tbody td:first-child").all_text_contents())) == 1_200
    expect(button(page, "Show more")).to_be_hidden()
    page.get_by_label("Search").fill("/p/1199")
    expect(page.locator("tbody tr")).to_have_count(1)


def test_show_dates_is_a_switch_with_a_table_below_it(admin, show):
    file = show("Settings", SITE + "show_dates = true  # for readers\n")
    group = admin.get_by_role("group", name="Show dates", include_hidden=True)
    for summary in admin.locator("details:not([open]) > summary").all()[::-1]:
        summary.click()
    group.get_by_label("Type").select_option("timeago")
    save_settings(admin)
    assert tomllib.loads(file.read_text())["show_dates"] == {"type": "timeago"}
    assert "# for readers" in file.read_text()
    group.get_by_label("On", exact=True).uncheck()
    save_settings(admin)
    assert tomllib.loads(file.read_text())["show_dates"] is False
