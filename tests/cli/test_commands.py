import json
import sqlite3
import sys
import tomllib
from contextlib import closing

import jsonschema
import pytest

from sitemapng import load_config
from sitemapng.web.admin.entry_table import overview
from support import (
    BASE,
    NS,
    dates,
    parts,
    run,
    sitemapng,
    snapshot,
    url_elements,
    urls,
    write_files,
)

CONFIG = f"""
    base_url = "{BASE}"
    output = "public"

    [providers.news]
    type = "list"
    path = "news.csv"
    section = "news"

    [providers.more]
    type = "python"
    callable = "shop:urls"
"""
SHOP = """
    from sitemapng import Entry

    def urls():
        yield Entry(url="/shop/1", id=1, lang="en", group="shop", content_hash="1")
        yield {"url": "/shop/de/1", "id": 1, "lang": "de", "section": "shop"}
        yield "/about"
        yield {"url": "/off", "enabled": False}
"""


@pytest.fixture
def project(tmp_path):
    files = {"sitemapng.toml": CONFIG, "shop.py": SHOP, "news.csv": "url,lastmod\n/n,2024-01-01\n"}
    return write_files(tmp_path, files)


def extend_config(project, before="", after=""):
    path = project / "sitemapng.toml"
    path.write_text(f"{before}\n{path.read_text()}\n{after}\n")


def test_dump_publishes_into_the_output_and_keeps_stdout_for_data(project):
    result = sitemapng("dump", "--config", project / "sitemapng.toml", cwd=project.parent)
    assert result.stdout == ""
    assert "4 URLs listed, 3 without a date, 1 left out (excluded by you: 1)" in result.stderr
    names = ["sitemap.news.xml", "sitemap.pages.xml", "sitemap.shop-0.xml"]
    assert parts(project / "public/sitemap.xml") == names


def test_the_command_line_overrides_the_config(project):
    other, cdn = "https://other.example/", "https://cdn.example/"
    sitemapng(
        "dump", "there", "--gzip", "--base-url", other, "--sitemap-base-url", cdn, cwd=project
    )
    assert urls(project / "there/sitemap.xml")[0] == other + "about"
    assert f"{cdn}sitemap.news.xml.gz" in (project / "there/sitemap.xml").read_text()
    assert not (project / "public").exists()


def test_from_needs_no_config(tmp_path):
    write_files(tmp_path, {"html/index.html": "Home", "more.txt": "/more"})
    sources = ["--from", "html", "--from", "more.txt", "--from", "-"]
    sitemapng("dump", "out", "--base-url", BASE, *sources, cwd=tmp_path, input="/piped\n")
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, BASE + "more", BASE + "piped"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["dump", "out", "--from", "a.txt"], 1, "or pass --base-url"),
        (["dump", "--base-url", BASE, "--from", "a.txt"], 1, "there is no folder to write to"),
        (["dump", "out", "--base-url", BASE], 1, "pass --from SOURCE"),
        (["dump", "out", "--base-url", BASE, "--from", "b.txt"], 1, "b.txt: there is no such file"),
        (["dump", "a.txt/out", "--base-url", BASE, "--from", "a.txt"], 1, "but that is a file"),
        (["dump", "--config", "absent.toml"], 1, "absent.toml: No such file"),
        (["export", "out"], 1, "Run `sitemapng run` first"),
        (["dump", "--base-url", "example.org"], 2, "Give a full URL, such as https://example.org/"),
        (["dupm"], 2, "No such command"),
    ],
)
def test_refusals_say_what_to_do(tmp_path, arguments, status, message):
    write_files(tmp_path, {"a.txt": "/a"})
    assert message in sitemapng(*arguments, cwd=tmp_path, expect=status).stderr
    assert list(snapshot(tmp_path)) == ["a.txt"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"shop.py": "def urls():\n yield '/a'\n 1 / 0"},
            "provider 'more' failed: ZeroDivisionError",
        ),
        ({"shop.py": "def urls(:"}, "provider 'more' failed: SyntaxError"),
        ({"shop.py": "import sys\ndef urls(): sys.exit(0)"}, "provider 'more' failed: SystemExit"),
        ({"shop.py": "def urls(): pass"}, "shop:urls returned NoneType"),
        ({"shop.py": "def urls(): yield 7"}, "row 1 is of type int"),
        ({"shop.py": "x = 1"}, "shop.py has no 'urls'"),
        ({"shop.py": "def urls(): return []", "news.csv": "url\n"}, "there is no URL to list"),
    ],
)
def test_a_failure_leaves_the_previous_dump_unchanged_to_the_byte(project, files, message):
    sitemapng("dump", cwd=project)
    before = snapshot(project / "public")
    assert message in sitemapng("dump", cwd=write_files(project, files), expect=1).stderr
    assert snapshot(project / "public") == before


@pytest.mark.parametrize("arguments", [[""], ["--from", ""]])
def test_an_empty_argument_is_not_the_current_folder(project, arguments):
    assert "it is empty" in sitemapng("dump", *arguments, cwd=project, expect=2).stderr


def test_a_python_provider_must_name_a_function(project):
    write_files(project, {"shop.py": "urls = ['/a']"})
    assert "shop:urls is a list, not a function" in sitemapng("dump", cwd=project, expect=1).stderr


def test_run_and_export_give_the_bytes_of_dump(project):
    writers = "".join(
        f'[writers.{kind}]\ntype = "{kind}"\n' for kind in ("xml", "text", "html", "jsonl")
    )
    extend_config(project, 'ledger = "ledger.jsonl"\ngzip = true', writers)
    sitemapng("run", cwd=project)
    assert not (project / "public").exists()
    assert not (project / "ledger.jsonl").exists()
    with closing(sqlite3.connect(project / ".sitemapng/entries.sqlite")) as store:
        assert store.execute("select count(*) from entries").fetchone() == (5,)
    sitemapng("export", cwd=project)
    ledger = (project / "ledger.jsonl").read_bytes()
    sitemapng("dump", "dumped", cwd=project)
    assert snapshot(project / "dumped") == snapshot(project / "public")
    assert (project / "ledger.jsonl").read_bytes() == ledger


def test_an_export_does_not_save_its_ledger_over_a_later_one(project):
    extend_config(project, 'ledger = "ledger.jsonl"')
    sitemapng("run", cwd=project)
    sitemapng("dump", cwd=write_files(project, {"news.csv": "url\n/newer\n"}))
    assert "Run `sitemapng run` again first" in sitemapng("export", cwd=project, expect=1).stderr
    assert "newer" in (project / "ledger.jsonl").read_text()


def test_jsonl_has_every_field_and_reads_back_to_the_same_sitemap(project):
    extend_config(project, after='[writers.xml]\ntype = "xml"\n[writers.data]\ntype = "jsonl"')
    sitemapng("dump", cwd=project)
    rows = [
        json.loads(line) for line in (project / "public/sitemap.jsonl").read_text().splitlines()
    ]
    assert {len(row) for row in rows} == {19}
    sitemapng("dump", "again", "--from", "public/sitemap.jsonl", cwd=project)
    assert snapshot(project / "again") == snapshot(project / "public")


def test_rules_and_rewrite(project):
    transforms = """
        [transforms.move]
        type = "rewrite"
        pattern = '/shop/(.*)'
        replacement = '/store/\\1 x'

        [transforms.tune]
        type = "rules"
        rules = [
          { url = "/about", priority = 1 },
          { match = "*", priority = 0.1, enabled = true },
          { match = ["/store/de/"], enabled = false },
          { match = "/n", section = "latest", changefreq = "hourly" },
        ]
    """
    extend_config(project, after=transforms)
    sitemapng("dump", cwd=project)
    index = project / "public/sitemap.xml"
    found = {url: e.findtext("s:priority", None, NS) for url, e in url_elements(index).items()}
    expected = {"about": "1.0", "off": "0.1", "n": "0.1", "store/1%20x": "0.1"}
    assert found == {BASE + path: priority for path, priority in expected.items()}
    assert "hourly" in (project / "public/sitemap.latest.xml").read_text()


def test_one_config_serves_several_sites(project):
    writers = """
        [writers.main]
        type = "xml"
        sections = ["pages", "shop"]

        [writers.news]
        type = "xml"
        sections = ["news"]
        base_url = "https://news.example/"
        output = "public-news"
    """
    extend_config(project, "robots = true", writers)
    sitemapng("dump", cwd=project)
    assert len(urls(project / "public/sitemap.xml")) == 3
    assert dates(project / "public-news/sitemap.xml") == {"https://news.example/n": "2024-01-01"}
    assert "https://news.example/sitemap.xml" in (project / "public-news/robots.txt").read_text()
    assert "news.example" not in (project / "public/robots.txt").read_text()


def test_a_writer_with_a_mistyped_section_is_an_error(project):
    extend_config(project, after='[writers.main]\ntype = "xml"\nsections = ["nesw"]')
    assert (
        "The sections that have URLs are: news, pages, shop"
        in sitemapng("dump", cwd=project, expect=1).stderr
    )


def test_plugins_lists_types_options_and_instances(project):
    listing = sitemapng("plugins", cwd=project).stdout
    types = (
        "crawler filesystem joomla list python routes sitemap sql rewrite rules html jsonl text xml"
    )
    assert [
        line.split()[0] for line in listing.splitlines() if "(sitemapng " in line
    ] == types.split()
    assert "cannot be loaded" not in listing
    assert "The file, or - for standard input. Required." in listing
    assert "providers.news: list" in listing


def test_the_schema_accepts_a_good_config_and_refuses_a_bad_one(project):
    validator = jsonschema.Draft202012Validator(json.loads(sitemapng("schema", cwd=project).stdout))
    validator.check_schema(validator.schema)
    config = tomllib.loads((project / "sitemapng.toml").read_text())
    assert validator.is_valid(config)
    assert not validator.is_valid(config | {"gzipp": True})
    assert not validator.is_valid(config | {"providers": {"a": {"type": "list"}}})


@pytest.mark.parametrize("terminal", [True, False])
def test_long_work_shows_bars_on_a_terminal_and_lines_elsewhere(project, terminal):
    script = """if True:
        from sitemapng.cli import main, reporting
        reporting._QUIET_SECONDS = reporting._SECONDS_BETWEEN_LINES = 0
        main()
    """
    command = [sys.executable, "-c", script, "dump"]
    if terminal:
        command = [sys.executable, "-c", f"import pty; pty.spawn({command!r})"]
    log = run(*command, cwd=project, env={"CI": "", "TERM": "xterm"}, input="").log
    assert ("\x1b[?25l" in log, "Collecting: 5\n" in log) == (terminal, not terminal)
    assert "4 URLs listed" in log


@pytest.mark.parametrize("start", ["key=hunter", "x" * 200 + "/"])
def test_sources_whose_names_look_alike_are_all_read(tmp_path, start):
    write_files(tmp_path, {f"{start}{name}/u.txt": f"/{name}" for name in "abc"})
    write_files(tmp_path, {"sitemapng.toml": f'base_url = "{BASE}"\nreport = "report.html"'})
    sources = [f"--from={start}{name}/u.txt" for name in "abc"]
    sitemapng("dump", "dumped", *sources, cwd=tmp_path)
    sitemapng("run", *sources, cwd=tmp_path)
    sitemapng("export", "exported", cwd=tmp_path)
    for folder in ("dumped", "exported"):
        assert urls(tmp_path / folder / "sitemap.xml") == [BASE + name for name in "abc"]
    names = overview(load_config(tmp_path / "sitemapng.toml"))["providers"]
    assert len(names) == 3
    assert "hunter" not in str(names)
