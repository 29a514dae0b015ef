import itertools
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from sitemapng import Entry, SitemapError
from sitemapng.collect import cleaning
from sitemapng.model.dates import AmbiguousDateError, Clock, parse_date
from support import BASE, alternates, dates, dump, pipeline, url_elements, urls


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (date(2024, 2, 29), "2024-02-29"),
        (datetime(2024, 5, 1, 9, 30, 5, 999), "2024-05-01T09:30:05Z"),
        (datetime(2024, 5, 1, 1, tzinfo=timezone(timedelta(hours=2))), "2024-04-30T23:00:00Z"),
        ("2024-05-01T09:30:00.000Z", "2024-05-01T09:30:00Z"),
        ("2024-05-01 09:30", "2024-05-01T09:30:00Z"),
        ("2024-05-01T09:30:00-0500", "2024-05-01T14:30:00Z"),
        ("Wed, 01 May 2024 09:30:00 GMT", "2024-05-01T09:30:00Z"),
        ("5/13/2024 9:30 PM", "2024-05-13T21:30:00Z"),
        ("202405011230", "2024-05-01T12:30:00Z"),
        (20240501123005, "2024-05-01T12:30:05Z"),
        ("99/05/01", "1999-05-01"),
        ("5/13/24 12:05 a.m.", "2024-05-13T00:05:00Z"),
        ("Wed, 01 May 2024 00:30:00 +0200", "2024-04-30T22:30:00Z"),
        ("May 1, 2024 9pm", "2024-05-01T21:00:00Z"),
        (1714555800, "2024-05-01T09:30:00Z"),
        ("1714555800000", "2024-05-01T09:30:00Z"),
        (
            "Wed May 01 2024 11:30:00 GMT+0200 (Central European Summer Time)",
            "2024-05-01T09:30:00Z",
        ),
        ("2024-05-01 04:30 UTC-5", "2024-05-01T09:30:00Z"),
        ("2024-05-01+02:00", "2024-05-01"),
        ("05/05/2024", "2024-05-05"),
        ("1999-12-31", "1999-12-31"),
        *[
            (text, "2024-05-01")
            for text in (
                " 2024-5-1",
                "2024/05/01",
                "20240501",
                "01.05.2024",
                "1 May 2024",
                "May 1st, 2024",
                "1-May-24",
            )
        ],
    ],
)
def test_date_spellings(value, expected):
    assert parse_date(value) == expected


@pytest.mark.parametrize(
    "value",
    [
        "2023-02-29",
        "2024-05",
        "May 2024",
        "yesterday",
        "45413",
        "240501",
        "99/13/01",
        "Mon May 2024",
        "09:30",
        0,
        True,
        "1970-01-01",
        "1 May 2024 9:30 CST",
    ],
)
def test_no_part_of_a_date_is_invented(value):
    with pytest.raises(ValueError):
        parse_date(value)


@pytest.mark.parametrize(
    "text",
    ["01/02/2024", "1-2-24", "01/02/2024 10:00", "Thu 01/02/2024", "10:00 1/2/24", "1 / 2 / 2024"],
)
def test_dates_that_read_two_ways(text):
    with pytest.raises(AmbiguousDateError):
        parse_date(text)
    assert parse_date(text, Clock(order="dmy")).startswith("2024-02-01")
    assert parse_date(text, Clock(order="mdy")).startswith("2024-01-02")


def rows_dated(*texts):
    return [{"url": f"/{at}", "lastmod": text} for at, text in enumerate(texts)]


def test_one_clear_date_settles_the_order_of_a_table(tmp_path):
    dump(tmp_path, rows_dated("01/02/2024", "13/02/2024", "03/04/2024"))
    found = dates(tmp_path / "out/sitemap.xml")
    assert list(found.values()) == ["2024-02-01", "2024-02-13", "2024-04-03"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["2024-01-01", "01/02/2024"], "row 2: the date '01/02/2024' could be day first"),
        (
            ["13/02/2024", "02/13/2024"],
            "row 2: the date '02/13/2024' is not in the same order .dmy.",
        ),
    ],
)
def test_an_unsettled_order_is_an_error_and_nothing_is_written(tmp_path, texts, message):
    with pytest.raises(SitemapError, match=message):
        dump(tmp_path, rows_dated(*texts))
    assert not (tmp_path / "out").exists()


def test_rows_do_not_wait_without_end_for_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(cleaning, "_MAX_UNDECIDED", 100)
    with pytest.raises(SitemapError, match="could be day first"):
        dump(tmp_path, itertools.repeat({"url": "/a", "lastmod": "01/02/2024"}))


def test_the_future_is_no_date_but_today_in_any_zone_is(tmp_path):
    now = datetime(2024, 5, 1, 12, tzinfo=UTC)
    warnings = dump(tmp_path, rows_dated("2024-05-02", "2024-05-03", "2024-05-01T12:00:01Z"), now)
    assert list(dates(tmp_path / "out/sitemap.xml").values()) == ["2024-05-02", None, None]
    assert len(warnings) == 2


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("lastmod", "soon"),
        ("lastmod", ["2024-01-01"]),
        ("priority", 1.5),
        ("priority", float("inf")),
        ("priority", True),
        ("changefreq", "often"),
        ("id", 0),
        ("id", "a-b"),
        ("id", 2**70),
        ("lang", "english"),
        ("section", "../up"),
        ("size", -1),
        ("title", {"a": 1}),
        ("alternates", {"english": "/b"}),
        ("alternates", "{not json"),
        ("alternates", {"de": 7}),
        ("images", [7]),
        ("videos", {"title": "No thumbnail"}),
        ("news", "yes"),
    ],
)
def test_a_bad_value_names_its_row_and_the_page_is_listed_without_it(tmp_path, field, value):
    (warning,) = dump(tmp_path, ["/first", {"url": "/a", field: value}])
    assert warning.startswith(f"provider 'rows', row 2: {field.removesuffix('s')}")
    assert len(url_elements(tmp_path / "out/sitemap.xml")[BASE + "a"]) == 1


def test_values_as_databases_and_spreadsheets_give_them(tmp_path):
    rows = [
        {"URL": "/a", "Priority": "0,25", "Change Frequency": " DAILY", "Last Modified": "NULL"},
        {"url": "/b", "priority": Decimal("1"), "lastmod": "0000-00-00 00:00:00", "enabled": 1},
        {"url": "/c", "priority": "80%", "title": "", "enabled": None},
        {"url": "/off", "enabled": 0},
        {"url": "/float", "enabled": 0.0},
        {"url": "/german", "enabled": "Nein"},
        {"url": "/hidden", "robots": "NoIndex"},
        {"url": "/words", "robots": ["noindex", "follow"]},
        {"url": "/a", "section": "NULL", "images": "N/A", "lang": float("nan")},
        {"url": "/b", "alternates": {"de": None, "fr": ""}},
    ]
    assert dump(tmp_path, rows) == []
    elements = url_elements(tmp_path / "out/sitemap.xml").values()
    assert [[child.text for child in element] for element in elements] == [
        [BASE + "a", "daily", "0.25"],
        [BASE + "b", "1.0"],
        [BASE + "c", "0.8"],
    ]


def test_a_url_that_cannot_be_listed_is_a_warning_that_shows_no_password(tmp_path):
    rows = [
        "/ok",
        "https://else.example/",
        "https://me:secret@example.org/",
        {"title": "x"},
        {"url": 5},
    ]
    warnings = dump(tmp_path, rows)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "ok"]
    assert len(warnings) == 4
    assert "secret" not in "".join(warnings)


def test_a_flood_of_warnings_is_folded(tmp_path):
    warnings = dump(tmp_path, [{"url": f"/{n}", "priority": 9} for n in range(1000)])
    assert len(warnings) == 51
    assert warnings[-1] == "and 950 more messages of the kind 'bad-priority'"


def test_duplicates_merge_and_a_veto_wins(tmp_path):
    rows = [
        {"url": "/a%7E", "lastmod": "2024-01-01", "priority": 0.5},
        {"url": "/a~", "lastmod": "2023-01-01"},
        {"url": "/secret"},
        {"url": "/secret#top", "enabled": False},
    ]
    for order in (rows, rows[::-1]):
        assert pipeline(tmp_path, order).dump().summary.endswith("2 duplicates merged")
        (element,) = url_elements(tmp_path / "out/sitemap.xml").values()
        assert [child.text for child in element] == [BASE + "a~", "2024-01-01", "0.5"]


def test_a_providers_own_entries_are_not_changed(tmp_path):
    entry = Entry(url="/a", lastmod=date(2024, 1, 1))
    dump(tmp_path, [entry])
    assert entry == Entry(url="/a", lastmod=date(2024, 1, 1))
    assert dates(tmp_path / "out/sitemap.xml") == {BASE + "a": "2024-01-01"}


def test_alternates_become_one_reciprocal_set_of_listed_pages(tmp_path):
    named = {"de": "/de", "fr": "/fr", "it": "/absent", "es": "/es", "ja": "https://example.jp/"}
    rows = [
        {"url": "/en", "lang": "EN_us", "alternates": named},
        "/de",
        {"url": "/fr", "alternates": {"fr": "/fr", "de": "/%64e"}},
        {"url": "/es", "enabled": False},
        {"url": "/alone", "alternates": {"en": "/alone", "de": "/absent-too"}},
    ]
    assert dump(tmp_path, rows, default_language="fr") == []
    versions = {"en-US": BASE + "en", "de": BASE + "de", "fr": BASE + "fr"}
    expected = versions | {"ja": "https://example.jp/", "x-default": BASE + "fr"}
    assert alternates(tmp_path / "out/sitemap.xml") == dict.fromkeys(versions.values(), expected)


def test_joined_families_count_a_shared_version_once_in_one_spelling(tmp_path):
    rows = [
        {"url": "/de", "lang": "de", "alternates": {"ja": "https://example.jp/a"}},
        {"url": "/fr", "alternates": {"fr": "/fr", "ja": "https://example.jp/%61"}},
        {"url": "/it", "lang": "it", "alternates": {"fr": "/fr", "x-default": "/it"}},
    ]
    assert dump(tmp_path, rows) == []
    versions = {code: BASE + code for code in ("de", "fr", "it")}
    expected = versions | {"ja": "https://example.jp/%61", "x-default": BASE + "it"}
    assert alternates(tmp_path / "out/sitemap.xml") == dict.fromkeys(versions.values(), expected)


def test_two_pages_for_one_language_lose_their_alternates(tmp_path):
    rows = [{"url": url, "alternates": {"en": url, "de": "/de"}} for url in ("/a", "/b")]
    (warning,) = dump(tmp_path, [*rows, "/de"])
    assert "both claim to be the 'en' version" in warning
    assert alternates(tmp_path / "out/sitemap.xml") == {}


@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("secret.md", "Patterns match URL paths"),
        ("/docs/secret/", "leave out '/docs'"),
        ("secret/, drafts/", "as a list"),
    ],
)
def test_an_exclude_pattern_that_only_looks_right_is_pointed_out(tmp_path, pattern, advice):
    (warning,) = dump(tmp_path, ["secret/"], base_url=BASE + "docs/", exclude=pattern)
    assert advice in warning


def test_a_rule_for_a_url_that_misses_the_base_is_pointed_out(tmp_path):
    rules = [{"url": url, "enabled": False} for url in ("/secret", "gone", "off")]
    transforms = {"tune": {"type": "rules", "rules": rules}}
    assert dump(tmp_path, ["secret", "off"], base_url=BASE + "docs/", transforms=transforms) == [
        f"'/secret' matches no URL: {BASE}secret is not below {BASE}docs/"
    ]
