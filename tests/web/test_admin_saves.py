"""In Chromium: a save loses nothing, shows no password, and refuses what would fail later."""

import re

from playwright.sync_api import expect

from admin_browser import (
    add,
    button,
    discard_dialog,
    expect_error,
    save_dialog,
    save_settings,
    visit,
)
from admin_client import SITE
from support import BASE, sitemapng, write_files

NEWS = '[providers.news]\ntype = "list"\npath = "news.csv"\n'
RULES = '[transforms.t]\ntype = "rules"\nrules = [{match = "/blog/", priority = 0.5}]\n'


def test_an_edit_elsewhere_to_the_same_option_is_shown_and_stays(admin, show):
    def save_twice(label, call, shown):
        file.write_text(edited)
        for _ in range(2):
            with admin.expect_response(f"**/api/{call}") as answer:
                button(admin, label).click()
            expect(admin.get_by_text(shown)).to_be_visible()
            assert answer.value.status == 409
        assert file.read_text() == edited

    file = show("Plugins", f'{SITE}exclude = ["/tmp/"]\n{RULES}')
    button(admin, "Edit transform t").click()
    admin.get_by_label("Priority").fill("0.7")
    edited = file.read_text().replace("0.5}", '0.5}, {match = "/hr/", enabled = false}')
    save_twice("Save", "instance", "Rules now has match: /hr/, enabled: false")
    discard_dialog(admin)

    visit(admin, "Settings")
    admin.get_by_label("Exclude").first.fill("/tmp/\n/old/")
    edited = edited.replace('"/tmp/"', '"/tmp/", "/staff/"')
    save_twice("Save settings", "settings", "Exclude now has /staff/")

    # Consent holds only for what was shown.
    edited = edited.replace('"/staff/"', '"/staff/", "/pay/"')
    file.write_text(edited)
    button(admin, "Overwrite").click()
    expect(admin.get_by_text("Exclude now has /pay/")).to_be_visible()
    assert file.read_text() == edited


def test_passwords_are_masked_or_refused_and_a_pattern_is_none(admin, show):
    database = 'type = "sql"\nquery = "select 1"\nurl = "mysql+pymysql:bob:hunter2@host/s"\n'
    config = f'sources."/auth/" = ["login.py"]\n{SITE}[providers.db]\n{database}'
    file = show("Plugins", config := config + 'password_env = "swordfish"\n')
    expect(admin.get_by_text("@host/s")).to_be_visible()
    assert not re.search("hunter2|swordfish", admin.content())
    button(admin, "Edit provider db").click()
    admin.get_by_label("Password variable").fill("TOPSECRET")
    button(admin, "Save").click()
    expect_error(admin.get_by_label("Password variable"), "not the password")
    discard_dialog(admin)
    visit(admin, "Settings")
    expect(admin.get_by_label("Value")).to_have_value("login.py")
    assert file.read_text() == config


def test_a_bad_name_output_section_or_mount_is_marked_at_its_field(admin, show, tmp_path):
    write_files(tmp_path, {"news.csv": "url,section\n/a,sport", "app.py": ""})
    file = show("Settings", config := f'sections.blog = "/blog/"\n{SITE}{NEWS}')
    button(admin, "Add section").click()
    names = admin.get_by_label("Name", exact=True)
    names.last.fill("old/news")
    admin.get_by_label("Value").last.fill("/old/")
    button(admin, "Save settings").click()
    expect_error(names.last, "must be named with")
    expect(names.last).to_be_focused()
    button(admin, "Discard").click()

    visit(admin, "Plugins")
    cases = [
        ("text writer", {"Output": "."}, "would publish the stored entries"),
        ("filesystem provider", {"Path": "."}, "would publish the stored entries"),
        ("text writer", {"Sections": "blgo", "Name": "t"}, "Did you mean 'blog'"),
        ("routes provider", {"Mount": BASE + "shop", "App": "app:app"}, "not a URL"),
    ]
    for what, fields, words in cases:
        add(admin, what, **fields)
        expect_error(
            admin.get_by_role("dialog").get_by_label(next(iter(fields)), exact=True), words
        )
        discard_dialog(admin)
    assert file.read_text() == config

    sitemapng("run", cwd=tmp_path)
    add(admin, "text writer", Sections="sport", Name="sport")
    expect(button(admin, "Edit writer sport")).to_be_visible()


def commented(template, *names):
    return "".join(template.replace("@", name) for name in names)


def test_comments_follow_rules_and_sections_that_move(admin, show):
    layouts = {
        "tables": ("", '\n# above @\n[[transforms.tables.rules]]\nmatch = "@"  # on @\n', ""),
        "inline": ("rules = [\n", '  # above @\n  { match = "@" },  # on @\n', "]\n"),
    }

    def config(sections, rules):
        text = SITE + "[sections]\n" + commented('# above @\n@ = "@"  # on @\n', *sections)
        for name, (start, rule, end) in layouts.items():
            text += f'\n[transforms.{name}]\ntype = "rules"\n{start}{commented(rule, *rules)}{end}'
        return text

    file = show("Settings", config("ab", "abc"))
    expect(button(admin, "Move this section up").first).to_be_disabled()
    button(admin, "Move this section down").first.click()
    save_settings(admin)
    visit(admin, "Plugins")
    for name in layouts:
        button(admin, f"Edit transform {name}").click()
        button(admin, "Move this rule up").last.click()
        admin.keyboard.press("Enter")
        save_dialog(admin)
    assert file.read_text() == config("ba", "cab")

    # Typing two rows into each other moves them too.
    for name in layouts:
        button(admin, f"Edit transform {name}").click()
        admin.get_by_label("Match").first.fill("b")
        admin.get_by_label("Match").last.fill("c")
        save_dialog(admin)
    visit(admin, "Settings")
    for label in ("Name", "Value"):
        admin.get_by_label(label, exact=True).first.fill("a")
        admin.get_by_label(label, exact=True).last.fill("b")
    save_settings(admin)
    assert re.sub(r'\[("\w")\]', r"\1", file.read_text()) == config("ab", "bac")


def test_an_item_that_is_edited_and_moved_loses_no_comment(admin, show):
    def exclude(*names):
        return "exclude = [\n" + commented('  "/@/",  # on @\n', *names) + "]\n"

    file = show("Settings", SITE + exclude("a", "b", "c"))
    lines = admin.get_by_label("Exclude").first
    lines.focus()
    cut_and_paste = ("Control+Home", "Shift+ArrowDown", "Control+x", "ArrowDown", "Control+v")
    for key in (*cut_and_paste, "ArrowLeft", "x"):
        admin.keyboard.press(key)
    save_settings(admin)
    assert file.read_text() == SITE + exclude("b", "a", "c").replace("/a/", "/a/x")

    lines.fill("/cc/\n/a/x\n/bb/")
    save_settings(admin)
    assert [line.strip() for line in file.read_text().splitlines()[3:-1]] == [
        '"/cc/",',
        '# "/b/", # on b',
        '"/a/x",  # on a',
        '"/bb/",',
        '# "/c/", # on c',
    ]
