"""The stored entries name the pages that the sitemap keeps quiet about."""

import sqlite3
from contextlib import closing

import pytest

from sitemapng import SitemapError
from sitemapng.storage.store import store_path
from sitemapng.stored_runs import run_and_store, stored_run
from support import BASE, dates, pipeline


@pytest.mark.parametrize(
    "options", [{"output": "."}, {"writers": {"xml": {"type": "xml", "output": "."}}}]
)
def test_entries_are_not_stored_in_a_folder_that_is_published(tmp_path, options):
    made = pipeline(tmp_path, ["a"], **options)
    with pytest.raises(SitemapError, match="would be published"):
        run_and_store(made)
    assert list(tmp_path.iterdir()) == []


def test_a_store_from_before_a_field_was_added_is_exported(tmp_path):
    made = pipeline(tmp_path, [{"url": "a", "lastmod": "2024-01-01"}])
    run_and_store(made).close()
    with closing(sqlite3.connect(store_path(made.config))) as database, database:
        layout = "update facts set value = replace(value, ' crlf_hash', '') where name = 'layout'"
        database.execute(layout)
    with stored_run(made) as stored:
        made.export(stored)
    assert dates(tmp_path / "out/sitemap.xml") == {f"{BASE}a": "2024-01-01"}
