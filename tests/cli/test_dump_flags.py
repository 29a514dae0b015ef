"""`dump` on a built folder, with no config but its flags."""

import pytest

from support import BASE, sitemapng, urls, write_files

PAGE = "<html><head><title>A page</title></head><body>Text</body></html>"
SCAN = ("dump", "public", "--from", "public", "--base-url", BASE)


def site(folder, html=PAGE):
    write_files(folder / "public", {f"{name}index.html": html for name in ("", "a/", "b/", "c/")})
    return folder / "public"


@pytest.mark.parametrize("written", ['["/a/"]', '"/a/"'])
def test_exclude_adds_to_the_config(tmp_path, written):
    public = site(write_files(tmp_path, {"sitemapng.toml": f"exclude = {written}"}))
    sitemapng(*SCAN, "--exclude", "/b/", "--exclude", "c/", cwd=tmp_path)
    assert urls(public / "sitemap.xml") == [BASE]


def test_a_missing_folder_is_called_missing(tmp_path):
    assert "public: there is no such file or folder" in sitemapng(*SCAN, cwd=tmp_path, expect=1).log
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("origin", ["https://Example.ORG", "HTTPS://example.org:443"])
def test_robots_txt_gets_no_second_line_for_another_spelling(tmp_path, origin):
    line = f"Sitemap: {origin}/sitemap.xml\n"
    public = write_files(site(tmp_path), {"robots.txt": line})
    sitemapng(*SCAN, cwd=tmp_path)
    assert (public / "robots.txt").read_text() == line


@pytest.mark.parametrize(
    "hiding",
    [
        {"robots.txt": "User-agent: *\nDisallow: /\n"},
        {"_headers": "/*\n  X-Robots-Tag: noindex\n"},
    ],
)
def test_only_a_hidden_site_may_list_nothing(tmp_path, hiding):
    public = site(tmp_path)
    sitemapng(*SCAN, cwd=tmp_path)
    assert "no URL to list" in sitemapng(*SCAN, "--exclude", "*", cwd=tmp_path, expect=1).log
    assert len(urls(public / "sitemap.xml")) == 4
    write_files(public, hiding)
    sitemapng("run", *SCAN[2:], cwd=tmp_path)
    assert "0 URLs listed" in sitemapng(*SCAN, cwd=tmp_path).log
    assert not (public / "sitemap.xml").exists()
