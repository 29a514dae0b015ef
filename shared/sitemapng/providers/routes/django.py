"""Walk the URL configuration of a Django project that is set up."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.urls import LocalePrefixPattern, Resolver404, URLResolver, get_resolver, resolve
from django.utils import translation
from django.utils.module_loading import import_string
from django.utils.regex_helper import normalize
from django.views.generic import RedirectView
from msgspec.structs import replace

from sitemapng.providers.routes.route import HAS_PARAMETERS, NO_GET, Route, closure_of, wrappers_of


def django_routes() -> Iterator[Route]:
    """A route in `i18n_patterns` comes once for each language."""
    # Left unset, LANGUAGES holds every language that Django itself is translated into.
    chosen = settings.LANGUAGES if settings.is_overridden("LANGUAGES") else ()
    languages = [code for code, _ in chosen] or [settings.LANGUAGE_CODE]
    for pattern in get_resolver().url_patterns:
        if not isinstance(pattern.pattern, LocalePrefixPattern):
            yield from _routes_in(settings.LANGUAGE_CODE, pattern)
            continue
        for versions in zip(*(_routes_in(code, pattern) for code in languages), strict=True):
            by_language = dict(zip(languages, versions, strict=True))
            paths = {code: route.path for code, route in by_language.items()}
            for code, route in by_language.items():
                yield replace(route, language=code, translations=paths)


def _routes_in(language: str, pattern: Any) -> list[Route]:
    with translation.override(language):
        return list(_walk(pattern, ""))


def _walk(pattern: Any, prefix: str) -> Iterator[Route]:
    regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
    if not isinstance(pattern, URLResolver):
        yield _route(regex, pattern.callback)
    elif pattern.app_name != "admin":  # Not even the widest pattern is meant to list it.
        for inner in pattern.url_patterns:
            yield from _walk(inner, regex)


def _route(regex: str, view: Any) -> Route:
    # As `reverse` does it, which itself knows only the routes that have a name.
    template, parameters = min(normalize(regex), key=lambda form: len(form[1]))
    path = "/" + (template % {name: f"<{name}>" for name in parameters} if parameters else template)
    obstacle = None
    if parameters:
        obstacle = HAS_PARAMETERS
    elif not _answers_get(view):
        obstacle = NO_GET
    elif not _leads_to(path, view):
        obstacle = "no URL can be built from its pattern"
    redirects = issubclass(getattr(view, "view_class", object), RedirectView)
    needs_login = getattr(view, "login_required", True) and _has_login_middleware()
    return Route(path, view, obstacle, redirects=redirects, needs_login=needs_login)


def _answers_get(view: Any) -> bool:
    if owner := getattr(view, "view_class", None):
        methods = view.view_initkwargs.get("http_method_names", owner.http_method_names)
        return hasattr(owner, "get") and "get" in methods
    # As `require_POST` and its kin call it.
    lists = (closure_of(wrapper).get("request_method_list") for wrapper in wrappers_of(view))
    return all(methods is None or "GET" in methods for methods in lists)


def _has_login_middleware() -> bool:
    classes = (getattr(import_string(name), "__mro__", ()) for name in settings.MIDDLEWARE)
    return any(each.__name__ == "LoginRequiredMiddleware" for own in classes for each in own)


def _leads_to(path: str, view: Any) -> bool:
    try:
        return resolve(path).func is view
    except Resolver404:
        return False
