"""Any of the games as a PettingZoo environment, in which the agents take turns."""

from random import Random
from typing import Any, Final, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena_bots.training.many_games import rewards_of
from arena_bots.training.observation import Observer
from arena_engine import Setup, State, View
from arena_engine.errors import ArenaError, suggest
from arena_engine.fast.observing import LIMIT

RENDER_MODES: Final = ("ansi", "human")


class CardGameEnv(AECEnv):  # type: ignore[misc]
    """Seat N is the agent `player_N`. An action is a move's number, and the only reward comes at the end."""

    def __init__(self, setup: Setup, render_mode: str | None = None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ArenaError(f"{render_mode!r} is not a render mode. {suggest(str(render_mode), RENDER_MODES)}")
        super().__init__()
        name = f"{setup.game.id.replace('-', '_')}_v0"
        self.metadata = {"name": name, "render_modes": list(RENDER_MODES), "is_parallelizable": False}
        self.render_mode = render_mode
        self.setup = setup
        self.possible_agents = [f"player_{seat}" for seat in range(setup.players)]
        self.observer = Observer(setup)
        size, moves = self.observer.size, setup.game.move_count
        self.action_spaces = {agent: spaces.Discrete(moves) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-LIMIT, LIMIT, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (moves,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds = Random()
        self._state: State | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed deals what `new_game` deals for it, and fixes the deals of later resets that give none."""
        if seed is not None:
            self._seeds.seed(int(seed))
        self._state = self.setup.new_game(self._seeds.getrandbits(128) if seed is None else int(seed))
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[self._state.seat()]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}

    def step(self, action: SupportsIndex | None) -> None:
        """An illegal action raises `IllegalMove` and changes nothing."""
        state = self._game()
        if state.is_over():
            self._was_dead_step(action)
            return
        if action is None:
            raise ArenaError(f"{self.agent_selection} has to move. None is only for an agent whose game is over.")
        state.apply(action)
        if state.is_over():
            self._finish(state)
        else:
            self.agent_selection = self.possible_agents[state.seat()]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        """The mask is all 0 for an agent whose turn it is not."""
        view = self.view(agent)
        legal = self._game().legal_moves() if view.seat == view.to_move else []
        return {"observation": self.observer.observe(view), "action_mask": self.observer.mask(legal)}

    def view(self, agent: str) -> View:
        """The engine's view that the observation is made from, as a house bot takes it."""
        return self._game().view(self.possible_agents.index(agent))

    def render(self) -> str | None:
        """The view of the agent to move."""
        text = str(self.view(self.agent_selection))
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._state = None

    def _game(self) -> State:
        if self._state is None:
            raise ArenaError("There is no game yet. Call reset() first.")
        return self._state

    def _finish(self, state: State) -> None:
        scores, ranks = state.scores(), state.ranks()
        self.rewards = dict(zip(self.possible_agents, rewards_of(tuple(ranks), tuple(self.setup.sides)), strict=True))
        for seat, agent in enumerate(self.possible_agents):
            self.terminations[agent] = True
            self.infos[agent] = {"score": scores[seat], "rank": ranks[seat]}
        self._accumulate_rewards()
