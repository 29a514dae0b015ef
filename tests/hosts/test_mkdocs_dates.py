"""A page's sources, posts, listings and fetched history, in real MkDocs builds."""

from datetime import date

import pytest

from remotes import IN_CI, TOKEN, clone, git_server, log_in_as_actions_checkout_does
from sites import MATERIAL, eventually, free_port, front_matter, mkdocs, mkdocs_site, watching
from support import BASE, commit, dates, git, snapshot, write_files

JANUARY, FEBRUARY, MARCH, APRIL, MAY = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 6))
IGNORE = {".gitignore": "site/\n__pycache__/\nreport.html\n"}
SNIPPETS = ["pymdownx.snippets"]
MKDOCSTRINGS = {"mkdocstrings": {"handlers": {"python": {"paths": ["src"]}}}}


def built_dates(folder, **options):
    mkdocs(folder, **options)
    return {url.removeprefix(BASE): day for url, day in dates(folder / "site/sitemap.xml").items()}


def test_a_page_follows_each_kind_of_file_that_it_is_rendered_from(tmp_path):
    hook = """
        from pathlib import Path

        def on_page_markdown(markdown, **_):
            if "VERSION" in markdown:
                import lazy
                return markdown.replace("VERSION", Path("version.txt").read_text())
    """
    pages = {
        "index.md": "Home",
        "snippet.md": '--8<-- "outer.txt"',
        "included.md": '{! include-markdown "../NEWS.md" !}',
        "table.md": '{{ read_csv("prices.csv") }}',
        "jinja-1.md": '{% include "note.j2" %}',
        "jinja-2.md": '{% include ["none.j2", "note.j2"] %}',
        "jinja-3.md": '{% include "note.j2" %}',
        "hook.md": "VERSION",
    }
    plugins = [
        {"include-markdown": {"opening_tag": "{!", "closing_tag": "!}"}},
        {"macros": {"include_dir": "parts"}},
        "table-reader",
    ]
    options = {"report": "report.html"}
    mkdocs_site(tmp_path, pages, options, plugins, markdown_extensions=SNIPPETS, hooks=["hook.py"])
    parts = dict.fromkeys(
        ["inner.txt", "NEWS.md", "prices.csv", "parts/note.j2", "version.txt"], "A"
    )
    fixed = {"outer.txt": '--8<-- "inner.txt"', "hook.py": hook, "lazy.py": ""}
    commit(tmp_path, JANUARY, IGNORE | parts | fixed)
    commit(tmp_path, FEBRUARY, dict.fromkeys(parts, "A\n1"))
    commit(tmp_path, MARCH, {"hook.py": hook + "\n", "lazy.py": "# Edited"})
    commit(tmp_path, APRIL, {"docs/table.md": pages["table.md"] + "\n\nEdited."})
    expected = {name.replace(".md", "/"): FEBRUARY for name in list(pages)[1:]}
    found = built_dates(tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert found == expected | {"": JANUARY, "table/": APRIL}
    sha = git(tmp_path, "rev-parse", "HEAD~2")[:8]
    assert f"commit {sha} changed inner.txt" in (tmp_path / "report.html").read_text()


def test_mkdocstrings_dates_a_page_by_the_modules_of_what_it_shows(tmp_path):
    pages = {
        "index.md": "Home",
        "a-first.md": "::: shop.tea.brew",
        "exported.md": "::: shop.Cake",
        "heir.md": "::: shop.tea.Green\n    options: {inherited_members: true}",
        "package.md": "::: shop",
    }
    modules = {
        "__init__": 'from shop.cake import Cake\n__all__ = ["Cake"]\n',
        "tea": 'from shop.base import Base\ndef brew():\n "Brew."\nclass Green(Base):\n "Green."\n',
        "cake": 'class Cake:\n "Sweet."\n',
        "base": 'class Base:\n def price(self):\n  "In cents."\n',
        "unshown": "",
    }
    files = {f"src/shop/{name}.py": text for name, text in modules.items()}
    commit(mkdocs_site(tmp_path, pages, None, [MKDOCSTRINGS]), JANUARY, IGNORE | files)
    for day, name in [(FEBRUARY, "tea"), (MARCH, "base"), (APRIL, "cake"), (MAY, "unshown")]:
        commit(tmp_path, day, {f"src/shop/{name}.py": modules[name].replace('."', ' now."')})
    commit(tmp_path, MAY, {n: "# A licence.\n" + (tmp_path / n).read_text() for n in files})
    assert built_dates(tmp_path) == {
        "": JANUARY,
        "a-first/": FEBRUARY,
        "heir/": MARCH,
        "exported/": APRIL,
        "package/": APRIL,
    }


def test_themes_templates_and_what_every_page_reads_date_nothing(tmp_path):
    hook = """
        def on_page_markdown(markdown, config, **_):
            if "BOX" in markdown:
                return config.theme.get_env().get_template("box.html").render()
    """
    pages = {"index.md": "", "a.md": "BOX", "api.md": "::: shop", "b.md": '--8<-- "../other/x.txt"'}
    site = mkdocs_site(
        tmp_path / "site",
        pages,
        None,
        [{"mkdocstrings": MKDOCSTRINGS["mkdocstrings"] | {"custom_templates": "templates"}}],
        theme=MATERIAL | {"custom_dir": "overrides"},
        hooks=["hook.py"],
        markdown_extensions=[
            {"pymdownx.snippets": {"auto_append": ["abbr.md"], "restrict_base_path": False}}
        ],
    )
    theme = {
        "abbr.md": "*[A]: B",
        "overrides/box.html": "Box",
        "overrides/main.html": '{% extends "base.html" %}',
        "templates/python/material/module.html.jinja": "Module",
    }
    commit(site, JANUARY, IGNORE | theme | {"hook.py": hook, "src/shop.py": '"Sells."'})
    commit(site, FEBRUARY, {name: text + "\n\n" for name, text in theme.items()})
    commit(tmp_path / "other", MARCH, {"x.txt": "Of another repository"})
    assert built_dates(site) == dict.fromkeys(["", "a/", "api/", "b/"], JANUARY)


def test_named_sources_date_a_page_even_a_generated_one(tmp_path):
    script = """
        import mkdocs_gen_files
        with mkdocs_gen_files.open("made.md", "w") as page:
            page.write("---\\nsitemap: {sources: [src/cli.py]}\\n---\\nMade.")
        with mkdocs_gen_files.open("api.md", "w") as page:
            page.write("::: cli")
    """
    named = {
        "file": ["src/cli.py"],
        "text": "./src/cli.py",
        "glob": ["src/cli.py", "src/**/*.json"],
        "folder": ["src\\data"],
        "brackets": ["src/[id].js"],
    }
    pages = {f"{name}.md": front_matter(sitemap={"sources": v}) for name, v in named.items()}
    pages["stated.md"] = front_matter(sitemap={"sources": ["src"], "lastmod": "2020-01-01"})
    mkdocs_site(tmp_path, pages, None, [{"gen-files": {"scripts": ["make.py"]}}, MKDOCSTRINGS])
    commit(tmp_path, JANUARY, IGNORE | {"make.py": script})
    commit(tmp_path, FEBRUARY, {"src/cli.py": '"Runs."'})
    commit(tmp_path, MARCH, {"src/data/deep/a.json": "{}"})
    commit(tmp_path, APRIL, {"src/[id].js": "1"})
    mkdocs(tmp_path.parent, "build", "--strict", "-f", tmp_path / "mkdocs.yml")
    assert dates(tmp_path / "site/sitemap.xml") == {
        **{f"{BASE}{name}/": FEBRUARY for name in ("file", "text", "made", "api")},
        **{f"{BASE}{name}/": MARCH for name in ("glob", "folder")},
        BASE + "brackets/": APRIL,
        BASE + "stated/": "2020-01-01",
    }


def test_a_source_that_cannot_be_found_is_a_warning(tmp_path):
    pages = {
        "typo.md": front_matter(sitemap={"sources": ["src/clj.py"]}),
        "number.md": front_matter(sitemap={"sources": 5}),
    }
    log = mkdocs(mkdocs_site(tmp_path, pages), expect=1).log
    assert "typo.md: sitemap.sources: 'src/clj.py' matches no file" in log
    assert "number.md: sitemap.sources must be a list of paths" in log


def test_a_shallow_clone_gives_no_date_where_an_include_may_be_newer(tmp_path):
    pages = {"index.md": "Home", "a.md": '--8<-- "a.txt"', "b.md": '--8<-- "b.txt"'}
    origin = mkdocs_site(tmp_path / "origin", pages, markdown_extensions=SNIPPETS)
    commit(origin, JANUARY, {"a.txt": "A", "b.txt": "B"})
    commit(origin, FEBRUARY, {"b.txt": "B2"})
    commit(origin, MARCH, {"a.txt": "A2"})
    checkout = clone(origin, tmp_path / "clone", "--depth=2")
    assert built_dates(checkout) == {"": None, "a/": MARCH, "b/": None}


def test_posts_and_their_listings(tmp_path):
    def post(name, text="Text.", **metadata):
        given = {"date": date(2023, 1, 1), "slug": name} | metadata
        return {f"docs/blog/posts/{name}.md": front_matter(f"# {name}\n\n{text}", **given)}

    def stated(text):
        dated = post(
            "updated", text, date={"created": date(2023, 1, 1), "updated": date(2023, 2, 1)}
        )
        return dated | post("lastmod", text, sitemap={"lastmod": date(2023, 1, 1)})

    pages = {
        "blog/index.md": "# Blog",
        "tags.md": "<!-- material/tags -->",
        "tea.md": "<!-- material/tags { include: [tea] } -->",
        "green.md": front_matter(tags=["tea"]),
        "cake.md": front_matter(tags=["cake"]),
    }
    blog = {"blog": {"post_url_format": "{slug}"}}
    mkdocs_site(tmp_path, pages, None, [blog, "tags"], theme=MATERIAL)
    commit(tmp_path, JANUARY, IGNORE | post("added") | post("edited") | stated("One."))
    commit(tmp_path, FEBRUARY, post("edited", "Better.") | stated("Two."))
    commit(
        tmp_path,
        MARCH,
        {"docs/blog/index.md": "# Our blog", "docs/tea.md": pages["tea.md"] + "Tea"},
    )
    commit(tmp_path, APRIL, {"docs/cake.md": front_matter("Edited.", tags=["cake"])})
    assert built_dates(tmp_path) == {
        "blog/added/": "2023-01-01",
        "blog/edited/": FEBRUARY,
        "blog/updated/": FEBRUARY,
        "blog/lastmod/": "2023-01-01",
        "blog/archive/2023/": FEBRUARY,
        "blog/": MARCH,
        "green/": JANUARY,
        "cake/": APRIL,
        "tea/": MARCH,
        "tags/": APRIL,
    }


@pytest.fixture
def origin(tmp_path):
    pages = {"index.md": "Home", "a.md": '--8<-- "part.txt"'}
    mkdocs_site(tmp_path / "origin", pages, markdown_extensions=SNIPPETS)
    commit(tmp_path / "origin", JANUARY, IGNORE | {"part.txt": "One"})
    commit(tmp_path / "origin", FEBRUARY, {"part.txt": "Two"})
    commit(tmp_path / "origin", MARCH, {"README.md": "No page"})
    return tmp_path / "origin"


def test_github_actions_default_checkout_gives_the_bytes_of_a_full_clone(tmp_path, origin):
    assert built_dates(origin) == {"": JANUARY, "a/": FEBRUARY}
    (tmp_path / "tmp").mkdir()
    env = IN_CI | {"GITHUB_ACTIONS": "true", "TMPDIR": str(tmp_path / "tmp")}
    with git_server(tmp_path, private=True) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        log = mkdocs(checkout, env=env).log
        assert set(dates(checkout / "site/sitemap.xml").values()) == {None}
        assert log.count("::warning title=sitemapng::the last change to 2 pages is unknown") == 1

        log_in_as_actions_checkout_does(checkout, server)
        before = snapshot(checkout / ".git")
        log = mkdocs(checkout, "build", "--strict", "--verbose", env=env).log
    assert (checkout / "site/sitemap.xml").read_bytes() == (
        origin / "site/sitemap.xml"
    ).read_bytes()
    assert snapshot(checkout / ".git") == before
    assert not list((tmp_path / "tmp").iterdir())
    assert TOKEN not in log and "::warning" not in log


def test_require_dates_fails_the_build(tmp_path, origin):
    checkout = mkdocs_site(clone(origin, tmp_path / "clone"), {}, {"require_dates": True})
    log = mkdocs(checkout, "build", env={"GITHUB_ACTIONS": "true"}, expect=1).log
    assert "::error title=sitemapng::" in log
    assert f"the git clone {checkout} is shallow" in log


def test_a_build_that_fails_stops_the_fetch_and_leaves_nothing(tmp_path, origin):
    (tmp_path / "tmp").mkdir()
    hook = """
        import glob, os, time
        from mkdocs.exceptions import PluginError

        def on_env(env, **_):
            while not glob.glob(os.environ["TMPDIR"] + "/sitemapng-*"):
                time.sleep(0.05)
            raise PluginError("Broken")
    """
    with git_server(tmp_path, hangs=True) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        mkdocs_site(checkout, {}, {"fetch_timeout": 3600}, hooks=["hook.py"])
        write_files(checkout, {"hook.py": hook})
        mkdocs(checkout, env=IN_CI | {"TMPDIR": str(tmp_path / "tmp")}, expect=1)
    assert not list((tmp_path / "tmp").iterdir())


def test_serve_never_fetches(tmp_path, origin):
    with git_server(tmp_path) as server:
        checkout = clone(origin, tmp_path / "clone", url=server.url + "origin")
        mkdocs_site(checkout, {}, {"fetch_history": True, "require_dates": True})
        with watching(checkout, "mkdocs", "serve", "-a", f"127.0.0.1:{free_port()}") as log:
            eventually(lambda: "Serving on" in log())
    assert server.requests == []


def test_an_installed_copy_of_a_module_has_the_date_of_its_original(tmp_path):
    pages = {"index.md": "Home", "ours.md": "::: shop", "theirs.md": "::: other"}
    site = mkdocs_site(tmp_path / "site", pages, None, ["mkdocstrings"])
    commit(site, JANUARY, IGNORE)
    commit(site, FEBRUARY, {"src/shop.py": '"Sells."', "src/other.py": '"Only a namesake."'})
    installed = {"shop.py": '"Sells."', "other.py": '"Of another project."'}
    env = {"PYTHONPATH": str(write_files(tmp_path / "site-packages", installed))}
    assert built_dates(site, env=env) == {"": JANUARY, "ours/": FEBRUARY, "theirs/": JANUARY}


def test_sources_that_cannot_be_watched_are_found_by_their_text(tmp_path):
    usage = "Brew a pot of {} tea and wait until the leaves have sunk to the bottom of it."
    hook = """
        from functools import cache
        from pathlib import Path

        read_once = cache(lambda: Path("settings.yml").read_text())

        def on_page_markdown(markdown, **_):
            import cli
            read_once()
            return markdown.replace("USAGE", cli.USAGE)
    """
    pages = {"a-first.md": "First", "usage.md": "# Usage\n\nUSAGE"}
    mkdocs_site(tmp_path, pages, hooks=["hook.py"])
    fixed = {".gitignore": "site/\n__pycache__/\ndocs/index.md", "hook.py": hook}
    commit(tmp_path, JANUARY, fixed | {"settings.yml": "a: 1", "cli.py": f"USAGE = '{usage}'"})
    commit(tmp_path, FEBRUARY, {"cli.py": (code := f"USAGE = '{usage.format('green')}'")})
    commit(tmp_path, MARCH, {"README.md": "# Tea\n\nA shop."})
    commit(tmp_path, APRIL, {"settings.yml": "a: 2", "cli.py": f"{code}\nDEBUG = True"})
    write_files(tmp_path, {"docs/index.md": "# Tea\n\nA shop."})
    found = built_dates(tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert found == {"": MARCH, "a-first/": JANUARY, "usage/": FEBRUARY}


@pytest.mark.parametrize("show_dates", [False, True])
def test_a_stated_date_gives_way_to_a_later_edit_and_a_pinned_one_does_not(tmp_path, show_dates):
    day = date(2020, 2, 2)
    names = ("lastmod", "modified", "last_modified_at", "last_updated", "date_updated")
    keys = [{name: day} for name in (*names, "revision_date")]
    keys += [{"updated": "2020-02-02"}, {"date": {"updated": day}}, {"last_update": {"date": day}}]
    pinned = {"updated": date(2021, 1, 1), "sitemap": {"lastmod": day}}

    def pages(kind, text):
        return {f"docs/{kind}{n}.md": front_matter(text, **own) for n, own in enumerate(keys)}

    hook = "def on_page_markdown(markdown, page, **_): page.meta['revision_date'] = '2024-05-05'"
    index = {"index.md": front_matter(updated=True, lastmod="weekly", date=day)}
    mkdocs_site(tmp_path, index, {"show_dates": show_dates}, hooks=["hook.py"])
    first = pages("same", "One") | pages("edited", "One") | {"hook.py": hook}
    commit(tmp_path, JANUARY, IGNORE | first | {"docs/pin.md": front_matter("One", **pinned)})
    edits = pages("edited", "Two") | {"docs/pin.md": front_matter("Two", **pinned)}
    commit(tmp_path, FEBRUARY, edits)
    assert built_dates(tmp_path) == {
        **{f"same{n}/": str(day) for n in range(len(keys))},
        **{f"edited{n}/": FEBRUARY for n in range(len(keys))},
        "pin/": str(day),
        "": JANUARY,
    }


def test_a_dirty_build_says_that_its_dates_can_be_too_old(tmp_path):
    commit(mkdocs_site(tmp_path, {"index.md": "Home"}), JANUARY, IGNORE)
    assert "too old" not in mkdocs(tmp_path).log
    assert "dates can be too old" in mkdocs(tmp_path, "build", "--dirty").log


@pytest.mark.parametrize("options", [{}, {"ledger": "ledger.jsonl"}], ids=["git", "ledger"])
def test_templates_get_the_date_of_the_sitemap(tmp_path, options):
    template = """{% extends "base.html" %}
        {% block extrahead %}[{{ page.update_date }} {{ page and page.meta.lastmod }}]
        {% endblock %}"""
    posts = {
        f"blog/posts/{day}.md": front_matter(f"# Post {day}", date=date(2023, 1, day))
        for day in (1, 2, 3)
    }
    pages = {"index.md": '--8<-- "part.txt"', "stated.md": front_matter(updated="2 May 2020")}
    theme = MATERIAL | {"custom_dir": "theme", "language": "de"}
    blog = {"blog": {"pagination_per_page": 2}}
    options = options | {"show_dates": True}
    mkdocs_site(tmp_path, pages | posts, options, [blog], theme=theme, markdown_extensions=SNIPPETS)
    commit(tmp_path, JANUARY, IGNORE | {"part.txt": "One", "theme/main.html": template})
    commit(tmp_path, FEBRUARY, {"part.txt": "Two"})
    write_files(tmp_path, {"docs/untracked.md": "New"})
    found = built_dates(tmp_path)
    assert (found[""], found["untracked/"]) == (FEBRUARY, None)
    assert found["blog/archive/2023/page/2/"] == "2023-01-01"
    for path, day in found.items():
        html = (tmp_path / "site" / path / "index.html").read_text()
        assert f"[{(day or '')[:10]} {day or ''}]" in html, path
        assert path.startswith("blog") or ("md-source-file" in html) == bool(day), path
    assert "1. Februar 2024" in (tmp_path / "site/index.html").read_text()
