"""A ladder's old matches, kept as sums, so that a fit reads only the recent ones.

Ratings and counts come out as from a fit of all matches. Errors differ slightly, because an old deal's share of them
is worked out once, from the ratings of that time.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from arena_tournaments.model.results import Floats, Ints, Results
from arena_tournaments.ratings.evidence import Evidence, evidence_of
from arena_tournaments.ratings.fit import ELO_PER_UNIT, Fit, PairTotals, Solve, likeliest, spread_over_deals
from arena_tournaments.ratings.pairs import pairs_of
from arena_tournaments.ratings.tally import Tally


class RunningTotals:
    """Every `Results` that it is given must hold a match, and begin its names with those of the one before."""

    def __init__(self, drop_ties: bool, prior: float) -> None:
        self._drop_ties = drop_ties
        self._precision = (ELO_PER_UNIT / prior) ** 2
        self._evidence: Evidence | None = None
        self._totals = PairTotals(sparse.csr_array((0, 0)), np.empty(0), np.empty(0))
        self._spread = sparse.csr_array((0, 0))
        # Each fit starts from the last.
        self._strengths: Floats = np.empty(0)

    def add(self, results: Results) -> None:
        """These deals count from now on, and are not to be given again."""
        self._evidence, self._totals, self._spread, _ = self._with(results)

    def fit_with(self, recent: Results, wanted: Iterable[int]) -> tuple[Evidence, Fit]:
        """From the old matches and `recent`, for those of the `wanted` bots that have played."""
        evidence, _, spread, solve = self._with(recent)
        played = (bot for bot in set(wanted) if evidence.tally.deals[bot])
        bots = np.array(sorted(played, key=recent.names.__getitem__), int)
        columns = solve(_picking(bots, len(recent.names)).T.toarray())
        covariance = columns.T @ (spread @ columns + self._precision * columns)
        return _only(evidence, bots), Fit(self._strengths[bots], covariance)

    def _with(self, results: Results) -> tuple[Evidence, PairTotals, sparse.csr_array, Solve]:
        size, pairs = len(results.names), pairs_of(results, self._drop_ties)
        old, new = self._totals, PairTotals.of(pairs)
        totals = PairTotals(
            sparse.vstack([_resized(old.contrasts, len(old.played), size), new.contrasts], format="csr"),
            np.concatenate([old.played, new.played]),
            np.concatenate([old.won, new.won]),
        )
        self._strengths, solve = likeliest(totals, self._precision, _padded(self._strengths, size), _sparse_solver)
        seated = np.unique(results.bots)
        pick = _picking(seated, size)
        among_seated = replace(pairs, members=pairs.members[:, seated])
        spread = spread_over_deals(among_seated, self._strengths[seated], solve(pick.T.toarray())[seated])
        evidence = evidence_of(results, pairs)
        return (
            _summed(self._evidence, evidence) if self._evidence else evidence,
            totals,
            _resized(self._spread, size, size) + pick.T @ sparse.csr_array(spread) @ pick,
            solve,
        )


def _sparse_solver(curvature: sparse.csr_array) -> Solve:
    """A version meets only those of its own time, so the matrix is nearly all zeros. It needs no pivoting."""
    solve: Solve = splu(curvature.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve
    return solve


def _summed(old: Evidence, new: Evidence) -> Evidence:
    size = len(new.names)
    # Two groups are one if a bot is in both.
    linked = sparse.csr_array((np.ones(len(old.groups)), (old.groups, size + new.groups[: len(old.groups)])))
    _, merged = connected_components(_resized(linked, 2 * size, 2 * size), directed=False)
    return replace(
        new,
        tally=Tally(*(_padded(before, size) + since for before, since in zip(old.tally, new.tally, strict=True))),
        points=_resized(old.points, size, size) + new.points,
        groups=np.unique(merged[size + new.groups], return_inverse=True)[1],
        matches=old.matches + new.matches,
        deals=old.deals + new.deals,
        seats=old.seats + new.seats,
        wins=old.wins + new.wins,
    )


def _only(evidence: Evidence, bots: Ints) -> Evidence:
    return replace(
        evidence,
        names=[evidence.names[bot] for bot in bots],
        tally=Tally._make(column[bots] for column in evidence.tally),
        points=evidence.points[bots][:, bots],
        groups=np.unique(evidence.groups[bots], return_inverse=True)[1],
    )


def _picking(bots: Ints, size: int) -> sparse.csr_array:
    """The matrix that picks these bots' entries from a vector of all."""
    return sparse.eye_array(size, format="csr")[bots]


def _resized(matrix: sparse.csr_array, rows: int, columns: int) -> sparse.csr_array:
    matrix = matrix.copy()
    matrix.resize((rows, columns))
    return matrix


def _padded(rows: NDArray[Any], size: int) -> NDArray[Any]:
    return np.concatenate([rows, np.zeros((size - len(rows), *rows.shape[1:]), rows.dtype)])
