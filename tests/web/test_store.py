"""The stored entries name the pages that the sitemap keeps quiet about."""

import pytest

from sitemapng import SitemapError
from sitemapng.store import save_run
from support import pipeline


@pytest.mark.parametrize(
    "options", [{"output": "."}, {"writers": {"xml": {"type": "xml", "output": "."}}}]
)
def test_entries_are_not_stored_in_a_folder_that_is_published(tmp_path, options):
    made = pipeline(tmp_path, ["a"], **options)
    with made.collect() as run, pytest.raises(SitemapError, match="would be published"):
        save_run(run, made.config)
    assert list(tmp_path.iterdir()) == []
