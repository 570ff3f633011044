"""What the search knows about a game: quick rules of thumb to simulate with, and what an outcome is worth.

A game may bring a subclass. The weights in those were tuned by self-play at four seats.
"""

from math import sqrt
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.chance import EVEN_ODDS, as_odds
from arena_engine.features import Features
from arena_engine.network import network_in
from arena_engine.rng import Rng
from arena_engine.state import NOBODY, State, View

NO_HORIZON: Final = 10_000
# The `swing` of a finished game. It is above 0 so that a narrow loss still scores better than a heavy one.
FINAL_BLUR: Final = 0.5
WORST_APPEAL: Final = -1e9


class Tactics:
    """This base class plays at random and judges by the score.

    A game's rules of thumb get the true state, for speed, and must read only what the seat to move may know.
    """

    def odds(self, view: View) -> vec[vec[i64]]:
        """How likely each seat is to hold each card, given how it has played: the odds for `View.sample_by`."""
        return EVEN_ODDS

    def arrange(self, guess: State, seat: i64) -> None:
        """Puts the hands that `seat` has guessed in the order in which good players would hold them."""

    def look_at(self, state: State) -> None:
        """Prepares `appeal` for the moves of this position."""

    def appeal(self, move: i64) -> float:
        """How good a move looks at a glance. Higher is better."""
        return 0.0

    def features(self) -> Features | None:
        """What the game's network reads, if it has one. It judges better than `appeal`, but far more slowly."""
        return None

    def trust(self) -> float:
        """The mean simulated reward that one point of `preferences` is worth."""
        return 0.0

    def horizon(self) -> i64:
        """The most moves in one simulation."""
        return NO_HORIZON

    def swing(self, state: State) -> float:
        """About how far the gap between two seats' merits may still move before the game ends."""
        return 1.0

    def choose(self, state: State, rng: Rng) -> i64:
        """The move that appeals most, and among equals one at random."""
        self.look_at(state)
        best_move: i64 = 0
        best = WORST_APPEAL
        equals: i64 = 0
        for move in state.legal:
            appeal = self.appeal(move)
            if appeal >= best:
                equals = equals * i64(appeal == best) + 1
                if equals == 1 or rng.below(equals) == 0:
                    best_move, best = move, appeal
        return best_move

    def appeals(self, state: State) -> vec[float]:
        self.look_at(state)
        return vec[float]([self.appeal(move) for move in state.legal])

    def describe(self, state: State, features: Features) -> tuple[vec[float], vec[float]]:
        """The numbers for the position, and for its legal moves."""
        position = features.of_position(state, self.reward(state, state.to_move), self.swing(state))
        return position, features.of_moves(state.legal, self.appeals(state))

    def preferences(self, state: State) -> vec[float]:
        """How good each legal move looks without simulating: to the network, or else to the rules of thumb."""
        features = self.features()
        if features is None:
            return self.appeals(state)
        position, moves = self.describe(state, features)
        return network_in(features.folder).preferences(position, moves, len(state.legal))

    def reward(self, state: State, seat: i64) -> float:
        """The share of the others that `seat` can expect to beat, less the share that will beat it."""
        swing = FINAL_BLUR if state.to_move == NOBODY else self.swing(state)
        own = state.merit(seat)
        total = 0.0
        for other in range(state.players):
            lead = float(own - state.merit(other))
            total += lead / sqrt(lead * lead + swing * swing)
        return total / float(state.players - 1)


def odds_from(leanings: vec[float]) -> vec[i64]:
    """One seat's odds, given roughly their logarithm for each card."""
    return as_odds(vec[float]([power(1 + max(-2.0, min(leaning, 2.0)) / 16, 16) for leaning in leanings]))


def power(base: float, exponent: i64) -> float:
    """Unlike `**`, this gives the same bits with every C library."""
    result = 1.0
    for _factor in range(exponent):
        result *= base
    return result
