"""Entries are read and judged many at a time, which must change no result."""

import random

import pytest

from audit.samples import check_files, codes, dated, findings, image, links, url, urlset
from sitemapng.audit.value_rules import are_well_spelt, read_date, read_url
from sitemapng.model.urls import clean_url, is_plain
from sitemapng.sitemaps import tree
from support import BASE

ENTRIES = [
    dated("a", "soon"),
    "text <!-- <url>\n -->",
    url("b", f"\n{image('c d')}\n{links(en='b', jp='a')}"),
    "<url><loc><![CDATA[/e]]></loc> more</url>",
    "<other/>",
    url("a"),
]
RSS = "".join(f"<item>\n<link>{BASE}{n} x</link></item>" for n in range(3))


@pytest.mark.parametrize(
    ("sitemap", "count"),
    [
        (urlset(*ENTRIES), 10),
        (urlset(*ENTRIES)[: -len("</urlset>\n")] + "<<", 11),
        (urlset(*ENTRIES)[: -len("</url>\n</urlset>\n")], 10),
        (f"<rss><channel>{RSS}</channel><channel><title/></channel></rss>", 3),
    ],
    ids=["whole", "broken after an entry", "cut in an entry", "feed"],
)
def test_findings_do_not_depend_on_where_a_batch_ends(tmp_path, monkeypatch, sitemap, count):
    whole = check_files(tmp_path, {"sitemap.xml": sitemap}, pages=False)
    assert len(findings(whole)) == count
    for length in (1, 7, 50, 333):
        monkeypatch.setattr(tree, "_FEED_LENGTH", length)
        assert check_files(tmp_path, {}, pages=False) == whole


@pytest.mark.parametrize(("depth", "code"), [(31, "element-unknown"), (32, "too-large")])
def test_the_entries_before_one_that_is_too_deep_are_read(tmp_path, depth, code):
    sitemap = urlset(url("a"), url("b", "<a>" * depth + "</a>" * depth))
    report = check_files(tmp_path, {"sitemap.xml": sitemap}, pages=False)
    assert (codes(report), report.urls) == ({code: 1}, 1 + (depth == 31))


def test_a_url_that_passes_the_sieve_is_clean():
    chance = random.Random(1)
    origins = [BASE] * 20 + ["http://a:80/", "http://a.example:8080/", "http://A.example/", "/"]
    parts = [*"abc/" * 9, *".?#% \n\xe9&=", "%2e", "%C3%A9", "x" * 2_040]
    passed = 0
    for _ in range(3_000):
        texts = [chance.choice(origins) + "".join(chance.choices(parts, k=3)) for _ in range(3)]
        for text in texts:
            clean, verdict = read_url(text)
            assert clean is None or clean == clean_url(text)
            if is_plain(text) and text[0] != "/":
                passed += 1
                assert (clean, verdict) == (text, None)
    assert passed > 1_000


def test_dates_are_judged_alike_one_by_one_and_together():
    for day in ("2024-05-01", "2023-02-29", "24-05-01"):
        for time in ("", "T09:30", "T09:30:00", "T25:00:00", "T09:30:00.25"):
            for zone in ("", "Z", "+02:00", "+15:00", "-01:75"):
                date = day + time + zone
                assert are_well_spelt(["2024-01-01", date]) == (read_date(date)[1] is None)
