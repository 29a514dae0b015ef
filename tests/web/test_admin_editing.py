"""Edits of sitemapng.toml change what they must, however the file is laid out."""

import random
import re
import tomllib
from copy import deepcopy
from itertools import permutations

import pytest

from sitemapng import SitemapError
from sitemapng.model.urls import BaseUrl
from sitemapng.web.admin.configfile import read_for_edit, read_snapshot, save, without_instance
from sitemapng.web.admin.edited import EditedList, EditedTable
from sitemapng.web.admin.forms import with_moved
from sitemapng.web.admin.switches import with_movable_switches, with_switch
from sitemapng.web.admin.toml_editing import rewritten, same_config

TABLES = '''\
# The site.
base_url = 'https://example.org/'  # live
exclude = [
  "drafts/",  # not ready
  # never
  "tmp/",
]

# From the newsroom.
[providers.news]
type = "list"
path = "news.csv"  # nightly

# The shop.
[providers."the shop"]
type = "sql"
query = """
select url from page
[not.a.header]
# not a comment
"""

[transforms.tidy]
type = "rules"

[[transforms.tidy.rules]]
match = "old/"  # gone
enabled = false

[[transforms.tidy.rules]]
match = "new/"
priority = 1.0
'''
DOTTED = """\
# The site.
providers.news.type = "list"
base_url = "https://example.org/"
providers . news . 'path' = "news.csv"
transforms.tidy.type = "rules"
transforms.tidy.rules = [{ match = "old/", enabled = false }]
sections.blog = "blog/"
gzip = true"""
INLINE = """\
# The site.
providers = { news = { type = "list", path = "news.csv" }, more.type = "list" }
transforms = {tidy = {type = "rules", rules = [{match = "old/", enabled = false}]}}
"""
SCATTERED = """\
# The site.
[providers.news]
    type = "list"
[transforms]
    tidy = { type = "rules", rules = [
        { match = "old/", enabled = false },
    ] }
[providers]
    more.type = "list"
[writers.xml.nested]
    since = 2024-05-01
[providers.news.headers]
    Accept = "text/csv"
"""
LAYOUTS = {"tables": TABLES, "dotted": DOTTED, "inline": INLINE, "scattered": SCATTERED}
AWKWARD = ['"]\n[x]\ny = "', "\\n\x1b\x00\x7f\r\n", "naïve \u2028 '''", "# no", 0.5, 7, True, ["a"]]


def edited(text, edit):
    table = tomllib.loads(text)
    edit(table)
    return rewritten(text, table)


def test_one_value_changes_and_nothing_else():
    def edit(table):
        table["providers"]["news"]["path"] = "all.csv"

    assert edited(TABLES, edit) == TABLES.replace("news.csv", "all.csv")


def test_new_keys_come_before_the_comment_on_the_next_table():
    def edit(table):
        table["gzip"] = True
        table["providers"]["news"]["section"] = "news"

    expected = TABLES.replace('"tmp/",\n]\n', '"tmp/",\n]\ngzip = true\n')
    assert edited(TABLES, edit) == expected.replace("nightly\n", 'nightly\nsection = "news"\n')


def test_a_deleted_table_leaves_the_comment_on_the_next():
    text = edited(TABLES, lambda table: table["providers"].pop("news"))
    assert '# The shop.\n[providers."the shop"]' in text
    assert "news.csv" not in text


def test_comments_inside_a_list_stay():
    text = edited(TABLES, lambda table: table["exclude"].append("beta/"))
    assert text == TABLES.replace('"tmp/",\n', '"tmp/",\n  "beta/",\n')


def test_a_deleted_list_leaves_the_comments_on_lines_of_their_own():
    text = edited(TABLES, lambda table: table.pop("exclude"))
    assert "# live\n# never\n\n" in text


def test_a_new_first_item_takes_no_comment():
    text = edited(TABLES, lambda table: table["exclude"].insert(0, "admin/"))
    assert text == TABLES.replace('  "drafts/"', '  "admin/",\n  "drafts/"')


def test_an_item_that_is_edited_keeps_its_comment_and_one_that_is_replaced_leaves_it():
    items = EditedList(["admin/", "tmp/"], was=["drafts/", "tmp/"])
    text = edited(TABLES, lambda table: table.update(exclude=items))
    assert text == TABLES.replace('"drafts/"', '"admin/"')
    text = edited(TABLES, lambda table: table.update(exclude=["/drafts/", "tmp/"]))
    assert text == TABLES.replace(
        '"drafts/",  # not ready', '"/drafts/",\n  # "drafts/", # not ready'
    )


# How a list starts, how it spells the item `@` with its two comments, and how it ends.
LISTS = {
    "strings": ("t.r = [  # top\n", '  # above @\n  "@",  # beside @\n', "]\n"),
    "inline": ("t = {r = [  # top\n", '# above @\n{match = "@", x = [1]}, # beside @\n', "]}\n"),
    "tables": ("[t]  # top\n", '\n# above @\n[[t.r]]\nmatch = "@"  # beside @\nx = [1]\n', "[u]\n"),
}  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LISTS)
def test_a_comment_stays_with_its_value(layout, newline):
    start, item, end = LISTS[layout]
    old = ["aa,]", "bb #", "cccc", "dddd"]
    text = (start + "".join(item.replace("@", name) for name in old) + end).replace("\n", newline)
    for seed in range(60):
        chance = random.Random(seed)
        names = chance.sample([*old, "yyyy", "zzzz"], chance.randint(1, 6))
        wanted = tomllib.loads(text)
        rules = [{"match": name, "x": [chance.randint(1, 2)]} for name in names]
        rules = EditedList(rules, was=[{"match": name, "x": [1]} for name in names])
        wanted["t"]["r"] = names if layout == "strings" else rules
        new = rewritten(text, wanted)
        assert tomllib.loads(new) == wanted and "# top" in new
        lines = [line for line in new.splitlines() if line != "[[t.r]]"]
        for name in names:
            (at,) = (at for at, line in enumerate(lines) if f'"{name}"' in line)
            assert lines[at].partition("# beside ")[2] == name * (name in old), new
            assert name not in old or lines[at - 1].strip() == f"# above {name}", new
        if not set(names) <= set(old):
            assert all(f"# beside {name}" in new for name in old), new


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('["a", "b"]  # c', '["x", "a", "b"]  # c'),
        ('[ "b", "a" ]', '[ "x", "a", "b" ]'),
        ('["b", # on b\n  "a"]', '[\n  "x",\n  "a", "b" # on b\n]'),
        ("[]", '["x", "a", "b"]'),
    ],
)
def test_a_list_keeps_its_layout(before, after):
    assert rewritten(f"k = {before}\n", {"k": ["x", "a", "b"]}) == f"k = {after}\n"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_renaming_changes_the_name_alone(layout):
    text = LAYOUTS[layout]
    wanted = tomllib.loads(new := text.replace("tidy", "neat"))
    wanted["transforms"] = EditedTable(wanted["transforms"], {"tidy": "neat"})
    assert rewritten(text, wanted).strip() == new.strip()


@pytest.mark.parametrize(
    "text",
    [
        '[sections]\n# above a\na = ["a"]  # on a\nb = ["b"]  # on b\nc = ["c"]  # on c\n',
        "".join(f'sections.{key} = ["{key}"]  # on {key}\n{key} = 1\n' for key in "abc"),
        'sections = {a = ["a",  # on a\n], b = ["b",  # on b\n], c = ["c",  # on c\n]}\n',
    ],
)
def test_names_can_be_swapped_taken_over_and_used_again(text):
    for names in permutations("abcd", 3):
        for kept in ("ab", "bc", "ca"):
            rows = {name: [value] for name, value in zip(names, [*kept, "new"], strict=True)}
            sections = EditedTable(rows, dict(zip(kept, names, strict=False)))
            new = rewritten(text, wanted := tomllib.loads(text) | {"sections": sections})
            assert same_config(tomllib.loads(new), wanted), new
            assert all(re.search(f'"{value}".  # on {value}', new) for value in kept), new


@pytest.mark.parametrize("end", ['"', '""', '"""', "\\", "\\\n", "\r\n", "\x1b", "'''", "\n"])
def test_text_of_several_lines_is_written_on_several_lines(end):
    query = f'\nselect "url"\n\tfrom page {end}'
    text = rewritten("query = 1  # ours\n", {"query": query})
    assert '\nselect "url"\n\tfrom page' in text and text.endswith('"""  # ours\n')
    assert tomllib.loads(text) == {"query": query}


def test_a_table_moves_with_a_subtable_that_stands_apart():
    first, second = "[providers.a]\nx = 1\n# x = 2\n\n", "[providers.b]\nx = 3\n\n"
    apart = "# Above.\n[providers.a.headers]  # beside\n# Accept = 1\n"
    text = first + second + apart
    moved = rewritten(text, with_moved(tomllib.loads(text), "providers", "a", 1))
    assert moved == second + first + apart


def test_a_switch_keeps_its_comments_when_it_changes_or_another_goes():
    rules = "".join(f'  {{ url = "/{n}", priority = 0.{n} }},  # on {n}\n' for n in (1, 2))
    text = f'[transforms.switches]\ntype = "rules"\nrules = [\n{rules}]\n'
    table = with_movable_switches(tomllib.loads(text), BaseUrl("https://example.org/"))
    table = with_switch(with_switch(table, "./1", "priority", None), "./2", "priority", 0.9)
    assert rewritten(text, table).endswith('[\n  { url = "./2", priority = 0.9 },  # on 2\n]\n')


def test_an_instance_moves_with_its_comments():
    text = rewritten(TABLES, with_moved(tomllib.loads(TABLES), "providers", "news", 1))
    news = TABLES[TABLES.index("# From the news") : TABLES.index("# The shop")]
    rest = TABLES.replace(news, "")
    assert text == rest.replace("[transforms.tidy]", news + "[transforms.tidy]")


def test_a_switch_and_its_undoing_leave_the_file_as_it_was():
    off = rewritten(TABLES, with_switch(tomllib.loads(TABLES), "/a", "enabled", False))
    assert off.endswith('[[transforms.switches.rules]]\nurl = "/a"\nenabled = false\n')
    assert rewritten(off, with_switch(tomllib.loads(off), "/a", "enabled", None)) == TABLES


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_series_of_edits_gives_the_wanted_values(layout, newline):
    for seed in range(12):
        chance = random.Random(seed)
        text = LAYOUTS[layout].replace("\n", newline)
        for step in range(25):
            wanted = changed_at_random(tomllib.loads(text), chance, f"n{step}")
            text = rewritten(text, wanted)
            found = tomllib.loads(text)
            assert same_config(found, wanted), (seed, text)
            assert "# The site." in text
            assert text.count("\n") == text.count(newline)


def changed_at_random(table, chance, name):
    table = deepcopy(table)
    kind = chance.choice(["providers", "transforms", "writers"])
    others = [other for other in table.get(kind, ()) if other != "switches"]
    value = chance.choice(AWKWARD)
    match chance.choice(["set", "unset", "create", "delete", "switch", "move", "sections"]):
        case "set":
            options = table[kind][chance.choice(others)] if others else table
            key = chance.choice(["path", "a b", "rules", "headers", "exclude"])
            options[key] = chance.choice([value, {"k": value}, [{"k": value}, {"m": {"n": 1}}], []])
        case "unset" if others:
            options = table[kind][chance.choice(others)]
            options.pop(chance.choice([*options, "absent"]), None)
        case "create":
            named = table.setdefault(kind, {})
            named[name] = {"type": value}
            if "switches" in named:
                named["switches"] = named.pop("switches")
        case "delete" if others:
            return without_instance(table, kind, chance.choice(others))
        case "switch":
            option, value = chance.choice(["enabled", "priority"]), chance.choice([None, False, 1])
            return with_switch(table, f"/{chance.randrange(3)}", option, value)
        case "move" if others:
            return with_moved(table, kind, chance.choice(others), chance.choice([-1, 1]))
        case "sections":
            table["sections"] = {key: [value] for key in chance.sample(["blog", "a", "b"], 2)}
    return table


def test_the_bom_the_permissions_and_a_link_survive(tmp_path):
    real, link = tmp_path / "real.toml", tmp_path / "sitemapng.toml"
    real.write_bytes(b"\xef\xbb\xbf# Ours\r\ngzip = false\r\n")
    real.chmod(0o600)
    link.symlink_to(real)
    save(read_snapshot(link), {"gzip": True, "output": "www"})
    assert real.read_bytes() == b'\xef\xbb\xbf# Ours\r\ngzip = true\r\noutput = "www"\r\n'
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.iterdir()) == [real, link]


def test_an_edit_made_while_saving_is_kept(tmp_path):
    path = tmp_path / "sitemapng.toml"
    seen = read_snapshot(path)
    path.write_text("gzip = true\n")
    with pytest.raises(SitemapError, match="changed elsewhere"):
        save(seen, {"output": "www"})
    assert path.read_text() == "gzip = true\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"base_url = \n", "not valid TOML.*line 1"),
        ("gzip = true".encode("utf-16"), "not UTF-8"),
        (b"[[providers]]\ntype = 'list'\n", "named tables"),
        (b"#" * (3 << 20), "over 2 MiB"),
    ],
    ids=["syntax", "encoding", "shape", "size"],
)
def test_a_broken_file_cannot_be_edited(tmp_path, content, cause):
    path = tmp_path / "sitemapng.toml"
    path.write_bytes(content)
    with pytest.raises(SitemapError, match=cause):
        read_for_edit(path, read_snapshot(path).version)
