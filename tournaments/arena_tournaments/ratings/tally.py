"""The plain counts that stand beside the ratings: matches, wins, scores and head-to-head results."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from arena_tournaments.model.results import Bools, Floats, Ints, Results
from arena_tournaments.ratings.pairs import Pairs
from arena_tournaments.ratings.table import Meeting


class Tally(NamedTuple):
    """Sums with a row per bot. `seats` and `wins` have a column per seat."""

    seats: Ints
    wins: Ints
    matches: Ints
    deals: Ints
    faults: Ints
    scored: Ints
    """The seats that count in `scores`."""
    scores: Floats


def tally_of(results: Results) -> Tally:
    size, seated = len(results.names), results.bots >= 0

    def by_seat(counted: Bools) -> Ints:
        columns = zip(results.bots.T, counted.T, strict=True)
        return np.stack([np.bincount(bots[chosen], minlength=size) for bots, chosen in columns], axis=1)

    def distinct(unit_of_match: Ints) -> Ints:
        """In how many units each bot took part, however many seats it had in each."""
        keys = np.sort((unit_of_match.astype(np.int64)[:, None] * size + results.bots)[seated])
        return np.bincount(keys[np.diff(keys, prepend=-1) != 0] % size, minlength=size)

    best = np.where(seated, results.ranks, results.ranks.max()).min(axis=1, keepdims=True)
    beaten = seated & (results.ranks > best)
    faulted = np.zeros_like(seated) if results.faulted is None else results.faulted
    # A seat that faulted was played out by a house bot, so its score is not the bot's own.
    own = seated & ~faulted & (results.scores is not None)
    scores = np.bincount(results.bots[own], None if results.scores is None else results.scores[own], size)
    return Tally(
        seats=by_seat(seated),
        wins=by_seat(seated & ~beaten & beaten.any(axis=1, keepdims=True)),
        matches=distinct(np.arange(len(results.deal))),
        deals=distinct(np.unique(results.deal, return_inverse=True)[1]),
        faults=by_seat(seated & faulted).sum(axis=1),
        scored=by_seat(own).sum(axis=1),
        scores=scores.astype(float),
    )


def shares(parts: Ints | Floats, wholes: Ints) -> list[float | None]:
    """Each part divided by its whole, or None where the whole is 0."""
    both = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [round(part / whole, 4) if whole and math.isfinite(part) else None for part, whole in both]


def points_of(pairs: Pairs) -> sparse.csr_array:
    """For each two bots on opposing sides, how often the row's finished ahead of the column's."""
    plays_in = (pairs.members > 0).astype(float)
    return plays_in.T @ (pairs.total(pairs.outcome) + pairs.total(1 - pairs.outcome).T) @ plays_in


def head_to_head(all_points: sparse.csr_array, bots: Sequence[int]) -> list[Meeting]:
    """The results between `bots`. Rows are numbered by their position in `bots`."""
    points = all_points[list(bots)][:, list(bots)].toarray()
    meetings = points + points.T
    return [
        Meeting(row=a, opponent=b, score=round(points[a, b] / meetings[a, b], 4), meetings=round(meetings[a, b]))
        for a, b in np.argwhere(np.triu(meetings, 1)).tolist()
    ]
