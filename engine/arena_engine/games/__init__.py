"""The registry: the games, a folder each, and finding one by name."""

import copyreg

from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.game import Game
from arena_engine.games import dealt, null_and_void, take_that, thirteen, tightrope

__all__ = ["GAMES", "Game", "find_game"]

# In the order in which they are listed everywhere.
_MODULES = (
    tightrope,
    null_and_void,
    dealt,
    take_that,
    thirteen,
)
GAMES: dict[str, Game] = {module.GAME.id: module.GAME for module in _MODULES}


def find_game(name: str) -> Game:
    """The game with this id or published title, whatever the letter case, spacing and punctuation."""
    if name in GAMES:
        return GAMES[name]
    for game in GAMES.values():
        if _letters(name) in map(_letters, (game.id, *game.titles)):
            return game
    raise ArenaError(f"{quoted(name)} is not a game. {suggest(name[:40], GAMES)}")


# A game is pickled as its id, so that another process gets its own registry's object and not a copy.
copyreg.pickle(Game, lambda game: (find_game, (game.id,)))


def _letters(name: str) -> str:
    plain = name.casefold().replace("&", "and").replace("und", "and").replace("ä", "a").replace("ae", "a")
    return "".join(filter(str.isalnum, plain))
