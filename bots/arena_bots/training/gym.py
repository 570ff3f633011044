"""The games as Gymnasium environments: one game against opponents, or many at once."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import Env, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from arena_bots.training.many_games import ManyGames
from arena_engine.errors import ArenaError
from arena_engine.fast.observing import LIMIT

Floats = NDArray[np.float32]
Bools = NDArray[np.bool_]
Info = dict[str, Any]


def _spaces(games: ManyGames) -> "tuple[spaces.Box[Any], spaces.Discrete[np.int64]]":
    return spaces.Box(-LIMIT, LIMIT, (games.observer.size,), np.float32), spaces.Discrete(games.setup.game.move_count)


class OneGame(Env[Floats, Any]):
    def __init__(self, games: ManyGames) -> None:
        self.setup, self.observer = games.setup, games.observer
        self.observation_space, self.action_space = _spaces(games)
        self._games = games
        self._is_over = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._games.reset(seed)
        self._is_over = False
        return self._turn()

    def step(self, action: SupportsIndex) -> tuple[Floats, float, bool, bool, Info]:
        if self._is_over:
            raise ArenaError("The game is over. Call reset() for another.")
        endings, seen = self._games.step([int(action)])
        for end in endings:
            self._is_over, seat = True, end.seat
            info = {"seat": seat, "score": end.scores[seat], "rank": end.ranks[seat], "illegal": end.illegal}
            return end.observation, end.rewards[seat], True, False, info
        return seen[0], 0.0, False, False, {"seat": int(self._games.seats()[0])}

    def action_masks(self) -> Bools:
        """True at each legal move."""
        return self._games.masks().ravel()

    def state(self) -> Floats:
        """For a critic: every seat's observation, the learner's first. A bot never has this."""
        return self._games.states().ravel()

    def _turn(self) -> tuple[Floats, Info]:
        return self._games.observations().ravel(), {"seat": int(self._games.seats()[0])}


class GamesAtOnce(VectorEnv[Floats, Any, Any]):
    """A game that ends is dealt again in the same step."""

    def __init__(self, games: ManyGames) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.setup, self.observer, self.num_envs = games.setup, games.observer, games.count
        self.single_observation_space, self.single_action_space = _spaces(games)
        self.observation_space = batch_space(self.single_observation_space, games.count)
        self.action_space = batch_space(self.single_action_space, games.count)
        self._games = games

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._games.reset(seed)
        return self._games.observations(), self._seats()

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Bools, Bools, Info]:
        games, moves = self._games, np.asarray(actions)
        if moves.shape != (games.count,) or moves.dtype.kind not in "iu":
            raise ArenaError(f"step takes {games.count} whole numbers, not {moves.dtype} of shape {moves.shape}.")
        rewards, ended = np.zeros(games.count, np.float32), np.zeros(games.count, np.bool_)
        info: Info = {}
        endings, seen = games.step_and_deal_again(moves.tolist())
        if endings:
            rows = [end.game for end in endings]
            rewards[rows], ended[rows] = [end.rewards[end.seat] for end in endings], True
            last_seen = np.full(games.count, None, object)
            for end in endings:
                last_seen[end.game] = end.observation
            final: Info = {}
            for key in ("seat", "scores", "ranks", "rewards", "illegal"):
                values = np.array([getattr(end, key) for end in endings])
                final[key], final[f"_{key}"] = np.zeros((games.count, *values.shape[1:]), values.dtype), ended.copy()
                final[key][rows] = values
            info = {
                "final_obs": last_seen,
                "_final_obs": ended.copy(),
                "final_info": final,
                "_final_info": ended.copy(),
            }
        return seen, rewards, ended, np.zeros_like(ended), info | self._seats()

    def action_masks(self) -> Bools:
        """A row for each game, true at each legal move."""
        return self._games.masks()

    def state(self) -> Floats:
        """For a critic: a row for each game with every seat's observation, the mover's first."""
        return self._games.states()

    def _seats(self) -> Info:
        return {"seat": self._games.seats(), "_seat": np.ones(self.num_envs, np.bool_)}
