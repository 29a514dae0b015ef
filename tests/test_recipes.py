"""The manual's CI recipes as pasted: checked against schemas, and run in each service's clone.

Only pip and the services' own actions are stand-ins. No request leaves loopback.
"""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml

from remotes import IN_CI, TOKEN, clone, git_server
from sites import article, mkdocs, mkdocs_site, pelican_site
from support import BASE, ROOT, QuietHandler, commit, dates, git, http_server, run, write_files

WORKFLOW = ".github/workflows/site.yml"
OLD, NEW = "2020-02-02T10:00:00Z", "2024-04-04T10:00:00Z"
KEY = "abcd-1234"
# A job has the programs only once it has installed them from a file that it has.
PIP = f"""#!/bin/sh
test "$1 $2" = "install -r" && grep -q sitemapng "$3" || exit 1
for name in mkdocs zensical pelican sphinx-build sitemapng; do
  ln -s "{Path(sys.executable).parent}/$name" "$(dirname "$0")"
done
"""
PYTHON = """#!/bin/sh
test "$1 $2" = "-m venv" && mkdir -p "$3/bin" && cp "$(dirname "$0")/pip" "$3/bin"
echo "PATH=$PWD/$3/bin:\\$PATH" > "$3/bin/activate"
"""


def block(page, title):
    pattern = rf'```\w+ title="{re.escape(title)}"\n(.*?)```'
    (text,) = re.findall(pattern, (ROOT / "docs" / page).read_text(), re.S)
    return text


def recipe(title, generator):
    """A recipe of the hosting page, with the replacements that its table gives."""
    page = (ROOT / "docs/hosting.md").read_text()
    row = re.search(rf"^\| {generator} \| `(.*)` \| `(.*)` \|$", page, re.M | re.I)
    text = block("hosting.md", title).replace("mkdocs build --strict", row[1])
    return re.sub(r"(?<!-)\bsite\b", row[2], text)


def new_site(folder, generator):
    """The site of a generator's start page. Returns its dates, which only old commits show."""
    folder.mkdir()
    if generator == "pelican":
        pelican_site(folder, {}, SITEURL="", DIRECT_TEMPLATES=[], PLUGINS=["sitemapng"])
        settings = (folder / "pelicanconf.py").read_text() + block("pelican.md", "publishconf.py")
        files = {"publishconf.py": settings}
        files |= {f"content/pages/{name}.md": article(name, date=None) for name in "ab"}
        edited, listed = "content/pages/b.md", ["pages/a.html", "pages/b.html"]
    elif generator == "sphinx":
        files = {"docs/conf.py": block("sphinx.md", "docs/conf.py"), "docs/index.rst": "A\n="}
        files["docs/b.rst"] = ":orphan:\n\nB"
        edited, listed = "docs/b.rst", ["index.html", "b.html"]
    else:
        config = {"mkdocs": "mkdocs.yml", "zensical": "zensical.toml"}[generator]
        files = {config: block(f"{generator}.md", config), "docs/index.md": "A", "docs/b.md": "B"}
        edited, listed = "docs/b.md", ["", "b/"]
    commit(folder, OLD, files | {"requirements.txt": block("index.md", "requirements.txt")})
    commit(folder, NEW, {edited: files[edited] + "\nMore."})
    commit(folder, "2025-05-05T10:00:00Z", {"notes.txt": "No page changes."})
    return {BASE + listed[0]: OLD, BASE + listed[1]: NEW}


class Job:
    """An empty working folder, and a shell in which none of our programs is installed yet."""

    def __init__(self, tmp_path, env):
        home = Path(mkdtemp(dir=tmp_path))
        self.folder = home / "work"
        self.folder.mkdir()
        write_files(home / "bin", {"pip": PIP, "python3": PYTHON})
        for program in (home / "bin").iterdir():
            program.chmod(0o755)
        folders = [home / "bin", Path(shutil.which("git")).parent, os.defpath]
        self.env = env | {"PATH": os.pathsep.join(map(str, folders))}

    def run(self, *commands):
        return [run("sh", "-ec", line, cwd=self.folder, env=self.env) for line in commands]


def run_workflow(text, origin, live, key="", endpoint=None):
    """Run a workflow as a push does, deploy into `live`, and return the run's summary."""
    workflow = yaml.safe_load(text.replace("${{ secrets.INDEXNOW_KEY }}", f'"{key}"'))
    # YAML 1.1 reads the key `on` as true.
    assert workflow[True]["push"] == {"branches": ["main"]}
    summary = Path(mkdtemp(dir=origin.parent), "summary.md")
    summary.touch()
    env = IN_CI | workflow.get("env", {}) | {"GITHUB_STEP_SUMMARY": str(summary)}
    artifacts = {}
    for settings in workflow["jobs"].values():
        job = Job(origin.parent, env)
        permissions = settings.get("permissions", workflow["permissions"])
        for step in settings["steps"]:
            given = step.get("with", {})
            match step.get("uses", "").partition("@")[0].removeprefix("actions/"):
                case "checkout":
                    assert permissions["contents"] == "read"
                    clone(origin, job.folder)
                case "upload-artifact" | "upload-pages-artifact":
                    artifacts[given.get("name", "github-pages")] = job.folder / given["path"]
                case "download-artifact":
                    shutil.copy(artifacts[given["name"]], job.folder)
                case "deploy-pages":
                    assert permissions["pages"] == permissions["id-token"] == "write"
                    shutil.rmtree(live, ignore_errors=True)
                    shutil.copytree(artifacts["github-pages"], live)
                case "" if "sitemapng submit" in step["run"]:
                    assert step["if"] == "env.SITEMAPNG_INDEXNOW_KEY != ''"
                    if key:
                        job.run(f"{step['run']} --endpoint {endpoint}")
                case "":
                    job.run(step["run"])
                case action:
                    assert action == "setup-python"
    return summary.read_text()


def gitlab(generator, origin):
    (settings,) = yaml.safe_load(recipe(".gitlab-ci.yml", generator)).values()
    job = Job(origin.parent, IN_CI)
    clone(origin, job.folder)
    job.run(*settings["script"])
    return job.folder / settings["pages"]["publish"]


def read_the_docs(generator, origin):
    steps = yaml.safe_load(recipe(".readthedocs.yaml", generator))["build"]["jobs"]
    output = origin.parent / "_readthedocs"
    job = Job(origin.parent, {"READTHEDOCS": "True", "READTHEDOCS_OUTPUT": str(output)})
    clone(origin, job.folder)
    job.run(*steps["post_checkout"])
    # A private repository's token is gone after the checkout steps.
    shutil.rmtree(origin)
    job.run(*steps["install"], *steps["build"]["html"])
    return output / "html"


def cloudflare(generator, origin):
    job = Job(origin.parent, IN_CI | {"CF_PAGES": "1"})
    clone(origin, job.folder)
    job.run(recipe("Build command", generator))
    return job.folder / {"pelican": "output", "sphinx": "_build/html"}.get(generator, "site")


def netlify(generator, origin):
    build = tomllib.loads(recipe("netlify.toml", generator))["build"]
    assert build.keys() == {"command", "publish", "environment"}
    job = Job(origin.parent, IN_CI | build["environment"])
    clone(origin, job.folder, "--filter=blob:none")
    shutil.rmtree(origin)
    job.run(build["command"])
    return job.folder / build["publish"]


def vercel(generator, origin):
    settings = json.loads(recipe("vercel.json", generator))
    assert settings.pop("framework") is None
    job = Job(origin.parent, {"CI": "1", "VERCEL": "1"})
    # As with VERCEL_DEEP_CLONE.
    clone(origin, job.folder, "--single-branch")
    git(job.folder, "remote", "remove", "origin")
    job.run(settings.pop("installCommand"), settings.pop("buildCommand"))
    assert settings.keys() == {"outputDirectory"}
    return job.folder / settings["outputDirectory"]


def github(generator, origin):
    run_workflow(recipe(WORKFLOW, generator), origin, origin.parent / "live")
    return origin.parent / "live"


@pytest.mark.parametrize(
    ("page", "title", "schema"),
    [
        ("hosting.md", WORKFLOW, "github-workflows"),
        ("ci.md", WORKFLOW, "github-workflows"),
        ("hosting.md", ".gitlab-ci.yml", "gitlab-ci"),
        ("hosting.md", ".readthedocs.yaml", "readthedocs"),
        ("sphinx.md", ".readthedocs.yaml", "readthedocs"),
    ],
)
def test_a_recipe_fits_the_schema_of_its_service(tmp_path, page, title, schema):
    write_files(tmp_path, {title: block(page, title)})
    run("check-jsonschema", "--builtin-schema", f"vendor.{schema}", title, cwd=tmp_path)


def test_each_action_has_one_version_throughout_the_manual():
    manual = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    used = set(re.findall(r"uses: (\S+)@(\S+)", manual))
    assert len(used) == len(dict(used)) > 0


@pytest.mark.parametrize("generator", ["mkdocs", "zensical", "pelican", "sphinx"])
@pytest.mark.parametrize("service", [github, gitlab, read_the_docs, cloudflare, netlify, vercel])
def test_a_recipe_publishes_a_sitemap_with_dates(tmp_path, service, generator):
    expected = new_site(tmp_path / "origin", generator)
    if service is cloudflare:
        expected = {re.sub(r"(index)?\.html$", "", url): date for url, date in expected.items()}
    assert dates(service(generator, tmp_path / "origin") / "sitemap.xml") == expected


@pytest.mark.parametrize("has_token", [True, False])
def test_a_private_repository_on_netlify(tmp_path, has_token):
    origin = tmp_path / "origin"
    expected = new_site(origin, "mkdocs")
    commit(origin, "2025-06-06T10:00:00Z", {"docs/index.md": "*A*"})
    with git_server(tmp_path, private=True) as server:
        url = f"{server.url}origin"
        secret = {"CLONE_URL": url.replace("//", f"//x-access-token:{TOKEN}@")}
        job = Job(tmp_path, IN_CI | {"NETLIFY": "true"} | secret)
        clone(origin, job.folder, "--filter=blob:none", url=url)
        title = "netlify.toml for a private repository" if has_token else "netlify.toml"
        (result,) = job.run(tomllib.loads(recipe(title, "mkdocs"))["build"]["command"])
    assert (dates(job.folder / "site/sitemap.xml") == expected) == has_token
    assert ('git config remote.origin.url "$CLONE_URL"' in result.log) != has_token
    assert TOKEN not in result.log
    assert "--filter" not in result.log


def test_the_long_workflow_lets_a_small_site_rename_a_page_but_not_lose_most(tmp_path):
    origin, live, sent = tmp_path / "origin", tmp_path / "live", []

    class IndexNow(QuietHandler):
        def do_POST(self):
            sent.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["urlList"])
            self.send_response(200)
            self.end_headers()

    with http_server(live) as site, http_server(IndexNow) as engine:
        workflow = block("ci.md", WORKFLOW).replace(BASE, site.url)
        assert yaml.safe_load(workflow)["env"]["SITE_URL"] == site.url

        def push(pages, key=KEY):
            shutil.rmtree(origin / "docs")
            commit(origin, NEW, {f"docs/{name}.md": name for name in ("index", *pages)})
            return run_workflow(workflow, origin, live, key, engine.url)

        new_site(origin, "mkdocs")
        config = f"site_name: Test\nsite_url: {site.url}\n{block('ci.md', 'mkdocs.yml')}"
        write_files(origin, {"mkdocs.yml": config})
        assert "Sitemap changes" in push("a", key="")
        push("b")
        push("bc")
        with pytest.raises(AssertionError, match="2 of 3 URLs are gone"):
            push("")
    assert (live / "c/index.html").exists()
    paths = [{url.removeprefix(site.url) for url in urls} for urls in sent]
    assert paths == [{"a/", "b/"}, {"c/"}]


@pytest.mark.parametrize(
    ("options", "files", "advice"),
    [
        ({}, {}, False),
        ({"gzip": True}, {}, True),
        ({"gzip": True, "robots": True}, {}, False),
        ({"gzip": True}, {"robots.txt": "User-agent: *\n"}, False),
    ],
)
def test_on_read_the_docs_the_log_asks_only_for_what_is_needed(tmp_path, options, files, advice):
    url = f"{BASE}en/latest/"
    theme = {"name": "material", "font": False}
    mkdocs_site(tmp_path, {"index.md": "Home"} | files, options, site_url=url, theme=theme)
    log = mkdocs(tmp_path, env={"READTHEDOCS": "True"}).log
    assert ("robots.txt" in log) == advice
    assert (f"does not name {url}sitemap-index.xml. Set the option 'robots'" in log) == advice
    if options and not advice:
        assert f"Sitemap: {url}sitemap-index.xml" in (tmp_path / "site/robots.txt").read_text()
