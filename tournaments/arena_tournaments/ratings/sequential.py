"""Is the new bot better? A sequential probability ratio test that is fed one deal at a time.

The new bot takes one seat and copies of the old one take the rest, in every rotation of a deal. The likelihoods
are empirical, so nothing is assumed about how a deal's scores are spread.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Final, Literal

from arena_engine.errors import ArenaError

Verdict = Literal["better", "not better", "undecided"]

BOUND: Final = math.log(0.95 / 0.05)
"""The test stops when the log-likelihood ratio passes plus or minus this: a 5% error each way."""
MAX_ELO: Final = 1000.0

_BISECTIONS: Final = 24


class SequentialTest:
    """Weighs "the new bot is `elo1` ahead" against "it is `elo0` ahead".

    `sides` gives each seat's side. `drop_ties` is for a game in which all but the loser tie.
    """

    def __init__(self, sides: Sequence[int], drop_ties: bool, elo0: float = 0.0, elo1: float = 20.0) -> None:
        if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
            raise ArenaError(f"elo0 ({elo0:g}) must be below elo1 ({elo1:g}), and both within {MAX_ELO:g} of 0.")
        self.elo0, self.elo1 = elo0, elo1
        self.deals = 0
        self.llr = 0.0
        self._sides = tuple(sides)
        self._drop_ties = drop_ties
        self._even_odds = len(set(sides)) - 1 if drop_ties else 1
        # A deal's score takes few distinct values, so a step costs the same however long the test has run.
        self._scores: Counter[float] = Counter()

    def add_deal(self, matches: Iterable[tuple[int, Sequence[int]]]) -> None:
        """Counts one whole deal: for each of its matches, the new bot's seat and the ranks of all seats.

        Deals must come in scheduled order. Those that come after the verdict are ignored.
        """
        if self.decided:
            return
        self._scores[round(fmean(self._match_score(seat, ranks) for seat, ranks in matches), 12)] += 1
        self.deals += 1
        self.llr = self._evidence_against(self.elo0) - self._evidence_against(self.elo1)

    @property
    def decided(self) -> bool:
        return abs(self.llr) >= BOUND

    @property
    def verdict(self) -> Verdict:
        if not self.decided:
            return "undecided"
        return "better" if self.llr > 0 else "not better"

    @property
    def score(self) -> float:
        """The new bot's mean score, from 0 to 1. Equal bots average `expected_score(0)`."""
        return self._total() / self.deals if self.deals else self.expected_score(0)

    @property
    def elo(self) -> float:
        """How far the new bot is ahead of the old one."""
        mean, _ = self._moments()
        return 400 * math.log10(mean / (1 - mean) / self._even_odds)

    @property
    def error(self) -> float:
        """Half the width of the 95% interval of `elo`, with no allowance for having stopped at a verdict."""
        mean, variance = self._moments()
        return 1.96 * math.sqrt(variance / (self.deals + 1)) * 400 / math.log(10) / (mean * (1 - mean))

    def expected_score(self, elo: float) -> float:
        """The mean score of a new bot that is `elo` ahead."""
        return self._even_odds / (self._even_odds + math.pow(10, -elo / 400))

    def _match_score(self, seat: int, ranks: Sequence[int]) -> float:
        by_side = dict(zip(self._sides, ranks, strict=True))
        own = by_side.pop(self._sides[seat])
        others = list(by_side.values())
        if self._drop_ties:
            return 1.0 if own < max(others) else 1 - 1 / (1 + others.count(own))
        return (sum(own < other for other in others) + others.count(own) / 2) / len(others)

    def _evidence_against(self, elo: float) -> float:
        """The greatest sum of `ln(1 + m (score - expected))` over the `m` that keep every possible term defined."""
        expected = self.expected_score(elo)
        gaps = [(score - expected, count) for score, count in self._scores.items()]
        # Bisection, because the best m can lie at an end of its range, where Newton's method goes astray.
        low, high = -1 / (1 - expected), 1 / expected
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            slope = 0.0
            for gap, count in gaps:
                slope += count * gap / (1 + middle * gap)
            low, high = (middle, high) if slope > 0 else (low, middle)
        return sum(count * math.log1p((low + high) / 2 * gap) for gap, count in gaps)

    def _total(self) -> float:
        return sum(score * count for score, count in self._scores.items())

    def _moments(self) -> tuple[float, float]:
        """The scores' mean and variance, with one imagined even deal that keeps 0% and 100% finite."""
        even = self.expected_score(0)
        mean = (self._total() + even) / (self.deals + 1)
        squares = sum(count * (score - mean) ** 2 for score, count in self._scores.items())
        return mean, (squares + even * (1 - even)) / (self.deals + 1)
