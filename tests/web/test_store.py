"""The stored entries name the pages that the sitemap keeps quiet about."""

from pathlib import Path

import pytest

from sitemapng import SitemapError, load_config
from sitemapng.dates.entry_notes import DateNotes
from sitemapng.publish.omissions import OmissionNotes
from sitemapng.storage import store
from sitemapng.stored_runs import run_and_store
from support import BASE, dates, pipeline, sitemapng, write_files


@pytest.mark.parametrize(
    "options", [{"output": "."}, {"writers": {"xml": {"type": "xml", "output": "."}}}]
)
def test_entries_are_not_stored_in_a_folder_that_is_published(tmp_path, options):
    made = pipeline(tmp_path, ["a"], **options)
    with pytest.raises(SitemapError, match="would be published"):
        run_and_store(made)
    assert list(tmp_path.iterdir()) == []


def test_the_run_that_release_0_3_stored_is_exported_and_replayed(tmp_path):
    """It scanned two pages, one of which the sitemap of their generator lacked."""
    stored = Path(__file__).with_name("entries-of-0.3.0.sqlite").read_bytes()
    config = 'base_url = "https://example.org/"\nproviders.scan = {type = "filesystem", path = "a"}'
    write_files(tmp_path, {".sitemapng/entries.sqlite": stored, "sitemapng.toml": config})
    for robots in ({}, {"robots.txt": "User-agent: *\nDisallow: /other"}):
        sitemapng("export", write_files(tmp_path / "out", robots), cwd=tmp_path)
        assert dates(tmp_path / "out/sitemap.xml") == {BASE: "2024-01-01"}
    batches = store.collected(load_config(tmp_path / "sitemapng.toml"))
    home, secret = (entry for batch in batches for entry in batch.entries())
    assert DateNotes.of(home) == DateNotes(stated="2024-01-01", built_path="/srv/site/a/index.html")
    assert OmissionNotes.of(secret).folder == "/srv/site/a"
