"""Is the new bot better? A sequential probability ratio test that is fed one deal at a time.

The new bot takes one seat and copies of the old one take the rest, in every rotation of a deal. The likelihoods
are empirical, so nothing is assumed about how a deal's scores are spread.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Final, Literal

from arena_engine.errors import ArenaError
from arena_tournaments.ratings.lead import Lead

Verdict = Literal["better", "not better", "undecided"]

MAX_ELO: Final = 1000.0

_BISECTIONS: Final = 24


class SequentialTest(Lead):
    """Weighs "the new bot is `elo1` ahead" against "it is `elo0` ahead".

    `alpha` is the chance of "better" for a lead of `elo0`, and `beta` that of "not better" for a lead of `elo1`.
    """

    def __init__(
        self, sides: Sequence[int], drop_ties: bool, elo0: float = 0.0, elo1: float = 20.0, alpha: float = 0.05,
        beta: float = 0.05,
    ) -> None:  # fmt: skip
        if not -MAX_ELO <= elo0 < elo1 <= MAX_ELO:
            raise ArenaError(f"elo0 ({elo0:g}) must be below elo1 ({elo1:g}), and both within {MAX_ELO:g} of 0.")
        for name, rate in (("alpha", alpha), ("beta", beta)):
            if not 0 < rate < 0.5:
                raise ArenaError(f"{name} ({rate:g}) must be above 0 and below 0.5. For 5%, write 0.05.")
        super().__init__(sides, drop_ties)
        self.elo0, self.elo1, self.alpha, self.beta = elo0, elo1, alpha, beta
        # It stops when the log-likelihood ratio leaves these bounds.
        self.lower, self.upper = math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)
        self.llr = 0.0

    def add_deal(self, matches: Iterable[tuple[int, Sequence[int]]]) -> None:
        """Deals must come in scheduled order. Those that come after the verdict are ignored."""
        if not self.decided:
            super().add_deal(matches)
            self.llr = self._evidence_against(self.elo0) - self._evidence_against(self.elo1)

    @property
    def decided(self) -> bool:
        return not self.lower < self.llr < self.upper

    @property
    def verdict(self) -> Verdict:
        if not self.decided:
            return "undecided"
        return "better" if self.llr > 0 else "not better"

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
