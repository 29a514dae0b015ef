"""The served sitemaps as one object: a WSGI app that also mounts in three frameworks."""

import time
from collections.abc import Callable, Iterable
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import wrappers

from sitemapng.config import CONFIG_NAME, Config, load_config
from sitemapng.model.problems import SitemapError
from sitemapng.planning import with_project
from sitemapng.plugins import check_instances, configured
from sitemapng.web.served.addresses import Addresses
from sitemapng.web.served.answers import Refusal, Reply, Request, answer_with
from sitemapng.web.served.bodies import Body, BodyReader, Unpacker
from sitemapng.web.served.builder import Builder
from sitemapng.web.served.cache import SiteCaches
from sitemapng.web.served.names import is_file_name
from sitemapng.web.served.versions import VersionHistory

if TYPE_CHECKING:
    from fastapi import APIRouter
    from flask import Blueprint


class Sitemaps:
    """The sitemaps of a config or its file, built on request. It is a WSGI app.

    Options are checked here. No provider runs before the first request.
    """

    def __init__(
        self, config: Config | str | Path = CONFIG_NAME, *, clock: Callable[[], float] = time.time
    ) -> None:
        given = config if isinstance(config, Config) else load_config(config)
        # Each build reads the project again, so that a page stays out as soon as it says so.
        checked, _ = with_project(given)
        if not checked.providers:
            raise SitemapError(f"there is nothing to list: add a provider to {CONFIG_NAME}")
        check_instances(checked)
        # The same instances for each build, so that what a provider has loaded stays loaded.
        sources, history = configured(checked, "providers"), VersionHistory(checked.state_path)
        self.providers = len(sources)
        self._max_age = checked.cache_max_age
        self._clock = clock
        self._unpack = Unpacker()
        self._addresses = Addresses(checked, configured(checked, "writers"))
        self._folders = {"", *map(unquote, self._addresses.paths)}
        self._caches = SiteCaches(
            lambda address: Builder(given, sources, address, history, clock), self._max_age, clock
        )

    def flask_blueprint(self, name: str = "sitemapng") -> "Blueprint":
        """For `app.register_blueprint(...)`."""
        from sitemapng.web.served.mount_flask import blueprint

        return blueprint(self.answer, name)

    def django_urls(self) -> list[Any]:
        """For `path("", include(...))`."""
        from sitemapng.web.served.mount_django import urls

        return urls(self.answer)

    def fastapi_router(self) -> "APIRouter":
        """For `app.include_router(...)`."""
        from sitemapng.web.served.mount_fastapi import router

        return router(self.answer)

    def answer(self, request: Request) -> Reply:
        """It may build, and so block."""
        try:
            if not is_file_name(request.name):
                raise Refusal(HTTPStatus.NOT_FOUND)
            if request.method not in ("GET", "HEAD"):
                raise Refusal(HTTPStatus.METHOD_NOT_ALLOWED, {"Allow": "GET, HEAD"})
            file = self._caches.of(self._addresses.of(request)).file(request.name)
        except Refusal as refusal:
            return refusal.answer(request)
        return answer_with(file, request, self._max_age, self._clock(), self._unpack)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        content = self._start_reply(environ, start_response).content
        return [content] if content else []

    def for_waitress(self, environ: WSGIEnvironment, start_response: StartResponse) -> Any:
        """The same app. Given plain bytes, waitress would copy them to disk for a slow reader."""
        body = self._start_reply(environ, start_response)
        return environ["wsgi.file_wrapper"](BodyReader(body)) if body.content else []

    def _start_reply(self, environ: WSGIEnvironment, start_response: StartResponse) -> Body:
        given = wrappers.Request(environ, populate_request=False)
        folder, _, name = given.path.rpartition("/")
        request = Request(
            method=given.method,
            scheme=given.scheme,
            host=given.headers.get("Host", ""),
            root=given.root_path,
            prefix="",
            name=name if folder in self._folders else "",
            header=given.headers.get,
        )
        answer = self.answer(request)
        status = f"{answer.status} {HTTPStatus(answer.status).phrase}"
        start_response(status, list(answer.headers.items()))
        return answer.body
