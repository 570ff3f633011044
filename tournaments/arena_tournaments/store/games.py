"""General games, kept by content beside their results. Reading one runs none of its code."""

import json
from collections.abc import Iterator
from functools import lru_cache

from arena_engine import Game, Setup
from arena_engine.games import GAMES
from arena_engine.general.game import GeneralGame
from arena_engine.general.loading import packed, unpacked
from arena_tournaments.store.database import Database


def keep(db: Database, game: Game) -> None:
    if isinstance(game, GeneralGame):
        db.execute("INSERT OR REPLACE INTO games VALUES (?, ?, ?)", game.digest, *packed(game))


def find(db: Database, id: str, digest: str = "") -> Game:
    return _stored(db, digest) if digest else GAMES[id]


def every(db: Database) -> Iterator[Game]:
    """Those that tournaments have played, the latest first."""
    for (digest,) in db.rows("SELECT digest FROM events WHERE digest != '' GROUP BY digest ORDER BY max(id) DESC"):
        yield _stored(db, digest)


def setups(db: Database) -> dict[str, Setup]:
    """For each general game's id: how the ladder plays it, or else how it was played last."""
    closed = json.loads(db.value("SELECT value FROM settings WHERE name = 'closed_events'") or "[]")
    query = """
        SELECT events.id, endless, game, digest, players, options
        FROM events JOIN tournaments ON tournaments.id = tournament WHERE digest != '' ORDER BY events.id
    """
    rows = sorted(db.rows(query), key=lambda row: bool(row[1]) and row[0] not in closed)
    latest = {id: rest for _, _, id, *rest in rows}
    return {
        id: _stored(db, digest).known_setup(players, json.loads(options))
        for id, (digest, players, options) in latest.items()
    }


@lru_cache(maxsize=256)
def _stored(db: Database, digest: str) -> Game:
    ((description, archive),) = db.rows("SELECT description, archive FROM games WHERE digest = ?", digest)
    return unpacked(description, archive)
