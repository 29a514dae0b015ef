"""When another package changes its internals, the build goes on and says so in one line."""

import pytest

from sites import MATERIAL, front_matter, mkdocs, mkdocs_site
from support import BASE, commit, run, sitemapng, urls, write_files

pytest.importorskip("mkdocstrings")

# Each is a hook that makes the installed release look like another.
MKDOCSTRINGS = {
    "no public Handlers, as in 0.28.2": "del mkdocstrings.Handlers",
    "get_handler is renamed": "mkdocstrings.Handlers = type('Handlers', (), {})",
    "a handler has no render": (
        "mkdocstrings.Handlers = type('Handlers', (), {'get_handler': lambda *_: object()})\n"
        "def on_page_markdown(*_, **__): mkdocstrings.Handlers().get_handler()"
    ),
}


@pytest.mark.parametrize("change", MKDOCSTRINGS.values(), ids=MKDOCSTRINGS)
def test_mkdocstrings(tmp_path, change):
    pages = {"index.md": "# Home", "api.md": "::: loaf"}
    plugin = {"mkdocstrings": {"handlers": {"python": {"paths": ["."]}}}}
    mkdocs_site(tmp_path, pages, plugins=[plugin], hooks=["hook.py"])
    files = {"loaf.py": '"""Bread."""', "hook.py": f"import mkdocstrings\n{change}"}
    commit(tmp_path, "2024-01-01T10:00:00Z", files)
    assert mkdocs(tmp_path).log.count("this release of mkdocstrings works in a way") == 1
    assert urls(tmp_path / "site/sitemap.xml") == [BASE, BASE + "api/"]


def test_the_known_release_of_mkdocstrings_gets_no_line(tmp_path):
    plugin = {"mkdocstrings": {"handlers": {"python": {"paths": ["."]}}}}
    mkdocs_site(tmp_path, {"index.md": "::: loaf\n\n::: loaf.bake"}, plugins=[plugin])
    commit(tmp_path, "2024-01-01T10:00:00Z", {"loaf.py": 'def bake():\n    """Bread."""'})
    assert "this release of" not in mkdocs(tmp_path).log


def test_the_tags_plugin(tmp_path):
    pages = {"index.md": front_matter(tags=["rye"])}
    mkdocs_site(tmp_path, pages, plugins=["tags"], theme=MATERIAL, hooks=["hook.py"])
    hook = """
        from mkdocs.plugins import event_priority

        class Renamed:
            def __init__(self, listings):
                self.listings = listings

            def __getattr__(self, name):
                return getattr(self.listings, name)

            def __and__(self, mapping):
                return self.listings & mapping

        @event_priority(-900)
        def on_env(env, config, files):
            plugin = config.plugins["material/tags"]
            plugin.listings = Renamed(plugin.listings)
    """
    write_files(tmp_path, {"hook.py": hook})
    assert mkdocs(tmp_path).log.count("this release of the tags plugin") == 1
    assert urls(tmp_path / "site/sitemap.xml") == [BASE]


def test_zensicals_theme_script(tmp_path):
    post = "---\ndate: 2024-01-01\n---\n# Rye"
    pages = {"index.md": "# Home", "blog/index.md": "# Blog", "blog/posts/rye.md": post}
    mkdocs_site(tmp_path, pages, plugins=["blog"])
    run("zensical", "build", cwd=tmp_path)
    assert "__config" not in sitemapng("dump", cwd=tmp_path).log
    listed = urls(tmp_path / "site/sitemap.xml")
    for path in (tmp_path / "site").rglob("*.html"):
        path.write_text(path.read_text().replace("__config", "__settings"))
    assert sitemapng("dump", cwd=tmp_path).log.count("`__config`") == 1
    assert urls(tmp_path / "site/sitemap.xml") == listed
    assert any(url.endswith("/rye/") for url in listed)
