"""The output may have any encoding, as a pipe on Windows does."""

import subprocess
import sys

import pytest

from support import BASE, write_files

URLSET = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{}</urlset>'


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii", "utf-8", "utf-16"])
@pytest.mark.parametrize(
    "command",
    ["check new.xml", "check new.xml --github", "diff old.xml new.xml --markdown", "plugins"],
)
def test_no_output_encoding_stops_a_command(tmp_path, monkeypatch, command, encoding):
    files = {
        "old.xml": URLSET.format(f"<url><loc>{BASE}</loc></url>"),
        "new.xml": URLSET.format(f"<url><loc>{BASE}日本-page</loc></url>"),
        "sitemapng.toml": 'writers."日本-page".type = "xml"',
    }
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    result = subprocess.run(
        [sys.executable, "-m", "sitemapng", *command.split()],
        cwd=write_files(tmp_path, files),
        capture_output=True,
        encoding=encoding.replace("ascii", "utf-8"),
    )
    assert "Traceback" not in result.stderr
    assert "-page" in result.stdout
