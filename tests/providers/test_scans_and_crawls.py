"""What a folder scan and a crawl make of the same pages."""

import json
import ssl
import threading
from base64 import b64encode
from http.server import ThreadingHTTPServer

import pytest

from audit.samples import NOINDEX, codes, listing, live_site, page, redirect
from sitemapng import SitemapError
from sitemapng.audit import check
from sitemapng.model.spellings import path_of_file
from sitemapng.net.http import HttpClient, HttpError
from sitemapng.pages import facts
from support import (
    BASE,
    QuietHandler,
    alternates,
    dates,
    dump,
    http_server,
    run,
    sitemapng,
    snapshot,
    urls,
    write_files,
)

SCAN = {"scan": {"type": "filesystem", "path": "html"}}


def linking(*paths):
    return page(body="".join(f'<a href="/{path}">a</a>' for path in paths))


def crawler(url):
    return {"site": {"type": "crawler", "url": url, "delay": 0}}


@pytest.fixture(params=["scan", "crawl"])
def publish(request, tmp_path):
    """Dump some files, all linked from a home page. Return the warnings."""

    def publish(files):
        home = linking(*(path_of_file(name) for name in files))
        folder = write_files(tmp_path / "html", files | {"index.html": home})
        if request.param == "scan":
            return dump(tmp_path, providers=SCAN)
        with http_server(folder) as server:
            return dump(tmp_path, providers=crawler(server.url))

    return publish


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def meta(name, value):
    return f'<meta property="{name}" content="{value}">'


def test_a_page_is_dated_by_its_meta_tags_and_json_ld(tmp_path, publish):
    post = {"@type": "BlogPosting", "datePublished": "2024-01-01"}
    edited = post | {"dateModified": "2024-02-02T12:00:00+02:00"}
    others = [{"@type": "ImageObject", "dateModified": "2024-09-09"}]
    pages = {
        "published": (page(meta("article:published_time", "2024-01-01")), "2024-01-01"),
        "post": (page(json_ld(post | {"comment": others})), "2024-01-01"),
        "last": (page(body="<p>Text</p>" + json_ld([edited])), "2024-02-02T10:00:00Z"),
        "graph": (page(json_ld({"@graph": [*others, edited]})), "2024-02-02T10:00:00Z"),
        "both": (page(json_ld(post) + meta("article:modified_time", "2024-03-03")), "2024-03-03"),
        "film": (page(json_ld(post | {"@type": "Movie"})), None),
        "comment": (page(f"<!-- {json_ld(post)} -->"), None),
        "broken": (page(json_ld(post).replace("}", ",")), None),
        "zero": (page(json_ld(post | {"datePublished": "0001-01-01T00:00:00Z"})), None),
    }
    assert publish({f"{name}.html": html for name, (html, _) in pages.items()}) == []
    expected = {f"{BASE}{name}.html": date for name, (_, date) in pages.items()}
    assert dates(tmp_path / "out/sitemap.xml") == expected | {BASE: None}


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("soon", "must be a full date such as 2024-05-01, not 'soon'"),
        ("01/02/2024", "'01/02/2024' could be day first"),
        ("2999-01-01", "'2999-01-01' is in the future"),
    ],
)
def test_a_date_that_cannot_be_used_is_a_warning(tmp_path, publish, value, words):
    head = meta("article:modified_time", value) + meta("article:published_time", "2024-01-01")
    (warning,) = publish({"a.html": page(head)})
    assert f"a.html: its modification date {words}" in warning
    assert dates(tmp_path / "out/sitemap.xml")[f"{BASE}a.html"] == "2024-01-01"


def test_hreflang_links_become_alternates(tmp_path, publish):
    def link(code, path, more=""):
        return f'<link rel="alternate" hreflang="{code}" href="/{path}" {more}>'

    feed = link("fr", "feed.xml", 'type="application/rss+xml"')
    files = {
        "en.html": page(link("en", "en.html") + link("de", "de.html") + feed),
        "de.html": page(link("en", "en.html") + link("it", "it.html")),
        "it.html": page(NOINDEX),
        "feed.xml": "<rss/>",
    }
    assert publish(files) == []
    pair = {"en": f"{BASE}en.html", "de": f"{BASE}de.html", "x-default": f"{BASE}en.html"}
    assert alternates(tmp_path / "out/sitemap.xml") == dict.fromkeys(pair.values(), pair)


SPHINX = page('<script src="_static/documentation_options.js?v=1"></script>')
NO_PAGES = {
    "empty.html": "",
    "blank.html": b" \r\n",
    "analytics.html": '<!-- tag -->\n<script src="a.js"></script>\n<script>a < b</script>\n',
    "overrides/main.html": '{% extends "base.html" %}\n{% block content %}<p>x</p>{% endblock %}',
    "overrides/footer.html": "<footer>{{ config.copyright }}</footer>",
    "base.html": page("\n{% block meta %}{% endblock %}"),
    "unread.html": "---\nlayout: page\n---\n<p>Text</p>",
    "404.de.html": page(),
    "de/404/index.html": page(),
    "pt-BR/500.html": page(),
    "yandex_0123456789abcdef.html": page(),
    "naver0123456789abcdef.html": page(),
    "baidu_verify_codeva-AbC.html": page(),
    "v1/google0123456789abcdef.html": page(),
    "0abc1def2ghi3jkl4mno5pqr6stu7v.html": "0abc1def2ghi3jkl4mno5pqr6stu7v",
    "search.html": SPHINX,
    "genindex-A.html": SPHINX,
    "v1/genindex/index.html": SPHINX,
    "py-modindex.html": SPHINX,
}
PAGES = {
    "app.html": '<!doctype html><title>{{ title }}</title><div id="app"></div><script></script>',
    "jinja.html": page(body="<pre>\n{% block content %}\n</pre>"),
    "plain.html": "<p>Just text</p><script></script>",
    "errors/404/index.html": page(),
    "500-ml/index.html": page(),
    "shop/search.html": page(),
    "usage.html": SPHINX,
}


def test_what_is_no_page_is_left_out(tmp_path, publish):
    assert publish(NO_PAGES | PAGES) == []
    expected = [BASE + path_of_file(name) for name in ("", *PAGES)]
    assert urls(tmp_path / "out/sitemap.xml") == sorted(expected)


def test_node_modules_is_not_scanned_and_check_misses_no_page(tmp_path):
    files = NO_PAGES | {"index.html": page(), "lib/node_modules/x/demo.html": page()}
    write_files(tmp_path / "html", files)
    dump(tmp_path, providers=SCAN, output="html")
    assert urls(tmp_path / "html/sitemap.xml") == [BASE]
    assert codes(check(tmp_path / "html")) == {}


def test_a_scan_parses_a_body_only_if_the_run_needs_it(tmp_path, monkeypatch):
    late = '<meta itemprop="position" content="1"><link rel="stylesheet" href="a.css">'
    html = page(body=f"<p>Words</p>{late}{json_ld({'dateModified': '2024-01-01'})}")
    write_files(tmp_path / "html", {"index.html": html})
    parsed, parse = [], facts.parse_html
    monkeypatch.setattr(facts, "parse_html", lambda data: parsed.append(data) or parse(data))
    dump(tmp_path, providers=SCAN)
    assert dates(tmp_path / "out/sitemap.xml") == {BASE: "2024-01-01"}
    assert [b"Words" in data for data in parsed] == [False]
    dump(tmp_path, providers=SCAN, writers={"rows": {"type": "jsonl"}}, output="rows")
    (rows,) = snapshot(tmp_path / "rows").values()
    assert len(json.loads(rows)["content_hash"]) == 33


def canonical(path):
    return page(f'<link rel="canonical" href="{path}">')


@pytest.mark.parametrize(("others", "is_warned"), [(17, True), (18, False)])
def test_a_tenth_of_a_site_naming_another_page_is_a_warning(publish, others, is_warned):
    files = {f"{n}.html": page() for n in range(others)}
    warnings = publish(files | {"a.html": canonical("/"), "b.html": canonical("/")})
    assert ["2 of 20 pages are left out" in each for each in warnings] == [True] * is_warned


def test_old_versions_that_name_the_latest_are_no_warning(publish):
    files = {
        f"{version}/{path}index.html": canonical(f"/latest/{path}")
        for version in ("1.0", "2.0", "latest")
        for path in ("", "a/")
    }
    assert publish(files) == []


def test_a_broken_themes_canonical_links_stand_out_in_a_hosts_build(tmp_path):
    files = {
        "mkdocs.yml": f"site_name: S\nsite_url: {BASE}\nplugins: [sitemapng]\n"
        "theme: {name: null, custom_dir: theme}",
        "theme/main.html": canonical("{{ config.site_url }}"),
    }
    write_files(tmp_path, files | {f"docs/{name}.md": "Text" for name in ("index", "a", "b")})
    log = run("mkdocs", "build", cwd=tmp_path).log
    (line,) = (line for line in log.splitlines() if "2 of 3 pages are left out" in line)
    assert line.startswith("WARNING")


def test_the_crawler_drops_session_and_tracking_parameters(tmp_path):
    tracked = ("?utm_source=a&UTM_Medium=b", "?PHPSESSID=1", ";jsessionid=A.1", "?fbclid=x&gclid")
    with live_site() as site:
        home = linking(*(f"a{each}" for each in tracked), "b?utm_id=1&sid=7&x", f"c?sid={'f' * 32}")
        site.answers = {"": home, "a": page(), "b?sid=7&x": page()}
        site.answers |= {"c": redirect("/d?msclkid=1"), "d": canonical("/d?utm_source=feed")}
        assert dump(tmp_path, providers=crawler(f"{site.url}?utm_source=me")) == []
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + p for p in ("", "a", "b?sid=7&x", "d")]
    assert sorted(site.requests) == ["/", "/a", "/b?sid=7&x", "/c", "/d", "/robots.txt"]


STAGING = {
    "index.html": linking("a.html", "private.html"),
    "a.html": page(),
    "private.html": page(),
    "robots.txt": "User-agent: *\nDisallow: /private",
    "sitemap.xml": listing("", "a.html"),
}


def crawl_and_check(folder, url, **options):
    logs = sitemapng("dump", "out", "--from", url, "--base-url", BASE, cwd=folder, **options).log
    arguments = ("check", url, "--pages", "--strict", "--base-url", BASE, "--json")
    return logs, sitemapng(*arguments, cwd=folder, **options).log


@pytest.fixture
def guarded(tmp_path):
    class Guard(QuietHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path / "staging")

        def do_GET(self):
            if self.headers["Authorization"] == f"Basic {b64encode(b'me:s3cr@t').decode()}":
                return super().do_GET()
            return self.send_error(401)

    write_files(tmp_path / "staging", STAGING)
    with http_server(Guard) as server:
        yield server


@pytest.mark.parametrize("login", ["me:s3cr%40t@", "me:s3cr@t@", ".netrc"])
def test_a_staging_site_behind_basic_auth(tmp_path, guarded, login):
    url, netrc = guarded.url.replace("//", f"//{login}"), ""
    if login == ".netrc":
        url, netrc = guarded.url, "machine 127.0.0.1 login me password s3cr@t"
    env = {"NETRC": str(write_files(tmp_path, {"netrc": netrc}) / "netrc")}
    logs = crawl_and_check(tmp_path, url, env=env)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}a.html"]
    assert '"pages": 2' in logs[1]
    assert "s3cr" not in f"{logs}{snapshot(tmp_path / 'out')}"


def test_a_wrong_login_is_named_and_not_shown(tmp_path, guarded):
    for log in crawl_and_check(tmp_path, guarded.url.replace("//", "//me:wr0ng@"), expect=1):
        assert "answered 401. Give its login" in log
        assert "wr0ng" not in log


def test_a_login_goes_to_no_other_server(tmp_path, monkeypatch):
    write_files(tmp_path, {"netrc": "default login me password secret"})
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with live_site() as site, live_site() as other:
        seen, answer = {}, site.RequestHandlerClass.do_GET

        def note(handler):
            seen[handler.server] = handler.headers["Authorization"]
            answer(handler)

        monkeypatch.setattr(site.RequestHandlerClass, "do_GET", note)
        site.answers["sitemap.xml"], other.fallback = redirect(other.url), listing("a")
        check(f"http://me:secret@{site.host}/sitemap.xml", allow_hosts=[other.host])
    assert seen == {site: f"Basic {b64encode(b'me:secret').decode()}", other: None}
    with pytest.raises(SitemapError, match="port is not valid") as caught:
        dump(tmp_path, providers=crawler("http://me:secret@127.0.0.1:x/"))
    assert "secret" not in str(caught.value)


def test_a_staging_site_with_a_private_certificate(tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=staging"
    run("openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", cwd=tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    folder = write_files(tmp_path / "staging", STAGING)
    impatient = HttpClient(pause=lambda *_: pytest.fail("a retry gets the same certificate"))

    def handler(*arguments):
        return QuietHandler(*arguments, directory=folder)

    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket, server.requests = context.wrap_socket(server.socket, server_side=True), []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/"
        try:
            with pytest.raises(HttpError, match="not trusted"), impatient.open(url):
                pass
            refusals = crawl_and_check(tmp_path, url, expect=1)
            logs = crawl_and_check(tmp_path, url, env={"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
        finally:
            server.shutdown()
    assert all("set SSL_CERT_FILE" in log for log in refusals)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}a.html"]
    assert '"pages": 2' in logs[1]
