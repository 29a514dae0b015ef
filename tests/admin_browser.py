"""What a user does on the admin page."""

import os
import re
import subprocess
import sys
import tomllib
from contextlib import contextmanager

from playwright.sync_api import expect


@contextmanager
def admin_page(page, folder, **env):
    """Serve the page. No script may fail, break the CSP, open an alert or ask another origin."""
    command = [sys.executable, "-m", "sitemapng", "ui", "--no-browser"]
    options = {"cwd": folder, "env": os.environ | env, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server:
        try:
            link = re.search(r"http://\S+", server.stderr.readline())[0]
            origin = link.partition("?")[0]
            faults = []
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
            page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
            expect.set_options(timeout=60_000)
            page.start = lambda: page.goto(link)
            yield page
            assert faults == []
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def visit(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def add(page, what, **fields):
    button(page, f"Add {what}").click()
    for label, value in fields.items():
        page.get_by_role("dialog").get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Enter")


def config_in(folder):
    return tomllib.loads((folder / "sitemapng.toml").read_text())


def save_settings(page):
    with page.expect_response("**/api/settings"):
        button(page, "Save settings").click()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()


def save_dialog(page):
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def discard_dialog(page):
    button(page, "Cancel").click()
    button(page.get_by_role("dialog"), "Discard").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def expect_error(field, words):
    expect(field).to_have_attribute("aria-invalid", "true")
    expect(field).to_have_accessible_description(re.compile(words))


def run_now(page):
    with page.expect_response("**/api/entries"):
        button(page, "Run now").click()


def export_files(page):
    visit(page, "Export")
    button(page, "Export files").click()
    expect(page.get_by_text("Exported:")).to_be_visible()
