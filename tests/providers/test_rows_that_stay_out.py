"""A row that asks to stay out does so in every format, and no row is lost without a word."""

import csv
import json
import re
import sqlite3
import zipfile
from contextlib import closing

import pytest
from openpyxl import Workbook

from support import BASE, alternates, dump, pipeline, sitemapng, urls, write_files

HEADER = ["url", "status", "Private", "is_draft"]
LISTED = [
    [f"/in{at}", status, False, None]
    for at, status in enumerate(["OK", "published", "active", "200", 200, 1, "sold out", None])
]
OUT = [
    *([f"/{status}", status, None, None] for status in (404, "301 Moved", "draft", "Private")),
    ["/hidden", " HIDDEN ", False, False],
    ["/private", "published", True, None],
    ["/soon", 200, "no", "yes"],
]


def listed(folder):
    return [url.removeprefix(BASE) for url in urls(folder / "out/sitemap.xml")]


def command(folder, name, **options):
    arguments = ("dump", "out", "--from", name, "--base-url", BASE)
    return sitemapng(*arguments, cwd=folder, **options).log


def read(folder, name="list.xlsx"):
    return dump(folder, providers={"list": {"type": "list", "path": name}})


def save_sheet(folder, rows, links=(), merged=(), xml=()):
    """`xml` are replacements, for what a spreadsheet program writes and openpyxl cannot."""
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, link in dict(links).items():
        book.active[cell].hyperlink = link
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(folder / "plain.xlsx")
    with (
        zipfile.ZipFile(folder / "plain.xlsx") as plain,
        zipfile.ZipFile(folder / "list.xlsx", "w") as edited,
    ):
        for name in plain.namelist():
            text = plain.read(name).decode()
            for old, new in xml if name.endswith("sheet1.xml") else ():
                text, count = re.subn(old, new, text)
                assert count
            edited.writestr(name, text)


@pytest.mark.parametrize("rows", [LISTED + OUT, OUT + LISTED], ids=["in first", "out first"])
@pytest.mark.parametrize("form", ["csv", "json", "jsonl", "xlsx", "sql", "dicts"])
def test_private_draft_and_status_count_cell_by_cell(tmp_path, form, rows):
    dicts = [{k: v for k, v in zip(HEADER, row, strict=True) if v is not None} for row in rows]
    provider = {"type": "list", "path": f"list.{form}"}
    if form == "csv":
        with (tmp_path / "list.csv").open("w", newline="") as stream:
            csv.writer(stream).writerows([HEADER, *rows])
    elif form == "xlsx":
        save_sheet(tmp_path, [HEADER, *rows])
    elif form == "sql":
        with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
            database.execute(f"create table page ({', '.join(HEADER)})")
            database.executemany("insert into page values (?, ?, ?, ?)", rows)
        provider = {"type": "sql", "url": "sqlite:///shop.db", "query": "select * from page"}
    lines = "\n".join(map(json.dumps, dicts))
    write_files(tmp_path, {"list.json": json.dumps(dicts), "list.jsonl": lines})
    source = {"rows": dicts} if form == "dicts" else {"providers": {"list": provider}}
    assert dump(tmp_path, **source) == []
    assert listed(tmp_path) == [row[0][1:] for row in LISTED]


@pytest.mark.parametrize(
    ("column", "value"), [("private", "later"), ("status", "0"), ("enabled", "#N/A")]
)
def test_an_unclear_cell_keeps_its_row_out(tmp_path, column, value):
    write_files(tmp_path, {"list.csv": f"url,{column}\n/a,\n/b,{value}\n/c,NULL\n"})
    (warning,) = read(tmp_path, "list.csv")
    assert warning.startswith(f"list.csv, row 3: {column} ")
    assert warning.endswith("so the page is left out")
    assert listed(tmp_path) == ["a", "c"]


@pytest.mark.parametrize(
    "content",
    [
        "url,title\n/a,A\nurl,enabled\n/b,false\n",
        "url,title\n/a,A\nURL,title,enabled\n/b,B,false\n",
        "url,title\n/a,A\nsku,url\n12,/b\n",
        "url,title\n/a,A\nAddress,Indexability\n/b,Non-Indexable\n",
        "url,title\n/a,A\nurl;enabled\n/b;false\n",
        "url\n/a\nurl,enabled\n/b,false\n",
        "/a\n/c\nurl,enabled\n/b,false\n",
    ],
)
def test_a_second_header_with_other_columns_is_refused(tmp_path, content):
    write_files(tmp_path, {"list.txt": content})
    log = command(tmp_path, "list.txt", expect=1)
    assert "list.txt, row 3: " in log
    assert "is a header with other columns" in log


def test_a_page_named_like_a_column_is_no_header(tmp_path):
    content = "url,title,status\naddress,Find us,\n/a,URL,\nnews,News,draft\n# URLs\npage,Page,\n"
    write_files(tmp_path, {"list.csv": content})
    assert read(tmp_path, "list.csv") == []
    assert listed(tmp_path) == ["a", "address", "page"]


@pytest.mark.parametrize("top", [["url"], ["/first"]])
def test_a_wider_row_further_down_a_sheet_is_not_its_header(tmp_path, top):
    save_sheet(tmp_path, [top, ["/a"], ["URL", "enabled", "title"], ["/b", False, "B"]])
    assert "list.xlsx, row 3: " in command(tmp_path, "list.xlsx", expect=1)


def test_a_wide_row_that_says_url_drops_nothing(tmp_path):
    save_sheet(tmp_path, [["url", "title"], ["/a"], ["about", "URL", "a note"], ["/b"]])
    assert read(tmp_path) == []
    assert listed(tmp_path) == ["a", "about", "b"]


@pytest.mark.parametrize("column", ["enabled", "private", "draft", "status", "robots", "noindex"])
def test_a_cell_that_was_not_computed_keeps_its_row_out(tmp_path, column):
    rows = [["/formula", "=1>2"], ["/lookup", "#N/A"], ["/deleted", "#REF!"], ["/a", None, "=1"]]
    save_sheet(tmp_path, [["url", column, "lastmod"], *rows])
    assert read(tmp_path) == [
        f"list.xlsx, row {row}: {column} '{shown}' is an error, or a formula with no saved value, "
        "so the page is left out"
        for row, shown in ((2, "#N/A"), (3, "#N/A"), (4, "#REF!"))
    ]
    assert listed(tmp_path) == ["a"]


def test_a_formula_gives_its_saved_value(tmp_path):
    rows = [["url", "enabled"], ["/on", "=1"], ["/off", "=0"], ["/empty", "=X1"]]
    saved = [
        (r"><f>(\d)</f><v ?(/>|></v>)", r' t="b"><f>\1</f><v>\1</v>'),
        ("><f>X1", ' t="str"><f>X1'),
    ]
    save_sheet(tmp_path, rows, xml=saved)
    assert read(tmp_path) == []
    assert listed(tmp_path) == ["empty", "on"]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    rows = [["URLs"], ["url", "enabled"], ["/a", False], ["/b"], ["/c"], ["/d", True], []]
    save_sheet(tmp_path, rows, merged=["A1:B1", "B3:B4", "B6:B7"])
    assert read(tmp_path) == []
    assert listed(tmp_path) == ["c", "d"]


@pytest.mark.parametrize("name", ["URL", "Page"])
def test_a_label_gives_its_link(tmp_path, name):
    rows = [
        [name, "enabled"],
        ["Rye", True],
        ["Rolls/Buns", True],
        [f'=HYPERLINK("{BASE}spelt","Spelt")'],
        ["Secret", False],
        ["/same"],
        ["/edited"],
        ['=HYPERLINK(D1,"Computed")'],
    ]
    paths = {"A1": "help", "A2": "rye", "B2": "edit", "A3": "rolls", "A5": "secret"}
    paths |= {"A6": "same", "A7": "old"}
    saved = [(r"><f>(HYPERLINK\(D1.*?)</f><v ?(/>|></v>)", r' t="str"><f>\1</f><v>Computed</v>')]
    save_sheet(tmp_path, rows, {cell: BASE + path for cell, path in paths.items()}, xml=saved)
    edited, computed = read(tmp_path)
    assert edited == f"list.xlsx, row 7: '/edited' links to '{BASE}old'; the link is ignored"
    assert computed.startswith("list.xlsx, row 8: '=HYPERLINK(D1,")
    assert listed(tmp_path) == ["edited", "rolls", "rye", "same", "spelt"]


def test_a_sheet_of_nothing_but_links(tmp_path):
    save_sheet(tmp_path, [["Rye loaf"], ["Spelt"]], {"A1": BASE + "rye", "A2": BASE + "spelt"})
    command(tmp_path, "list.xlsx")
    assert listed(tmp_path) == ["rye", "spelt"]


def test_a_url_that_is_cut_at_its_hash_is_named(tmp_path):
    write_files(tmp_path, {"list.csv": "url\n/c#-book\n/c#-cookbook\n/f%23-book\n"})
    log = command(tmp_path, "list.csv")
    assert f"list.csv, row 2: '/c#-book' is cut at its #, and read as {BASE}c." in log
    assert "list.csv, row 3: '/c#-cookbook' is cut" in log
    assert listed(tmp_path) == ["c", "f%23-book"]


def test_a_slug_with_a_hash_in_a_query_is_named(tmp_path):
    sqlite3.connect(tmp_path / "shop.db").close()
    query = "select null as url union all select '/p/' || 'c#' union all select '/a'"
    provider = {"type": "sql", "url": "sqlite:///shop.db", "query": query}
    _, warning = dump(tmp_path, providers={"shop": provider})
    assert warning.startswith("provider 'shop', row 2: '/p/c#' is cut at its #")


@pytest.mark.parametrize(
    ("column", "shown", "hidden"),
    [
        ("status", ["publish", "in stock", "sale pending"], ["pending", "future", "auto_draft"]),
        ("Status", ["ACTIVE", "changed", "enabled"], ["Archived", "UNLISTED", "Disabled"]),
        ("status", ["Live", "modified"], ["scheduled", "inactive", "trashed", "Pending Review"]),
        ("post_status", ["publish", "inherit"], ["private", "trash", "auto-draft"]),
        ("moderation_state", ["published"], ["needs_review", "archived"]),
        ("Published", ["1", "TRUE", "2024-05-01", "1 May 2024", "2"], ["false", "0", "-1", "-2.0"]),
        ("visibility", ["Catalog, Search", "paid", "4"], ["private", "Not Visible Individually"]),
        ("product_online", ["1"], ["2", "0"]),
        ("Product Visible?", ["Y"], ["N"]),
        ("Active", ["1", "soon"], ["0"]),
        ("isDeleted", ["no", "perhaps"], ["yes"]),
    ],
)
def test_the_statuses_of_shops_and_content_systems(tmp_path, column, shown, hidden):
    lines = [f'/{at},"{value}"' for at, value in enumerate(shown + hidden)]
    write_files(tmp_path, {"list.csv": "\n".join([f"url,{column}", *lines])})
    assert read(tmp_path, "list.csv") == []
    assert listed(tmp_path) == [str(at) for at in range(len(shown))]


def test_any_of_several_such_columns_keeps_a_row_out(tmp_path):
    content = """url,status,post_status,published,is_published
        page,published,active,,
        /b,active,publish,true,false
        /c,active,draft,true,true
    """
    write_files(tmp_path, {"list.csv": content.replace(" ", "")})
    assert read(tmp_path, "list.csv") == []
    assert listed(tmp_path) == ["page"]


@pytest.mark.parametrize(
    ("statuses", "named"),
    [
        (["in stock", "active", "draft", "sold out", "None"] * 5_000, "'in stock', 'sold out'."),
        ([f"s{at}" for at in range(99)], "'s8', 's9', and others."),
    ],
)
def test_one_note_names_the_unknown_statuses(tmp_path, statuses, named):
    made = pipeline(tmp_path, [{"url": f"/{at}", "status": s} for at, s in enumerate(statuses)])
    made.dump()
    (note,) = [problem for problem in made.problems if problem.code == "unknown-status"]
    assert note.level == "info"
    assert named in note.message


@pytest.mark.parametrize(
    ("default", "more", "options", "expected"),
    [
        ("/a/", [], {}, "a/"),
        ("/a/", [{"url": "/a.html", "private": True}], {}, "en/a/"),
        ("/a/", [], {"exclude": ["/a/"]}, "en/a/"),
        ("/barred/", [], {}, "en/a/"),
        ("/fr/a/", [], {}, "en/a/"),
    ],
)
def test_an_unlisted_default_is_named_unless_it_stays_out(
    tmp_path, default, more, options, expected
):
    write_files(tmp_path, {"out/robots.txt": "User-agent: *\nDisallow: /barred/"})
    links = {code: f"/{code}/a/" for code in ("en", "de", "fr")} | {"x-default": default}
    rows = [{"url": links[code], "alternates": links} for code in ("en", "de")]
    assert dump(tmp_path, rows + more, **options) == []
    found = alternates(tmp_path / "out/sitemap.xml")
    assert [own["x-default"] for own in found.values()] == [BASE + expected] * 2
