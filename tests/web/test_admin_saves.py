"""In Chromium: a save loses nothing, shows no password, and refuses what would fail later."""

from playwright.sync_api import expect

from admin_browser import button, discard_dialog, visit
from admin_client import SITE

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
