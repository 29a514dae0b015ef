"""Which commits date a page: each case is a file that is added in January and edited in June."""

import json

import pytest

from support import BASE, commit, dates, dump, page_entry

JANUARY, JUNE = "2024-01-01T10:00:00Z", "2024-06-01T10:00:00Z"


def notebook(text, count):
    cell = {"cell_type": "code", "source": [text], "execution_count": count, "outputs": []}
    return json.dumps({"cells": [cell], "metadata": {"version": count}})


UNSEEN = {
    "wrapped.md": ("Some words here.", "Some\n  words\r\nhere.\n\n"),
    "comment.md": ("Text", "Text\n\n<!-- Use `tea`\n\nlater. -->"),
    "emphasis.md": ("Tea\n===\n\n* a *b* c-d", "# Tea\n\n- a __b__ `c-d`"),
    "table.md": ("a|b\n-|-\n1|2", "| a | b |\n|:--|---|\n| 1 | 2 |"),
    "fence.md": ("```\nx = 'a'\n```", "~~~python hl_lines='1'\nx = 'a'  \n~~~"),
    "anchor.md": ('See <a href="/tea/">green tea</a>.', "See [green tea](/tea/)."),
    "reference.md": ('See <a href="/tea/">tea</a>.', "See [tea][pot].\n\n[pot]: /tea/"),
    "script.md": ("Text\n\n<script src='//a.example/w.js'></script>\n\nMore", "Text\n\nMore"),
    "class.mdx": (
        '<Box class="a"><p class="b">Tea</p></Box>',
        '<Box className="a"><p>Tea</p></Box>',
    ),
    "footnote.md": ("Tea[^1]\n\n[^1]: Or cake", "Tea[^1]\n\n[^1]:\n    Or cake"),
    "picture.md": ("A ![pot](a.png)", 'A <img src="a.png" alt="pot">'),
    "entity.md": ("&copy; Caf&eacute;", "© Café"),
    "tag.md": ("[Tea]({tag}tea)", "[Tea](|tag|tea)"),
    "note.rst": (".. note::\n\n   Some words.", ".. note::\n\n   Some\n   words."),
    "alias.md": tuple(f"---\ntitle: &a Q&A\nb: *a\ntags: {tag}\n---\nText" for tag in "ab"),
    "json.md": tuple(f'{{\n"title": "Tea", "tags": "{tag}"}}\nText' for tag in "ab"),
    "numbers.md": ("1. Boil\n1. Pour", "1. Boil\n2. Pour"),
    "note.md": ("!!! note\n\n    Some words here.", "!!! note\n\n    Some\n    words here."),
    "link.rst": ("See `tea <https://a.example>`_.", "See\ntea_.\n\n.. _tea: https://a.example"),
    "attributes.md": ('<div class="a">Tea</div>', "Tea\n{ .wide #top }"),
    "link.md": ("[Tea](./tea.md/#green)", "[Tea](tea/index.md#green)"),
    "tags.md": ("---\ntitle: Tea\n---\nText", "---\ntags:\n- a\ntitle: 'Tea'\n---\nText"),
    "heading.md": ("# Tea\n\nText", "---\ntitle: Tea\n---\n# Tea\n\nText"),
    "toml.md": ("+++\nweight = 1\n+++\nText", "+++\nweight = 2\n+++\nText"),
    "pelican.md": ("Title: Tea\nTags: a\n\nText", "Title: Tea\nTags: a, b\nSlug: t\n\nText"),
    "fields.rst": ("Tea\n###\n\n:tags: a\n\nText", "Tea\n===\n\n:tags: b\n\nText"),
    "comment.rst": ("Text", ".. _label:\n\n.. Check this\n   later.\n\nText"),
    "chinese.md": ("绿茶很好喝", "绿茶\n很**好**喝"),
    "counters.ipynb": (notebook("x = 1", 1), notebook("x = 1", 2)),
    "markup.html": (
        "<nav>A</nav><main><p>Tea</p></main><script src=1.js></script>",
        "<nav>B</nav>\n<main><div class=a>Tea</div></main><script src=2.js></script>",
    ),
    "named.rs": ("fn a() {}\nfn b() {}", "fn a() {} \n\nfn b() {}\n"),
}
SEEN = {
    "word.md": ("Green tea", "Black tea"),
    "comma.md": ("Eat, Grandma", "Eat Grandma"),
    "space.md": ("Run `pip install-U`", "Run `pip install -U`"),
    "fenced-space.md": ("```\npip install-U\n```", "```\npip install -U\n```"),
    "in-a-list.md": ("- Run:\n\n        rm build/*", "- Run:\n\n        rm build/"),
    "wrapped-number.md": ("Wait for\n30. Then pour.", "Wait for\n60. Then pour."),
    "brackets.md": ("It is (a+b)*c", "It is a+(b*c)"),
    "suffix.md": ("[Tea](tea)", "[Tea](tea.md)"),
    "option.md": ("```python\nx\n```", "```python show_lines='1'\nx\n```"),
    "tab.md": (
        "=== 'A'\n\n    ```\n    a:\n    b:\n    ```",
        "=== 'A'\n\n    ```\n    a:\n      b:\n    ```",
    ),
    "include.md": ('Text\n{% include "a" %}', 'Text\n{% include "b" %}'),
    "component.mdx": ('<Card title="Tea" />', '<Card title="Cake" />'),
    "shortcode.md": ('{{<figure src="a.png">}}', '{{<figure src="b.png">}}'),
    "directive.md": ("<!-- md:version 1 -->", "<!-- md:version 2 -->"),
    "landing.md": tuple(f"---\ntemplate: home.html\nhero: {word}\n---\nText" for word in "AB"),
    "nested.yml": ("a:\nb: 1", "a:\n  b: 1"),
    "video.md": ('{{<youtube id="a">}}', '{{<youtube id="b">}}'),
    "sample.md": ('```\n<script src="./a.js">\n```', '```\n<script src="a.js">\n```'),
    "inner.md": ("````\n```python\n```\n````", "````\n```pycon\n```\n````"),
    "start.rst": ("3. Pour\n4. Sip", "5. Pour\n6. Sip"),
    "signs-in-title.md": tuple(f"---\ntitle: Why {name}\n---\n# Why C" for name in ("C", "C++")),
    "case.md": ("Github", "GitHub"),
    "joined.md": ("set up", "setup"),
    "removed.md": ("One.\n\nTwo.\n\nThree.", "One.\n\nThree."),
    "number.md": ("At -5.5 degrees", "At 5.5 degrees"),
    "sign.md": ("| Linux | ✅ |", "| Linux | ❌ |"),
    "link.md": ("[Tea](green.md)", "[Tea](black.md)"),
    "image.md": ('<img src="a.png">', '<img src="b.png">'),
    "operator.md": ("```\na * b\n```", "```\na | b\n```"),
    "span.md": ("Pass `args`", "Pass `*args`"),
    "indented.md": ("    a + b", "    a - b"),
    "nesting.md": ("```\nif a:\n  b\nc\n```", "```\nif a:\n  b\n  c\n```"),
    "shown-comment.md": ("```\n<!-- a -->\n```", "```\n<!-- b -->\n```"),
    "open-comment.md": ("Write `<!--` first. A", "Write `<!--` first. B"),
    "between.md": ("Write `<!--`, a word and `-->`.", "Write `<!--`, a note and `-->`."),
    "quotes.md": ("```\necho '$A'\n```", '```\necho "$A"\n```'),
    "glob.md": ("Run:\n\n    rm build/*", "Run:\n\n    rm build/"),
    "pre.md": ("<pre>a[0]</pre>", "<pre>a(0)</pre>"),
    "literal.rst": ("Run::\n\n  a * b", "Run::\n\n  a ** b"),
    "block.rst": (".. code-block:: c\n\n   a[0]", ".. code-block:: c\n\n   a(0)"),
    "query.md": ('<iframe src="/e?id=1">', '<iframe src="/e?id=2">'),
    "cell.md": ("| x | yes | |", "| x | | yes |"),
    "signs.md": ("| + | - |", "| - | + |"),
    "year.md": ("Since\n1999. Yes", "Since\n2001. Yes"),
    "braces.md": ("{timeout=5}", "{timeout=50}"),
    "macro.md": ("---\nprice: 1\n---\n{{ price }}", "---\nprice: 2\n---\n{{ price }}"),
    "paragraphs.md": tuple(f"---\ndescription: >\n  A\n\n  {end}\n---\nText" for end in "BC"),
    "uncommented.md": ("<!-- Soon -->", "Soon"),
    "title.md": ("---\ntitle: Tea\n---\nText", "---\ntitle: Cake\n---\nText"),
    "description.md": (
        "---\ndescription: >\n  A\n---\nText",
        "---\ndescription: >\n  B\n---\nText",
    ),
    "hero.md": ("---\nhero: Tea\n---\n", "---\nhero: Cake\n---\n"),
    "note.md": ("Note: hot\n\nText", "Note: cold\n\nText"),
    "directive.rst": (".. note:: Hot", ".. note:: Cold"),
    "target.rst": (".. _tea: https://a.example", ".. _tea: https://b.example"),
    "chinese.md": ("绿茶很好喝", "红茶很好喝"),
    "hindi.md": ("काल", "कील"),
    "latin-1.md": ("caf\xe9".encode("latin-1"), "caf\xe8".encode("latin-1")),
    "cell.ipynb": (notebook("x = 1", 1), notebook("x = -1", 1)),
    "text.html": ("<main>Tea</main>", "<main>Cake</main>"),
    "named.rs": ("/// Brews\nfn a() {}", "/// Boils\nfn a() {}"),
    "binary.pdf": (b"\0a", b"\0a "),
}

MODULE = '''import os


def brew(cups=2):
    """Brew green tea in a warm pot. Then wait.

    See [the guide](https://example.net/green).
    """
    return cups + os.getpid()


def pour():
    """Pours."""


def _rinse():
    """Rinse the pot with plenty of cold water."""
'''
GUIDE = (
    "Intro, which no page shows.\n\n<!--a-->\nBoil the [water](kettle.md) first.\n\nThen pour it.\n"
)
CODE = "import os\n# start\ntotal = price * count\n# end\nprint(total, os.name)\n"
COMMAND = '@option(help="How many cups.")\n@option(help="Be quick.")\ndef brew(): pass\n'
DATA = "price: 12\nsecret: 7\nflavours:\n- mint\n- lemon\n"


def api(
    signature="cups=2", text="Brew green tea in a warm pot. Then wait.", link="green", pour="Pours."
):
    guide = f'See <a href="https://example.net/{link}">the guide</a>.'
    return f"<h2>brew({signature})</h2><p>{text}<p>{guide}" + (pour and f"<h2>pour()</h2>{pour}")


def guide(link="kettle", rest="<p>Then pour it."):
    return f'<p>Boil the <a href="../{link}/">water</a> first.{rest}'


# A file, what is replaced in it, and what the page shows afterwards.
UNSHOWN = {
    "licence.py": (MODULE, "import os", "# Use of this in a pot is free.\nimport os", api()),
    "body.py": (MODULE, "cups + os", "cups - 1 + os", api()),
    "private.py": (MODULE, "plenty of cold", "some hot", api()),
    "intro.md": (GUIDE, "Intro, which", "A preface that", guide()),
    "emphasis.md": (GUIDE, "Then pour", "Then *pour*", guide()),
    "outside.py": (CODE, "os.name", "os.sep", "<pre>total = price * count</pre>"),
    "value.yml": (DATA, "7", "8", "It costs 12, with mint or lemon."),
    "only-read.yml": (DATA, "12", "13", "Nothing of it."),
}
SHOWN = {
    "docstring.py": (MODULE, "green tea", "tea", api(text="Brew tea in a warm pot. Then wait.")),
    "shortened.py": (MODULE, " Then wait.", "", api(text="Brew green tea in a warm pot.")),
    "short.py": (MODULE, "Pours.", "Spills.", api(pour="Spills.")),
    "parameter.py": (MODULE, "cups=2", "", api("")),
    "keyword.py": (MODULE, "(cups", "(*, cups", api("*, cups=2")),
    "first-line.py": (
        MODULE.replace("Pours.", "Pours [tea](https://example.net/tea)."),
        "net/tea",
        "net/cha",
        api(pour='Pours <a href="https://example.net/cha">tea</a>.'),
    ),
    "shop.py": ('"""Sells."""', ".", "!", '<a id="shop"></a>Sells!'),
    "script.html": (
        '<script src="1.js"></script>',
        "1",
        "2",
        '<pre>&lt;script src="2.js"&gt;&lt;/script&gt;</pre>',
    ),
    "trimmed.md": (GUIDE, "Then pour it.", "Then pour", guide(rest="<p>Then pour")),
    "comma.md": (GUIDE, "Then pour", "Then, pour", guide(rest="<p>Then, pour it.")),
    "brackets.py": (CODE, "price * count", "(price * count)", "<pre>total = (price * count)</pre>"),
    "nested.yml": (DATA, "- lemon", "  - lemon", "<pre>- mint\n  - lemon</pre>"),
    "no-metadata.md": ("Date: 5 May\n\nTea", "5", "6", "Date: 6 May Tea"),
    "undocumented.py": (MODULE, '"""Pours."""', "pass", api(pour="")),
    "image.md": ("Unshown\n\nA ![pot](a.png) of tea", "a.png", "b.png", "A <img src=b.png> of tea"),
    "alone.md": ("Unshown\n\nTea\n\n![pot](a.png)", "a.png", "b.png", "Tea <img src=b.png>"),
    "option.py": (COMMAND, '@option(help="Be quick.")\n', "", "How many cups."),
    "folder.md": (GUIDE, "kettle.md", "pots/kettle.md", guide("pots/kettle")),
    "default.py": (MODULE, "cups=2", "cups=3", api("cups=3")),
    "link.py": (MODULE, "net/green", "net/black", api(link="black")),
    "member.py": (MODULE, 'def pour():\n    """Pours."""', "", api(pour="")),
    "link.md": (GUIDE, "kettle", "stove", guide("stove")),
    "removed.md": (GUIDE, "Then pour it.", "", guide(rest="")),
    "operator.py": (CODE, "*", "/", "<pre><span>total</span> = price / count</pre>"),
    "value.yml": (DATA, "12", "13", "It costs 13, with mint or lemon."),
    "item.yml": (DATA, "- lemon\n", "", "It costs 12, with mint."),
}


# A scan takes Markdown for CommonMark, which has neither.
ONLY_PYTHON_MARKDOWN = ("unseen/attributes.md", "unseen/note.md")


@pytest.fixture(scope="module", params=["Python-Markdown", "CommonMark"])
def found(tmp_path_factory, request):
    folder, rows, versions = tmp_path_factory.mktemp("edits"), [], {"page.md": ("Own",) * 2}
    for kind, cases in {"unseen": UNSEEN, "seen": SEEN}.items():
        for name, texts in cases.items():
            versions[path := f"{kind}/{name}"] = texts
            is_scanned = request.param == "CommonMark" and path not in ONLY_PYTHON_MARKDOWN
            built = str(folder / "built") if is_scanned else None
            rows.append(page_entry(f"/{path}", source_path=str(folder / path), built_path=built))
    for kind, cases in {"unshown": UNSHOWN, "shown": SHOWN}.items():
        for name, (text, old, new, article) in cases.items():
            versions[path := f"{kind}/{name}"] = text, text.replace(old, new)
            own, includes = str(folder / "page.md"), (str(folder / path),)
            # As a listing, it is spared the search, which would find the other cases' files.
            rows.append(
                page_entry(
                    f"/{path}", source_path=own, includes=includes, article=article, shows=(BASE,)
                )
            )
    for at, date in enumerate((JANUARY, JUNE)):
        commit(folder, date, {name: texts[at] for name, texts in versions.items()})
    assert dump(folder, rows) == []
    return {url.removeprefix(BASE): day for url, day in dates(folder / "out/sitemap.xml").items()}


@pytest.mark.parametrize(
    "name", [*(f"unseen/{n}" for n in UNSEEN), *(f"unshown/{n}" for n in UNSHOWN)]
)
def test_an_edit_that_no_reader_sees_dates_nothing(found, name):
    assert found[name] == JANUARY


@pytest.mark.parametrize("name", [*(f"seen/{n}" for n in SEEN), *(f"shown/{n}" for n in SHOWN)])
def test_an_edit_that_a_reader_sees_dates_the_page(found, name):
    assert found[name] == JUNE


@pytest.mark.parametrize("unit", ["~", " ", "a-", "::\n", "[", "def a(\n", '"""', "    a\n\n"])
@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.py"])
def test_a_large_odd_file_is_compared_too(tmp_path, unit, name):
    text = f"<a {unit * 20_000}>" if unit == "a-" else unit * 20_000
    commit(tmp_path, JANUARY, {name: f"{text}\nTea"})
    commit(tmp_path, JUNE, {name: f"{text}\nTea\n"})
    dump(tmp_path, [page_entry("/", includes=(str(tmp_path / name),), article="Tea")])
    assert dates(tmp_path / "out/sitemap.xml") == {BASE: JANUARY}
