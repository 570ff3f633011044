"""The general games that a user has asked for, by a flag or by playing them in their data folder."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from arena_engine import Game, load_game
from arena_tournaments.store import games
from arena_tournaments.store.database import FILE_NAME, Database


class OwnGames:
    """Those in which a record may find its game. The data folder is opened only if a record needs it."""

    def __init__(self, named: Sequence[str] | None, data: Path) -> None:
        self._named = [load_game(name) for name in named or ()]
        self._data = data

    def __iter__(self) -> Iterator[Game]:
        yield from self._named
        yield from self._stored

    @cached_property
    def _stored(self) -> list[Game]:
        return list(games.every(Database(self._data))) if (self._data / FILE_NAME).is_file() else []
