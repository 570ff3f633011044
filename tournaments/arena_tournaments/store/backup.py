"""A consistent copy of a data folder that is in use."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from arena_engine.errors import ArenaError
from arena_tournaments.store.database import FILE_NAME, Database, StoreError


def back_up(db: Database, folder: Path) -> None:
    """`folder` appears whole or not at all, and is on the disk when this returns."""
    if folder.exists():
        raise ArenaError(f"{folder} exists. A backup needs a new folder.")
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.absolute().parent, prefix=".backup-") as scratch:
            copy = Path(scratch, "copy")
            copy.mkdir(mode=0o700)
            with closing(sqlite3.connect(copy / FILE_NAME)) as connection:
                db.connection.backup(connection)
                # Play may go on in the original, and publish deals that a restored copy would then play again.
                with connection:
                    connection.execute(
                        "UPDATE tournaments SET copied = ?, copied_after = (SELECT coalesce(max(id), 0) FROM matches) "
                        "WHERE state != 'finished' AND NOT endless AND copied IS NULL",
                        (time.time(),),
                    )
                    # The original may use and reveal the secret that is waiting, so a restored copy draws another.
                    connection.execute("DELETE FROM secrets WHERE tournament IS NULL")
                digests = connection.execute("SELECT DISTINCT digest FROM versions WHERE digest != ''").fetchall()
            # An archive is stored before its version is, and never changes.
            for archive in (db.archive(digest) for (digest,) in digests):
                target = copy / archive.relative_to(db.folder)
                target.parent.mkdir(exist_ok=True)
                shutil.copyfile(archive, target)
            for path in (*copy.rglob("*"), copy):
                _sync(path)
            copy.rename(folder)
        _sync(folder.absolute().parent)
    except (OSError, sqlite3.OperationalError) as error:
        raise StoreError(f"The backup to {folder} failed: {getattr(error, 'strerror', error)}.") from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
