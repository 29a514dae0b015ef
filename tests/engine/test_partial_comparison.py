"""Only the part of a file that an edit touches is parsed. The verdict is that on the whole file."""

import ast
import random
import re

import pytest

from sitemapng.dates.edits import documents, python_members
from sitemapng.dates.edits.blocks import differing_blocks
from sitemapng.dates.edits.words import PageText
from support import BASE, commit, dates, dump, git, page_entry

JANUARY, JUNE = "2024-01-01T10:00:00Z", "2024-06-01T10:00:00Z"
BLOCKS = (
    "Boil *fresh* water, and wait for\n30. Then pour it over the [leaves](a.html).",
    "- Warm the **pot**\n\n        rm cups/*\n\n- Serve",
    "1. One spoon\n\n2. Two spoons\n    - of <b>green</b> tea",
    "```\na *b*\n\nc  *d*\n\n<div>\n```",
    "````\n```\n\n_e_\n\n```\n````",
    "!!! note\n\n    Never use a tea_bag.\n\n    ```\n    if hot:\n\n        sip()\n    ```",
    "| Tea | Minutes |\n|---|---|\n| Green | 2 |",
    "Take a [cup][1], or a [big\nMug].",
    "[1]: https://example.net/cup\n[big mug]: /mug/",
    "About 1/2 litre.[^a]",
    "[^a]: Or a [cup][1].",
    "<div>\n<div>a</div>\n\n*b* c\n\n</div>",
    "<!-- a\n\nb\n\nc -->",
    "<img src='pot.png'>",
    "Use `<div>` and `<a><b>`.",
    "Cups\n---",
)
SIGNS = (*" \n*_`-#|()[]<>.:!1", "    ", "\n\n", "")
MODULE = '''"""A shop.

def usage():
    pass
"""

import os

LIMIT = 1

"""The limit."""


class Tea(Drink):
    """A tea."""

    cups: int = 1

    @checked(
        1,
    )
    def brew(self, minutes=1):
        """Brew it.

    def not_a_method(self): 1
        """

    def pour(self, cups=1):
        return 1


class Coffee:
    def grind(self, size=1):
        """Grind it."""


def order(count=1):
    price = 1

    def helper(step=1):
        return 1


if os.name:
    def pay(coins=1): ...

else:
    FREE = 1
'''


@pytest.mark.parametrize("is_python_markdown", [True, False])
def test_random_edits_to_markdown(monkeypatch, is_python_markdown):
    chance, edits = random.Random(1), []
    for _ in range(250):
        text = "\n\n".join(chance.sample(BLOCKS, 6))
        at = chance.choice([sign.start() for sign in re.finditer(r"\W", text)])
        edits.append((text, text[:at] + chance.choice(SIGNS) + text[at + chance.randrange(2) :]))
    document = documents.Document("a.md", False, is_python_markdown)
    in_part = [document.is_visible_edit(*edit) for edit in edits]
    monkeypatch.setattr(documents, "differing_blocks", lambda *texts: texts)
    assert [
        e for e, seen in zip(edits, in_part, strict=True) if seen != document.is_visible_edit(*e)
    ] == []
    assert 25 < sum(in_part) < 225


def test_only_the_edited_block_and_the_definitions_are_left():
    text = "# Tea\n\n```\na\n\nb\n```\n\n{}\n\nA [pot].\n\n<p>Last</p>\n\n[pot]: /pot/"
    new = differing_blocks(text.format("Green"), text.format("*Green*"))[1]
    assert re.sub(r"same\d+", "", new).split() == ["*Green*", "[pot]:", "/pot/"]


@pytest.mark.parametrize("anchor", ["shop", "LIMIT", "Tea.brew", "Tea.pour", "Coffee.pour", "pay"])
def test_edits_to_a_module(monkeypatch, anchor):
    lines, method = MODULE.split("\n"), "\n    def pour(self, cups=1):\n        return 1\n"
    versions = [MODULE.replace(method, "").replace('it."""\n', f'it."""\n{method}')]
    for at, line in enumerate(lines):
        for other in ([], [line.replace("1", "2").replace("A ", "The ")]):
            versions.append("\n".join([*lines[:at], *other, *lines[at + 1 :]]))
    versions = [version for version in versions if is_valid(version)]
    page = PageText(f'<h1 id="shop">-</h1><h2 id="shop.{anchor}">-</h2>')

    def verdicts():
        edits = (python_members.ModuleEdit(MODULE, each, "shop.py") for each in versions)
        return [edit.is_shown_on(page) for edit in edits]

    in_part = verdicts()
    monkeypatch.setattr(python_members, "_pieces", lambda module: {("", module)})
    assert in_part == verdicts()
    assert 0 < sum(in_part) < len(versions) / 2


def is_valid(module):
    try:
        return bool(ast.parse(module))
    except SyntaxError:
        return False


def test_each_of_many_namesakes_is_followed_through_a_move(tmp_path):
    old = {f"old/{number}/guide/index.md": f"Page {number}\n" for number in range(30)}
    commit(tmp_path, JANUARY, old)
    git(tmp_path, "rm", "-rq", "old")
    new = {path.replace("old", "new"): f"{text}\n" for path, text in old.items()}
    commit(tmp_path, JUNE, new | {"new/more/guide/index.md": "More"})
    paths = [*new, "new/more/guide/index.md"]
    dump(tmp_path, [page_entry(f"/{path}", source_path=str(tmp_path / path)) for path in paths])
    found = dates(tmp_path / "out/sitemap.xml")
    assert found == {BASE + path: JANUARY if path in new else JUNE for path in paths}
