"""What the admin page's server does and refuses."""

import json
import os
import socket
import sys
from subprocess import PIPE, Popen

import pytest

from admin_client import LIST, SITE, Admin
from sitemapng.web.admin.passwords import Passwords
from support import BASE, ROOT, alternates, http_server, run, sitemapng, snapshot, urls, write_files

PYTHON = '[providers.shop]\ntype = "python"\ncallable = "shop:urls"\n'
PAGES = """
    {"url": "/en/", "lang": "en", "alternates": {"de": "/de/", "fr": "/fr/"}, "content_hash": "1"}
    {"url": "/de/", "lang": "de", "title": "Über uns", "priority": 0.3, "content_hash": "2"}
    {"url": "/fr/", "lang": "fr", "title": "100% [sic]", "lastmod": "2024-05-01"}
    {"url": "/café", "robots": "noindex"}
"""


@pytest.fixture
def admin(tmp_path):
    admin = Admin(tmp_path)
    yield admin
    admin.app.api.cancel()


@pytest.fixture
def site(admin, tmp_path):
    write_files(tmp_path, {"sitemapng.toml": SITE + LIST, "pages.jsonl": PAGES})
    return admin


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:9000", "Origin": "http://127.0.0.1:9000"}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer naïve"}, 401),
        ({"Host": "example.org"}, 403),
        ({"Host": "localhost.example.org"}, 403),
        ({"Origin": "https://example.org"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_call_needs_the_token_and_our_host_and_origin(admin, headers, status):
    own = {"Authorization": f"Bearer {admin.app.guard.token}"}
    response = admin.client.post("/api/config", headers=own | headers)
    assert response.status_code == status
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_each_start_has_its_token_and_the_browsers_ticket_works_once(admin, tmp_path):
    assert Admin(tmp_path).app.guard.token != admin.app.guard.token
    link = f"/?ticket={admin.app.guard.ticket}"
    assert admin.client.get(link).location == f"/?token={admin.app.guard.token}"
    assert admin.client.get(link).location is None


def test_only_the_pages_own_and_exported_files_are_served(site):
    assert site.client.get("/../app.py").status_code == 404
    site.export()
    assert f"{BASE}de/" in site.call("file", folder="public", name="sitemap.xml")["text"]
    site.call("file", 422, folder="public", name="../sitemapng.toml")


def test_a_busy_port_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = sitemapng("ui", "--no-browser", "--port", port, cwd=tmp_path, expect=1)
    assert f"port {port} cannot be used" in result.stderr


def test_without_the_extra_help_works_and_ui_names_it(tmp_path):
    absent = "import sys; sys.modules.update(werkzeug=None, waitress=None, tomlkit=None)"
    command = (sys.executable, "-c", f"{absent}; from sitemapng.cli import main; main()")
    assert "--no-browser" in run(*command, "ui", "--help", cwd=tmp_path).stdout
    assert 'needs the extra "web"' in run(*command, "ui", cwd=tmp_path, expect=1).stderr


@pytest.mark.parametrize(
    ("changes", "fields"),
    [
        ({"base_url": "ftp://x", "cache_max_age": -1}, ["base_url", "cache_max_age"]),
        ({"sections": {"Bad/Name": ["a"]}}, ["sections"]),
        ({"ledger": "l.jsonl", "publish_ledger": True}, ["ledger"]),
        ({"output": "www", "report": "www/why.html"}, ["report"]),
        ({"output": "."}, ["output"]),
    ],
)
def test_bad_settings_name_their_fields(admin, changes, fields):
    assert sorted(admin.change("settings", 422, changes=changes)["fields"]) == fields
    assert not admin.file.exists()


def test_bad_instances_name_their_fields(site):
    refusal = site.create("providers", "pages", 422, type="python", callable="x", section="a/b")
    assert {"$name", "callable"} <= refusal["fields"].keys()
    assert site.create("providers", "a", 422, type="list")["fields"] == {
        "path": "Path is required."
    }
    refusal = site.create("transforms", "t", 422, type="rules", rules=[{"url": "/"}, {}])
    assert refusal["fields"] == {"rules[1]": "This item needs either 'match' or 'url'."}


def test_a_bad_option_on_disk_is_shown_and_can_be_corrected(admin):
    admin.file.write_text("gzipp = true\n")
    assert "Did you mean 'gzip'?" in admin.call("config")["fault"]
    admin.change("settings", changes={"gzipp": None, "gzip": True})
    assert admin.table() == {"gzip": True}


@pytest.mark.parametrize(
    ("name", "options", "writers"),
    [
        ("plain", {"type": "text"}, ["xml", "plain"]),
        ("xml", {"type": "html"}, ["sitemap", "xml"]),
        ("copy", {"type": "xml", "filename": "copy.xml"}, ["xml", "copy"]),
        ("main", {"type": "xml", "stylesheet": True}, ["main"]),
        ("main", {"type": "xml", "output": "./public"}, ["main"]),
    ],
)
def test_the_first_writer_does_not_cost_the_default_one(site, tmp_path, name, options, writers):
    site.create("writers", name, **options)
    assert list(site.table()["writers"]) == writers
    sitemapng("dump", cwd=tmp_path)
    assert len(urls(tmp_path / "public/sitemap.xml")) == 3


@pytest.mark.parametrize(
    "options",
    [
        {"url": "postgresql://shop:hunter2@db/shop"},
        {"url": "mysql+pymysql://me@corp:hunter2@db:3306/shop"},
        {"url": "mysql+pymysql://shop:a@hunter2/#? x@db/shop"},
        {"url": "mysql+pymysql://shop:12/hunter2@db/shop"},
        {"url": "postgresql:/me:hunter2@db/shop"},
        {"url": "mysql+pymysql:bob:hunter2@db/shop"},
        {"url": "bob:hunter2@db/shop", "token_env": "hunter2"},
        {"query": "select url from dblink('host=db password=hunter2', 'select 1') t(url text)"},
        {"note": "where it is: https://example.org/?access_token=hunter2"},
        {"url": "redis://:hunter2@db"},
        {"url": "postgresql://db/shop?sslmode=require&password=hunter2"},
        {"url": "mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Dhunter2%3BX%3D1"},
        {"url": "https://hunter2@example.org/?access_token=hunter2"},
        {"dsn": "host=db password='a hunter2' user=me"},
        {"dsn": "Server=db;Pwd={a;hunter2};"},
        {"apiKey": "hunter2", "db_pass": "hunter2", "clientsecret": "hunter2"},
        {"headers": {"Authorization": "Basic hunter2", "X-Api-Key": "hunter2"}},
        {"headers": ["Cookie: session=hunter2", "X-Api-Key: hunter2"]},
        {"credentials": {"user": ["hunter2"]}, "accounts": [{"password": "hunter2"}]},
    ],
)
def test_passwords_are_hidden_and_come_back(options):
    passwords = Passwords(b"key")
    hidden = passwords.hide(options)
    assert "hunter2" not in repr(hidden)
    assert "hunter2" not in passwords.scrub(f"cannot use {options}: hunter2 is wrong")
    assert passwords.restore(hidden) == options


def test_ordinary_options_are_not_hidden():
    options = {
        "author": "me",
        "keywords": ["a"],
        "contact": "mailto:me@example.org",
        "password_env": "SHOP_PASSWORD",
        "use_token": True,
        "url": "http://localhost:8000/@me",
        "query": "select url from page where key = 'home'",
        "queries": [
            "SELECT url, is_secret = 0 AS enabled\nFROM page",
            "select url from page -- don't list drafts\nwhere is_secret = 0",
            "select url from page where password='' and token = 'x' and has_pwd=0",
            "select url from page where url not like '%?token=%' and url not like '%key='",
        ],
    }
    assert Passwords(b"key").hide(options) == options


def test_a_password_survives_edits_around_it_and_is_never_sent(admin, tmp_path):
    url = "mysql+pymysql://me:hunter2@old/db"
    admin.file.write_text(f'{SITE}[providers.db]\ntype = "sql"\nurl = "{url}"\nquery = "select 1"')
    shown = admin.call("config")["providers"][0]["options"]["url"]

    def edit(expect=200, **changes):
        return admin.change("instance", expect, kind="providers", name="db", changes=changes)

    edit(query="select 2")
    edit(url=shown.replace("old", "new"))
    assert "url" in edit(422, url=shown.replace("]", ""))["fields"]
    assert "url" in edit(422, url=shown.replace("@", ""))["fields"]
    assert admin.table()["providers"]["db"]["url"] == url.replace("old", "new")
    admin.file.write_text(admin.file.read_text().replace("mysql+pymysql", "nodb"))
    admin.do("run", "failed")
    assert "hunter2" not in admin.seen


def test_the_rows_of_a_form_are_checked_and_cannot_reveal_a_password(admin):
    admin.file.write_text('indexnow_key = "hunter2-key"')
    mark = admin.call("config")["settings"]["indexnow_key"]
    for rows in (7, [{"was": "a"}], [{"name": mark, "value": "a/"}]):
        refusal = admin.change("settings", 422, changes={"sections": {"$table": rows}})
        assert list(refusal["fields"]) in (["sections"], ["sections.$name0"])
    assert "hunter2" not in admin.seen


def test_a_third_partys_plugin_gets_a_form_and_keeps_its_secrets(tmp_path):
    plugin = """
        from typing import Annotated
        from msgspec import Meta
        from sitemapng import Settings

        class Cms(Settings, frozen=True):
            "Pages of our CMS."
            phrase: Annotated[str, Meta(extra_json_schema={"format": "password"})]
            api_token: str = "from-environment"
            limit: int = 10

            def entries(self, context):
                raise ValueError(f"{self.phrase} was refused")
    """
    ask = """
        from pathlib import Path
        from test_admin_api import Admin
        admin = Admin(Path.cwd())
        admin.call("catalog")
        admin.create("providers", "cms", type="cms", phrase="hunter2")
        admin.call("config")
        admin.change("instance", kind="providers", name="cms", changes={"limit": 5})
        admin.do("run", "failed")
        print(admin.seen)
    """
    files = {
        "cms.py": plugin,
        "ask.py": ask,
        "sitemapng.toml": SITE,
        "cms-2.5.dist-info/METADATA": "Metadata-Version: 2.1\nName: cms\nVersion: 2.5\n",
        "cms-2.5.dist-info/entry_points.txt": "[sitemapng.providers]\ncms = cms:Cms\n",
    }
    write_files(tmp_path, files)
    paths = os.pathsep.join(map(str, (tmp_path, ROOT / "tests", ROOT / "tests/web")))
    seen = run(sys.executable, "ask.py", cwd=tmp_path, env={"PYTHONPATH": paths}).stdout
    assert '"description":"Pages of our CMS.","package":"cms","version":"2.5"' in seen
    assert "*** was refused" in seen
    assert "hunter2" not in seen and "from-environment" not in seen
    assert 'phrase = "hunter2"\nlimit = 5' in (tmp_path / "sitemapng.toml").read_text()


def test_the_next_run_has_the_edited_code_and_prints_do_no_harm(admin, tmp_path):
    admin.file.write_text(SITE + PYTHON)
    for path in ("a", "b"):
        write_files(tmp_path, {"shop.py": f"def urls(): print('{{'); return ['/{path}']"})
        admin.do("run")
        assert admin.paths() == [path]


def test_cancel_ends_a_provider_that_ignores_it_and_keeps_the_entries(admin, tmp_path):
    stuck = """
        import signal, threading
        def urls():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            yield from (f"/p/{n}" for n in range(200))
            threading.Event().wait()
    """
    write_files(tmp_path, {"sitemapng.toml": SITE + PYTHON, "shop.py": "urls = lambda: ['/a']"})
    admin.do("run")
    write_files(tmp_path, {"shop.py": stuck})
    admin.change("start", task="run")
    admin.job("run", lambda job: job["done"] > 0)
    admin.change("start", 409, task="run")
    admin.switch("a", "enabled", False, 409)
    admin.call("cancel")
    assert admin.job("run", lambda _: False)["status"] == "cancelled"
    assert admin.paths() == ["a"]


def test_a_run_does_not_outlive_a_server_that_is_killed(tmp_path):
    stuck = """
        import threading
        def urls():
            print("started", flush=True)
            threading.Event().wait()
    """
    serve = """
        import sys
        from pathlib import Path
        from sitemapng.web.admin.api import Api, Start
        api = Api(Path("sitemapng.toml").absolute())
        api.start(Start(api.state()["version"], "run"))
        sys.stdin.read()
    """
    write_files(tmp_path, {"sitemapng.toml": SITE + PYTHON, "shop.py": stuck, "serve.py": serve})
    with Popen([sys.executable, "serve.py"], cwd=tmp_path, stdin=PIPE, stderr=PIPE) as server:
        assert server.stderr.readline() == b"started\n"
        server.kill()
        # The worker shares this pipe, which ends only when the worker has.
        assert server.communicate(timeout=60) == (None, b"")


def test_a_provider_that_takes_its_process_down_is_a_failed_run(admin, tmp_path):
    crash = "import os\nurls = lambda: os._exit(7)"
    write_files(tmp_path, {"sitemapng.toml": SITE + PYTHON, "shop.py": crash})
    assert "code 7" in admin.do("run", "failed")["error"]


def test_search_sort_and_filter(site):
    site.do("run")
    assert site.paths(search="üBER") == ["de/"]
    assert site.paths(search="café") == site.paths(status="noindex") == ["caf%C3%A9"]
    assert site.paths(search="0% [") == ["fr/"]
    assert site.paths(search="_") == site.paths(search="' or 1 --") == []
    assert site.paths(status="listed", sort="url", descending=True) == ["fr/", "en/", "de/"]
    assert site.paths(sort="priority")[0] == site.paths(sort="priority", descending=True)[0]
    assert site.paths(provider="other") == []
    site.call("entries", 400, sort="url; drop table entries")


@pytest.mark.parametrize("descending", [False, True])
def test_the_pages_of_the_table_hold_every_entry_once_and_in_order(site, tmp_path, descending):
    dates = {f"{n:04}": f"2024-01-{n % 9 + 1:02}" if n % 4 else None for n in range(2_130)}
    rows = (json.dumps({"url": f"/{path}", "lastmod": date}) for path, date in dates.items())
    write_files(tmp_path, {"pages.jsonl": "\n".join(rows)})
    site.do("run")
    order = {"sort": "lastmod", "descending": descending}
    shown = [path for page in range(43) for path in site.paths(page=page, **order)]
    dated = sorted(filter(dates.get, dates), key=dates.get, reverse=descending)
    assert shown == dated + [path for path in dates if not dates[path]]


def test_an_export_honours_a_switch_without_asking_the_providers_again(site, tmp_path):
    site.do("run")
    (tmp_path / "pages.jsonl").unlink()
    site.switch("fr/", "enabled", False)
    site.switch("de/", "priority", "0,9")
    assert site.paths(status="out") == ["caf%C3%A9", "fr/"]
    entries = site.call("state")["entries"]
    assert (entries["listed"], entries["outdated"]) == (2, False)
    site.export()
    assert "fr" not in alternates(tmp_path / "public/sitemap.xml")[f"{BASE}en/"]

    write_files(tmp_path, {"pages.jsonl": PAGES})
    sitemapng("dump", "again", cwd=tmp_path)
    assert snapshot(tmp_path / "again") == snapshot(tmp_path / "public")
    assert b"<priority>0.9<" in snapshot(tmp_path / "public")["sitemap.xml"]


def test_switches_survive_a_run_and_can_be_undone(site, tmp_path):
    site.do("run")
    site.switch("de/", "enabled", False)
    site.switch("de/", "priority", "1")
    site.do("run")
    assert site.switch("de/", "enabled", True)["priority"] == 1
    site.switch("de/", "priority", "")
    assert site.file.read_text() == SITE + LIST
    site.export()
    assert "<priority>0.3<" in (tmp_path / "public/sitemap.xml").read_text()


def test_a_switch_can_be_undone_when_another_provider_lacks_the_page(site, tmp_path):
    absent = "from sitemapng import Entry\nurls = lambda: [Entry('/de/', reason='missing')]"
    write_files(tmp_path, {"sitemapng.toml": SITE + LIST + PYTHON, "shop.py": absent})
    site.do("run")
    site.switch("de/", "enabled", False)
    site.do("run")
    assert site.switch("de/", "enabled", True)["listed"]


def test_a_switch_is_refused_where_it_would_have_no_effect(site):
    site.do("run")
    assert "noindex" in site.switch("café", "enabled", True, 422)["error"]
    assert "priority" in site.switch("de/", "priority", "2", 422)["fields"]
    site.change("switch", 409, row=1, url=f"{BASE}other", option="enabled", value=False)


def test_switches_stay_behind_a_transform_that_is_added_later(site):
    site.do("run")
    site.switch("de/", "enabled", False)
    site.create("transforms", "move", type="rewrite", pattern="/fr/", replacement="/francais/")
    assert site.call("state")["entries"]["outdated"]
    site.do("run")
    site.switch("francais/", "enabled", False)
    site.do("run")
    assert site.paths(status="listed") == ["en/"]


@pytest.mark.parametrize("stored_by", ["page", "command line"])
def test_a_url_switched_off_is_not_in_a_published_ledger(site, tmp_path, stored_by):
    (tmp_path / "public").mkdir()
    with http_server(tmp_path / "public") as live:
        site.change("settings", changes={"base_url": live.url, "publish_ledger": True})
        site.do("run") if stored_by == "page" else sitemapng("run", cwd=tmp_path)
        (row,) = site.call("entries", search="/de/")["rows"]
        site.change("switch", row=row["id"], url=row["url"], option="enabled", value=False)
        site.export()
    published = snapshot(tmp_path / "public")
    assert b"en/" in published["sitemap-ledger.jsonl"]
    assert not any(b"de/" in content for content in published.values())


def test_the_command_line_does_not_export_past_a_switch(site, tmp_path):
    site.do("run")
    site.switch("de/", "enabled", False)
    assert "Run `sitemapng run` again first" in sitemapng("export", cwd=tmp_path, expect=1).stderr


def test_the_preview_tells_the_changes_and_an_export_needs_a_current_one(site, tmp_path):
    site.change("start", 409, task="export")
    site.change("settings", changes={"gzip": True, "ledger": "ledger.jsonl"})
    site.export()
    before = snapshot(tmp_path / "public")
    site.switch("fr/", "enabled", False)
    (changes,) = site.do("preview")["result"]["changes"]
    assert changes["removed"] == {"count": 1, "examples": [f"{BASE}fr/"]}
    assert changes["changed"]["examples"] == [f"{BASE}de/", f"{BASE}en/"]
    site.switch("de/", "enabled", False)
    site.change("start", 409, task="export")
    assert snapshot(tmp_path / "public") == before


def test_an_export_tells_what_check_finds(site, tmp_path):
    write_files(tmp_path, {"public/en/index.html": "<meta name=robots content=noindex>"})
    (check,) = site.export()["checks"]
    assert check["errors"] > 0
    assert f"{BASE}en/" in [finding["url"] for finding in check["findings"]]
