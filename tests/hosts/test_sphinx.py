"""The Sphinx extension, in real builds."""

import shutil

import pytest

from remotes import IN_CI, clone
from support import BASE, commit, dates, git, run, sitemapng, validate_all, write_files

JANUARY, FEBRUARY, MARCH = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 4))
IGNORE = {".gitignore": "out/\napi/\n__pycache__/\nledger.jsonl\n"}
INDEX = "Home\n====\n\n.. toctree::\n   :glob:\n   :hidden:\n\n   *\n"


def conf(*extensions, **settings):
    given = {"extensions": ["sitemapng.sphinx", *extensions], "html_baseurl": BASE} | settings
    lines = [f"{name} = {value!r}\n" for name, value in given.items()]
    start = "import os, sys\nsys.path.insert(0, os.path.abspath('../src'))\n"
    return {"docs/conf.py": start + "".join(lines)}


def document(name, body="Text.", fields=""):
    return {f"docs/{name}.rst": f"{fields}\n\n{name}\n{'=' * 30}\n\n{body}\n"}


def build(folder, *flags, **options):
    result = run("sphinx-build", "-W", *flags, "docs", "out", cwd=folder, **options)
    validate_all(folder / "out")
    return result.log


def listed(folder, base=BASE):
    return {url.removeprefix(base): day for url, day in dates(folder / "out/sitemap.xml").items()}


def manual(folder, **settings):
    """In February, each page's other source changes a little. In March, nothing visible does."""
    module = 'def brew():\n    """{}"""\n    return {}\n\n\ndef pour():\n    """Pours."""\n'
    pages = {"docs/index.rst": INDEX}
    pages |= document("literal", ".. literalinclude:: ../parts/a.py")
    pages |= document("lines", ".. literalinclude:: ../parts/lines.py\n   :lines: 2-3")
    pages |= document("included", ".. include:: ../parts/a.txt")
    pages |= document("table", ".. csv-table::\n   :file: ../parts/a.csv")
    pages |= document("brew", ".. autofunction:: tea.brew\n   :no-index:")
    pages |= document("pour", ".. autofunction:: tea.pour")
    pages |= document("summary", ".. autosummary::\n   :toctree: api\n\n   tea.brew")
    pages |= document("picture", ".. image:: a.svg\n\n.. note::\n\n   Some words.")
    pages["docs/myst.md"] = "# MyST\n\nA list:\n- of tea\n\n```{include} ../parts/a.md\n```\n"
    extensions = ("myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary")
    for day, word in {JANUARY: "Old", FEBRUARY: "New"}.items():
        parts = {f"parts/a.{suffix}": f"{word}\n" for suffix in ("py", "txt", "csv", "md")}
        parts["parts/lines.py"] = "import os\n" * (word == "New") + "a = 1\nb = 2\nc = 3\n"
        parts |= {"src/tea.py": module.format(word, 1), "docs/a.svg": f"<svg>{word}</svg>"}
        commit(folder, day, IGNORE | conf(*extensions, **settings) | pages | parts)
    unseen = document("picture", ".. image:: a.svg\n\n.. note::\n\n   Some\n   words.")
    unseen["docs/myst.md"] = pages["docs/myst.md"].replace("list:", "list:\n")
    commit(folder, MARCH, unseen | {"src/tea.py": module.format("New", 2)})
    moved = ("literal", "lines", "included", "table", "brew", "myst", "summary", "api/tea.brew")
    return dict.fromkeys(("index", "pour", "picture"), JANUARY) | dict.fromkeys(moved, FEBRUARY)


@pytest.mark.parametrize(("builder", "jobs"), [("html", "1"), ("dirhtml", "auto")])
def test_each_page_has_the_date_of_what_it_shows_also_at_depth_one(tmp_path, builder, jobs):
    expected = manual(tmp_path / "origin")
    checkout = clone(tmp_path / "origin", tmp_path / "clone")
    assert "the last change to 11 pages is unknown" in build(checkout, "-b", builder, "-j", jobs)
    assert set(listed(checkout).values()) == {None}
    build(checkout, "-b", builder, "-j", jobs, "-E", env=IN_CI)
    ending = ".html" if builder == "html" else "/"
    paths = {name: (name + ending).replace("index/", "") for name in expected}
    assert listed(checkout) == {paths[name]: day for name, day in expected.items()}
    assert sitemapng("check", "out", cwd=checkout).returncode == 0


@pytest.mark.parametrize("options", [{}, {"ledger": "../ledger.jsonl"}], ids=["git", "ledger"])
def test_an_incremental_build_gives_the_sitemap_and_the_dates_of_a_clean_one(tmp_path, options):
    options = options | {"show_dates": True, "files": ["*.pdf"]}
    manual(tmp_path, sitemapng=options, html_theme="classic", html_last_updated_fmt="%Y-%m-%d")
    gone = document("gone", ":download:`Menu <menu.pdf>`") | {"docs/menu.pdf": "%PDF"}
    commit(tmp_path, MARCH, gone)
    write_files(tmp_path, document("late"))
    build(tmp_path)
    assert (listed(tmp_path)["gone.html"], listed(tmp_path)["late.html"]) == (MARCH, None)
    assert [day for path, day in listed(tmp_path).items() if path.endswith(".pdf")] == [MARCH]
    assert "Last updated" not in (tmp_path / "out/late.html").read_text()
    git(tmp_path, "rm", "-q", *gone)
    commit(tmp_path, MARCH)
    for _ in range(2):
        build(tmp_path, "-j", "2")
        incremental = listed(tmp_path)
        for file, day in incremental.items():
            assert f"Last updated on {day[:10]}." in (tmp_path / "out" / file).read_text()
    shutil.rmtree(tmp_path / "out")
    build(tmp_path)
    assert incremental == listed(tmp_path)


def test_private_pages_indexes_and_static_files_stay_out(tmp_path):
    pages = {"docs/index.rst": INDEX, "docs/_static/demo.html": "<p>Demo</p>"}
    private = (":sitemap: false", ":private:", ":draft: true", ":robots: noindex", ":noindex:")
    for number, field in enumerate(private):
        pages |= document(f"off{number}", fields=field)
    pages |= document("tag", ".. meta::\n   :robots: noindex") | document("internal")
    pages |= (
        document("404")
        | document("genindex", fields=":orphan:")
        | document("module", ".. py:module:: tea")
    )
    pages |= document("pinned", fields=':sitemap: {"lastmod": "2020-02-02", "priority": 0.3}')
    pages |= document("stated & späť", fields=":updated: 2 May 2020")
    pages["docs/myst-off.md"] = "---\nsitemap: false\n---\n# Off"
    pages["docs/myst-table.md"] = "---\nsitemap:\n  lastmod: '2021-03-03'\n---\n# On"
    pages["docs/_templates/shop.html"] = "<p>Shop</p>"
    settings = {"html_static_path": ["_static"], "templates_path": ["_templates"]}
    settings |= {"html_additional_pages": {"shop": "shop.html"}, "suppress_warnings": ["toc"]}
    extensions = ("myst_parser", "sphinx.ext.viewcode")
    config = conf(*extensions, sitemapng={"exclude": ["/internal.html"]}, **settings)
    commit(tmp_path, JANUARY, IGNORE | pages | config)
    build(tmp_path)
    assert listed(tmp_path) == {
        **dict.fromkeys(("index.html", "module.html", "shop.html"), JANUARY),
        "pinned.html": "2020-02-02",
        "myst-table.html": "2021-03-03",
        "stated%20%26%20sp%C3%A4%C5%A5.html": "2020-05-02",
    }


def test_a_wish_below_the_title_is_followed_with_a_warning(tmp_path):
    write_files(tmp_path, conf() | {"docs/index.rst": INDEX} | document("a", ":sitemap: false"))
    assert "a.rst: its front matter is not valid" in build(tmp_path, expect=1)
    assert list(listed(tmp_path)) == ["index.html"]


def test_read_the_docs_gives_the_address_and_an_installed_module_its_originals_date(tmp_path):
    site, url = tmp_path / "site", "https://tea.example/en/latest/"
    pages = {"docs/index.rst": INDEX} | document("brew", ".. automodule:: cake")
    commit(site, JANUARY, IGNORE | pages | conf("sphinx.ext.autodoc", html_baseurl=""))
    commit(site, FEBRUARY, {"cake.py": '"Bakes."'})
    installed = write_files(tmp_path / "site-packages", {"cake.py": '"Bakes."'})
    env = {"PYTHONPATH": str(installed)}
    assert "html_baseurl is not set" in build(site, env=env, expect=1)
    build(site, "-D", "suppress_warnings=sitemapng.no-base-url", env=env)
    build(site, env=env | {"READTHEDOCS": "True", "READTHEDOCS_CANONICAL_URL": url})
    assert listed(site, url) == {"index.html": JANUARY, "brew.html": FEBRUARY}


@pytest.mark.parametrize("builder", ["text", "singlehtml", "json"])
def test_other_builders_are_left_alone(tmp_path, builder):
    write_files(tmp_path, conf(sitemapng={"unknown": 1}) | {"docs/index.rst": "Home\n===="})
    assert "sitemapng" not in build(tmp_path, "-b", builder).replace(str(tmp_path), "")
    assert not list(tmp_path.rglob("sitemap*"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exclud": []}, "Did you mean 'exclude'?"),
        ({"report": "_static/report.html"}, "so it would be published"),
        ({"providers": {"a": {"type": "list", "path": "none.txt"}}}, "none.txt"),
    ],
)
def test_a_mistake_fails_the_build_without_a_traceback(tmp_path, options, words):
    files = {"docs/index.rst": "Home\n====", "docs/_static/a.css": ""}
    write_files(tmp_path, conf(sitemapng=options, html_static_path=["_static"]) | files)
    assert words in run("sphinx-build", "docs", "out", cwd=tmp_path, expect=1).log
