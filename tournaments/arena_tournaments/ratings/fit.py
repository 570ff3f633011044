"""The Bradley-Terry fit with a normal prior, and its covariance with the deal as the unit of chance.

Strengths are in natural units: a gap of 1 multiplies the odds by e. docs/ratings.md gives the formulas.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Final

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, log_expit

from arena_tournaments.model.results import Floats, Ints
from arena_tournaments.ratings.pairs import Pairs

ELO_PER_UNIT: Final = 400 / math.log(10)

_MAX_STEPS: Final = 100
_SETTLED: Final = 1e-9
# These two bound the memory that the covariance takes, however many matches there are.
_PAIRS_AT_ONCE: Final = 200_000
_CELLS_AT_ONCE: Final = 1_000_000

Solve = Callable[[Floats], Floats]
"""Multiplies by the inverse of a matrix."""


@dataclass(frozen=True)
class Fit:
    strengths: Floats
    """One per bot. The mean of each group is 0."""
    covariance: Floats
    """Of each strength less its group's mean."""


def fit(pairs: Pairs, groups: Ints, prior: float) -> Fit:
    """The likeliest strengths. `prior` is their standard deviation, in Elo, before any match is seen."""
    precision = (ELO_PER_UNIT / prior) ** 2
    group_mean = (groups[:, None] == groups) / np.bincount(groups)[groups]
    # Results say nothing of a group's mean, so a weak prior leaves the equations nearly singular along it.
    # Curvature added in just that direction cures this, and moves neither the optimum nor any contrast.
    strengths, solve = likeliest(
        PairTotals.of(pairs),
        precision,
        np.zeros(len(groups)),
        lambda curvature: partial(linalg.cho_solve, linalg.cho_factor(curvature.toarray() + group_mean)),
    )
    inverse = solve(np.eye(len(groups))) - group_mean / (1 + precision)
    spread = spread_over_deals(pairs, strengths, inverse)
    spread[np.diag_indices_from(spread)] += precision
    covariance = inverse @ spread @ inverse
    # A bot that met nobody is its own group's mean. An error of 0 would claim that we know its strength.
    alone = np.flatnonzero(np.bincount(groups)[groups] == 1)
    covariance[alone, alone] = 1 / precision
    return Fit(strengths, covariance)


@dataclass(frozen=True)
class PairTotals:
    """An entry for each pair of sides that met. The strengths depend on the matches only through these."""

    contrasts: sparse.csr_array
    """A column per bot: its share of the first side, less its share of the second."""
    played: Floats
    won: Floats

    @classmethod
    def of(cls, pairs: Pairs) -> "PairTotals":
        # Both totals have the same entries in the same order, because zeros that were summed are kept.
        played = pairs.total(pairs.weight).tocoo()
        contrasts = pairs.members[played.row] - pairs.members[played.col]
        return cls(contrasts, played.data, pairs.total(pairs.weight * pairs.outcome).data)

    def log_likelihood(self, strengths: Floats) -> float:
        gaps = self.contrasts @ strengths
        return float(self.won @ log_expit(gaps) + (self.played - self.won) @ log_expit(-gaps))

    def slope_and_curvature(self, strengths: Floats) -> tuple[Floats, sparse.csr_array]:
        gaps = self.contrasts @ strengths
        win, lose = expit(gaps), expit(-gaps)
        slope = self.contrasts.T @ (self.won * lose - (self.played - self.won) * win)
        return slope, _weighted_square(self.contrasts, self.played * win * lose)


def likeliest(
    totals: PairTotals, precision: float, start: Floats, solver: Callable[[sparse.csr_array], Solve]
) -> tuple[Floats, Solve]:
    """Newton's method with step halving. Gives the optimum, and what `solver` made of the curvature there."""

    def value_at(strengths: Floats) -> float:
        return totals.log_likelihood(strengths) - precision * float(strengths @ strengths) / 2

    strengths, value = start, value_at(start)
    for _ in range(_MAX_STEPS):
        slope, curvature = totals.slope_and_curvature(strengths)
        solve = solver(curvature + precision * sparse.eye_array(len(start), format="csr"))
        step = solve(slope - precision * strengths)
        rounding = 1e-13 * abs(value)
        while (reached := value_at(strengths + step)) < value - rounding:
            step /= 2
        strengths, value = strengths + step, reached
        if np.abs(step).max() < _SETTLED:
            break
    return strengths, solve


def spread_over_deals(pairs: Pairs, strengths: Floats, inverse: Floats) -> Floats:
    """The sum over deals of `u u' + H inverse H`, where `u` is a deal's slope and `H` its curvature."""
    size = len(strengths)
    spread = np.zeros(size * size)
    side_strengths = pairs.members @ strengths
    cuts = np.unique(np.searchsorted(pairs.deal, pairs.deal[::_PAIRS_AT_ONCE]))
    for start, end in pairwise([*cuts, len(pairs.deal)]):
        first, second = pairs.first[start:end], pairs.second[start:end]
        weight = 2.0 / pairs.side_count[start:end]
        win = expit(side_strengths[first] - side_strengths[second])
        # A slot is one bot in one deal. With a column per slot, one product gives every deal's own curvature.
        by_bot = (pairs.members[first] - pairs.members[second]).tocoo()
        deal = pairs.deal[start:end].astype(np.int64)
        slots, slot_of = np.unique(deal[by_bot.row] * size + by_bot.col, return_inverse=True)
        by_slot = sparse.csr_array((by_bot.data, (by_bot.row, slot_of)), shape=(end - start, len(slots)))
        slopes = by_slot.T @ (weight * (pairs.outcome[start:end] - win))
        curvatures = _weighted_square(by_slot, weight * win * (1 - win))
        for batch in _deals_of_equal_size(slots // size):
            bots, slope = slots[batch] % size, slopes[batch]
            cells = bots[:, :, None] * size + bots[:, None, :]
            curvature = _blocks(curvatures, batch)
            terms = slope[:, :, None] * slope[:, None, :] + curvature @ inverse.take(cells) @ curvature
            np.add.at(spread, cells.ravel(), terms.ravel())
    return spread.reshape(size, size)


def _deals_of_equal_size(deal_of_slot: Ints) -> Iterator[Ints]:
    """Batches of deals with the same number of bots, each deal as a row of its slots."""
    _, starts, sizes = np.unique(deal_of_slot, return_index=True, return_counts=True)
    for size in np.unique(sizes):
        alike = starts[sizes == size]
        at_once = max(1, _CELLS_AT_ONCE // size**2)
        for index in range(0, len(alike), at_once):
            yield alike[index : index + at_once, None] + np.arange(size)


def _blocks(block_diagonal: sparse.csr_array, batch: Ints) -> Floats:
    """The dense blocks at the slots of each row of `batch`."""
    deals, size = batch.shape
    entries = block_diagonal[batch.ravel()].tocoo()
    blocks = np.zeros((deals * size, size))
    blocks[entries.row, entries.col - batch[entries.row // size, 0]] = entries.data
    return blocks.reshape(deals, size, size)


def _weighted_square(rows: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    return rows.T.tocsr() @ (sparse.diags_array(weights, format="csr") @ rows)
