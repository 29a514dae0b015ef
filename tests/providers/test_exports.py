"""Lists as other programs export them: workbooks, crawls and search consoles."""

from datetime import date, datetime
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from sitemapng import SitemapError
from sitemapng.providers.lists.sheet import Sheet
from support import BASE, dates, dump, pipeline, sitemapng, urls, write_files

HEADER = ["URL", "Last modified", "ID", "Enabled"]


def read(folder, name, **options):
    return dump(folder, providers={"list": {"type": "list", "path": name} | options})


def workbook(folder, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "list.xlsx")


def test_a_workbook_with_a_title_notes_and_typed_cells(tmp_path):
    rows = [
        ["URLs"],
        [],
        HEADER,
        ["/a", date(2024, 2, 1), 1, True, "a note beside the table"],
        [],
        [" /größe ", datetime(2024, 2, 1, 9, 30), 2.0],
        ["/off", None, 3, False],
        ["/b", "soon"],
    ]
    workbook(tmp_path, Chart=[["Day", "Clicks"], ["Monday", 3]], Table=rows)
    (warning,) = read(tmp_path, "list.xlsx")
    assert warning.startswith(
        "list.xlsx, row 8: lastmod must be a full date such as 2024-05-01, not 'soon'"
    )
    assert dates(tmp_path / "out/sitemap.xml") == {
        BASE + "a": "2024-02-01",
        BASE + "gr%C3%B6%C3%9Fe": "2024-02-01T09:30:00Z",
        BASE + "b": None,
    }


def test_a_workbook_of_bare_urls_on_the_command_line(tmp_path):
    workbook(tmp_path, Pages=[[None, BASE + "a"], [], [None, BASE + "b"]])
    sitemapng("dump", "out", "--from", "list.xlsx", "--base-url", BASE, cwd=tmp_path)
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a", BASE + "b"]


def test_of_several_sheets_with_urls_one_must_be_chosen(tmp_path):
    workbook(tmp_path, Live=[HEADER, ["/a"]], Removed=[HEADER, ["/b"]])
    with pytest.raises(SitemapError, match=r"sheets 'Live' and 'Removed'. Choose one with 'sheet'"):
        read(tmp_path, "list.xlsx")
    with pytest.raises(SitemapError, match="has no sheet 'Life'"):
        read(tmp_path, "list.xlsx", sheet="Life")
    read(tmp_path, "list.xlsx", sheet="live")
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]


def test_a_crawlers_export_lists_only_indexable_pages(tmp_path):
    export = f"""
        "Internal - All"
        "Address","Content Type","Status Code","Status","Indexability","Indexability Status","H1"
        "{BASE}","text/html; charset=utf-8","200","OK","Indexable","","Home"
        "{BASE}a.pdf","application/pdf","200","OK","Indexable","",""
        "{BASE}old","text/html","301","Moved Permanently","Non-Indexable","Redirected",""
        "{BASE}gone","text/html","404","Not Found","Non-Indexable","Client Error",""
        "{BASE}slow","","0","Connection Timeout","Non-Indexable","No Response",""
        "{BASE}cart","text/html","200","OK","Non-Indexable","noindex","Cart"
        "{BASE}print","text/html","200","OK","Non-Indexable","Canonicalised","Home"
        "{BASE}app.js","application/javascript","200","OK","Indexable","",""
    """
    write_files(tmp_path, {"crawl.csv": export})
    made = pipeline(tmp_path, providers={"list": {"type": "list", "path": "crawl.csv"}})
    with made.collect() as run:
        assert [entry.url for entry in run.entries()] == [BASE, BASE + "a.pdf"]
        reasons = {entry.url.removeprefix(BASE): entry.reason for entry in run.left_out_entries()}
    assert reasons == {
        "old": "redirect",
        "gone": "missing",
        "slow": "missing",
        "cart": "noindex",
        "print": "canonical",
        "app.js": "skipped",
    }
    assert list(made.problems) == []


@pytest.mark.parametrize(
    "content",
    [
        f"Top pages,Clicks,Impressions\n{BASE}a,3,40\n",
        f"URL,Last crawled\n{BASE}a,2024-05-01\n",
        "url,address\n/a,1 Mill Lane\n",
        "url,noindex\n/a,false\n/b,TRUE\n/c,1\n/d,noindex\n",
        "URL;HTTP status code;Is indexable page\n/a;200;true\n/b;200;false\n/c;500;true\n",
        '["/a", {"url": "/b", "noindex": true}]',
        "URL,Status,Meta Robots,X-Robots-Tag\n/a,200,all,\n/b,404,,\n/c,200,NOINDEX,\n/d,200,,none",
        "Address,Status Code,Status,Meta Robots 1\n/a,200,OK,\n/b,200,OK,noindex\n",
        "url,status\n/a,published\n",
    ],
)
def test_other_exports(tmp_path, content):
    write_files(tmp_path, {"list.csv": content})
    assert read(tmp_path, "list.csv") == []
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]


def test_a_name_means_the_same_in_every_batch_of_objects(tmp_path):
    rows = [{"link": None}, {"link": "/first"}, *({"link": f"p/{n}"} for n in range(500))]
    (warning,) = dump(tmp_path, rows)
    assert "row 1:" in warning and len(urls(tmp_path / "out/sitemap.xml")) == 501


def test_an_unclear_noindex_keeps_its_row_out(tmp_path):
    write_files(tmp_path, {"list.csv": "url,noindex\n/a,\n/b,later\n"})
    (warning,) = read(tmp_path, "list.csv")
    assert warning.startswith("list.csv, row 3: noindex must be true or false, not 'later', so")
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]


def test_a_column_of_page_numbers_is_not_taken_for_urls(tmp_path):
    write_files(tmp_path, {"list.csv": "page,title\n1,A\n"})
    with pytest.raises(SitemapError, match="no header above it names a 'url' column"):
        read(tmp_path, "list.csv")


def test_another_sites_address_without_a_scheme_is_not_a_path_of_ours(tmp_path):
    write_files(tmp_path, {"list.txt": "/a\nexample.co.uk/y\n"})
    (warning,) = read(tmp_path, "list.txt")
    assert "row 2: https://example.co.uk/y cannot be listed" in warning
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "a"]


def test_a_json_array_can_stand_on_one_long_line(tmp_path):
    long = "x" * 1000
    write_files(
        tmp_path, {"list.json": "[" + ",".join(f'"/{at}/{long}"' for at in range(5000)) + "]"}
    )
    assert read(tmp_path, "list.json") == []
    assert len(urls(tmp_path / "out/sitemap.xml")) == 5000


def test_formatted_empty_cells_do_not_widen_a_workbooks_rows(tmp_path):
    book = Workbook()
    for number, row in enumerate([HEADER, ["/a", None, None, False], [], ["/b,2024-05-01"]], 1):
        book.active.append(row)
        book.active[f"XFD{number}"].number_format = "@"
    book.save(tmp_path / "list.xlsx")
    assert read(tmp_path, "list.xlsx") == []
    assert urls(tmp_path / "out/sitemap.xml") == [BASE + "b,2024-05-01"]
    with (tmp_path / "list.xlsx").open("rb") as file:
        sheet = Sheet(load_workbook(file, read_only=True).active, ZipFile(file))
        assert list(map(len, sheet.rows())) == [5, 5, 1, 2]
