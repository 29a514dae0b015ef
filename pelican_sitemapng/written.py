"""What kind of page Pelican has written, and at which URL. Its context does not say."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from pelican.contents import Article, Content
from pelican.settings import DEFAULT_CONFIG
from pelican.urlwrappers import URLWrapper

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
# The direct templates that are known to show all articles, or their tags, categories or authors.
_OVERVIEWS = ("index", "archives", "tags", "categories", "authors")


class Written(Struct):
    """One file. The context is too large to keep, so this holds what is needed of it."""

    # The URLs that Pelican has for the file, not encoded. Any of them may lead nowhere.
    urls: Sequence[str] = ()
    content: Any = None
    shows: Sequence[Any] = ()
    title: str | None = None
    source_path: str | None = None
    is_page: bool = True
    is_chosen_listing: bool = False

    @property
    def url_is_chosen(self) -> bool:
        """The user chose both the URL and the file, so their server must connect the two."""
        return self.is_chosen_listing if self.content is None else _has_chosen_url(self.content)


def describe(file: str, context: Mapping[str, Any], settings: Mapping[str, Any]) -> Written:
    """A plugin that writes a page may pass a context with next to nothing in it."""
    name = context.get("output_file")
    for key in ("article", "page"):
        if not isinstance(content := context.get(key), Content):
            continue
        # A redirect stub carries its target here, which is saved elsewhere. Pelican is slow to
        # work out `url` and `save_as`, and most URLs tell that this is the page itself.
        if name in (url := content.url, f"{url}index.html") or content.save_as == name:
            return Written([url], content, source_path=content.source_path)
    written = _listing(context, settings) or _template(file, context, settings)
    if page := context.get("articles_page"):
        written.shows = page.object_list
        if page.number > 1:
            written.urls = [page.url]
            written.title = written.title and f"{written.title} ({page.number})"
        elif written.urls and not file.endswith("index.html"):
            written.urls = [*written.urls, page.url]
    return written


def _has_chosen_url(content: Any) -> bool:
    overrides = [hasattr(content, f"override_{key}") for key in ("url", "save_as")]
    if any(overrides) or content.status == "draft":
        return all(overrides)
    kind = "ARTICLE" if isinstance(content, Article) else "PAGE"
    return _sets_both(kind if content.in_default_lang else f"{kind}_LANG", content.settings)


def _sets_both(kind: str, settings: Mapping[str, Any]) -> bool:
    return all(
        settings[name] != DEFAULT_CONFIG[name] for name in (f"{kind}_URL", f"{kind}_SAVE_AS")
    )


def _listing(context: Mapping[str, Any], settings: Mapping[str, Any]) -> Written | None:
    articles = context.get("articles") or ()
    for key in ("tag", "category", "author"):
        if isinstance(subject := context.get(key), URLWrapper) and "page_name" in context:
            chosen = _sets_both(key.upper(), settings)
            return Written(
                [subject.url], shows=articles, title=subject.name, is_chosen_listing=chosen
            )
    if "period_num" in context:
        periods = (each for found in context.get("period_archives", {}).values() for each in found)
        urls = [each["url"] for each in periods if each["period_num"] == context["period_num"]]
        title = " ".join(map(str, reversed(context["period"])))
        return Written(urls, shows=articles, title=title, is_chosen_listing=any(urls))
    return None


def _template(file: str, context: Mapping[str, Any], settings: Mapping[str, Any]) -> Written:
    written = Written(is_page=file.lower().endswith(PAGE_SUFFIXES))
    page_name = os.path.normpath(context.get("page_name") or "")
    for name in settings["DIRECT_TEMPLATES"]:
        save_as = settings.get(f"{name.upper()}_SAVE_AS", f"{name}.html")
        if save_as and os.path.normpath(os.path.splitext(save_as)[0]) == page_name:
            url = settings.get(f"{name.upper()}_URL")
            written.urls = [] if url is None else [url]
            written.title = settings["SITENAME"] if name == "index" else name.capitalize()
            written.shows = context.get("articles", ()) if name in _OVERVIEWS else ()
            written.source_path = None if written.shows else _template_file(name, settings)
    for source, save_as in settings["TEMPLATE_PAGES"].items():
        if save_as == context.get("output_file"):
            written.source_path = str(Path(settings["PATH"], source))
    return written


def _template_file(name: str, settings: Mapping[str, Any]) -> str | None:
    folders = [*settings["THEME_TEMPLATES_OVERRIDES"], Path(settings["THEME"], "templates")]
    paths = (Path(own, name + end) for end in settings["TEMPLATE_EXTENSIONS"] for own in folders)
    return next((str(path) for path in paths if path.is_file()), None)
