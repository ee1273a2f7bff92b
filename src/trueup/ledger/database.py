"""Opens the ledger, and gives its transactions."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from trueup.domain.errors import InputError, StorageError, UnopenedLedgerError
from trueup.ledger import schema
from trueup.ledger.migrating import bring_up_to_date, revision_of

FOLDER = ".trueup"
_LOCK_SECONDS = 60
_CONNECT_SECONDS = 10
_PASSING_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")
_POSTGRES_LOCK = "SELECT pg_advisory_xact_lock(hashtext('trueup ' || current_schema()))"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def exists(root: Path) -> bool:
    return bool(os.environ.get("TRUEUP_DB")) or _file(root).is_file()


class Ledger:
    def __init__(self, root: Path) -> None:
        """The database at `TRUEUP_DB`, else the one in the project's folder. It is made if need be."""
        self._engine = _engine_for(os.environ.get("TRUEUP_DB") or _made_url(root))
        url = self._engine.url
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        self.name = url.database if self._is_sqlite else url.set(query={}).render_as_string()
        try:
            with self.reading() as connection:
                current = revision_of(connection) == schema.REVISION
            if not current:
                with self.writing() as connection:
                    bring_up_to_date(connection)
        except StorageError as error:
            code = getattr(getattr(error.__context__, "orig", None), "sqlite_errorname", "")
            if code.startswith(_PASSING_FAULTS):
                raise
            raise UnopenedLedgerError(str(error)) from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise StorageError(f"the ledger {self.name}: {str(error.orig).splitlines()[0]}") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One writer at a time, so that what a transaction has read still holds when it writes."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._is_sqlite else _POSTGRES_LOCK)
            yield connection
            connection.commit()

    def holds(self, table: Table, key: str) -> bool:
        with self.reading() as connection:
            return _holds(connection, table, key)

    def add_once(self, table: Table, key: str, **values: object) -> None:
        """For tables whose key is a hash of the row."""
        with self.writing() as connection:
            if not _holds(connection, table, key):
                connection.execute(table.insert(), {table.primary_key.columns[0].name: key, **values})

    def close(self) -> None:
        self._engine.dispose()


def _engine_for(given: str | URL) -> Engine:
    try:
        url = make_url(given)
        if url.get_backend_name() in ("postgresql", "postgres"):
            patience = {"connect_timeout": str(_CONNECT_SECONDS)}
            url = url.set(drivername="postgresql+psycopg", query=patience | dict(url.query))
        elif url.get_backend_name() != "sqlite":
            raise ValueError(url.drivername)
        engine = create_engine(url, hide_parameters=True)
    except (ArgumentError, ValueError):
        raise InputError("TRUEUP_DB must be a URL such as sqlite:///ledger.db or postgresql://HOST/NAME") from None
    except ImportError:
        raise InputError("a ledger on PostgreSQL needs trueup's `postgres` extra") from None
    event.listen(engine, "connect", _prepare_sqlite if engine.dialect.name == "sqlite" else _prepare_postgres)
    return engine


def _holds(connection: Connection, table: Table, key: str) -> bool:
    column = table.primary_key.columns[0]
    return connection.scalar(select(column).where(column == key)) is not None


def _file(root: Path) -> Path:
    return root / FOLDER / "ledger.db"


def _made_url(root: Path) -> URL:
    path = _file(root)
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)  # It holds the text of every case.
        # A full disk or a kill may have left it empty.
        if not (ignore := path.with_name(".gitignore")).exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")
    except OSError as error:
        raise InputError(
            f"{path.parent}: cannot be made: {error.strerror}. Set TRUEUP_DB to keep the ledger elsewhere."
        ) from None
    return URL.create("sqlite", database=str(path))


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `writing` begins transactions itself.
    connection.execute(f"PRAGMA busy_timeout = {_LOCK_SECONDS * 1000}")
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except connection.OperationalError as error:
            # Switching a new file to WAL does not wait for another process that is doing the same.
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.execute("PRAGMA synchronous = NORMAL")


def _prepare_postgres(connection: Any, _: object) -> None:
    # A machine that vanishes while it holds the writers' lock must not keep it.
    for limit in ("lock_timeout", "idle_in_transaction_session_timeout"):
        connection.execute(f"SET {limit} = '{_LOCK_SECONDS}s'")
    connection.commit()
