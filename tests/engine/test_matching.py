"""Patterns against git, and robots.txt against another parser, on seeded random input."""

import random
import re
from fnmatch import fnmatchcase

import pytest
from protego import Protego

from sitemapng import SitemapError
from sitemapng.audit import check
from sitemapng.model.patterns import Paths, Patterns
from sitemapng.net.robots import Robots
from sitemapng.net.robots_groups import Group, read_groups
from support import BASE, dump, git, run


def random_path(chance, names, most=4):
    return "/".join(chance.choices(names, k=chance.randint(1, most)))


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_selects_the_files_that_git_ignores(tmp_path, seed):
    chance = random.Random(seed)
    git(tmp_path, "init", "-q")
    folders = ["a", "b", "ab", "a-b", "ba", "aab"]
    paths = sorted({f"{random_path(chance, folders)}.pdf" for _ in range(300)})
    names = [*folders, "*", "**", "a*", "*b", "*a*b*", "?", "[ab]", "[!a]*", "*.pdf", "a.pdf"]
    for _ in range(60):
        pattern = (
            chance.choice(["", "/"]) + random_path(chance, names, 3) + chance.choice(["", "/"])
        )
        # Such a pattern also names a page, which git knows nothing of.
        if pattern.endswith(("a.pdf/", "/**/")):
            continue
        (tmp_path / ".gitignore").write_text(pattern)
        ignored = run(
            "git", "check-ignore", "--stdin", cwd=tmp_path, input="\n".join(paths), expect=None
        )
        selected = Patterns([pattern]).select(Paths(paths))
        assert [paths[row] for row in sorted(selected)] == ignored.stdout.split(), pattern


def test_all_folders_below_one_include_its_own_pages():
    paths = ["a/", "a/b.html", "a/b/", "a/b/c", "ab/", "b/a/c"]
    assert sorted(Patterns(["/a/**/"]).select(Paths(paths))) == [0, 1, 2, 3]


def test_a_batch_with_many_patterns_gives_what_each_path_gives():
    chance = random.Random(1)
    names = ["a", "b", "ab", "%C3%A4", "c.html", "index.html", "d?e", ""]
    paths = [random_path(chance, names) for _ in range(500)]
    lines = [
        chance.choice(["/", "", "!/"]) + random_path(chance, [*"abä*", "c.html"], 3)
        for _ in range(40)
    ]
    patterns = Patterns(lines)
    expected = {row: line for row, path in enumerate(paths) if (line := patterns.match(path))}
    assert 0 < len(expected) < len(paths)
    assert patterns.select(Paths(paths)) == expected


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("*-*-*-*-*-*-*-*.pdf", "a-" * 900 + ".pdf-"),
        ("*a" * 30, "a" * 2000 + "b"),
        ("**/a/" * 20 + "b", "b/" + "a/" * 900),
        ("*a*/" * 20 + "b", "aaaaaaaa/" * 200 + "c/b"),
    ],
    ids=range(4),
)
def test_no_pattern_hangs(pattern, path):
    assert Patterns([pattern]).match(path) is None
    assert Robots(f"User-agent: *\nDisallow: /{pattern}z$".encode()).allows(f"{BASE}z{path}")


@pytest.mark.parametrize("seed", range(5))
def test_robots_txt_is_read_as_another_parser_reads_it(seed):
    chance = random.Random(seed)
    names = ["a", "b", "ab", "%C3%A4", "x.pdf", "index.html", "p?q", ""]
    urls = [BASE + random_path(chance, names, 3).lstrip("/") for _ in range(200)]
    for _ in range(30):
        lines = []
        for _ in range(chance.randint(1, 4)):
            agents = chance.sample(["*", "Googlebot", "bingbot", "other"], chance.randint(1, 2))
            lines += [f"User-agent: {agent}" for agent in agents]
            for _ in range(chance.choice([1, 3, 25])):
                path = random_path(chance, ["a", "b", "ä", "*", "a*", "*.pdf", "index.html"], 3)
                word = chance.choice(["Allow:", "Disallow:", "disallow :", "Dissallow:"])
                lines.append(f"{word} /{path}{chance.choice(['', '', '$', '/', ' # why'])}")
        text = chance.choice(["\n", "\r\n"]).join(lines)
        other = Protego.parse(text)
        bars_everything = read_groups(text).get("*", Group()).bars_everything
        expected = {
            row
            for row, url in enumerate(urls)
            if not (other.can_fetch(url, "Googlebot") or other.can_fetch(url, "Bingbot"))
            or not (bars_everything or other.can_fetch(url, "anyone"))
        }
        assert Robots(text.encode()).forbidden(urls) == expected, text


def test_rules_that_start_alike_are_each_found_in_a_single_url():
    rules = [
        f"{'Allow' if length % 2 else 'Disallow'}: /{'a' * length}" for length in range(1, 600)
    ]
    robots = Robots("\n".join(["User-agent: *", *rules, "Disallow: /*?ab="]).encode())
    for length in (1, 2, 99, 100, 101, 598, 599):
        assert robots.allows(f"{BASE}{'a' * length}b") == bool(length % 2)
    assert [robots.allows(f"{BASE}b?{name}=1") for name in ("a", "ab")] == [True, False]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("[]", "[] has no character in it"),
        ("/a/[!]/", "[!] has no character in it"),
        ("[z-a]", "the range z-a runs backwards. Write a-z"),
        ("/[a-c9-0]*", "the range 9-0 runs backwards. Write 0-9"),
    ],
)
def test_a_bad_class_is_explained_in_the_users_terms(tmp_path, pattern, cause):
    with pytest.raises(SitemapError, match=re.escape(f"cannot be '{pattern}': {cause}")):
        dump(tmp_path, ["a"], exclude=[pattern])
    with pytest.raises(SitemapError, match=re.escape(cause)):
        check(tmp_path, ignore=[pattern])


@pytest.mark.filterwarnings("error")
def test_any_class_is_explained_or_matches_as_in_a_shell():
    chance, accepted = random.Random(1), 0
    for _ in range(2_000):
        pattern = "x[" + "".join(chance.choices("az-]![&|~,", k=chance.randint(0, 5))) + "]"
        try:
            patterns = Patterns([pattern])
        except ValueError:
            continue
        accepted += 1
        for name in (f"x{character}" for character in "amz-]![&,"):
            assert bool(patterns.match(name)) == fnmatchcase(name, pattern), (pattern, name)
    assert accepted > 1_000
