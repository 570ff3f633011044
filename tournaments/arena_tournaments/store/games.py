"""General games, kept by content beside their results. Reading one runs none of its code."""

from collections.abc import Iterator
from functools import lru_cache

from arena_engine import Game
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


@lru_cache(maxsize=256)
def _stored(db: Database, digest: str) -> Game:
    ((description, archive),) = db.rows("SELECT description, archive FROM games WHERE digest = ?", digest)
    return unpacked(description, archive)
