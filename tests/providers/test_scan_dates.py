"""A folder that any generator has built inside its repository gets its sources' dates."""

from datetime import UTC, datetime

import pytest

from remotes import IN_CI, clone
from support import BASE, commit, dates, git, sitemapng, write_files

JANUARY, FEBRUARY, MARCH, APRIL = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 5))
NEWS = "Version two pours the water from a greater height and so cools it on the way down."
HELP = "Brew a pot of green tea and wait until the leaves have sunk to the bottom of it."
FOOTER = "This site is made by the friends of tea who meet on every first Monday of a month."


def page(text, head=""):
    return f"<head>{head}</head><body><nav>Menu</nav><main>{text}<p>{FOOTER}</main></body>"


def scanned(folder, site="site", **options):
    result = sitemapng("dump", site, "--from", site, "--base-url", BASE, cwd=folder, **options)
    found = dates(folder / site / "sitemap.xml")
    return {url.removeprefix(BASE): day for url, day in found.items()}, result.log


def listing(lastmods):
    urls = (
        f"<url><loc>{BASE}{p}</loc><lastmod>{day}</lastmod></url>" for p, day in lastmods.items()
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(urls)}</urlset>'


def test_sources_are_found_by_path_and_by_text_at_depth_one(tmp_path):
    origin = tmp_path / "origin"
    sources = {
        ".gitignore": "site/",
        "README.md": "How to build the site",
        "docs/index.rst": "Welcome, friend",
        "docs/changes.rst": "Changes\n=======\n\n.. include:: ../NEWS.rst",
        "docs/en/guide/01-first_steps.md": "Boil water",
        "docs/de/guide/01-first_steps.md": "Wasser kochen",
        "_posts/2023-05-01-cake.md": "---\nlast_modified_at: 2023-06-01\n---\nBake it",
        "layout.njk": "",
        "NEWS.rst": "",
    }
    commit(origin, JANUARY, sources)
    commit(origin, FEBRUARY, {"NEWS.rst": NEWS, "docs/de/guide/01-first_steps.md": "Wasser holen"})
    commit(origin, MARCH, {"src/cli.py": f'help = "{HELP}"', "static/menu.pdf": b"\0"})
    commit(origin, APRIL, {"layout.njk": FOOTER, "README.md": "Welcome", "tests/help.txt": HELP})
    built = {
        "index.html": page("Welcome, friend"),
        "changes/index.html": page(f"<h1>Changes</h1>{NEWS}"),
        "guide/first-steps.html": page("Boil water"),
        "de/guide/first-steps.html": page("Wasser holen"),
        "2023/05/01/cake.html": page("Bake it"),
        "commands/index.html": page(HELP),
        "stray.html": page("From a database"),
        "menu.pdf": b"\0",
    }
    checkout = clone(origin, tmp_path / "clone")
    write_files(checkout / "site", built)
    write_files(checkout, {"sitemapng.toml": 'files = ["*.pdf"]\nreport = "report.html"'})
    found, log = scanned(checkout, env=IN_CI)
    assert found == {
        "": JANUARY,
        "changes/": FEBRUARY,
        "guide/first-steps.html": JANUARY,
        "de/guide/first-steps.html": FEBRUARY,
        "2023/05/01/cake.html": "2023-06-01",
        "commands/": MARCH,
        "menu.pdf": MARCH,
        "stray.html": None,
    }
    assert "8 URLs listed, 1 without a date" in log
    assert "no tracked file was found to be its source" in (checkout / "report.html").read_text()

    write_files(checkout, {"sitemapng.toml": 'sources = {"/stray.html" = ["src/**"]}'})
    assert scanned(checkout, env=IN_CI)[0]["stray.html"] == MARCH


@pytest.mark.parametrize("false", ["today", "now", "the oldest commit of the clone"])
def test_the_source_and_git_decide_and_the_checkouts_date_never_counts(tmp_path, false):
    now = datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    date = {"today": now[:10], "now": now}.get(false, MARCH)
    sources = {"about.md": "About us", "old.md": "Old post", ".gitignore": "site/"}
    commit(tmp_path / "origin", JANUARY, sources)
    commit(tmp_path / "origin", MARCH, {"new.md": f"---\ndate: {now[:10]}\n---\nNew post"})
    checkout = clone(tmp_path / "origin", tmp_path / "clone")
    stated = {"about/": date, "tags/": date, "old/": "2020-02-02", "new/": now[:10]}
    texts = {"about": "About us", "tags": "Tea", "old": "Old post", "new": "New post"}
    built = {f"{name}/index.html": page(text) for name, text in texts.items()}
    write_files(checkout / "site", built | {"sitemap.xml": listing(stated)})
    assert scanned(checkout, env=IN_CI)[0] == stated | {
        "about/": JANUARY,
        "old/": JANUARY,
        "tags/": None,
    }


def test_a_committed_build_is_dated_by_its_text(tmp_path):
    def build(version, text):
        tag = f'<meta name="generator" content="Maker {version}">'
        pages = {"same": "Tea", "edited": text, "sourced": "From a source"}
        return {f"docs/{n}.html": page(f"<p class=v{version}>{t}", tag) for n, t in pages.items()}

    commit(tmp_path, JANUARY, {"src/sourced.md": "From a source"})
    commit(tmp_path, FEBRUARY, build(1, "One"))
    commit(tmp_path, MARCH, build(2, "Two"))
    commit(tmp_path, APRIL, build(3, "Two"))
    expected = {"same.html": FEBRUARY, "edited.html": MARCH, "sourced.html": JANUARY}
    assert scanned(tmp_path, "docs")[0] == expected

    git(tmp_path, "switch", "-q", "--orphan", "gh-pages")
    commit(tmp_path, APRIL, build(3, "Two"))
    assert set(scanned(tmp_path, "docs")[0].values()) == {None}


def test_a_time_element_states_the_date_of_its_own_page_only(tmp_path):
    def time(day):
        return f'<time itemprop="dateModified" datetime="{day}">Then</time>'

    pages = {
        "attribute.html": time("2023-01-01"),
        "text.html": "<time itemprop=dateModified>2023-02-01</time>",
        "list.html": time("2023-01-01") + time("2023-02-01"),
        "comment.html": f'<p itemscope itemtype="https://schema.org/Comment">{time("2023-01-01")}',
    }
    write_files(tmp_path / "site", {name: page(text) for name, text in pages.items()})
    assert scanned(tmp_path)[0] == dict(
        zip(pages, ["2023-01-01", "2023-02-01", None, None], strict=True)
    )


def test_a_list_of_posts_is_as_new_as_the_newest(tmp_path):
    links = '<a href="/one.html">Green</a> <a href="two.html"><b>Black</b></a>'
    commit(tmp_path, JANUARY, {"index.njk": "Posts", "guide.md": "Guide: Green, Black"})
    built = {"index.html": page(f"Posts {links}"), "guide.html": page(f"Guide: {links}")}
    for name, day in {"one.html": FEBRUARY, "two.html": MARCH}.items():
        built[name] = page("Post", f'<meta property="article:published_time" content="{day}">')
    write_files(tmp_path / "site", built)
    found = scanned(tmp_path)[0]
    assert (found[""], found["guide.html"]) == (MARCH, JANUARY)


def test_a_post_that_repeats_its_day_of_publication_follows_its_source(tmp_path):
    sources = {
        "same": "---\ndate: 2023-05-01\n---\n",
        "edited": "---\ndate: 2023-05-01\nlastmod: 2023-06-01\n---\n",
        "toml": "+++\ndate = 2023-05-01T00:00:00Z\n+++\n",
        "other-key": "---\nwritten: May 1, 2023\nevent: 2023-12-24\n---\n",
        "2023-05-01-named": "",
        "pinned": "---\ndate: 2023-05-01\nsitemap:\n  lastmod: 2023-07-01\n---\n",
    }

    def posts(text, *names):
        return {f"content/{name}.md": f"{sources[name]}{text} {name}" for name in names}

    commit(tmp_path, JANUARY, posts("Green tea", *sources))
    commit(tmp_path, FEBRUARY, posts("Green tea!", "edited", "pinned"))
    head = '<meta property="article:modified_time" content="2023-05-01T00:00:00Z">'
    built = {f"{n.removeprefix('2023-05-01-')}/": page(f"Green tea {n}", head) for n in sources}
    built["tags/tea/"] = page('<a href="/same/">Same</a> <a href="/edited/">Edited</a>')
    stated = dict.fromkeys(built, "2023-05-01T00:00:00Z") | {"same/": "2023-05-01T00:00:01Z"}
    files = {f"{path}index.html": html for path, html in built.items()}
    write_files(tmp_path / "site", files | {"sitemap.xml": listing(stated)})
    expected = dict.fromkeys(("same/", "other-key/", "named/"), "2023-05-01")
    expected |= {"toml/": "2023-05-01T00:00:00Z", "pinned/": "2023-07-01"}
    for _ in range(2):
        assert scanned(tmp_path)[0] == expected | {"edited/": FEBRUARY, "tags/tea/": FEBRUARY}


def test_the_day_of_the_build_is_no_date_for_a_page_without_a_source(tmp_path):
    commit(tmp_path, JANUARY, {"about.md": "---\ndate: 2023-05-01\n---\nAbout us"})
    stated = {"about/": "2023-05-01", "tags/": datetime.now(UTC).date(), "shop/": "2023-06-01"}
    built = {f"{path}index.html": page(f"{path} us") for path in stated}
    write_files(tmp_path / "site", built | {"sitemap.xml": listing(stated)})
    assert scanned(tmp_path)[0] == stated | {"tags/": None}


def test_links_to_the_next_and_to_recent_posts_make_no_listing(tmp_path):
    links = '<a href="/posts/one/">Green</a> <a href="/posts/two/">Black</a>'
    sources = {"about.md": "About us", "posts/_index.md": "All posts", "archive.md": "---\n---"}
    for name, day in {"one": FEBRUARY, "two": MARCH}.items():
        sources[f"posts/{name}.md"] = f"---\ndate: {day}\n---\nPost {name}"
    commit(tmp_path, JANUARY, sources)
    texts = {"about": "About us", "posts": "All posts", "archive": ""}
    texts |= {"posts/one": "Post one", "posts/two": "Post two"}
    write_files(tmp_path / "site", {f"{n}/index.html": page(t + links) for n, t in texts.items()})
    expected = {"about/": JANUARY, "posts/one/": FEBRUARY}
    assert scanned(tmp_path)[0] == expected | dict.fromkeys(
        ("posts/", "archive/", "posts/two/"), MARCH
    )


def test_of_two_files_that_share_a_passage_the_one_in_the_pages_language_counts(tmp_path):
    english = {"docs/en/guide.md": HELP, "parts/en/news.txt": NEWS, "docs/en/news.md": "All news"}
    commit(tmp_path, JANUARY, english)
    commit(tmp_path, MARCH, {name.replace("/en/", "/bn/"): text for name, text in english.items()})
    built = {"guide": page(HELP), "news": page(f"All news {NEWS}")}
    files = {f"{name}.html": f"<html lang=en>{html}" for name, html in built.items()}
    files |= {f"bn/{name}.html": f"<html lang=bn>{html}" for name, html in built.items()}
    write_files(tmp_path / "site", files | {f"{n}.html": page("Other") for n in range(4)})
    found = scanned(tmp_path)[0]
    assert [found[name] for name in files] == [JANUARY, JANUARY, MARCH, MARCH]


def test_dump_writes_a_report_on_request(tmp_path):
    commit(tmp_path, JANUARY, {"about.md": "About us"})
    write_files(tmp_path / "site", {"about.html": page("About us")})
    command = ("dump", "site", "--from", "site", "--base-url", BASE, "--report")
    assert "would be published" in sitemapng(*command, "site/r.html", cwd=tmp_path, expect=1).log
    sitemapng(*command, "why.html", cwd=tmp_path)
    assert "changed about.md" in (tmp_path / "why.html").read_text()


def test_a_post_whose_address_comes_from_its_metadata_finds_its_source(tmp_path):
    keys = {
        "green": "slug: green",
        "2023/black-tea": "title: 'Black Tea!'",
        "a/white": "url: /a/white/",
    }

    def posts(tags):
        texts = (f"---\ndate: 2023-05-01\n{key}\ntags: {tags}\n---\n" for key in keys.values())
        return {f"content/{number}.md": f"{text}Post {number}" for number, text in enumerate(texts)}

    commit(tmp_path, JANUARY, posts("a"))
    commit(tmp_path, FEBRUARY, posts("b"))
    built = {f"{path}/index.html": page(f"Post {number}") for number, path in enumerate(keys)}
    write_files(tmp_path / "site", built)
    assert scanned(tmp_path)[0] == {f"{path}/": "2023-05-01" for path in keys}
