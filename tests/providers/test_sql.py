import json
import socket
import sys
import threading
import traceback
from contextlib import contextmanager, suppress

import pytest

from sitemapng import Pipeline, SitemapError, parse_config
from support import BASE, alternates, dates, dump, pipeline, sitemapng, snapshot, urls, write_files


def providers(database, query, **options):
    return {"shop": {"type": "sql", "query": query} | database.options | options}


def failure(folder, database, query="select '/a' as url", **options):
    with pytest.raises(SitemapError) as caught:
        dump(folder, providers=providers(database, query, **options))
    return caught.value


def write_config(folder, database, query, **options):
    (provider,) = providers(database, query, **options).values()
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in provider.items())
    top = f'base_url = "{BASE}"\noutput = "out"\n[providers.shop]\n'
    write_files(folder, {"sitemapng.toml": top + table})


def numbered(database, count):
    """A query for `count` rows that needs no table."""
    return {
        "mysql": f"select concat('/p/', seq) as url, seq as id from seq_1_to_{count}",
        "postgresql": f"select '/p/' || n as url, n as id from generate_series(1, {count}) n",
        "sqlite": "with recursive t(n) as (select 1 union all select n + 1 from t "
        f"where n < {count}) select '/p/' || n as url, n as id from t",
    }[database.kind]


def test_columns_are_entry_fields(tmp_path, database):
    moment = "timestamp" if database.kind == "postgresql" else "datetime"
    database.execute(
        f"create table page (loc text, changed {moment}, weight decimal(2, 1), shown boolean)",
        "insert into page values ('/café & co', '2024-05-01 09:30:00', 0.8, true),"
        " ('/bare', null, null, null), ('/off', null, null, false)",
    )
    query = "select loc, changed as lastmod, weight as priority, shown as enabled from page;"
    assert dump(tmp_path, providers=providers(database, query)) == []
    assert dates(tmp_path / "out/sitemap.xml") == {
        f"{BASE}bare": None,
        f"{BASE}caf%C3%A9%20&%20co": "2024-05-01T09:30:00Z",
    }
    assert "<priority>0.8</priority>" in (tmp_path / "out/sitemap.xml").read_text()


def test_the_query_reaches_the_database_as_typed(tmp_path, database):
    query = (
        "-- a :note\nselect '/a:b/:c/%20/%25s?q=1' as url from (select 1) t where '5%' like '5%'"
    )
    dump(tmp_path, providers=providers(database, query))
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a:b/:c/%20/%25s?q=1"]


def test_rows_of_one_id_in_several_languages_are_alternates(tmp_path, database):
    query = "select 7 as id, 'en' as lang, '/en/x' as url union all select 7, 'de', '/de/x'"
    dump(tmp_path, providers=providers(database, query))
    expected = {"de": f"{BASE}de/x", "en": f"{BASE}en/x", "x-default": f"{BASE}en/x"}
    assert alternates(tmp_path / "out/sitemap.xml") == {
        f"{BASE}de/x": expected,
        f"{BASE}en/x": expected,
    }


def test_the_time_zone_of_the_server_changes_no_date(tmp_path, server_database):
    if server_database.kind == "mysql":
        column, value = "timestamp", "from_unixtime(1714555800)"
    else:
        column, value = "timestamptz", "to_timestamp(1714555800)"
    server_database.execute(f"create table t (at {column})", f"insert into t values ({value})")
    dump(tmp_path, providers=providers(server_database, "select '/a' url, at lastmod from t"))
    assert dates(tmp_path / "out/sitemap.xml") == {f"{BASE}a": "2024-05-01T09:30:00Z"}


def test_binary_columns_of_mariadb_are_read(tmp_path, mariadb_server):
    database = mariadb_server.create_another()
    database.execute(
        "create table page (url varbinary(50), enabled bit(1))",
        "insert into page values ('/é', 1), ('/off', 0)",
    )
    assert dump(tmp_path, providers=providers(database, "select * from page")) == []
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}%C3%A9"]


def test_pipes_on_mariadb_are_explained(tmp_path, mariadb_server):
    assert "concat()" in str(failure(tmp_path, mariadb_server, "select '/p/' || 'x' as url"))


def test_rows_are_streamed(tmp_path, database):
    """The query fails at its last row, so only a streaming reader sees any row."""
    last_fails = {
        "mysql": "(select 1 union all select 2 from dual where id = 50000)",
        "postgresql": "1 / (50000 - id)",
        "sqlite": "abs(-9223372036854725808 - id)",
    }[database.kind]
    query = f"select url, {last_fails} as size from ({numbered(database, 50_000)}) numbers"
    options = {"base_url": BASE, "providers": providers(database, query)}
    seen = []
    made = Pipeline(parse_config(options, tmp_path), progress=lambda _, done: seen.append(done))
    with pytest.raises(SitemapError, match="the query failed"):
        made.collect()
    assert seen


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning", "error::UserWarning")
def test_a_cancelled_run_does_not_read_to_the_end(tmp_path, database):
    def cancel(stage, done):
        raise KeyboardInterrupt

    endless = numbered(database, 10**12)
    if database.kind == "postgresql":
        endless = "select '/p/' || generate_series(1, 1000000000000) as url"
    options = {"base_url": BASE, "providers": providers(database, endless)}
    with pytest.raises(KeyboardInterrupt):
        Pipeline(parse_config(options, tmp_path), progress=cancel).collect()


@pytest.mark.parametrize("query", ["delete from page returning url", "drop table page"])
def test_a_query_cannot_change_the_database(tmp_path, database, query):
    database.execute("create table page (url text)", "insert into page values ('/a')")
    assert "the query failed" in str(failure(tmp_path, database, query))
    assert database.execute("select url from page") == [("/a",)]


def test_a_select_cannot_write_through_a_function(tmp_path, server_database):
    server_database.execute("create sequence counter")
    call = "nextval(counter)" if server_database.kind == "mysql" else "nextval('counter')"
    message = str(failure(tmp_path, server_database, f"select '/a' as url, {call} as id"))
    assert "read only" in message.lower().replace("-", " ")


def test_a_query_without_url_names_its_columns(tmp_path, database):
    message = str(failure(tmp_path, database, "select 1 as id, 'a' as slug"))
    assert message.startswith("provider 'shop' failed: the query has no column 'url'")
    assert "id, slug" in message


def test_a_bad_row_is_a_warning_with_its_number(tmp_path, sqlite):
    query = "select '/a' url, 9 priority union all select null, null"
    first, second = dump(tmp_path, providers=providers(sqlite, query))
    assert first.startswith("provider 'shop', row 1: priority must be between 0 and 1, not '9'")
    assert second.startswith("provider 'shop', row 2: the URL '' cannot be listed")


def test_a_sqlite_path_is_relative_to_the_config(tmp_path, sqlite):
    sqlite.execute("create table page as select '/a' as url")
    folder = tmp_path / "what? 100% #1"
    write_config(folder, sqlite, "select url from page", url="sqlite:///shop.db")
    (tmp_path / "site.db").rename(folder / "shop.db")
    sitemapng("dump", "--config", folder / "sitemapng.toml", cwd=tmp_path)
    assert urls(folder / "out/sitemap.xml") == [f"{BASE}a"]


def test_a_missing_sqlite_file_is_not_created(tmp_path, sqlite):
    message = str(failure(tmp_path, sqlite, url="sqlite:///typo.db"))
    assert f"{tmp_path / 'typo.db'} does not exist" in message
    assert not (tmp_path / "typo.db").exists()


def test_the_password_can_come_from_the_environment(tmp_path, server_database, monkeypatch):
    url = server_database.url
    options = {"url": str(url._replace(password=None)), "password_env": "SHOP_PASSWORD"}
    assert "is not set" in str(failure(tmp_path, server_database, **options))
    monkeypatch.setenv("SHOP_PASSWORD", url.password)
    dump(tmp_path, providers=providers(server_database, "select '/a' as url", **options))
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a"]


def test_a_driver_error_never_shows_the_password(tmp_path, server_database):
    password = server_database.url.password
    quote = "`" if server_database.kind == "mysql" else '"'
    error = failure(tmp_path, server_database, f"select {quote}{password}{quote} as url")
    assert "***" in str(error)
    assert password not in "".join(traceback.format_exception(error))


def test_a_wrong_password_is_not_shown(tmp_path, server_database):
    wrong = server_database.url.set(password="hunter2").render_as_string(hide_password=False)
    message = str(failure(tmp_path, server_database, url=wrong))
    assert "cannot connect to the database" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://me:a@hunter2@127.0.0.1/shop", "%40"),
        ("postgresql://me:hunter2/shop", "must look like"),
        ("host=127.0.0.1 password=hunter2", "must look like"),
        ("postgress://me:hunter2@127.0.0.1/shop", "does not know the database 'postgress'"),
        ("postgresql+asyncpg://me:hunter2@127.0.0.1/shop", "asyncio driver"),
        ("sqlite://shop.db", "three slashes"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(tmp_path, sqlite, url, words):
    message = str(failure(tmp_path, sqlite, url=url))
    assert words in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("scheme", "module", "cure"),
    [
        ("mysql", "MySQLdb", "pip install pymysql, and start the URL with mysql+pymysql://"),
        ("postgresql+psycopg2", "psycopg2", "pip install psycopg2-binary"),
        ("sqlite", "sqlalchemy.exc", 'the extra "sql"'),
    ],
)
def test_what_is_missing_is_named(tmp_path, sqlite, monkeypatch, scheme, module, cure):
    monkeypatch.setitem(sys.modules, module, None)
    assert cure in str(failure(tmp_path, sqlite, url=f"{scheme}://me@127.0.0.1/shop"))


@contextmanager
def dropping_relay(port, after_bytes):
    """A port that leads to `port`, and hangs up once the server has sent so much."""

    def copy(source, target, limit):
        with suppress(OSError):
            while limit > 0 and (data := source.recv(min(limit, 65536))):
                target.sendall(data)
                limit -= len(data)
            target.shutdown(socket.SHUT_RDWR)

    def relay():
        with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as real:
            threading.Thread(target=copy, args=(client, real, 2**60), daemon=True).start()
            copy(real, client, after_bytes)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield listener.getsockname()[1]


def test_a_connection_that_drops_in_mid_query_changes_nothing(tmp_path, server_database):
    write_config(tmp_path, server_database, numbered(server_database, 100))
    sitemapng("dump", cwd=tmp_path)
    before = snapshot(tmp_path / "out")
    with dropping_relay(server_database.url.port, 400_000) as port:
        url = server_database.url.set(port=port).render_as_string(hide_password=False)
        write_config(tmp_path, server_database, numbered(server_database, 100_000), url=url)
        result = sitemapng("dump", cwd=tmp_path, expect=1)
    assert "provider 'shop' failed: the connection to the database was lost" in result.stderr
    assert snapshot(tmp_path / "out") == before


def test_a_change_to_100_000_rows_rewrites_one_bucket(tmp_path, sqlite):
    def rewritten():
        made = pipeline(tmp_path, providers=providers(sqlite, "select * from page"))
        (folder,) = made.dump().folders
        return sorted(set(folder.written) - {"sitemap.xml"})

    sqlite.execute(f"create table page as {numbered(sqlite, 100_000)}")
    first, _, last = rewritten()
    sqlite.execute("delete from page where id = 1")
    assert rewritten() == [first]
    sqlite.execute("insert into page select url || 'x', id + 100 from page where id > 99900")
    assert rewritten() == [last]


# A type that stores an instant, and one that stores what the clock on the wall showed.
TYPES = {"mysql": ("timestamp", "datetime"), "postgresql": ("timestamptz", "timestamp")}


@pytest.fixture
def times(server_database):
    instant, local = TYPES[server_database.kind]
    function = "from_unixtime" if server_database.kind == "mysql" else "to_timestamp"
    server_database.execute(
        f"create table t (url text, instant {instant} null, wall {local}, day date)",
        "insert into t values "
        f"('/summer', {function}(1714555800), '2024-05-01 11:30', '2024-05-01'),"
        f"('/winter', {function}(1704101400), '2024-01-01 10:30', '2024-01-01'),"
        "('/never', null, null, null)",
    )
    return server_database


@pytest.mark.parametrize("column", ["instant", "wall", "coalesce(instant, instant)", "day"])
def test_timezone_moves_only_the_times_that_have_no_zone(tmp_path, times, column):
    query = f"select url, {column} as lastmod from t"
    dump(tmp_path, providers=providers(times, query, timezone="Europe/Berlin"))
    time = "" if column == "day" else "T09:30:00Z"
    assert dates(tmp_path / "out/sitemap.xml") == {
        f"{BASE}summer": f"2024-05-01{time}",
        f"{BASE}winter": f"2024-01-01{time}",
        f"{BASE}never": None,
    }


def test_a_query_may_find_nothing(tmp_path, times):
    query = "select url, instant as lastmod from t where 1 = 0"
    dump(tmp_path, ["/a"], providers=providers(times, query, timezone="Europe/Berlin"))
    assert urls(tmp_path / "out/sitemap.xml") == [f"{BASE}a"]


def test_workers_leave_the_cursor_alone(tmp_path, database):
    write_config(tmp_path, database, numbered(database, 50_000))
    assert "50,000 URLs listed," in sitemapng("dump", cwd=tmp_path).log
    assert set(urls(tmp_path / "out/sitemap.xml")) == {f"{BASE}p/{n + 1}" for n in range(50_000)}
