import errno
import gzip
import os
import stat

import pytest

from sitemapng import BucketWriter, SitemapError, StagedFileSet
from sitemapng.publish.robots_txt import with_sitemaps
from sitemapng.writers import sections
from support import BASE, dump, pipeline, snapshot, urls, write_files

SECTIONS = [{"url": "/a", "section": "a"}, {"url": "/b", "section": "b"}]


def test_only_stale_files_that_we_wrote_are_removed(tmp_path):
    out = tmp_path / "out"
    dump(tmp_path, SECTIONS, gzip=True)
    theirs = {
        "sitemap.custom.xml": b"<urlset/>",
        "sitemap.copy.xml.gz": (out / "sitemap.a.xml.gz").read_bytes(),
        "sitemap.broken.xml.gz": b"not gzip",
        "sitemap.0.txt": b"https://example.org/\n",
        "deep/sitemap.b.xml": gzip.decompress((out / "sitemap.b.xml.gz").read_bytes()),
    }
    write_files(out, theirs)
    dump(tmp_path, SECTIONS)
    assert snapshot(out).keys() == {*theirs, "sitemap.xml", "sitemap.a.xml", "sitemap.b.xml"}
    dump(tmp_path, ["/a"])
    assert snapshot(out).items() > theirs.items()
    assert snapshot(out).keys() == {*theirs, "sitemap.xml"}


def test_a_users_file_is_never_overwritten_except_sitemap_xml(tmp_path):
    out = write_files(tmp_path / "out", {"sitemap.xml": "old tool", "sitemap.b.xml": "by hand"})
    before = snapshot(out)
    with pytest.raises(SitemapError, match=r"sitemap\.b\.xml was not written by sitemapng"):
        dump(tmp_path, SECTIONS)
    assert snapshot(out) == before
    dump(tmp_path, ["/a"])
    assert urls(out / "sitemap.xml") == [BASE + "a"]


def test_an_unchanged_file_is_not_touched_and_all_are_readable(tmp_path):
    out = tmp_path / "out"
    umask = os.umask(0o022)
    try:
        dump(tmp_path, SECTIONS)
    finally:
        os.umask(umask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in out.iterdir()} == {0o644}
    for path in out.iterdir():
        os.utime(path, (1, 1))
    dump(tmp_path, [*SECTIONS, {"url": "/c", "section": "b"}])
    assert [path.name for path in out.iterdir() if path.stat().st_mtime != 1] == ["sitemap.b.xml"]


def test_the_index_comes_after_its_files_and_robots_txt_after_the_index(tmp_path, monkeypatch):
    renamed, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda a, b: (renamed.append(b.name), replace(a, b)))
    dump(tmp_path, SECTIONS, robots=True, ledger="ledger.jsonl")
    assert [name for name in renamed if not name.endswith(".journal")] == [
        "sitemap.a.xml",
        "sitemap.b.xml",
        "sitemap.xml",
        "robots.txt",
        "ledger.jsonl",
    ]


def test_a_file_set_changes_nothing_unless_committed_and_prunes_only_its_pattern(tmp_path):
    def publish(prefix, id, commit=True):
        with StagedFileSet(tmp_path, BucketWriter.stale_pattern(prefix)) as files:
            writer = BucketWriter(files, prefix)
            writer.add(id, BASE + "a")
            writer.finish()
            if commit:
                files.commit()

    publish("blog", 1)
    publish("blog-news", 1)
    publish("blog", 90_001, commit=False)
    assert list(snapshot(tmp_path)) == ["blog-0.xml", "blog-news-0.xml"]
    publish("blog", 45_001)
    assert list(snapshot(tmp_path)) == ["blog-1.xml", "blog-news-0.xml"]
    with StagedFileSet(tmp_path) as files, pytest.raises(SitemapError, match="plain file name"):
        files.reserve("../up.xml")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"Sitemap: U\n"),
        (b"# caf\xe9\r\nDisallow:", b"# caf\xe9\r\nDisallow:\r\nSitemap: U\r\n"),
        (b"\xef\xbb\xbfSITEMAP:U # ours\n", b"\xef\xbb\xbfSITEMAP:U # ours\n"),
        (b"#Sitemap: U\nSitemap: other\n", b"#Sitemap: U\nSitemap: other\nSitemap: U\n"),
    ],
)
def test_robots_txt_gets_its_line_once_and_keeps_every_byte(before, after):
    assert with_sitemaps(before, ["U"]) == with_sitemaps(after, ["U"]) == after


def test_robots_txt_loses_the_line_of_a_file_that_is_pruned(tmp_path):
    writers = {"x": {"type": "xml", "filename": "old.xml"}, "y": {"type": "xml"}}
    dump(tmp_path, ["/a"], robots=True, writers=writers)
    dump(tmp_path, ["/a"])
    assert snapshot(tmp_path / "out").keys() == {"robots.txt", "sitemap.xml"}
    robots = (tmp_path / "out/robots.txt").read_text()
    assert robots == f"User-agent: *\nDisallow:\n\nSitemap: {BASE}sitemap.xml\n"


@pytest.mark.parametrize(
    ("robots", "listed"),
    [
        ("User-agent: *\nDisallow: /a\nAllow: /a/b\nDisallow: /*.pdf$", ["a/b", "c"]),
        ("User-agent: GPTBot\nDisallow: /", ["a", "a/b", "c", "c.pdf"]),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nDisallow: /a", ["c", "c.pdf"]),
    ],
)
def test_robots_txt_is_honoured_as_search_engines_read_it(tmp_path, robots, listed):
    write_files(tmp_path / "out", {"robots.txt": robots})
    dump(tmp_path, ["/a", "/a/b", "/c", "/c.pdf"])
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + path for path in listed]


def test_a_dry_run_says_what_would_change_and_leaves_no_trace(tmp_path):
    made = pipeline(tmp_path, ["/a"], output="new/out", ledger="state/ledger.jsonl")
    with made.collect() as run:
        assert made.export(run, dry_run=True).folders[0].written == ["sitemap.xml"]
    assert list(tmp_path.iterdir()) == []


def test_a_ledger_that_is_a_link_stays_one(tmp_path):
    (tmp_path / "ledger.jsonl").symlink_to("cache/ledger.jsonl")
    dump(tmp_path, ["/a"], ledger="ledger.jsonl")
    assert (tmp_path / "ledger.jsonl").is_symlink()
    assert '"page":"a"' in (tmp_path / "cache/ledger.jsonl").read_text()


def test_a_failure_while_a_file_is_compressed(tmp_path, monkeypatch):
    dump(tmp_path, ["/a"])
    before = snapshot(tmp_path)

    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sections, "gzipped", full_disk)
    with pytest.raises(SitemapError, match="No space left"):
        dump(tmp_path, [f"/{'a' * 100}/{number}" for number in range(10_000)], gzip=True)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("is_copy", [True, False])
def test_a_generators_gzipped_copy_follows_sitemap_xml_and_any_other_stays(tmp_path, is_copy):
    packed = gzip.compress(b"<urlset>private</urlset>" if is_copy else b"<urlset>own</urlset>")
    out = tmp_path / "out"
    write_files(out, {"sitemap.xml": "<urlset>private</urlset>", "sitemap.xml.gz": packed})
    for url in ("/a", "/b"):
        dump(tmp_path, [url])
        expected = (out / "sitemap.xml").read_bytes() if is_copy else b"<urlset>own</urlset>"
        assert gzip.decompress((out / "sitemap.xml.gz").read_bytes()) == expected
