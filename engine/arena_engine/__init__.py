"""The rules of the games: no I/O, no clock, no network."""

# The choice between compiled modules and their sources has to come before any of them is imported.
# ruff: noqa: E402

from operator import index
from typing import Any, Final, SupportsIndex

from arena_engine import native

COMPILED: Final = native.use_build()

from arena_engine.errors import ArenaError, IllegalMove
from arena_engine.game import Game, Setup
from arena_engine.games import find_game
from arena_engine.state import State, View, playout

__all__ = ["COMPILED", "ArenaError", "Game", "IllegalMove", "Setup", "State", "View", "new_game", "playout"]


def new_game(game: str, players: int = 4, seed: SupportsIndex = 0, **options: Any) -> State:
    """Deals a game. To deal many, check the options once with `find_game(game).setup(...)` and call its `new_game`."""
    return find_game(game).new_game(players, index(seed), options)
