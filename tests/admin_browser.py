"""What a user does on the admin page."""

import tomllib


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
