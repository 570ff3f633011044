"""The games as reinforcement-learning environments. They need the `train` extra; `Observer` needs just numpy."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from arena_bots.training.many_games import ManyGames, Opponents
from arena_bots.training.observation import Observer
from arena_engine.errors import ArenaError
from arena_engine.games import find_game

if TYPE_CHECKING:
    from arena_bots.training.environment import CardGameEnv
    from arena_bots.training.gym import GamesAtOnce, OneGame

__all__ = ["Observer", "env", "gym_env", "observer", "vector_env"]


def env(game: str, players: int = 4, render_mode: str | None = None, **options: Any) -> "CardGameEnv":
    """A PettingZoo AEC environment of the game. Its options are keywords, as for `new_game`."""
    with _needing_the_extra():
        from arena_bots.training.environment import CardGameEnv
    return CardGameEnv(find_game(game).setup(players, options), render_mode)


def gym_env(
    game: str, players: int = 4, *, opponents: Opponents = "greedy", seat: int | None = None, **options: Any
) -> "OneGame":
    """A Gymnasium environment in which one seat learns. For each game, the other seats are drawn from `opponents`."""
    with _needing_the_extra():
        from arena_bots.training.gym import OneGame
    if not opponents:
        raise ArenaError("gym_env needs opponents. For self-play, use vector_env.")
    return OneGame(ManyGames(find_game(game).setup(players, options), 1, opponents, seat))


def vector_env(
    game: str,
    players: int = 4,
    *,
    n: int = 1024,
    opponents: Opponents | None = None,
    seat: int | None = None,
    **options: Any,
) -> "GamesAtOnce":
    """A Gymnasium vector environment of `n` games. With no opponents it is self-play: every seat's turn is a step."""
    with _needing_the_extra():
        from arena_bots.training.gym import GamesAtOnce
    return GamesAtOnce(ManyGames(find_game(game).setup(players, options), n, opponents, seat))


def observer(game: str, players: int = 4, **options: Any) -> Observer:
    """What turns a bot's views into the observations that `env` gives for the same arguments."""
    return Observer(find_game(game).setup(players, options))


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("gymnasium", "pettingzoo"):
            raise
        raise ArenaError(
            "The training environments need Gymnasium and PettingZoo. In the project's folder, run: "
            "pip install '.[train]'"
        ) from None
