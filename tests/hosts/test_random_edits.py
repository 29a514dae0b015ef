"""Random edits to a small site, judged by building each of its commits."""

import random
import re
import sys

import pytest

from sites import MATERIAL, mkdocs_site
from support import ROOT, commit, run

BLOCKS = (
    "Boil *fresh* water, and wait for\n30. Then pour it (slowly) over the [leaves](a.html).",
    "- Warm the **pot**\n- Run `brew --cups 2`\n\n        rm cups/*\n\n- Serve",
    "1. One spoon\n2. Two spoons\n    - of <b>green</b> tea",
    "```yaml\ntea:\n  cups: (1+2)*3\n  milk: no\n```",
    "!!! note\n\n    Never use a tea_bag.\n\n    ```\n    if hot:\n        sip()\n    ```",
    "| Tea | Minutes |\n|---|---|\n| Green | 2 |\n| Black | |",
    "> A ![pot](pot.png) and a [cup][1].\n\n[1]: https://example.net/cup",
    "<!-- To do: milk -->\n\n<div class='wide'><a href='b.html'>More</a> &amp; less</div>",
    "## Cups { #cups }\n\nAbout 1/2 litre.[^a]\n\n[^a]: Or more.",
)
SECTION = "Unshown start\n\n<!-- --8<-- [start:part] -->\n{}\n<!-- --8<-- [end:part] -->\n\nUnshown"
SIGNS = (*" \n*_`-#|()[]<>.,:!\\1a", "    ", "\n\n", "**")
EXTENSIONS = ["admonition", "attr_list", "footnotes", "pymdownx.snippets", "pymdownx.superfences"]
PAGES, COMMITS = 90, 4


def edited(text, chance):
    """With one sign added, removed or replaced, mostly where there is markup."""
    at = chance.choice([sign.start() for sign in re.finditer(r"\W|\d|\b\w", text)])
    kind = chance.choice(("add", "remove", "replace"))
    new = text[:at] + chance.choice(SIGNS) * (kind != "remove") + text[at + (kind != "add") :]
    # MkDocs itself fails on that.
    return text if "<![" in new else new


@pytest.mark.parametrize("seed", range(2))
def test_no_date_is_too_old(tmp_path, seed):
    chance, site = random.Random(seed), tmp_path / "site"
    texts = {n: "\n\n".join(chance.sample(BLOCKS, 2)) for n in range(PAGES)}

    def files(number):
        """A third of the pages have their text from a snippet, and half of those from a section."""
        head, page = f"# Page {number}\n\n", f"docs/{number}.md"
        if number % 3:
            return {page: f"{head}{texts[number]}\n".encode()}
        snippet, section = f"parts/{number}.md", ":part" * (number % 2)
        text = SECTION.format(texts[number]) if section else texts[number]
        return {page: f'{head}--8<-- "{snippet}{section}"\n', snippet: f"{text}\n".encode()}

    site.mkdir()
    mkdocs_site(site, {}, theme=MATERIAL, markdown_extensions=EXTENSIONS)
    for day in range(1, COMMITS + 1):
        for number in chance.sample(range(PAGES), PAGES // 2) if day > 1 else ():
            texts[number] = edited(texts[number], chance)
        written = {name: text for n in texts for name, text in files(n).items()}
        commit(site, f"2024-01-0{day}T10:00:00Z", written | {".gitignore": "site/"})
    judge = (sys.executable, "-m", "benchmarks.true_dates", site, "mkdocs build -q", "site")
    log = run(*judge, "--cache", tmp_path / "cache", cwd=ROOT).log
    right, too_old = re.search(r"(\d+) right, \d+ too new, (\d+) too old, 0 not", log).groups()
    assert int(too_old) == 0, log
    assert int(right) >= 0.9 * PAGES, log
