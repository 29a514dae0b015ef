"""Which built page is which blog post, and which pages a listing shows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from lxml import etree

from sitemapng.model.spellings import INDEX
from sitemapng.model.urls import link_from
from sitemapng.pages.html import parse_html
from sitemapng.zensical.markdown_files import MarkdownFile
from sitemapng.zensical.project import Project

_POST = re.compile(rb"<div class=[\"']?md-content md-content--post\b")
_DAY = re.compile(rb"<time datetime=[\"']?(\d{4}-\d\d-\d\d)")
_EXCERPT = b"md-post--excerpt"
_LISTING = re.compile(rb"md-post--excerpt|<h\d id=[\"']?tag:")
_SHOWN = etree.XPath(
    "//article[contains(@class, 'md-post--excerpt')]//a[@class='toclink']/@href"
    " | //*[starts-with(@id, 'tag:')]/following-sibling::*[1][self::ul]/li/a/@href"
)


class Blog:
    """One instance of the blog plugin."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._folder = _prefix(options.get("blog_dir", "blog"))
        posts = options.get("post_dir", "{blog}/posts").replace("{blog}", self._folder or ".")
        self._posts = _prefix(posts)
        before, _, after = options.get("pagination_url_format", "page/{page}").partition("{page}")
        self._further_page = re.compile(rf"{re.escape(before)}\d+{re.escape(after)}$")
        self._builds_drafts = bool(options.get("draft"))
        self._named_by_file = "{slug}" not in options.get("post_url_format", "{slug}")

    def has_view(self, file: str, html: bytes) -> bool:
        """Whether the plugin made this page to list posts. It makes its index even without any."""
        is_index = file == self._folder + INDEX
        return is_index or (file.startswith(self._folder) and _EXCERPT in html)

    def first_page_of(self, view: str) -> str:
        """The file of the list that a further page continues."""
        return self._further_page.sub("", _address(view)) + INDEX

    def has_post(self, source: MarkdownFile) -> bool:
        return source.name.startswith(self._posts)

    def is_built(self, post: MarkdownFile) -> bool:
        return self._builds_drafts or post.metadata.get("draft") is not True

    def match(
        self, posts: Iterable[MarkdownFile], pages: Mapping[str, bytes]
    ) -> dict[str, MarkdownFile]:
        """The post of each file among `pages`.

        A post's URL depends on a locale and on any function that makes slugs. So it is not worked
        out here: a post is recognised by the day on its page and by the letters of its name.
        """
        by_day, by_name = defaultdict(list), defaultdict(list)
        for file, html in pages.items():
            if file.startswith(self._folder) and not is_listing(html):
                start = _POST.search(html)
                day = start and _DAY.search(html, start.end())
                by_day[day[1].decode() if day else None].append(file)
                by_name[_letters(_address(file).rpartition("/")[2])].append(file)
        found: dict[str, MarkdownFile] = {}

        def claim(post: MarkdownFile, files: list[str]) -> bool:
            if len(free := [file for file in files if file not in found]) == 1:
                found[free[0]] = post
            return len(free) == 1

        def same_day(post: MarkdownFile) -> list[str]:
            return by_day[str(post_date(post, "created"))[:10]]

        def same_name(post: MarkdownFile) -> list[str]:
            return by_name[self._name(post)]

        def same_file_name(post: MarkdownFile) -> list[str]:
            return by_name[_letters(PurePosixPath(post.name).stem)]

        left = list(posts)
        # Zensical names a post after its file where it sees no title.
        for named in (same_name, same_file_name):
            left = [p for p in left if not claim(p, [f for f in same_day(p) if f in named(p)])]
        # "Part 10" chooses before "Part 1", whose name it holds.
        left = [
            post
            for post in sorted(left, key=lambda post: -len(self._name(post)))
            if not claim(
                post, [f for f in same_day(post) if self._name(post) in _letters(_address(f))]
            )
        ]
        for post in [post for post in left if not claim(post, same_name(post))]:
            claim(post, same_day(post))
        return found

    def _name(self, post: MarkdownFile) -> str:
        if self._named_by_file:
            return _letters(PurePosixPath(post.name).stem)
        return _letters(str(post.metadata.get("slug") or post.title))


def blogs_of(project: Project) -> list[Blog]:
    return [Blog(options) for options in project.plugins("blog")]


def post_date(post: MarkdownFile, key: str) -> object:
    """`date.created` or `date.updated`. A single date is that of creation."""
    date = post.metadata.get("date")
    return (date if isinstance(date, dict) else {"created": date}).get(key)


def is_post(html: bytes) -> bool:
    return bool(_POST.search(html))


def is_listing(html: bytes) -> bool:
    return bool(_LISTING.search(html))


def shown_urls(html: bytes, url: str) -> tuple[str, ...]:
    """The posts of a blog view, and the pages of a listing of tags."""
    if not is_listing(html):
        return ()
    links = _SHOWN(parse_html(html))
    return tuple(dict.fromkeys(filter(None, (link_from(url, str(link)) for link in links))))


def _prefix(folder: str) -> str:
    return "".join(f"{part}/" for part in PurePosixPath(folder).parts if part != "/")


def _address(file: str) -> str:
    return file.removesuffix("/index.html").removesuffix(".html")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
