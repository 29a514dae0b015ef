"""`zensical build && sitemapng dump`, on real builds."""

import json
import shutil
import sys
from datetime import date

import pytest

from sites import MATERIAL, front_matter, mkdocs, mkdocs_site
from support import (
    BASE,
    commit,
    dates,
    git,
    http_server,
    run,
    sitemapng,
    snapshot,
    urls,
    write_files,
)

FIRST, SECOND, THIRD = (f"2024-0{month}-01T10:00:00Z" for month in (5, 6, 7))
PAGES = {
    "index.md": "# Home",
    "guide/README.md": "# Guide\n\n--8<-- 'parts/note.txt'",
    "größe & 100% (1).md": "# Odd",
    "stated.md": front_matter("# Stated", sitemap={"lastmod": "2020-02-02", "priority": 0.3}),
    "tags.md": "# Tags\n\n<!-- material/tags -->",
    "off.md": front_matter(sitemap=False),
    "private.md": front_matter(private=True),
    "soon.md": front_matter(draft=True),
    "404.md": "# Lost",
    "hr/pay.md": "# Pay",
    "team/.meta.yml": "sitemap:\n  enabled: false",
    "team/deep/a.md": front_matter(sitemap={"priority": 1}),
    "team/open.md": front_matter("# Open", sitemap={"enabled": True}),
    "static.html": "<p>Static</p>",
    "manual.pdf": b"%PDF",
    "blog/index.md": "# Blog",
    "blog/posts/a.md": front_matter(
        "# First *Post*!",
        date={"created": date(2022, 1, 1), "updated": date(2024, 8, 1)},
        categories=["Tea"],
        tags=["green"],
    ),
    "blog/posts/b.md": front_matter("# Part 1", date=date(2024, 9, 1)),
    "blog/posts/c.md": front_matter("# Part 10", date=date(2024, 9, 1), sitemap=False),
    "blog/posts/d.md": front_matter("# Part 1", date=date(2024, 10, 1), slug="other"),
    "blog/posts/e.md": front_matter("# Part 1", date=date(2024, 11, 1), draft=True),
}
OPTIONS = {"exclude": ["/hr/"], "files": ["*.pdf"]}


def project(folder, options=OPTIONS, **config):
    plugins = ["meta", "tags", {"blog": {"pagination_per_page": 3}}]
    config = {"theme": MATERIAL, "markdown_extensions": ["pymdownx.snippets"]} | config
    mkdocs_site(folder, PAGES, options, plugins, **config)
    commit(folder, FIRST, {"parts/note.txt": "Old", ".gitignore": "site\n.cache\nledger.jsonl"})
    commit(folder, SECOND, {"parts/note.txt": "New"})
    return folder


def build_and_dump(folder, *arguments, **options):
    run("zensical", "build", cwd=folder, **options)
    return sitemapng("dump", *arguments, cwd=folder, **options).log


def listed(folder, name="sitemap-index.xml"):
    return {url.removeprefix(BASE): day for url, day in dates(folder / "site" / name).items()}


@pytest.fixture(scope="module")
def dumped_once(tmp_path_factory):
    build_and_dump(folder := project(tmp_path_factory.mktemp("dumped")))
    return folder


@pytest.fixture
def dumped_site(dumped_once, tmp_path):
    return shutil.copytree(dumped_once, tmp_path / "project")


def test_a_site_that_migrates_gets_what_the_plugin_gave(tmp_path):
    site = project(tmp_path, OPTIONS | {"ledger": "ledger.jsonl"})
    mkdocs(site)
    plugin, ledger = listed(site), (site / "ledger.jsonl").read_text()
    assert "Warning" not in build_and_dump(site)
    # Zensical leaves brackets as they are, and its theme needs that spelling.
    odd = "gr%C3%B6%C3%9Fe%20%26%20100%25%20"
    plugin[odd + "(1)/"] = plugin.pop(odd + "%281%29/")
    assert listed(site) == plugin
    assert plugin == {
        "": FIRST,
        "guide/": SECOND,
        odd + "(1)/": FIRST,
        "stated/": "2020-02-02",
        "tags/": "2024-08-01",
        "team/open/": FIRST,
        "manual.pdf": FIRST,
        "blog/": "2024-10-01",
        "blog/page/2/": "2024-08-01",
        "blog/2022/01/01/first-post/": "2024-08-01",
        "blog/2024/09/01/part-1/": "2024-09-01",
        "blog/2024/10/01/other/": "2024-10-01",
        "blog/archive/2022/": "2024-08-01",
        "blog/archive/2024/": "2024-10-01",
        "blog/category/tea/": "2024-08-01",
    }
    assert listed(site, "sitemap.xml").keys() == plugin.keys() - {"manual.pdf"}
    assert listed(site, "sitemap.xml.gz") == listed(site, "sitemap.xml")
    assert (site / "ledger.jsonl").read_text() == ledger


def test_a_move_keeps_the_dates_of_pages_whose_title_is_not_their_heading(tmp_path):
    pages = {"index.md": "Text", "in-nav.md": "# Heading", "no_heading.md": "Text"}
    nav = ["index.md", {"Guide": [{"Its name": "in-nav.md"}, "no_heading.md"]}]
    mkdocs_site(tmp_path, pages, {"ledger": "ledger.jsonl"}, theme=MATERIAL, nav=nav)
    commit(tmp_path, FIRST, {".gitignore": "site\n.cache\nledger.jsonl"})
    mkdocs(tmp_path)
    build_and_dump(tmp_path)
    assert list(listed(tmp_path, "sitemap.xml").values()) == [FIRST] * 3


def test_every_way_to_ask_gives_the_same_bytes(tmp_path, dumped_site):
    site = dumped_site
    first = snapshot(site / "site")
    sitemapng("dump", cwd=site)
    assert snapshot(site / "site") == first
    build_and_dump(site, "site", "--from", "site", "--base-url", BASE)
    assert snapshot(site / "site") == first
    for arguments in (["--config", "project/mkdocs.yml"], ["--from", "project/site"]):
        (site / "site/sitemap.xml").unlink()
        sitemapng("dump", *arguments, cwd=tmp_path)
        assert snapshot(site / "site") == first


@pytest.mark.parametrize(
    ("folder", "for_run", "for_export"),
    [
        ("project", [], []),
        ("project", ["--from", "site", "--base-url", BASE], ["site"]),
        (".", ["--from", "project/site"], []),
        (".", ["--config", "project/mkdocs.yml"], ["--config", "project/mkdocs.yml"]),
    ],
)
def test_run_and_export_give_the_bytes_of_dump(tmp_path, dumped_site, folder, for_run, for_export):
    site = dumped_site
    dumped = snapshot(site / "site")
    run("zensical", "build", cwd=site)
    sitemapng("run", *for_run, cwd=tmp_path / folder)
    sitemapng("export", *for_export, cwd=tmp_path / folder)
    assert snapshot(site / "site") == dumped


def test_a_dump_into_another_folder_follows_the_sites_rules_and_leaves_it_alone(tmp_path):
    pages = {f"{name}.md": "Text" for name in ("index", "barred", "moved")}
    pages["off.md"] = front_matter(sitemap=False)
    rules = {"robots.txt": "User-agent: *\nDisallow: /barred/", "_redirects": "/moved/ / 301!"}
    commit(mkdocs_site(tmp_path, pages | rules), FIRST)
    run("zensical", "build", cwd=tmp_path)
    built = snapshot(tmp_path / "site")
    sitemapng("dump", "a", "--from", "site", cwd=tmp_path)
    warning = "site/sitemap.xml: the site's own sitemap still lists 1 private page, such as off/"
    assert warning in sitemapng("dump", "b", cwd=tmp_path).log
    sitemapng("run", cwd=tmp_path)
    assert warning in sitemapng("export", "c", cwd=tmp_path).log
    assert snapshot(tmp_path / "site") == built
    assert dates(tmp_path / "a/sitemap.xml") == {BASE: FIRST}
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b") == snapshot(tmp_path / "c")


def test_a_shallow_clone_gets_its_history_and_the_ledger_moves_a_date(tmp_path):
    origin = project(tmp_path / "origin", OPTIONS | {"ledger": "ledger.jsonl"})
    commit(origin, THIRD, {"README": "Text"})
    git(tmp_path, "clone", "-q", "--depth", "1", origin.as_uri(), "clone")
    build_and_dump(clone := tmp_path / "clone", env={"CI": "true"})
    assert (listed(clone)[""], listed(clone)["guide/"]) == (FIRST, SECOND)
    write_files(clone, {"docs/index.md": "# Home\n\nNew words."})
    build_and_dump(clone, env={"CI": "true"})
    assert listed(clone)[""] > THIRD
    assert listed(clone)["guide/"] == SECOND


def test_zensical_toml_with_folders_of_its_own_and_a_theme_among_the_docs(tmp_path):
    config = f"""
        [project]
        site_name = "Test"
        site_url = "{BASE}v1"
        docs_dir = "text"
        site_dir = "public"
        use_directory_urls = false
        theme.custom_dir = "text/overrides"
        [project.plugins.sitemapng]
        exclude = ["/b.html"]
    """
    files = {
        "zensical.toml": config,
        "sitemapng.toml": 'exclude = ["/c.html"]',
        "text/overrides/main.html": '{% extends "base.html" %}',
        "text/saved.md": b"\xef\xbb\xbf---\r\nsitemap: false\r\n...\r\nText",
        "text/unclear.md": front_matter(sitemap="maybe"),
    }
    commit(tmp_path, FIRST, files | {f"text/{name}.md": "Text" for name in ("index", *"abc")})
    assert (
        "unclear.md: sitemap must be true, false or a table of values, not 'maybe'"
        in build_and_dump(tmp_path)
    )
    assert dates(tmp_path / "public/sitemap.xml") == {
        f"{BASE}v1/index.html": FIRST,
        f"{BASE}v1/a.html": FIRST,
    }


def test_inherited_config_environment_and_python_tags(tmp_path):
    files = {
        "base.yml": "site_name: Test\nplugins:\n  sitemapng:\n    exclude: [/a/]",
        "mkdocs.yml": """
            INHERIT: base.yml
            site_url: !ENV [DOCS_URL, "https://unset.example/"]
            markdown_extensions:
              - toc:
                  slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
        """,
        "docs/index.md": "# Home",
        "docs/a.md": "# A",
    }
    build_and_dump(write_files(tmp_path, files), env={"DOCS_URL": BASE})
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]


def test_mkdocstrings_and_macros_date_a_page(tmp_path):
    pages = {"index.md": "# Home", "api.md": "::: oven.bake", "m.md": '{% include "part.txt" %}'}
    python = {"paths": ["src"]}
    plugins = [{"mkdocstrings": {"handlers": {"python": python}}}, {"macros": {"include_dir": "p"}}]
    mkdocs_site(tmp_path, pages, plugins=plugins)
    commit(tmp_path, FIRST, {"src/oven.py": "def bake(): ...", "p/part.txt": "Old"})
    commit(tmp_path, SECOND, {"src/oven.py": "def bake():\n    'Bake.'"})
    commit(tmp_path, THIRD, {"p/part.txt": "New"})
    assert "Warning" not in build_and_dump(tmp_path)
    assert listed(tmp_path, "sitemap.xml") == {"": FIRST, "api/": SECOND, "m/": THIRD}


@pytest.mark.parametrize("url_format", ["{slug}", "{categories}/{date}-{slug}", "p/{file}"])
def test_posts_are_recognised_under_any_url_format(tmp_path, url_format):
    day = date(2024, 1, 1)
    pages = {
        "index.md": "# Home",
        "news/posts/one.md": front_matter("# Teil 1", date=day, categories=["A"]),
        "news/posts/two.md": front_matter("# Teil 10", date=day, categories=["A"], private=True),
        "news/posts/three.md": front_matter("Text", date=day, categories=["A"], title="Größe"),
    }
    blog = {"blog_dir": "news", "post_url_format": url_format, "archive": False}
    mkdocs_site(
        tmp_path, pages, {"report": "report.html"}, [{"blog": blog | {"categories": False}}]
    )
    assert "Warning" not in build_and_dump(tmp_path)
    found = listed(tmp_path, "sitemap.xml")
    assert sorted(found.values(), key=str) == ["2024-01-01"] * 3 + [None]
    assert not [path for path in found if path.endswith(("10/", "two/"))]


def test_a_comment_in_code_is_not_taken_for_the_name_of_a_post(tmp_path):
    pages = {"index.md": "# Home"} | {
        f"blog/posts/{name}.md": front_matter("```\n# run\n```", date=date(2024, 1, 1), private=off)
        for name, off in (("open", False), ("closed", True))
    }
    assert "Warning" not in build_and_dump(mkdocs_site(tmp_path, pages, plugins=["blog"]))
    found = listed(tmp_path, "sitemap.xml")
    assert [path for path in found if "/01/" in path] == ["blog/2024/01/01/open/"]


def test_without_zensical_at_hand_a_page_has_the_date_of_its_own_file(tmp_path):
    site = project(tmp_path, OPTIONS | {"ledger": "ledger.jsonl"})
    run("zensical", "build", cwd=site)
    code = "import sys; sys.modules['zensical'] = None; from sitemapng.cli import main; main()"
    assert "Zensical is not installed" in run(sys.executable, "-c", code, "dump", cwd=site).log
    assert listed(site)["guide/"] == FIRST
    assert "off/" not in listed(site)


def test_a_post_that_cannot_be_told_from_a_private_one_stays_out(tmp_path):
    pages = {
        "index.md": "# Home",
        "blog/posts/a.md": front_matter("# Same", date=date(2024, 1, 1)),
        "blog/posts/b.md": front_matter("# Same", date=date(2024, 1, 1), private=True),
    }
    mkdocs_site(tmp_path, pages, plugins=[{"blog": {"post_url_format": "{file}/{slug}"}}])
    assert "cannot be matched to its blog post" in build_and_dump(tmp_path)
    assert not [path for path in listed(tmp_path, "sitemap.xml") if path.endswith("same/")]


def test_metadata_that_a_generator_takes_for_text_keeps_a_page_out_under_both(tmp_path):
    pages = {
        "index.md": "# Home",
        "late.md": b"\n---\nsitemap: false\n---\n# Late",
        "open.md": "---\nprivate: true\n\n# Never closed",
        "lines.md": "Title: Lines\nSitemap: false\n\n# MultiMarkdown",
        "team/.meta.yml": "sitemap: false",
        "team/a.md": b"\n---\nsitemap:\n  priority: 1\n---\n# A",
        "template.md": "---\ntitle: {{ a }}: b\n---\n# Not built",
    }
    mkdocs_site(tmp_path, pages, plugins=["meta"], theme=MATERIAL, exclude_docs="template.md")
    logs = [mkdocs(tmp_path, "build").log]
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]
    logs.append(build_and_dump(tmp_path))
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]
    assert all("late.md: its front matter is not valid YAML" in log for log in logs)


def test_an_override_may_drop_the_generator_tag(tmp_path):
    pages = {"index.md": "# Home", "off.md": front_matter(sitemap=False)}
    mkdocs_site(tmp_path, pages, theme=MATERIAL | {"custom_dir": "overrides"})
    override = '{% extends "base.html" %}{% block site_meta %}{% endblock %}'
    commit(tmp_path, FIRST, {"overrides/main.html": override})
    mkdocs(tmp_path)
    assert "Run `zensical build` first" in sitemapng("dump", cwd=tmp_path, expect=1).log
    for arguments in ([], ["--from", "site"]):
        assert "Warning" not in build_and_dump(tmp_path, *arguments)
        assert 'name="generator"' not in (tmp_path / "site/404.html").read_text()
        assert listed(tmp_path, "sitemap.xml") == {"": FIRST}


def notebook(*cells):
    cells = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": cells})


def test_notebooks_are_pages(tmp_path):
    off = front_matter(sitemap=False)
    notebooks = {
        "a.ipynb": notebook(("markdown", "# A"), ("markdown", off)),
        "guide/index.ipynb": notebook(("code", "1")),
        "script.py": "# ---\npassword: str = ''\n# ---",
        "team/b.ipynb": notebook(),
        "off.ipynb": notebook(("code", "1"), ("markdown", off)),
        "raw.ipynb": notebook(("raw", off), ("markdown", "# Raw")),
        "comment.py": "# %% [markdown]\n# ---\n# sitemap:\n#   enabled: false\n# ---",
        "string.py": f'# %% [markdown]\n"""\n{off}"""',
    }
    # Zensical builds notebooks from 0.1.8 on. Markdown files give the same built files.
    stand_ins = {name.rpartition(".")[0] + ".md": "Text" for name in notebooks}
    pages = {"index.md": "# Home", "team/.meta.yml": "sitemap: false"}
    commit(mkdocs_site(tmp_path, pages | stand_ins), FIRST, {".gitignore": "site\n.cache"})
    run("zensical", "build", cwd=tmp_path)
    for name in stand_ins:
        (tmp_path / "docs" / name).unlink()
    plugins = ["meta", {"mkdocs-jupyter": {"ignore": ["a.py"]}}]
    commit(mkdocs_site(tmp_path, notebooks, plugins=plugins), SECOND)
    commit(tmp_path, THIRD, {"docs/a.py": "", "docs/broken.ipynb": "[]"})
    sitemapng("dump", cwd=tmp_path)
    expected = {"": FIRST, "a/": SECOND, "guide/": SECOND, "script/": SECOND}
    assert listed(tmp_path, "sitemap.xml") == expected


def test_mistakes_are_named(tmp_path):
    mkdocs_site(tmp_path, {"index.md": "# Home"})
    assert "Run `zensical build` first" in sitemapng("dump", cwd=tmp_path, expect=1).log
    run("zensical", "build", cwd=tmp_path)
    for text, message in [
        ("site_name: Test", "set site_url in"),
        ("plugins: [sitemapng: {exlude: []}]", "mkdocs.yml: plugin 'sitemapng': option 'exlude'"),
        ("a: 1\nb: c: d", "mkdocs.yml: it is not valid YAML near line 2"),
        ("INHERIT: mkdocs.yml", "INHERIT leads through more than"),
        (json.dumps({"plugins": {"sitemapng": {"report": "docs/r.html"}}}), "would be published"),
    ]:
        (tmp_path / "mkdocs.yml").write_text(text)
        assert message in sitemapng("dump", cwd=tmp_path, expect=1).log


def test_instant_navigation_works_in_a_browser(tmp_path, page):
    pages = {
        "index.md": "# Home\n\n[Start](guide/start.md) [Odd](<ä (1).md>) [Secret](secret.md)",
        "guide/start.md": "# Start",
        "ä (1).md": "# Odd",
        "secret.md": front_matter("# Secret", sitemap=False),
        "manual.pdf": b"%PDF",
    }
    options = {"sections": {"guide": ["guide/"]}, "files": ["*.pdf"]}
    theme = MATERIAL | {"features": ["navigation.instant"]}
    with http_server(tmp_path / "site") as server:
        build_and_dump(mkdocs_site(tmp_path, pages, options, theme=theme, site_url=server.url))
        for title, is_instant in (("Start", True), ("Odd", True), ("Secret", None)):
            page.goto(server.url, wait_until="networkidle")
            page.evaluate("window.mark = true")
            page.click(f"article >> text={title}")
            page.wait_for_selector(f"article h1:text('{title}')")
            assert page.evaluate("window.mark") is is_instant
