"""The plain counts that stand beside the ratings: matches, wins, scores and head-to-head results."""

import math
from collections.abc import Sequence

import numpy as np

from arena_tournaments.model.results import Bools, Floats, Ints, Results
from arena_tournaments.ratings.pairs import Pairs
from arena_tournaments.ratings.table import Meeting


class Tally:
    """Arrays with an entry per bot. Those by seat have a column per seat."""

    def __init__(self, results: Results) -> None:
        self._bots = results.bots
        self._size = len(results.names)
        seated = results.bots >= 0
        best = np.where(seated, results.ranks, results.ranks.max()).min(axis=1, keepdims=True)
        self.seats = self._by_seat(seated)
        beaten = seated & (results.ranks > best)
        self.wins = self._by_seat(seated & ~beaten & beaten.any(axis=1, keepdims=True))
        self.matches = self._distinct(np.arange(len(results.deal)))
        self.deals = self._distinct(np.unique(results.deal, return_inverse=True)[1])
        faulted = np.zeros_like(seated) if results.faulted is None else results.faulted
        self.faults = self._by_seat(seated & faulted).sum(axis=1)
        self.mean_scores: list[float | None] = [None] * self._size
        if results.scores is not None:
            # A seat that faulted was played out by a house bot, so its score is not the bot's own.
            own = seated & ~faulted
            totals = np.bincount(results.bots[own], results.scores[own], self._size)
            self.mean_scores = shares(totals, self._by_seat(own).sum(axis=1))

    def _by_seat(self, counted: Bools) -> Ints:
        columns = zip(self._bots.T, counted.T, strict=True)
        return np.stack([np.bincount(bots[chosen], minlength=self._size) for bots, chosen in columns], axis=1)

    def _distinct(self, unit_of_match: Ints) -> Ints:
        """In how many units each bot took part, however many seats it had in each."""
        keys = np.sort((unit_of_match.astype(np.int64)[:, None] * self._size + self._bots)[self._bots >= 0])
        return np.bincount(keys[np.diff(keys, prepend=-1) != 0] % self._size, minlength=self._size)


def shares(parts: Ints | Floats, wholes: Ints) -> list[float | None]:
    """Each part divided by its whole, or None where the whole is 0."""
    both = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [round(part / whole, 4) if whole and math.isfinite(part) else None for part, whole in both]


def head_to_head(pairs: Pairs, bots: Sequence[int]) -> list[Meeting]:
    """The results between `bots` on opposing sides. Rows are numbered by their position in `bots`."""
    plays_in = (pairs.members[:, list(bots)] > 0).astype(float)
    won, lost = (
        (plays_in.T @ pairs.total(outcome) @ plays_in).toarray() for outcome in (pairs.outcome, 1 - pairs.outcome)
    )
    points = won + lost.T
    meetings = points + points.T
    return [
        Meeting(row=a, opponent=b, score=round(points[a, b] / meetings[a, b], 4), meetings=round(meetings[a, b]))
        for a, b in np.argwhere(np.triu(meetings, 1)).tolist()
    ]
