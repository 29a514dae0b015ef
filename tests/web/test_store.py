"""The stored entries name the pages that the sitemap keeps quiet about."""

import sqlite3
from contextlib import closing

import pytest

from sitemapng import Entry, SitemapError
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


def test_a_store_from_before_fields_were_added_and_renamed_is_exported(tmp_path):
    day = "2024-01-01"
    made = pipeline(tmp_path, [Entry("a", day, stated=day)])
    run_and_store(made).close()
    with closing(sqlite3.connect(store_path(made.config))) as database, database:
        # As release 0.3.0 wrote it. Both names have one byte for their length before them.
        layout = "replace(replace(value, ' crlf_hash', ''), ' stated', ' created')"
        database.execute(f"update facts set value = {layout} where name = 'layout'")
        ((batch,),) = database.execute("select entries from batches")
        assert b"\xa6stated" in batch
        database.execute(
            "update batches set entries = ?", [batch.replace(b"\xa6stated", b"\xa7created")]
        )
    with stored_run(made) as stored:
        made.export(stored)
    assert dates(tmp_path / "out/sitemap.xml") == {f"{BASE}a": day}
