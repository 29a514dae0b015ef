"""`_redirects` and `_headers`, as Netlify and Cloudflare Pages follow them."""

import random

import pytest

from audit.samples import check_files, listing, page
from sitemapng.model.reasons import Reason
from sitemapng.model.urls import BaseUrl
from sitemapng.services.path_patterns import PathIndex, PathPattern
from sitemapng.services.rules import ServiceRules
from sitemapng.stored_runs import run_and_store, stored_run
from support import BASE, dump, pipeline, urls, write_files

FILES = ("index.html", "old/index.html", "blog/2020/a/index.html", "b.html", "caf\xe9/index.html")
BUILT = {"", "old/", "blog/2020/a/", "b.html", "caf%C3%A9/"}
PROVIDED = {"shop/1", "store?id=7"}
SCAN = {"site": {"type": "filesystem", "path": "out"}}


@pytest.fixture(autouse=True)
def not_on_cloudflare(monkeypatch):
    monkeypatch.delenv("CF_PAGES", raising=False)


def left_out(folder, rules, base=BASE):
    """{path: why} of a scan and a provider's rows."""
    write_files(folder / "out", dict.fromkeys(FILES, page()) | rules)
    with pipeline(folder, sorted(PROVIDED), providers=SCAN, base_url=base).collect() as run:
        return {entry.url.removeprefix(base): entry.explain() for entry in run.left_out_entries()}


@pytest.mark.parametrize(
    ("rules", "on_netlify", "on_cloudflare"),
    [
        ("/old/ / 301!", {"old/"}, {"old/"}),
        ("/old/ /", set(), {"old/"}),
        ("/old / 301!", {"old/"}, set()),
        ("/OLD/ / 301!", set(), set()),
        ("/shop/1 /", {"shop/1"}, {"shop/1"}),
        ("/b /old/ 302!", {"b.html"}, {"b.html"}),
        ("/b.html /b 301!", set(), set()),
        ("/shop/1 /shop/1/ 301", {"shop/1"}, {"shop/1"}),
        ("/old /old/ 301!", set(), set()),
        ("/caf\xe9/ / 301!", {"caf%C3%A9/"}, {"caf%C3%A9/"}),
        ("/caf%c3%a9/ / 301!", {"caf%C3%A9/"}, {"caf%C3%A9/"}),
        ("/blog/* /news/:splat", set(), {"blog/2020/a/"}),
        ("/bl* / 301!", {"blog/2020/a/"}, {"blog/2020/a/"}),
        ("/blog/:year/:slug/ /:slug/ 301!", {"blog/2020/a/"}, {"blog/2020/a/"}),
        ("/blog/:year/ / 301!", set(), set()),
        ("/* /index.html 200\n/old/ /", set(), {"old/"}),
        ("/* /index.html 301", PROVIDED, set()),
        ("/* /404.html 404", PROVIDED, set()),
        ("/old/* /404.html 410!", {"old/"}, {"old/"}),
        ("/shop/* /app 200\n/shop/1 / 301", set(), set()),
        ("/old/ /b.html 200!\n/old/ / 301!", set(), set()),
        ("/ /old/ 302! Country=au,nz\n/ /old/ 302 Language=de", set(), set()),
        ("/old/ /de/ 302! Cookie=de\n/old/ / 301!", {"old/"}, {"old/"}),
        ("/old/* 200! Role=admin", {"old/"}, {"old/"}),
        ("/ /old/ 200! Role=admin", set(), set()),
        ("/store id=:id /items/:id 301", {"store?id=7"}, set()),
        ("/store id=8 /items/8 301\n/ p=:p /old/ 301!", set(), set()),
        (f"https://old.example/* {BASE}:splat 301!", set(), set()),
        (f"http://example.org/* {BASE}:splat 301!", set(), set()),
        (f"{BASE}old/* / 301!", {"old/"}, {"old/"}),
        ("# /old/ / 301!\n/old/\nold/ / 301!\n/old/ / soon", set(), set()),
        ("\ufeff  /old/\t/   301!  # moved\r\n", {"old/"}, {"old/"}),
        ("/old/ / 301!\r\n".encode("utf-16"), {"old/"}, {"old/"}),
    ],
)
def test_redirects(tmp_path, monkeypatch, rules, on_netlify, on_cloudflare):
    assert left_out(tmp_path, {"_redirects": rules}).keys() == on_netlify
    monkeypatch.setenv("CF_PAGES", "1")
    assert left_out(tmp_path, {"_redirects": rules}).keys() == on_cloudflare


@pytest.mark.parametrize(
    ("rules", "hidden"),
    [
        ("/old/\n  X-Robots-Tag: noindex", {"old/"}),
        ("/b\n  Cache-Control: no-cache\n\n\tx-robots-tag : none", {"b.html"}),
        ("/blog/*\n  X-Robots-Tag: googlebot: noindex, nofollow", {"blog/2020/a/"}),
        ("/*\n  X-Robots-Tag: otherbot: noindex\n  X-Robots-Tag: noarchive", set()),
        ("/*.html\n  X-Robots-Tag: noindex", {"b.html"}),
        ("/*/2020/*\n  X-Robots-Tag: noindex", {"blog/2020/a/"}),
        ("/*\n  X-Robots-Tag: noindex\n/\n  ! X-Robots-Tag", (BUILT | PROVIDED) - {""}),
        ("https://:project.pages.dev/*\n  X-Robots-Tag: noindex", set()),
        ("https://:name.org/old/*\n  X-Robots-Tag: noindex", {"old/"}),
        ("X-Robots-Tag: noindex\n/old/\n  # X-Robots-Tag: noindex", set()),
    ],
)
def test_headers(tmp_path, rules, hidden):
    assert left_out(tmp_path, {"_headers": rules}).keys() == hidden


def test_the_reason_names_the_line_and_the_target(tmp_path):
    rules = {
        "_redirects": "# Moves\n/blog/:year/* /:splat?y=:year 301!\n/shop/* /404.html 410",
        "_headers": "/old/*\n  X-Robots-Tag: noindex",
    }
    assert left_out(tmp_path, rules) == {
        "blog/2020/a/": f"redirects: to {BASE}a/?y=2020, by _redirects, line 2",
        "shop/1": "error page: status 410, by _redirects, line 3",
        "old/": "marked noindex: by _headers, line 2",
    }


@pytest.mark.parametrize(
    ("rules", "gone"),
    [
        ("/old/ / 301!", {"old/"}),
        ("/docs/old/ / 301!", {"old/"}),
        ("/ /docs/ 301!\n/old/ / 301!", set()),
    ],
)
def test_under_a_sub_path(tmp_path, rules, gone):
    assert left_out(tmp_path, {"_redirects": rules}, f"{BASE}docs/").keys() == gone


def test_a_scan_reads_the_rules_of_its_folder_when_the_output_is_another(tmp_path):
    write_files(tmp_path / "out", dict.fromkeys(FILES[:2], page()) | {"_redirects": "/old / 301!"})
    dump(tmp_path, providers=SCAN, output="maps")
    assert urls(tmp_path / "maps/sitemap.xml") == [BASE]


@pytest.mark.parametrize(
    "rules", [{"_redirects": "/a /b"}, {"_headers": "/a\n  X-Robots-Tag: noindex"}]
)
def test_an_export_notices_rules_that_came_after_the_run(tmp_path, rules):
    made = pipeline(tmp_path, ["a", "b"])
    run_and_store(made).close()
    write_files(tmp_path / "out", rules)
    with stored_run(made) as run:
        assert [entry.url for entry in run.entries()] == [f"{BASE}b"]


def test_check_reports_what_a_dump_leaves_out(tmp_path):
    files = dict.fromkeys(FILES, page()) | {
        "_redirects": "/old/ / 301!\n/was /\n/gone / 410\n/app /b.html 200\n/* /index.html 200",
        "_headers": "/b.html\n  X-Robots-Tag: noindex\n/blog/*\n  X-Robots-Tag: noindex",
        "sitemap.xml": listing("", "old/", "b.html", "caf%C3%A9/", "was", "gone", "app", "lost"),
    }
    findings = check_files(tmp_path, files).findings
    assert {found.url.removeprefix(BASE): found.code for found in findings if found.url} == {
        "old/": "page-redirect",
        "was": "page-redirect",
        "b.html": "page-noindex",
        "gone": "page-missing",
        "lost": "page-missing",
    }


def test_the_index_finds_every_pattern_that_matches():
    chance = random.Random(1)

    def path(*words):
        segments = chance.choices(words, k=chance.randint(0, 3))
        return "".join(f"/{word}" for word in segments) + chance.choice(["", "/"]) or "/"

    patterns = [PathPattern(path("a", "ab", ":x", "*", "a*", ":x-b")) for _ in range(300)]
    index = PathIndex()
    for pattern in patterns:
        index.add(pattern.text, pattern)
    for text in (path("a", "ab", "a-b", "c") for _ in range(300)):
        matching = {pattern for pattern in patterns if pattern.values(text) is not None}
        assert matching and matching <= set(index.candidates(text))


def test_many_wildcards_do_not_hang(tmp_path):
    source = "/" + "*-:a-" * 20 + ".pdf"
    write_files(tmp_path, {"_redirects": f"{source} / 301!"})
    rules = ServiceRules(tmp_path, BaseUrl(BASE))
    assert rules.objection(BASE + "a-" * 900) is None
    assert rules.objection(BASE + "a-" * 900 + ".pdf")[0] == Reason.REDIRECT
