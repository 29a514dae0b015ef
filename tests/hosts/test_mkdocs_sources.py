"""What a page takes from other files dates it, and what it does not take dates nothing."""

import pytest

from sites import MATERIAL, front_matter, mkdocs, mkdocs_site
from support import BASE, commit, dates, run, sitemapng

JANUARY, FEBRUARY, MARCH = (f"2024-0{month}-01T10:00:00Z" for month in range(1, 4))
IGNORE = {".gitignore": "site/\n.cache/\n__pycache__/\n"}
EXTENSIONS = ["pymdownx.snippets", "pymdownx.superfences"]
PASSAGE = "Brew a pot of green tea and wait until the leaves have sunk to the bottom of it."


def built_dates(folder, generator="mkdocs", **options):
    if generator == "mkdocs":
        mkdocs(folder, **options)
    else:
        run("zensical", "build", cwd=folder)
        sitemapng("dump", cwd=folder)
    found = dates(folder / "site/sitemap.xml")
    return {url.removeprefix(BASE).rstrip("/"): day for url, day in found.items()}


@pytest.mark.parametrize("generator", ["mkdocs", "zensical"])
def test_snippets_and_a_landing_pages_template(tmp_path, generator):
    section = "Unshown words\n\n<!-- --8<-- [start:a] -->\n{}\n<!-- --8<-- [end:a] -->\n"
    lines = "".join(f"step_{word}()\n" for word in ("boil", "pour", "wait", "sip", "rinse"))
    versions = {
        "dropped.md": (section.format("Boil the water first"), section.format("Boil the water")),
        "shifted.py": (lines, f"import tea\n{lines}"),
        "appended.py": (lines, f"{lines}import tea\n"),
        "nested.yml": ("tea:\nmilk: no\n", "tea:\n  milk: no\n"),
        "theme/shop.html": (
            '{% extends "main.html" %}{% block hero %}{% include "a.html" %}{% endblock %}',
        )
        * 2,
        "theme/a.html": ("Buy milk", "Buy juice"),
        "sample.md": ("Some *text*", "Some _text_"),
        "between.md": ("Old <!--a-->Tea<!--b--> end", "New <!--a-->Tea<!--b--> end!"),
        "dated.md": ("Date: 5 May\n\nA party", "Date: 6 May\n\nA party"),
        "theme/home.html": tuple(
            f'{{% extends "main.html" %}}{{% block hero %}}{word}{{% endblock %}}' for word in "AB"
        ),
    }
    pages = {
        "index.md": front_matter(template="home.html"),
        "dropped.md": '--8<-- "dropped.md:a"',
        "shifted.md": '```\n--8<-- "shifted.py:2:3"\n```',
        "appended.md": '```\n--8<-- "appended.py:2:3"\n```',
        "nested.md": '```\n--8<-- "nested.yml"\n```',
        "shop.md": front_matter(template="shop.html"),
        "sample.md": '```\n--8<-- "sample.md"\n```',
        "between.md": '{% include "../between.md" start="<!--a-->" end="<!--b-->" %}',
        "dated.md": '# Party\n\n--8<-- "dated.md"',
    }
    theme = MATERIAL | {"custom_dir": "theme"}
    plugins = ["include-markdown"] * (generator == "mkdocs")
    mkdocs_site(tmp_path, pages, None, plugins, markdown_extensions=EXTENSIONS, theme=theme)
    for at, day in enumerate((JANUARY, FEBRUARY)):
        commit(tmp_path, day, IGNORE | {name: texts[at] for name, texts in versions.items()})
    expected = dict.fromkeys(
        ("", "dropped", "shifted", "nested", "sample", "dated", "shop"), FEBRUARY
    )
    assert built_dates(tmp_path, generator) == expected | dict.fromkeys(
        ("appended", "between"), JANUARY
    )


def test_a_template_that_most_pages_name_is_the_theme(tmp_path):
    pages = {f"{name}.md": front_matter(template="all.html") for name in ("index", "a")}
    mkdocs_site(tmp_path, pages, theme=MATERIAL | {"custom_dir": "theme"})
    for day in (JANUARY, FEBRUARY):
        commit(tmp_path, day, IGNORE | {"theme/all.html": f'{{% extends "main.html" %}}{day}'})
    assert built_dates(tmp_path) == {"": JANUARY, "a": JANUARY}


def test_what_an_api_page_loses_or_gains_dates_it(tmp_path):
    method = '    def pour(self):\n        "Pours."\n'
    attribute = '    size = 2\n    "In cups."\n'
    pot = (
        f'class Pot:\n    "Holds tea."\n{attribute}{method}    def fill(self):\n        "Fills."\n'
    )
    functions = 'def boil():\n    "Boils."\ndef sip():\n    "Sips."\n'
    versions = {
        "method.py": (pot, pot.replace(method, "")),
        "attribute.py": (pot, pot.replace(attribute, "")),
        "filtered.py": (pot, pot.replace(method, "")),
        "fewer.py": tuple(f"__all__ = {n}\n{functions}" for n in (["boil", "sip"], ["boil"])),
        "more.py": tuple(f"__all__ = {n}\n{functions}" for n in (["boil"], ["boil", "sip"])),
        "other.py": (functions, functions.replace("def sip", "def _sip")),
        "package/all.py": (functions, functions),
        "package/__init__.py": tuple(
            f"from .all import {', '.join(names)}\n__all__ = {names}"
            for names in (["boil", "sip"], ["boil"])
        ),
    }
    shown = {name: name for name in ("method", "attribute", "fewer", "more", "package")}
    shown |= {"filtered": "filtered.Pot\n    options: {members: [fill]}", "other": "other.boil"}
    pages = {f"{name}.md": f"::: {target}" for name, target in shown.items()}
    options = {"handlers": {"python": {"paths": ["src"], "options": {"show_source": False}}}}
    mkdocs_site(tmp_path, pages, None, [{"mkdocstrings": options}])
    for at, day in enumerate((JANUARY, FEBRUARY)):
        commit(tmp_path, day, IGNORE | {f"src/{n}": texts[at] for n, texts in versions.items()})
    expected = dict.fromkeys(shown, FEBRUARY) | {"filtered": JANUARY, "other": JANUARY}
    assert built_dates(tmp_path) == expected


def test_a_short_include_under_monorepo(tmp_path):
    config = """
        site_name: Test
        site_url: https://example.org/
        nav: [index.md, {Tea: "!include tea/mkdocs.yml"}]
        plugins: [monorepo, include-markdown, sitemapng]
        exclude_docs: "*.txt"
        markdown_extensions:
          - pymdownx.snippets: {base_path: !relative $docs_dir}
    """
    files = {
        "mkdocs.yml": config,
        "docs/index.md": "Home",
        "tea/mkdocs.yml": "site_name: tea\nnav: [a.md, b.md]",
        "tea/docs/a.md": '--8<-- "tea/part.txt"',
        "tea/docs/b.md": '{% include-markdown "tea/part.txt" %}',
    }
    commit(tmp_path, JANUARY, IGNORE | files | {"tea/docs/part.txt": "One"})
    commit(tmp_path, FEBRUARY, {"tea/docs/part.txt": "Two"})
    assert built_dates(tmp_path) == {"": JANUARY, "tea/a": FEBRUARY, "tea/b": FEBRUARY}


def test_a_generated_page_has_the_date_of_its_edit_path(tmp_path):
    script = """
        import mkdocs_gen_files
        for name, path in {"a.md": "../data/a.csv", "b.md": "data/b.csv"}.items():
            with mkdocs_gen_files.open(name, "w") as page:
                page.write("Made.")
            mkdocs_gen_files.set_edit_path(name, path)
    """
    mkdocs_site(tmp_path, {"index.md": "Home"}, None, [{"gen-files": {"scripts": ["make.py"]}}])
    commit(tmp_path, JANUARY, IGNORE | {"make.py": script, "data/a.csv": "1", "data/b.csv": "1"})
    commit(tmp_path, FEBRUARY, {"data/a.csv": "2"})
    assert built_dates(tmp_path) == {"": JANUARY, "a": FEBRUARY, "b": JANUARY}


def test_a_changelog_or_a_test_that_quotes_a_page_is_not_its_source(tmp_path):
    hook = f"def on_page_markdown(markdown, **_): return {PASSAGE[::-1]!r}[::-1]"
    commit(
        mkdocs_site(tmp_path, {"index.md": "Home"}, hooks=["hook.py"]), JANUARY, {"hook.py": hook}
    )
    commit(tmp_path, MARCH, {"CHANGELOG.md": PASSAGE, "tests/test_tea.py": f"# {PASSAGE}"})
    assert built_dates(tmp_path) == {"": JANUARY}
