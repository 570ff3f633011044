"""The audit log. A change is logged in its own transaction, so the one is never stored without the other."""

import time
from datetime import UTC, datetime
from functools import cache
from typing import Final

from arena.contest.rights import Caller
from arena_tournaments.store import audit as stored
from arena_tournaments.store.audit import Line
from arena_tournaments.store.database import Database

LINES_PER_PAGE: Final = 200
# A page that keeps itself fresh reads the same thing again and again.
_SAME_READING_SECONDS: Final = 600


def record(db: Database, caller: Caller, action: str, team: str = "", person: str = "", detail: str = "") -> None:
    """A person goes in `person`, by id, and never in `detail`, so that an erasure finds them."""
    stored.add(db, caller.signed_in().id, action, team, person, detail)


def record_reading(db: Database, caller: Caller, action: str, team: str = "", detail: str = "") -> None:
    """Logs what the staff read. Call it outside any transaction that writes."""
    line = (caller.signed_in().id, action, team)
    if caller.is_staff and not stored.has_since(
        apart := _apart(db), time.time() - _SAME_READING_SECONDS, *line, detail
    ):
        stored.add(apart, *line, detail=detail)


def lines(db: Database, caller: Caller, before: int | None = None, team: str = "") -> list[Line]:
    """A page of them, newest first."""
    caller.organiser()
    return stored.latest(db, LINES_PER_PAGE, before, team)


def in_utc(moment: float | None) -> str:
    return "none" if moment is None else f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC"


@cache
def _apart(db: Database) -> Database:
    """A page is read from the store as it was at one moment, and that connection cannot write."""
    return Database(db.folder)
