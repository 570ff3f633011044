"""The games that visitors and entrants may read, play and take home: the five, and those that have been played here."""

from arena.contest.refusals import NotFound
from arena_engine import Setup
from arena_engine.errors import quoted, suggest
from arena_engine.games import GAMES
from arena_engine.general.game import GeneralGame
from arena_tournaments.store import games
from arena_tournaments.store.database import Database


def offered(db: Database) -> dict[str, Setup]:
    """By id, each as it is usually played. A name from outside is only ever looked up here, and never loaded."""
    return games.setups(db) | {id: game.setup() for id, game in GAMES.items()}


def general(db: Database, id: str) -> GeneralGame:
    found = {id: setup.game for id, setup in games.setups(db).items() if isinstance(setup.game, GeneralGame)}
    if id not in found:
        raise NotFound(f"{quoted(id)} is not one of the server's own games. {suggest(id[:40], found)}")
    return found[id]
