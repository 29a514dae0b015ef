"""Fail, and kill, a publish at each of its writes, syncs, renames and deletes in turn."""

import errno
import gzip
import io
import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from remotes import clone
from sitemapng import SitemapError
from sitemapng.dates.ledger.records import Ledger
from support import BASE, commit, dump, parts, run, sitemapng, snapshot, urls, write_files

NOW = datetime(2024, 5, 1, tzinfo=UTC)
TEXT = {"writers": {"text": {"type": "text"}}}


def rows(**sections):
    return [
        {"url": f"/{number}", "section": section, "content_hash": section}
        for section, numbers in sections.items()
        for number in numbers
    ]


# The entries and options before, and after.
CHANGES = {
    "URLs swap files": (
        rows(a=[1, 2], b=[3, 4], c=[5]),
        {},
        rows(a=[1, 3], b=[2, 4, 6], c=[5]),
        {},
    ),
    "a URL moves to a new file": (rows(a=[1, 2], b=[3]), {}, rows(a=[1], c=[2, 3]), {}),
    "one file changes": (rows(a=[1], b=[2]), {}, rows(a=[1, 3], b=[2]), {}),
    "flat to shards": (rows(a=range(5)), {}, rows(a=range(20)), {}),
    "shards to flat": (rows(a=range(20)), {}, rows(a=range(5)), {}),
    "gzip is turned on": (rows(a=[1], b=[2]), {}, rows(a=[2], b=[1]), {"gzip": True}),
    "text shards merge": (rows(a=range(30)), TEXT, rows(a=range(12)), TEXT),
}


class Saboteur:
    """Calls `strike` in place of the step with the given number."""

    def __init__(self, monkeypatch, step, strike):
        self.steps_left, self.strike = step, strike
        for name in ("fsync", "replace", "unlink", "link"):
            monkeypatch.setattr(os, name, self.guarded(getattr(os, name)))
        saboteur, real_open = self, Path.open

        class File(io.FileIO):
            def write(self, data):
                data = bytes(data)
                super().write(data[: len(data) // 2])
                saboteur.guarded(super().write)(data[len(data) // 2 :])
                return len(data)

        def open_file(path, mode="r", *arguments, **options):
            if mode in ("xb", "wb"):
                return self.guarded(File)(path, mode)
            return real_open(path, mode, *arguments, **options)

        monkeypatch.setattr(Path, "open", open_file)

    def guarded(self, operation):
        def step(*arguments, **options):
            self.steps_left -= 1
            if self.steps_left == -1:
                self.strike()
            return operation(*arguments, **options)

        return step


def fail():
    raise OSError(errno.EIO, "Input/output error")


def interrupt():
    raise KeyboardInterrupt


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def publish(folder, entries, options):
    dump(folder, entries, NOW, ledger="state/ledger.jsonl", robots=True, **options)


def publish_with_fault(folder, entries, options, step, strike):
    """In a child process. Returns whether the publish had that many steps."""
    if (child := os.fork()) == 0:
        status = 2
        try:
            saboteur = Saboteur(pytest.MonkeyPatch(), step, strike)
            publish(folder, entries, options)
            status = int(saboteur.steps_left < 0)
        except (SitemapError, KeyboardInterrupt):
            status = 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 1, -signal.SIGKILL), "an unexplained exception got out"
    return status != 0


def reachable(out):
    """Every URL that a crawler finds from robots.txt. Each file on the way must be whole."""
    (line,) = (line for line in (out / "robots.txt").read_text().splitlines() if "Sitemap" in line)
    entry_point = out / line.rpartition("/")[2]
    if entry_point.name != "sitemap-text.xml":
        return set(urls(entry_point))
    return {url for name in parts(entry_point) for url in (out / name).read_text().splitlines()}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("strike", [fail, interrupt, kill])
@pytest.mark.parametrize("change", CHANGES)
def test_no_url_is_lost_at_any_step(tmp_path, change, strike):
    old, old_options, new, new_options = CHANGES[change]
    old_options, new_options = (own | {"max_urls": 9} for own in (old_options, new_options))
    publish(tmp_path / "old", old, old_options)
    clean = shutil.copytree(tmp_path / "old", tmp_path / "clean")
    publish(clean, new, new_options)
    kept = reachable(tmp_path / "old/out") & reachable(clean / "out")
    assert kept
    for step in itertools.count():
        folder = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        if not publish_with_fault(folder, new, new_options, step, strike):
            break
        assert reachable(folder / "out") >= kept
        with (folder / "state/ledger.jsonl").open("rb") as stream:
            Ledger().load(stream, "ledger")
        if strike is not kill:
            assert not list(folder.rglob("*.tmp"))
        publish(folder, new, new_options)
        assert snapshot(folder) == snapshot(clean)
    assert step > 10


def test_a_kill_after_a_kill_loses_nothing_either(tmp_path):
    old, _, new, _ = CHANGES["URLs swap files"]
    publish(tmp_path / "old", old, {})
    for first in itertools.count():
        folder = shutil.copytree(tmp_path / "old", tmp_path / str(first))
        if not publish_with_fault(folder, new, {}, first, kill):
            break
        if b"sitemapng-" not in (folder / "out/sitemap.xml").read_bytes():
            continue
        for second in itertools.count():
            again = shutil.copytree(folder, tmp_path / f"{first}-{second}")
            killed = publish_with_fault(again, old, {}, second, kill)
            assert reachable(again / "out") >= {f"{BASE}{number}" for number in range(1, 6)}
            if not killed:
                assert snapshot(again / "out") == snapshot(tmp_path / "old/out")
                break
    assert list(tmp_path.glob("*-0")), "no kill came while the stand-ins were in use"


def dump_command(source):
    return ["dump", "out", "--base-url", BASE, "--from", source]


def lists(folder, **counts):
    texts = {
        f"{name}.txt": "".join(f"/{name}/{n}\n" for n in range(count))
        for name, count in counts.items()
    }
    return write_files(folder, texts)


def in_mount(folder, script):
    """Run a shell script with a small file system of its own at out/."""
    (folder / "out").mkdir()
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64k tmpfs out"
    if not shutil.which("unshare") or run(*unshare, mount, cwd=folder, expect=None).returncode:
        pytest.skip("this user cannot mount a file system in a namespace")
    return run(*unshare, f"{mount} && {script}", cwd=folder, expect=1)


@pytest.mark.privileged
@pytest.mark.parametrize(
    ("harm", "message"),
    [("true", "No space left on device"), ("mount -o remount,ro out", "Read-only file system")],
)
def test_a_really_full_or_read_only_disk(tmp_path, harm, message):
    small, large = (" ".join(["sitemapng", *dump_command(name)]) for name in ("a.txt", "b.txt"))
    script = f"{small} && cp -a out before && {harm} && {large}; s=$?; cp -a out after; exit $s"
    assert message in in_mount(lists(tmp_path, a=10, b=5000), script).stderr
    assert snapshot(tmp_path / "after") == snapshot(tmp_path / "before") != {}


@pytest.mark.privileged
@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("sitemapng dump out", ""),
        ("sitemapng dump public", 'ledger = "out/ledger.jsonl"'),
        ("sitemapng dump public", 'writers.b = { type = "text", output = "out" }'),
        ("sitemapng run", 'state_dir = "out"'),
        ("TMPDIR=out sitemapng dump public", ""),
        ("TMPDIR=out sitemapng run", ""),
        ("sitemapng run && TMPDIR=out sitemapng export public", ""),
        ("sitemapng dump public && TMPDIR=out sitemapng check public/sitemap.xml", ""),
        (
            "sitemapng dump a --from a.txt && sitemapng dump b && sitemapng diff a b --save out/d",
            "",
        ),
    ],
)
def test_a_full_disk_is_named(tmp_path, command, options):
    config = f"""
        base_url = "{BASE}"
        providers.rows = {{ type = "list", path = "rows.csv" }}
        writers.a.type = "xml"
        {options}
    """
    rows = "".join(f"/{'long-' * 120}{number},{number}\n" for number in range(30_000))
    files = {"sitemapng.toml": config, "rows.csv": f"url,content_hash\n{rows}", "a.txt": "/a"}
    error = in_mount(write_files(tmp_path, files), command).stderr.splitlines()[-1]
    assert re.search(r"[ /]out\b.*(No space left on device|disk is full)", error), error
    assert ("TMPDIR" in error) == ("TMPDIR" in command)


@pytest.mark.privileged
def test_a_temporary_folder_that_cannot_hold_the_history_is_named(tmp_path):
    names = {f"files/{os.urandom(40).hex()}": "" for _ in range(2000)}
    page = {"sitemapng.toml": f'base_url = "{BASE}"\nrequire_dates = true', "pages/a.html": "A"}
    commit(tmp_path / "origin", "2024-01-01T10:00:00Z", names | page)
    commit(tmp_path / "origin", "2024-02-01T10:00:00Z")
    checkout = clone(tmp_path / "origin", tmp_path / "clone")
    log = in_mount(checkout, "CI=1 TMPDIR=out sitemapng dump public --from pages").stderr
    assert f"the temporary folder {checkout / 'out'} is full" in log


def test_a_disk_that_is_found_full_only_by_a_sync_is_named(tmp_path, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(SitemapError, match="/out: Disk quota exceeded"):
        dump(tmp_path, ["/a"])


@pytest.mark.parametrize("name", ["ENOLCK", "ENOTSUP", "ENOSYS", "EINVAL", "EBADF"])
def test_a_file_system_without_locks_is_published_to(tmp_path, monkeypatch, name):
    def flock(descriptor, operation):
        raise OSError(getattr(errno, name), name)

    monkeypatch.setattr("fcntl.flock", flock)
    assert dump(tmp_path, ["/a"], ledger="state/ledger.jsonl") == []
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_write_leaves_the_old_files_and_nothing_else(tmp_path, number):
    sitemapng(*dump_command("a.txt"), cwd=lists(tmp_path, a=10, b=10))
    before = snapshot(tmp_path / "out")
    script = f"""if True:
        import os, signal, sitemapng.cli
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.fsync = lambda _: os.kill(os.getpid(), {int(number)})
        sitemapng.cli.main()
    """
    result = run(sys.executable, "-c", script, *dump_command("b.txt"), cwd=tmp_path, expect=1)
    assert "Aborted" in result.stderr
    assert snapshot(tmp_path / "out") == before


def test_dumps_at_once_never_interleave(tmp_path):
    names = ["a", "b", "c", "d"]
    lists(tmp_path, **dict.fromkeys(names, 60_000))
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "sitemapng", *dump_command(f"{name}.txt"), "--gzip"],
            cwd=tmp_path,
        )
        for name in names
    ]
    assert [process.wait() for process in processes] == [0] * 4
    files = snapshot(tmp_path / "out")
    assert files.keys() == {"sitemap.xml", *parts(tmp_path / "out/sitemap.xml")}
    content = b"".join(
        gzip.decompress(data) for name, data in files.items() if name.endswith(".gz")
    )
    assert sorted(content.count(f"org/{name}/".encode()) for name in names) == [0, 0, 0, 60_000]
