"""In Chromium: a database's password, from the admin page's form to a real login."""

from playwright.sync_api import expect

from admin_browser import add, admin_page, button, config_in, export_files, save_dialog, visit
from admin_client import SITE
from support import BASE, urls, write_files


def test_the_form_logs_in_to_postgresql_with_a_password(page, tmp_path, postgresql_server):
    database = postgresql_server.create_another()
    database.execute("create table page (url text)", "insert into page values ('/a'), ('/b')")
    url = database.options["url"]
    password = url.rpartition("@")[0].rpartition(":")[2]
    answers = []
    page.on("response", lambda answer: "/api/config" in answer.url and answers.append(answer))
    with admin_page(page, write_files(tmp_path, {"sitemapng.toml": SITE})):
        page.start()
        visit(page, "Plugins")
        add(page, "sql provider", Query="select 1", URL=url.replace(password, "mistaken"))
        expect(button(page, "Edit provider sql")).to_be_visible()
        visit(page, "Run")
        button(page, "Run now").click()
        expect(page.get_by_text("password authentication failed")).to_be_visible()

        # The second save has only the password's mark.
        visit(page, "Plugins")
        for label, value in {"URL": url, "Query": "select url from page"}.items():
            button(page, "Edit provider sql").click()
            page.get_by_label(label, exact=True).fill(value)
            save_dialog(page)
        visit(page, "Run")
        button(page, "Run now").click()
        expect(page.get_by_role("switch")).to_have_count(2)
        export_files(page)
        seen = "".join(answer.text() for answer in answers)
    assert "[hidden-" in seen and password not in seen and "mistaken" not in seen
    assert config_in(tmp_path)["providers"]["sql"]["url"] == url
    assert urls(tmp_path / "public/sitemap.xml") == [BASE + "a", BASE + "b"]
