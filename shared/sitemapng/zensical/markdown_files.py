"""A project's Markdown files and notebooks, with their metadata and their built files."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from sitemapng.model.problems import SitemapError
from sitemapng.pages.front_matter import multimarkdown_wishes
from sitemapng.zensical.project import Project, merged, read_yaml

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
# In a script, a Markdown cell is a comment or a string.
_SCRIPT_FRONT_MATTER = re.compile(
    r'^# ?---\n(?:#.*\n)*?# ?(?:---|\.\.\.)$|(?<="""\n)---\n(?s:.*?)\n(?:---|\.\.\.)$', re.M
)
_HEADING = re.compile(r"^#(?!#)[ \t]*(.+?)[ \t#]*(?:\{[^{}\n]*\})?$", re.M)
_INLINE_MARKUP = re.compile(r"[*`]|<[^<>]*>")


@dataclass(eq=False)
class MarkdownFile:
    """One Markdown file or notebook. `name` is its path below the docs folder."""

    name: str
    path: str
    markdown: str
    metadata: dict[str, Any]

    @property
    def is_markdown(self) -> bool:
        return self.name.endswith(".md")

    @property
    def title(self) -> str:
        """As MkDocs finds it, since the ledger's hash covers it and must survive a move."""
        if title := self.metadata.get("title"):
            return str(title)
        if heading := _HEADING.search(self.markdown):
            return _INLINE_MARKUP.sub("", heading[1]).strip()
        if self.name in ("index.md", "README.md"):
            return "Home"
        words = re.sub("[-_]", " ", Path(self.name).stem.replace("README", "index"))
        return words.capitalize() if words.islower() else words

    def built_file(self, *, directory_urls: bool) -> str:
        path = PurePosixPath(self.name)
        if path.stem in ("index", "README"):
            return str(path.with_name("index.html"))
        return str(path.with_suffix("")) + ("/index.html" if directory_urls else ".html")


def read_docs(project: Project) -> tuple[list[MarkdownFile], dict[str, str | None]]:
    """The sources of pages, and the path of each file that is not Markdown by its name."""
    meta_names = [plugin.get("meta_file", ".meta.yml") for plugin in project.plugins("meta")]
    inherited: dict[Path, dict[str, Any]] = {}
    sources: list[MarkdownFile] = []
    others: dict[str, str | None] = {}
    for folder, names in _folders(project):
        defaults = inherited.get(folder.parent, {})
        for path in (folder / name for name in meta_names if name in names):
            defaults = _inherit(defaults, read_yaml(path.read_bytes(), path))
        inherited[folder] = defaults
        for path in (folder / name for name in sorted(names) if not name.startswith(".")):
            name = path.relative_to(project.docs).as_posix()
            if path.suffix != ".md":
                others[name] = str(path)
            if (path.suffix == ".md" or project.is_notebook(path)) and path.is_file():
                own, markdown = _read_page(path)
                sources.append(MarkdownFile(name, str(path), markdown, _inherit(defaults, own)))
    return sources, others


def _read_page(path: Path) -> tuple[dict[str, Any], str]:
    """Its metadata and its Markdown. A file that the build skips need not be valid."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if path.suffix == ".md":
        return _split_front_matter(text, path)
    cells = [_split_front_matter(cell, path) for cell in _opening_cells(text, path)]
    metadata = {key: value for own, _ in cells for key, value in own.items()}
    return metadata, cells[-1][1] if cells else ""


def _opening_cells(text: str, path: Path) -> Iterator[str]:
    """The cells of a notebook that can hold its front matter."""
    if path.suffix == ".py":
        yield from (re.sub("(?m)^# ?", "", cell) for cell in _SCRIPT_FRONT_MATTER.findall(text))
        return
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        for cell in json.loads(text)["cells"]:
            if cell["cell_type"] != "code":
                yield "".join(cell["source"]).replace("\r\n", "\n").removeprefix("\ufeff")
            if cell["cell_type"] == "markdown":
                return


def _split_front_matter(text: str, path: Path) -> tuple[dict[str, Any], str]:
    if found := _FRONT_MATTER.match(text):
        with suppress(SitemapError):
            return read_yaml(found[1] or "", path), text[found.end() :]
    return multimarkdown_wishes(text), text


def _folders(project: Project) -> Iterator[tuple[Path, list[str]]]:
    for root, folders, names in os.walk(project.docs, followlinks=True):
        # A link can lead back up, and the docs folder can be the project's, with the site in it.
        barred = {project.site.resolve(), *(up.resolve() for up in Path(root, "-").parents)}
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(root, name).resolve() not in barred
        )
        yield Path(root), names


def _inherit(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A page that sets only its priority stays out if its folder says `sitemap: false`."""
    wish = defaults.get("sitemap")
    if isinstance(own.get("sitemap"), dict) and not isinstance(wish, dict | None):
        defaults = defaults | {"sitemap": {"enabled": wish}}
    return merged(defaults, own)
