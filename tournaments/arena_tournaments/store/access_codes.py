"""Secrets that expire: sign-in links, sessions, teams' invitations and the join link. Only their hashes are here."""

import time
from enum import StrEnum

from arena_tournaments.store.database import Database


class CodeKind(StrEnum):
    LINK = "link"
    SESSION = "session"
    INVITATION = "invitation"
    JOIN = "join"


def add(db: Database, kind: CodeKind, holder: str, hash: bytes, expires: float, most: int) -> None:
    """The holder keeps only the `most` latest of this kind."""
    with db.transaction():
        db.execute("INSERT INTO access_codes VALUES (?, ?, ?, ?)", hash, kind.value, holder, expires)
        db.execute(
            "DELETE FROM access_codes WHERE hash IN "
            "(SELECT hash FROM access_codes WHERE kind = ? AND holder = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            *(kind.value, holder, most),
        )


def holder_of(db: Database, kind: CodeKind, hash: bytes) -> str | None:
    query = "SELECT holder FROM access_codes WHERE hash = ? AND kind = ? AND expires > ?"
    holder: str | None = db.value(query, hash, kind.value, time.time())
    return holder


def exists(db: Database, kind: CodeKind) -> bool:
    return bool(db.value("SELECT 1 FROM access_codes WHERE kind = ? AND expires > ?", kind.value, time.time()))


def remove(db: Database, hash: bytes) -> None:
    db.execute("DELETE FROM access_codes WHERE hash = ?", hash)


def remove_all(db: Database, kind: CodeKind, holder: str | None = None) -> None:
    """Those of one holder, or with None everyone's."""
    db.execute("DELETE FROM access_codes WHERE kind = ?1 AND (?2 IS NULL OR holder = ?2)", kind.value, holder)
