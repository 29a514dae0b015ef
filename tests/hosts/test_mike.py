"""`sitemapng mike`, after real deployments of MkDocs and Zensical."""

import shutil
import sys

import pytest

from sites import MATERIAL, front_matter, mkdocs_site
from support import (
    BASE,
    alternates,
    commit,
    dates,
    git,
    run,
    sitemapng,
    snapshot,
    urls,
    validate_all,
    write_files,
)

DAY, LATER = "2024-01-01T10:00:00Z", "2024-02-01T10:00:00Z"
PAGES = {"index.md": "Home", "a.md": "A", "off.md": front_matter(sitemap=False)}
# Zensical's fork of mike is not on PyPI. It differs from mike in the program that builds.
MIKE_FOR_ZENSICAL = """
import sys
from mike import driver, mkdocs_utils
mkdocs_utils._program_name = "zensical"
sys.exit(driver.main())
"""


def project(folder, mike=None, pages=PAGES, options=None, plugins=(), **config):
    site = folder / "project"
    plugins = [{"mike": mike or {}}, *plugins]
    mkdocs_site(site, pages, options, plugins, theme=MATERIAL, **config)
    commit(site, DAY, {".gitignore": "site\n.cache"})
    git(folder, "init", "-q", "--bare", "remote.git")
    git(site, "remote", "add", "origin", folder / "remote.git")
    # Each deployment commits all the scripts of the theme.
    git(site, "config", "core.compression", "0")
    return with_identity(site)


def with_identity(site):
    for setting in (("user.name", "test"), ("user.email", "test@example.org")):
        git(site, "config", *setting)
    return site


def deploy(site, *arguments, generator="mkdocs"):
    mike = ["mike"] if generator == "mkdocs" else [sys.executable, "-c", MIKE_FOR_ZENSICAL]
    return run(*mike, "deploy", "-u", *arguments, cwd=site)


@pytest.fixture(scope="module")
def deployed_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployed")
    deploy(project(folder), "1.0", generator="zensical")
    return folder


@pytest.fixture
def zensical_site(deployed_once, tmp_path):
    """A project whose version 1.0 Zensical has built and mike has deployed, but not pushed."""
    site = shutil.copytree(deployed_once, tmp_path, dirs_exist_ok=True) / "project"
    git(site, "remote", "set-url", "origin", tmp_path / "remote.git")
    return site


def tip(repository, branch="gh-pages"):
    return git(repository, "rev-parse", branch).strip()


def deployed(repository, branch="gh-pages"):
    """A fresh clone of the branch."""
    folder = repository.parent / f"deployed-{tip(repository, branch)}"
    if not folder.exists():
        git(repository.parent, "clone", "-q", "-b", branch, repository, folder)
        validate_all(folder)
    return folder


def edit_branch(site, files, links=None):
    folder = write_files(deployed(site), files)
    for name, target in (links or {}).items():
        (folder / name).symlink_to(target)
    commit(folder, LATER)
    git(folder, "push", "-q")


def pages_of(*folders, base=BASE):
    return [f"{base}{folder}/{path}" for folder in folders for path in ("", "a/")]


@pytest.mark.parametrize("canonical", ["latest", None])
@pytest.mark.parametrize("alias_type", ["symlink", "copy", "redirect"])
@pytest.mark.parametrize("generator", ["mkdocs", "zensical"])
def test_each_version_and_the_root_get_true_sitemaps(tmp_path, generator, alias_type, canonical):
    mike = {"alias_type": alias_type, "canonical_version": canonical}
    site = project(tmp_path, mike, PAGES | {"m.pdf": "pdf"}, {"files": ["*.pdf"]})
    for version in ("1.0", "2.0"):
        assert "WARNING" not in deploy(site, version, "latest", generator=generator).log
        log = sitemapng("mike", version, "--push", cwd=site).log
        assert "Warning" not in log and "Note" not in log
        commit(site, LATER, {"docs/a.md": "Edited"})
    pages = deployed(tmp_path / "remote.git")

    def expected(folder, edited):
        return dict(zip(pages_of(folder), (DAY, edited), strict=True))

    assert dates(pages / "1.0/sitemap.xml") == expected(canonical or "1.0", DAY)
    assert dates(pages / "2.0/sitemap.xml") == expected(canonical or "2.0", LATER)
    assert (pages / "latest").is_symlink() == (alias_type == "symlink")
    if alias_type == "redirect":
        assert not list(pages.glob("latest/sitemap*"))
    else:
        assert snapshot(pages / "latest") == snapshot(pages / "2.0")
    newest = "latest" if canonical and alias_type != "redirect" else "2.0"
    listed = {newest: LATER} if canonical else {"1.0": DAY, "2.0": LATER}
    assert dates(pages / "sitemap.xml") == {
        url: date
        for folder, edited in listed.items()
        for url, date in (expected(folder, edited) | {f"{BASE}{folder}/m.pdf": DAY}).items()
    }
    assert (pages / "robots.txt").read_text().count(f"Sitemap: {BASE}sitemap.xml\n") == 1
    before = tip(site)
    assert "nothing was committed" in sitemapng("mike", "latest", cwd=site).log
    assert tip(site) == before


def test_the_checkout_its_index_and_the_remote_stay_as_they_are(tmp_path, zensical_site):
    site = zensical_site
    git(site, "push", "-q", "origin", "gh-pages")
    edit_branch(site, {".gitattributes": "* text eol=crlf export-ignore", ".gitignore": "*.xml"})
    write_files(site, {"staged.txt": "1"})
    git(site, "add", "staged.txt")

    def state():
        files = snapshot(site).items()
        own = {k: v for k, v in files if not k.startswith(".git/") or k == ".git/index"}
        return own, tip(site, "HEAD"), tip(tmp_path / "remote.git")

    before, parent = state(), tip(site)
    sitemapng("mike", "1.0", cwd=site / "docs", expect=1)
    sitemapng("mike", "1.0", "-F", "../mkdocs.yml", cwd=site / "docs")
    assert state() == before
    assert tip(site, "gh-pages^") == parent
    changed = git(site, "diff", "--name-only", parent, "gh-pages").split()
    assert changed == ["1.0/sitemap.xml", "1.0/sitemap.xml.gz", "robots.txt", "sitemap.xml"]
    assert "nothing was committed" in sitemapng("mike", "--push", cwd=site).log
    assert tip(tmp_path / "remote.git") == tip(site)


@pytest.mark.parametrize(
    ("path", "robots"), [("", "web/docs/robots.txt"), ("docs/", "web/robots.txt"), ("x/", None)]
)
def test_the_branch_remote_and_prefix_are_mikes(tmp_path, path, robots):
    base, names = BASE + path, {"remote_branch": "live", "remote_name": "pages"}
    site = project(tmp_path, {"deploy_prefix": "web/docs/"}, site_url=base, **names)
    git(site, "remote", "rename", "origin", "pages")
    deploy(site, "1.0", generator="zensical")
    log = sitemapng("mike", "1.0", "--push", cwd=site).log
    pages = deployed(tmp_path / "remote.git", "live")
    assert urls(pages / "web/docs/sitemap.xml") == pages_of("1.0", base=base)
    assert list(pages.rglob("robots.txt")) == ([pages / robots] if robots else [])
    advice = (pages / robots).read_text() if robots else log
    assert f"Sitemap: {base}sitemap.xml" in advice
    assert ("crawlers read robots.txt only" in log) == (robots is None)


def test_flags_override_the_config_and_the_hosts_robots_txt_applies(tmp_path):
    site = project(tmp_path, site_url=f"{BASE}d/", remote_branch="other")
    flags = ("--branch", "gh-pages", "--deploy-prefix", "d")
    deploy(site, "é+1", *flags, generator="zensical")
    rules = "User-agent: *\nDisallow: /d/*/a/\n"
    edit_branch(site, {"rules.txt": rules}, {"robots.txt": "rules.txt"})
    sitemapng("mike", "é+1", *flags, "--remote", tmp_path / "remote.git", "--push", cwd=site)
    pages = deployed(tmp_path / "remote.git")
    assert urls(pages / "d/sitemap.xml") == [f"{BASE}d/%C3%A9+1/"]
    assert (pages / "robots.txt").is_symlink()
    assert (pages / "robots.txt").read_text() == f"{rules}Sitemap: {BASE}d/sitemap.xml\n"


def test_the_root_follows_deleted_and_hidden_versions(tmp_path):
    site = project(tmp_path, pages=PAGES | {f"p{n}.md": "P" for n in range(40)})
    for version in ("1.0", "2.0", "3.0"):
        deploy(site, version)

    def listed(*arguments):
        sitemapng("mike", *arguments, cwd=site)
        path = deployed(site) / "sitemap.xml"
        return path.exists() and {url.split("/")[3] for url in urls(path)}

    assert listed("--exclude", "/1.0/") == {"2.0", "3.0"}
    assert listed() == {"1.0", "2.0", "3.0"}
    run("mike", "props", "3.0", "--set", "hidden=true", cwd=site)
    run("mike", "delete", "1.0", cwd=site)
    assert listed() == {"2.0"}
    run("mike", "delete", "2.0", cwd=site)
    assert listed() is False
    assert "Sitemap" not in (deployed(site) / "robots.txt").read_text()


def test_a_version_can_be_pushed_before_the_canonical_one_exists(tmp_path):
    site = project(tmp_path, {"canonical_version": "latest"})
    deploy(site, "dev")
    assert "until mike deploys it" in sitemapng("mike", "dev", "--push", cwd=site).log
    assert not (deployed(tmp_path / "remote.git") / "sitemap.xml").exists()


def test_older_versions_give_no_build_date_and_no_excluded_page(tmp_path):
    site = project(tmp_path, pages={"index.md": "Home", "a.md": "A", "internal.md": "I"})
    config = site / "mkdocs.yml"
    plain = config.read_text().replace("- sitemapng\n", "")
    config.write_text(plain)
    deploy(site, "1.0")
    assert "Add sitemapng to `plugins`" in sitemapng("mike", "1.0", cwd=site, expect=1).log
    mkdocs_site(site, {}, {"exclude": ["*"]}, theme=MATERIAL)
    deploy(site, "private")
    mkdocs_site(site, {}, {"exclude": ["/internal/"], "indexnow_key": "abcd-1234"}, theme=MATERIAL)
    deploy(site, "2.0")
    assert "their generator's sitemap: 1.0." in sitemapng("mike", "2.0", cwd=site).log
    pages = deployed(site)
    assert dates(pages / "sitemap.xml") == (
        dict.fromkeys(pages_of("1.0")) | dict.fromkeys(pages_of("2.0"), DAY)
    )
    assert (pages / "abcd-1234.txt").read_text() == "abcd-1234"


def test_the_root_keeps_hreflang_when_a_page_has_one_language(tmp_path):
    languages = [{"locale": "en", "name": "en", "default": True}, {"locale": "de", "name": "de"}]
    pages = dict.fromkeys(("index.md", "index.de.md", "a.md", "a.de.md", "b.md", "c.de.md"), "Text")
    site = project(tmp_path, pages=pages, plugins=[{"i18n": {"languages": languages}}])
    deploy(site, "1.0")
    log = sitemapng("mike", "1.0", cwd=site).log
    assert "Warning" not in log and "Note" not in log
    own = alternates(deployed(site) / "1.0/sitemap.xml")
    assert len(own) == 4
    assert alternates(deployed(site) / "sitemap.xml") == own


def test_links_are_replaced_and_never_written_through(tmp_path):
    site = project(tmp_path)
    deploy(site, "1.0", "latest")
    write_files(tmp_path, {"outside.txt": "mine"})
    links = {"sitemap.xml": "latest/sitemap.xml", "robots.txt": tmp_path / "outside.txt"}
    edit_branch(site, {}, links)
    log = sitemapng("mike", "--exclude", "a/", cwd=site).log
    assert "gh-pages: robots.txt, sitemap.xml\n" in log
    assert (tmp_path / "outside.txt").read_text() == "mine"
    assert not (deployed(site) / "sitemap.xml").is_symlink()


def test_zensical_needs_the_sources_that_were_deployed(tmp_path, zensical_site):
    site = zensical_site
    git(tmp_path, "clone", "-q", site, "clone")
    sitemapng("mike", "1.0", cwd=with_identity(tmp_path / "clone"))
    assert dates(deployed(tmp_path / "clone") / "sitemap.xml") == dict.fromkeys(
        pages_of("1.0"), DAY
    )
    commit(site, LATER, {"docs/off.md": "Public now"})
    deploy(site, "2.0", "--message", "Release", generator="zensical")
    assert "not built from this checkout" in sitemapng("mike", "1.0", cwd=site, expect=1).log
    sitemapng("mike", "2.0", cwd=site)
    assert f"{BASE}2.0/off/" in urls(deployed(site) / "2.0/sitemap.xml")


@pytest.mark.parametrize("message", [[], ["--message", "Release"]])
@pytest.mark.parametrize("change", ["a stash", "a restore", "a later commit"])
def test_a_site_folder_that_is_still_there_does_not_prove_the_sources(tmp_path, change, message):
    site = project(tmp_path, pages=PAGES | {"soon.md": "Public"})
    write_files(site, {"docs/soon.md": front_matter("Public", sitemap=False)})
    if change == "a later commit":
        commit(site, LATER)
    deploy(site, "1.0", *message, generator="zensical")
    before = tip(site)
    if change == "a later commit":
        commit(site, LATER, {"docs/soon.md": "Public"})
    else:
        git(site, *(["stash"] if change == "a stash" else ["restore", "docs"]))
    assert "not built from this checkout" in sitemapng("mike", "1.0", cwd=site, expect=1).log
    assert tip(site) == before
    if change == "a later commit":
        git(site, "checkout", "-q", "HEAD^")
    else:
        git(site, "stash", "clear")
        write_files(site, {"docs/soon.md": front_matter("Public", sitemap=False)})
    if message or change != "a later commit":
        deploy(site, "1.0", "--allow-empty", *message, generator="zensical")
    sitemapng("mike", "1.0", cwd=site)
    assert urls(deployed(site) / "sitemap.xml") == pages_of("1.0")


def test_a_deployment_that_changes_no_file_still_names_its_commit(zensical_site):
    site = zensical_site
    commit(site, LATER, {"README": "No page"})
    assert "mike deploy --allow-empty 1.0" in sitemapng("mike", "1.0", cwd=site, expect=1).log
    deploy(site, "1.0", "--allow-empty", generator="zensical")
    sitemapng("mike", "1.0", cwd=site)
    assert urls(deployed(site) / "sitemap.xml") == pages_of("1.0")


@pytest.mark.parametrize("alias_type", ["symlink", "copy"])
def test_the_root_leaves_out_a_version_that_still_has_zensicals_sitemap(tmp_path, alias_type):
    site = project(tmp_path, {"alias_type": alias_type, "canonical_version": "latest"})
    deploy(site, "1.0", "latest", generator="zensical")
    assert "run `sitemapng mike 1.0` in a checkout" in sitemapng("mike", cwd=site).log
    assert not (deployed(site) / "sitemap.xml").exists()
    sitemapng("mike", "1.0", cwd=site)
    assert "Warning" not in sitemapng("mike", cwd=site).log
    assert urls(deployed(site) / "sitemap.xml") == pages_of("latest")


def test_no_link_is_made_on_disk(tmp_path):
    site = project(tmp_path, {"canonical_version": "latest"})
    deploy(site, "1.0", "latest", generator="zensical")
    edit_branch(site, {}, {"loop": "loop", "here": ".", "up": "../..", "gone": "nothing"})
    without_links = "import os; del os.symlink; from sitemapng.cli import main; main()"
    run(sys.executable, "-c", without_links, "mike", "1.0", cwd=site)
    assert urls(deployed(site) / "sitemap.xml") == pages_of("latest")
    assert all((deployed(site) / name).is_symlink() for name in ("latest", "loop", "here", "up"))


def test_a_remote_that_is_ahead_is_followed_and_never_overwritten(tmp_path):
    site, remote = project(tmp_path), tmp_path / "remote.git"
    deploy(site, "1.0", "--push")
    git(tmp_path, "clone", "-q", site, "other")
    other = with_identity(tmp_path / "other")
    git(other, "remote", "set-url", "origin", remote)
    deploy(other, "2.0", "--push")
    git(site, "fetch", "-q")
    sitemapng("mike", cwd=site)
    assert urls(deployed(site) / "sitemap.xml") == pages_of("1.0", "2.0")
    run("mike", "delete", "1.0", "--push", cwd=other)
    theirs = tip(remote)
    log = sitemapng("mike", "--push", cwd=site, expect=1).log
    assert "still on your gh-pages" in log and "rejected" in log
    git(site, "fetch", "-q")
    assert "has diverged from origin/gh-pages" in sitemapng("mike", cwd=site, expect=1).log
    sitemapng("mike", "--ignore-remote-status", cwd=site)
    assert tip(remote) == theirs


def test_each_mistake_is_named_and_commits_nothing(tmp_path):
    site = project(tmp_path)

    def failure(*arguments, **options):
        return sitemapng("mike", *arguments, cwd=site, expect=1, **options).log

    assert "there is no branch gh-pages" in failure()
    deploy(site, "1.0", "latest")
    before = tip(site)
    assert "Did you mean 'latest'?" in failure("lastest")
    assert "has no docs/versions.json" in failure("--deploy-prefix", "docs")
    assert "there is no URL to list" in failure("--base-url", "https://example.com/")
    assert "Set user.name and user.email" in failure(env={"GIT_COMMITTER_NAME": ""})
    for url, words in ((f"{BASE}latest/", "site_url ends in /latest/"), (None, "no base URL")):
        write_files(site, {"other.yml": f"site_url: {url or ''}"})
        assert words in failure("--config", "other.yml")
    assert tip(site) == before
    edit_branch(site, {"versions.json": '[{"version": ".."}]'})
    assert "versions.json is not a list of versions" in failure()


def test_a_dump_after_mike_fails_though_one_page_is_noindex(zensical_site):
    site = zensical_site
    page = site / "site/a/index.html"
    page.write_text(
        page.read_text().replace("<head>", '<head><meta name=robots content="noindex">')
    )
    before = snapshot(site / "site")
    assert "there is no URL to list" in sitemapng("dump", cwd=site, expect=1).log
    assert snapshot(site / "site") == before


@pytest.mark.parametrize("alias_type", ["symlink", "copy"])
def test_a_zensical_version_gets_its_shown_dates_once(tmp_path, alias_type):
    site = project(tmp_path, {"alias_type": alias_type}, options={"show_dates": True})
    deploy(site, "1.0", "latest", "--message", "Release", generator="zensical")
    sitemapng("mike", "1.0", cwd=site)
    for folder in ("1.0", "latest"):
        assert ">January 1, 2024<" in (deployed(site) / folder / "a/index.html").read_text()
    before = tip(site)
    assert "not built from this checkout" not in sitemapng("mike", "1.0", cwd=site).log
    assert tip(site) == before
