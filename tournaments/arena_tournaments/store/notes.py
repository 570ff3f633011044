"""Bots' notes in the store: beside each replay, and their numbers as totals."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Final, NamedTuple

from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.model.notes import MatchNote, Note
from arena_tournaments.store.database import Database

# For each event. Past it, an uploaded or dialled-in bot's notes only add to its totals, so it cannot fill the disk.
MAX_OWNED_BYTES: Final = 4 << 20
MAX_TOTALS: Final = 64


class Total(NamedTuple):
    """Of one bot's numbers of one name: how many moves had one, and their sum."""

    name: str
    moves: int
    total: float

    @property
    def mean(self) -> float:
        return self.total / self.moves


def keep(connection: sqlite3.Connection, event: int, matches: Sequence[PlayedMatch]) -> None:
    """Call it once the matches and their tallies are stored."""
    if not (noted := [match for match in matches if match.notes]):
        return
    query = """
        SELECT entrant, note_bytes FROM tallies JOIN events ON events.id = event
        JOIN entrants ON entrants.tournament = events.tournament AND entrants.id = entrant
        WHERE event = ? AND owner IS NOT NULL
    """
    used: dict[int, int] = dict(connection.execute(query, (event,)))
    for match in noted:
        is_full = [used.get(entrant, 0) >= MAX_OWNED_BYTES for entrant in match.seats]
        kept = [each for each in match.notes if not is_full[each.seat]]
        for seat, _, note in kept:
            if match.seats[seat] in used:
                used[match.seats[seat]] += note.size
        connection.execute(
            "UPDATE replays SET notes = ? "
            "WHERE match = (SELECT id FROM matches WHERE event = ? AND deal = ? AND rotation = ?)",
            (json.dumps(kept, ensure_ascii=False) if kept else None, event, match.deal, match.rotation),
        )
    connection.executemany(
        "UPDATE tallies SET note_bytes = ? WHERE event = ? AND entrant = ?",
        ((size, event, entrant) for entrant, size in used.items()),
    )
    _add_to_totals(connection, event, noted)


def read(text: str | None) -> list[MatchNote]:
    return [MatchNote(seat, turn, Note(*note)) for seat, turn, note in json.loads(text)] if text else []


def totals(db: Database, event: int) -> dict[int, list[Total]]:
    """By entrant."""
    found: dict[int, list[Total]] = defaultdict(list)
    query = "SELECT entrant, name, moves, total FROM note_totals WHERE event = ? ORDER BY entrant, name"
    for entrant, *total in db.rows(query, event):
        found[entrant].append(Total(*total))
    return dict(found)


def _add_to_totals(connection: sqlite3.Connection, event: int, matches: Sequence[PlayedMatch]) -> None:
    names: dict[int, set[str]] = defaultdict(set)
    for entrant, name in connection.execute("SELECT entrant, name FROM note_totals WHERE event = ?", (event,)):
        names[entrant].add(name)
    moves: Counter[tuple[int, str]] = Counter()
    sums: dict[tuple[int, str], float] = defaultdict(float)
    for match in matches:
        for seat, _, note in match.notes:
            entrant = match.seats[seat]
            for name, value in note.numbers.items():
                if name in names[entrant] or len(names[entrant]) < MAX_TOTALS:
                    names[entrant].add(name)
                    moves[entrant, name] += 1
                    sums[entrant, name] += value
    connection.executemany(
        "INSERT INTO note_totals VALUES (?, ?, ?, ?, ?) ON CONFLICT (event, entrant, name) DO UPDATE "
        "SET moves = moves + excluded.moves, total = total + excluded.total",
        ((event, *key, count, sums[key]) for key, count in moves.items()),
    )
