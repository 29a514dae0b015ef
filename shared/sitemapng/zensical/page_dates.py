"""Put the dates of `show_dates` into the pages that Zensical has built, as its theme would."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes, urljoin

from sitemapng.config import Config
from sitemapng.model.busy_files import replacing
from sitemapng.model.entry import Entry
from sitemapng.model.problems import Problems
from sitemapng.model.spellings import page_of
from sitemapng.shown_dates.site import ShownDates
from sitemapng.storage.run import Run
from sitemapng.zensical.date_partial import PARTIAL, DatePartial
from sitemapng.zensical.project import Project

# All that we add stands between two comments. The first holds the text that it has replaced.
_MARKED = re.compile(rb"<!--sitemapng:(.*?)-->.*?<!--/sitemapng-->", re.S)
# The bytes around them must stay as they are, so no parser rewrites the page.
_ARTICLE = re.compile(r"""<article class=["']?md-content__inner.*(?=</article>)""", re.S)
_EXCERPT = re.compile(r"""<article class=["']?md-post md-post--excerpt.*?</article>""", re.S)
_LINK_TO_POST = re.compile(r"""<h2\b.*?href=["']?([^"'\s>]+)""", re.S)
_BELOW_DATES = re.compile(r"""<form class=["']?md-feedback|<h2 id=["']?__comments|\Z""")
_ASIDE = re.compile(r"""<aside class=["']?md-source-file["']?>(.*?)(?=</aside>)""", re.S)
_FACT = re.compile(r"""(?=<span class=["']?md-source-file__fact)""")


def without_dates(html: bytes) -> bytes:
    return _MARKED.sub(lambda found: unquote_to_bytes(found[1]), html)


def show_dates(project: Project, config: Config, run: Run, problems: Problems) -> list[str]:
    """Return the files that have changed."""
    # The project's provider comes first, and another's files lie in another folder.
    own = (each for each in run.by_rank() if each.provider == next(iter(config.providers)))
    pages = {each.filename: each for each in own if each.themed and each.filename}
    editor = _Editor(project, config, list(pages.values()), problems)
    changed, is_shown = [], False
    for file, entry in pages.items():
        old = (project.site / file).read_bytes()
        undated = without_dates(old).decode(errors="surrogateescape")
        html = editor.with_dates(undated, entry)
        is_shown |= html != undated
        if (new := html.encode(errors="surrogateescape")) != old:
            _replace(project.site / file, new)
            changed.append(file)
    if editor.dates.lastmods and not (is_shown or editor.partial.has_failed):
        message = f"show_dates has no effect, because no page has the theme's {PARTIAL}"
        problems.info("dates-not-shown", message)
    return changed


class _Editor:
    def __init__(
        self, project: Project, config: Config, pages: list[Entry], problems: Problems
    ) -> None:
        self.dates, self.partial = ShownDates(config.shown, pages), DatePartial(project, problems)
        self._language = project.language
        self._by_url = {page_of(entry.url): entry for entry in pages}

    def with_dates(self, html: str, entry: Entry) -> str:
        """Outside a page's article and a post's excerpt, a variable can be any other page's."""
        html = _EXCERPT.sub(lambda found: self._excerpt(found[0], entry), html)
        if values := self._values(entry):
            html = _ARTICLE.sub(lambda found: self._article(found[0], values), html)
        # Instant navigation runs only the scripts in a page's content.
        before, mark, after = html.rpartition("<!--/sitemapng-->")
        if mark and self.dates.script:
            return f"{before}<script>{self.dates.script}</script>{mark}{after}"
        return html

    def _values(self, entry: Entry) -> dict[str, str]:
        return self.dates.variables(entry.filename or "", entry.source or "", self._language)

    def _excerpt(self, html: str, listing: Entry) -> str:
        link = _LINK_TO_POST.search(html)
        post = link and self._by_url.get(page_of(urljoin(listing.url, link[1])))
        return self.dates.fill(html, self._values(post), _marked) if post else html

    def _article(self, html: str, values: dict[str, str]) -> str:
        html = self.dates.fill(html, values, _marked)
        if not (ours := values["git_revision_date_localized"] and self.partial.render(values)):
            return self._in_aside(html, "") or html
        # An override can write something even without dates.
        if undated := self.partial.undated.split():
            if found := re.search(r"\s*".join(map(re.escape, undated)), html):
                return html[: found.start()] + _marked(found[0], ours) + html[found.end() :]
            self.partial.give_up("the pages have it in another form")
            return html
        inside = _ASIDE.search(ours)
        return self._in_aside(html, inside[1] if inside else ours) or _BELOW_DATES.sub(
            lambda below: _marked("", ours) + below[0], html, count=1
        )

    def _in_aside(self, html: str, ours: str) -> str | None:
        """The facts without a list of authors are dates that Zensical or the page has given."""
        if self.partial.has_failed or not (aside := _ASIDE.search(html)):
            return None
        start, *facts = _FACT.split(aside[1])
        if start.strip():
            return html
        new = start + _marked("", ours) + "".join(fact for fact in facts if "<nav" in fact)
        return html[: aside.start(1)] + new + html[aside.end() :]


def _marked(replaced: str, html: str) -> str:
    quoted = quote(replaced, "{} /", errors="surrogateescape")
    return f"<!--sitemapng:{quoted}-->{html}<!--/sitemapng-->"


def _replace(path: Path, content: bytes) -> None:
    """A page's time tells a stale build, so it moves only enough to show that it was edited."""
    old = path.stat()
    with replacing(path, content) as temporary:
        os.utime(temporary, ns=(old.st_atime_ns, old.st_mtime_ns + 1_000))
