import json
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from sitemapng import SitemapError
from support import BASE, dates, dump, http_server, snapshot, write_files

LEDGER = {"ledger": "ledger.jsonl"}
HEADER = '{"format":"sitemapng-ledger","version":2}\n'
END = '{"end":true}\n'


def on(day):
    return datetime(2024, 5, day, tzinfo=UTC)


def records(path):
    return {row["page"]: row for row in map(json.loads, path.read_text().splitlines()[1:-1])}


def test_a_first_sighting_is_no_change_and_a_new_hash_is(tmp_path):
    def publish(day, **hashes):
        rows = [{"url": f"/{name}", "content_hash": hash} for name, hash in hashes.items()]
        writers = {"xml": {"type": "xml"}, "data": {"type": "jsonl"}}
        dump(tmp_path, rows, on(day), writers=writers, **LEDGER)
        return list(dates(tmp_path / "out/sitemap.xml").values())

    assert publish(1, a="1", b="1") == [None, None]
    assert publish(2, a="2", b="1", c="1") == ["2024-05-02T00:00:00Z", None, None]
    assert publish(3, b="1") == [None]
    before = (tmp_path / "ledger.jsonl").read_bytes()
    assert publish(4, c="1", a="2") == ["2024-05-02T00:00:00Z", None]
    assert (tmp_path / "ledger.jsonl").read_bytes() == before
    rows = map(json.loads, (tmp_path / "out/sitemap.jsonl").read_text().splitlines())
    assert [row["added"] for row in rows] == ["2024-05-01T00:00:00Z", "2024-05-02T00:00:00Z"]


def test_a_stated_date_stands_until_the_text_changes_without_it(tmp_path):
    def publish(day, hash, stated):
        dump(tmp_path, [{"url": "/a", "content_hash": hash, "lastmod": stated}], on(day), **LEDGER)
        return dates(tmp_path / "out/sitemap.xml")[BASE + "a"]

    assert publish(10, "1", "2024-05-01") == "2024-05-01"
    assert publish(11, "2", "2024-05-09") == "2024-05-09"
    assert publish(12, "3", "2024-05-09") == "2024-05-12T00:00:00Z"
    assert publish(14, "3", "2024-05-13") == "2024-05-13"


def test_a_site_that_moves_keeps_its_history(tmp_path):
    for day, hash, base in [(1, "1", BASE), (2, "2", BASE), (3, "2", "https://new.example/v2/")]:
        dump(tmp_path, [{"url": "a", "content_hash": hash}], on(day), base_url=base, **LEDGER)
    assert dates(tmp_path / "out/sitemap.xml") == {base + "a": "2024-05-02T00:00:00Z"}


@pytest.mark.parametrize("saved_by", ["us", "Windows"])
def test_a_ledger_of_format_1_opens_whole(tmp_path, saved_by):
    stored = (Path(__file__).parent / "ledger-format-1.jsonl").read_bytes()
    content = stored if saved_by == "us" else b"\xef\xbb\xbf" + stored.replace(b"\n", b"\r\n\r\n")
    write_files(tmp_path, {"ledger.jsonl": content})
    dump(tmp_path, [{"url": "/größe/", "content_hash": "b2"}], **LEDGER)
    assert dates(tmp_path / "out/sitemap.xml") == {
        BASE + "gr%C3%B6%C3%9Fe/": "2024-03-01T10:00:00Z"
    }
    expected = map(json.loads, stored.splitlines()[1:-1])
    assert records(tmp_path / "ledger.jsonl") == {row["page"]: row for row in expected}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the ledger is damaged"),
        ('{"url": "/a"}\n', "line 1: the ledger is damaged"),
        (HEADER.replace("2", "5") + END, "has ledger format 5.* Upgrade"),
        (HEADER + '{"page":"a","added":"2024-01-01"}\n', "ends too early"),
        (HEADER + '{"page":"a","add\n' + END, "line 2: the ledger is damaged"),
        (HEADER + '{"page":"a","added":"<x>"}\n' + END, "line 2: .* is not a date"),
        (HEADER + "<<<<<<< HEAD\n" + END, "line 2: .* merge conflict"),
    ],
)
def test_a_damaged_or_newer_ledger_stops_the_run_and_is_left_as_it_is(tmp_path, content, message):
    dump(tmp_path, ["/old"])
    before = snapshot(write_files(tmp_path, {"ledger.jsonl": content}))
    with pytest.raises(SitemapError, match=rf"ledger\.jsonl.*{message}"):
        dump(tmp_path, ["/new"], **LEDGER)
    assert snapshot(tmp_path) == before


def test_the_ledger_is_not_saved_when_the_publish_fails(tmp_path):
    (tmp_path / "out/sitemap.xml").mkdir(parents=True)
    with pytest.raises(SitemapError, match="a folder has that name"):
        dump(tmp_path, ["/a"], **LEDGER)
    assert snapshot(tmp_path) == {}


def test_a_published_ledger_holds_listed_urls_only(tmp_path):
    with http_server(tmp_path / "out") as server:
        options = {"base_url": server.url, "publish_ledger": True}
        dump(tmp_path, ["/a", "/soon-private", "/gone"], base_url=server.url)
        assert server.requests == []
        dump(tmp_path, ["/a", "/soon-private", "/gone"], on(1), **options)
        dump(tmp_path, ["/a", "/soon-private"], on(2), exclude="soon-*", **options)
    expected = {"a": {"page": "a", "added": "2024-05-01T00:00:00Z"}}
    assert records(tmp_path / "out/sitemap-ledger.jsonl") == expected


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (500, "", "answered 500"),
        (403, "", "answered 403"),
        (200, "<!doctype html>", "is a web page, not a ledger"),
        (200, HEADER, "ends too early"),
        (None, "", "cannot be read"),
    ],
)
def test_only_a_404_means_a_first_run(tmp_path, status, body, message):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if status:
                self.wfile.write(f"HTTP/1.0 {status} X\r\n\r\n{body}".encode())

    with http_server(Handler) as server, pytest.raises(SitemapError, match=message):
        dump(tmp_path, ["/a"], base_url=server.url, publish_ledger=True)
    assert snapshot(tmp_path) == {}


def test_the_published_ledger_can_be_read_from_another_folder(tmp_path):
    with http_server(tmp_path) as server:
        options = {"publish_ledger": True, "ledger_url": server.url + "out"}
        for day in (1, 2):
            dump(tmp_path, [{"url": "/a", "content_hash": str(day)}], on(day), **options)
    assert dates(tmp_path / "out/sitemap.xml") == {BASE + "a": "2024-05-02T00:00:00Z"}
