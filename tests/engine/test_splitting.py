import gzip
import itertools
import random

import pytest

from sitemapng import BucketWriter, MemoryFileSet, SitemapError, StagedFileSet
from sitemapng.markup import buckets
from sitemapng.model import limits
from support import (
    BASE,
    NS,
    alternates,
    dates,
    dump,
    parse_xml,
    parts,
    pipeline,
    snapshot,
    urls,
    write_files,
)


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 30_000)
    monkeypatch.setattr(buckets, "FULL_BYTES", 27_000)


def files_by_url(out):
    names = parts(out / "sitemap.xml") or ["sitemap.xml"]
    return {
        loc.text: name for name in names for loc in parse_xml(out / name).findall("s:url/s:loc", NS)
    }


def random_rows(chance, count):
    return [
        {
            "url": f"/{number}/{'&' * chance.choice([0, 1, 900])}",
            "lastmod": f"20{chance.randrange(10, 24)}-01-01",
            "section": chance.choice(["a", "b"]),
            "id": chance.choice([None, number + 1]),
        }
        for number in range(count)
    ]


def test_the_layout_follows_the_entries_and_options(tmp_path):
    out = tmp_path / "out"
    dump(tmp_path, ["/a", "/b"])
    assert list(snapshot(out)) == ["sitemap.xml"]
    dump(tmp_path, ["/a", "/b"], gzip=True)
    assert list(snapshot(out)) == ["sitemap.pages.xml.gz", "sitemap.xml"]
    rows = [
        {"url": "/a", "lastmod": "2020-01-01"},
        {"url": "/b", "lastmod": "2021-01-01T00:00:00Z"},
        {"url": "/blog/c"},
        {"url": "/p/1", "id": 45_000, "section": "shop"},
        {"url": "/p/2", "id": 45_001, "section": "shop"},
    ]
    dump(tmp_path, rows, sections={"blog": "/blog/"}, sitemap_base_url="https://cdn.example/maps")
    index = [[child.text for child in part] for part in parse_xml(out / "sitemap.xml")]
    assert index == [
        ["https://cdn.example/maps/sitemap.blog.xml"],
        ["https://cdn.example/maps/sitemap.pages.xml", "2021-01-01T00:00:00Z"],
        ["https://cdn.example/maps/sitemap.shop-0.xml"],
        ["https://cdn.example/maps/sitemap.shop-1.xml"],
    ]
    assert len(snapshot(out)) == 5


def test_the_real_limit_on_urls(tmp_path):
    rows = [f"/{number}" for number in range(50_001)]
    dump(tmp_path, rows[:-1])
    assert list(snapshot(tmp_path / "out")) == ["sitemap.xml"]
    dump(tmp_path, rows)
    assert parts(tmp_path / "out/sitemap.xml") == ["sitemap.pages.0.xml", "sitemap.pages.1.xml"]
    assert len(urls(tmp_path / "out/sitemap.xml")) == 50_001


@pytest.mark.parametrize("with_ids", [False, True])
def test_the_real_limit_on_bytes_counts_escapes_before_gzip(tmp_path, with_ids):
    rows = [{"url": f"/{n}/{'&' * 1900}", "id": n if with_ids else None} for n in range(1, 6001)]
    dump(tmp_path, rows, gzip=True)
    names = parts(tmp_path / "out/sitemap.xml")
    sizes = [len(gzip.decompress((tmp_path / "out" / name).read_bytes())) for name in names]
    assert max(sizes) <= 52_428_800 < sum(sizes)
    if with_ids:
        assert names == ["sitemap.pages-0.xml.gz", "sitemap.pages-0-1.xml.gz"]
        assert abs(sizes[0] - 45 * 2**20) < 10_000


@pytest.mark.parametrize("seed", range(8))
def test_any_entries_come_back_within_both_limits_in_any_order(tmp_path, small_limits, seed):
    chance = random.Random(seed)
    rows = random_rows(chance, chance.randrange(1, 500))
    options = {"gzip": seed % 2 == 0, "max_urls": 20}
    dump(tmp_path, rows, **options)
    out = tmp_path / "out"
    assert dates(out / "sitemap.xml") == {BASE + row["url"][1:]: row["lastmod"] for row in rows}
    for name in parts(out / "sitemap.xml"):
        content = (out / name).read_bytes()
        assert len(gzip.decompress(content) if options["gzip"] else content) <= limits.MAX_BYTES
        assert 0 < len(parse_xml(out / name)) <= 20
    chance.shuffle(rows)
    dump(tmp_path / "again", rows + rows[:5], **options)
    assert snapshot(tmp_path / "again/out") == snapshot(out)


@pytest.mark.parametrize("seed", range(4))
def test_removing_an_entry_moves_no_other_unless_its_file_merges(tmp_path, small_limits, seed):
    chance = random.Random(seed)
    rows = [row | {"url": row["url"][:12]} for row in random_rows(chance, 300)]
    dump(tmp_path, rows, max_urls=20)
    before = files_by_url(tmp_path / "out")
    for _ in range(12):
        gone = BASE + rows.pop(chance.randrange(len(rows)))["url"][1:]
        dump(tmp_path, rows, max_urls=20)
        after = files_by_url(tmp_path / "out")
        for url, name in after.items():
            if name != before[url]:
                merged = name.removesuffix(".xml")
                assert before[url].startswith(merged) and before[gone].startswith(merged)
                assert before[url] not in after.values()
        before = after


def test_shards_go_deeper_than_the_partitions(tmp_path):
    made = pipeline(tmp_path, [f"/{number}" for number in range(2000)])
    with made.collect() as run:
        shards = list(run.entries().shards(lambda _, batches: b"x" * sum(map(len, batches)), 1))
    assert max(len(bits) for bits, _, _ in shards) > 12
    assert sum(len(content) for _, _, content in shards) == 2000


def test_of_100000_rows_with_ids_a_deletion_or_an_append_rewrites_one_bucket(tmp_path):
    def publish(ids):
        rows = ({"url": f"/p/{id}", "id": id} for id in ids)
        return pipeline(tmp_path, rows).dump().folders[0].written

    assert len(publish(range(1, 100_001))) == 4
    assert publish(range(2, 100_001)) == ["sitemap.pages-0.xml"]
    assert publish(range(2, 100_101)) == ["sitemap.pages-2.xml"]


def test_rows_of_one_id_are_alternates_and_share_a_bucket(tmp_path):
    rows = [
        {"url": f"/{lang}/{id}", "id": id, "lang": lang}
        for id in (22_501, 22_500)
        for lang in ("de", "en")
    ]
    dump(tmp_path, [*rows, {"url": "/de/1", "id": 1, "lang": "de"}])
    assert files_by_url(tmp_path / "out")[BASE + "de/22500"] == "sitemap.pages-0.xml"
    assert files_by_url(tmp_path / "out")[BASE + "en/22501"] == "sitemap.pages-1.xml"
    found = alternates(tmp_path / "out/sitemap.xml")
    english = BASE + "en/22500"
    assert found[english] == {"de": BASE + "de/22500", "en": english, "x-default": english}
    assert len(found) == 4


def test_sparse_ids_are_refused_with_the_cure(tmp_path):
    with pytest.raises(SitemapError, match=r"so far apart .* Leave the id out"):
        dump(tmp_path, [{"url": f"/{n}", "id": 1_700_000_000_000 + n * 10**6} for n in range(100)])
    assert snapshot(tmp_path / "out") == {}


def test_two_outputs_cannot_claim_one_name(tmp_path):
    rows = [{"url": "/a", "id": 1, "section": "shop"}, {"url": "/b", "section": "shop-0"}]
    with pytest.raises(
        SitemapError, match=r"two outputs would both be written to 'sitemap\.shop-0\.xml'"
    ):
        dump(tmp_path, rows)


def test_the_bucket_writer_overflows_by_whole_items(tmp_path):
    with StagedFileSet(tmp_path) as files:
        writer = BucketWriter(files, "blog-news", default_language="de")
        for id in [*range(1, 25_003), 45_001]:
            writer.add(id, {"en": f"{BASE}en/{id}", "de": f"{BASE}de/{id}"}, "2024-01-01")
        written = writer.finish()
        files.commit()
    assert [(file.bucket, file.file, file.items, file.urls) for file in written] == [
        (0, "blog-news-0.xml", 25_000, 50_000),
        (0, "blog-news-0-1.xml", 2, 4),
        (1, "blog-news-1.xml", 1, 2),
    ]
    assert (
        alternates(tmp_path / "blog-news-1.xml")[BASE + "en/45001"]["x-default"]
        == BASE + "de/45001"
    )


def test_the_bucket_writers_rules():
    assert [BucketWriter.bucket_size_for(count) for count in (1, 2, 7)] == [45_000, 22_500, 6_428]
    stale = BucketWriter.stale_pattern("blog-news")
    names = ["blog-news-0.xml", "blog-news-3-1.xml.gz", "blog-news-categories.xml", "blog-news.xml"]
    assert [name for name in names if stale.search(name)] == names[:2]
    files = MemoryFileSet()
    writer = BucketWriter(files, "items")
    writer.add(5, BASE + "5")
    for id in (5, 4, 0):
        with pytest.raises(ValueError, match="ids must be in ascending order"):
            writer.add(id, BASE + "again")
    writer.add(50_000, BASE + "50000")
    assert files.names == ["items-0.xml"]
    writer.discard()
    assert (files.names, writer.finish()) == ([], [])


def test_text_sitemaps_split_under_an_index_and_are_pruned(tmp_path, small_limits):
    text = {"writers": {"text": {"type": "text"}}, "max_urls": 20}
    rows = [f"/{number}?a&b" for number in range(50)]
    dump(tmp_path, [*rows, *({"url": url, "id": 1} for url in rows[:25])], **text)
    out = tmp_path / "out"
    lines = [
        line
        for name in parts(out / "sitemap-text.xml")
        for line in (out / name).read_text().split()
    ]
    assert sorted(lines) == sorted(BASE + row[1:] for row in rows)
    dump(tmp_path, ["/ä"], **text)
    assert snapshot(out) == {"sitemap.txt": f"{BASE}%C3%A4\n".encode()}


def test_a_section_for_each_row_is_refused_before_all_rows_are_read(tmp_path):
    rows = ({"url": f"/{number}", "section": f"s{number}"} for number in itertools.count())
    with pytest.raises(SitemapError, match="more than 1,000 sections"):
        dump(tmp_path, rows)


def test_max_urls_lowers_every_kind_of_file(tmp_path):
    rows = [{"url": f"/p/{id}", "id": id, "section": "shop"} for id in range(1, 21)]
    dump(tmp_path, [*rows, *(f"/{number}" for number in range(30))], max_urls=10)
    out = tmp_path / "out"
    sizes = {name: len(parse_xml(out / name)) for name in parts(out / "sitemap.xml")}
    assert [sizes[f"sitemap.shop-{bucket}.xml"] for bucket in range(3)] == [9, 9, 2]
    assert (max(sizes.values()) <= 10, sum(sizes.values())) == (True, 50)
    dump(tmp_path, [f"/{number}" for number in range(10)], max_urls=10)
    assert list(snapshot(out)) == ["sitemap.xml"]


@pytest.mark.parametrize("value", [0, 50_001])
def test_max_urls_cannot_pass_the_protocols_limit(tmp_path, value):
    with pytest.raises(SitemapError, match="option 'max_urls' must be"):
        dump(tmp_path, ["/a"], max_urls=value)


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ({"max_urls": 5}, {"p-0.xml": 4, "p-1.xml": 4, "p-2.xml": 2}),
        ({"bucket_size": 6}, {"p-0.xml": 6, "p-1.xml": 4}),
        ({"bucket_size": 6, "max_urls": 4}, {"p-0.xml": 4, "p-0-1.xml": 2, "p-1.xml": 4}),
        ({"max_bytes": 200}, {"p-0.xml": 4, "p-0-1.xml": 4, "p-0-2.xml": 2}),
        ({"max_bytes": 1, "bucket_size": 1}, {f"p-{at}.xml": 1 for at in range(10)}),
    ],
)
def test_the_bucket_writer_takes_its_own_limits(options, files):
    writer = BucketWriter(MemoryFileSet(), "p", **options)
    for id in range(1, 11):
        writer.add(id, f"{BASE}{id}")
    assert {file.file: file.urls for file in writer.finish()} == files


def test_included_sitemaps_are_named_and_neither_read_nor_touched(tmp_path):
    out = write_files(tmp_path / "out", {"blog/sitemap.xml": "not XML", "shop.txt": "theirs"})
    others = ["blog/sitemap.xml", "/shop.txt", "https://forum.example/map.xml?a&b"]
    for rows in (["/a"], ["/b"]):
        dump(tmp_path, rows, include_sitemaps=others)
    assert parse_xml(out / "sitemap.xml").xpath("*/s:loc/text()", namespaces=NS) == [
        *(BASE + name for name in ("sitemap.pages.xml", "blog/sitemap.xml", "shop.txt")),
        others[2],
    ]
    dump(tmp_path, ["/a"])
    assert list(snapshot(out)) == ["blog/sitemap.xml", "shop.txt", "sitemap.xml"]
    with pytest.raises(SitemapError, match="which sitemapng writes itself"):
        dump(tmp_path, ["/a"], include_sitemaps="sitemap.xml")
