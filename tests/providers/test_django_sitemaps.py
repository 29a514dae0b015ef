"""A Django project with a database, moved over as the manual says."""

import sys

import pytest

from support import BASE, ROOT, alternates, dates, parts, run, sitemapng, urls, write_files

SETTINGS = """
    SECRET_KEY = "test"
    ALLOWED_HOSTS = ["*"]
    INSTALLED_APPS = ["mysite"]
    ROOT_URLCONF = "mysite.urls"
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
    DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
    LANGUAGES = [("en", "English"), ("de", "German")]
    TIME_ZONE, USE_TZ = "Europe/Berlin", False
"""
MODELS = """
    from django.db import models
    from django.urls import reverse

    class Post(models.Model):
        edited = models.DateTimeField()

        def get_absolute_url(self):
            return reverse("post", args=[self.id])
"""
ROUTES = """
from django.conf.urls.i18n import i18n_patterns

urlpatterns += [path("p/<int:id>/", print, name="post")]
urlpatterns += i18n_patterns(path("about/", print, name="about"), path("faq/", print, name="faq"))
"""
SITEMAPS = """
    from datetime import date
    from django.contrib.sitemaps import GenericSitemap, Sitemap
    from django.urls import reverse
    from mysite.models import Post

    class Faq(Sitemap):
        protocol, priority, lastmod = "http", 0.8, date(2023, 5, 6)

        def items(self):
            return ["faq"]

        def location(self, item):
            return reverse(item)

    class About(Faq):
        i18n = alternates = x_default = True

        def items(self):
            return ["about"]

    posts = GenericSitemap({"queryset": Post.objects.order_by("id"), "date_field": "edited"})
    posts.limit = 2
    sitemaps = {"faq": Faq, "about": About, "blog": posts}

    def function():
        return [post.get_absolute_url() for post in Post.objects.all()]
"""
FILL = """
from mysite.models import Post
Post.objects.bulk_create(Post(edited=f"2024-01-0{day} 12:00") for day in (1, 2, 3))
"""
POSTS = {f"p/{day}/": f"2024-01-0{day}T11:00:00Z" for day in (1, 2, 3)}
PAGES = dict.fromkeys(["en/faq/", "en/about/", "de/about/"], "2023-05-06")
ENV = {"DJANGO_SETTINGS_MODULE": "mysite.settings"}


def from_manual(title):
    text = (ROOT / "docs/providers/index.md").read_text()
    return text.split(f'title="{title}"')[-1].split("```")[0]


def django(folder, *command):
    return run(sys.executable, "-m", "django", *command, cwd=folder, env=ENV).stdout


@pytest.fixture
def project(tmp_path):
    files = {
        "sitemapng.toml": from_manual("sitemapng.toml"),
        "mysite/__init__.py": "",
        "mysite/settings.py": SETTINGS,
        "mysite/models.py": MODELS,
        "mysite/sitemaps.py": SITEMAPS,
        "mysite/urls.py": from_manual("mysite/urls.py") + ROUTES,
    }
    django(write_files(tmp_path, files), "migrate", "--run-syncdb")
    django(tmp_path, "shell", "-c", FILL)
    return tmp_path


@pytest.mark.parametrize("base", [BASE, f"{BASE}app/"])
def test_the_dict_keeps_its_sections_dates_and_alternates(project, base):
    assert "arning" not in sitemapng("dump", "out", "--base-url", base, cwd=project).log
    sitemap = project / "out/sitemap.xml"
    assert dates(sitemap) == {base + path: date for path, date in (POSTS | PAGES).items()}
    assert parts(sitemap) == ["sitemap.about.xml", "sitemap.blog.xml", "sitemap.faq.xml"]
    en, de = f"{base}en/about/", f"{base}de/about/"
    versions = {"en": en, "de": de, "x-default": en}
    assert alternates(sitemap) == {en: versions, de: versions}
    assert "<priority>0.8</priority>" in (project / "out/sitemap.faq.xml").read_text()


def test_the_default_is_djangos_own_and_passes_the_check(project):
    # Django gives none unless LANGUAGES has exactly this code.
    write_files(project, {"mysite/settings.py": SETTINGS + '    LANGUAGE_CODE = "en"'})
    code = """
from types import SimpleNamespace
from mysite.sitemaps import About
print(About().get_urls(site=SimpleNamespace(domain="example.org"))[0]["alternates"][-1]["location"])
"""
    expected = django(project, "shell", "-c", code).split()[-1].replace("http:", "https:")
    sitemapng("dump", "out", cwd=project)
    found = [links["x-default"] for links in alternates(project / "out/sitemap.xml").values()]
    assert found == [expected] * 2 == [f"{BASE}about/"] * 2
    assert "hreflang" not in sitemapng("check", "out", "--strict", cwd=project).stdout


def test_a_class_an_instance_and_a_function_need_only_the_variable(project):
    for name, paths in (("Faq", ["en/faq/"]), ("posts", POSTS), ("function", POSTS)):
        config = f'providers.a = {{type = "python", callable = "mysite.sitemaps:{name}"}}'
        write_files(project, {"sitemapng.toml": config})
        sitemapng("dump", name, "--base-url", BASE, cwd=project, env=ENV)
        assert urls(project / name / "sitemap.xml") == [BASE + path for path in paths]


def test_the_app_serves_them_without_losing_its_transaction(project):
    request = """
from django.db import transaction
from django.test import Client
from mysite.models import Post

with transaction.atomic():
    Post.objects.create(edited="2024-01-04 12:00")
    print(Client().get("/sitemap.blog.xml").content.count(b"<loc>"), Post.objects.count())
"""
    assert django(project, "shell", "-c", request).split()[-2:] == ["4", "4"]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("mysite.settings", "mysite.setings", "No module named 'mysite.setings'"),
        ("django_settings", "# django_settings", "DJANGO_SETTINGS_MODULE"),
        ("sitemaps:sitemaps", "settings:DATABASES", "not a function, a Django sitemap"),
    ],
)
def test_a_mistake_is_explained(project, right, wrong, words):
    write_files(project, {"sitemapng.toml": from_manual("sitemapng.toml").replace(right, wrong)})
    assert words in sitemapng("dump", "out", cwd=project, expect=1).stderr
