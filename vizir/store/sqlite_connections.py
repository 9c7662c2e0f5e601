"""Connections to one SQLite file, shared between threads."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from vizir.errors import StoreError, UnavailableError
from vizir.paths import shown
from vizir.store.sqlite_schema import APPLICATION_ID, FORMAT_VERSION, STATEMENTS

DAMAGED = "The library's database is damaged. Restore it from a backup or an export, or index into a new one."
_PATIENCE = 120  # Seconds to wait for another writer.
_IDS_AT_ONCE = 900
_NEARLY_FULL = 2**20  # Free bytes.
_CANNOT_WRITE = "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_FULL"


class Connections:
    """Opens the file, creating the tables if it is new, and refuses any other format.

    Even a reader makes files beside the database. Where it cannot, it reads the database alone.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def transaction(self, begin: str = "BEGIN") -> Iterator[sqlite3.Connection]:
        """With write-ahead logging, a reader keeps one snapshot and never waits for the writer."""
        with self._borrowed(to_write=begin != "BEGIN") as connection, connection:
            connection.execute(begin)
            if begin != "BEGIN":  # A newer VizIR may have converted the file since it was opened.
                self._check_format(*connection.execute("PRAGMA user_version").fetchone())
            yield connection

    def fetch(self, sql: str, *parameters: object) -> list[Any]:
        with self._borrowed() as connection:
            return connection.execute(sql, parameters).fetchall()

    def fetch_by_id(self, sql: str, ids: Sequence[str]) -> list[Any]:
        with self._borrowed() as connection:
            return fetch_by_id(connection, sql, ids)

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _borrowed(self, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError("The library is closed.")
        try:
            try:
                connection = self._idle_or_new()
            except sqlite3.OperationalError as error:
                if to_write or not error.sqlite_errorname.startswith(_CANNOT_WRITE) or not self._at_rest():
                    raise
                with self._unshared() as connection:
                    yield connection
                return
            try:
                yield connection
            finally:
                self._idle.append(connection)
                if self._closed:
                    self.close()
        except sqlite3.DatabaseError as error:
            raise StoreError(f"Cannot use the library {shown(self._file)}: {self._reason(error)}.") from error
        except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes.
            raise StoreError(DAMAGED) from error

    def _reason(self, error: sqlite3.DatabaseError) -> str:
        """SQLite says only "disk I/O error" or "unable to open database file"."""
        if getattr(error, "sqlite_errorname", "").startswith(_CANNOT_WRITE) and self._file.parent.is_dir():
            if not os.access(self._file.parent, os.X_OK):
                return "its folder is closed to this user"
            if not os.access(self._file.parent, os.W_OK):
                return "its folder is read-only"
            if shutil.disk_usage(self._file.parent).free < _NEARLY_FULL:
                return "the disk is full"
        return str(error)

    def _at_rest(self) -> bool:
        """Whether the file holds every write, and its log none."""
        with suppress(OSError):
            if os.path.getsize(f"{self._file}-wal"):
                return False
        return os.path.exists(self._file)

    @contextmanager
    def _unshared(self) -> Iterator[sqlite3.Connection]:
        """It takes no locks, so it serves one read, which counts only if nobody wrote meanwhile."""
        before = self._file.stat().st_mtime_ns
        uri = f"{self._file.absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(uri, isolation_level=None, check_same_thread=False, uri=True)) as alone:
            yield alone
        if self._file.stat().st_mtime_ns != before:
            raise UnavailableError(f"{shown(self._file)} changed while it was read. Try again.")

    def _idle_or_new(self) -> sqlite3.Connection:
        with suppress(IndexError):
            return self._idle.pop()
        connection = sqlite3.connect(
            self._file, timeout=_PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript("PRAGMA synchronous = FULL; PRAGMA cache_size = -65536")
        except sqlite3.DatabaseError:
            connection.close()
            raise
        return connection

    def _prepare(self) -> None:
        header = (
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        )
        if self.fetch(header) == [(0, 0, 0)]:
            self._start_write_ahead_log()
            with self.transaction("BEGIN IMMEDIATE") as connection:
                if connection.execute(header).fetchone() == (0, 0, 0):
                    for statement in STATEMENTS:
                        connection.execute(statement)
        [(application, version, _)] = self.fetch(header)
        if application != APPLICATION_ID:
            raise StoreError(f"{shown(self._file)} is not a VizIR library.")
        self._check_format(version)

    def _check_format(self, version: int) -> None:
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{shown(self._file)} has format {version}, and this VizIR reads up to format "
                f"{FORMAT_VERSION}. Upgrade VizIR to open it."
            )

    def _start_write_ahead_log(self) -> None:
        # SQLite does not wait here when two processes create the library at the same moment.
        with self._borrowed(to_write=True) as connection:
            for attempts_left in reversed(range(200)):
                try:
                    connection.execute("PRAGMA journal_mode = WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY" or not attempts_left:
                        raise
                    time.sleep(0.02)


def fetch_by_id(connection: sqlite3.Connection, sql: str, ids: Sequence[str]) -> list[Any]:
    """Runs `sql`, in which `{}` stands for a list of ids."""
    found: list[Any] = []
    for start in range(0, len(ids), _IDS_AT_ONCE):
        # They are bound sooner than bytes.
        some = list(map(bytearray.fromhex, ids[start : start + _IDS_AT_ONCE]))
        found += connection.execute(sql.format(",".join("?" * len(some))), some)
    return found
