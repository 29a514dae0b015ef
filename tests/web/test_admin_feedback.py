"""The admin page says what is wrong, and what will change, at the right time and place."""

import pytest

from admin_client import LIST, SITE, Admin
from support import BASE, sitemapng, write_files


@pytest.fixture
def site(tmp_path):
    rows = '{"url": "/a", "lastmod": "soon"}\n{"url": "/b"}\n'
    write_files(tmp_path, {"sitemapng.toml": SITE + LIST, "pages.jsonl": rows})
    return Admin(tmp_path)


def test_each_path_that_would_fail_later_is_refused_beside_its_field(site):
    before = site.file.read_text()
    changes = {
        "report": "sitemapng.toml",
        "ledger": "sitemapng.toml",
        "output": "pages.jsonl",
        "state_dir": "pages.jsonl/state",
        "indexnow_endpoint": "nope",
        "ignore_revs": "gone.txt",
    }
    fields = site.change("settings", 422, changes=changes)["fields"]
    assert fields.keys() == changes.keys()
    assert not any("remove" in message.lower() for message in fields.values())
    assert site.file.read_text() == before


@pytest.mark.parametrize(
    ("kind", "options", "field"),
    [
        ("providers", {"type": "list", "path": "gone.csv"}, "path"),
        ("providers", {"type": "list", "path": "."}, "path"),
        ("providers", {"type": "filesystem", "path": "pages.jsonl"}, "path"),
        ("providers", {"type": "sitemap", "source": "gone.xml"}, "source"),
        ("providers", {"type": "sql", "url": "sqlite:///gone.db", "query": "select 1"}, "url"),
        ("providers", {"type": "joomla", "url": "mysq://me@127.0.0.1/cms", "prefix": "j_"}, "url"),
        ("providers", {"type": "sql", "url": "mysql+a+b://127.0.0.1", "query": "select 1"}, "url"),
        ("providers", {"type": "routes", "app": "gone.wsgi:app"}, "app"),
        ("providers", {"type": "python", "callable": "json.gone:urls"}, "callable"),
        ("writers", {"type": "text", "output": "pages.jsonl"}, "output"),
    ],
)
def test_so_is_each_path_of_an_instance(site, kind, options, field):
    assert list(site.create(kind, "new", 422, **options)["fields"]) == [field]


def test_a_new_output_cannot_give_two_writers_one_file(site):
    site.create("writers", "copy", type="xml", output="www")
    assert list(site.change("settings", 422, changes={"output": "www"})["fields"]) == ["output"]


def test_a_module_is_found_without_running_it(site, tmp_path):
    ran = "open(__file__ + '.ran', 'w')"
    write_files(tmp_path, {"shop/__init__.py": ran, "shop/plain/urls.py": ran})
    site.create("providers", "own", type="python", callable="shop.plain.urls:urls")
    site.create("providers", "installed", type="python", callable="email.utils:formatdate")
    assert list(tmp_path.rglob("*.ran")) == []


@pytest.mark.parametrize("option", ["report", "ledger"])
def test_no_message_advises_removing_the_config(site, tmp_path, option):
    site.file.write_text(f'{option} = "sitemapng.toml"\n{SITE}{LIST}')
    message = sitemapng("dump", cwd=tmp_path, expect=1).stderr
    assert f"option '{option}' cannot be" in message and "remove" not in message.lower()


def test_the_preview_counts_a_new_priority_as_a_change(site):
    site.export()
    site.switch("b", "priority", "0.9")
    (changes,) = site.do("preview")["result"]["changes"]
    assert changes["changed"] == {"count": 1, "examples": [BASE + "b"]}


def test_the_warnings_are_those_of_the_stored_entries(site, tmp_path):
    def warnings(admin):
        return [problem["text"][:18] for problem in admin.call("state")["entries"]["problems"]]

    site.do("run")
    assert warnings(Admin(tmp_path)) == ["pages.jsonl, row 1"]
    rule = '[transforms.switches]\ntype = "rules"\nrules = [{url = "//x.example/y", priority = 1}]'
    site.file.write_text(SITE + LIST + rule)
    site.do("preview")
    assert warnings(site) == ["pages.jsonl, row 1", "'//x.example/y' ma"]
    site.file.write_text(SITE + LIST)
    site.do("preview")
    assert warnings(site) == ["pages.jsonl, row 1"]
    sitemapng("run", cwd=write_files(tmp_path, {"pages.jsonl": '{"url": "/a"}'}))
    assert warnings(site) == []


def test_the_exported_report_is_that_of_a_dump_and_needs_its_key(site, tmp_path):
    site.change("settings", changes={"report": "why.html"})
    site.do("run")
    site.switch("b", "enabled", False)
    assert site.export()["report"] == {"path": "why.html", "changed": True}
    exported = site.client.get(site.call("catalog")["report_url"]).data
    sitemapng("dump", cwd=tmp_path)
    assert b"row 1: " in exported and exported == (tmp_path / "why.html").read_bytes()
    assert site.client.get("/report?key=guess").status_code == 401


def test_only_files_from_other_entries_count_as_newer(site, tmp_path):
    for command in ("run", "export"):
        sitemapng(command, cwd=tmp_path)
    site.switch("b", "enabled", False)
    assert site.do("preview")["result"]["newer"] == []
    sitemapng("dump", cwd=write_files(tmp_path, {"pages.jsonl": '{"url": "/c"}'}))
    assert site.do("preview")["result"]["newer"] == ["public/sitemap.xml"]
    site.change("start", 409, task="export", anyway=True)
