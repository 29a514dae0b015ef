"""Real servers on loopback: `sitemapng serve`, and the mounts in Flask, Django and FastAPI."""

import gzip
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest
from usp.tree import sitemap_tree_for_homepage

from support import ROOT, run, sitemapng, urls, write_files

CONFIG = """
    [providers.shop]
    type = "python"
    callable = "shop:urls"
    section = "shop"
"""
SHOP = """
    import threading

    started, may_finish = threading.Event(), threading.Event()
    may_finish.set()

    def urls():
        started.set()
        may_finish.wait()
        return [{"url": "./p/1", "lastmod": "2024-05-01"}]
"""
FLASK = """
    from flask import Flask
    from sitemapng.web import Sitemaps

    app = Flask(__name__)
    app.add_url_rule("/<slug>", "page", lambda slug: slug)
    sitemaps = Sitemaps("sitemapng.toml")
    app.register_blueprint(sitemaps.flask_blueprint())
    app.register_blueprint(sitemaps.flask_blueprint("below"), url_prefix="/maps")
"""
DJANGO = """
    from django.conf import settings
    from django.core.asgi import get_asgi_application
    from django.core.wsgi import get_wsgi_application
    from django.http import HttpResponse
    from django.urls import include, path
    from sitemapng.web import Sitemaps

    settings.configure(
        ROOT_URLCONF=__name__,
        ALLOWED_HOSTS=["127.0.0.1"],
        MIDDLEWARE=[
            "django.middleware.gzip.GZipMiddleware",
            "django.middleware.common.CommonMiddleware",
        ],
    )
    sitemaps = Sitemaps("sitemapng.toml")
    urlpatterns = [
        path("", include(sitemaps.django_urls())),
        path("maps/", include(sitemaps.django_urls())),
        path("<str:slug>", lambda request, slug: HttpResponse(slug)),
    ]
    app, asgi = get_wsgi_application(), get_asgi_application()
"""
FASTAPI = """
    import shop
    from fastapi import FastAPI, Response
    from sitemapng.web import Sitemaps

    asgi = FastAPI()
    sitemaps = Sitemaps("sitemapng.toml")
    asgi.include_router(sitemaps.fastapi_router())
    asgi.include_router(sitemaps.fastapi_router(), prefix="/maps")

    @asgi.get("/build/{step}")
    def build(step: str):
        {"hold": shop.may_finish.clear, "await": shop.started.wait, "free": shop.may_finish.set}[
            step
        ]()

    @asgi.get("/{slug}")
    def page(slug: str):
        return Response(slug)
"""
WAITRESS = ["waitress", "--listen", "127.0.0.1:0", "site_app:app"]
UVICORN = ["uvicorn", "--port", "0", "--no-access-log", "site_app:asgi"]
SERVE = ["sitemapng", "serve", "--port", "0"]


@contextmanager
def server(folder, *command):
    """Start a module that says where it listens, and give that origin."""
    with subprocess.Popen(
        [sys.executable, "-m", *command], cwd=folder, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            log = ""
            while not (match := re.search(r"http://127\.0\.0\.1:\d+", log)):
                line = process.stderr.readline()
                assert line, log
                log += line
            yield match[0]
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


def fetch(url, method="GET", **headers):
    _, _, host, path = url.split("/", 3)
    with closing(HTTPConnection(host, timeout=120)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, f"/{path}", headers=named)
        response = connection.getresponse()
        response.data = response.read()
        return response


def locs(url, **headers):
    return re.findall("<loc>(.*?)</loc>", fetch(url, **headers).data.decode())


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path, {"sitemapng.toml": CONFIG, "shop.py": SHOP})


@pytest.mark.parametrize(
    ("source", "command"),
    [(FLASK, WAITRESS), (DJANGO, WAITRESS), (DJANGO, UVICORN), (FASTAPI, UVICORN)],
    ids=["flask", "django-wsgi", "django-asgi", "fastapi"],
)
class TestMounts:
    def test_at_the_root_and_below_a_prefix(self, folder, source, command):
        with server(write_files(folder, {"site_app.py": source}), *command) as origin:
            for mount in (origin, f"{origin}/maps"):
                (part,) = locs(f"{mount}/sitemap.xml")
                assert part == f"{mount}/sitemap.shop.xml"
                assert locs(part) == [f"{origin}/p/1"]
                full, head = fetch(part), fetch(part, "HEAD")
                assert full.headers["Content-Type"] == "application/xml"
                assert full.headers["Last-Modified"] == "Wed, 01 May 2024 00:00:00 GMT"
                assert head.headers["Content-Length"] == str(len(full.data))
                assert gzip.decompress(fetch(part, Accept_Encoding="gzip").data) == full.data
                same = fetch(part, If_None_Match=full.headers["ETag"])
                assert (same.status, same.headers["Content-Type"]) == (304, None)
                assert fetch(f"{mount}/sitemap.nope.xml").status == 404
            for own in ("about", "sitemap", "sitemap.html"):
                assert fetch(f"{origin}/{own}").data.decode() == own

    def test_in_an_app_that_is_below_a_prefix_itself(self, folder, source, command):
        # waitress expects the prefix in the request, and uvicorn expects a proxy to strip it.
        option, asked = ("--url-prefix", "/app") if command is WAITRESS else ("--root-path", "")
        write_files(folder, {"site_app.py": source})
        with server(folder, command[0], option, "/app", *command[1:]) as origin:
            assert locs(f"{origin}{asked}/sitemap.xml") == [f"{origin}/app/sitemap.shop.xml"]
            assert locs(f"{origin}{asked}/maps/sitemap.shop.xml") == [f"{origin}/app/p/1"]


def test_fastapi_answers_its_own_routes_during_a_build(folder):
    write_files(folder, {"site_app.py": FASTAPI})
    with ThreadPoolExecutor(64) as pool, server(folder, *UVICORN) as origin:
        fetch(f"{origin}/build/hold")
        waiting = [pool.submit(fetch, f"{origin}/sitemap.xml") for _ in range(64)]
        fetch(f"{origin}/build/await")
        assert fetch(f"{origin}/about").data == b"about"
        assert not any(future.done() for future in waiting)
        fetch(f"{origin}/build/free")
        assert {future.result().status for future in waiting} == {200}


def test_an_apps_routes_are_loaded_once_and_the_sitemaps_are_not_among_them(tmp_path):
    factory = """
        from flask import Flask
        from sitemapng.web import Sitemaps

        made = []

        def create():
            made.append(app := Flask(__name__))
            app.add_url_rule("/made", "made", lambda: str(len(made)))
            app.register_blueprint(Sitemaps().flask_blueprint())
            return app

        app = create()
    """
    config = """
        cache_max_age = 0
        providers.app = {type = "routes", app = "site_app:create", include = "*"}
    """
    write_files(tmp_path, {"site_app.py": factory, "sitemapng.toml": config})
    with server(tmp_path, *WAITRESS) as origin:
        for _ in range(3):
            assert locs(f"{origin}/sitemap.pages.xml") == [f"{origin}/made"]
        # Once for the server, and once for the provider.
        assert fetch(f"{origin}/made").data == b"2"


def test_a_provider_does_not_see_the_request_that_caused_the_build(folder):
    shop = "from flask import has_request_context as seen\nurls = lambda: [f'/{seen()}']"
    write_files(folder, {"site_app.py": FLASK, "shop.py": shop})
    with server(folder, *WAITRESS) as origin:
        assert locs(f"{origin}/sitemap.shop.xml") == [f"{origin}/False"]


def test_the_manuals_flask_provider_can_call_url_for(tmp_path):
    provider = (ROOT / "docs/serve.md").read_text().split('title="pages.py"')[1].split("```")[0]
    files = {
        "sitemapng.toml": CONFIG.replace("shop:urls", "pages:urls"),
        "pages.py": provider,
        "shop.py": FLASK + '    app.add_url_rule("/prices", "pricing", lambda: "")',
        "site_app.py": "from shop import app",
    }
    with server(write_files(tmp_path, files), *WAITRESS) as origin:
        assert locs(f"{origin}/sitemap.shop.xml") == [f"{origin}/prices"]
    sitemapng("dump", "out", "--base-url", origin, cwd=tmp_path)
    assert urls(tmp_path / "out/sitemap.xml") == [f"{origin}/prices"]


@pytest.mark.parametrize("compressed", ["false", "true"])
def test_a_real_client_reads_the_urls_that_dump_writes(tmp_path, compressed, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    config = f"""
        gzip = {compressed}
        exclude = "drafts/"
        sections.blog = "blog/"
        providers.pages = {{type = "list", path = "pages.csv"}}
        providers.shop = {{type = "list", path = "shop.csv", section = "shop"}}
    """
    pages = "url,robots\n/,\n/blog/café,\n/find?a=1&b=2,\n/drafts/x,\n/p/1000,noindex\n"
    shop = "id,url\n" + "".join(f"{id},/p/{id}\n" for id in range(100, 100_001, 100))
    write_files(tmp_path, {"sitemapng.toml": config, "pages.csv": pages, "shop.csv": shop})
    with server(tmp_path, *SERVE) as origin:
        tree = sitemap_tree_for_homepage(f"{origin}/")
        read = sorted(page.url for page in tree.all_pages())
    sitemapng("dump", "out", "--base-url", origin, cwd=tmp_path)
    assert read == urls(tmp_path / "out" / "sitemap.xml")
    assert len(read) == 1_002


@pytest.mark.parametrize("trusted", [False, True])
def test_forwarded_headers_count_only_from_a_trusted_proxy(folder, trusted):
    headers = {"X_Forwarded_Proto": "https", "X_Forwarded_Host": "example.org"}
    with server(folder, *SERVE, *["--trusted-proxy", "127.0.0.1"] * trusted) as origin:
        public = "https://example.org" if trusted else origin
        assert locs(f"{origin}/sitemap.shop.xml", **headers) == [f"{public}/p/1"]


def test_a_busy_port_is_one_line(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        (line,) = sitemapng("serve", "--port", port, cwd=folder, expect=1).log.splitlines()
    assert f"port {port}" in line
    assert "--port" in line


def test_without_the_extra_help_works_and_serve_names_it(folder):
    hidden = "import sys; sys.modules.update(werkzeug=None, waitress=None); "
    command = ("python", "-c", hidden + "from sitemapng.cli import main; main()", "serve")
    assert "--port" in run(*command, "--help", cwd=folder).stdout
    (line,) = run(*command, cwd=folder, expect=1).log.splitlines()
    assert 'pip install ".[web]"' in line
