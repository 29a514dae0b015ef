"""`sitemapng.hosts`, as the author of a plugin for a third generator meets it."""

import re
import sys
from pathlib import Path

import pytest

from sitemapng import hosts
from support import BASE, ROOT, commit, dates, run, write_files

PAGE = (ROOT / "docs/hosts.md").read_text()


def documented(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (.*?) \|", section, re.M))))


def test_the_page_names_all_that_is_public(tmp_path):
    assert documented("The module") == set(hosts.__all__)
    assert documented("Host") == set(hosts.Host.__struct_fields__)
    build = hosts.Build(hosts.read_options({}, tmp_path), tmp_path)
    assert documented("Build") == {name for name in dir(build) if not name.startswith("_")}
    shown = hosts.ShownDates(None)
    assert documented("ShownDates") == {name for name in dir(shown) if not name.startswith("_")}
    members = set()

    def pages(folder):
        members.update(name for name in dir(folder) if not name.startswith("_"))
        return []

    host = hosts.Host(name="test", folder=tmp_path, url=BASE, pages=pages)
    build.publish(host)
    assert documented("BuiltFolder") == members


def test_the_host_plugins_use_only_the_public_names():
    for path in ROOT.glob("*_sitemapng/*.py"):
        code = path.read_text()
        imported = " ".join(re.findall(r"from sitemapng\.hosts import (\([^)]*|.*)", code))
        used = re.findall(r"\bhosts\.(\w+)", code) + re.findall(r"\w+", imported)
        assert set(used) <= set(hosts.__all__), path


def test_the_example_is_a_whole_plugin(tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    settings = f'url = "{BASE}"\noutput = "out"\n[sitemapng]\n'
    files = {
        "tiny.py": example,
        "tiny.toml": settings + 'exclude = ["/hr.html"]\nfiles = ["*.pdf"]\nledger = "ledger"',
        "content/index.txt": "---\nHome",
        "content/rye loaf.txt": "date = 2023-05-06\n---\nRye",
        "content/secret.txt": "private = true\n---\nText",
        "content/soon.txt": "draft = true\n---\nText",
        "content/hr.txt": "---\nText",
        "content/404.txt": "---\nText",
    }
    commit(tmp_path, "2024-02-03T10:00:00Z", files)
    write_files(tmp_path, {"out/menu.pdf": "%PDF"})
    log = run(sys.executable, "tiny.py", cwd=tmp_path).stdout
    assert "3 URLs listed, 1 without a date, 4 left out" in log
    assert dates(tmp_path / "out/sitemap.xml") == {
        BASE: "2024-02-03T10:00:00Z",
        f"{BASE}rye%20loaf.html": "2023-05-06",
        f"{BASE}menu.pdf": None,
    }
    assert "<footer>2024-02-03T10:00:00Z<" in (tmp_path / "out/index.html").read_text()
    write_files(tmp_path, {"tiny.toml": settings + "exclud = []"})
    assert "Did you mean 'exclude'?" in run(sys.executable, "tiny.py", cwd=tmp_path, expect=1).log


@pytest.mark.parametrize("options", [{}, {"ledger": "ledger.jsonl"}], ids=["git", "ledger"])
def test_a_build_takes_paths_and_knows_its_dates_after_publishing(tmp_path, options):
    commit(tmp_path, "2024-01-01T10:00:00Z", {"a.txt": "A", "part.txt": "One", "b.pdf": "%PDF"})
    commit(tmp_path, "2024-02-01T10:00:00Z", {"part.txt": "Two"})
    write_files(tmp_path / "out", {"a.html": "<p>A Two", "b.pdf": "%PDF"})
    build = hosts.Build(hosts.read_options({"files": "*.pdf"} | options, tmp_path), tmp_path)
    build.expect([tmp_path / "a.txt"])
    build.start_page()
    (tmp_path / "part.txt").read_text()
    build.finish_page("a", tmp_path / "a.txt")
    build.finish_pages()

    def pages(folder):
        includes = map(Path, build.includes["a"])
        yield folder.page("a.html", source_path=tmp_path / "a.txt", includes=includes)
        yield from folder.files({"b.pdf": tmp_path / "b.pdf"})

    out = str(tmp_path / "out")
    host = hosts.Host(name="test", folder=out, url=BASE, pages=pages)
    build.publish(host)
    assert build.lastmods(host) == {"a.html": "2024-02-01T10:00:00Z"}
    assert dates(tmp_path / "out/sitemap.xml") == {
        f"{BASE}a.html": "2024-02-01T10:00:00Z",
        f"{BASE}b.pdf": "2024-01-01T10:00:00Z",
    }


@pytest.mark.parametrize("in_git", [False, True])
def test_files_are_watched_only_where_they_can_date_a_page(tmp_path, in_git):
    if in_git:
        commit(tmp_path, "2024-01-01T10:00:00Z")
    script = (
        "from sitemapng import hosts; plain = open\n"
        "hosts.Build(hosts.read_options({}, '.'), '.').start_page(); print(int(open != plain))"
    )
    assert int(run(sys.executable, "-c", script, cwd=tmp_path).stdout) == in_git
