"""The games as reinforcement-learning environments. Only `env` needs PettingZoo; `Observer` needs just numpy."""

from typing import TYPE_CHECKING, Any

from arena_bots.training.observation import Observer
from arena_engine.errors import ArenaError
from arena_engine.games import find_game

if TYPE_CHECKING:
    from arena_bots.training.environment import CardGameEnv

__all__ = ["Observer", "env", "observer"]


def env(game: str, players: int = 4, render_mode: str | None = None, **options: Any) -> "CardGameEnv":
    """A PettingZoo AEC environment of the game. Its options are keywords, as for `new_game`."""
    try:
        from arena_bots.training.environment import CardGameEnv
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("gymnasium", "pettingzoo"):
            raise
        raise ArenaError(
            "The training environments need PettingZoo. In the project's folder, run: pip install '.[train]'"
        ) from None
    return CardGameEnv(find_game(game).setup(players, options), render_mode)


def observer(game: str, players: int = 4, **options: Any) -> Observer:
    """What turns a bot's views into the observations that `env` gives for the same arguments."""
    return Observer(find_game(game).setup(players, options))
