"""Trains the network of the house's `search` by self-play, and writes the game's `weights.bin`.

    python engine/train_search.py GAME MILLIONS_OF_MOVES

It needs the compiled engine. The method is proximal policy optimisation. An episode is one round, and its reward is the
one that the search simulates for.
"""

import itertools
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from arena_engine.game import Game, Setup
from arena_engine.games import GAMES
from arena_engine.network import FIRST_LAYER, SECOND_LAYER, weights_file
from arena_engine.options import Deck, Switch
from arena_engine.rng import Rng
from arena_engine.state import State

TABLES = 1024  # Games played side by side. One move at each of them makes a batch.
BATCHES = 40  # Played, and then learnt from.
USUAL_SETUP = 0.8  # The share of the tables with four seats and the default options.
LEARNING_RATE = 0.003  # It falls to 0 by the end.
ENTROPY = (0.06, 0.02)  # The reward for being unsure, at the start and at the end, in standard deviations of a gain.
TRACE = 0.45  # How far a move is judged by what came of it, and not by the critic's view of the seat's next turn.
CLIP = 0.25

Array = NDArray[Any]
rng = np.random.default_rng(0)


class Layer:
    """Weights, whose first row is the biases. They learn by SOAP: Adam, in the eigenbasis of their gradients."""

    def __init__(self, inputs: int, outputs: int, size: float = 1.0) -> None:
        self.weights: Array = rng.normal(0, size / inputs**0.5, (1 + inputs, outputs)).astype(np.float32)
        self.weights[0] = 0
        self.mean, self.square, self.steps = np.zeros_like(self.weights), np.zeros_like(self.weights), 0
        self.spreads = [np.zeros((side, side), np.float32) for side in self.weights.shape]

    def __call__(self, inputs: Array) -> Array:
        self.inputs = inputs
        sums: Array = inputs @ self.weights[1:]
        sums += self.weights[0]
        return sums

    def back(self, slopes: Array) -> Array:
        """The slopes of the inputs, which are rectified units, given those of the last call's outputs."""
        earlier: Array = np.dot(slopes, self.weights[1:].T)
        earlier *= self.inputs > 0
        return earlier

    def learn(self, slopes: Array, rate: float) -> None:
        gradient = np.vstack([np.ones(len(slopes), np.float32) @ slopes, self.inputs.T @ slopes])
        for spread, side in zip(self.spreads, (gradient, gradient.T), strict=True):
            spread += 0.01 * (side @ side.T - spread)
        if self.steps % BATCHES == 0:
            self.bases = [np.linalg.eigh(spread.astype(float))[1].astype(np.float32) for spread in self.spreads]
        self.steps += 1
        left, right = self.bases
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * ((left.T @ gradient @ right) ** 2 - self.square)
        typical = np.sqrt(self.square / (1 - 0.99**self.steps))
        step = left.T @ self.mean @ right / (typical + 1e-3 * typical.mean() + 1e-12)
        self.weights += rate * (left @ step.clip(-1, 1) @ right.T)


def rectified(sums: Array) -> Array:
    np.maximum(sums, 0, out=sums)
    return sums


@dataclass
class Batch:
    """A turn at each table. `moves` has a row for each legal move, and `starts` says where a table's begin."""

    positions: Array
    moves: Array
    counts: Array
    seats: Array
    rewards: dict[int, list[float]] = field(default_factory=dict)  # Every seat's, at the tables whose round then ended.
    values: Array = field(init=False)  # What the critic expected.
    chosen: Array = field(init=False)  # The row of each move made.
    logs: Array = field(init=False)  # The logarithm of its chance.
    # These three are from `judge`.
    known: Array = field(init=False)
    targets: Array = field(init=False)
    gains: Array = field(init=False)

    def __post_init__(self) -> None:
        self.starts = self.counts.cumsum() - self.counts
        self.standing = self.positions[:, 0].copy()

    def total(self, by_move: Array) -> Array:
        return np.add.reduceat(by_move, self.starts).repeat(self.counts)

    def most(self, by_move: Array) -> Array:
        return np.maximum.reduceat(by_move, self.starts).repeat(self.counts)


class Policy:
    """`Network`, for a batch at once."""

    def __init__(self, batch: Batch) -> None:
        self.position = Layer(batch.positions.shape[1], FIRST_LAYER, 0.7)
        self.move = Layer(batch.moves.shape[1], FIRST_LAYER)
        self.second = Layer(FIRST_LAYER, SECOND_LAYER)
        self.last = Layer(SECOND_LAYER, 1, 0.1)

    def log_chances(self, batch: Batch) -> Array:
        first = self.move(batch.moves)
        first += self.position(batch.positions).repeat(batch.counts, axis=0)
        preferences = self.last(rectified(self.second(rectified(first))))[:, 0]
        preferences -= batch.most(preferences)
        preferences -= np.log(batch.total(np.exp(preferences)))
        return preferences

    def learn(self, batch: Batch, entropy: float, rate: float) -> None:
        logs = np.maximum(self.log_chances(batch), -30)
        chances, ratios = np.exp(logs), np.exp(logs[batch.chosen] - batch.logs)
        pull = batch.gains * ratios.clip(0, 3) * ((ratios - 1) * np.sign(batch.gains) < CLIP)
        slopes = -chances * (pull.repeat(batch.counts) + entropy * (logs - batch.total(chances * logs)))
        slopes[batch.chosen] += pull
        last = slopes[:, None]
        second = self.last.back(last)
        first = self.second.back(second)
        rows = len(first)
        by_table = csr_array((np.ones(rows, np.float32), np.arange(rows), np.append(batch.starts, rows))) @ first
        for layer, each in ((self.last, last), (self.second, second), (self.move, first), (self.position, by_table)):
            layer.learn(each, rate)

    def stored(self, position_scale: "Scale", move_scale: "Scale") -> bytes:
        """The weights as `Network` takes them: for features that have not been standardised."""
        position, move = position_scale.undone(self.position.weights), move_scale.undone(self.move.weights)
        rows = [position[0] + move[0], position[1:], move[1:], self.second.weights, self.last.weights[1:]]
        return np.concatenate([each.ravel() for each in rows]).astype("<f4").tobytes()


class Critic:
    """The reward that the seat to move can expect."""

    def __init__(self, batch: Batch) -> None:
        self.layers = [Layer(batch.positions.shape[1], 96), Layer(96, 32), Layer(32, 1, 0.02)]

    def values(self, batch: Batch) -> Array:
        first, second, last = self.layers
        values: Array = batch.standing + 0.25 * last(rectified(second(rectified(first(batch.positions)))))[:, 0]
        return values

    def learn(self, batch: Batch, rate: float) -> None:
        slopes = [((batch.targets - self.values(batch)) * batch.known)[:, None]]
        for layer in self.layers[:0:-1]:
            slopes.insert(0, layer.back(slopes[0]))
        for layer, each in zip(self.layers, slopes, strict=True):
            layer.learn(each, rate)


class Scale:
    """Standardises columns like those of these rows."""

    def __init__(self, rows: Array) -> None:
        self.mean = rows.mean(axis=0, dtype=float).astype(np.float32)
        spread = np.maximum(rows.std(axis=0, dtype=float), np.ptp(rows, axis=0) / 8)
        self.factor = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-7).astype(np.float32)

    def apply(self, rows: Array) -> None:
        rows -= self.mean
        rows *= self.factor

    def undone(self, weights: Array) -> Array:
        scaled = weights[1:] * self.factor[:, None]
        return np.vstack([weights[0] - self.mean @ scaled, scaled])


def any_setup(game: Game) -> Setup:
    options: dict[str, Any] = {each.name: bool(rng.integers(2)) for each in game.options if isinstance(each, Switch)}
    for deck in (each for each in game.options if isinstance(each, Deck)):
        options[deck.name] = {card: int(rng.integers(2 * copies)) for card, copies in deck.default.items()}
    return game.setup(int(rng.choice([4, 6] if options.get("teams") else game.seats)), options)


class Tables:
    def __init__(self, game: Game) -> None:
        self.setups = [game.setup() if n < USUAL_SETUP * TABLES else any_setup(game) for n in range(TABLES)]
        self.seeds = itertools.count(10**9)  # Far from the deals on which the search is measured.
        self.states = [self._part_played(setup) for setup in self.setups]
        self.tactics = [game.extras.tactics() for _ in self.states]
        features = self.tactics[0].features()
        if features is None:
            raise SystemExit(f"The tactics of {game.id} have no features, so there is no network to train.")
        self.features = features

    def _part_played(self, setup: Setup) -> State:
        """Otherwise all tables would keep step, and a batch would show only one stage of the game."""
        state, tactics, chance = setup.new_game(next(self.seeds)), setup.game.extras.tactics(), Rng(0)
        choices = []
        while not state.is_over():
            if len(state.legal) > 1:
                choices.append(state.clone())
            state.play(tactics.choose(state, chance) if len(state.legal) > 1 else state.legal[0])
        return choices[int(rng.integers(len(choices)))]

    def batch(self) -> Batch:
        described = [each.describe(state, self.features) for each, state in zip(self.tactics, self.states, strict=True)]
        positions, moves = (np.frombuffer(b"".join(rows)).astype(np.float32) for rows in zip(*described, strict=True))
        counts = np.array([len(state.legal) for state in self.states])
        seats = np.array([state.to_move for state in self.states])
        return Batch(positions.reshape(TABLES, -1), moves.reshape(counts.sum(), -1), counts, seats)

    def play(self, batch: Batch, logs: Array) -> None:
        """Draws a move at each table, and plays on to the next turn that offers a choice."""
        noisy = logs - np.log(rng.standard_exponential(len(logs)))
        batch.chosen = np.flatnonzero(noisy == batch.most(noisy))
        batch.logs = logs[batch.chosen]
        for table, choice in enumerate((batch.chosen - batch.starts).tolist()):
            state = self.states[table]
            while True:
                round = state.round
                state.play(state.legal[choice])
                if state.round != round or state.to_move < 0:
                    rewards = [self.tactics[table].reward(state, seat) for seat in range(state.players)]
                    batch.rewards.setdefault(table, rewards)
                    if state.to_move < 0:
                        state = self.states[table] = self.setups[table].new_game(next(self.seeds))
                if len(state.legal) > 1:
                    break
                choice = 0


def judge(batches: list[Batch], most_seats: int) -> float:
    """Gives each move its gain over what the critic expected. It is not known for a seat's last move in `batches`."""
    tables, outcomes = np.arange(TABLES), np.full((TABLES, most_seats), np.nan, np.float32)
    for batch in reversed(batches):
        for table, rewards in batch.rewards.items():
            outcomes[table, : len(rewards)] = rewards
        outcome = outcomes[tables, batch.seats]
        batch.known = ~np.isnan(outcome)
        batch.targets = np.where(batch.known, outcome, batch.values)
        batch.gains = batch.targets - batch.values
        outcomes[tables, batch.seats] = batch.values + TRACE * batch.gains
    spread = float(np.std([batch.gains for batch in batches]))
    for batch in batches:
        batch.gains /= spread
    return spread


def train(game: Game, moves: float) -> None:
    tables, first = Tables(game), []
    for _ in range(60):
        first.append(tables.batch())
        tables.play(first[-1], -3 * first[-1].moves[:, 0])  # Roughly by the rules of thumb.
    position_scale = Scale(np.vstack([batch.positions for batch in first[::3]]))
    move_scale = Scale(np.vstack([batch.moves for batch in first[::3]]))
    policy, critic = Policy(first[0]), Critic(first[0])
    cycles = round(moves / TABLES / BATCHES)
    for cycle in range(cycles):
        batches, done = [], cycle / cycles
        for _ in range(BATCHES):
            batches.append(batch := tables.batch())
            position_scale.apply(batch.positions)
            move_scale.apply(batch.moves)
            batch.values = critic.values(batch)
            tables.play(batch, policy.log_chances(batch))
        spread = judge(batches, max(game.seats))
        for number in rng.permutation(BATCHES):
            policy.learn(batches[number], ENTROPY[0] + done * (ENTROPY[1] - ENTROPY[0]), LEARNING_RATE * (1 - done))
            critic.learn(batches[number], LEARNING_RATE * (1 - done))
        if cycle % 50 == 0 or cycle == cycles - 1:
            print(f"{done:.0%}: gains spread by {spread:.3f}, entropy {-batch.logs.mean():.2f}", flush=True)
    weights_file(tables.features.folder).write_bytes(policy.stored(position_scale, move_scale))


if __name__ == "__main__":
    train(GAMES[sys.argv[1]], float(sys.argv[2]) * 1e6)
