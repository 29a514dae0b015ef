"""A read-only, streaming connection, for the `sql` and `joomla` providers."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

from msgspec import Meta

from sitemapng.model.display import hide_credentials
from sitemapng.model.options import OptionError, Settings
from sitemapng.model.problems import MissingExtraError, SitemapError

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

_ROWS_AT_A_TIME = 2000
# In UTC, since a time that arrives without a zone is read as UTC.
_MYSQL_SESSION = ("SET time_zone = '+00:00'", "SET SESSION TRANSACTION READ ONLY")
_MYSQL_TIMESTAMP = 7
_SESSIONS = {
    "mariadb": _MYSQL_SESSION,
    "mysql": _MYSQL_SESSION,
    "oracle": ("SET TRANSACTION READ ONLY",),
    "postgresql": ("SET TRANSACTION READ ONLY", "SET LOCAL TIME ZONE 'UTC'"),
    "sqlite": ("PRAGMA query_only = ON",),
}
# A driver that installs without a compiler: its name in a URL, and its package.
_EASY_DRIVERS = {
    "mariadb": ("pymysql", "pymysql"),
    "mysql": ("pymysql", "pymysql"),
    "postgresql": ("psycopg", '"psycopg[binary]"'),
}
_PACKAGES = {
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
}
# The rest of such a password would be taken for the host, and errors name the host.
_AT_IN_PASSWORD = re.compile(r"[^/]*//[^:/]*:[^@]*@.*@", re.S)
_SECRET_PARAMETER = re.compile(r"pass|pwd|secret|token|odbc_connect", re.I)


class Database:
    """Runs queries exactly as they are typed."""

    def __init__(self, connection: "Connection") -> None:
        self._connection = connection
        # The positions of the last query's times that arrive in UTC without saying so.
        self.converted_columns: list[int] = []

    def stream(self, query: str) -> tuple[list[str], Iterator[Sequence[Any]]]:
        """A query's columns and rows. Read the rows to their end before the next query."""
        result = self._connection.exec_driver_sql(
            query, execution_options={"stream_results": True, "no_parameters": True}
        )
        if not result.returns_rows:
            raise SitemapError("the query must be a SELECT")
        if self._connection.dialect.name in ("mariadb", "mysql"):
            types = (column[1] for column in result.cursor.description)
            self.converted_columns = [
                at for at, code in enumerate(types) if code == _MYSQL_TIMESTAMP
            ]
        return list(result.keys()), chain.from_iterable(result.partitions(_ROWS_AT_A_TIME))

    def select(self, table: str, *columns: str) -> Iterator[dict[str, Any]]:
        """Every row of a table, with the given columns or all."""
        quote = self._connection.dialect.identifier_preparer.quote_identifier
        # Qualified, or SQLite takes the quoted name of a missing column for a string.
        wanted = ", ".join(f"t.{quote(column)}" for column in columns) or "*"
        names, rows = self.stream(f"SELECT {wanted} FROM {quote(table)} t")
        return (dict(zip(names, row, strict=True)) for row in rows)

    def tables(self) -> list[str]:
        from sqlalchemy import inspect

        return inspect(self._connection).get_table_names()


class DatabaseSettings(Settings, frozen=True, kw_only=True):
    """The options of every provider that reads a database."""

    url: Annotated[
        str, Meta(description="The SQLAlchemy URL, such as postgresql+psycopg://user@host/shop.")
    ]
    password_env: Annotated[
        str | None, Meta(description="The environment variable that holds the password.")
    ] = None

    @contextmanager
    def connect(self, folder: Path) -> Iterator[Database]:
        """Nothing is ever committed, and no error that leaves here holds the password."""
        url = self._address(folder)
        if self.password_env is not None:
            self.check_password_env()
            url = url.set(password=os.environ[self.password_env])
        from sqlalchemy.exc import DBAPIError

        stage = "cannot connect to the database"
        try:
            with _engine(url).connect() as connection, _hanging_up_on_failure(connection):
                for statement in _SESSIONS.get(connection.dialect.name, ()):
                    connection.exec_driver_sql(statement)
                stage = "the query failed"
                yield Database(connection)
        except SitemapError:
            raise
        except Exception as error:
            cause: object = error
            if isinstance(error, DBAPIError):
                cause = error.orig
                if error.connection_invalidated:
                    stage = "the connection to the database was lost"
            raise SitemapError(f"{stage}: {_without_secrets(str(cause), url)}") from None

    def check_password_env(self) -> None:
        if self.password_env is not None and self.password_env not in os.environ:
            # The value is not shown: it may be the password itself, put there by mistake.
            raise OptionError(
                "password_env",
                "names an environment variable that is not set. It takes the variable's name, "
                "not the password. Set the variable before you start sitemapng.",
            )

    def check_url(self, folder: Path) -> None:
        """Refuse a URL that cannot work here, without connecting."""
        try:
            _engine(self._address(folder))
        except Exception as error:
            problem = hide_credentials(str(error)).removeprefix("option 'url'")
            if not problem.startswith(" "):
                problem = f"cannot be used: {problem.removeprefix(': ')}"
            raise OptionError("url", problem.lstrip()) from None

    def _address(self, folder: Path) -> "URL":
        try:
            from sqlalchemy import make_url
            from sqlalchemy.exc import ArgumentError
        except ImportError:
            raise MissingExtraError("reading a database", "sql") from None

        if _AT_IN_PASSWORD.match(self.url):
            raise SitemapError(
                "option 'url': write an @ in the password as %40, or use 'password_env'"
            )
        try:
            url = make_url(self.url.strip())
        except (ArgumentError, ValueError):
            raise SitemapError(
                "option 'url' must look like sqlite:///shop.db or "
                "postgresql+psycopg://user@host:5432/shop"
            ) from None
        if url.drivername == "postgres":  # As hosting services hand it out.
            url = url.set(drivername="postgresql")
        return _existing_file(url, folder) if url.get_backend_name() == "sqlite" else url


@contextmanager
def _hanging_up_on_failure(connection: "Connection") -> Iterator[None]:
    """Drop the connection on failure. A clean close would first read MySQL's pending rows."""
    driver = connection.connection.driver_connection
    try:
        yield
    except BaseException:
        # PyMySQL would try that even on a closed socket, and print a traceback of its own.
        pending: Any = getattr(driver, "_result", None)
        if getattr(pending, "unbuffered_active", False):
            pending.unbuffered_active = False
        connection.invalidate()
        raise


def _existing_file(url: "URL", folder: Path) -> "URL":
    """SQLite would look in the working directory, and create the file if it is not there."""
    if url.host:
        raise SitemapError(
            "option 'url': a SQLite URL needs three slashes before the path, as in "
            "sqlite:///shop.db"
        )
    if not url.database or url.database == ":memory:":
        return url
    name = unquote(url.database.removeprefix("file:")) if "uri" in url.query else url.database
    path = folder / Path(name).expanduser()
    if not path.is_file():
        raise SitemapError(f"the database file {path} does not exist")
    return url.set(database=path.as_uri()).update_query_dict({"mode": "ro", "uri": "true"})


def _engine(url: "URL") -> "Engine":
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import NoSuchModuleError

    backend = url.get_backend_name()
    try:
        if url.get_dialect().is_async:
            raise SitemapError(
                f"option 'url': {url.drivername} is an asyncio driver. Use a synchronous driver "
                "instead."
            )
        return create_engine(url, poolclass=NullPool)
    except NoSuchModuleError:
        raise SitemapError(
            f"option 'url': SQLAlchemy does not know the database '{url.drivername}'. Check its "
            "spelling, or install the package that adds this database to SQLAlchemy."
        ) from None
    except ImportError as error:
        module = (error.name or url.get_driver_name()).partition(".")[0]
        cure = f"run pip install {_PACKAGES.get(module, module)}"
        if backend in _EASY_DRIVERS and "+" not in url.drivername:
            driver, package = _EASY_DRIVERS[backend]
            cure = f"run pip install {package}, and start the URL with {backend}+{driver}://"
        raise SitemapError(f"the database driver '{module}' is not installed: {cure}") from None


def _without_secrets(message: str, url: "URL") -> str:
    secrets = [url.password or ""]
    for name, values in url.normalized_query.items():
        secrets += values if _SECRET_PARAMETER.search(name) else ()
    return " ".join(hide_credentials(message, secrets).split())
