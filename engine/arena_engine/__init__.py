"""The rules of the games: no clock and no network."""

# The choice between compiled modules and their sources has to come before any of them is imported.
# ruff: noqa: E402

from operator import index
from os import PathLike
from typing import Any, Final, SupportsIndex

from arena_engine import native

COMPILED: Final = native.use_build()

from arena_engine.errors import ArenaError, IllegalMove
from arena_engine.game import Game, Setup
from arena_engine.games import GAMES
from arena_engine.state import State, View, playout

__all__ = [
    "COMPILED",
    "ArenaError",
    "Game",
    "IllegalMove",
    "Setup",
    "State",
    "View",
    "load_game",
    "new_game",
    "playout",
]


def load_game(name: str | PathLike[str] | Game) -> Game:
    """One of the five, `openspiel:NAME`, an installed game, or the game in a file or folder, whose code it runs."""
    if isinstance(name, str) and name in GAMES:
        return GAMES[name]
    from arena_engine.general import loading  # A bot that plays the five starts sooner without it.

    return loading.load_game(name)


def new_game(game: str, players: int | None = 4, seed: SupportsIndex = 0, **options: Any) -> State:
    """Deals a game. To deal many, check the options once with `load_game(game).setup(...)` and call its `new_game`."""
    return load_game(game).new_game(players, index(seed), options)
