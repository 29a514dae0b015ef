"""A scan keeps what the sitemap of the folder's generator knew."""

import os
import shutil
import time
from datetime import UTC, datetime

import pytest

from audit.samples import dated, image, index, links, listing, page, url, urlset
from sitemapng import SitemapError
from sitemapng.model.reasons import Reason
from support import (
    BASE,
    NS,
    alternates,
    commit,
    dates,
    dump,
    git,
    pipeline,
    run,
    sitemapng,
    snapshot,
    url_elements,
    urls,
    write_files,
)

HOME = page('<meta name="generator" content="Hugo">')
PAIR = links(en="a/", de="de/a/")
SITE = {
    "index.html": HOME,
    "a/index.html": page(),
    "de/a/index.html": page(),
    "clean.html": page(),
    "thanks/index.html": page(),
    "cv.pdf": "%PDF",
    "invoice.pdf": "%PDF",
    "i.png": "PNG",
    "sitemap.xml": urlset(
        url(""),
        url("a/", f"<lastmod>2024-05-01T12:00:00+02:00</lastmod>{PAIR}{image()}"),
        url("de/a/", f"<lastmod>2024-04-01</lastmod><priority>0.3</priority>{PAIR}"),
        dated("clean", "2024-03-01"),
        dated("cv.pdf", "2024-02-01"),
    ),
}
DATES = {
    BASE: None,
    f"{BASE}a/": "2024-05-01T10:00:00Z",
    f"{BASE}de/a/": "2024-04-01",
    f"{BASE}clean": "2024-03-01",
    f"{BASE}cv.pdf": "2024-02-01",
}


def scan(**options):
    return {"scan": {"type": "filesystem", "path": "out"} | options}


def dump_twice(folder, **options):
    """Dump into the scanned folder. The second time changes no byte."""
    warnings = dump(folder, providers=scan(), **options)
    first = snapshot(folder / "out")
    dump(folder, providers=scan(), **options)
    assert snapshot(folder / "out") == first
    return warnings


@pytest.mark.parametrize(
    "options", [{}, {"gzip": True}, {"images": True}, {"ledger": "ledger.jsonl"}]
)
def test_its_omissions_documents_alternates_and_dates_are_kept(tmp_path, options):
    sitemap = write_files(tmp_path / "out", SITE) / "sitemap.xml"
    assert dump_twice(tmp_path, **options) == []
    assert dates(sitemap) == DATES
    assert alternates(sitemap)[f"{BASE}a/"] == {
        "en": f"{BASE}a/",
        "de": f"{BASE}de/a/",
        "x-default": f"{BASE}a/",
    }
    found = url_elements(sitemap)
    assert found[f"{BASE}de/a/"].findtext("s:priority", namespaces=NS) == "0.3"
    assert found[f"{BASE}a/"].findtext(".//image:loc", namespaces=NS) == f"{BASE}i.png"
    assert b"thanks" not in sitemap.read_bytes()
    with pipeline(tmp_path, providers=scan()).collect() as collected:
        (omitted,) = collected.left_out_entries()
    assert omitted.explain() == "not in the generator's sitemap: sitemap.xml"


@pytest.mark.parametrize(
    "options",
    [
        {"url_style": "bare"},
        {"include_sitemaps": [f"{BASE}shop/sitemap.xml", "https://other.example/sitemap.xml"]},
        {"sitemap_base_url": "https://cdn.example/maps/", "max_urls": 2},
    ],
)
def test_a_second_dump_agrees_whatever_the_first_wrote(tmp_path, options):
    write_files(tmp_path / "out", SITE)
    assert dump_twice(tmp_path, **options) == []
    sitemaps = b"".join(path.read_bytes() for path in (tmp_path / "out").glob("sitemap*.xml"))
    assert (sitemaps.count(b"<url>"), b"thanks" in sitemaps) == (len(DATES), False)


def test_an_omitted_page_stays_out_after_an_edit_until_its_generator_lists_it(tmp_path):
    sitemap = write_files(tmp_path / "out", SITE) / "sitemap.xml"
    dump(tmp_path, providers=scan(), exclude="/thanks/")
    for text in ("One", "Two"):
        write_files(tmp_path / "out", {"thanks/index.html": page(body=text)})
        dump_twice(tmp_path)
        assert dates(sitemap) == DATES
    assert sitemap.read_text().endswith("<!-- sitemapng omits: older pages -->\n")
    write_files(tmp_path / "out", {"sitemap.xml": listing("", "thanks/")})
    dump_twice(tmp_path)
    assert urls(sitemap) == [BASE, f"{BASE}thanks/"]


def test_where_the_generator_omitted_nothing_no_page_is_held_back(tmp_path):
    files = {"index.html": HOME, "a.html": page(), "404.html": page()}
    sitemap = write_files(tmp_path / "out", files | {"sitemap.xml": listing("", "a.html")})
    dump(tmp_path, providers=scan(), exclude="/a")
    write_files(tmp_path / "out", {"new.html": page()})
    dump_twice(tmp_path)
    assert urls(sitemap / "sitemap.xml") == [BASE, f"{BASE}a.html", f"{BASE}new.html"]


def plain_site(folder, sign):
    """A folder whose sitemap lacks `secret.html`, with one sign that a generator wrote it."""
    files = dict.fromkeys(("index.html", "a.html", "b.html", "secret.html"), page())
    files["sitemap.xml"] = listing("", "a.html", "b.html")
    tagged = {"home page": ["index.html"], "other pages": ["a.html", "b.html"]}.get(sign, ())
    write_files(folder / "out", files | dict.fromkeys(tagged, HOME))
    if sign in ("tracked", "untracked"):
        commit(folder, "2024-01-01T10:00:00Z", {".gitignore": "out" * (sign == "untracked")})
    return folder / "out/sitemap.xml"


SIGNS = {"home page": True, "other pages": True, "untracked": True, "tracked": False, "none": False}
# How release 0.2.0 noted two omitted pages.
OLD_NOTE = "<!-- sitemapng omits: 3f0a1b2c3d e49f8e7d6c -->\n"


@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("between", ["nothing", "a scan", "a list", "both", "release 0.2.0"])
def test_a_page_that_a_sitemap_omits_is_never_listed_on_a_guess(tmp_path, sign, between):
    sitemap = plain_site(tmp_path, sign)
    if between in ("a scan", "both"):
        dump(tmp_path, providers=scan(unlisted=None if SIGNS[sign] else "exclude"))
    for _ in range(2 * (between in ("a list", "both", "release 0.2.0"))):
        dump(tmp_path, ["/", "/a.html", "/b.html"])
    if between == "release 0.2.0":
        sitemap.write_text(sitemap.read_text().partition("<!-- sitemapng omits")[0] + OLD_NOTE)
    if not SIGNS[sign] and between in ("nothing", "a list"):
        before = snapshot(tmp_path / "out")
        with pytest.raises(SitemapError, match=r"lacks 1 page of its folder: secret\.html\. "):
            dump(tmp_path, providers=scan())
        assert snapshot(tmp_path / "out") == before
        dump(tmp_path, providers=scan(unlisted="exclude"))
    dump_twice(tmp_path)
    assert urls(sitemap) == [BASE, f"{BASE}a.html", f"{BASE}b.html"]


@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (["--unlisted", "include"], 202),
        (["--unlisted", "exclude"], 1),
        (["--exclude", "[0-9]*"], 2),
    ],
)
def test_where_nothing_tells_the_run_stops_and_one_flag_decides_for_good(tmp_path, flags, count):
    pages = {f"{number}.html": page() for number in range(200)}
    write_files(tmp_path / "out", pages | {"index.html": page(), "sitemap.xml": listing("")})
    command = ("dump", "out", "--from", "out", "--base-url", BASE)
    log = sitemapng(*command, cwd=tmp_path, expect=1).log
    assert (
        "lacks 200 pages of its folder: 0.html, 1.html, 10.html, 100.html, 101.html and 195" in log
    )
    assert "--unlisted exclude" in log and "--unlisted include" in log
    sitemapng(*command, *flags, cwd=tmp_path)
    write_files(tmp_path / "out", {"new.html": page()})
    sitemapng(*command, *(flags if "--exclude" in flags else ()), cwd=tmp_path)
    assert len(urls(tmp_path / "out/sitemap.xml")) == count


def site_in_git(folder, generator):
    """The sitemap lacks `secret.html`, which is as old as it is, and two newer pages."""
    html = page(f'<meta name="generator" content="{generator}">' if generator else "")
    files = {f"out/{name}.html": html for name in ("index", "secret")}
    commit(folder, "2024-01-01T10:00:00Z", files | {"out/sitemap.xml": listing("")})
    edited = html.replace("</body>", "Edited</body>")
    commit(folder, "2024-02-01T10:00:00Z", {"out/later.html": html, "out/secret.html": edited})
    write_files(folder, {"out/uncommitted.html": html, "out/ignored.html": html})
    write_files(folder, {".gitignore": "ignored.html"})
    return folder / "out/sitemap.xml"


@pytest.mark.parametrize("generator", ["Adobe Dreamweaver", None])
def test_a_page_that_git_shows_to_be_newer_than_the_sitemap_is_listed(tmp_path, generator):
    sitemap = site_in_git(tmp_path, generator)
    if generator is None:
        with pytest.raises(SitemapError, match=r"folder: ignored\.html, secret\.html\. "):
            dump(tmp_path, providers=scan())
        dump(tmp_path, providers=scan(unlisted="exclude"))
    dump_twice(tmp_path)
    expected = [BASE, f"{BASE}later.html", f"{BASE}uncommitted.html"]
    assert urls(sitemap) == expected
    commit(tmp_path, "2024-03-01T10:00:00Z")
    git(tmp_path, "mv", "out/secret.html", "out/renamed.html")
    commit(tmp_path, "2024-04-01T10:00:00Z", {"out/z.html": page(body="New")})
    dump_twice(tmp_path)
    assert urls(sitemap) == [*expected, f"{BASE}z.html"]


def test_a_shallow_clone_fetches_the_history_that_shows_a_page_to_be_newer(tmp_path):
    site_in_git(tmp_path / "origin", "Adobe Dreamweaver")
    git(tmp_path, "clone", "-q", "--depth=1", (tmp_path / "origin").as_uri(), "clone")
    dump(tmp_path / "clone", providers=scan(), fetch_history=True)
    assert urls(tmp_path / "clone/out/sitemap.xml") == [BASE, f"{BASE}later.html"]


def test_a_private_page_that_is_added_to_a_committed_build_stays_out(tmp_path):
    sitemap = site_in_git(tmp_path, "Hugo 0.140.0")
    dump_twice(tmp_path)
    assert urls(sitemap) == [BASE]


def test_a_sitemap_that_was_written_after_the_last_commit_shows_no_page_to_be_newer(tmp_path):
    site_in_git(tmp_path, None).write_text(listing("", "later.html"))
    with pytest.raises(SitemapError, match=r"secret\.html, uncommitted\.html\. "):
        dump(tmp_path, providers=scan())


@pytest.mark.parametrize("use_sitemaps", [True, False])
@pytest.mark.parametrize("generator", [None, "Adobe Dreamweaver", "Hugo"])
def test_max_removed_guards_a_scanned_sitemap_unless_it_is_a_generators(
    tmp_path, generator, use_sitemaps
):
    home = page(f'<meta name="generator" content="{generator}">' if generator else "")
    by_hand = listing("", *(f"shop/{number}" for number in range(500)))
    sitemap = write_files(tmp_path / "out", {"index.html": home, "sitemap.xml": by_hand})
    git(tmp_path, "init", "-q")
    providers = scan(use_sitemaps=use_sitemaps)
    if generator != "Hugo":
        with pytest.raises(SitemapError, match="would shrink from 501 URLs to 1"):
            dump(tmp_path, providers=providers)
        assert (sitemap / "sitemap.xml").read_text() == by_hand
    dump(tmp_path, providers=providers, **({} if generator == "Hugo" else {"max_removed": "100%"}))
    assert urls(sitemap / "sitemap.xml") == [BASE]


def test_odd_file_names_are_matched_and_omitted_in_any_locale(tmp_path):
    files = dict.fromkeys(("index.html", "café.html", "two  spaces é.html"), HOME)
    write_files(tmp_path / "out", files | {"sitemap.xml": listing("", "café.html")})
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for _ in range(2):
        sitemapng("dump", "out", "--from", "out", "--base-url", BASE, cwd=tmp_path, env=env)
        assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}caf%C3%A9.html"]


def test_without_a_generators_sitemap_each_dump_starts_afresh(tmp_path):
    stated = page('<meta property="article:modified_time" content="2024-01-01">')
    write_files(tmp_path / "out", {"index.html": stated})
    dump_twice(tmp_path)
    write_files(tmp_path / "out", {"index.html": page(), "new.html": page()})
    dump_twice(tmp_path)
    assert dates(tmp_path / "out/sitemap.xml") == {BASE: None, f"{BASE}new.html": None}


def test_another_provider_or_the_option_lists_an_omitted_page(tmp_path):
    write_files(tmp_path / "out", SITE)
    dump(tmp_path, ["/thanks/"], providers=scan(), output="one")
    assert urls(tmp_path / "one/sitemap.xml") == sorted([*DATES, f"{BASE}thanks/"])
    dump(tmp_path, providers=scan(use_sitemaps=False), output="two")
    paths = ("", "a/", "clean.html", "de/a/", "thanks/")
    assert dates(tmp_path / "two/sitemap.xml") == {BASE + path: None for path in paths}


@pytest.mark.parametrize("old", ["http://localhost:1313/", "https://old.example/blog/", "/"])
def test_the_generator_may_have_had_another_base_url(tmp_path, old):
    write_files(tmp_path / "out", SITE | {"sitemap.xml": SITE["sitemap.xml"].replace(BASE, old)})
    assert dump_twice(tmp_path) == []
    assert dates(tmp_path / "out/sitemap.xml") == DATES
    assert alternates(tmp_path / "out/sitemap.xml")[f"{BASE}a/"]["de"] == f"{BASE}de/a/"


@pytest.mark.parametrize("base", [f"{BASE}docs", "https://old.example/manual"])
def test_the_home_page_of_a_sub_path_may_lack_its_slash(tmp_path, base):
    sitemap = listing("", "/a", base=base).replace(
        "</loc>", "</loc><lastmod>2024-01-01</lastmod>", 1
    )
    files = dict.fromkeys(("index.html", "a/index.html", "off.html"), HOME)
    write_files(tmp_path / "out", files | {"sitemap.xml": sitemap})
    assert dump_twice(tmp_path, base_url=f"{BASE}docs/") == []
    assert dates(tmp_path / "out/sitemap.xml") == {
        f"{BASE}docs/": "2024-01-01",
        f"{BASE}docs/a": None,
    }


def test_an_index_of_one_sitemap_for_each_language(tmp_path):
    files = {
        "sitemap.xml": index("en/sitemap.xml", "de/sitemap.xml"),
        "en/sitemap.xml": urlset(url(""), url("a/", f"<lastmod>2024-05-01</lastmod>{PAIR}")),
        "de/sitemap.xml": urlset(url("de/a/", PAIR)),
        "de/danke.html": page(),
    }
    write_files(tmp_path / "out", SITE | files)
    assert dump_twice(tmp_path) == []
    expected = {BASE: None, f"{BASE}a/": "2024-05-01", f"{BASE}de/a/": None}
    assert dates(tmp_path / "out/sitemap.xml") == expected
    assert len(alternates(tmp_path / "out/sitemap.xml")) == 2


@pytest.mark.parametrize("folder", ["", "docs/"])
def test_what_our_plugin_kept_out_stays_out(tmp_path, folder):
    settings = f"site_name: S\nsite_url: {BASE}{folder}\nsite_dir: out/{folder}\n"
    files = {
        "mkdocs.yml": settings + "theme: material\nplugins: [sitemapng: {files: '*.pdf'}]",
        "docs/index.md": "# Home",
        "docs/guide.md": "# Guide",
        "docs/secret.md": "---\nsitemap: false\n---\n# Secret",
        "docs/manual.pdf": "%PDF",
    }
    commit(tmp_path, "2024-01-01T10:00:00Z", files)
    run("mkdocs", "build", "--quiet", cwd=tmp_path)
    assert dump_twice(tmp_path) == []
    entry_point = tmp_path / "out" / ("sitemap.xml" if folder else "sitemap-index.xml")
    paths = ("", "guide/", "manual.pdf")
    assert dates(entry_point) == {BASE + folder + path: "2024-01-01T10:00:00Z" for path in paths}


def test_our_list_for_one_language_hides_none_of_its_documents(tmp_path):
    dump(tmp_path, [{"url": "zh/"}], output="out/zh")
    site = {"index.html": HOME, "zh/index.html": HOME, "zh/off.html": page(), "zh/a.pdf": "%PDF"}
    write_files(tmp_path / "out", site | {"sitemap.xml": listing("", "zh/", "zh/a.pdf")})
    dump_twice(tmp_path)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}zh/", f"{BASE}zh/a.pdf"]
    log = sitemapng("dump", "out", "--from", "out", "--base-url", BASE, cwd=tmp_path).log
    assert "zh/sitemap.xml: this sitemap omits 1 page" in log


def test_a_scan_inside_a_hosts_build_does_not_read_the_build_before(tmp_path):
    options = {"providers": {"scan": {"type": "filesystem", "path": "output"}}}
    settings = f"SITEURL = '{BASE}'\nPLUGINS = ['pelican_sitemapng']\nSITEMAPNG = {options}"
    write_files(
        tmp_path, {"pelicanconf.py": settings, "content/a.md": "Title: A\nDate: 2024-01-01"}
    )
    run("pelican", "content", cwd=tmp_path)
    write_files(tmp_path, {"output/by-hand.html": page()})
    run("pelican", "content", cwd=tmp_path)
    assert f"{BASE}by-hand.html" in urls(tmp_path / "output/sitemap.xml")


def now(seconds_ago=0):
    return datetime.fromtimestamp(int(time.time()) - seconds_ago, UTC).isoformat()


@pytest.mark.parametrize(
    ("stated", "kept"),
    [
        (lambda: ["2024-01-01"] * 3, 0),
        (lambda: [now(300)] * 3, 0),
        (lambda: [f"2024-01-01T10:00:{n:02}Z" for n in range(12)], 0),
        (lambda: [now(), "2024-01-01T10:00:00Z"], 1),
        (lambda: ["2024-01-01T10:00:00Z"] * 3, 3),
        (lambda: [now(300), "2024-01-01T10:00:00Z"], 2),
    ],
    ids=["one day", "just now", "one minute", "one undated", "one post", "fresh commit"],
)
def test_the_dates_of_the_build_are_dropped(tmp_path, stated, kept):
    rows = {f"{n}.html": date for n, date in enumerate(stated())}
    sitemap = urlset(*(dated(*row) for row in rows.items()))
    write_files(tmp_path / "out", dict.fromkeys(rows, page()) | {"sitemap.xml": sitemap})
    dump_twice(tmp_path)
    found = dates(tmp_path / "out/sitemap.xml")
    assert (len(found), len(list(filter(None, found.values())))) == (len(rows), kept)


@pytest.mark.parametrize(("seconds_ago", "has_feed"), [(300, False), (300, True), (10**6, True)])
def test_jekylls_build_dates_are_dropped_after_a_slow_build_or_a_copy(
    tmp_path, seconds_ago, has_feed
):
    start, checkout, fresh = now(seconds_ago), now(seconds_ago + 90), now(seconds_ago + 200)
    rows = {"note.html": start, "static.html": checkout, "cv.pdf": checkout, "fresh.html": fresh}
    rows["post.html"] = "2023-01-01T00:00:00Z"
    tag = '<meta name="generator" content="Jekyll v4.3.1" />'
    stated = f'<meta property="article:published_time" content="{start}">'
    files = dict.fromkeys(("index.html", "post.html", "fresh.html"), page(tag))
    files |= {"note.html": page(tag + stated), "static.html": page(), "cv.pdf": "%PDF"}
    files["sitemap.xml"] = urlset(url(""), *(dated(*row) for row in rows.items()))
    if has_feed:
        generator = '<generator uri="https://jekyllrb.com/" version="4.3.1">Jekyll</generator>'
        files["feed.xml"] = f"<feed>{generator}<updated>{start}</updated></feed>"
    write_files(tmp_path / "out", files)
    dump_twice(tmp_path)
    assert dates(tmp_path / "out/sitemap.xml") == {
        BASE + path: None for path in ("", "note.html", "static.html", "cv.pdf")
    } | {
        f"{BASE}post.html": rows["post.html"],
        f"{BASE}fresh.html": fresh.replace("+00:00", "Z") if has_feed else None,
    }


def test_a_sitemap_that_nobody_keeps_up_does_not_freeze_a_date(tmp_path):
    sitemap = urlset(dated("", "2020-01-01"), dated("a.html", "2020-02-02"))
    files = {"out/index.html": page(), "out/a.html": page(), "out/sitemap.xml": sitemap}
    commit(tmp_path, "2021-01-01T10:00:00Z", files)
    dump_twice(tmp_path)
    commit(tmp_path, "2024-01-01T10:00:00Z", {"out/a.html": page(body="News")})
    dump_twice(tmp_path)
    expected = {BASE: "2020-01-01", f"{BASE}a.html": "2024-01-01T10:00:00Z"}
    assert dates(tmp_path / "out/sitemap.xml") == expected
    shutil.rmtree(tmp_path / ".git")
    os.utime(tmp_path / "out/index.html", (time.time() + 86_400,) * 2)
    dump_twice(tmp_path)
    assert dates(tmp_path / "out/sitemap.xml") == expected | {BASE: None}


@pytest.mark.parametrize(
    ("sitemap", "warning"),
    [
        (urlset(), None),
        (listing("x/", "y/", base="https://other.example/"), None),
        (listing("", "a.html")[:-20], "the pages it omits are listed"),
        (listing("", "a.html", "gone.html"), f"{BASE}gone.html is no longer listed"),
    ],
    ids=["empty", "another site's", "cut short", "dead URL"],
)
def test_a_sitemap_that_is_wrong_costs_no_page(tmp_path, sitemap, warning):
    write_files(tmp_path / "out", {"index.html": HOME, "a.html": page(), "sitemap.xml": sitemap})
    warnings = dump_twice(tmp_path)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE, f"{BASE}a.html"]
    assert [warning in each for each in warnings] == [True] * bool(warning)


def test_a_pages_own_reason_comes_first(tmp_path):
    stub = page('<meta http-equiv="refresh" content="0; url=/">')
    write_files(tmp_path / "out", SITE | {"old/index.html": stub})
    with pipeline(tmp_path, providers=scan()).collect() as collected:
        assert dict(collected.left_out) == {Reason.OMITTED: 1, Reason.REDIRECT: 1}
