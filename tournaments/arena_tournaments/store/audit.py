"""The audit log: who did what, and when. Nothing but an erasure ever changes a line of it."""

import time
from typing import NamedTuple

from arena_tournaments.store.database import Database


class Line(NamedTuple):
    id: int
    time: float
    # A person's id, and their name as it is now. Both are empty for a command that opened the data folder.
    actor: str
    actor_name: str
    action: str
    team: str
    person: str
    detail: str


def add(db: Database, actor: str, action: str, team: str = "", person: str = "", detail: str = "") -> None:
    db.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?)", time.time(), actor, action, team, person, detail)


def has_since(db: Database, since: float, actor: str, action: str, team: str, detail: str) -> bool:
    query = "SELECT 1 FROM audit WHERE actor = ? AND time > ? AND action = ? AND team = ? AND detail = ?"
    return bool(db.value(query, actor, since, action, team, detail))


def latest(db: Database, count: int, before: int | None = None, team: str = "") -> list[Line]:
    """Newest first, from those with an id below `before`."""
    query = """
        SELECT audit.id, time, actor, coalesce(name, actor), action, audit.team, person, detail
        FROM audit LEFT JOIN people ON people.id = actor
        WHERE (?1 IS NULL OR audit.id < ?1) AND ?2 IN ('', audit.team) ORDER BY audit.id DESC LIMIT ?3
    """
    return [Line(*row) for row in db.rows(query, before, team, count)]
