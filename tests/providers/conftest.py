"""Empty databases on SQLite and on real servers, which the tests start on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import URL, NullPool, create_engine
from sqlalchemy.exc import OperationalError

PASSWORD = "pa@ss/w%rd:7"
_names = (f"test_{number}" for number in count())


class Database:
    """One database: the provider options that reach it, and a way to fill it."""

    def __init__(self, url):
        self.url = url
        self.kind = url.get_backend_name()
        self.engine = create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT")
        self.options = {"url": url.render_as_string(hide_password=False)}

    def execute(self, *statements):
        """Run statements as they are typed, and return the rows of the last."""
        with self.engine.connect().execution_options(no_parameters=True) as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def create_another(self):
        self.execute(f"create database {(name := next(_names))}")
        return Database(self.url.set(database=name))


def find_program(name, package):
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, versions)])
    return shutil.which(name, path=path) or pytest.skip(f"no {name}: install {package}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server_folder():
    """A folder, and how to run as its owner: PostgreSQL refuses to run as root."""
    with tempfile.TemporaryDirectory(prefix="sitemapng-db-") as name:
        identity = {"cwd": name}
        if os.geteuid() == 0:
            shutil.chown(name, "nobody")
            identity |= {"user": "nobody", "extra_groups": []}
        yield Path(name), identity


def set_up(command, identity):
    result = subprocess.run(command, capture_output=True, text=True, **identity)
    assert result.returncode == 0, result.stdout + result.stderr


@contextmanager
def serving(command, identity, url, log, stop):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **identity)
    try:
        server = Database(url)
        for _ in range(1200):
            assert process.poll() is None, log.read_text()
            try:
                server.execute("select 1")
                break
            except OperationalError:
                time.sleep(0.1)
        yield server
    finally:
        process.send_signal(stop)
        process.wait()


@pytest.fixture(scope="session")
def mariadb_server():
    install = find_program("mariadb-install-db", "mariadb-server")
    daemon = find_program("mariadbd", "mariadb-server")
    with server_folder() as (folder, identity):
        data = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--tmpdir={folder}",
            "--innodb-log-file-size=8M",
        ]
        set_up([install, *data, "--skip-test-db"], identity)
        (folder / "init.sql").write_text(
            f"grant all on *.* to tester@'127.0.0.1' identified by '{PASSWORD}';\n"
        )
        port = free_port()
        command = [
            daemon,
            *data,
            "--bind-address=127.0.0.1",
            f"--port={port}",
            f"--socket={folder}/socket",
            f"--init-file={folder}/init.sql",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--default-time-zone=+05:00",
            "--innodb-flush-log-at-trx-commit=0",
        ]
        url = URL.create("mysql+pymysql", "tester", PASSWORD, "127.0.0.1", port)
        with serving(command, identity, url, folder / "log", signal.SIGKILL) as server:
            yield server


@pytest.fixture(scope="session")
def postgresql_server():
    initdb, daemon = find_program("initdb", "postgresql"), find_program("postgres", "postgresql")
    with server_folder() as (folder, identity):
        (folder / "password").write_text(PASSWORD)
        login = ["--username=tester", f"--pwfile={folder}/password", "--auth=scram-sha-256"]
        set_up([initdb, "-D", "data", "--no-sync", "--no-locale", "-E", "UTF8", *login], identity)
        port = free_port()
        command = [daemon, "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        command += ["-c", "timezone=Asia/Karachi"]
        url = URL.create("postgresql+psycopg", "tester", PASSWORD, "127.0.0.1", port, "postgres")
        with serving(command, identity, url, folder / "log", signal.SIGINT) as server:
            yield server


@pytest.fixture(params=["mariadb", "postgresql"])
def server_database(request):
    return request.getfixturevalue(f"{request.param}_server").create_another()


@pytest.fixture
def sqlite(tmp_path):
    database = Database(URL.create("sqlite", database=str(tmp_path / "site.db")))
    database.execute("vacuum")
    return database


@pytest.fixture(params=["sqlite", "mariadb", "postgresql"])
def database(request):
    if request.param == "sqlite":
        return request.getfixturevalue("sqlite")
    return request.getfixturevalue(f"{request.param}_server").create_another()
