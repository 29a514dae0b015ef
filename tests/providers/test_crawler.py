import asyncio
import gzip
import json
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler
from urllib.parse import urldefrag, urljoin

import pytest

from sitemapng import SitemapError
from sitemapng.fields.table import row_of
from sitemapng.model.urls import clean_url
from sitemapng.pages.html import parse_html
from sitemapng.pages.links import links_of
from sitemapng.providers.crawler import client
from support import (
    BASE,
    dates,
    dump,
    http_server,
    pipeline,
    run,
    sitemapng,
    snapshot,
    urls,
    write_files,
)


def html(*links, head="", body=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<html><head>{head}</head><body>{anchors}{body}</body></html>"


def answer(status=200, body="", **headers):
    return status, body, {name.replace("_", "-"): value for name, value in headers.items()}


def moved(location):
    return answer(301, Location=location)


class Handler(BaseHTTPRequestHandler):
    """Answers from `server.pages`: HTML, an answer, a list of them in turn, or a function."""

    def do_GET(self):
        self.server.requests.append(self.path)
        found = self.server.pages.get(self.path, answer(404))
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if callable(found) and (found := found(self)) is None:
            return
        status, body, headers = answer(body=found) if isinstance(found, str) else found
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in (
            {"Content-Type": "text/html", "Content-Length": len(body)} | headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(pages):
            server = stack.enter_context(http_server(Handler))
            server.pages = pages
            return server

        yield start


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The crawler's clock, which moves only when the crawler sleeps."""

    class Clock:
        now = 0.0

    real_sleep = asyncio.sleep

    async def sleep(seconds):
        until = Clock.now + seconds
        await real_sleep(0)
        Clock.now = max(Clock.now, until)

    monkeypatch.setattr(client, "monotonic", lambda: Clock.now)
    monkeypatch.setattr(client.asyncio, "sleep", sleep)
    return Clock


@pytest.fixture
def crawl(tmp_path):
    """Crawl a server as the site itself. Return the listed paths, and the warnings."""

    def crawl(server, start="", config=None, **options):
        provider = {"type": "crawler", "url": server.url + start} | options
        config = {"base_url": server.url} | (config or {})
        warnings = dump(tmp_path, providers={"site": provider}, **config)
        found = urls(tmp_path / "out/sitemap.xml")
        return {url.removeprefix(server.url[:-1]) for url in found}, warnings

    return crawl


def test_only_final_200s_are_listed(serve, crawl):
    server = serve(
        {
            "/": html("a", "/a#top", "old", "/empty", "q?x=1&amp;y=é", "mailto:me@example.org"),
            "/a": html(body='<map><area href="/map"></map><iframe src="/framed"></iframe>'),
            "/old": moved("/older"),
            "/older": moved("/new"),
            "/empty": answer(204),
            **dict.fromkeys(["/new", "/map", "/framed", "/q?x=1&y=%C3%A9"], html()),
        }
    )
    found, _ = crawl(server)
    assert found == {"/", "/a", "/new", "/map", "/framed", "/q?x=1&y=%C3%A9"}
    assert len(server.requests) == len(set(server.requests))


def test_the_crawl_stays_in_scope_redirects_included(serve, crawl):
    other = serve({"/": html()})
    server = serve(
        {
            "/docs": moved("/docs/"),
            "/docs/": html("a", "../up", "/docs-2/", "%2e%2e/up", "away", "out", other.url),
            "/docs/a": html(),
            "/docs/away": moved(other.url),
            "/docs/out": moved("/up"),
        }
    )
    assert crawl(server, "docs") == ({"/docs/", "/docs/a"}, [])
    assert set(server.requests) == {"/robots.txt", *server.pages}
    assert other.requests == []


def test_a_site_without_trailing_slashes(serve, crawl):
    server = serve({"/docs/": moved("/docs"), "/docs": html("/docs/a"), "/docs/a": html("/docs")})
    assert crawl(server, "docs/") == ({"/docs", "/docs/a"}, [])


def test_seeds_scope_and_skip(serve, crawl):
    server = serve({"/a/start": html("/b", "/cart/1"), "/b": html(), "/orphan": html()})
    found, _ = crawl(server, "a/start", scope=server.url, seeds=["/orphan"], skip="cart/")
    assert found == {"/a/start", "/b", "/orphan"}
    assert "/cart/1" not in server.requests


def test_what_a_page_says_is_honoured(serve, crawl):
    pages = {
        "/noindex": html("/behind-noindex", head='<meta name="robots" content="noindex">'),
        "/nofollow": html("/never", head='<meta name="robots" content="nofollow">'),
        "/header": answer(body=html("/never"), X_Robots_Tag="googlebot: noindex, nofollow"),
        "/for-others": answer(body=html(), X_Robots_Tag="otherbot: nofollow, noindex"),
        "/copy": html(head='<link rel="canonical" href="/original">'),
        "/copy-2": answer(body=html(), Link='</x.css>; rel=preload, </original>; rel="canonical"'),
        "/refresh": html(head='<meta http-equiv="refresh" content="0; url=/target">'),
        "/based": html("page", head='<base href="/deep/">'),
        "/links": html(
            head='<link rel="alternate" hreflang="de" href="/de"><link rel="icon" href="/never">',
            body='<a rel="NoFollow ugc" href="/never">x</a><a rel="me" href="/me">x</a>',
        ),
        "/404.html": html(),
    }
    leaves = ["/behind-noindex", "/original", "/target", "/deep/page", "/de", "/me"]
    server = serve({"/": html(*pages)} | pages | dict.fromkeys(leaves, html()))
    found, (warning,) = crawl(server)
    assert found == {"/", "/nofollow", "/for-others", "/based", "/links", *leaves}
    assert "2 of 13 pages are left out" in warning


def test_two_spellings_of_a_page_count_once(serve, crawl):
    def canonical(href):
        return html(head=f'<link rel="canonical" href="{href}">')

    server = serve(
        {
            "/": html("a/index.html", "b/index.html", "c/index.html", "d", "e/", "f"),
            **dict.fromkeys(["/a/index.html", "/a/", "/b/", "/c/index.html"], html()),
            "/b/index.html": moved("/b/"),
            **dict.fromkeys(["/d", "/d/"], canonical("/d/")),
            "/e/": moved("/e/index.html"),
            "/e/index.html": html(),
            "/f": canonical("/f/"),
            "/f/": moved("/f"),
        }
    )
    assert crawl(server) == ({"/", "/a/", "/b/", "/c/index.html", "/d/", "/e/index.html", "/f"}, [])


def test_a_broken_link_is_reported_with_its_page(serve, crawl):
    server = serve(
        {
            "/": html("a"),
            "/a": html("gone", "moved", "ping", "pong"),
            "/moved": moved("/lost"),
            "/ping": moved("/pong"),
            "/pong": moved("/ping"),
        }
    )
    found, warnings = crawl(server)
    assert found == {"/", "/a"}
    assert [warning.replace(server.url, "/") for warning in warnings] == [
        "/a: broken link /gone: the server answered 404",
        "/a: broken link /pong: its redirects do not end",
        "/a: broken link /moved -> /lost: the server answered 404",
    ]


def test_robots_txt_is_honoured(serve, crawl):
    server = serve(
        {
            "/robots.txt": moved("/rules.txt"),
            "/rules.txt": "User-agent: *\nDisallow: /private\n",
            "/": html("private"),
            "/private": html(),
        }
    )
    assert crawl(server, max_pages=1) == ({"/"}, [])
    assert "/private" not in server.requests
    assert crawl(server, obey_robots=False) == ({"/", "/private"}, [])


def test_a_page_that_is_not_requested_can_come_from_another_provider(tmp_path, serve):
    server = serve({"/robots.txt": "User-agent: sitemapng\nDisallow: /a", "/": html("a", "b")})
    provider = {"type": "crawler", "url": server.url, "skip": "b"}
    assert dump(tmp_path, ["/a", "/b"], providers={"site": provider}) == []
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}a", f"{BASE}b"]
    assert server.requests == ["/robots.txt", "/"]


@pytest.mark.parametrize(
    ("pages", "words"),
    [
        ({"/robots.txt": answer(503), "/": html()}, "robots.txt: the server answered 503"),
        ({"/robots.txt": "User-agent: sitemapng\nDisallow: /"}, "robots.txt forbids it"),
        ({}, "cannot be crawled: the server answered 404"),
        ({"/": moved("https://www.example.org/")}, "redirects to https://www.example.org/"),
        ({"/": answer(Content_Type="image/png")}, "leads to no HTML page"),
    ],
)
def test_a_crawl_that_cannot_start_says_why(serve, crawl, pages, words):
    with pytest.raises(SitemapError, match=words):
        crawl(serve(pages))


@pytest.mark.parametrize(
    ("robots", "options", "gap"),
    [("", {}, 0.1), ("", {"delay": 3}, 3), ("User-agent: *\nCrawl-delay: 7", {"delay": 0}, 7)],
)
def test_requests_are_paced(serve, crawl, waits, robots, options, gap):
    server = serve({"/robots.txt": robots, "/": html(*"abc"), "/a": "", "/b": "", "/c": ""})
    crawl(server, **options)
    assert waits.now == pytest.approx(4 * gap)


def test_requests_run_side_by_side(serve, crawl):
    together = threading.Barrier(3, timeout=60)
    pages = {f"/{number}": lambda _: str(together.wait()) for number in range(6)}
    found, _ = crawl(serve({"/": html(*pages)} | pages), concurrency=3, delay=0, retries=0)
    assert found == {"/", *pages}


def test_a_failure_is_tried_again_after_retry_after(serve, crawl, waits):
    server = serve({"/": html("a"), "/a": [answer(429, Retry_After="120"), answer(500), html()]})
    assert crawl(server, delay=0) == ({"/", "/a"}, [])
    assert waits.now == 120 + 1


HUGE = gzip.compress(b" " * 10**7)


def hang(handler):
    handler.rfile.read()


@pytest.mark.parametrize(
    ("trouble", "options", "words"),
    [
        (answer(502), {}, "the server answered 502"),
        (answer(503, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), {}, "asks for a pause"),
        (answer(body="<p>cut", Content_Length=999), {}, "payload is not completed"),
        (lambda _: None, {}, "disconnected"),
        (hang, {"timeout": 2, "retries": 0}, "no complete answer"),
        (answer(body=HUGE, Content_Encoding="gzip"), {"max_bytes": 9999}, "max_bytes"),
        (html(), {"max_pages": 2}, "max_pages = 2"),
        (html(), {"max_depth": 1}, "max_depth = 1"),
        (html(), {"delay": 10, "max_seconds": 25}, "max_seconds = 25"),
    ],
    ids=["5xx", "pause", "cut", "reset", "timeout", "size", "pages", "depth", "time"],
)
def test_the_sitemap_never_shrinks_silently(tmp_path, serve, crawl, trouble, options, words):
    server = serve({"/": html("a"), "/a": html("b"), "/b": html()})
    crawl(server)
    before = snapshot(tmp_path / "out")
    server.pages["/b"] = trouble
    with pytest.raises(SitemapError, match=f"incomplete at {server.url}b .*{words}"):
        crawl(server, **options)
    assert snapshot(tmp_path / "out") == before
    found, (warning,) = crawl(server, incomplete="warn", **options)
    assert found == {"/", "/a"}
    assert words in warning


def test_a_site_that_just_fits_the_limits_is_complete(serve, crawl):
    server = serve({"/": html("a"), "/a": moved("/b"), "/b": html("/")})
    assert crawl(server, max_pages=3, max_depth=1) == ({"/", "/b"}, [])


def test_last_modified_is_a_date_only_on_request(tmp_path, serve, crawl):
    deployed = {"Last_Modified": "Wed, 01 May 2024 09:30:00 GMT"}
    stated = html(head='<meta property="article:modified_time" content="2023-02-03">')
    server = serve({"/": answer(body=html("a"), **deployed), "/a": answer(body=stated, **deployed)})
    crawl(server)
    assert list(dates(tmp_path / "out/sitemap.xml").values()) == [None, "2023-02-03"]
    crawl(server, dates="header")
    assert dates(tmp_path / "out/sitemap.xml")[server.url] == "2024-05-01T09:30:00Z"


def test_other_files_are_listed_only_by_pattern(serve, crawl):
    server = serve(
        {
            "/": html("a.pdf", "hidden.pdf", "b.zip"),
            "/a.pdf": answer(body="%PDF", Content_Type="application/pdf"),
            "/hidden.pdf": answer(Content_Type="application/pdf", X_Robots_Tag="noindex"),
            "/b.zip": answer(body=html("never"), Content_Type="application/zip"),
        }
    )
    assert crawl(server) == ({"/"}, [])
    assert crawl(server, config={"files": "*.pdf"}) == ({"/", "/a.pdf"}, [])


@pytest.mark.parametrize(
    ("start", "base", "options"),
    [("docs/", f"{BASE}docs/", {}), ("", f"{BASE}docs/", {}), ("pr-1/", BASE, {"root": "pr-1/"})],
)
def test_a_preview_is_listed_below_the_base_url(tmp_path, serve, start, base, options):
    server = serve({f"/{start}b": html(), f"/{start}c": html(head='<link rel=canonical href="c">')})
    server.pages[f"/{start}"] = html(f"{base}a", f"{server.url}{start}b", "c")
    server.pages[f"/{start}a"] = html(head=f'<link rel=canonical href="{server.url}{start}a">')
    provider = {"type": "crawler", "url": server.url + start}
    provider |= {name: server.url + path for name, path in options.items()}
    assert dump(tmp_path, base_url=base, providers={"site": provider}) == []
    assert urls(tmp_path / "out/sitemap.xml") == [base + path for path in ("", "a", "b", "c")]


@pytest.mark.parametrize("directory_urls", [True, False])
def test_a_crawl_agrees_with_the_folder_scan(tmp_path, directory_urls):
    base = f"{BASE}docs/"
    settings = {"site_name": "Site", "site_url": base, "theme": "material"}
    settings["use_directory_urls"] = directory_urls
    settings["plugins"] = [{"redirects": {"redirect_maps": {"old.md": "guide/index.md"}}}]
    files = {
        "mkdocs.yml": json.dumps(settings),
        "docs/index.md": "# Home\n![Logo](logo.png) [Manual](manual.pdf)",
        "docs/guide/index.md": "# Guide",
        "docs/guide/größe & maß.md": "# Größe",
        "docs/secret.md": '# Secret\n<meta name="robots" content="noindex">',
        "docs/logo.png": b"PNG",
        "docs/manual.pdf": b"%PDF",
    }
    run("mkdocs", "build", "--quiet", cwd=write_files(tmp_path, files))

    def described(provider):
        options = {"base_url": base, "images": True, "files": "*.pdf"}
        with pipeline(tmp_path, providers={"site": provider}, **options).collect() as collected:
            # A scan keeps the changefreq that MkDocs 1.6.0 wrote into its own sitemap.
            return {
                entry.url: row_of(entry)
                | {"filename": None, "changefreq": None, "themed": entry.themed}
                for entry in collected.entries()
            }

    with http_server(tmp_path / "site") as server:
        crawled = described({"type": "crawler", "url": server.url})
    assert crawled == described({"type": "filesystem", "path": "site"})
    assert len(crawled) == 4
    assert [row["images"] for row in crawled.values() if row["images"]] == [(f"{base}logo.png",)]


@pytest.mark.parametrize("page", [BASE, f"{BASE}a/b/", f"{BASE}a/b/c.html?x=/y/"])
@pytest.mark.parametrize(
    "href",
    [
        ".",
        "..",
        "../",
        "../../../../x",
        "./../x/./y/../z",
        "/x",
        "//other.org/x",
        "?q=../",
        " x#y ",
    ],
)
def test_links_are_resolved_as_the_standard_library_does_it(page, href):
    (link,) = links_of(parse_html(html(href)), page)
    assert clean_url(link) == clean_url(urldefrag(urljoin(page, href.strip())).url)


def test_from_url_on_the_command_line(tmp_path, serve):
    server = serve({"/": html("a", "gone"), "/a": html()})
    result = sitemapng("dump", "out", "--from", server.url, "--base-url", BASE, cwd=tmp_path)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}a"]
    assert f"broken link {server.url}gone" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_crawl_ends_quietly(tmp_path, serve, stop):
    asked = threading.Event()
    server = serve({"/": html("a"), "/a": lambda handler: asked.set() or hang(handler)})
    command = [sys.executable, "-m", "sitemapng", "dump", "out", "--from", server.url]
    with subprocess.Popen(
        [*command, "--base-url", BASE],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert asked.wait(120)
        process.send_signal(stop)
        log = process.stderr.read()
    assert process.returncode != 0
    assert "Traceback" not in log
    assert not (tmp_path / "out/sitemap.xml").exists()


def test_the_missing_extra_is_named(serve, crawl, monkeypatch):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    with pytest.raises(SitemapError, match='the extra "http"'):
        crawl(serve({}))


def test_a_crawl_works_and_fails_cleanly_inside_a_running_event_loop(serve, crawl):
    good, bad = serve({"/": html("a"), "/a": html()}), serve({"/": html("a"), "/a": answer(500)})

    async def main():
        with pytest.raises(SitemapError, match="the server answered 500"):
            crawl(bad)
        return crawl(good)

    assert asyncio.run(main()) == ({"/", "/a"}, [])
