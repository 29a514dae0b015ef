"""Retries, proxies, content encodings and robots.txt, which all requests share."""

import gzip
import socket
from base64 import b64encode

import pytest

from audit.samples import NOINDEX, codes, listing, live_site, page
from sitemapng import SitemapError
from sitemapng.audit import check
from sitemapng.model.file_names import LEDGER_NAME
from sitemapng.model.reasons import Reason
from sitemapng.net import http
from support import BASE, dump, pipeline, urls, write_files


@pytest.fixture
def site():
    with live_site() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(http, "wait", lambda seconds, status: taken.append(seconds))
    return taken


def gzipped(body):
    data = body.encode() if isinstance(body, str) else body
    return 200, {"Content-Encoding": "gzip"}, gzip.compress(data)


def crawler(url, **options):
    return {"site": {"type": "crawler", "url": url, "delay": 0} | options}


def test_check_decodes_what_a_host_always_compresses(site):
    answers = {"a": page(NOINDEX), "b": page(), "robots.txt": "User-agent: *\nDisallow: /b"}
    answers["sitemap.xml"] = listing("a", "b", base=site.url)
    site.answers = {path: gzipped(body) for path, body in answers.items()}
    assert codes(check(site.url, pages=True)) == {"page-noindex": 1, "page-disallowed": 1}


def test_a_body_that_cannot_be_decoded_does_not_pass_as_a_page(site):
    site.answers = {name: (200, {"Content-Encoding": name}, "?" * 99) for name in ("br", "gzip")}
    site.answers["sitemap.xml"] = listing("br", "gzip", base=site.url)
    assert codes(check(site.url, pages=True)) == {"page-unreachable": 2}


def test_the_published_ledger_is_decoded_and_asked_for_again_after_a_503(
    tmp_path, site, monkeypatch
):
    options = {"base_url": site.url, "publish_ledger": True}
    dump(tmp_path, [{"url": "/a", "content_hash": "1"}], **options)
    published = (tmp_path / "out" / LEDGER_NAME).read_bytes()
    site.answers[LEDGER_NAME] = 503
    site.requests.clear()
    monkeypatch.setattr(
        http, "wait", lambda *_: site.answers.update({LEDGER_NAME: gzipped(published)})
    )
    dump(tmp_path, [{"url": "/a", "content_hash": "2"}], **options)
    assert site.requests == [f"/{LEDGER_NAME}"] * 2
    assert b'"changed"' in (tmp_path / "out" / LEDGER_NAME).read_bytes()


@pytest.mark.parametrize(
    ("answer", "expected", "words"),
    [
        (503, [0.5, 1, 2], "answered 503"),
        (None, [0.5, 1, 2], "closed connection without response"),
        ((429, {"Retry-After": 1}, ""), [1, 1, 2], "answered 429"),
        ((503, {"Retry-After": 999}, ""), [], "a pause of 999 seconds"),
        (404, [], "answered 404"),
    ],
)
def test_only_a_transient_failure_is_tried_again(site, pauses, answer, expected, words):
    site.fallback = answer
    with pytest.raises(SitemapError, match=words), http.open_url(site.url):
        pass
    assert (pauses, len(site.requests)) == (expected, len(expected) + 1)


@pytest.fixture
def proxy(site, monkeypatch):
    """The loopback server as a proxy. No name can be looked up, so nothing else is reached."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "not looked up")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("http_proxy", f"me:p%40ss@{site.host}")
    monkeypatch.setenv("no_proxy", "direct.invalid")
    return site


def test_the_crawler_and_single_requests_use_the_proxy(tmp_path, proxy, monkeypatch):
    url, logins = "http://site.invalid/", set()
    answer = proxy.RequestHandlerClass.do_GET

    def relay(handler):
        logins.add(handler.headers["Proxy-Authorization"])
        handler.path = handler.path.replace(url, "/")
        answer(handler)

    monkeypatch.setattr(proxy.RequestHandlerClass, "do_GET", relay)
    proxy.answers = {"": page(body='<a href="a">a</a>'), "a": page()}
    dump(tmp_path, base_url=url, providers=crawler(url))
    assert urls(tmp_path / "out/sitemap.xml") == [url, f"{url}a"]
    assert proxy.requests == ["/robots.txt", "/", "/a"]
    assert logins == {f"Basic {b64encode(b'me:p@ss').decode()}"}


def test_no_proxy_and_loopback_go_direct(tmp_path, proxy):
    with pytest.raises(SitemapError, match="not looked up"):
        dump(tmp_path, providers=crawler("http://direct.invalid/", retries=0))
    with live_site() as preview:
        preview.answers[""] = page()
        dump(tmp_path, providers=crawler(preview.url))
    assert (urls(tmp_path / "out/sitemap.xml"), proxy.requests) == ([BASE], [])


def test_an_unusable_proxy_is_named_without_its_password(tmp_path, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", f"socks5://me:secret@{proxy.host}")
    with pytest.raises(SitemapError, match="HTTP_PROXY must be") as caught:
        dump(tmp_path, providers=crawler("http://site.invalid/"))
    assert "secret" not in str(caught.value)


BOTH = "User-agent: Googlebot\nUser-agent: Bingbot\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("rules", "is_listed"),
    [
        (f"{BOTH}Disallow: /x/\n\nUser-agent: *\nAllow: /", False),
        ("User-agent: Googlebot\nDisallow: /x/\n\nUser-agent: *\nAllow: /", True),
        ("User-agent: *\nDisallow: /x/\n\nUser-agent: Bingbot\nAllow: /", False),
        ("User-agent: *\nDisallow: /x/\n\nUser-agent: Bingbot\nCrawl-delay: 5", False),
        ("User-agent: *\nDisallow: /\nAllow: /$\n\nUser-agent: Bingbot\nCrawl-delay: 5", False),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nAllow: /", True),
        ("User-agent: *\nDisallow: /*\n\nUser-agent: Bingbot\nDisallow:", True),
        ("User-agent: *\nDisallow: https://staging.example.org/", True),
        (f"User-agent: *\nDisallow: {BASE}x/", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nDisallow: /x/", False),
        ("User-agent: *\nDisallow: /x/\n\nUser-agent: Googlebot-Image\nAllow: /", False),
    ],
)
def test_a_url_needs_the_permission_of_a_search_engine_and_of_the_general_rules(
    tmp_path, rules, is_listed, encoding
):
    write_files(tmp_path, {"out/robots.txt": rules.encode(encoding)})
    dump(tmp_path, ["/", "/x/a"])
    assert urls(tmp_path / "out/sitemap.xml") == [BASE] + [f"{BASE}x/a"] * is_listed


def test_a_page_that_the_crawler_skips_is_reported_as_skipped(tmp_path, site):
    site.answers[""] = page(body='<a href="cart/1">a</a>')
    with pipeline(tmp_path, providers=crawler(site.url, skip="cart/")).collect() as run:
        assert dict(run.left_out) == {Reason.SKIPPED: 1}
