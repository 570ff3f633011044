"""The engine beside OpenSpiel's Hearts: four seats, one core, CPU time.

Only the players' moves are counted, and dealing is timed.
"""

import itertools
import random
import time
from collections.abc import Callable, Mapping
from statistics import geometric_mean
from typing import Any, Final

import numpy as np

from arena.bench.row import Row
from arena_bots import training
from arena_engine import ArenaError, Setup, State, playout
from arena_engine.games import GAMES

SEATS: Final = 4
POSITIONS: Final = 64
GAMES_AT_ONCE: Final = 1024
HEARTS_CHANCE_MOVES: Final = 53  # The direction of passing, then the 52 cards.
SLICE_SECONDS: Final = 0.01

# Does a little work, and says how many units that was.
Work = Callable[[], int]


def load_open_spiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise ArenaError("The benchmark needs OpenSpiel. In the checkout, run: pip install '.[bench]'") from None
    return pyspiel


def rows(seconds: float) -> list[Row]:
    """The engine's five rows, each measured for about `seconds`."""
    hearts = Hearts(load_open_spiel())
    games = {name: Ours(game.setup(SEATS)) for name, game in GAMES.items()}
    found = []
    for method, work, peer, unit, must, aim in (
        ("loop", "Random play from a Python loop", "the same loop on OpenSpiel", "moves/s", 2.5, 5.0),
        ("playout", "playout", "pyspiel.evaluate_bots", "moves/s", 3.7, 5.0),
        ("clone", "clone, mid-game", "State.clone", "clones/s", 1.0, 2.0),
        ("sample", "view.sample, mid-game", "resample_from_infostate", "samples/s", 2.0, 5.0),
        ("train", "Self-play steps with observations and masks", "a loop with its tensor", "steps/s", 2.0, 5.0),
    ):
        by_game = rates({name: getattr(side, method) for name, side in {**games, peer: hearts}.items()}, seconds)
        theirs = by_game.pop(peer)
        found.append(Row(work, peer, unit, geometric_mean(by_game.values()), theirs, must, aim, by_game))
    return found


def rates(works: Mapping[str, Work], seconds: float) -> dict[str, float]:
    """Units per CPU second for each. They take short turns, so that a busy machine slows all alike."""
    done = dict.fromkeys(works, 0)
    spent = dict.fromkeys(works, 0.0)
    while not all(spent.values()) or sum(spent.values()) < seconds:
        for name, work in works.items():
            start = time.thread_time()
            while (elapsed := time.thread_time() - start) < SLICE_SECONDS:
                done[name] += work()
            spent[name] += elapsed
    return {name: done[name] / spent[name] for name in works}


class Ours:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.seeds = itertools.count()
        self.choice = random.Random(0).choice
        self.env = training.vector_env(setup.game.id, SEATS, n=GAMES_AT_ONCE)
        self.env.reset(seed=0)
        self.numpy_rng = np.random.default_rng(0)
        self.states = [self._mid_game(seed) for seed in range(POSITIONS)] * 8
        self.views = [state.view(state.seat()) for state in self.states]

    def _mid_game(self, seed: int) -> State:
        state = self.setup.new_game(seed)
        moves = playout(state.clone(), seed)
        # Exactly half-way is often the start of a round, when there is least to copy.
        for move in moves[: len(moves) // 4 + seed * len(moves) // (2 * POSITIONS)]:
            state.apply(move)
        return state

    def loop(self) -> int:
        choice, moves = self.choice, 0
        for seed in itertools.islice(self.seeds, 8):
            state = self.setup.new_game(seed)
            while not state.is_over():
                state.apply(choice(state.legal_moves()))
                moves += 1
        return moves

    def playout(self) -> int:
        return sum(len(playout(self.setup.new_game(seed), seed)) for seed in itertools.islice(self.seeds, 16))

    def clone(self) -> int:
        for state in self.states:
            state.clone()
        return len(self.states)

    def sample(self) -> int:
        for view, seed in zip(self.views, self.seeds, strict=False):
            view.sample(seed)
        return len(self.views)

    def train(self) -> int:
        """Choosing at random from the masks is timed too, as it is for the peer."""
        masks = self.env.action_masks()
        cells = np.flatnonzero(masks)
        starts = np.searchsorted(cells, np.arange(len(masks) + 1) * masks.shape[1])
        self.env.step(cells[self.numpy_rng.integers(starts[:-1], starts[1:])] % masks.shape[1])
        return len(masks)


class Hearts:
    def __init__(self, pyspiel: Any) -> None:
        from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

        self.evaluate_bots = pyspiel.evaluate_bots
        self.game = pyspiel.load_game("hearts")
        self.observation = make_observation(self.game, INFO_STATE_OBS_TYPE)
        self.bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(SEATS)]
        self.sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
        self.seeds = itertools.count()
        self.choice = random.Random(0).choice
        self.states = [self._mid_game(number) for number in range(POSITIONS)] * 8
        self.turns = [(state, state.current_player()) for state in self.states]

    def _mid_game(self, number: int) -> Any:
        state = self.game.new_initial_state()
        for _ in range(HEARTS_CHANCE_MOVES + 16 + number * 32 // POSITIONS):
            state.apply_action(self.choice(state.legal_actions()))
        return state

    def loop(self) -> int:
        choice, moves = self.choice, 0
        for _ in range(8):
            state = self.game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(choice(state.legal_actions()))
                moves += 1
            moves -= HEARTS_CHANCE_MOVES
        return moves

    def playout(self) -> int:
        moves = 0
        for seed in itertools.islice(self.seeds, 16):
            state = self.game.new_initial_state()
            self.evaluate_bots(state, self.bots, seed)
            moves += state.move_number() - HEARTS_CHANCE_MOVES
        return moves

    def clone(self) -> int:
        for state in self.states:
            state.clone()
        return len(self.states)

    def sample(self) -> int:
        for state, seat in self.turns:
            state.resample_from_infostate(seat, self.sampler)
        return len(self.turns)

    def train(self) -> int:
        """The tensor is filled in place, which is a hundred times quicker than `information_state_tensor`."""
        choice, observation, steps = self.choice, self.observation, 0
        for _ in range(4):
            state = self.game.new_initial_state()
            while not state.is_terminal():
                if not state.is_chance_node():
                    observation.set_from(state, state.current_player())
                    steps += 1
                state.apply_action(choice(state.legal_actions()))
        return steps
