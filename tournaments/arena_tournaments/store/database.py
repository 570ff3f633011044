"""Opening a data folder, its transactions and its locks."""

import logging
import shutil
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import psutil
from filelock import FileLock, Timeout

from arena_engine.errors import ArenaError

MIGRATIONS: Final = [step.read_text("utf-8") for step in sorted(Path(__file__).parent.glob("migrations/*.sql"))]
FILE_NAME: Final = "arena.sqlite"
_APPLICATION_ID: Final = int.from_bytes(b"Card")
_BUSY_SECONDS: Final = 60
_LEAST_FREE_BYTES: Final = 64 * 1024
_NETWORK_DISKS: Final = ("nfs", "cifs", "smb", "lustre", "gpfs", "ceph", "fuse.sshfs", "fuse.glusterfs")
_LOCK_SECONDS: Final = 0.5
_ADVICE: Final = {
    "SQLITE_FULL": "the disk is full. Free some space; everything stored so far is safe",
    "SQLITE_IOERR": "the disk failed to read or write, and may be full. Everything stored so far is safe",
    "SQLITE_CANTOPEN": "it cannot be opened. Check the folder's permissions and the free space",
    "SQLITE_READONLY": "it cannot be written. Check the folder's permissions",
    "SQLITE_BUSY": "another program has kept it locked for a minute",
    "SQLITE_NOTADB": "it is not a Card Arena store",
    "SQLITE_CORRUPT": "it is damaged. Restore it from a backup",
}
SQLITE_VERSION: Final = sqlite3.sqlite_version


class StoreError(ArenaError):
    """The store could not be read or written. A write that fails changes nothing."""


class Database:
    """A data folder's store. Each thread gets a connection of its own."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder.absolute()
        self.path = self.folder / FILE_NAME
        self._local = threading.local()
        try:
            if create:
                # It holds the keys to every deal.
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not self.path.exists():
                    self.path.touch(mode=0o600)
                _warn_of_network_disk(self.folder)
            elif not self.path.exists():
                raise ArenaError(
                    f"{folder} holds no tournaments. Play one with `arena run`, or name a folder with --data."
                )
        except OSError as error:
            raise StoreError(f"{folder} cannot be used as the data folder: {error.strerror}.") from None
        self._migrate()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.explained():
            return self.connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def batches(self, query: str, *values: object, size: int = 4096) -> Iterator[Sequence[Any]]:
        with self.explained():
            cursor = self.connection.execute(query, values)
            while rows := cursor.fetchmany(size):
                yield rows

    def execute(self, query: str, *values: object) -> int:
        """Makes one change, and gives the number of rows that it touched."""
        with self.transaction() as connection:
            return connection.execute(query, values).rowcount

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when it returns. Inside another, it is part of that one."""
        with self.explained():
            connection = self.connection
            if connection.in_transaction:
                yield connection
                return
            try:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            if name not in _ADVICE:
                raise
            raise StoreError(f"{self.path}: {_ADVICE[name]}.") from None

    @property
    def connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
            connection.execute("PRAGMA synchronous = FULL")
            self._local.connection = connection
        return connection

    @contextmanager
    def exclusively(self, name: str, refusal: str, patience: float = _LOCK_SECONDS) -> Iterator[None]:
        """Holds the folder's lock of this name, which the system lets go of however the process ends."""
        try:
            lock = FileLock(self.folder / f".{name}.lock", mode=0o600, thread_local=False).acquire(patience)
        except Timeout:
            raise ArenaError(refusal) from None
        except OSError as error:
            raise StoreError(f"{self.folder} cannot be written: {error.strerror}.") from None
        with lock:
            yield

    def is_held(self, name: str) -> bool:
        """Whether some process has the lock of this name."""
        try:
            with self.exclusively(name, "held", patience=0):
                return False
        except ArenaError as error:
            return not isinstance(error, StoreError)

    def trouble(self) -> str:
        """Why nothing can be stored just now, if that can be told without writing."""
        return "the data folder's disk is full" if shutil.disk_usage(self.folder).free < _LEAST_FREE_BYTES else ""

    def size(self) -> int:
        """The bytes of the store, without the archives."""
        return int(self.value("PRAGMA page_count") * self.value("PRAGMA page_size"))

    def archive(self, digest: str) -> Path:
        """Where an uploaded bot's files are kept."""
        return self.folder / "bots" / f"{digest}.zip"

    def _migrate(self) -> None:
        if self._version() == len(MIGRATIONS):
            return
        with self.exclusively(
            "migration", f"{self.path} is being set up by another command. Try again.", _BUSY_SECONDS
        ):
            self.rows("PRAGMA page_size = 16384")
            self.rows("PRAGMA journal_mode = WAL")
            for step in range(self._version(), len(MIGRATIONS)):
                marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {step + 1};"
                with self.explained():
                    try:
                        self.connection.executescript(f"BEGIN IMMEDIATE; {MIGRATIONS[step]}; {marks} COMMIT;")
                    finally:
                        self.connection.rollback()

    def _version(self) -> int:
        with self.transaction(writing=False):
            version: int = self.value("PRAGMA user_version")
            if self.value("PRAGMA application_id") != _APPLICATION_ID and self.value("SELECT 1 FROM sqlite_master"):
                raise StoreError(f"{self.path}: {_ADVICE['SQLITE_NOTADB']}.")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} was written by a newer Card Arena (store version {version}; this one reads up to "
                f"{len(MIGRATIONS)}). Upgrade to open it."
            )
        return version


def _warn_of_network_disk(folder: Path) -> None:
    """SQLite's write-ahead log is coordinated through shared memory, which two machines cannot share."""
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.resolve().is_relative_to(mount.mountpoint)]
    if mounts and (kind := max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype).startswith(
        _NETWORK_DISKS
    ):
        logging.getLogger("arena").warning(
            "%s is on a network disk (%s). Opening it from two machines at once can damage it: prefer a local disk.",
            *(folder, kind),
        )
