"""The pages of a Flask, Starlette, FastAPI or Django app, from its routes."""

from collections.abc import Iterator
from functools import cache
from inspect import isfunction, signature
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sitemapng.config import PatternList
from sitemapng.contracts import Context
from sitemapng.fields.rows import field_for
from sitemapng.fields.table import ROW_FIELDS
from sitemapng.model.entry import Entry
from sitemapng.model.marker import UNNAMED, marker_of
from sitemapng.model.options import OptionError, Settings, check
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import SitemapError, suggest
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import encode_path
from sitemapng.providers.python import check_reference, import_object
from sitemapng.providers.routes.frameworks import routes_of
from sitemapng.providers.routes.logins import is_guarded
from sitemapng.providers.routes.route import Route

_MARKER_FIELDS = ("section", *(name for name in ROW_FIELDS if name not in ("url", "group")))


class RoutesProvider(Settings, frozen=True, kw_only=True):
    """The routes that you mark or include in a Flask, Starlette, FastAPI or Django app."""

    app: Annotated[
        str,
        Meta(
            description="The app or its factory, as module:name, such as mysite.wsgi:application."
        ),
    ]
    include: Annotated[
        PatternList,
        Meta(description="Patterns of routes to list even without the @sitemap marker."),
    ] = []
    mount: Annotated[
        str, Meta(description="The path below the base URL at which the app is served.")
    ] = ""

    def __post_init__(self) -> None:
        check_reference("app", self.app)
        check("include", _anchored, self.include)
        if "://" in self.mount:
            raise OptionError(
                "mount", "must be a path below the base URL, such as /shop, not a URL"
            )

    def entries(self, context: Context) -> Iterator[Entry]:
        app = _load(self.app, context.config.folder)
        if (found := routes_of(app)) is None:
            raise SitemapError(
                f"{self.app} is of type {type(app).__name__}, not a Flask, Starlette, FastAPI "
                "or Django app"
            )
        root = context.base.url + encode_path(self.mount.strip("/") + "/").lstrip("/")
        included = _anchored(self.include)
        routes = [(route, _obstacle(route, context)) for route in found]
        # A view that also has a route for one page may have others, such as /page/<number>.
        with_page = {id(route.view) for route, obstacle in routes if obstacle is None}
        opted_in = False
        for route, obstacle in routes:
            fields = _marked_fields(route)
            if obstacle is not None:
                if fields is not None and id(route.view) not in with_page:
                    message = f"it is marked with @sitemap but cannot be listed: {obstacle}"
                    context.problems.warn("idle-marker", message, str(route))
                continue
            entry = _entry(route, root, fields or {})
            if fields is None and not included.match(entry.url.removeprefix(root)):
                entry.leave_out(
                    Reason.SKIPPED, "the route has no @sitemap marker and does not match 'include'"
                )
            elif fields is None and (route.needs_login or is_guarded(route.view)):
                entry.leave_out(Reason.SKIPPED, "the view needs a login")
            else:
                opted_in = True
            if route.redirects:
                entry.leave_out(Reason.REDIRECT)
            yield entry
        if not opted_in:
            context.problems.warn(
                "no-routes",
                "no route is listed. Mark a view with @sitemap, or match its route with 'include'.",
                self.app,
            )


@cache
def _load(reference: str, folder: Path) -> Any:
    """Once in a process: a factory may open connections or start threads."""
    app = import_object(reference, folder)
    if not isfunction(app):
        return app
    try:
        signature(app).bind()
    except TypeError:
        raise SitemapError(f"{reference} must be an app, or a factory without arguments") from None
    return app()


def _anchored(patterns: PatternList) -> Patterns:
    """From the app's root, or `blog` would also select `/admin/blog/`."""
    return Patterns(
        ("!/" if line.startswith("!") else "/") + line.removeprefix("!").removeprefix("/")
        for line in Patterns(patterns).lines
    )


def _obstacle(route: Route, context: Context) -> str | None:
    if route.host is not None and route.host.lower() != context.base.host:
        return f"it is for the host {route.host}"
    return route.obstacle


def _marked_fields(route: Route) -> dict[str, Any] | None:
    if (marker := marker_of(route.view)) is None:
        return None
    if UNNAMED in marker:
        raise SitemapError(
            f"{route}: @sitemap takes only keyword arguments, as in @sitemap(priority=0.8)"
        )
    fields = {}
    for name, value in marker.items():
        if (field := field_for(name)) in (None, "url"):
            raise SitemapError(
                f"{route}: @sitemap has no argument '{name}'. {suggest(name, _MARKER_FIELDS)}"
            )
        fields[str(field)] = value
    return fields


def _entry(route: Route, root: str, fields: dict[str, Any]) -> Entry:
    def url(path: str) -> str:
        return root + encode_path(path.removeprefix("/"))

    alternates = {code: url(path) for code, path in route.translations.items()}
    known: dict[str, Any] = {"lang": route.language, "alternates": alternates or None}
    return Entry(url(route.path), source=str(route), **known | fields)
