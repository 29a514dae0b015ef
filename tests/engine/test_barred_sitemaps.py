"""robots.txt can keep search engines from the sitemap itself."""

import re

import pytest
from protego import Protego

from audit.samples import check_files, codes, listing, live_site, page
from sitemapng.audit import check
from sites import mkdocs, mkdocs_site
from support import BASE, dump, write_files

ROWS = [{"url": "/docs/a", "section": "docs"}, {"url": "/docs/b", "section": "blog"}]


def barred(target):
    return [found.url for found in check(target).findings if found.code == "sitemap-disallowed"]


@pytest.mark.parametrize(
    ("agent", "rules", "count"),
    [
        ("*", "Disallow: /*.xml$", 3),
        ("*", "Disallow: /\nAllow: /docs/", 3),
        ("*", "Disallow: /\nAllow: /docs/\nAllow: /sitemap.xml", 2),
        ("*", "Disallow: /*sitemap*.xml*$", 3),
        ("*", "Disallow: /sitemap.blog.xml", 1),
        ("bingbot", "Disallow: /*.xml", 3),
    ],
)
def test_the_build_gives_the_line_that_mends_it(tmp_path, agent, rules, count):
    robots = f"User-agent: {agent}\n{rules}\n"
    write_files(tmp_path, {"out/robots.txt": robots})
    (warning,) = dump(tmp_path, ROWS)
    urls = barred(tmp_path / "out")
    assert len(urls) == count
    line, name = re.search("Add '(.*)' below 'User-agent: (.*)'", warning).groups()
    assert name == agent
    write_files(tmp_path, {"out/robots.txt": robots + line})
    assert dump(tmp_path, ROWS) == barred(tmp_path / "out") == []
    assert all(Protego.parse(robots + line).can_fetch(url, "bingbot") for url in urls)


@pytest.mark.parametrize(
    ("robots", "base"),
    [
        ("User-agent: otherbot\nDisallow: /*.xml$", BASE),
        ("User-agent: bingbot\nDisallow: /", BASE),
        ("User-agent: *\nDisallow: /\nUser-agent: googlebot\nAllow: /", BASE),
        ("User-agent: *\nDisallow: /*.xml$", f"{BASE}docs/"),
    ],
)
def test_rules_that_do_no_harm_are_quiet(tmp_path, robots, base):
    write_files(tmp_path, {"out/robots.txt": robots})
    assert dump(tmp_path, ROWS, base_url=base) == []
    assert "sitemap-disallowed" not in codes(check(tmp_path / "out", base))


@pytest.mark.parametrize("rules", ["Disallow: /", "Disallow: /\nAllow: /ads.txt"])
def test_a_hidden_site_is_quiet(tmp_path, rules):
    files = {"robots.txt": f"User-agent: *\n{rules}", "index.html": page()}
    report = check_files(tmp_path / "out", files | {"sitemap.xml": listing("")})
    assert "sitemap-disallowed" not in codes(report)
    theme = {"name": "material", "font": False}
    mkdocs_site(tmp_path, {"index.md": "Home", "robots.txt": files["robots.txt"]}, theme=theme)
    assert "will not read" not in mkdocs(tmp_path).log


def test_a_live_site():
    with live_site() as site:
        site.answers["robots.txt"] = "User-agent: *\nDisallow: /*.xml$"
        site.answers["sitemap.xml"] = listing("", base=site.url)
        assert barred(site.url) == [f"{site.url}sitemap.xml"]
