"""The ledger beside git: real edits, the upgrade from format 1, and the published ledger."""

import json
import shutil
from datetime import date
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from remotes import IN_CI, clone
from sites import MATERIAL, article, front_matter, mkdocs, mkdocs_site, pelican, pelican_site
from support import BASE, QuietHandler, commit, dates, git, http_server, run, write_files

LEDGER = {"ledger": "ledger.jsonl"}
PUBLISHED = {"publish_ledger": True}
JANUARY, FEBRUARY, MARCH, APRIL, MAY = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 6))
IGNORE = {".gitignore": "site/\noutput/\n__pycache__/\nledger.jsonl\n"}
EXTENSIONS = {"markdown_extensions": ["pymdownx.snippets"]}
# Each page's text, and an edit that leaves its words as they are.
EDITS = {
    "link": ("[Tea](https://example.net/green)", "[Tea](https://example.net/black)"),
    "image": ("![Pot](https://example.net/a.png)", "![Pot](https://example.net/b.png)"),
    "code": ("```\nif hot:\n    pour()\n```", "```\nif hot:\npour()\n```"),
}


def mkdocs_dates(folder, base=BASE, **options):
    mkdocs(folder, **options)
    found = dates(folder / "site/sitemap.xml")
    return {url.removeprefix(base).rstrip("/"): day for url, day in found.items()}


def pelican_dates(folder):
    pelican(folder)
    found = dates(folder / "output/sitemap.xml")
    return {url.removeprefix(BASE).removesuffix(".html"): day for url, day in found.items()}


def test_mkdocs_edits_that_keep_the_words_move_the_date(tmp_path):
    def pages(at):
        return {f"docs/{name}.md": texts[at] for name, texts in EDITS.items()} | {
            "docs/title.md": front_matter(title=["Tea", "Green tea"][at]),
            "docs/description.md": front_matter(description=["Tea", "Green tea"][at]),
            "docs/wrapped.md": ["Some words.", "Some\nwords."][at],
        }

    commit(mkdocs_site(tmp_path, {"index.md": "Home"}, LEDGER), JANUARY, IGNORE | pages(0))
    mkdocs(tmp_path)
    commit(tmp_path, FEBRUARY, pages(1))
    moved = dict.fromkeys([*EDITS, "title", "description"], FEBRUARY)
    assert mkdocs_dates(tmp_path) == moved | {"": JANUARY, "wrapped": JANUARY}


def test_pelican_edits_that_keep_the_words_move_the_date_and_a_new_address_does_not(tmp_path):
    def posts(at):
        made = {name: article(name, "2023-01-01", texts[at]) for name, texts in EDITS.items()}
        made["summary"] = article("summary", "2023-01-01", Summary=["Tea", "Green tea"][at])
        made["same"] = article("same", "2023-01-01", "[Link]({filename}link.md)" + "\n" * at)
        return {f"{name}.md": text for name, text in made.items()}

    commit(
        pelican_site(tmp_path, posts(0), SITEMAPNG=LEDGER, SITEURL=BASE + "old"), JANUARY, IGNORE
    )
    pelican(tmp_path)
    commit(pelican_site(tmp_path, posts(1), SITEMAPNG=LEDGER), FEBRUARY)
    moved = dict.fromkeys([*EDITS, "summary", ""], FEBRUARY)
    assert pelican_dates(tmp_path) == moved | {"same": "2023-01-01"}


def site_of_the_first_release(folder):
    """sitemapng 0.1.0 wrote mkdocs-ledger-format-1.jsonl for exactly this history."""
    pages = {
        f"{name}.md": f"# {name}\n\nText." for name in ("index", "words", "wrapped", "changed")
    }
    pages |= {"link.md": EDITS["link"][0], "snippet.md": '--8<-- "part.txt"'}
    pages |= {
        "older.md": '--8<-- "old.txt"',
        "stated.md": front_matter('--8<-- "part.txt"', sitemap={"lastmod": "2020-01-01"}),
    }
    mkdocs_site(folder, pages, LEDGER, **EXTENSIONS)
    commit(folder, JANUARY, IGNORE | {"part.txt": "One", "old.txt": "Old"})
    commit(folder, FEBRUARY, {"part.txt": "Two", "docs/older.md": 'New\n\n--8<-- "old.txt"'})
    yield
    commit(folder, MARCH, {"docs/changed.md": "Changed.", "docs/wrapped.md": "# wrapped\nText.\n"})
    yield


def upgraded_site(folder):
    list(site_of_the_first_release(folder))
    shutil.copy(Path(__file__).with_name("mkdocs-ledger-format-1.jsonl"), folder / "ledger.jsonl")
    commit(folder, APRIL, {"docs/words.md": "Other words.", "docs/link.md": EDITS["link"][1]})
    return folder


AFTER_THE_UPGRADE = {
    "": JANUARY,
    "wrapped": JANUARY,
    "changed": MARCH,
    "older": FEBRUARY,
    "stated": "2020-01-01",
    "snippet": FEBRUARY,
    "words": APRIL,
    "link": APRIL,
}


def test_the_first_build_after_the_upgrade_moves_only_what_it_must(tmp_path):
    def added():
        lines = (tmp_path / "ledger.jsonl").read_text().splitlines()
        return {row["page"]: row["added"] for row in map(json.loads, lines[1:-1])}

    upgraded_site(tmp_path)
    before = added()
    assert mkdocs_dates(tmp_path) == AFTER_THE_UPGRADE
    migrated = (tmp_path / "ledger.jsonl").read_text()
    assert migrated.startswith('{"format":"sitemapng-ledger","version":4}\n')
    assert added() == before
    assert mkdocs_dates(tmp_path) == AFTER_THE_UPGRADE
    assert (tmp_path / "ledger.jsonl").read_text() == migrated


def test_a_page_that_is_away_during_the_upgrade_comes_back_with_its_date(tmp_path):
    page = upgraded_site(tmp_path) / "docs/wrapped.md"
    text = page.read_text()
    page.unlink()
    assert "wrapped" not in mkdocs_dates(tmp_path)
    page.write_text(text)
    assert mkdocs_dates(tmp_path) == AFTER_THE_UPGRADE


def test_an_upgrade_without_history_is_finished_by_a_build_that_has_it(tmp_path):
    checkout = clone(upgraded_site(tmp_path / "origin"), tmp_path / "clone")
    shutil.copy(tmp_path / "origin/ledger.jsonl", checkout)
    assert mkdocs_dates(checkout) == AFTER_THE_UPGRADE | {"snippet": JANUARY}
    assert mkdocs_dates(checkout, env=IN_CI) == AFTER_THE_UPGRADE


def test_a_new_ledger_gives_the_dates_of_git_and_follows_it(tmp_path):
    def post(text):
        return {"docs/blog/posts/a.md": front_matter(text, date=date(2023, 1, 1), tags=["tea"])}

    pages = {
        "index.md": "```\nold\n```",
        "snippet.md": '--8<-- "part.txt"',
        "named.md": front_matter(sitemap={"sources": ["cli.py"]}),
        "tags.md": "<!-- material/tags -->",
        "blog/index.md": "# Blog",
    }

    def both():
        """With the ledger, which must agree with git alone."""
        found = []
        for options in (None, LEDGER | {"report": "report.html"}):
            mkdocs_site(tmp_path, {}, options, ["blog", "tags"], theme=MATERIAL, **EXTENSIONS)
            found.append(mkdocs_dates(tmp_path))
        assert found[0] == found[1]
        return found[1]

    write_files(tmp_path / "docs", pages)
    commit(tmp_path, JANUARY, IGNORE | post("# A") | {"part.txt": "One", "cli.py": "1"})
    commit(tmp_path, FEBRUARY, post("# A\n\nMore.") | {"part.txt": "Two", "cli.py": "2"})
    first = both()
    assert first == dict.fromkeys(first, FEBRUARY) | {"": JANUARY}

    commit(tmp_path, MARCH, {"part.txt": "Three", "docs/index.md": "```\n  old\n```"})
    commit(tmp_path, APRIL, {"part.txt": "Four"} | post("# A\n\nMore still."))
    commit(tmp_path, MAY, {".git-blame-ignore-revs": git(tmp_path, "rev-parse", "HEAD~")})
    assert both() == dict.fromkeys(first, APRIL) | {"": JANUARY, "named": FEBRUARY}
    sha = git(tmp_path, "rev-parse", "HEAD~")[:8]
    assert f"commit {sha} changed part.txt" in (tmp_path / "report.html").read_text()


def test_a_commit_beats_the_clock_though_the_job_has_edited_another_file(tmp_path):
    hook = "WORD = '{}'\ndef on_page_markdown(markdown, **_): return markdown.replace('X', WORD)"
    pages = {"index.md": "Home", "snippet.md": '--8<-- "part.txt"', "hooked.md": "X"}
    mkdocs_site(tmp_path, pages, LEDGER, hooks=["hook.py"], **EXTENSIONS)
    commit(tmp_path, JANUARY, IGNORE | {"part.txt": "One", "hook.py": hook.format(1), "lock": "1"})
    mkdocs(tmp_path)
    commit(tmp_path, FEBRUARY, {"part.txt": "Two"})
    commit(tmp_path, MARCH, {"hook.py": hook.format(22)})
    write_files(tmp_path, {"lock": "2"})
    assert mkdocs_dates(tmp_path) == {"": JANUARY, "snippet": FEBRUARY, "hooked": MARCH}


def test_only_a_pin_takes_a_date_back_and_holds_it(tmp_path):
    def edited(day, text, **metadata):
        commit(
            tmp_path, day, IGNORE | {"content/a.md": article("a", "2023-01-01", text, **metadata)}
        )
        return pelican_dates(tmp_path)["a"]

    pelican_site(tmp_path, {}, SITEMAPNG=LEDGER)
    assert edited(JANUARY, "One", Modified="2023-02-01") == "2023-02-01"
    assert edited(FEBRUARY, "Two", Modified="2023-02-01") == FEBRUARY
    assert edited(MARCH, "Two", Modified="2023-03-01") == FEBRUARY
    pin = {"Sitemap": '{"lastmod": "2023-04-01"}'}
    assert edited(APRIL, "Two", **pin) == "2023-04-01"
    assert edited(MAY, "Three", **pin) == "2023-04-01"


def blog_of_release_0_3(folder):
    """pelican-ledger-format-3.jsonl is what release 0.3.0 wrote for it."""

    def posts(text):
        made = {str(n): article(n, "2023-01-01", text, Summary="Tea") for n in range(11)}
        made["stated"] = article("stated", "2023-01-01", text, Modified="2023-02-01")
        return {f"content/{name}.md": text for name, text in made.items()}

    commit(pelican_site(folder, {}, SITEMAPNG=LEDGER), JANUARY, IGNORE | posts("Set up"))
    commit(folder, FEBRUARY, posts("Now set up"))


def test_format_3_keeps_its_dates_and_a_space_then_moves_one(tmp_path):
    blog_of_release_0_3(tmp_path)
    shutil.copy(
        Path(__file__).with_name("pelican-ledger-format-3.jsonl"), tmp_path / "ledger.jsonl"
    )
    stored = dict.fromkeys(map(str, range(11)), "2023-01-01")
    stored |= {"stated": "2023-02-01", "": "2023-02-01"}
    assert pelican_dates(tmp_path) == stored
    assert '"version":4' in (tmp_path / "ledger.jsonl").read_text()
    commit(tmp_path, MARCH, {"content/0.md": article(0, "2023-01-01", "Now setup", Summary="Tea")})
    assert pelican_dates(tmp_path) == stored | {"0": MARCH, "": MARCH}


@pytest.mark.parametrize("has_older_ledger", [False, True])
def test_a_guess_for_want_of_old_files_is_told_and_later_corrected(tmp_path, has_older_ledger):
    origin = mkdocs_site(tmp_path / "origin", {"index.md": "One"}, LEDGER)
    commit(origin, JANUARY, IGNORE)
    mkdocs(origin)
    commit(origin, FEBRUARY, {"docs/index.md": "Some words"})
    commit(origin, MARCH, {"docs/index.md": "Some\nwords"})
    checkout = clone(origin, tmp_path / "clone", "--filter=blob:none")
    if has_older_ledger:
        shutil.copy(origin / "ledger.jsonl", checkout)
    for _ in range(2):
        assert "even if no reader could see it" in mkdocs(checkout).log
        assert dates(checkout / "site/sitemap.xml") == {BASE: MARCH}
    mkdocs_site(checkout, {}, LEDGER | {"require_dates": True})
    assert "require_dates is set, and the last commit dates" in mkdocs(checkout, expect=1).log
    assert mkdocs_dates(checkout, env=IN_CI) == {"": FEBRUARY}
    assert "even if no reader" not in mkdocs(checkout).log


class Deployments:
    """A site that is built from a new clone of depth 1 each time, and served on loopback."""

    def __init__(self, folder, server):
        self.origin, self.public, self._url = folder / "origin", folder / "public", server.url
        pages = {"index.md": "Home", "a.md": "A", "b.md": "B"}
        commit(mkdocs_site(self.origin, pages, PUBLISHED, site_url=server.url), JANUARY)
        commit(self.origin, FEBRUARY, {"docs/b.md": "B2"})

    def deploy(self, env=None):
        checkout = clone(self.origin, self.origin.with_name("clone"))
        found = mkdocs_dates(checkout, self._url, env=env)
        shutil.rmtree(self.public, ignore_errors=True)
        shutil.move(checkout / "site", self.public)
        shutil.rmtree(checkout)
        return found


@pytest.mark.parametrize("env", [IN_CI, None], ids=["fetched history", "no history"])
def test_new_and_renamed_pages_get_dates_and_a_stray_404_loses_none(tmp_path, env):
    strays = []

    class Handler(QuietHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path / "public")

        def do_GET(self):
            self.send_error(strays.pop()) if strays else super().do_GET()

    with http_server(Handler) as server:
        site = Deployments(tmp_path, server)
        assert site.deploy(IN_CI) == {"": JANUARY, "a": JANUARY, "b": FEBRUARY}
        git(site.origin, "mv", "docs/b.md", "docs/renamed.md")
        commit(site.origin, MARCH, {"docs/new.md": "New"})
        expected = {"": JANUARY, "a": JANUARY, "renamed": FEBRUARY, "new": MARCH}
        assert site.deploy(env) == expected
        commit(site.origin, APRIL, {"README.md": "No page"})
        # With the history, even a ledger that is gone for good loses nothing of git's.
        strays += [404] * (2 if env else 1)
        assert site.deploy(env) == expected
        assert strays == []


def test_without_history_an_old_page_that_is_newly_listed_gets_no_false_date(tmp_path):
    (tmp_path / "public").mkdir()
    with http_server(tmp_path / "public") as server:
        site = Deployments(tmp_path, server)
        mkdocs_site(site.origin, {}, PUBLISHED | {"exclude": ["/a/"]}, site_url=server.url)
        commit(site.origin, MARCH)
        assert site.deploy(IN_CI) == {"": JANUARY, "b": FEBRUARY}
        commit(mkdocs_site(site.origin, {"new.md": "New"}, PUBLISHED, site_url=server.url), APRIL)
        assert site.deploy() == {"": JANUARY, "a": None, "b": FEBRUARY, "new": APRIL}
        assert site.deploy(IN_CI)["a"] == JANUARY


@pytest.mark.parametrize(
    "answer",
    [
        "403 Forbidden\r\n\r\n",
        "302 Found\r\nLocation: /login\r\n\r\n",
        "200 OK\r\n\r\n\n<!doctype html><title>Home</title>",
    ],
    ids=["403", "login", "catch-all"],
)
def test_the_instructions_for_a_first_deployment_work(tmp_path, answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (path := tmp_path / "public" / self.path[1:]).is_file():
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + path.read_bytes())
            elif self.path == "/login":
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nPlease <b>log in</b>")
            else:
                self.wfile.write(f"HTTP/1.0 {answer}".encode())

    with http_server(Handler) as server:
        site = Deployments(tmp_path, server)
        log = mkdocs(site.origin, expect=1).log
        assert "build once with SITEMAPNG_FIRST_DEPLOYMENT=1 in the environment" in log
        first = site.deploy(IN_CI | {"SITEMAPNG_FIRST_DEPLOYMENT": "1"})
        assert first == site.deploy() == {"": JANUARY, "a": JANUARY, "b": FEBRUARY}


@pytest.mark.parametrize("options", [PUBLISHED, LEDGER], ids=["published", "in a file"])
def test_each_version_of_mike_keeps_its_own_history(tmp_path, options):
    site, public = tmp_path / "project", tmp_path / "public"

    def deploy(version, *aliases):
        git(site, "switch", "-q", "--detach", version)
        run("mike", "deploy", "--update-aliases", version, *aliases, cwd=site)
        shutil.rmtree(public, ignore_errors=True)
        git(tmp_path, "clone", "-q", "--branch", "gh-pages", site, public)
        return list(dates(public / version / "sitemap.xml").values())

    with http_server(public) as server:
        plugins = [{"mike": {"canonical_version": "latest"}}]
        mkdocs_site(
            site, {"index.md": "Old"}, options, plugins, site_url=server.url, theme=MATERIAL
        )
        commit(site, "2020-01-01T10:00:00Z", IGNORE)
        git(site, "tag", "1.0")
        commit(site, JANUARY, {"docs/index.md": "New"})
        git(site, "tag", "2.0")
        git(site, "config", "user.name", "test")
        git(site, "config", "user.email", "test@example.org")
        assert deploy("1.0", "latest") == ["2020-01-01T10:00:00Z"]
        assert deploy("2.0", "latest") == [JANUARY]
        assert deploy("1.0") == ["2020-01-01T10:00:00Z"]
    expected = {f"/{version}/sitemap-ledger.jsonl" for version in ("1.0", "2.0")}
    assert set(server.requests) == (expected if options is PUBLISHED else set())


def site_with_line_numbers(folder):
    """mkdocs-ledger-format-2.jsonl is what release 0.2.0 wrote for it."""
    plugins = [{"mkdocstrings": {"handlers": {"python": {"paths": ["src"]}}}}]
    pages = {"index.md": "Home", "tea.md": "::: tea.brew", "cake.md": "::: cake.bake"}
    extensions = ["pymdownx.highlight", "pymdownx.superfences"]
    mkdocs_site(folder, pages, LEDGER, plugins, theme=MATERIAL, markdown_extensions=extensions)
    commit(folder, JANUARY, IGNORE | modules(""))
    commit(folder, FEBRUARY, modules("# A licence.\n"))


def modules(header, tea="Brews."):
    return {
        "src/tea.py": f'{header}def brew():\n    """{tea}"""\n',
        "src/cake.py": f'{header}def bake():\n    """Bakes."""\n',
    }


@pytest.mark.parametrize("history", [True, False], ids=["with history", "without git"])
def test_format_2_is_upgraded_and_line_numbers_then_move_no_date(tmp_path, history):
    site_with_line_numbers(tmp_path)
    shutil.copy(Path(__file__).with_name("mkdocs-ledger-format-2.jsonl"), tmp_path / "ledger.jsonl")
    stored = {"": JANUARY, "tea": FEBRUARY, "cake": FEBRUARY}
    if history:
        commit(tmp_path, MARCH, modules("# A licence\n# of two lines.\n"))
    else:
        shutil.rmtree(tmp_path / ".git")
    assert mkdocs_dates(tmp_path) == stored
    assert '"version":4' in (tmp_path / "ledger.jsonl").read_text()
    commit(tmp_path, APRIL, modules("#\n" * 9, tea="Boils."))
    assert mkdocs_dates(tmp_path) == stored | {"tea": APRIL}
