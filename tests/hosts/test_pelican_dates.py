"""A page's sources, the rule for posts and fetched history, in real Pelican builds."""

import sys
from pathlib import Path

import pytest

from remotes import IN_CI, clone, git_server
from sites import article, eventually, pelican, pelican_site, watching
from support import BASE, commit, dates, git, run, write_files

JANUARY, FEBRUARY, MARCH, APRIL, MAY = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 6))
IGNORE = {".gitignore": "output/\n__pycache__/\n"}
CREATED = "2023-01-01"


def built_dates(folder, **options):
    pelican(folder, **options)
    found = dates(folder / "output/sitemap.xml")
    return {url.removeprefix(BASE).removesuffix(".html"): day for url, day in found.items()}


def posts(names, body="Text.", **metadata):
    return {f"content/{name}.md": article(name, CREATED, body, **metadata) for name in names}


@pytest.mark.parametrize("options", [{}, {"ledger": "../ledger.jsonl"}], ids=["git", "new ledger"])
def test_a_creation_date_gives_way_to_any_later_edit(tmp_path, options):
    site = pelican_site(tmp_path / "site", {"images/logo.png": "PNG"}, SITEMAPNG=options)
    ten, swept = [f"ten-{n}" for n in range(10)], [f"swept-{n}" for n in range(10)]
    others = ["added", "moved", "reformatted"]
    scheduled = {"content/scheduled.md": article("scheduled", "2024-06-01")}
    stated = posts(["modified"], Modified="2023-02-01")
    commit(site, JANUARY, IGNORE | posts(ten + swept + others) | stated | scheduled)
    images = {f"content/images/{number}.png": "PNG" for number in range(20)}
    commit(site, FEBRUARY, posts(ten, "Better.") | images)
    commit(site, MARCH, posts([*swept, ten[0]], "Migrated."))
    edits = {name: text + "More." for name, text in (stated | scheduled).items()}
    git(site, "mv", "content/moved.md", "content/renamed.md")
    commit(site, APRIL, edits | posts(["late"]))
    commit(site, MAY, posts(["reformatted"], "Text.\n"))
    commit(site, MAY, {".git-blame-ignore-revs": git(site, "rev-parse", "HEAD")})
    assert built_dates(site) == {
        **dict.fromkeys(ten, FEBRUARY),
        **dict.fromkeys([*swept, ten[0]], MARCH),
        **dict.fromkeys([*others, "late"], CREATED),
        "modified": APRIL,
        "scheduled": "2024-06-01",
        "": "2024-06-01",
    }
    sweep = git(site, "rev-parse", "HEAD~3").strip()
    advice = "one commit dates 11 of 27 pages. If it changed nothing that matters to readers"
    assert f"{advice}, add {sweep} to .git-blame-ignore-revs" in pelican(site).log
    if not options:
        commit(site, MAY, {".git-blame-ignore-revs": sweep})
        assert built_dates(site)[swept[0]] == CREATED


def test_a_link_to_the_same_file_in_another_spelling_is_no_edit(tmp_path):
    def linking(*links):
        texts = (f"[Tea]({link})" for link in links)
        return {f"content/x/{n}.md": article(n, CREATED, text) for n, text in enumerate(texts)}

    pelican_site(tmp_path, {"images/a.png": "PNG"})
    old = linking(
        "{filename}/a.md", "|filename|/a.md", "{filename}/images/a.png", "{filename}/a.md"
    )
    commit(tmp_path, JANUARY, IGNORE | posts("ab") | old)
    new = ("{filename}../a.md", "{filename}/a.md", "{static}/images/a.png", "{filename}/b.md")
    commit(tmp_path, FEBRUARY, linking(*new))
    found = built_dates(tmp_path)
    assert [found[str(n)] for n in range(4)] == [CREATED, CREATED, CREATED, FEBRUARY]


def test_no_directive_of_the_site_runs_on_old_text(tmp_path):
    plugin = """
        from pathlib import Path
        from docutils.parsers.rst import Directive, directives

        class Note(Directive):
            has_content = True

            def run(self):
                Path(f"ran-{self.content[0]}").touch()
                return []

        def register():
            directives.register_directive("note", Note)
    """

    def post(text):
        return {"content/a.rst": f"a\n#\n\n:date: {CREATED}\n\n.. note::\n\n   {text}\n"}

    pelican_site(tmp_path, {}, PLUGINS=["pelican_sitemapng", "own"], PLUGIN_PATHS=["."])
    commit(tmp_path, JANUARY, IGNORE | post("old") | {"own.py": plugin})
    commit(tmp_path, FEBRUARY, post("new"))
    assert built_dates(tmp_path)["a"] == FEBRUARY
    assert [path.name for path in tmp_path.glob("ran-*")] == ["ran-new"]


def test_rest_includes_and_named_sources_count(tmp_path):
    def rest(title, body):
        return f"{title}\n########\n\n:date: {CREATED}\n\n{body}\n"

    content = {
        "a.rst": rest("a", ".. include:: ../parts/a.txt"),
        "plain.rst": rest("plain", "Text."),
        "pages/about.rst": "about\n#####\n\n.. include:: ../../parts/a.txt\n",
        "named.md": article("named", CREATED, Sitemap='{"sources": ["data/*.csv"]}'),
    }
    files = {"parts/a.txt": "One", "data/a.csv": "1", "docutils.conf": "[general]\n"}
    commit(pelican_site(tmp_path, content), JANUARY, IGNORE | files)
    # The commit that adds a post does not count through a file that it includes either.
    late = {"content/late.rst": rest("late", ".. include:: ../parts/a.txt")}
    commit(tmp_path, FEBRUARY, {"parts/a.txt": "Two"} | late)
    commit(tmp_path, MARCH, {"data/a.csv": "2"})
    commit(tmp_path, APRIL, {"docutils.conf": "[general]\n\n"})
    assert built_dates(tmp_path) == {
        "a": FEBRUARY,
        "pages/about": FEBRUARY,
        "plain": CREATED,
        "late": CREATED,
        "named": MARCH,
        "": MARCH,
    }


@pytest.mark.parametrize("layer", ["reader", "generator"])
def test_a_page_from_the_content_cache_keeps_the_date_of_its_include(tmp_path, layer):
    content = {"a.rst": f"a\n#\n\n:date: {CREATED}\n\n.. include:: ../a.txt\n"} | {
        "plain.md": article("plain", CREATED)
    }
    caching = {"CACHE_CONTENT": True, "LOAD_CONTENT_CACHE": True, "CONTENT_CACHING_LAYER": layer}
    commit(pelican_site(tmp_path, content, **caching), JANUARY, IGNORE | {"a.txt": "One"})
    commit(tmp_path, FEBRUARY, {"a.txt": "Two"})
    for _ in range(3):
        assert built_dates(tmp_path) == {"": FEBRUARY, "a": FEBRUARY, "plain": CREATED}


@pytest.fixture
def origin(tmp_path):
    site = pelican_site(tmp_path / "origin", {"pages/about.md": article("about", None)})
    commit(site, JANUARY, IGNORE | posts(["a"]))
    commit(site, FEBRUARY, posts(["a"], "Better."))
    commit(site, MARCH, {"README.md": "No page"})
    return site


def test_a_shallow_clone_in_ci_has_all_dates_and_elsewhere_says_why_not(tmp_path, origin):
    checkout = clone(origin, tmp_path / "clone")
    assert built_dates(checkout, env=IN_CI) == {"": FEBRUARY, "a": FEBRUARY, "pages/about": JANUARY}
    assert pelican(checkout).log.count("the last change to 2 pages is unknown") == 1
    assert built_dates(checkout) == {"": CREATED, "a": CREATED, "pages/about": None}


def test_autoreload_never_fetches(tmp_path, origin):
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        pelican_site(checkout, {}, SITEMAPNG={"fetch_history": True, "require_dates": True})
        with watching(checkout, "pelican", "--autoreload"):
            eventually((checkout / "output/sitemap.xml").exists)
    assert server.requests == []


@pytest.mark.parametrize("caller", ["command", "script"])
@pytest.mark.parametrize("name", ["pelicanconf.py", "publishconf.py"])
@pytest.mark.parametrize("options", [{}, {"SITEMAPNG": {"gzip": False}}], ids=["unset", "set"])
def test_sources_are_relative_to_the_settings_file(tmp_path, options, name, caller):
    named = {"named.md": article("named", CREATED, Sitemap='{"sources": ["data/*.csv"]}')}
    site = pelican_site(tmp_path / "site", named, OUTPUT_PATH="output", **options)
    imports = f"import sys\nsys.path.append({str(site)!r})\nfrom pelicanconf import *\n"
    commit(site, JANUARY, IGNORE | {"data/prices.csv": "1", "publishconf.py": imports})
    commit(site, FEBRUARY, {"data/prices.csv": "2"})
    write_files(tmp_path, {"data/other.csv": "3"})
    if caller == "command":
        pelican(tmp_path, "--fatal", "warnings", "-s", f"site/{name}")
    else:
        python = Path(sys.executable).with_name("pelican").resolve().with_name("python")
        code = f"import pelican as p; p.Pelican(p.read_settings('site/{name}')).run()"
        run(python, "-c", code, cwd=tmp_path)
    assert dates(site / "output/sitemap.xml")[f"{BASE}named.html"] == FEBRUARY


def test_templates_get_the_date_of_the_sitemap(tmp_path):
    def posts(tags, text):
        return {
            "content/tagged.md": article("tagged", "2023-01-01", Tags=tags),
            "content/edited.md": article("edited", "2023-01-01", text),
            "content/stated.md": article("stated", "2023-01-01", Lastmod="2023-02-01 12:00"),
            "content/pages/about.md": article("about", None),
            "templates/contact.html": f"<p>{text}</p>",
        }

    settings = {"THEME_TEMPLATES_OVERRIDES": ["templates"], "DIRECT_TEMPLATES": ["contact"]}
    pelican_site(tmp_path, {}, TIMEZONE="Europe/Berlin", TAG_SAVE_AS="", **settings)
    shown = "{{ KIND.lastmod }} {{ KIND.lastmod|strftime('%d.%m.') }}"
    templates = {f"templates/{n}.html": shown.replace("KIND", n) for n in ("article", "page")}
    commit(tmp_path, JANUARY, templates | posts("tea", "One"))
    commit(tmp_path, FEBRUARY, posts("tea, green", "Two"))
    pelican(tmp_path)
    found = {url.removeprefix(BASE): d for url, d in dates(tmp_path / "output/sitemap.xml").items()}
    assert found.pop("contact.html") == FEBRUARY
    assert found == {
        "tagged.html": "2023-01-01",
        "edited.html": FEBRUARY,
        "stated.html": "2023-02-01T11:00:00Z",
        "pages/about.html": JANUARY,
    }
    for file, day in found.items():
        assert (tmp_path / "output" / file).read_text() == f"{day} {day[8:10]}.{day[5:7]}."


@pytest.mark.parametrize("zone", ["Asia/Taipei", "America/Lima"])
@pytest.mark.parametrize("url", [BASE[:-1], ""])
def test_lastmod_is_in_the_zone_of_the_site(tmp_path, zone, url):
    days = {"early": "2024-05-02 01:00", "late": "2024-05-02 23:00", "day": "2024-05-02"}
    posts = {f"{name}.md": article(name, day) for name, day in days.items()}
    template = "{{ article.lastmod == article.date }} {{ article.lastmod|strftime('%d') }}"
    settings = {"THEME_TEMPLATES_OVERRIDES": ["templates"], "SITEMAPNG": {"show_dates": True}}
    pelican_site(tmp_path, posts, TIMEZONE=zone, SITEURL=url, **settings)
    commit(tmp_path, JANUARY, {"templates/article.html": template})
    log = pelican(tmp_path).log
    assert {(tmp_path / f"output/{name}.html").read_text() for name in days} == {"True 02"}
    assert log.count("show_dates has no effect") == bool(url)
