"""The watcher sees what a rendering reads, and leaves nothing behind in the generator's process."""

import pytest

from sites import mkdocs, mkdocs_site
from support import BASE, commit, dates

OLD, NEW = "2024-05-01T10:00:00Z", "2024-06-01T10:00:00Z"
READERS = {
    "open": "open(path).read()",
    "keywords": "open(file=path, mode='rb').read().decode()",
    "pathlib": "pathlib.Path(path).read_text()",
    "codecs": "codecs.open(path, encoding='utf-8').read()",
    "linecache": "linecache.getline(path, 1)",
    "runpy": "runpy.run_path(path)['tea']",
    "kept": "type('Reader', (), {'open': open})().open(path).read()",
}
HOOK = f"""
import builtins, codecs, io, linecache, pathlib, runpy, sys
import jinja2

def watched():
    return builtins.open, io.open, io.open_code, jinja2.Environment.get_template

BEFORE = watched()
sys.addaudithook(lambda event, _: event == "sys.addaudithook" and print("Another audit hook"))

def on_page_markdown(markdown, page, **_):
    path = f"parts/{{page.file.name}}.py"
    return markdown + eval({READERS}.get(page.file.name, "''"))

def on_post_page(output, **_):
    print("Unchanged:", watched() == BEFORE)
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    site = tmp_path_factory.mktemp("watching")
    pages = {f"{name}.md": "# Page\n\n" for name in ("index", *READERS)}
    mkdocs_site(site, pages, hooks=["hook.py"])
    commit(site, OLD, {f"parts/{name}.py": "tea = 'green'" for name in READERS} | {"hook.py": HOOK})
    commit(site, NEW, {f"parts/{name}.py": "tea = 'black'" for name in READERS})
    return mkdocs(site).log, dates(site / "site/sitemap.xml")


def test_a_file_dates_its_page_however_it_is_opened(build):
    assert build[1] == {BASE: OLD} | {f"{BASE}{name}/": NEW for name in READERS}


def test_nothing_is_watched_once_the_pages_are_rendered(build):
    assert build[0].count("Unchanged: True") == len(READERS) + 1
    assert "Another audit hook" not in build[0]
