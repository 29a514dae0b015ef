import random
import re
from urllib.parse import quote, unquote

import pytest

from sitemapng import SitemapError
from sitemapng.model.patterns import Patterns
from sitemapng.model.spellings import identity, path_of_file
from sitemapng.model.urls import BaseUrl, UrlError, clean_url, resolve_link, resolve_links
from support import BASE, dump, urls

DOCS = BaseUrl("https://example.org/docs")
ALPHABET = "aZ09 -._~!$&'()*+,;=:@%?#[]<>\"\\^`{|}äß日😀/"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/a", "https://example.org/a"),
        ("a", "https://example.org/docs/a"),
        ("./a/../b/", "https://example.org/docs/b/"),
        ("%2e%2e/x", "https://example.org/x"),
        ("//example.org/a", "https://example.org/a"),
        ("example.org/docs/a", "https://example.org/docs/a"),
        ("example.org:443?a", "https://example.org/?a"),
        ("shop.example.org/a", "https://shop.example.org/a"),
        ("other.com/a", "https://other.com/a"),
        ("example.co.uk/y", "https://example.co.uk/y"),
        ("other.de", "https://other.de/"),
        ("other.shop/a", "https://other.shop/a"),
        ("index.php/a", "https://example.org/docs/index.php/a"),
        ("node.js/", "https://example.org/docs/node.js/"),
        ("v1.2/a", "https://example.org/docs/v1.2/a"),
        ("./example.co.uk/y", "https://example.org/docs/example.co.uk/y"),
        ("https://straße.example/", "https://xn--strae-oqa.example/"),
        ("www.pdf", "https://example.org/docs/www.pdf"),
        ("\u200e/a\u200b", "https://example.org/a"),
        ("  HTTPS://Example.ORG:443  ", "https://example.org/"),
        ("http://example.org:8080/a#top", "http://example.org:8080/a"),
        ("/a b/ä?q=ü&r=1 2", "https://example.org/a%20b/%C3%A4?q=%C3%BC&r=1%202"),
        ("/a%20b%26c%c3%a4", "https://example.org/a%20b%26c%c3%a4"),
        ("/100%", "https://example.org/100%25"),
        ("https://bücher.example/", "https://xn--bcher-kva.example/"),
        ("http://[::1]:8000/a", "http://[::1]:8000/a"),
    ],
)
def test_the_clean_form(text, expected):
    assert DOCS.resolve(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "mailto:a@example.org",
        "javascript:alert(1)",
        "https://",
        "https//example.org/a",
        "https://a b/",
        "https://example.org:port/",
        "https://user:secret@example.org/",
        "/a\nb",
        "/\ud800",
        "/" + "a" * 2048,
        "/" + "ä" * 400,
    ],
)
def test_what_no_sitemap_can_hold(text):
    with pytest.raises(UrlError):
        DOCS.resolve(text)


@pytest.mark.parametrize("seed", range(5))
def test_a_column_is_cleaned_as_each_of_its_values_is(seed):
    def one(function, *arguments):
        try:
            return function(*arguments)
        except UrlError as error:
            return str(error)

    chance = random.Random(seed)
    starts = ["", "/", "//", BASE, BASE[:-1], "HTTP://cdn.example/", "https://cdn.example/", "../"]
    letters = [*ALPHABET, *"abc/" * 9, "\u200b", "/.", "%2e", *"\n\0\ud800" * (seed == 0)]
    texts = [
        chance.choice(starts) + "".join(chance.choices(letters, k=chance.randrange(6)))
        for _ in range(4000)
    ]
    assert list(map(str, DOCS.resolve_all(texts))) == [one(DOCS.resolve, text) for text in texts]
    pages = chance.choices([DOCS.url, BASE + "a/b?c/d", "https://cdn.example/a"], k=len(texts))
    expected = [one(resolve_link, page, text) for page, text in zip(pages, texts, strict=True)]
    assert list(map(str, resolve_links(pages, texts))) == expected


def test_an_address_without_scheme_or_www_is_no_relative_path():
    assert BaseUrl("https://www.example.de/").resolve("example.de/a") == "https://example.de/a"


def test_a_base_that_names_its_home_page_is_the_folder():
    assert BaseUrl(DOCS.url + "index.html").url == DOCS.url


def test_scope_is_by_whole_segments_and_by_identity():
    assert DOCS.below("https://example.org/docs/a") == "a"
    assert DOCS.below("https://example.org/%64ocs/a%20b") == "a%20b"
    for outside in ("https://example.org/docs2/", "http://example.org/docs/", BASE):
        assert DOCS.below(outside) is None


def test_spellings_that_count_once_and_those_that_do_not():
    assert identity(BASE + "%c3%a4%7E/index.html") == identity(BASE + "%C3%A4~/")
    assert identity(BASE + "a%26b") == identity(BASE + "a&b")
    for one, other in [
        ("a%2Fb", "a/b"),
        ("a", "a/"),
        ("A", "a"),
        ("?a%26b", "?a&b"),
        ("%FE", "%FF"),
    ]:
        assert identity(BASE + one) != identity(BASE + other)


@pytest.mark.parametrize("seed", range(5))
def test_cleaning_is_idempotent_and_gives_only_legal_characters(seed):
    chance = random.Random(seed)
    for _ in range(2000):
        text = "/x" + "".join(chance.choices(ALPHABET, k=chance.randrange(12)))
        url = DOCS.resolve(text)
        assert re.fullmatch(r"([A-Za-z0-9._~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})+", url)
        assert DOCS.resolve(url) == clean_url(url) == url


@pytest.mark.parametrize("seed", range(3))
def test_any_file_name_comes_back_from_the_xml(tmp_path, seed):
    chance = random.Random(seed)
    names = {"f" + "".join(chance.choices(ALPHABET[:-1], k=8)) for _ in range(500)}
    spellings = [BASE + encode(name) for name in names for encode in (path_of_file, quote)]
    assert dump(tmp_path, spellings) == []
    listed = urls(tmp_path / "out/sitemap.xml")
    assert sorted(unquote(url.removeprefix(BASE)) for url in listed) == sorted(names)


@pytest.mark.parametrize(
    ("patterns", "matched", "spared"),
    [
        (["private/"], ["private/", "a/private/b.html", "private.html"], ["privateer/"]),
        (["/old-*/"], ["old-a/", "old-a.html", "old-a/b"], ["old-a.pdf"]),
        (["/*/"], ["a/", "a.html"], ["", "index.html"]),
        (["*-draft"], ["a-draft", "a-draft/", "a-draft.html"], ["a-drafts"]),
        (["*.pdf", "!manual.pdf", "/private/"], ["private/manual.pdf", "a.pdf"], ["manual.pdf"]),
        (["/private/", "!manual.pdf"], ["private/a.pdf"], ["private/manual.pdf"]),
        (["/private"], ["private", "private/a/"], ["a/private/"]),
        (["*.pdf"], ["a/b.pdf", "b.pdf?v=1"], ["pdf/"]),
        ("tag/*\n# comment\n!tag/keep/\n", ["tag/a/", "tag/a.html"], ["tag/keep/"]),
        (["/a.html"], ["a.html", "a", "a/", "a/index.html", "a?b"], ["a/b", "b/a", "ab"]),
        (["/a/"], ["a/", "a", "a/index.html", "a.html"], ["ab.html"]),
        (["a"], ["a", "b/a/", "b/a.html"], ["ab.html"]),
        (["*", "!/a.html"], ["b"], ["a.html", "a", "a/"]),
        (["./a"], ["a"], ["b/a"]),
        (["*.html"], ["a.html", "index.html"], ["", "a/"]),
        (["/a/index.html"], ["a/", "a/index.html"], ["", "a/b/"]),
        (["*", "!/"], ["a"], ["", "index.html"]),
        ([r"*\?*"], ["a?b", "a/?b=/c", "?b"], ["", "a"]),
        (["grün"], ["gru%CC%88n"], []),
        (["/"], ["", "index.html"], ["a/"]),
        (["größe/", "a%20b/"], ["gr%C3%B6%C3%9Fe/", "a%20b/"], [""]),
    ],
)
def test_patterns(patterns, matched, spared):
    assert [path for path in matched + spared if Patterns(patterns).match(path)] == matched


@pytest.mark.parametrize("pattern", ["/v[[:digit:]]/", "[a[:upper:]]*", "[![:alpha:]]"])
def test_a_named_class_in_a_pattern_is_refused(tmp_path, pattern):
    with pytest.raises(SitemapError, match=r"option 'exclude' cannot be .* Write \[0-9\]"):
        dump(tmp_path, ["/v1/"], exclude=[pattern])
