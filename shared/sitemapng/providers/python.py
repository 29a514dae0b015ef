"""Entries from the user's own code."""

import os
import sys
from collections.abc import Iterable, Mapping
from functools import cache, reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sitemapng.contracts import Context, Row
from sitemapng.model.options import OptionError, Settings
from sitemapng.model.problems import SitemapError

_DJANGO_SETTINGS = "DJANGO_SETTINGS_MODULE"


class PythonProvider(Settings, frozen=True, kw_only=True):
    """A function of yours that yields entries, dicts or URLs, or your Django sitemaps."""

    callable: Annotated[
        str,
        Meta(
            description=(
                "The function to call, as module:function, or a Django sitemap class or dict. The "
                "module can be in the same folder as the config file."
            )
        ),
    ]
    django_settings: Annotated[
        str | None,
        Meta(
            description=(
                "The settings module with which to set Django up, such as mysite.settings, unless "
                "DJANGO_SETTINGS_MODULE is set."
            )
        ),
    ] = None

    def __post_init__(self) -> None:
        check_reference("callable", self.callable)

    def entries(self, context: Context) -> Iterable[Row]:
        folder = context.config.folder
        if self.django_settings or (os.environ.get(_DJANGO_SETTINGS) and find_spec("django")):
            _look_in(folder)
            if _set_up_django(self.django_settings):
                # No request ends here, so nothing else drops a connection that has timed out.
                import_module("django.db").close_old_connections()
        given = import_object(self.callable, folder)
        rows: Iterable[Row] = given() if callable(given) else given
        sitemaps = rows if isinstance(rows, Mapping) else {None: rows}
        if sitemaps and all(hasattr(each, "get_urls") for each in sitemaps.values()):
            from sitemapng.providers.django_sitemaps import sitemap_rows

            return sitemap_rows(sitemaps, context.base)
        if not callable(given):
            raise SitemapError(
                f"{self.callable} is a {type(given).__name__}, not a function, a Django sitemap "
                "or a dict of such sitemaps"
            )
        if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
            raise SitemapError(
                f"{self.callable} returned {type(rows).__name__}. It must yield entries, "
                "or return a list of them."
            )
        return rows


@cache
def _set_up_django(settings: str | None) -> bool:
    """False if Django is running already, as in an app that serves its sitemaps."""
    import django.apps

    if django.apps.apps.ready:
        return False
    if settings:
        os.environ.setdefault(_DJANGO_SETTINGS, settings)
    django.setup()
    return True


def check_reference(option: str, reference: str) -> None:
    module, _, name = reference.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
        raise OptionError(option, f"must look like module:name, not '{reference}'")


def import_object(reference: str, folder: Path) -> Any:
    """The object that `module:name` names. The module is also looked for in `folder`."""
    module_name, _, name = reference.partition(":")
    _look_in(folder)
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise SitemapError(f"{reference}: {error}, in {folder} or the installed packages") from None
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise SitemapError(f"{module.__file__} has no '{name}'") from None


def _look_in(folder: Path) -> None:
    # It stays on the path, since a module may import its siblings later.
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
