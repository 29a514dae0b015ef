"""Walk the routes of Flask and Starlette apps, and of whatever is mounted in them."""

import sys
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from sitemapng.providers.routes.logins import dependants_of, needs_credentials
from sitemapng.providers.routes.route import HAS_PARAMETERS, NO_GET, Route

_MAX_MIDDLEWARE = 100


def routes_of(app: Any) -> Iterator[Route] | None:
    """The routes of an app, inside any middleware. None if no known framework made it."""
    for _ in range(_MAX_MIDDLEWARE):
        if _is(app, "flask", "Flask"):
            return _flask_routes(app)
        if _is(app, "werkzeug.middleware.dispatcher", "DispatcherMiddleware"):
            return _dispatched_routes(app)
        if _is(app, "starlette.applications", "Starlette") or _is(
            app, "starlette.routing", "Router"
        ):
            return _starlette_routes(app.routes)
        if _is(app, "django.core.handlers.base", "BaseHandler"):
            from sitemapng.providers.routes.django import django_routes

            return django_routes()
        if (app := _inside(app)) is None:
            break
    return None


def _is(app: Any, module: str, name: str) -> bool:
    """Without an import: an app has loaded its own framework already."""
    return isinstance(app, getattr(sys.modules.get(module), name, ()))


def _inside(middleware: Any) -> Any:
    return getattr(middleware, "app", None) or getattr(middleware, "application", None)


def _mounted(prefix: str, app: Any) -> Iterator[Route]:
    for route in routes_of(app) or ():
        yield replace(
            route,
            path=prefix + route.path,
            translations={code: prefix + path for code, path in route.translations.items()},
            obstacle=HAS_PARAMETERS if "{" in prefix else route.obstacle,
        )


def _flask_routes(app: Any) -> Iterator[Route]:
    for rule in app.url_map.iter_rules():
        obstacle = None
        if "<" in rule.rule:
            obstacle = HAS_PARAMETERS
        elif rule.websocket or "GET" not in (rule.methods or ["GET"]):
            obstacle = NO_GET
        subdomain = rule.subdomain and f"{rule.subdomain}.{app.config['SERVER_NAME']}"
        yield Route(
            rule.rule,
            app.view_functions.get(rule.endpoint),
            obstacle,
            redirects=rule.redirect_to is not None or rule.alias,
            host=rule.host or subdomain or None,
        )
    # Other apps are mounted by wrapping this method.
    yield from routes_of(app.wsgi_app) or ()


def _dispatched_routes(dispatcher: Any) -> Iterator[Route]:
    for prefix, app in {"": dispatcher.app, **dispatcher.mounts}.items():
        yield from _mounted(prefix, app)


def _starlette_routes(routes: Any) -> Iterator[Route]:
    from starlette import routing

    # Newer FastAPI keeps an included router whole, and works out its paths on request.
    expand = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)
    for route in expand(routes):
        declared = getattr(route, "original_route", route)
        if isinstance(declared, routing.Mount):
            yield from _mounted(route.path, route.app)
        elif isinstance(declared, routing.Host):
            yield from (replace(inner, host=route.host) for inner in _mounted("", route.app))
        elif isinstance(declared, routing.Route):
            needs_login = needs_credentials(getattr(route, "dependant", None))
            yield Route(
                route.path, route.endpoint, _starlette_obstacle(route), needs_login=needs_login
            )


def _starlette_obstacle(route: Any) -> str | None:
    if "{" in route.path or _needs_input(getattr(route, "dependant", None)):
        return HAS_PARAMETERS
    if route.methods:
        return None if "GET" in route.methods else NO_GET
    is_class = isinstance(route.endpoint, type)
    return NO_GET if is_class and not hasattr(route.endpoint, "get") else None


def _needs_input(dependant: Any) -> bool:
    """Whether FastAPI refuses a request that brings nothing but the path."""
    kinds = ("query_params", "header_params", "cookie_params", "body_params")
    lists = (getattr(each, kind) for each in dependants_of(dependant) for kind in kinds)
    return any(field.field_info.is_required() for fields in lists for field in fields)
