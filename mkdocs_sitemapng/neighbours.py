"""What we must know of other plugins, such as static-i18n, gen-files and Material's blog."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import attrgetter
from typing import Any
from urllib.parse import urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from mkdocs.structure.pages import Page

from sitemapng import Problems

_ENCRYPTED = re.compile(rb"<\w+\s(?:[^<>]*\s)?id=[\"']?mkdocs-encrypted-content\b")
# What is lost if one of these plugins changes.
_LOSSES = {
    "i18n": "the sitemap may lack the site's other languages",
    "tags": "a listing of tags is not dated by the pages that it shows",
    "gen-files": "its pages are not dated by the sources that set_edit_path names",
    "meta": "a --dirty build ignores .meta.yml for the pages that it skips",
}


def check_neighbours(config: MkDocsConfig, problems: Problems) -> None:
    if i18n := config.plugins.get("i18n"):
        with tolerating("i18n", problems):
            attrgetter("building", "default_language", "build_languages")(i18n)


@contextmanager
def tolerating(plugin: str, problems: Problems) -> Iterator[None]:
    """Say once that a plugin's internals have changed, and let the build go on."""
    try:
        yield
    except (AttributeError, TypeError):
        message = (
            f"this release of the {plugin} plugin works in a way that sitemapng does not know, "
            f"so {_LOSSES[plugin]}. Upgrade both packages."
        )
        if all(problem.message != message for problem in problems):
            problems.info("neighbour-changed", message)


def is_building_a_language(config: MkDocsConfig) -> bool:
    """i18n nests a build for each further language, with the same config and plugin objects."""
    return bool(getattr(config.plugins.get("i18n"), "building", False))


def default_language(config: MkDocsConfig) -> object:
    return getattr(config.plugins.get("i18n"), "default_language", None) or config.theme.locale


def language_folders(config: MkDocsConfig) -> list[str]:
    built = getattr(config.plugins.get("i18n"), "build_languages", ())
    return [language for language in built if language != default_language(config)]


def mike_alias_in_url(config: MkDocsConfig, url: str | None) -> str | None:
    """The alias that `site_url` ends in, before the version that a deployment has added."""
    if "mike" not in config.plugins or not url:
        return None
    folders = urlsplit(url).path.strip("/").split("/")
    if os.environ.get("MIKE_DOCS_VERSION"):
        folders.pop()
    return folders[-1] if folders and folders[-1] in ("latest", "stable") else None


def translation_of(file: File) -> tuple[str, str] | None:
    """What all versions of a translated page share, and this one's language."""
    if hasattr(file, "norm_src_uri") and hasattr(file, "locale"):
        return file.norm_src_uri, file.locale
    return None


def is_untranslated_copy(file: File) -> bool:
    return getattr(file, "locale", None) != getattr(file, "locale_alternate_of", None)


def nav_file(config: MkDocsConfig) -> str | None:
    plugin = config.plugins.get("literate-nav")
    return plugin.config.get("nav_file") if plugin else None


def is_offline(config: MkDocsConfig) -> bool:
    plugins = (
        each for name, each in config.plugins.items() if name.rpartition("/")[2] == "offline"
    )
    return any(plugin.config.get("enabled", True) for plugin in plugins)


def encrypts_pages(config: MkDocsConfig) -> bool:
    return any(name.startswith("encryptcontent") for name in config.plugins)


def is_encrypted(html: bytes) -> bool:
    """encryptcontent deletes its metadata keys, so look for the element that it adds."""
    return bool(_ENCRYPTED.search(html))


def post_date(page: Page | None, key: str) -> object:
    """A blog post's `date.created` or `date.updated`."""
    dates = getattr(getattr(page, "config", None), "date", None)
    return dates.get(key) if dates and isinstance(dates, Mapping) else None


def shown_posts(page: Page, context: Mapping[str, Any]) -> list[Page]:
    """The posts that one page of a blog view shows. Of several pages, only the context tells."""
    if not isinstance(getattr(page, "posts", None), list):
        return []
    is_whole = len(getattr(page, "pages", ())) <= 1
    posts = context.get("posts", page.posts if is_whole else ())  # type: ignore[attr-defined]
    return [getattr(post, "post", post) for post in posts]


def file_with_text(file: File) -> File:
    """The later pages of a blog view can repeat the text of its first."""
    pages = getattr(file.page, "pages", None)
    if isinstance(pages, list) and pages and file.page and pages[0].markdown == file.page.markdown:
        first: File = pages[0].file
        return first
    return file


def edit_paths(config: MkDocsConfig) -> Iterator[tuple[str, str]]:
    """Each page of gen-files, with the source that `set_edit_path` has named for it."""
    folders = (config.docs_dir, os.path.dirname(config.config_file_path))
    for name, plugin in config.plugins.items():
        for page, edit_path in plugin._edit_paths.items() if name.startswith("gen-files") else ():
            paths = (os.path.abspath(os.path.join(folder, edit_path or "")) for folder in folders)
            if source := next(filter(os.path.isfile, paths), None):
                yield page, source


def tagged_pages(config: MkDocsConfig) -> Iterator[tuple[File, Page]]:
    """Each page with a listing of the tags plugin, paired with each page that this shows."""

    def mapped(trees: Iterable[Any]) -> Iterator[Any]:
        for tree in trees:
            yield from (mapping.item for mapping in tree.mappings)
            yield from mapped(tree)

    for name, plugin in config.plugins.items():
        if name.rpartition("/")[2].partition(" ")[0] == "tags":
            for listing in getattr(plugin, "listings", None) or ():
                shown = (item for item in mapped(listing) if isinstance(item, Page))
                yield from ((listing.page.file, page) for page in shown)


def add_inherited_metadata(page: Page, config: MkDocsConfig) -> None:
    """Merge `.meta.yml` files into a page that no event was fired for."""
    for name, plugin in config.plugins.items():
        if name.rpartition("/")[2] == "meta":
            plugin.on_page_markdown(page.markdown, page=page, config=config, files=None)
