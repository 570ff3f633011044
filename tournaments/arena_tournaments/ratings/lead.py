"""How far one bot is ahead of another, when it takes one seat and copies of the other take the rest."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, variance


class Lead:
    """`sides` gives each seat's side. `drop_ties` is for a game in which all but the loser tie."""

    def __init__(self, sides: Sequence[int], drop_ties: bool) -> None:
        # Each deal's score, from 0 to 1.
        self.by_deal: list[float] = []
        self._sides = tuple(sides)
        self._drop_ties = drop_ties
        self._even_odds = len(set(sides)) - 1 if drop_ties else 1
        # A deal's score takes few distinct values, so a step costs the same however many deals there are.
        self._scores: Counter[float] = Counter()

    def add_deal(self, matches: Iterable[tuple[int, Sequence[int]]]) -> None:
        """Counts one whole deal: for each of its matches, the bot's seat and the ranks of all seats."""
        self.by_deal.append(round(fmean(self._match_score(seat, ranks) for seat, ranks in matches), 12))
        self._scores[self.by_deal[-1]] += 1

    @property
    def deals(self) -> int:
        return len(self.by_deal)

    @property
    def score(self) -> float:
        """The bot's mean score, from 0 to 1. Equal bots average `expected_score(0)`."""
        return self._total() / self.deals if self.deals else self.expected_score(0)

    @property
    def elo(self) -> float:
        mean, _ = self._moments()
        return 400 * math.log10(mean / (1 - mean) / self._even_odds)

    @property
    def error(self) -> float:
        """Half the width of the 95% interval of `elo`, for a number of deals that was fixed beforehand."""
        _, spread = self._moments()
        return 1.96 * math.sqrt(spread / (self.deals + 1)) * self._elo_per_score()

    def gain_over(self, other: "Lead") -> tuple[float, float]:
        """The difference in Elo and its 95% error. Both played the same deals, so much of their luck cancels."""
        ours, theirs = self._elo_per_score(), other._elo_per_score()
        gaps = [ours * a - theirs * b for a, b in zip(self.by_deal, other.by_deal, strict=True)]
        return self.elo - other.elo, 1.96 * math.sqrt(variance(gaps) / self.deals)

    def expected_score(self, elo: float) -> float:
        """The mean score of a bot that is `elo` ahead."""
        return self._even_odds / (self._even_odds + math.pow(10, -elo / 400))

    def _match_score(self, seat: int, ranks: Sequence[int]) -> float:
        by_side = dict(zip(self._sides, ranks, strict=True))
        own = by_side.pop(self._sides[seat])
        others = list(by_side.values())
        if self._drop_ties:
            return 1.0 if own < max(others) else 1 - 1 / (1 + others.count(own))
        return (sum(own < other for other in others) + others.count(own) / 2) / len(others)

    def _elo_per_score(self) -> float:
        mean, _ = self._moments()
        return 400 / math.log(10) / (mean * (1 - mean))

    def _total(self) -> float:
        return sum(score * count for score, count in self._scores.items())

    def _moments(self) -> tuple[float, float]:
        """The scores' mean and variance, with one imagined even deal that keeps 0% and 100% finite."""
        even = self.expected_score(0)
        mean = (self._total() + even) / (self.deals + 1)
        squares = sum(count * (score - mean) ** 2 for score, count in self._scores.items())
        return mean, (squares + even * (1 - even)) / (self.deals + 1)
