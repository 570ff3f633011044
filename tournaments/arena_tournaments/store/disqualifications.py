"""Disqualified teams. Their matches stay in the store, and tables and pages leave them out."""

import json
from collections.abc import Iterator
from typing import Final

from arena_tournaments.store.database import Database

# Parts of queries: the entrants of disqualified teams, their ids in event ?1, and the deals that they played there.
_ENTRANTS: Final = "entrants JOIN teams ON teams.name = owner AND disqualified IS NOT NULL"
_GONE: Final = f"SELECT id FROM {_ENTRANTS} WHERE tournament = (SELECT tournament FROM events WHERE id = ?1)"
_DEALS: Final = f"SELECT deal FROM appearances WHERE event = ?1 AND entrant IN ({_GONE})"


def reasons(db: Database) -> dict[str, str]:
    """By team."""
    return dict(db.rows("SELECT name, disqualified FROM teams WHERE disqualified IS NOT NULL ORDER BY name"))


def set_reason(db: Database, team: str, reason: str | None) -> None:
    """None lets the team back in. Either way, every table of a tournament that it was in is due for a fit."""
    with db.transaction():
        db.execute("UPDATE teams SET disqualified = ? WHERE name = ?", reason, team)
        query = "UPDATE events SET revision = revision + 1 WHERE tournament IN "
        db.execute(f"{query} (SELECT tournament FROM entrants WHERE owner = ?)", team)


def entrants_of(db: Database, tournament: int) -> dict[int, str]:
    """The team of each disqualified entrant, by the entrant's id."""
    return dict(db.rows(f"SELECT id, owner FROM {_ENTRANTS} WHERE tournament = ?", tournament))


def counted_deal(row: str) -> str:
    """A condition for a query whose first value is an event: that no disqualified entrant played the row's deal."""
    return f"NOT EXISTS (SELECT 1 FROM appearances WHERE event = ?1 AND deal = {row}.deal AND entrant IN ({_GONE}))"


def deals_left_out(db: Database, event: int) -> dict[int, int]:
    """For each entrant, how many of its deals had a disqualified one at the table."""
    query = f"SELECT entrant, count(*) FROM appearances WHERE event = ?1 AND deal IN ({_DEALS}) GROUP BY entrant"
    return dict(db.rows(query, event)) if db.value(_GONE, event) else {}


def faults_left_out(db: Database, event: int) -> Iterator[tuple[int, str]]:
    """The entrant and the kind of each fault in those deals."""
    query = f"SELECT outcome, faults FROM matches WHERE event = ?1 AND deal IN ({_DEALS}) AND faults IS NOT NULL"
    for outcome, faults in db.rows(query, event):
        for seat, _, kind, _ in json.loads(faults):
            yield int.from_bytes(outcome[4 * seat :][:4], "little"), kind
