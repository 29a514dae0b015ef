"""Each rule fires on a sitemap that breaks it, and on none that is one step away."""

import gzip
import re

import pytest

from audit.samples import (
    NOINDEX,
    PROLOG,
    THEME,
    TRUE_OF_MOST_SAMPLES,
    check_files,
    codes,
    dated,
    findings,
    image,
    index,
    links,
    listing,
    news,
    page,
    url,
    urlset,
    video,
)
from sitemapng.audit.codes import RULES
from support import BASE, ROOT

GOOD = listing("a")
PACKED = gzip.compress(GOOD.encode())
PAIR = links(en="en/", de="de/", x_default="en/")
MOBILE = '<m:mobile xmlns:m="http://www.google.com/schemas/sitemap-mobile/1.0"/>'
ALTERNATE = f'<xhtml:link rel="alternate" hreflang="en" href="{BASE}a"/>'


def one(inside):
    return urlset(url("a", inside))


def loc(text):
    return urlset(f"<url><loc>{text}</loc></url>")


def lastmod(date):
    return urlset(dated("a", date))


def pair(english=PAIR, german=PAIR):
    return urlset(url("en/", english), url("de/", german))


def many(count, inside=""):
    return urlset(*(url(number, inside) for number in range(count)))


def chain(depth):
    names = ["sitemap.xml", *(f"{level}.xml" for level in range(depth))]
    files = {name: index(names[at + 1]) for at, name in enumerate(names[:-1])}
    return files | {names[-1]: GOOD}


def built(html, **more):
    return {"sitemap.xml": listing("", "a/"), "index.html": page(), "a/index.html": html} | more


def expiring(date):
    return one(video(more=f"<video:expiration_date>{date}</video:expiration_date>"))


def tags(count):
    return one(video(more="<video:tag>t</video:tag>" * count))


# A code, a site that breaks the rule, and one that keeps it. Text is a lone sitemap.xml.
CASES = [
    ("no-sitemap", {"index.html": page()}, GOOD),
    ("file-missing", index("0.xml"), chain(1)),
    ("html-page", page(body="Not found"), GOOD),
    ("html-page", f'{PROLOG}<!-- x --><!DOCTYPE html PUBLIC "a" "b"><html/>', GOOD),
    ("not-a-sitemap", "Not found", f"{BASE}a\n"),
    ("not-a-sitemap", "<Error><Code>NoSuchKey</Code></Error>", GOOD),
    ("gzip", PACKED[:-9], PACKED),
    ("gzip", PACKED[:-8] + bytes(8), gzip.compress(b"") + PACKED),
    ("encoding", GOOD.encode("utf-16"), GOOD.encode("utf-8-sig")),
    ("encoding", GOOD.replace("UTF-8", "ISO-8859-1"), GOOD.replace("UTF-8", "utf-8")),
    ("malformed", listing("?a=1&b=2"), listing("?a=1&amp;b=2")),
    ("malformed", GOOD[:-5], GOOD),
    ("malformed", b"\n" + GOOD.encode(), b"\n" + GOOD.removeprefix(PROLOG).encode()),
    (
        "doctype",
        GOOD.replace("<urlset", '<!DOCTYPE urlset [<!ENTITY a "b">]><urlset'),
        GOOD.replace("<urlset", "<!DOCTYPE xml><urlset"),
    ),
    ("too-deep", chain(6), chain(1)),
    ("index-loop", index("sitemap.xml"), chain(1)),
    ("index-nested", chain(2), chain(1)),
    ("namespace", GOOD.replace("http://www.sitemaps", "https://www.sitemaps"), GOOD),
    ("empty", urlset(), GOOD),
    ("empty", b"", GOOD),
    ("empty", index(), chain(1)),
    ("too-many-urls", many(50_001), many(50_000)),
    ("element-missing", urlset("<url/>"), GOOD),
    ("element-missing", one("<image:image/>"), one(image())),
    ("element-unknown", one("<lastMod>2024-01-01</lastMod>"), lastmod("2024-01-01")),
    ("element-unknown", one(image()).replace("image/1.1", "image/1.0"), one(image())),
    ("element-repeated", one(f"<loc>{BASE}b</loc>"), GOOD),
    ("element-repeated", tags(33), tags(32)),
    (
        "element-order",
        one("<priority>1</priority><changefreq>daily</changefreq>"),
        one("<changefreq>daily</changefreq><priority>1</priority>"),
    ),
    ("element-order", one(image() + "<priority>1</priority>"), one(video() + image() + video())),
    ("attribute", GOOD.replace("<url>", '<url id="1">'), GOOD),
    ("stray-text", one("text"), one("\n\t <!-- text -->")),
    ("stray-text", urlset(url("a"), "text"), GOOD),
    ("url-relative", loc("/a/long/enough/path"), loc(f"\n  {BASE}a\n")),
    ("url-relative", f"{BASE}a\n/b\n", f"{BASE}a\r\n\r\n{BASE}b"),
    ("url-invalid", loc("ftp://example.org/a"), loc(f"<![CDATA[{BASE}?a&b]]>")),
    ("url-invalid", listing("a" * (2_048 - len(BASE))), listing("a" * (2_047 - len(BASE)))),
    ("url-unencoded", listing("a b"), listing("a%20b")),
    ("url-unencoded", listing("100%"), listing("100%25")),
    ("url-non-ascii", listing("caf\xe9"), listing("caf%C3%A9")),
    ("url-fragment", listing("a#top"), listing("a%23top")),
    ("out-of-scope", urlset(url("a"), url("b"), url(base="http://example.org/")), many(3)),
    ("duplicate", listing("a/", "a/index.html"), listing("a/", "b/index.html")),
    (
        "duplicate",
        {"sitemap.xml": index("1.xml", "2.xml"), "1.xml": GOOD, "2.xml": GOOD},
        {"sitemap.xml": index("1.xml", "2.xml"), "1.xml": GOOD, "2.xml": one(news())},
    ),
    ("duplicate", chain(1) | {"sitemap.xml": index("0.xml", "0.xml")}, chain(1)),
    ("date-format", lastmod("01/05/2024"), lastmod("2024-05-01")),
    ("date-format", lastmod("2024-05-01T09:30:00"), lastmod("2024-05-01T09:30:00.5+02:00")),
    ("date-format", lastmod("2024-05-01T09:30"), lastmod("2024-05-01T09:30:00Z")),
    ("date-seconds", lastmod("2024-05-01T09:30Z"), lastmod("2024-05-01T09:30:00Z")),
    ("date-seconds", lastmod("2024-05-01T09:30+02:00"), lastmod("2024-05-01T09:30:00+02:00")),
    ("date-format", lastmod("2023-02-29"), lastmod("2024-02-29")),
    ("date-future", lastmod("2024-06-03"), lastmod("2024-06-02")),
    ("date-future", lastmod("2024-06-01T12:30:00Z"), lastmod("2024-06-01T12:30:00+01:00")),
    ("date-future", one(news("2024-07-01")), one(news("2024-06-01"))),
    ("date-placeholder", lastmod("1970-01-01T00:00:00Z"), lastmod("1995-01-01")),
    (
        "dates-alike",
        urlset(*(dated(second, f"2024-05-01T10:00:0{second}Z") for second in range(3))),
        urlset(*(dated(hour, f"2024-05-01T0{hour}:00:00Z") for hour in range(3))),
    ),
    ("changefreq", one("<changefreq>Daily</changefreq>"), one("<changefreq>daily</changefreq>")),
    ("priority", one("<priority>1.1</priority>"), one("<priority>1.0</priority>")),
    ("priority", one("<priority>0,5</priority>"), one("<priority>.5</priority>")),
    ("hreflang-link", one(ALTERNATE.replace('rel="alternate"', "")), one(ALTERNATE)),
    (
        "hreflang-link",
        one(ALTERNATE.replace('hreflang="en"', "")),
        one(ALTERNATE.replace('hreflang="en"', 'media="print"')),
    ),
    ("hreflang-code", one(links(english="a")), one(links(zh_Hant_TW="a"))),
    ("hreflang-code", one(ALTERNATE.replace('"en"', '"pt_BR"')), one(links(pt_br="a"))),
    ("hreflang-unknown", one(links(en_UK="a")), one(links(en_GB="a"))),
    ("hreflang-unknown", one(links(jp="a")), one(links(ja="a"))),
    ("hreflang-unknown", one(links(es_419="a")), one(links(es_MX="a"))),
    ("hreflang-unknown", one(links(eng="a")), one(links(en="a"))),
    ("hreflang-unknown", one(links(xyz="a")), one(links(zh_Hant="a"))),
    ("url-local", loc("http://localhost:1313/"), loc("http://localhost.example/")),
    ("url-local", loc("http://127.0.0.1:8000/a/"), loc("http://192.0.2.1:8000/a/")),
    ("hreflang-conflict", pair(PAIR + links(en="de/")), pair(PAIR + links(en="en/"))),
    ("hreflang-self", pair(links(de="de/")), pair()),
    ("hreflang-return", pair(german=""), pair()),
    ("hreflang-differs", pair(german=links(en="en/", de="de/", x_default="de/")), pair()),
    ("hreflang-unlisted", urlset(url("en/", PAIR)), pair()),
    ("hreflang-default", pair(*[links(en="en/", de="de/")] * 2), pair()),
    ("image-count", one(image() * 1_001), one(image() * 1_000)),
    ("video-source", one(video(source=None)), one(video())),
    ("video-source", one(video(source=f"{BASE}a")), one(video())),
    ("video-value", one(video("t" * 101)), one(video("t" * 100))),
    (
        "video-value",
        one(video(more="<video:duration>28801</video:duration>")),
        one(video(more="<video:duration>28800</video:duration>")),
    ),
    ("video-expired", expiring("2024-05-31"), expiring("2024-06-01")),
    ("news-count", many(1_001, news()), many(1_000, news())),
    ("news-value", one(news(language="en-US")), one(news(language="zh-cn"))),
    ("news-old", one(news("2024-05-29")), one(news("2024-05-30"))),
    ("extension-unchecked", one(MOBILE), GOOD),
    (
        "other-host",
        chain(1) | {"sitemap.xml": index(f"{BASE}0.xml", "https://b.invalid/1.xml", base="")},
        chain(1) | {"sitemap.xml": index("0.xml", base="https://cdn.invalid/maps/")},
    ),
    (
        "sitemap-elsewhere",
        {"sitemap.xml": GOOD, "robots.txt": f"Sitemap: {BASE}blog/map.xml"},
        {"sitemap.xml": GOOD, "robots.txt": f"Sitemap: {BASE}blog/map.xml", "blog/map.xml": GOOD},
    ),
    (
        "sitemap-unannounced",
        {"sitemap.xml": listing("b"), "sitemap.xml.gz": PACKED},
        {"sitemap.xml": GOOD, "sitemap.xml.gz": PACKED},
    ),
    ("page-missing", built(page(), **{"sitemap.xml": listing("", "a/", "b/")}), built(page())),
    (
        "page-spelling",
        built(page(f'<link rel="canonical" href="{BASE}a">')),
        built(page(f'<link rel="canonical" href="{BASE}%61/index.html">')),
    ),
    ("page-none", built(""), built("Words")),
    ("page-none", built('{% extends "base.html" %}'), built(page(body="{% block a %}"))),
    (
        "page-error",
        built(page(), **{"sitemap.xml": listing("", "a/", "404.html"), "404.html": page()}),
        built(page(), **{"404.html": page()}),
    ),
    ("page-redirect", built(page('<meta http-equiv=refresh content="0;url=/">')), built(page())),
    ("page-noindex", built(page(NOINDEX)), built(page('<meta name=robots content="nofollow">'))),
    (
        "page-noindex",
        built(page(NOINDEX, THEME), **{"index.html": page(body=THEME)}),
        built(page(body=THEME), **{"index.html": page(body=THEME)}),
    ),
    (
        "page-disallowed",
        built(page(), **{"robots.txt": "User-agent: *\nDisallow: /a/"}),
        built(page(), **{"robots.txt": "User-agent: *\nDisallow: /b/"}),
    ),
    (
        "page-not-canonical",
        built(page(f'<link rel=canonical href="{BASE}">')),
        built(page(f'<link rel=canonical href="{BASE}a/index.html">')),
    ),
    (
        "page-unlisted",
        built(page(), **{"b.html": page()}),
        built(page(), **{"b.html": page(NOINDEX)}),
    ),
    ("pages-elsewhere", {"sitemap.xml": GOOD}, built(page())),
    (
        "site-hidden",
        built(page(NOINDEX, THEME), **{"index.html": page(NOINDEX, THEME)}),
        built(page(body=THEME), **{"index.html": page(body=THEME)}),
    ),
]
OF_PAGES = ("page", "site-hidden")
# These need a server or a lowered limit, or hold for most of the samples.
TESTED_ELSEWHERE = {
    "sitemap-disallowed", "rule-skipped", "url-mixed-case","page-absent",
    "unreadable", "redirected-away", "too-large", "too-many-files", "page-unreachable",
    "page-limit", *TRUE_OF_MOST_SAMPLES,
}  # fmt: skip


def found_in(folder, site, code):
    files = site if isinstance(site, dict) else {"sitemap.xml": site}
    return codes(check_files(folder, files, pages=None if code.startswith(OF_PAGES) else False))


@pytest.mark.parametrize(("code", "bad", "good"), CASES, ids=[case[0] for case in CASES])
def test_rule(tmp_path, code, bad, good):
    found = found_in(tmp_path / "bad", bad, code)
    assert code in found
    assert found.keys() - {"index-nested", "hreflang-differs"} <= {code}
    assert found_in(tmp_path / "good", good, code) == {}


def test_every_rule_is_tested():
    assert {case[0] for case in CASES} | TESTED_ELSEWHERE == RULES.keys()


def test_the_manual_lists_every_rule_with_its_severity():
    manual = (ROOT / "docs" / "check.md").read_text()
    tables = re.findall(r"^### (Error|Warning|Note)s\n\n((?:.+\n)+)", manual, re.M)
    listed = [
        (code, severity.lower())
        for severity, table in tables
        for cell in re.findall(r"^\| (.*?) \|", table, re.M)
        for code in re.findall(r"`([a-z-]+)`", cell)
    ]
    assert sorted(listed) == sorted((code, rule.severity) for code, rule in RULES.items())


@pytest.mark.parametrize("date", ["2024", "2024-05"])
def test_a_year_or_a_month_is_a_w3c_date_that_the_schema_rejects(tmp_path, date):
    sitemap = urlset(url("", f"<lastmod>{date}</lastmod>"))
    (finding,) = findings(check_files(tmp_path, {"sitemap.xml": sitemap}, pages=False))
    assert (finding.code, "has no day" in finding.message) == ("date-format", True)


def test_a_finding_says_where_and_how_to_cure_it(tmp_path):
    sitemap = urlset(url("a"), url("b", "\n<lastmod>soon</lastmod>"))
    (finding,) = findings(check_files(tmp_path, {"sitemap.xml": sitemap}, pages=False))
    assert (finding.file, finding.line) == (str(tmp_path / "sitemap.xml"), 5)
    assert (finding.code, finding.severity, finding.url) == ("date-format", "error", f"{BASE}b")
    assert "'soon'" in finding.message
    assert "2024-05-01" in finding.cure


def test_lines_are_exact_far_into_a_file(tmp_path):
    sitemap = urlset("\n" * 300_000 + dated("a", "soon"))
    text = "\n" * 300_000 + f"{BASE}a\n{BASE}a b\n"
    files = {"sitemap.xml": sitemap, "sitemap.txt": f"{BASE}\n{text}"}
    report = check_files(tmp_path, files, pages=False)
    assert [finding.line for finding in report.findings] == [300_003, 300_003]


def test_many_findings_of_a_kind_are_folded(tmp_path):
    sitemap = urlset(*(url(number // 2) for number in range(600)))
    report = check_files(tmp_path, {"sitemap.xml": sitemap}, pages=False, examples=3)
    assert (report.warnings, report.urls, codes(report)) == (300, 300, {"duplicate": 300})
    assert [finding.line for finding in findings(report)] == [4, 6, 8]


def test_a_given_base_url_bounds_the_path_too(tmp_path):
    files = {"sitemap.xml": listing("docs/a", "docs/b", "shop/c")}
    assert codes(check_files(tmp_path, files, pages=False)) == {}
    (finding,) = findings(check_files(tmp_path, files, pages=False, base_url=f"{BASE}docs"))
    assert (finding.code, finding.url) == ("out-of-scope", f"{BASE}shop/c")
