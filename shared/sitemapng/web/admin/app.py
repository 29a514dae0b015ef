"""The WSGI app: the page's files, and JSON in and out of `Api`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from msgspec import DecodeError, json
from werkzeug.exceptions import BadRequest, HTTPException, MethodNotAllowed, NotFound
from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from sitemapng.model.problems import SitemapError
from sitemapng.web.admin import api
from sitemapng.web.admin.entry_table import Query
from sitemapng.web.admin.guard import HEADERS, REPORT_POLICY, Guard
from sitemapng.web.admin.refusals import Conflict, FieldErrors

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


class AdminApp:
    def __init__(self, config_path: Path) -> None:
        self.guard = Guard()
        self.api = own = api.Api(config_path.absolute())
        self._files = {
            f"/{path.relative_to(_STATIC).as_posix()}": path
            for path in _STATIC.rglob("*")
            if path.suffix in _TYPES
        }
        self._files["/"] = self._files.pop("/index.html")
        report_url = f"/report?key={self.guard.report_key}"
        # Each call's handler, and the type of its body.
        self._calls: dict[str, tuple[Callable[..., object], type | None]] = {
            "/api/state": (own.state, None),
            "/api/catalog": (lambda: own.catalog() | {"report_url": report_url}, None),
            "/api/config": (own.config, None),
            "/api/settings": (own.save_settings, api.SettingsForm),
            "/api/instance": (own.save_instance, api.InstanceForm),
            "/api/delete": (own.delete_instance, api.InstanceName),
            "/api/move": (own.move_instance, api.Move),
            "/api/start": (own.start, api.Start),
            "/api/cancel": (own.cancel, None),
            "/api/entries": (own.entries, Query),
            "/api/switch": (own.switch, api.Switch),
            "/api/file": (own.exported_file, api.FileName),
        }

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            response = self._answer(Request(environ))
        except HTTPException as error:
            response = _json({"error": error.description}, error.code or 500)
        except SitemapError as error:
            response = self._refusal(error)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response(environ, start_response)

    def _answer(self, request: Request) -> Response:
        self.guard.check_source(request)
        if path := self._files.get(request.path):
            if self.guard.redeem(request.args.get("ticket", "")):
                return redirect(f"/?token={self.guard.token}", 303)
            return Response(path.read_bytes(), mimetype=_TYPES[path.suffix])
        if request.path == "/report":
            self.guard.check_report_key(request)
            if (report := self.api.report_file()) is None:
                raise NotFound("There is no report yet. An export writes it.")
            policy = {"Content-Security-Policy": REPORT_POLICY}
            return Response(report.read_bytes(), headers=policy, mimetype="text/html")
        if request.path not in self._calls:
            raise NotFound("There is no such page.")
        self.guard.check_token(request)
        if request.method != "POST":
            raise MethodNotAllowed()
        handler, body = self._calls[request.path]
        try:
            arguments: list[Any] = [json.decode(request.get_data(), type=body)] if body else []
        except (DecodeError, UnicodeError, RecursionError) as error:
            raise BadRequest(f"The request cannot be read: {error}") from None
        return _json(handler(*arguments))

    def _refusal(self, error: SitemapError) -> Response:
        scrub = self.api.scrub
        fields = error.fields if isinstance(error, FieldErrors) else {}
        body = {"error": scrub(str(error)), "fields": {k: scrub(v) for k, v in fields.items()}}
        return _json(body, 409 if isinstance(error, Conflict) else 422)


def _json(value: Any, status: int = 200) -> Response:
    return Response(json.encode(value, enc_hook=str), status, mimetype="application/json")
