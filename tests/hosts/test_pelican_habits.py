"""How real Pelican sites are set up."""

import pytest

from sites import article, pelican, pelican_site
from support import BASE, NS, sitemapng, url_elements, urls, write_files

# Hides the installed plugins that a test does not name from Pelican's discovery.
ONLY = """
import pathlib, pelican.plugins
shown = pathlib.Path("shown").absolute()
shown.mkdir(exist_ok=True)
for folder in pelican.plugins.__path__:
    for plugin in pathlib.Path(folder).iterdir():
        if plugin.name in {names} and not (shown / plugin.name).exists():
            (shown / plugin.name).symlink_to(plugin)
pelican.plugins.__path__ = [str(shown)]
"""


def discovering(folder, names, **settings):
    pelican_site(folder, {"a.md": article("A", Original_url="old.html")}, PLUGINS=None, **settings)
    with (folder / "pelicanconf.py").open("a") as file:
        file.write(ONLY.format(names=names))
    return folder


def paths(folder):
    return [url.removeprefix(BASE) for url in urls(folder / "output/sitemap.xml")]


def test_installing_is_enough_and_other_plugins_stay_on(tmp_path):
    assert "sitemapng" not in pelican(discovering(tmp_path, ["sitemapng", "pelican_redirect"])).log
    assert paths(tmp_path) == ["", "a.html"]
    assert (tmp_path / "output/old.html").exists()


@pytest.mark.parametrize("names", [["sitemapng"], ["sitemapng", "pelican_sitemapng"]])
def test_the_names_in_plugins(tmp_path, names):
    site = pelican_site(tmp_path, {"a.md": article("A")}, PLUGINS=names)
    assert pelican(site, "--verbose", "--log-handler", "rich").log.count("2 URLs listed") == 1


def test_discovered_beside_pelican_sitemap_we_stand_back(tmp_path):
    log = pelican(discovering(tmp_path, ["sitemapng", "sitemap"]), "--fatal", "errors").log
    assert log.count("so sitemapng does not write a sitemap") == 1
    assert "<changefreq>" in (tmp_path / "output/sitemap.xml").read_text()
    pelican_site(tmp_path, {}, PLUGINS=["sitemapng", "sitemap"])
    assert "pelican-sitemap also writes sitemap.xml" in pelican(tmp_path, "--fatal", "errors").log
    assert "<changefreq>" not in (tmp_path / "output/sitemap.xml").read_text()


def test_discovered_we_keep_a_sites_own_sitemap_and_its_strict_build(tmp_path):
    site = discovering(tmp_path, ["sitemapng"], TEMPLATE_PAGES={"own.xml": "sitemap.xml"})
    own = f'<urlset xmlns="{NS["s"]}"><url><loc>{BASE}own</loc></url></urlset>'
    write_files(site, {"content/own.xml": own})
    assert "remove that template" in pelican(site, "--fatal", "warnings").log
    assert (site / "output/sitemap.xml").read_text() == own


def test_discovered_we_pass_a_strict_build_whose_siteurl_is_a_path(tmp_path):
    site = discovering(tmp_path, ["sitemapng"], SITEURL="/blog")
    assert "SITEURL is not a whole URL" in pelican(site, "--fatal", "warnings").log
    assert not (site / "output/sitemap.xml").exists()


def test_false_in_place_of_the_options_turns_us_off(tmp_path):
    pelican(discovering(tmp_path, ["sitemapng"], SITEMAPNG=False))
    assert not (tmp_path / "output/sitemap.xml").exists()


@pytest.mark.parametrize("enabled", [True, False])
def test_the_switch(tmp_path, enabled):
    site = discovering(tmp_path, ["sitemapng"], SITEMAPNG={"enabled": enabled})
    assert "sitemapng" not in pelican(site).log
    assert (site / "output/sitemap.xml").exists() == enabled


def test_unknown_keys_of_the_old_setting_are_named_and_ignored(tmp_path):
    legacy = {"priorities": {"articles": 0.6, "others": 0.1}, "include": [], "exclude": ["^b"]}
    content = {"a.md": article("A"), "b.md": article("B")}
    log = pelican(pelican_site(tmp_path, content, SITEMAP=legacy)).log
    assert "'SITEMAP.priorities.others' is not known" in log
    assert "'SITEMAP.include' is not known" in log
    assert paths(tmp_path) == ["", "a.html"]


def test_hidden_pages_that_are_meant_to_be_found(tmp_path):
    content = {
        "pages/home.md": article("Home", None, Status="hidden", Save_as="index.html"),
        "pages/legal.md": article("Legal", None, Status="hidden", Sitemap="true"),
        "pages/table.md": article("Table", None, Status="hidden", Sitemap='{"enabled": true}'),
        "pages/quiet.md": article("Quiet", None, Status="hidden", Sitemap='{"priority": 1}'),
        "pages/both.md": article("Both", None, Status="hidden", Sitemap="true", Private="true"),
        "draft.md": article("Draft", Status="draft", Sitemap="true"),
    }
    pelican(pelican_site(tmp_path, content))
    assert paths(tmp_path) == ["", "pages/legal.html", "pages/table.html"]


@pytest.mark.parametrize("providers", [{}, {"scan": {"type": "filesystem", "path": "output"}}])
def test_a_url_that_the_user_chose_with_its_file_is_listed(tmp_path, providers):
    content = {
        "a.md": article("A", Tags="tea"),
        "moved.md": article("Moved", Save_as="elsewhere.html"),
        "secret.md": article("Secret", Private="true"),
        "near.md": article("Near", URL="near/", Save_as="near.html"),
        "pages/p.md": article("P", None),
    }
    settings = {
        "ARTICLE_URL": "blog/{slug}/",
        "ARTICLE_SAVE_AS": "{slug}/index.html",
        "TAG_URL": "blog/tag/{slug}/",
        "TAG_SAVE_AS": "tag/{slug}/index.html",
        "PAGE_URL": "nowhere/{slug}/",
    }
    pelican(pelican_site(tmp_path, content, SITEMAPNG={"providers": providers}, **settings))
    assert paths(tmp_path) == [
        "",
        "blog/a/",
        "blog/tag/tea/",
        "elsewhere.html",
        "near/",
        "pages/p.html",
    ]


def test_files_finds_the_html_that_other_plugins_wrote_in_this_build(tmp_path):
    plugin = """
        from pathlib import Path
        from pelican import signals
        def write(pelican):
            for name in ("gallery.html", "google0123456789abcdef.html"):
                Path(pelican.output_path, name).write_text("<p>Text</p>")
        def register():
            signals.finalized.connect(write)
    """
    write_files(tmp_path, {"plugins/late.py": plugin, "output/stale.html": "<p>Text</p>"})
    content = {
        "a.md": article("A"),
        "draft.md": article("Draft", Status="draft"),
        "images/yandex_0123456789abcdef.html": "<p>Verification</p>",
    }
    pelican_site(
        tmp_path,
        content,
        PLUGINS=["pelican_sitemapng", "late"],
        PLUGIN_PATHS=["plugins"],
        READERS={"html": None},
        EXTRA_PATH_METADATA={
            "images/yandex_0123456789abcdef.html": {"path": "yandex_0123456789abcdef.html"}
        },
        SITEMAPNG={"files": ["*.html"]},
    )
    for _ in range(2):
        pelican(tmp_path)
        assert paths(tmp_path) == ["", "a.html", "gallery.html"]


def test_images_finds_a_cover_and_lazy_images(tmp_path):
    template = """
        <body><img src="/images/logo.png"><main>
        <img src="{{ SITEURL }}/{{ article.cover }}">{{ article.content }}</main></body>
    """
    body = """
<img src="/images/blank.gif" data-src="/images/lazy.png">
<img srcset="/images/small.png 480w,/images/a,large.png 1200w, /images/mid.png 800w">
<img src="data:image/gif;base64,R0lG" data-srcset="/images/one.png, /images/two.png 2x">
"""
    names = ["logo", "cover", "lazy", "small", "a,large", "mid", "one", "two"]
    content = {f"images/{name}.png": "png" for name in names} | {"images/blank.gif": "gif"}
    content["a.md"] = article("A", body=body, Cover="images/cover.png")
    write_files(tmp_path, {"own/article.html": template})
    options = {"images": True, "base_url": "https://mirror.example/"}
    pelican(pelican_site(tmp_path, content, THEME_TEMPLATES_OVERRIDES=["own"], SITEMAPNG=options))
    page = url_elements(tmp_path / "output/sitemap.xml")["https://mirror.example/a.html"]
    assert [image.text for image in page.findall("image:image/image:loc", NS)] == [
        f"https://mirror.example/images/{name}.png" for name in ("cover", "lazy", "a,large", "two")
    ]


@pytest.mark.parametrize("template", ["", "{# Not used. #}\n\n"])
def test_a_file_from_an_empty_template_is_no_page(tmp_path, template):
    write_files(tmp_path, {"own/authors.html": template, "own/blank.html": template})
    content = {"a.md": article("A"), "b.md": article("B", Template="blank")}
    settings = {"DIRECT_TEMPLATES": ["index", "authors"], "THEME_TEMPLATES_OVERRIDES": ["own"]}
    pelican(pelican_site(tmp_path, content, **settings))
    assert (tmp_path / "output/authors.html").exists()
    assert paths(tmp_path) == ["", "a.html"]
    sitemapng("check", "output", "--strict", cwd=tmp_path)
