"""Put the dates of `show_dates` into the pages that Zensical has built, as its theme would."""

import os
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from sitemapng.config import Config
from sitemapng.model.busy_files import replace_file
from sitemapng.model.problems import Problems
from sitemapng.model.system_errors import writing_to
from sitemapng.shown_dates.site import ShownDates
from sitemapng.storage.run import Run
from sitemapng.zensical.project import Project

_PARTIAL = "partials/source-file.html"
# All that we add stands between two comments. The first holds the text that it has replaced.
_MARKED = re.compile(rb"<!--sitemapng:(.*?)-->.*?<!--/sitemapng-->", re.S)
# The bytes around them must stay as they are, so no parser rewrites the page.
_ARTICLE = re.compile(r"""<article class=["']?md-content__inner""")
_BELOW_DATES = re.compile(r"""<form class=["']?md-feedback|<h2 id=["']?__comments""")
_ASIDE = re.compile(r"""(<aside class=["']?md-source-file["']?>)(.*?)(?=</aside>)""", re.S)
_FACT = re.compile(r"""(?=<span class=["']?md-source-file__fact)""")


def without_dates(html: bytes) -> bytes:
    return _MARKED.sub(rb"\1", html)


def show_dates(project: Project, config: Config, run: Run, problems: Problems) -> list[str]:
    """Return the files that have changed."""
    pages = [each for each in run.by_rank() if each.themed and each.filename]
    dates, theme = ShownDates(config.shown, pages), _Theme(project, problems)
    changed, is_shown = [], False
    for file, entry in {str(each.filename): each for each in pages}.items():
        values = dates.variables(file, entry.source or "", project.language)
        old = (project.site / file).read_bytes()
        undated = without_dates(old).decode(errors="surrogateescape")
        html = _with_dates(undated, values, dates, theme.facts) if values else undated
        is_shown |= html != undated
        if (new := html.encode(errors="surrogateescape")) != old:
            _replace(project.site / file, new)
            changed.append(file)
    if dates.lastmods and not (is_shown or theme.has_failed):
        message = f"show_dates has no effect, because no page has the theme's {_PARTIAL}"
        problems.info("dates-not-shown", message)
    return changed


def _with_dates(
    html: str, values: dict[str, str], dates: ShownDates, render: Callable[[Mapping[str, str]], str]
) -> str:
    html = dates.fill(html, values, _marked)
    if (article := _ARTICLE.search(html)) and (end := html.rfind("</article>")) > article.end():
        ours = render(values) if values["git_revision_date_localized"] else ""
        if found := _ASIDE.search(html, article.end(), end):
            # The facts without a list of authors are dates that Zensical or the page has given.
            space, *facts = _FACT.split(found[2])
            inside = _ASIDE.search(ours)
            new = space + _marked("", inside[2] if inside else ours)
            new += "".join(fact for fact in facts if "<nav" in fact)
            html = html[: found.end(1)] + new + html[found.end() :]
        elif ours:
            at = below.start() if (below := _BELOW_DATES.search(html, article.end(), end)) else end
            html = html[:at] + _marked("", ours) + html[at:]
    # Instant navigation runs only the scripts in a page's content.
    before, mark, after = html.rpartition("<!--/sitemapng-->")
    return (
        f"{before}<script>{dates.script}</script>{mark}{after}" if mark and dates.script else html
    )


def _marked(replaced: str, html: str) -> str:
    return f"<!--sitemapng:{replaced}-->{html}<!--/sitemapng-->"


def _replace(path: Path, content: bytes) -> None:
    """A page's time tells a stale build, so it moves only enough to show that it was edited."""
    temporary, old = path.with_name(f".sitemapng-{os.urandom(6).hex()}.tmp"), path.stat()
    try:
        with writing_to(path):
            temporary.write_bytes(content)
            temporary.chmod(old.st_mode & 0o777)
            os.utime(temporary, ns=(old.st_atime_ns, old.st_mtime_ns + 1_000))
        replace_file(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


class _Theme:
    """Renders the theme's own partial, so the icons, the words and an override of it all hold."""

    def __init__(self, project: Project, problems: Problems) -> None:
        self._project, self._problems = project, problems
        self.has_failed = False

    def facts(self, values: Mapping[str, str]) -> str:
        if self.has_failed:
            return ""
        # The project's templates can raise anything.
        try:
            config = self._project.settings | {"theme": {"language": self._project.language}}
            return str(self._template.render(config=config, page={"meta": values})).strip()
        except Exception as error:
            self.has_failed = True
            message = (
                f"the pages show no dates, because Zensical's {_PARTIAL} cannot be rendered: "
                f"{error}. Install Zensical beside sitemapng, and upgrade both."
            )
            self._problems.warn("neighbour-changed", message)
            return ""

    @cached_property
    def _template(self) -> Any:
        jinja, zensical = import_module("jinja2"), import_module("zensical.config")
        folders = [*self._project.theme_folders, zensical.get_builtin_theme_dir()]
        loader = jinja.FileSystemLoader(folders)
        # As Zensical's own engine does, it lets a template ask for what is not there.
        environment = jinja.Environment(loader=loader, undefined=jinja.ChainableUndefined)
        if _PARTIAL not in loader.get_source(environment, "partials/content.html")[0]:
            return environment.from_string("")
        return environment.from_string(
            f'{{% import "partials/language.html" as lang with context %}}'
            f'{{% include "{_PARTIAL}" %}}'
        )
