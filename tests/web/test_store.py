"""The stored entries name the pages that the sitemap keeps quiet about."""

import pytest

from sitemapng import SitemapError
from sitemapng.stored_runs import run_and_store
from support import pipeline


@pytest.mark.parametrize(
    "options", [{"output": "."}, {"writers": {"xml": {"type": "xml", "output": "."}}}]
)
def test_entries_are_not_stored_in_a_folder_that_is_published(tmp_path, options):
    made = pipeline(tmp_path, ["a"], **options)
    with pytest.raises(SitemapError, match="would be published"):
        run_and_store(made)
    assert list(tmp_path.iterdir()) == []
