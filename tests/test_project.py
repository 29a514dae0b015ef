"""The distribution, the examples and the manual, as a new user meets them."""

import re
import shutil
import sys
from importlib.metadata import distributions

import pytest

import sitemapng
from sitemapng.config import Options
from sitemapng.fields.table import ROW_FIELDS
from sitemapng.plugins import COMMON_OPTIONS, plugin_types
from sites import mkdocs, mkdocs_site, pelican
from support import BASE, ROOT, http_server, run, urls, write_files

DOCS = ROOT / "docs"


def install(source, target):
    """Install offline into a folder, and return the environment that uses it."""
    flags = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", target]
    run(sys.executable, "-m", "pip", "install", *flags, source, cwd=target.parent)
    return {"PYTHONPATH": str(target)}


def table_names(page):
    """The names in code in the first column of a page's tables."""
    cells = re.findall(r"^\| (.*?) \|", (DOCS / page).read_text(), re.M)
    return {name for cell in cells for name in re.findall(r"`(\w+)`", cell)}


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_install_works_outside_the_checkout(tmp_path, source):
    if source == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git clone")
    env = install(package, tmp_path / "installed")
    names = {path.name for path in (tmp_path / "installed").iterdir() if "-" not in path.name}
    assert names == {"bin", "sitemapng", "mkdocs_sitemapng", "pelican_sitemapng", "pelican"}
    if source == "wheel":
        (found,) = distributions(path=[str(tmp_path / "installed")])
        assert found.metadata["License-Expression"] == "MIT"
        assert "the sitemapng authors" in found.read_text("licenses/LICENSE")
    where = run(sys.executable, "-c", "import sitemapng; print(sitemapng)", cwd=tmp_path, env=env)
    assert str(tmp_path / "installed") in where.stdout
    options = {"report": "report.html", "writers": {"xml": {"type": "xml", "stylesheet": True}}}
    mkdocs(mkdocs_site(tmp_path / "docs", {"index.md": "Home"}, options), env=env)
    assert urls(tmp_path / "docs/site/sitemap.xml") == [BASE]


def test_the_example_plugin_installs_and_runs_and_is_the_one_in_the_manual(tmp_path):
    project = shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin")
    for name in ("sitemapng_bakery.py", "sitemapng.toml"):
        assert (project / name).read_text() in (DOCS / "plugins.md").read_text()
    env = install(project, tmp_path / "installed")
    failure = run("sitemapng", "dump", cwd=project, env=env, expect=1).stderr
    assert "provider 'recipes' failed" in failure
    write_files(project, {"recipes/rye loaf.recipe": "", "deep.txt": "/a/b/c/d/"})
    with (project / "sitemapng.toml").open("a") as config:
        config.write('providers.deep = { type = "list", path = "deep.txt" }\n')
    run("sitemapng", "dump", cwd=project, env=env)
    url = "https://bakery.example/recipes/rye%20loaf/"
    assert urls(project / "public/sitemap.xml") == [url]
    assert (project / "public/links.md").read_text() == f"- <{url}>\n"
    listing = run("sitemapng", "plugins", cwd=project, env=env).stdout
    assert "shallow (sitemapng-bakery 1.0): Leave out the pages that lie too deep." in listing


@pytest.mark.parametrize(
    ("build", "output", "count"), [(mkdocs, "site", 3), (pelican, "output", 6)]
)
def test_the_plugin_a_scan_and_a_crawl_agree_on_the_examples(tmp_path, build, output, count):
    site = shutil.copytree(ROOT / "examples" / build.__name__, tmp_path / "example")
    with http_server(site / output) as server:
        build(site, env={"SITE_URL": server.url})
        for name, source in (("scan", site / output), ("crawl", server.url)):
            run("sitemapng", "dump", name, "--from", source, "--base-url", server.url, cwd=tmp_path)
    listed = urls(site / output / "sitemap.xml")
    assert len(listed) == count
    assert urls(tmp_path / "scan/sitemap.xml") == urls(tmp_path / "crawl/sitemap.xml") == listed


def test_the_manual_builds_strictly_with_colours_and_the_current_schema(tmp_path):
    mkdocs(ROOT, "build", "--strict", "--site-dir", tmp_path, env={"SITE_URL": BASE})
    assert '<span class="nt">plugins' in (tmp_path / "mkdocs/index.html").read_text()
    schema = run("sitemapng", "schema", "--mkdocs", cwd=tmp_path).stdout
    assert (tmp_path / "mkdocs.schema.json").read_text() == schema
    assert not list(tmp_path.rglob("*.py*"))
    assert len(urls(tmp_path / "sitemap.xml")) == len(list(DOCS.rglob("*.md")))


def test_the_manual_names_every_export_option_and_field():
    assert table_names("api.md") == set(sitemapng.__all__)
    assert table_names("options.md") == set(Options.__struct_fields__)
    assert table_names("entries.md") >= set(ROW_FIELDS)
    manual = "".join(path.read_text() for path in DOCS.rglob("*.md"))
    for kind in COMMON_OPTIONS:
        for found in plugin_types(kind):
            for name in found.schema["properties"]:
                assert f"`{name}`" in manual or f"\n{name} = " in manual


def test_the_examples_of_the_api_page_run(tmp_path):
    write_files(tmp_path, {"urls.txt": "/a"})
    first, second = re.findall(r"```python\n(.*?)```", (DOCS / "api.md").read_text(), re.S)
    assert run(sys.executable, "-c", first, cwd=tmp_path).stdout.startswith("1 URL listed")
    assert run(sys.executable, "-c", second, cwd=tmp_path).stdout.splitlines() == [
        "0 products-0.xml 2 4 2025-03-14",
        "1 products-1.xml 1 2 2025-03-14",
    ]
