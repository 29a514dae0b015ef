"""Rules for redirects and headers, as Netlify, Cloudflare and Vercel follow them."""

import json
import random
import re

import pytest

from audit.samples import check_files, listing, page
from sitemapng import SitemapError
from sitemapng.audit import diff
from sitemapng.model.reasons import Reason
from sitemapng.model.urls import BaseUrl
from sitemapng.services.path_patterns import PathIndex, PathPattern
from sitemapng.services.rules import ServiceRules
from sitemapng.services.vercel_patterns import vercel_pattern
from sitemapng.stored_runs import run_and_store, stored_run
from support import BASE, dump, pipeline, urls, write_files

FILES = ("index.html", "old/index.html", "blog/2020/a/index.html", "b.html", "caf\xe9/index.html")
BUILT = {"", "old/", "blog/2020/a/", "b.html", "caf%C3%A9/"}
PROVIDED = {"shop/1", "store?id=7"}
SCAN = {"site": {"type": "filesystem", "path": "out"}}


def left_out(folder, rules, base=BASE, **options):
    """{path: why} of a scan and a provider's rows."""
    write_files(folder / "out", dict.fromkeys(FILES, page()) | rules)
    made = pipeline(folder, sorted(PROVIDED), providers=SCAN, base_url=base, **options)
    with made.collect() as run:
        return {entry.url.removeprefix(base): entry.explain() for entry in run.left_out_entries()}


@pytest.mark.parametrize(
    ("rules", "on_netlify", "on_cloudflare"),
    [
        ("/old/ / 301!", {"old/"}, set()),
        ("/old/ /", set(), {"old/"}),
        ("/old / 301!", {"old/"}, set()),
        ("/OLD/ / 301!", set(), set()),
        ("/shop/1 /", {"shop/1"}, {"shop/1"}),
        ("/b /old/ 302!", {"b.html"}, set()),
        ("/b /old/ 302", set(), {"b.html"}),
        ("/b.html /old/\n/*.html /old/", set(), set()),
        ("/b.html /b 301!", set(), set()),
        ("/shop/1 /shop/1/ 301", {"shop/1"}, {"shop/1"}),
        ("/old /old/ 301!", set(), set()),
        ("/caf\xe9/ / 301!", {"caf%C3%A9/"}, set()),
        ("/caf%c3%a9/ / 301!", {"caf%C3%A9/"}, set()),
        ("/caf\xe9/ /", set(), {"caf%C3%A9/"}),
        ("/caf%c3%a9/ /", set(), set()),
        ("/blog/* /news/:splat", set(), {"blog/2020/a/"}),
        ("/old/ x 301!\n/old/ 404!\n/old/* 404!\n/old/ 200! Role=admin", set(), set()),
        ("/*.html /old/ 301!\n/o*d/ / 301!\n/o:x/ / 301!", set(), set()),
        ("/*/a/ / 301!", {"blog/2020/a/"}, set()),
        ("/*/old/ / 301!", {"old/"}, set()),
        ("/bl*/20*/a/ / 301!", {"blog/2020/a/"}, set()),
        ("/blog/*/a/ / 301!", {"blog/2020/a/"}, set()),
        ("/blog/:y.html/a / 301!", {"blog/2020/a/"}, set()),
        ("/bl* / 301!", {"blog/2020/a/"}, set()),
        ("/blog/:year/:slug/ /:slug/ 301!", {"blog/2020/a/"}, set()),
        ("/blog/:year/ / 301!", set(), set()),
        ("/* /index.html 200\n/old/ /", set(), {"old/"}),
        ("/* /index.html 301", PROVIDED, set()),
        ("/* /404.html 404", PROVIDED, set()),
        ("/old/* /404.html 410!", {"old/"}, set()),
        ("/shop/* /app 200\n/shop/1 / 301", set(), set()),
        ("/old/ /b.html 200!\n/old/ / 301!", set(), set()),
        ("/ /old/ 302! Country=au,nz\n/ /old/ 302 Language=de", set(), set()),
        ("/old/ /de/ 302! Cookie=de\n/old/ / 301!", {"old/"}, set()),
        ("/old/* 200! Role=admin", {"old/"}, set()),
        ("/ /old/ 200! Role=admin", set(), set()),
        ("/store id=:id /items/:id 301", {"store?id=7"}, set()),
        ("/store id=8 /items/8 301\n/ p=:p /old/ 301!", set(), set()),
        (f"https://old.example/* {BASE}:splat 301!", set(), set()),
        (f"http://example.org/* {BASE}:splat 301!", set(), set()),
        (f"{BASE}old/* / 301!", {"old/"}, set()),
        ("# /old/ / 301!\n/old/\nold/ / 301!\n/old/ / soon", set(), set()),
        ("\ufeff  /old/\t/   301!  # moved\r\n", {"old/"}, set()),
        ("\ufeff  /old/\t/   301  # moved\r\n", set(), {"old/"}),
        ("/old/ / 301!\r\n".encode("utf-16"), {"old/"}, set()),
        ("old/ /", set(), {"old/"}),
        ("/old/?a=1 /", set(), {"old/"}),
        ("/old/ new/\n/old/ http://old.example/", set(), set()),
        ("/blog/:year/:slug/ /:slug/", set(), {"blog/2020/a/"}),
        ("/*/2020/* /\n/blog/:a/:a/ /", set(), set()),
        ("/old/ https://old.example/ 200\n/old/ /", set(), set()),
    ],
)
def test_redirects(tmp_path, monkeypatch, rules, on_netlify, on_cloudflare):
    assert left_out(tmp_path, {"_redirects": rules}).keys() == on_netlify
    monkeypatch.setenv("CF_PAGES", "1")
    assert left_out(tmp_path, {"_redirects": rules}).keys() == on_cloudflare


@pytest.mark.parametrize(
    ("name", "filler", "room", "rule"),
    [
        ("_redirects", "/{}/* /", 100, "/old/ /"),
        ("_redirects", "/{} /", 2_000, "/old/ /"),
        ("_headers", "/{}\n  A: b", 101, "/old/\n  X-Robots-Tag: noindex"),
    ],
)
def test_cloudflare_ignores_rules_past_its_limits(tmp_path, monkeypatch, name, filler, room, rule):
    monkeypatch.setenv("WORKERS_CI", "1")
    lines = [*map(filler.format, range(room)), rule]
    assert left_out(tmp_path, {name: "\n".join(lines[1:])}).keys() == {"old/"}
    assert left_out(tmp_path, {name: "\n".join(lines)}) == {}


def test_a_line_that_cloudflare_ignores_moves_no_url(tmp_path, monkeypatch):
    monkeypatch.setenv("CF_PAGES", "1")
    files = {"old/sitemap.xml": listing("", "a", "b"), "new/sitemap.xml": listing("")}
    write_files(tmp_path, files | {"new/index.html": page(), "new/_redirects": "/a / 301!\n/b /"})
    changes = diff(tmp_path / "old", tmp_path / "new")
    assert (changes.gone, changes.moved) == ([f"{BASE}a"], {f"{BASE}b": BASE})


@pytest.mark.parametrize(
    ("source", "style", "hidden"),
    [
        ("/index.html", None, set()),
        ("/*.html", None, set()),
        ("/*.html", "files", {"b.html"}),
        ("/old", None, set()),
        ("/old", "bare", {"old/"}),
        ("/old/?a=1", None, {"old/"}),
        ("/b", None, {"b.html"}),
        ("/*/2020/*", None, set()),
        ("/old/\n  X-Robots-Tag: noindex\n/b\n  A: b\n/old/\n  A: b\n/c", None, set()),
    ],
)
def test_cloudflares_headers_match_the_listed_url(tmp_path, monkeypatch, source, style, hidden):
    monkeypatch.setenv("CF_PAGES", "1")
    rules = {"_headers": f"{source}\n  X-Robots-Tag: noindex"}
    assert left_out(tmp_path, rules, url_style=style).keys() == hidden
    if style is None:
        dump(tmp_path, providers=SCAN)
        assert not [found for found in check_files(tmp_path / "out", {}).findings if found.url]


NETLIFY_TOML = """
    redirects = [
        {from = "/old/", to = "/", force = true},
        {from = "/b.html", to = "/"},
        {from = "/shop/*", to = "/404.html", status = "410"},
        {from = "/store", to = "/:id", query = {id = ":id"}},
        {from = "/", to = "/de/", force = true, conditions = {Language = ["de"]}},
        {from = "/", to = "/p/:p", force = true, params = {p = ":p"}},
        {from = "/blog/*", status = 200, force = true, conditions = {Role = ["staff"]}},
        {from = "/", force = true},
        {to = "/"},
    ]
    headers = [
        {for = "/*", values = {X-Frame-Options = "DENY"}},
        {for = "/caf\xe9/*", values = {X-Robots-Tag = ["nofollow", "noindex"]}},
    ]
"""


def test_netlify_toml_counts_on_netlify_and_after_the_files(tmp_path, monkeypatch):
    write_files(tmp_path, {"netlify.toml": NETLIFY_TOML})
    assert left_out(tmp_path, {}) == {}
    monkeypatch.setenv("NETLIFY", "true")
    assert left_out(tmp_path, {}) == {
        "old/": f"redirects: to {BASE}, by netlify.toml, redirect 1",
        "shop/1": "error page: status 410, by netlify.toml, redirect 3",
        "store?id=7": f"redirects: to {BASE}7, by netlify.toml, redirect 4",
        "blog/2020/a/": "marked noindex: by netlify.toml, redirect 7, which asks for a login",
        "caf%C3%A9/": "marked noindex: by netlify.toml, header rule 2",
    }
    assert "old/" not in left_out(tmp_path, {"_redirects": "/old/ /b.html 200!"})


def test_a_config_counts_from_the_root_of_its_host_and_only_in_its_repository(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("NETLIFY", "true")
    write_files(tmp_path, {"netlify.toml": NETLIFY_TOML, "other/.git/HEAD": ""})
    assert left_out(tmp_path, {}, f"{BASE}out/") == {}
    assert left_out(tmp_path / "other", {}) == {}


@pytest.mark.parametrize(
    ("rule", "gone"),
    [
        ({"source": "/old/"}, {"old/": "new"}),
        ({"source": "/old"}, {}),
        ({"source": "/old/", "has": [{"type": "cookie", "key": "a"}]}, {}),
        ({"source": "/:name(old|new)/"}, {"old/": "new"}),
        ({"source": "/(blog|x)/(.*)", "destination": "/$2$1"}, {"blog/2020/a/": "2020/a/blog"}),
        ({"source": "/ol(.*)"}, {"old/": "new"}),
        ({"source": "/blog/:p*/", "destination": "/:p*/"}, {"blog/2020/a/": "2020/a/"}),
        ({"source": "/shop/:p?"}, {"shop/1": "new"}),
        ({"source": "/old{/}?"}, {"old/": "new"}),
        ({"source": "/caf%C3%A9/"}, {"caf%C3%A9/": "new"}),
        ({"source": r"/:a/:y(\d{4})/:s(\w+)/"}, {"blog/2020/a/": "new"}),
        ({"source": r"/((?!b|c|s|.*\..*).+)"}, {"old/": "new"}),
        ({"source": "/old/", "has": [{"type": "host", "value": "old.example"}]}, {}),
        ({"source": "/old/", "has": [{"type": "host", "value": ".*org"}]}, {"old/": "new"}),
        ({"source": "/old/", "missing": [{"type": "cookie", "key": "a"}]}, {"old/": "new"}),
        ({"source": "/(.*)", "has": [{"type": "query", "key": "id"}]}, {"store?id=7": "new"}),
        ({"source": "/blog/:path*"}, {}),
        ({"source": "/shop/:path*", "destination": "/p/:path*"}, {"shop/1": "p/1"}),
        ({"source": "/shop/1/:path*", "destination": "/p/:path*"}, {"shop/1": "p/"}),
        ({"source": "/shop/1/:path+"}, {}),
        ({"source": "/blog/(.*)", "destination": "/p/$1"}, {"blog/2020/a/": "p/2020/a/"}),
        ({"source": "/blog/:y/:s(.*)", "destination": "/:y/:s"}, {"blog/2020/a/": "2020/a/"}),
    ],
)
def test_vercels_redirects_and_headers(tmp_path, monkeypatch, rule, gone):
    monkeypatch.setenv("VERCEL", "1")
    rule = {"destination": "/new", "headers": [{"key": "x-robots-tag", "value": "none"}]} | rule
    write_files(tmp_path, {"vercel.json": json.dumps({"redirects": [rule]})})
    assert left_out(tmp_path, {"_redirects": "/b.html / 301!"}) == {
        path: f"redirects: to {BASE}{to}, by vercel.json, redirect 1" for path, to in gone.items()
    }
    write_files(tmp_path, {"vercel.json": json.dumps({"headers": [rule]})})
    assert left_out(tmp_path, {}).keys() == gone.keys()


@pytest.mark.parametrize("text", ["[a", "[1]x", "[[]]"])
@pytest.mark.parametrize(
    ("service", "name"), [("NETLIFY", "netlify.toml"), ("VERCEL", "vercel.json")]
)
def test_a_broken_config_is_named(tmp_path, monkeypatch, service, name, text):
    monkeypatch.setenv(service, "1")
    with pytest.raises(SitemapError, match=f"{name} cannot be read"):
        dump(write_files(tmp_path, {name: text}), ["a"])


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
    "rules",
    [
        {"_redirects": "/a /b"},
        {"_headers": "/a\n  X-Robots-Tag: noindex"},
        {"netlify.toml": 'redirects = [{from = "/a", to = "/b"}]'},
    ],
)
def test_an_export_notices_rules_that_came_after_the_run(tmp_path, monkeypatch, rules):
    monkeypatch.setenv("NETLIFY", "true")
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
    write_files(tmp_path, {"_headers": f"{source}\n  X-Robots-Tag: noindex"})
    write_files(tmp_path, {"_redirects": "/*/a*/:b" * 20 + "/c / 301!"})
    rules = ServiceRules(tmp_path, BaseUrl(BASE))
    assert rules.objection(BASE + "a-" * 900) is rules.objection(BASE + "a/" * 900) is None
    assert rules.objection(BASE + "a-" * 900 + ".pdf")[0] == Reason.NOINDEX


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"source": "/old/*"}, "its source is not valid at character 6"),
        ({"source": "/((a)b)"}, "the parentheses in its source are not valid"),
        ({"source": r"/(\p{L})"}, r"'\p' in its regular expression is not supported"),
        ({"source": "/((?:a+)+b)"}, "its pattern could take too long"),
        ({"source": "/(.*)a(.*)a(.*)b"}, "its pattern could take too long"),
        ({"source": "/", "has": [{"type": "header", "key": "x"}]}, "it depends on the request's"),
        ({"source": 1}, "it is not valid"),
    ],
)
@pytest.mark.parametrize(("key", "kind"), [("redirects", "redirect"), ("headers", "header rule")])
def test_a_rule_that_cannot_be_followed_is_named(tmp_path, monkeypatch, rule, cause, key, kind):
    monkeypatch.setenv("VERCEL", "1")
    rule = {"destination": "/new", "headers": [{"key": "X-Robots-Tag", "value": "none"}]} | rule
    write_files(tmp_path, {"vercel.json": json.dumps({key: [rule]}), "out/index.html": page()})
    (warning,) = dump(tmp_path, providers=SCAN)
    assert warning.startswith(f"vercel.json, {kind} 1: it is not followed, because {cause}")
    assert urls(tmp_path / "out/sitemap.xml") == [BASE]
    assert "rule-skipped" in {found.code for found in check_files(tmp_path / "out", {}).findings}


@pytest.mark.parametrize(("route", "count"), [({"dest": "/b"}, 0), ({"status": 404}, 1)])
def test_vercels_routes_get_a_warning_if_they_may_hide_a_page(tmp_path, monkeypatch, route, count):
    monkeypatch.setenv("VERCEL", "1")
    write_files(tmp_path, {"vercel.json": json.dumps({"routes": [{"src": "/a"} | route]})})
    assert len(dump(tmp_path, ["a"])) == count


def test_vercels_patterns_match_what_their_plain_translation_matches():
    meanings = {
        "/a": "/a",
        "/b": "/b",
        "/:p": "/[^/]+",
        "/:p?": "(/[^/]+)?",
        "/:p*": "(/[^/]+)*",
        "/:p+": "(/[^/]+)+",
        "/(a|ab)": "/(a|ab)",
        "/:p(a|ab)*": "(/(a|ab))*",
        "/(.*)": "/.*",
        "/a(.*)": "/a.*",
        "{/a}?": "(/a)?",
        "-:p": "-[^/]+",
        ".:p?": r"(\.[^/]+)?",
    }
    chance, matched = random.Random(1), 0
    for _ in range(300):
        pieces = [*chance.choices([*meanings], k=2), chance.choice(["", "/", "/b", ".b"])]
        try:
            pattern, index = vercel_pattern("/r" + "".join(pieces)), PathIndex()
        except ValueError:
            # Only two wildcards of any length can be too slow.
            assert all(re.search(r":p(?!\(a\|ab\)$)|\*", piece) for piece in pieces[:2]), pieces
            continue
        index.add(pattern.text, pattern)
        plain = "/r" + "".join(meanings.get(piece, re.escape(piece)) for piece in pieces)
        for _ in range(40):
            ends = chance.choices(["/a", "/b", "/ab", "-a", ".b"], k=chance.randint(0, 4))
            path = "/r" + "".join(ends) + chance.choice(["", "/"])
            is_found = bool(index.candidates(path)) and pattern.values(path) is not None
            assert is_found == bool(re.fullmatch(plain, path)), (pieces, path)
            matched += is_found
    assert matched > 500


@pytest.mark.parametrize("source", ["/:a*/:b.x", "/(.*)a(.*)x", "/:a-:b/x", "/:a" * 50 + "/x"])
def test_no_pattern_that_vercel_may_use_hangs(source):
    for path in ("/a" * 1_000, "/" + "a-" * 1_000):
        assert vercel_pattern(source).values(path) is None


@pytest.mark.parametrize(("service", "noted"), [("NETLIFY", ["About/"]), ("VERCEL", [])])
def test_check_notes_the_capitals_that_netlify_redirects(tmp_path, monkeypatch, service, noted):
    monkeypatch.setenv(service, "true")
    files = dict.fromkeys(["About/index.html", "caf\xe9/index.html", "A.pdf"], page())
    report = check_files(
        tmp_path, files | {"sitemap.xml": listing("About/", "caf%C3%A9/", "A.pdf")}
    )
    found = [each.url for each in report.findings if each.code == "url-mixed-case"]
    assert found == [BASE + path for path in noted]
