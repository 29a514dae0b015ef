"""The served sitemaps as a WSGI app: files, headers, caching and hosts."""

import gzip
import logging
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from lxml import etree
from werkzeug.http import http_date
from werkzeug.test import Client, create_environ, run_wsgi_app

from sitemapng import Entry, Pipeline, SitemapError, parse_config
from sitemapng.web import Sitemaps
from sitemapng.web.served import cache
from support import BASE, NS, snapshot

HOUR = 3600
START = datetime(2025, 6, 1, 12, tzinfo=UTC).timestamp()
INDEX, PAGES, SHOP = "/sitemap.xml", "/sitemap.pages.xml", "/sitemap.shop.xml"


class Site:
    """Three providers whose rows a test changes, and a clock that it moves."""

    def __init__(self, folder, module):
        self.folder = folder
        self.now = START
        self.calls = []
        self.isolated = ()
        self.rows = {
            "pages": [dated("/", "2025-05-01"), dated("/about", "2025-04-01")],
            "shop": [dated("/p/1", "2025-03-01T08:00:00Z")],
            "news": ["/n/1"],
        }
        for name in self.rows:
            setattr(module, name, lambda name=name: self._provide(name))

    def _provide(self, name):
        self.calls.append(name)
        rows = self.rows[name]
        return rows() if callable(rows) else rows

    def config(self, **options):
        providers = {
            name: {"type": "python", "callable": f"served_rows:{name}", "section": section}
            | {"isolated": name in self.isolated}
            for name, section in (("pages", None), ("news", "news"), ("shop", "shop"))
        }
        defaults = {"base_url": BASE, "output": "out", "providers": providers}
        return parse_config(defaults | options, self.folder)

    def start(self, **options):
        return Client(Sitemaps(self.config(**options), clock=lambda: self.now))

    def dump(self, **options):
        options.setdefault("writers", {"xml": {"type": "xml", "index": True}})
        Pipeline(self.config(**options), now=datetime.fromtimestamp(self.now, UTC)).dump()
        return snapshot(self.folder / "out")

    def wait(self, seconds=HOUR):
        self.now += seconds
        self.calls.clear()


@pytest.fixture
def site(tmp_path, monkeypatch):
    module = types.ModuleType("served_rows")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return Site(tmp_path, module)


def dated(url, lastmod):
    return {"url": url, "lastmod": lastmod}


def broken():
    raise RuntimeError("the password is hunter2")


def locs(response):
    assert response.status_code == 200
    return etree.fromstring(response.data).xpath("*/s:loc/text()", namespaces=NS)


def paths(response):
    return [url.removeprefix(BASE[:-1]) for url in locs(response)]


def since(response):
    return {"If-Modified-Since": response.headers["Last-Modified"]}


class TestFiles:
    @pytest.mark.parametrize("compressed", [False, True])
    def test_every_file_has_the_bytes_that_dump_writes(self, site, compressed):
        story = {"publication": "Daily", "language": "en", "date": "2025-06-01", "title": "<&>"}
        site.rows["news"] = [{"url": "/n/1", "news": story}]
        site.rows["shop"] = [{"url": f"/p/{id}", "id": id} for id in (1, 2, 19)]
        site.rows["pages"] = [f"/{number}?a&b" for number in range(30)]
        writers = {"xml": {"type": "xml", "stylesheet": True}}
        client = site.start(gzip=compressed, writers=writers, max_urls=20)
        dumped = site.dump(gzip=compressed, writers=writers, max_urls=20)
        suffix = ".xml.gz" if compressed else ".xml"
        expected = {"sitemap-news.xml", "sitemap-style.css", f"sitemap.shop-1{suffix}"}
        assert expected | {f"sitemap.pages.0{suffix}"} < dumped.keys()
        assert {name: client.get(f"/{name}").data for name in dumped} == dumped

    @pytest.mark.parametrize("base_url", [BASE, None])
    def test_the_index_names_included_sitemaps_which_are_not_served(self, site, base_url):
        options = {"include_sitemaps": "/sitemap.forum.xml", "allowed_hosts": ["example.org"]}
        client = site.start(base_url=base_url, max_urls=1, **options)
        *own, other = paths(client.get(INDEX, base_url=BASE))
        assert other == "/sitemap.forum.xml"
        assert client.get(other, base_url=BASE).status_code == 404
        listed = sorted(paths(client.get(path, base_url=BASE)) for path in own)
        assert listed == [["/"], ["/about"], ["/n/1"], ["/p/1"]]

    def test_one_themed_section_still_gets_an_index(self, site):
        site.rows = {"pages": [Entry("/", "2025-05-01", themed=True)], "shop": [], "news": []}
        index = site.start().get(INDEX)
        assert paths(index) == [PAGES]
        assert b"<lastmod>2025-05-01</lastmod>" in index.data
        assert index.content_type == "application/xml"

    @pytest.mark.parametrize(
        "path", ["/", "/sitemap.nope.xml", "/sitemap.shop-0.xml", f"{SHOP}.gz", f"/a{INDEX}"]
    )
    def test_a_file_that_the_sitemap_lacks_is_a_404(self, site, path):
        response = site.start().get(path)
        assert (response.status_code, response.headers["Cache-Control"]) == (404, "no-store")

    def test_when_no_page_is_left_the_old_files_go(self, site, caplog):
        client = site.start()
        client.get(INDEX)
        site.rows = {"pages": [{"url": "/", "robots": "noindex"}], "shop": [], "news": []}
        site.wait()
        assert [client.get(path).status_code for path in (PAGES, INDEX)] == [404, 404]
        assert "no URL to list" in caplog.text

    def test_sections_that_the_writer_leaves_out_are_not_served(self, site, caplog):
        client = site.start(writers={"xml": {"type": "xml", "sections": ["shop"]}})
        assert paths(client.get(INDEX)) == [SHOP]
        assert "no writer takes" in caplog.text
        assert client.get(PAGES).status_code == 404

    def test_the_host_picks_among_writers_with_their_own_site(self, site):
        shop = {"type": "xml", "base_url": "https://shop.example/", "sections": ["shop"]}
        client = site.start(writers={"shop": shop, "main": {"type": "xml"}})
        assert locs(client.get(SHOP, "http://shop.example")) == ["https://shop.example/p/1"]
        assert paths(client.get(INDEX)) == ["/sitemap.news.xml", PAGES]

    def test_the_ledger_is_read_and_not_saved(self, site):
        def lastmod():
            return etree.fromstring(client.get(PAGES).data).findtext("*/s:lastmod", namespaces=NS)

        site.rows["pages"] = [{"url": "/", "content_hash": "one"}]
        site.dump(ledger="ledger.jsonl")
        ledger = (site.folder / "ledger.jsonl").read_bytes()
        site.rows["pages"] = [{"url": "/", "content_hash": "two"}]
        client = site.start(ledger="ledger.jsonl", report="report.html")
        for _ in range(3):
            site.wait()
            assert lastmod() == "2025-06-01T13:00:00Z"
        assert (site.folder / "ledger.jsonl").read_bytes() == ledger
        assert not (site.folder / "report.html").exists()

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"providers": {}}, "add a provider"),
            ({"providers": {"a": {"type": "list"}}}, "providers.a.path"),
            ({"allowed_hosts": ["https://example.org"]}, "allowed_hosts"),
            ({"writers": {"a": {"type": "text"}}}, "add a writer of type 'xml'"),
            ({"base_url": None, "publish_ledger": True}, "needs 'base_url'"),
        ],
    )
    def test_a_bad_option_fails_at_the_start(self, site, options, message):
        with pytest.raises(SitemapError, match=message):
            site.start(**options)


class TestHeaders:
    def test_head_has_the_headers_of_get(self, site):
        client = site.start()
        full, head = client.get(PAGES), client.head(PAGES)
        assert (list(head.headers), head.data) == (list(full.headers), b"")
        assert full.content_length == len(full.data)
        assert full.headers["Cache-Control"] == "public, max-age=3600"

    def test_other_methods_are_refused(self, site):
        response = site.start().post(INDEX)
        assert (response.status_code, response.headers["Allow"]) == (405, "GET, HEAD")
        assert site.calls == []

    def test_gzip_has_its_own_etag(self, site):
        client = site.start()
        plain = client.get(PAGES, headers={"Accept-Encoding": "gzip;q=0, br"})
        packed = client.get(PAGES, headers={"Accept-Encoding": "br, gzip"})
        assert gzip.decompress(packed.data) == plain.data
        assert (plain.content_encoding, packed.content_encoding) == (None, "gzip")
        assert packed.headers["ETag"] != plain.headers["ETag"]
        assert plain.headers["Vary"] == "Accept-Encoding"

    def test_a_gz_file_is_not_packed_twice(self, site):
        response = site.start(gzip=True).get(f"{SHOP}.gz", headers={"Accept-Encoding": "gzip"})
        assert (response.content_type, response.content_encoding) == ("application/gzip", None)
        assert gzip.decompress(response.data).startswith(b"<?xml")

    @pytest.mark.parametrize("form", ["{}", "W/{}", '"other", {}', "*"])
    def test_a_matching_etag_gives_a_304(self, site, form):
        client = site.start()
        full = client.get(PAGES)
        response = client.get(PAGES, headers={"If-None-Match": form.format(full.headers["ETag"])})
        assert (response.status_code, response.data) == (304, b"")
        for name in ("ETag", "Cache-Control", "Vary"):
            assert response.headers[name] == full.headers[name]

    @pytest.mark.parametrize(
        ("headers", "status"),
        [
            ({"If-Modified-Since": "Thu, 01 May 2025 00:00:00 GMT"}, 304),
            ({"If-Modified-Since": "Fri, 02 May 2025 00:00:00 GMT"}, 304),
            ({"If-Modified-Since": "Wed, 30 Apr 2025 23:59:59 GMT"}, 200),
            ({"If-Modified-Since": "yesterday"}, 200),
            ({"If-Modified-Since": "Thu, 01 May 2025 00:00:00 GMT", "If-None-Match": '"x"'}, 200),
        ],
    )
    def test_if_modified_since(self, site, headers, status):
        assert site.start().get(PAGES, headers=headers).status_code == status

    def test_without_dates_there_is_no_last_modified(self, site):
        headers = {"If-Modified-Since": http_date(START)}
        response = site.start().get("/sitemap.news.xml", headers=headers)
        assert (response.status_code, response.last_modified) == (200, None)


class TestLastModified:
    def test_it_follows_the_newest_date(self, site):
        client = site.start()
        assert client.get(SHOP).headers["Last-Modified"] == "Sat, 01 Mar 2025 08:00:00 GMT"
        site.rows["shop"].append(dated("/p/2", "2025-03-05"))
        site.wait()
        assert client.get(SHOP).headers["Last-Modified"] == "Wed, 05 Mar 2025 00:00:00 GMT"

    def test_it_is_never_in_the_future(self, site):
        site.rows["shop"] = [dated("/p/1", "2025-06-02")]
        assert site.start().get(SHOP).headers["Last-Modified"] == http_date(START)

    @pytest.mark.parametrize("removed", [0, 1])
    def test_a_removal_moves_it_and_a_restart_remembers(self, site, removed):
        before = site.start().get(PAGES)
        del site.rows["pages"][removed]
        site.wait()
        after = site.start().get(PAGES, headers=since(before))
        assert (after.status_code, after.headers["Last-Modified"]) == (200, http_date(site.now))
        site.wait()
        restarted = site.start()
        assert restarted.get(PAGES, headers=since(before)).headers == after.headers
        assert restarted.get(PAGES, headers=since(after)).status_code == 304

    def test_changes_within_one_second_give_no_false_304(self, site):
        client = site.start(cache_max_age=0)
        response = client.get(PAGES)
        for number in range(3):
            site.rows["pages"].append(f"/{number}")
            response = client.get(PAGES, headers=since(response))
            assert (response.status_code, response.last_modified.timestamp()) == (200, START)

    def test_a_page_listed_after_its_date_is_news_to_the_last_visitor(self, site):
        client = site.start()
        client.get(PAGES)
        site.rows["pages"].append(dated("/late", "2025-05-20"))
        site.wait()
        assert "/late" in paths(client.get(PAGES, headers={"If-Modified-Since": http_date(START)}))

    def test_workers_agree(self, site):
        site.start().get(PAGES)
        site.rows["pages"].pop()
        site.wait()
        workers = [site.start() for _ in range(8)]
        first = workers.pop().get(PAGES).headers["Last-Modified"]
        site.wait(5)
        with ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda worker: worker.get(PAGES), workers)
        assert {answer.headers["Last-Modified"] for answer in answers} == {first}

    @pytest.mark.parametrize("obstacle", ["state", "state/served.sqlite"])
    def test_unusable_state_gives_no_false_304(self, site, obstacle, caplog):
        (site.folder / obstacle).parent.mkdir(exist_ok=True)
        (site.folder / obstacle).write_text("neither a folder nor a database")
        client = site.start(state_dir="state")
        client.get(PAGES)
        site.wait()
        before = client.get(PAGES)
        site.wait()
        assert client.get(PAGES, headers=since(before)).status_code == 304
        assert caplog.text.count("Set 'state_dir'") == 1
        site.rows["pages"].pop()
        assert paths(site.start(state_dir="state").get(PAGES, headers=since(before))) == ["/"]


class TestCaching:
    def test_many_requests_share_one_build(self, site):
        client, arrived = site.start(), threading.Barrier(16)

        def ask(path):
            arrived.wait()
            return client.get(path).status_code

        with ThreadPoolExecutor(16) as pool:
            assert set(pool.map(ask, [INDEX, SHOP] * 8)) == {200}
        assert site.calls == ["pages", "news", "shop"]

    def test_each_provider_runs_once_in_a_period(self, site):
        client = site.start()
        for _ in range(2):
            for path in (SHOP, PAGES, "/sitemap.news.xml", INDEX) * 2:
                client.get(path)
                site.now += 1
            assert sorted(site.calls) == ["news", "pages", "shop"]
            site.wait()

    def test_made_up_names_cause_no_builds(self, site):
        client = site.start()
        assert (client.get("/wp-login.php").status_code, site.calls) == (404, [])
        client.get(INDEX)
        site.wait(HOUR - 1)
        assert {client.get(f"/sitemap.x{n}.xml").status_code for n in range(50)} == {404}
        assert site.calls == []

    def test_others_get_the_old_file_during_a_rebuild(self, site):
        client = site.start()
        client.get(INDEX)
        meanwhile = []

        def slow():
            with ThreadPoolExecutor(1) as pool:
                meanwhile.extend(paths(pool.submit(client.get, SHOP).result()))
                meanwhile.append(pool.submit(client.get, "/sitemap.x.xml").result().status_code)
            return ["/p/2"]

        site.rows["shop"] = slow
        site.wait()
        assert (paths(client.get(SHOP)), meanwhile) == (["/p/2"], ["/p/1", 404])

    def test_at_zero_nothing_is_kept(self, site):
        client = site.start(cache_max_age=0)
        assert client.get(SHOP).headers["Cache-Control"] == "private, no-store"
        site.rows["shop"] = ["/p/2"]
        assert paths(client.get(SHOP)) == ["/p/2"]
        site.rows["shop"] = broken
        assert client.get(SHOP).status_code == 503

    def test_a_first_failure_is_a_503_that_tells_only_the_log(self, site, caplog):
        site.rows["shop"] = broken
        client = site.start()
        responses = [client.get(path) for path in (INDEX, SHOP, "/sitemap.x.xml")]
        assert {response.text for response in responses} == {"503 Service Unavailable\n"}
        assert responses[0].headers["Retry-After"] == "30"
        assert site.calls.count("shop") == 1
        assert "provider 'shop' failed" in caplog.text

    def test_after_a_failure_the_last_good_file_stands_until_a_retry_works(self, site):
        def half():
            yield "/p/half"
            broken()

        client = site.start()
        good = client.get(SHOP).data
        site.rows["shop"] = half
        site.wait()
        assert {client.get(SHOP).data for _ in range(5)} == {good}
        assert site.calls.count("shop") == 1
        site.rows["shop"] = ["/p/2"]
        site.wait(cache.RETRY_SECONDS)
        assert paths(client.get(SHOP)) == ["/p/2"]

    @pytest.mark.parametrize("max_age", [HOUR, 0])
    def test_by_default_every_provider_runs_for_every_file(self, site, max_age):
        site.rows["shop"] = ["/p/1", "/p/2"]
        client = site.start(cache_max_age=max_age)
        client.get(SHOP)
        site.rows["news"].append({"url": "/p/1", "enabled": False})
        site.wait()
        assert paths(client.get(SHOP)) == ["/p/2"]
        assert site.calls == ["pages", "news", "shop"]

    def test_a_bad_value_is_logged_once(self, site, caplog):
        site.rows["shop"] = [dated("/p/1", "soon"), "ftp://example.org/"]
        with caplog.at_level(logging.WARNING):
            assert paths(site.start().get(SHOP)) == ["/p/1"]
        assert [message[:22] for message in caplog.messages] == [
            "provider 'shop', row 1",
            "provider 'shop', row 2",
        ]


class TestIsolated:
    @pytest.fixture(autouse=True)
    def isolate(self, site):
        site.isolated = ("news", "shop")

    @pytest.mark.parametrize("max_age", [HOUR, 0])
    @pytest.mark.parametrize(
        ("rows", "path"),
        [
            (["/p/1"], SHOP),
            ([{"url": "/p/1", "id": 19}], "/sitemap.shop-1.xml"),
            ([f"/p/{number}" for number in range(30)], "/sitemap.shop.1.xml"),
        ],
    )
    def test_it_runs_only_for_its_section_and_the_index(self, site, rows, path, max_age):
        site.rows["shop"] = rows
        client = site.start(cache_max_age=max_age, max_urls=20)
        for asked, providers in (
            (path, ["pages", "shop"]),
            (PAGES, ["pages"]),
            (INDEX, ["pages", "news", "shop"]),
            (path, ["pages", "shop"]),
        ):
            served = client.get(asked)
            assert site.calls == providers
            assert served.data == site.dump(max_urls=20)[asked[1:]]
            site.wait()

    def test_each_provider_still_runs_once_in_a_period(self, site):
        client = site.start()
        paths = (PAGES, "/sitemap.x.xml", SHOP, INDEX, "/sitemap.news.xml")
        assert [client.get(path).status_code for path in paths] == [200, 404, 200, 200, 200]
        assert site.calls == ["pages", "shop", "news"]

    def test_a_broken_one_holds_no_other_section_back(self, site):
        site.rows["news"] = broken
        client = site.start()
        assert client.get(INDEX).status_code == 503
        assert paths(client.get(SHOP)) == ["/p/1"]
        assert client.get(INDEX).status_code == 503

    def test_its_last_rows_count_while_it_does_not_run(self, site):
        site.rows["news"] = ["/n/1", {"url": "/p/2", "enabled": False}]
        client = site.start()
        client.get(INDEX)
        site.rows["shop"].append("/p/2")
        site.wait()
        assert paths(client.get(SHOP)) == ["/p/1"]
        assert "news" not in site.calls

    def test_it_needs_a_section(self, site):
        site.isolated = ("pages",)
        with pytest.raises(
            SitemapError, match=r"'providers.pages.isolated' works only if .*'section'"
        ):
            site.start()


class TestHosts:
    def test_with_a_base_url_the_host_changes_nothing(self, site):
        client = site.start()
        assert len({client.get(INDEX, f"http://h{n}.test").data for n in range(5)}) == 1
        assert len(site.calls) == 3

    def test_without_one_each_host_sees_only_itself(self, site):
        client = site.start(base_url=None)
        for origin in ("http://a.test", "https://a.test", "http://b.test:81", "http://a.test"):
            assert locs(client.get(SHOP, origin)) == [f"{origin}/p/1"]
            assert origin + SHOP in locs(client.get(INDEX, origin))
        assert site.calls.count("shop") == 3

    @pytest.mark.parametrize("host", ["", "a/b", "me@a.test", "a<b>", "a:99999", "a..b", "a" * 300])
    def test_a_bad_host_is_a_400(self, site, host):
        # Not through the client, which itself fails on such a port in Werkzeug 3.1.0.
        environ = create_environ(INDEX) | {"HTTP_HOST": host}
        status = run_wsgi_app(site.start(base_url=None).application, environ)[1]
        assert (status[:3], site.calls) == ("400", [])

    @pytest.mark.parametrize("base_url", [None, BASE])
    def test_allowed_hosts(self, site, base_url):
        client = site.start(base_url=base_url, allowed_hosts=["A.test", ".b.test", "c.test:81"])
        allowed = {"a.test", "A.TEST:8000", "b.test", "www.b.test", "c.test:81"}
        for host in allowed | {"www.a.test", "bb.test", "c.test", "a.test.evil.test"}:
            status = client.get(INDEX, headers={"Host": host}).status_code
            assert (host, status) == (host, 200 if host in allowed else 400)

    def test_made_up_hosts_are_bounded_and_push_no_site_out(self, site, monkeypatch):
        monkeypatch.setattr(cache, "MAX_UNNAMED_SITES", 3)
        client = site.start(base_url=None, allowed_hosts=["named.test", ".test"])
        client.get(INDEX, "http://real.test")
        statuses = [client.get(INDEX, f"http://h{n}.test").status_code for n in range(20)]
        assert statuses == [200] * 2 + [503] * 18
        assert client.get(INDEX, "http://real.test").status_code == 200
        assert site.calls.count("shop") == 3
        assert client.get(INDEX, "http://named.test").status_code == 200
        site.wait()
        assert client.get(INDEX, "http://new.test").status_code == 200

    @pytest.mark.parametrize(
        ("options", "mount", "path", "folder"),
        [
            ({"base_url": f"{BASE}docs/"}, "", "", f"{BASE}docs"),
            ({"base_url": f"{BASE}docs/"}, "", "/docs", f"{BASE}docs"),
            ({"base_url": f"{BASE}docs/"}, "/docs", "", f"{BASE}docs"),
            ({"base_url": f"{BASE}docs/"}, "/docs/maps", "", f"{BASE}docs/maps"),
            ({"base_url": f"{BASE}docs/"}, "/maps", "", f"{BASE}docs/maps"),
            ({"base_url": None}, "/app", "", "http://localhost/app"),
            ({"sitemap_base_url": "https://cdn.test/maps/"}, "/x", "", "https://cdn.test/maps"),
        ],
    )
    def test_the_index_names_where_the_files_are(self, site, options, mount, path, folder):
        site.rows = {"pages": ["./a"], "shop": [], "news": []}
        index = site.start(**options).get(path + INDEX, f"http://localhost{mount}")
        assert locs(index) == [folder + PAGES]
