"""Switches and other rules for one URL, when the site moves or spells the URL differently."""

import pytest

from admin_client import LIST, SITE, Admin
from sitemapng import SitemapError
from support import BASE, dump, url_elements, urls, write_files

NEW = "https://new.example/"
PAGES = ["./", "about/", "hr/", "hr/about/", "blog/a/"]


def off(*named, name="switches"):
    return {name: {"type": "rules", "rules": [{"url": url, "enabled": False} for url in named]}}


def left_out(folder, base):
    listed = urls(folder / "out/sitemap.xml")
    return [page for page in PAGES if base + page.removeprefix("./") not in listed]


@pytest.mark.parametrize("old", [BASE, BASE + "docs/"])
@pytest.mark.parametrize("new", [BASE, BASE + "v2/", NEW, NEW + "a/b/", "http://example.org/"])
def test_a_switch_of_release_0_1_stops_the_run_if_the_site_has_moved(tmp_path, old, new):
    options = {"base_url": new, "transforms": off(old + "hr/about/")}
    if old == new:
        assert dump(tmp_path, PAGES, **options) == []
        assert left_out(tmp_path, new) == ["hr/about/"]
    else:
        with pytest.raises(SitemapError, match=f"{old}hr/about/ was switched off.*'./private/'"):
            dump(tmp_path, PAGES, **options)
        assert not (tmp_path / "out").exists()


def test_the_switch_of_a_page_that_is_gone_takes_no_other_page(tmp_path):
    assert dump(tmp_path, PAGES, transforms=off("./blog/about/", BASE + "gone/")) == []
    assert left_out(tmp_path, BASE) == []


def test_a_users_rule_outside_the_base_gets_a_warning(tmp_path):
    assert dump(tmp_path, PAGES, transforms=off(NEW + "hr/", name="tune")) == [
        f"'{NEW}hr/' matches no URL: {NEW}hr/ is not below {BASE}"
    ]


def test_a_rule_holds_for_every_spelling_of_its_page(tmp_path):
    rows = ["/a", "/b.html", "/c/", "/d/index.html", "/kept"]
    dump(tmp_path, rows, transforms=off("/a.html", "/b/", "/c", "/d", name="tune"))
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "kept"]


@pytest.fixture
def site(tmp_path):
    rows = "".join(f'{{"url": "{page}"}}\n' for page in PAGES)
    write_files(tmp_path, {"sitemapng.toml": SITE + LIST, "pages.jsonl": rows})
    return Admin(tmp_path)


def test_a_page_switched_off_stays_off_under_a_new_base_url(site, tmp_path):
    site.do("run")
    site.switch("hr/about/", "enabled", False)
    site.file.write_text(site.file.read_text().replace(BASE, NEW + "docs/"))
    assert site.do("run")["problems"] == []
    (row,) = site.call("entries", status="out")["rows"]
    assert (row["url"], row["why"]) == (NEW + "docs/hr/about/", "switched off")


def old_switch(base):
    rule = f'[[transforms.switches.rules]]\nurl = "{base}blog/a/"\nenabled = false\n'
    return f'{SITE}{LIST}[transforms.switches]\ntype = "rules"\n{rule}'


def test_a_new_base_url_in_the_settings_takes_old_switches_along(site):
    site.file.write_text(old_switch(BASE))
    site.change("settings", changes={"base_url": NEW})
    assert site.table()["transforms"] == off("./blog/a/")


def test_an_old_switch_can_be_undone(site):
    site.file.write_text(old_switch(BASE))
    site.do("run")
    assert site.paths(status="out") == ["blog/a/"]
    assert site.switch("blog/a/", "enabled", True)["listed"]
    assert "transforms" not in site.table()


@pytest.mark.parametrize(
    ("style", "given", "shown"),
    [("clean", "x.html", "x"), ("bare", "x/", "x"), ("bare", "x.html", "x")],
)
def test_a_switch_holds_under_a_url_style_and_can_be_taken_back(
    site, tmp_path, style, given, shown
):
    site.file.write_text(f'url_style = "{style}"\n{SITE}{LIST}')
    write_files(tmp_path, {"pages.jsonl": f'{{"url": "./"}}\n{{"url": "{given}"}}\n'})
    site.do("run")
    site.switch(shown, "priority", "0.9")
    site.switch(shown, "enabled", False)
    site.export()
    assert urls(tmp_path / "public/sitemap.xml") == [BASE]
    assert site.switch(given, "enabled", True)["priority_set"]
    site.export()
    assert url_elements(tmp_path / "public/sitemap.xml")[BASE + shown][-1].text == "0.9"
    site.switch(shown, "priority", "")
    assert "transforms" not in site.table()
