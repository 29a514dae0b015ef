import sys
from itertools import count
from textwrap import dedent

import pytest

from sitemapng import SitemapError
from support import BASE, alternates, dump, sitemapng, urls, write_files

MARKER = "from sitemapng import sitemap\n"
FLASK = "from flask import *\nfrom flask.views import MethodView\napp = Flask(__name__)\n"
_modules = (f"routed_app_{number}" for number in count())


@pytest.fixture
def listed(tmp_path, monkeypatch):
    """Dump the routes of a module's source. Return their paths, and the warnings."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*sources, name="app", **options):
        module = next(_modules)
        write_files(tmp_path, {f"{module}.py": MARKER + "".join(map(dedent, sources))})
        provider = {"type": "routes", "app": f"{module}:{name}"} | options
        warnings = dump(tmp_path, providers={"app": provider})
        return paths(tmp_path), warnings

    return run


def paths(folder):
    return {url.removeprefix(BASE[:-1]) for url in urls(folder / "out/sitemap.xml")}


def test_flask(tmp_path, listed):
    source = """
        @app.get("/")
        @sitemap(priority=0.9, changefreq="daily")
        def home(): ...

        @sitemap
        @app.get("/über uns")
        def about(): ...

        @app.get("/news/", defaults={"page": 1})
        @app.get("/news/<int:page>")
        @sitemap
        def news(page): ...

        @app.get("/admin")
        def admin(): ...

        @sitemap
        class Public(MethodView):
            def get(self): ...

        class Private(Public): ...

        class ByMethod(MethodView):
            @sitemap
            def get(self): ...

        shop, inner = Blueprint("shop", __name__), Blueprint("inner", __name__)
        for view in (Public, Private, ByMethod):
            inner.add_url_rule(f"/{view.__name__}", view_func=view.as_view(view.__name__))
        shop.register_blueprint(inner, url_prefix="/in")
        app.register_blueprint(shop, url_prefix="/shop")

        from werkzeug.middleware.dispatcher import DispatcherMiddleware
        from werkzeug.middleware.proxy_fix import ProxyFix

        other = Flask("other")
        other.add_url_rule("/page", "page", sitemap(lambda: ""))
        app.wsgi_app = ProxyFix(DispatcherMiddleware(app.wsgi_app, {"/other": other}))
    """
    expected = {"/", "/%C3%BCber%20uns", "/news/", "/shop/in/Public", "/shop/in/ByMethod"}
    assert listed(FLASK, source) == (expected | {"/other/page"}, [])
    sitemap = (tmp_path / "out/sitemap.xml").read_text()
    assert sitemap.count("<changefreq>daily</changefreq><priority>0.9</priority>") == 1


def test_starlette(listed):
    source = """
        from starlette.applications import Starlette
        from starlette.endpoints import HTTPEndpoint
        from starlette.middleware.gzip import GZipMiddleware
        from starlette.routing import Host, Mount, Route, Router, WebSocketRoute
        from starlette.staticfiles import StaticFiles

        @sitemap
        async def page(request): ...

        async def admin(request): ...

        @sitemap
        class Reads(HTTPEndpoint):
            async def get(self, request): ...

        class Writes(HTTPEndpoint):
            async def post(self, request): ...

        app = GZipMiddleware(Starlette(routes=[
            Route("/", page),
            Route("/admin", admin),
            Route("/posted", page, methods=["POST"]),
            Route("/item/{id}", page),
            WebSocketRoute("/socket", page),
            Mount("/a", routes=[Mount("/b", routes=[Route("/reads", Reads)])]),
            Mount("/{user}", routes=[Route("/home", page)]),
            Mount("/static", StaticFiles(check_dir=False)),
            Route("/writes", Writes),
            Host("example.org", Router([Route("/here", page)])),
            Host("api.example.org", Router([Route("/elsewhere", page)])),
        ]))
    """
    assert listed(source, include=["writes"]) == ({"/", "/a/b/reads", "/here"}, [])


def test_fastapi(listed):
    source = """
        from a2wsgi import WSGIMiddleware
        from fastapi import APIRouter, Depends, FastAPI
        from flask import Flask

        app, mounted, outer, inner = FastAPI(), FastAPI(), APIRouter(), APIRouter(prefix="/in")

        def needs_token(token: str): ...

        @inner.get("/page")
        @mounted.get("/")
        @app.get("/guarded", dependencies=[Depends(needs_token)])
        @sitemap
        async def page(sort: str = "name"): ...

        @app.get("/search")
        async def search(q: str): ...

        outer.include_router(inner)
        app.include_router(outer, prefix="/out")
        app.mount("/sub", mounted)
        legacy = Flask("legacy")
        legacy.add_url_rule("/old", "old", sitemap(lambda: ""))
        app.mount("/legacy", WSGIMiddleware(legacy))
    """
    assert listed(source, include="search") == ({"/out/in/page", "/sub/", "/legacy/old"}, [])


def test_django(tmp_path):
    files = {
        "sitemapng.toml": f"""
            base_url = "{BASE}"
            output = "out"
            [providers.app]
            type = "routes"
            app = "mysite.wsgi:application"
            include = ["open/", "admin/"]
        """,
        "mysite/__init__.py": "",
        "mysite/wsgi.py": """
            import os
            from django.core.wsgi import get_wsgi_application

            os.environ["DJANGO_SETTINGS_MODULE"] = "mysite.settings"
            application = get_wsgi_application()
        """,
        "mysite/settings.py": """
            ROOT_URLCONF = "mysite.urls"
            INSTALLED_APPS = [f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes")]
            LANGUAGE_CODE = "en"
            LANGUAGES = [("en", "English"), ("de", "German")]
        """,
        "mysite/urls.py": MARKER
        + dedent(r"""
            from django.conf.urls.i18n import i18n_patterns
            from django.contrib import admin
            from django.urls import include, path, re_path
            from django.views.decorators.http import require_GET, require_POST
            from django.views.generic import RedirectView, TemplateView, View

            def view(request): ...

            @sitemap
            class Page(TemplateView): ...

            class Secret(Page): ...

            class Form(View):
                def post(self, request): ...

            urlpatterns = [
                path("", sitemap(TemplateView.as_view(), priority=1)),
                path("admin/", admin.site.urls),
                path("a/", include([path("page/", Page.as_view()), path("x/", Secret.as_view())])),
                path("<slug:user>/", include([path("home/", Page.as_view())])),
                path("open/", include([
                    re_path(r"^feed\.html$", view),
                    re_path(r"^(?P<year>\d+)/$", view),
                    re_path(r"^(?:this|that)/$", view),
                    path("get/", require_GET(view)),
                    path("post/", require_POST(view)),
                    path("form/", Form.as_view()),
                    path("moved/", RedirectView.as_view(url="/")),
                ])),
                *i18n_patterns(path("help/", Page.as_view()), prefix_default_language=False),
            ]
        """),
    }
    result = sitemapng("dump", cwd=write_files(tmp_path, files))
    assert paths(tmp_path) == {
        "/", "/a/page/", "/open/feed.html", "/open/get/", "/help/", "/de/help/",
    }  # fmt: skip
    assert alternates(tmp_path / "out/sitemap.xml")[f"{BASE}help/"]["de"] == f"{BASE}de/help/"
    assert "/<user>/home/ (Page): it is marked with @sitemap but cannot be listed" in result.stderr


def test_include_passes_over_django_views_that_need_a_login(tmp_path):
    source = """
        import os
        from django.conf import settings
        from django.core.wsgi import get_wsgi_application

        settings.configure(
            ROOT_URLCONF=__name__,
            INSTALLED_APPS=[f"django.contrib.{app}" for app in ("admin", "auth", "contenttypes")],
            MIDDLEWARE=os.environ["MIDDLEWARE"].split(),
        )
        app = get_wsgi_application()

        from django.contrib import admin
        from django.contrib.admin.views.decorators import staff_member_required
        from django.contrib.auth.decorators import *
        from django.contrib.auth.mixins import LoginRequiredMixin
        from django.urls import path
        from django.utils.decorators import method_decorator
        from django.views.decorators.cache import never_cache
        from django.views.generic import TemplateView
        from sitemapng import sitemap

        def view(request): ...

        class Mixed(LoginRequiredMixin, TemplateView): ...

        @method_decorator(login_required, name="dispatch")
        class Dispatched(TemplateView): ...

        class Heir(Dispatched):
            def dispatch(self, request):
                return super().dispatch(request)

        @method_decorator(login_required, name="get")
        class Reads(TemplateView): ...

        @method_decorator(login_required, name="post")
        class Writes(TemplateView):
            def post(self, request): ...

        views = {
            "plain": never_cache(view),
            "exempt": login_not_required(TemplateView.as_view()),
            "marked": sitemap(user_passes_test(lambda user: user.is_anonymous)(view)),
            "login": never_cache(login_required(view)),
            "permission": permission_required("a.b")(view),
            "staff": staff_member_required(view),
            "report": admin.site.admin_view(view),
        } | {each.__name__: each.as_view() for each in (Mixed, Dispatched, Heir, Reads, Writes)}
        urlpatterns = [path(name, each) for name, each in views.items()]
    """
    config = f'base_url = "{BASE}"\nproviders.a = {{type = "routes", app = "a:app", include = "*"}}'
    write_files(tmp_path, {"a.py": source, "sitemapng.toml": config})
    sitemapng("dump", "out", cwd=tmp_path, env={"MIDDLEWARE": ""})
    assert paths(tmp_path) == {"/plain", "/exempt", "/marked", "/Writes"}
    middleware = "django.contrib.auth.middleware.LoginRequiredMiddleware"
    sitemapng("dump", "out", cwd=tmp_path, env={"MIDDLEWARE": middleware})
    assert paths(tmp_path) == {"/exempt", "/marked"}


def test_include_passes_over_flask_views_that_need_a_login(listed):
    source = """
        from functools import wraps

        def login_required(view, optional=False):
            return wraps(view)(lambda: view() if optional else abort(401))

        class Account(MethodView):
            decorators = [login_required]
            def get(self): ...

        app.add_url_rule("/account", view_func=Account.as_view("account"))
        app.add_url_rule("/mine", "mine", login_required(lambda: ""))
        app.add_url_rule("/either", "either", login_required(lambda: "", optional=True))
    """
    assert listed(FLASK, source, include="*") == ({"/either"}, [])


def test_include_passes_over_starlette_and_fastapi_views_that_need_a_login(listed):
    source = """
        from fastapi import APIRouter, Depends, FastAPI
        from fastapi.security import HTTPBasic, OAuth2PasswordBearer
        from starlette.authentication import requires

        app, router = FastAPI(openapi_url=None), APIRouter()

        def user(token=Depends(OAuth2PasswordBearer("token"))): ...

        @app.get("/mine", dependencies=[Depends(user)])
        @app.get("/either", dependencies=[Depends(HTTPBasic(auto_error=False))])
        @router.get("/staff")
        def page(): ...

        @requires("authenticated")
        async def scoped(request): ...

        app.add_route("/scoped", scoped)
        app.include_router(router, dependencies=[Depends(HTTPBasic())])
    """
    assert listed(source, include="*") == ({"/either"}, [])


def test_a_pattern_starts_at_the_root_of_the_app(listed):
    source = """
        for path in ("/", "/blog/", "/blog/new", "/blog/old", "/blog/off", "/admin/blog/"):
            app.add_url_rule(path, path, lambda: "")
        sitemap(app.view_functions["/blog/off"], enabled=False)
    """
    found, _ = listed(FLASK, source, include=["/", "blog", "!blog/new"], mount="/app/")
    assert found == {"/app/", "/app/blog/", "/app/blog/old"}


def test_a_route_that_stays_out_does_not_overrule_another_provider(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    module = next(_modules)
    write_files(tmp_path, {f"{module}.py": FLASK + 'app.add_url_rule("/a", "a", lambda: "")'})
    provider = {"type": "routes", "app": f"{module}:app"}
    (warning,) = dump(tmp_path, ["/a"], providers={"app": provider})
    assert "no route is listed" in warning
    assert paths(tmp_path) == {"/a"}


def test_a_factory_is_called_once(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    module = next(_modules)
    source = """
        from flask import Flask
        made = []

        def create_app(settings=None):
            made.append(Flask(__name__))
            made[-1].add_url_rule("/", "home", lambda: "")
            return made[-1]
    """
    write_files(tmp_path, {f"{module}.py": source})
    provider = {"type": "routes", "app": f"{module}:create_app", "include": "/"}
    for _ in range(2):
        dump(tmp_path, providers={"app": provider})
    assert len(sys.modules[module].made) == 1
    assert paths(tmp_path) == {"/"}


@pytest.mark.parametrize(
    ("marker", "words"),
    [
        ("prioity=1", "Did you mean 'priority'"),
        ("0.8", "takes only keyword arguments"),
        ("url='/b'", "no argument 'url'"),
    ],
)
def test_a_bad_marker_names_its_route(listed, marker, words):
    with pytest.raises(SitemapError, match=rf"route /a \(page\): .*{words}"):
        listed(FLASK, f"@app.get('/a')\n@sitemap({marker})\ndef page(): ...")


def test_a_bad_value_and_a_marker_without_effect_are_warnings(listed):
    source = """
        @app.get("/a")
        @sitemap(priority=7)
        def page(): ...

        @app.post("/send")
        @sitemap
        def send(): ...
    """
    found, warnings = listed(FLASK, source)
    assert found == {"/a"}
    assert sorted(warnings) == [
        "route /a (page): priority must be between 0 and 1, not '7'; it is ignored",
        "route /send (send): it is marked with @sitemap but cannot be listed: it does not answer "
        "GET",
    ]


@pytest.mark.parametrize(
    ("source", "words"),
    [("app = 3", "of type int, not a Flask"), ("def app(environ, start): ...", "a factory")],
)
def test_something_that_is_no_app_is_refused(listed, source, words):
    with pytest.raises(SitemapError, match=words):
        listed(source)
