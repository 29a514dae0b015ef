"""Windows' paths, open files, read-only files and line endings, tried on any system."""

import json
import ntpath
import os
import stat
import subprocess
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
from zlib_ng import zlib_ng

from sitemapng import SitemapError, hosts
from sitemapng.dates.history import fetch_folder, repository
from sitemapng.dates.history.git import Git
from sitemapng.dates.sources.search import TextSearch
from sitemapng.storage.fileset import gzipped
from support import BASE, commit, dates, dump, http_server, snapshot, urls, write_files


@pytest.fixture
def backslashes(monkeypatch):
    monkeypatch.setattr("sitemapng.model.paths.sep", ntpath.sep)


def publish(folder, pages):
    config = hosts.read_options({"files": ["*.pdf"], "exclude": ["/hr/"]}, folder)
    hosts.Build(config, folder).publish(
        hosts.Host(name="test", folder=folder, url=BASE, pages=pages)
    )
    return urls(folder / "sitemap.xml")


@pytest.mark.parametrize("spelled", [str, PureWindowsPath])
def test_a_host_may_name_its_files_as_windows_does(tmp_path, backslashes, spelled):
    names = ("a/b/index.html", "a/c.html", "hr/pay.html", "posts/one/att.pdf", "hr/pay.pdf")
    write_files(tmp_path, dict.fromkeys(names, "Text"))

    def pages(folder):
        assert folder.path_to(spelled(r"a\c.html"), ["a/c"]) == "a/c"
        for file in (r"a\b\index.html", r"a\c.html", r"hr\pay.html"):
            entry = folder.page(spelled(file), source=spelled(r"content\a.md"))
            assert entry.source == "content/a.md"
            folder.read(entry)
            yield entry
        files = (r"posts/one\att.pdf", r"hr\pay.pdf")
        yield from folder.files(dict.fromkeys(map(spelled, files)))

    expected = ["a/b/", "a/c.html", "posts/one/att.pdf"]
    assert publish(tmp_path, pages) == [BASE + path for path in expected]


def test_elsewhere_a_backslash_is_part_of_a_name(tmp_path):
    write_files(tmp_path, {r"a\b.html": "Text", r"a\b.pdf": "Text"})
    listed = publish(
        tmp_path, lambda folder: [folder.page(r"a\b.html"), *folder.files({r"a\b.pdf": None})]
    )
    assert listed == [f"{BASE}a%5Cb.html", f"{BASE}a%5Cb.pdf"]


@pytest.mark.parametrize("root", ["C:\\", r"C:\site", r"\\server\share\site"])
def test_a_path_becomes_the_name_that_git_has_and_back(monkeypatch, backslashes, root):
    for module in ("history.repository", "sources.search"):
        monkeypatch.setattr(f"sitemapng.dates.{module}.os", SimpleNamespace(path=ntpath))
    path = ntpath.join(root, r"docs\guide\a.md")
    assert repository.name_in(root, path) == "docs/guide/a.md"
    checkout = SimpleNamespace(files=lambda: ["docs/guide/a.md"])
    search = TextSearch(SimpleNamespace(root=root, checkout=checkout), root, [], str.split)
    monkeypatch.setattr("filecmp.cmp", lambda one, other, shallow: True)
    assert search.original_of("built/guide/a.md") == path


def test_git_may_have_a_name_that_is_not_utf_8(tmp_path, monkeypatch):
    commit(tmp_path, "2024-01-01T10:00:00Z", {"caf\udce9.md": "Text"})
    monkeypatch.setattr(os, "fsdecode", lambda name: os.fsencode(name).decode())
    git = Git(str(tmp_path))
    assert git.files() == [path for each in git.log("HEAD") for path in each.paths]
    assert git.files() == ["caf\udce9.md"]


def test_a_fetched_history_is_removed_though_its_packs_are_read_only(tmp_path, monkeypatch):
    def unlink(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE:
            raise PermissionError
        os.remove(path, dir_fd=dir_fd)

    commit(tmp_path / "history", "2024-01-01T10:00:00Z", {"a.md": "A"})
    subprocess.run(["git", "repack", "-q"], cwd=tmp_path / "history", check=True)
    monkeypatch.setattr(os, "unlink", unlink)
    fetch_folder.remove(tmp_path / "history")
    assert list(tmp_path.iterdir()) == []


def test_only_the_history_of_a_killed_build_is_abandoned(tmp_path):
    killed, running = (Path(fetch_folder.new_name()).name for _ in range(2))
    kept = [f"{running}/HEAD", running + fetch_folder.IN_USE, "sitemapng-history-notes/a.txt"]
    write_files(tmp_path, dict.fromkeys([f"{killed}/HEAD", *kept], ""))
    fetch_folder.remove_abandoned(str(tmp_path))
    assert snapshot(tmp_path).keys() == set(kept)


def test_a_gzip_file_does_not_tell_which_system_wrote_it(monkeypatch):
    on_unix = gzipped(b"text")
    on_windows = on_unix[:9] + b"\x0a" + on_unix[10:]
    monkeypatch.setattr(zlib_ng, "compress", lambda *_: on_windows)
    assert gzipped(b"text") == on_unix
    assert zlib_ng.decompress(on_unix, 31) == b"text"


class Reader:
    """Has a file open, as on Windows, until the publisher has waited for some seconds."""

    def __init__(self, monkeypatch, name, seconds, code=5):
        self.name, self.seconds, self.code, self.waited = name, seconds, code, 0
        monkeypatch.setattr("sitemapng.model.busy_files.sleep", self.sleep)
        monkeypatch.setattr(os, "replace", self.guarded(os.replace))
        monkeypatch.setattr(os, "unlink", self.guarded(os.unlink))

    def sleep(self, seconds):
        self.waited += seconds

    def guarded(self, change):
        def guarded_change(*paths):
            if Path(paths[-1]).name == self.name and self.waited < self.seconds:
                error = PermissionError(13, "Permission denied", str(paths[-1]))
                error.winerror = self.code
                raise error
            change(*paths)

        return guarded_change


@pytest.mark.parametrize(
    ("name", "code"), [("sitemap.xml", 5), ("ledger.jsonl", 5), ("sitemap.old.xml", 32)]
)
def test_a_dump_waits_for_a_reader(tmp_path, monkeypatch, name, code):
    dump(tmp_path, ["/a", {"url": "/b", "section": "old"}], ledger="ledger.jsonl")
    reader = Reader(monkeypatch, name, 2, code)
    dump(tmp_path, ["/a", "/b", "/c"], ledger="ledger.jsonl")
    assert reader.waited == pytest.approx(2)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + path for path in "abc"]
    assert list(snapshot(tmp_path)) == ["ledger.jsonl", "out/sitemap.xml"]


@pytest.mark.parametrize(
    ("code", "seconds", "message"),
    [(5, 5, "could not be replaced within 5 seconds.* Close the program"), (None, 0, "denied")],
    ids=["open", "forbidden on another system"],
)
def test_a_file_that_stays_open_stops_the_dump_and_nothing_is_lost(
    tmp_path, monkeypatch, code, seconds, message
):
    dump(tmp_path, ["/a"], ledger="ledger.jsonl")
    before = snapshot(tmp_path)
    reader = Reader(monkeypatch, "sitemap.xml", 60, code)
    with pytest.raises(SitemapError, match=rf"sitemap\.xml.* {message}"):
        dump(tmp_path, ["/a", "/b"], ledger="ledger.jsonl")
    assert reader.waited == pytest.approx(seconds)
    assert snapshot(tmp_path) == before


LF, CRLF, MIXED = b"one\ntwo\n", b"one\r\ntwo\r\n", b"one\r\ntwo\n"
CHANGED, TODAY = "2024-01-01T00:00:00Z", "2024-05-01T00:00:00Z"
# The first chunk that is read ends in the middle of a line ending.
LONG = b"x" * ((1 << 20) - 1)


@pytest.mark.parametrize("provider", ["filesystem", "crawler"])
@pytest.mark.parametrize(
    ("stored", "contents", "date"),
    [
        (LF, [LF, CRLF, MIXED, LF], CHANGED),
        (CRLF, [CRLF, LF, CRLF], CHANGED),
        (CRLF, [LF, CRLF], CHANGED),
        (MIXED, [MIXED, CRLF], CHANGED),
        (LONG + b"\n", [LONG + b"\r\n"], CHANGED),
        (b"\0" + CRLF, [b"\0" + CRLF], CHANGED),
        (b"\0" + CRLF, [b"\0" + LF], TODAY),
        (CRLF, [CRLF + b"three"], TODAY),
        (LF, [b"onetwo\n"], TODAY),
    ],
    ids=["LF", "CRLF", "CRLF on Linux", "mixed", "long", "binary", "bytes", "edit", "joined"],
)
def test_the_line_endings_of_a_text_file_move_no_date(tmp_path, provider, stored, contents, date):
    """The ledger starts as release 0.3.0 wrote it, with the hash of the file's bytes."""
    digest = blake2b(stored, digest_size=12).hexdigest()
    record = {"page": "a.txt", "added": CHANGED, "hash": digest, "changed": CHANGED}
    lines = [{"format": "sitemapng-ledger", "version": 3}, record, {"end": True}]
    files = {"ledger": "\n".join(map(json.dumps, lines)), "site/index.html": "<a href=a.txt>A</a>"}
    write_files(tmp_path, files)
    with http_server(tmp_path / "site") as server:
        source = {"type": provider} | (
            {"path": "site"} if provider == "filesystem" else {"url": server.url}
        )
        options = {"providers": {"site": source}, "files": ["*.txt"], "ledger": "ledger"}
        for content in contents:
            write_files(tmp_path, {"site/a.txt": content})
            dump(tmp_path, None, datetime(2024, 5, 1, tzinfo=UTC), base_url=server.url, **options)
            assert dates(tmp_path / "out/sitemap.xml")[f"{server.url}a.txt"] == date
