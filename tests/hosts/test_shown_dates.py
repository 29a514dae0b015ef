"""`show_dates` under MkDocs, beside the plugin that it replaces."""

import re
from datetime import UTC, date, datetime

import pytest

from remotes import IN_CI, clone
from sitemapng import SitemapError, parse_config
from sites import MATERIAL, front_matter, mkdocs, mkdocs_site
from support import BASE, commit, dates, git, http_server, sitemapng, write_files

JANUARY, FEBRUARY, MARCH = "2024-01-31T23:30:05Z", "2024-02-09T08:00:00Z", "2024-07-01T10:00:00Z"
IGNORE = {".gitignore": "site/\nledger.jsonl\n__pycache__/"}
RIVAL = "git-revision-date-localized"
VARIABLES = """{% extends "base.html" %}{% block extrahead %}{% if page %}
{% for name, value in page.meta | dictsort if name.startswith("git_") %}
{{ name }}={{ value }}{% endfor %}{% endif %}{% endblock %}"""
IN_MARKDOWN = """# Tea

Updated *{{ git_revision_date_localized }}*, made {{git_creation_date_localized}}.

The site:
{{ GIT_SITE_REVISION_DATE_LOCALIZED }}
"""
CUSTOM = "%a %A %b %B %p %c %x %X|%d %-d %e %H %-H %I %-I %j %-m %y %U %V %z %:z %Z %% %q de"


def html_of(folder, path=""):
    return (folder / "site" / path / "index.html").read_text()


def shown(folder, path=""):
    """The texts of the dates on a page."""
    return re.findall(r'localized-plugin-\w+" title="[^"]*">(.*?)</span>', html_of(folder, path))


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize(
    "kind", ["date", "datetime", "iso_date", "iso_datetime", "timeago", "custom"]
)
def test_each_page_is_as_under_the_plugin_that_we_replace(tmp_path, kind, language):
    options = {"type": kind, "timezone": "Europe/Amsterdam", "enable_creation_date": True}
    options |= {"custom_format": CUSTOM, "exclude": ["old/*"]}
    pages = {"index.md": IN_MARKDOWN, "old/a.md": "Old", "b.md": front_matter(locale="pt-BR")}
    config = {"theme": MATERIAL | {"language": language, "custom_dir": "theme"}}
    config["markdown_extensions"] = ["attr_list"]
    mkdocs_site(tmp_path, pages, {"show_dates": options}, **config)
    commit(tmp_path, JANUARY, IGNORE | {"theme/main.html": VARIABLES})
    git(tmp_path, "tag", "v1")
    commit(tmp_path, FEBRUARY, {"docs/index.md": IN_MARKDOWN + "\nMore."})
    commit(tmp_path, MARCH, {"docs/c.md": "New"})
    paths = ("", "old/a", "b", "c")
    assert "no effect" not in mkdocs(tmp_path).log
    ours = [html_of(tmp_path, path) for path in paths]
    mkdocs(mkdocs_site(tmp_path, {}, plugins=[{RIVAL: options}], **config))
    theirs = [html_of(tmp_path, path) for path in paths]

    def alike(html):
        """Ours has the day inside a relative date, and its own script."""
        html = re.sub(r'(<span class="timeago"[^>]*>)[^<]*', r"\1", html)
        html = re.sub(r"(</span></span>)<span[^>]*-iso_date[^>]*>[^<]*</span>", r"\1", html)
        return re.sub(r"<(script|link)[^>]*timeago[^>]*>(</script>)?", "", html).split()

    assert list(map(alike, ours)) == list(map(alike, theirs))
    assert "_tag=v1" in ours[0] and ours[0].count(f"localized-plugin-{kind}") == 8


def test_the_date_of_creation_follows_renames_also_at_depth_one(tmp_path):
    origin, text = tmp_path / "origin", "A longer page about {}, which has enough words to tell."
    pages = {f"{name}.md": text.format(name * 9) + f" {name}" * 30 for name in "abcd"}
    pages |= {"stated.md": front_matter(date=date(2020, 5, 6))}
    pages |= {"pinned.md": front_matter(sitemap={"lastmod": "2024-03-03"})}
    options = {"enable_creation_date": True, "type": "iso_date", "timezone": "America/Lima"}
    commit(mkdocs_site(origin, pages, {"show_dates": options}, theme=MATERIAL), JANUARY, IGNORE)
    git(origin, "rm", "-q", "docs/a.md", "docs/b.md", "docs/c.md")
    moved = {
        "same": pages["a.md"],
        "x/edited": pages["b.md"] + " More.",
        "tea": pages["c.md"] + "!",
    }
    commit(origin, FEBRUARY, {f"docs/{name}.md": text for name, text in moved.items()})
    git(origin, "rm", "-q", "docs/d.md")
    commit(origin, MARCH, {"docs/unrelated.md": "Something else altogether."})
    expected = {
        "same": ["2024-01-31", "2024-01-31"],
        "x/edited": ["2024-02-09", "2024-01-31"],
        "tea": ["2024-02-09", "2024-01-31"],
        "unrelated": ["2024-07-01", "2024-07-01"],
        "stated": ["2024-01-31", "2020-05-06"],
        "pinned": ["2024-03-03", "2024-01-31"],
    }
    shallow = clone(origin, tmp_path / "clone")
    for folder in (origin, shallow):
        mkdocs(folder, env=IN_CI)
        assert {path: shown(folder, path) for path in expected} == expected
    assert "the date of creation of 1 page is unknown" in mkdocs(shallow).log
    assert (shown(shallow, "pinned"), shown(shallow, "tea")) == (["2024-03-03"], [])


@pytest.mark.parametrize("ledger", [None, "ledger.jsonl"])
def test_a_date_on_a_page_is_not_its_content(tmp_path, ledger):
    macro = "{{ page.meta.git_revision_date_localized_raw_iso_date }}"
    title = "# Tea of {{ git_site_revision_date_localized }}"
    text = f"{IN_MARKDOWN}\n## Since {macro}\n\n[Log](https://x.example/{macro})"
    post = front_matter("# Post\n\nOn {{ git_revision_date_localized }}", date=date(2023, 4, 5))
    pages = {
        "index.md": text,
        "titled.md": title,
        "a.md": "`{{ git_revision_date_localized }}`",
        "blog/posts/p.md": post,
    }
    options = {"show_dates": True, "ledger": ledger}
    mkdocs_site(tmp_path, pages, options, ["search", "macros", "blog"], theme=MATERIAL)
    commit(tmp_path, JANUARY, IGNORE)
    mkdocs(tmp_path)
    commit(tmp_path, MARCH, {"docs/new.md": "New"})
    mkdocs(tmp_path)
    assert min(dates(tmp_path / "site/sitemap.xml").items())[1] == JANUARY
    assert dates(tmp_path / "site/sitemap.xml")[f"{BASE}titled/"] == JANUARY
    assert "<title>Tea of July 1, 2024" in html_of(tmp_path, "titled")
    assert shown(tmp_path) == ["January 31, 2024", "July 1, 2024", "January 31, 2024"]
    assert html_of(tmp_path).count("Since 2024-01-31") == 3
    assert 'href="https://x.example/2024-01-31"' in html_of(tmp_path)
    assert "<code>{{ git_revision_date_localized }}</code>" in html_of(tmp_path, "a")
    assert shown(tmp_path, "blog") == ["April 5, 2023"]
    written = [*tmp_path.glob("site/**/*.html"), *tmp_path.glob("site/search/*.json")]
    assert not [path for path in written if "SITEMAPNGDATE" in path.read_text()]


@pytest.mark.parametrize("change", ["_hash[:7]", "_raw_date | lower"])
def test_a_macro_that_changes_a_value_gets_a_warning(tmp_path, change):
    pages = {"a.md": "{{ page.meta.git_revision_date_localized%s }}".replace("%s", change)}
    commit(mkdocs_site(tmp_path, pages, {"show_dates": True}, ["macros"]), JANUARY, IGNORE)
    assert "a.md: a macro changes a date or a hash" in mkdocs(tmp_path, expect=1).log


@pytest.mark.parametrize("plugins", [[], ["offline"]])
def test_a_site_without_an_address_shows_its_dates(tmp_path, plugins):
    options = {"show_dates": True, "publish_ledger": True}
    origin = tmp_path / "origin"
    mkdocs_site(origin, {"index.md": "A"}, options, plugins, theme=MATERIAL, site_url=None)
    commit(origin, JANUARY, IGNORE)
    commit(origin, MARCH)
    shallow = clone(origin, tmp_path / "clone")
    log = mkdocs(shallow, env=IN_CI, expect=0 if plugins else 1).log
    assert "site_url is not set" in log and not list(shallow.glob("site/sitemap*"))
    assert shown(shallow) == ["January 31, 2024"]
    assert "the last change to 1 page is unknown" in mkdocs(shallow, "build").log


def test_an_option_that_can_have_no_effect_says_so_once(tmp_path):
    commit(mkdocs_site(tmp_path, {"a.md": "A", "b.md": "B"}, {"show_dates": True}), MARCH, IGNORE)
    assert mkdocs(tmp_path).log.count("show_dates has no effect") == 1
    write_files(tmp_path, {"sitemapng.toml": 'show_dates = true\nbase_url = "https://example.org"'})
    log = sitemapng("dump", "site", "--from", "site", cwd=tmp_path).log
    assert log.count("show_dates has no effect") == 1


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"fallback_to_build_date": True}, "'show_dates.fallback_to_build_date' is not needed"),
        ({"ignored_commits_file": "a"}, "option ignore_revs"),
        ({"type": "time-ago"}, "Did you mean 'timeago'?"),
        ({"timezone": "Amsterdam"}, "'show_dates.timezone' must be a time zone"),
        ({"locale": "german"}, "'show_dates.locale' must be a language code"),
        ("timeago", "'show_dates' must be true or false or a table"),
    ],
)
def test_a_bad_option_says_what_to_do(table, words):
    with pytest.raises(SitemapError, match=re.escape(words)):
        parse_config({"show_dates": table})


@pytest.mark.browser
@pytest.mark.parametrize("generator", ["mkdocs", "zensical"])
def test_timeago_in_a_browser(tmp_path, launch_browser, generator):
    browser = launch_browser()
    pages = {"index.md": "[Tea](tea.md)", "tea.md": front_matter(updated=date(2024, 6, 30))}
    theme = MATERIAL | {"features": ["navigation.instant"], "language": "de"}
    with http_server(tmp_path / "site") as server:
        options = {"show_dates": {"type": "timeago"}}
        mkdocs_site(tmp_path, pages, options, theme=theme, site_url=server.url)
        commit(tmp_path, FEBRUARY, IGNORE)
        mkdocs(tmp_path, "build", program=generator)
        if generator == "zensical":
            sitemapng("dump", cwd=tmp_path)
        with browser.new_context(java_script_enabled=False) as context:
            (page := context.new_page()).goto(server.url)
            assert page.inner_text(".md-source-file").strip() == "9. Februar 2024"
        with browser.new_context() as context:
            page, requests = context.new_page(), []
            page.on("request", lambda request: requests.append(request.url))
            page.clock.set_fixed_time(datetime(2024, 6, 30, 15, tzinfo=UTC))
            page.goto(server.url, wait_until="networkidle")
            assert page.inner_text(".md-source-file").strip() == "vor 4 Monaten"
            page.evaluate("window.isSamePage = true")
            page.click("article a[href$='tea/']")
            page.get_by_text("heute").wait_for()
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            assert page.inner_text(".md-source-file").strip() == "30. Juni 2024"
            assert page.evaluate("window.isSamePage")
            assert all(url.startswith((server.url, "blob:", "data:")) for url in requests)
