"""Which edits to a themed page move its date in the ledger, and which do not."""

from datetime import UTC, datetime

import pytest

from support import BASE, dates, dump, write_files

PAGE = """<html><head><title>Tea - Shop 1.0</title><meta name="description" content="Of tea"></head>
<body><nav><a href="/menu/">Menu</a></nav><main>
<h1>Brewing<a class="headerlink" href="#brewing">#</a></h1>
<p>See <a href="prices.html?id=1&amp;PHPSESSID=aa">prices</a> or <a href="{base}cake/">cake</a>.
<img src="green.png?v=1" alt="A pot"> <a href="/edit/main"><svg></svg></a></p>
<pre><code>if hot:
    pour()</code></pre>
<aside class="footnote">At 80 degrees.</aside>
<aside><h2>Recent posts</h2><a href="/one/">One</a><img src="one.png"></aside>
</main></body></html>"""


def date_after(tmp_path, page, base=BASE):
    scan = {"scan": {"type": "filesystem", "path": "out"}}
    for day, text, url in [(1, PAGE, BASE), (2, page, base)]:
        write_files(tmp_path, {"out/tea/index.html": text.format(base=url).encode()})
        now = datetime(2024, 5, day, tzinfo=UTC)
        dump(tmp_path, None, now, providers=scan, ledger="ledger.jsonl", base_url=url)
    return dates(tmp_path / "out/sitemap.xml")[base + "tea/"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("See", "Read"),
        ("prices.html", "costs.html"),
        ("id=1", "id=2"),
        ("cake/", "pie/"),
        ("green.png", "black.png"),
        ("A pot", "A cup"),
        ("Tea - ", "Green tea - "),
        ("Of tea", "Of green tea"),
        ("    pour", "pour"),
        ("80 degrees", "70 degrees"),
        ("80 degrees", "80degrees"),
        ("</a> or", "</a>, or"),
    ],
)
def test_an_edit_that_a_reader_meets_moves_the_date(tmp_path, old, new):
    assert date_after(tmp_path, PAGE.replace(old, new)) == "2024-05-02T00:00:00Z"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            '<a href="/one/">One</a><img src="one.png">',
            '<a href="/two/">Two</a><img src="two.png">',
        ),
        ("/menu/", "/carte/"),
        ("Shop 1.0", "Shop 2.0"),
        ("PHPSESSID=aa", "PHPSESSID=bb"),
        ("v=1", "v=2"),
        ("/edit/main", "/edit/trunk"),
        ("#brewing", "#_1"),
        ("\n", "\r\n"),
        ("</h1>\n<p>", "</h1><p>"),
        ("<p>See ", "<p class=lead>\n  See\n  "),
        ("if hot", '<span class="k">if</span> hot'),
    ],
)
def test_a_change_to_the_theme_or_the_markup_does_not(tmp_path, old, new):
    assert old in PAGE
    assert date_after(tmp_path, PAGE.replace(old, new)) is None


def test_links_that_move_with_the_site_are_no_change(tmp_path):
    assert date_after(tmp_path, PAGE, "https://new.example/shop/") is None
