"""What `sitemapng check` prints, and how it exits."""

import json

from audit.samples import dated, listing, url, urlset
from support import BASE, sitemapng, write_files


def test_errors_fail_and_warnings_fail_when_strict(tmp_path):
    write_files(tmp_path, {"good.xml": listing("a"), "twice.xml": listing("a", "a")})
    write_files(tmp_path, {"bad.xml": listing("a b")})
    result = sitemapng("check", "good.xml", "--strict", cwd=tmp_path)
    assert result.stdout == ""
    assert "1 URL" in result.stderr
    sitemapng("check", "twice.xml", cwd=tmp_path)
    sitemapng("check", "twice.xml", "--strict", cwd=tmp_path, expect=1)
    sitemapng("check", "bad.xml", cwd=tmp_path, expect=1)
    assert "none.xml" in sitemapng("check", "none.xml", cwd=tmp_path, expect=1).stderr
    sitemapng("check", "good.xml", "--json", "--github", cwd=tmp_path, expect=2)


def test_the_three_formats_fold_findings(tmp_path):
    write_files(tmp_path, {"a,b.xml": urlset(*(dated(n, "soon") for n in range(12)))})

    def output(*options):
        return sitemapng("check", "a,b.xml", *options, cwd=tmp_path, expect=1).stdout

    assert output("--examples", "1").splitlines()[:3] == [
        "error date-format (12)",
        f"  a,b.xml:3: {BASE}0: <lastmod> 'soon' is not a W3C date",
        "  and 11 more",
    ]
    report = json.loads(output("--json"))
    assert report["kinds"] == [{"code": "date-format", "severity": "error", "count": 12}]
    assert [finding["line"] for finding in report["findings"]] == list(range(3, 13))
    (annotation,) = output("--github").splitlines()
    assert annotation.startswith("::error file=a%2Cb.xml,line=3,title=date-format (12)::")
    assert "%0Aand 2 more%0A" in annotation


def test_text_from_a_sitemap_stays_text(tmp_path):
    odd = "x\n::warning::y%0A##[group]\x9b31m\u202e"
    text = f"{BASE}\x1b[2J\n"
    write_files(tmp_path, {"sitemap.xml": urlset(dated("a", odd)), "sitemap.txt": text})
    for options in ([], ["--github"], ["--json"]):
        output = sitemapng("check", ".", *options, cwd=tmp_path, expect=1).stdout
        assert output.isascii() and "\x1b" not in output and "##[" not in output
        assert not any(line.lstrip().startswith("::warning") for line in output.splitlines())
        assert ("y%250A" in output) == (options == ["--github"])
    assert odd in json.loads(output)["findings"][0]["message"]


def test_a_password_in_a_sitemap_is_not_repeated(tmp_path):
    secret = "https://me:secret@example.org/"
    image = f"<image:image><image:loc>{secret}</image:loc></image:image>"
    write_files(tmp_path, {"a.xml": urlset(url(base=secret), url("a", image))})
    result = sitemapng("check", "a.xml", "--json", cwd=tmp_path, expect=1)
    assert json.loads(result.stdout)["errors"] == 2
    assert "secret" not in result.log
