"""A position and its legal moves as rows of numbers, which is how a `Network` reads them."""

from math import sqrt
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.state import State

HOPELESS: Final = 6.0  # A move whose appeal is further than this below the best is simply bad.


class Features:
    """Each game's subclass adds equally many numbers for every position, and for every move, at any number of seats.

    It gets the true state, for speed, and must read only what the seat to move may know. The game's network is trained
    on these very numbers, so any change to them calls for `train_search.py`.
    """

    def __init__(self, folder: str) -> None:
        self.folder = folder  # The game's, in which its network is.
        self.numbers = vec[float]()

    def of_position(self, state: State, reward: float, swing: float) -> vec[float]:
        """The first is the `reward` as things stand."""
        self.numbers = vec[float](capacity=128)
        self.add(reward)
        self.count(state.players)
        self.add(1 / swing)
        for other in neighbours(state):
            lead = float(state.merit(state.to_move) - state.merit(other))
            ahead = lead / sqrt(lead * lead + swing * swing)
            self.add(ahead)
            self.add(ahead * ahead)
        self.describe_position(state)
        return self.numbers

    def of_moves(self, moves: vec[i64], appeals: vec[float]) -> vec[float]:
        """One row after another. Call `of_position` first."""
        self.numbers = vec[float](capacity=48 * len(moves))
        best = appeals[0]
        for appeal in appeals:
            best = max(best, appeal)
        for i in range(i64(len(moves))):
            behind = best - appeals[i]
            self.add(min(behind, HOPELESS))
            self.add(1 / (1 + 4 * behind))
            self.describe_move(moves[i])
        return self.numbers

    def describe_position(self, state: State) -> None:
        raise NotImplementedError

    def describe_move(self, move: i64) -> None:
        raise NotImplementedError

    def add(self, number: float) -> None:
        self.numbers = append(self.numbers, number)

    def count(self, number: i64) -> None:
        self.add(float(number))

    def flag(self, holds: bool) -> None:
        self.add(float(i64(holds)))

    def mean(self, total: i64, count: i64) -> None:
        self.add(float(total) / float(max(count, i64(1))))


def neighbours(state: State) -> vec[i64]:
    """The two seats after the one to move, and the one before it. With fewer than four seats, some are the same."""
    seat, last = state.to_move, state.players - 1
    return vec[i64]([state.left_of(seat), state.left_of(seat, min(last, i64(2))), state.left_of(seat, last)])
