"""How sure the top places are, found by drawing many fields of true strengths that would fit the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.special import ndtr

from arena_tournaments.model.results import Floats, Ints, Results
from arena_tournaments.ratings.build import DEFAULT_PRIOR
from arena_tournaments.ratings.fit import fit
from arena_tournaments.ratings.pairs import groups_of, pairs_of

DRAWS: Final = 2000
# In natural units: how far apart groups that never met are taken to be.
_GROUP_SPREAD: Final = 1.0


@dataclass(frozen=True)
class Strengths:
    """The fit of one game, in natural units. `bots` has the index, in the results' names, of each bot that played."""

    bots: Ints
    mean: Floats
    covariance: Floats

    @classmethod
    def of(cls, results: Results, drop_ties: bool, prior: float = DEFAULT_PRIOR) -> "Strengths":
        index = {name: bot for bot, name in enumerate(results.names)}
        played = results.tidied()
        groups = groups_of(played)
        fitted = fit(pairs_of(played, drop_ties), groups, prior)
        covariance = fitted.covariance + _GROUP_SPREAD**2 * (groups[:, None] == groups)
        return cls(np.array([index[name] for name in played.names]), fitted.strengths, covariance)

    def upsets(self) -> Floats:
        """For each pair, the chance that the two are truly in the other order."""
        own = self.covariance.diagonal()
        error = np.sqrt(np.maximum(own[:, None] + own - 2 * self.covariance, 1e-12))
        upsets: Floats = ndtr(-abs(self.mean[:, None] - self.mean) / error)
        np.fill_diagonal(upsets, 0)
        return upsets

    def draw_places(self, size: int, rng: np.random.Generator) -> Ints:
        """A row per draw, with the place of each of `size` bots. It is 0 for one that did not play."""
        root = np.linalg.cholesky(self.covariance + 1e-9 * np.eye(len(self.bots)))
        order = np.argsort(-(self.mean + rng.standard_normal((DRAWS, len(self.bots))) @ root.T), axis=1)
        places = np.zeros((DRAWS, size), np.int32)
        np.put_along_axis(places, self.bots[order], np.arange(1, len(self.bots) + 1), axis=1)
        return places


def overall_places(games: Sequence[Ints]) -> Ints:
    """The overall standing of each draw: by games missed, then by mean place. Equals share a place."""
    missed = np.sum([places == 0 for places in games], axis=0)
    size = missed.shape[1]
    merit = missed * (size + 1) + np.sum(games, axis=0) / np.maximum(len(games) - missed, 1)
    order = np.argsort(merit, axis=1)
    differs = np.diff(np.take_along_axis(merit, order, axis=1), axis=1, prepend=-1) > 0
    places = np.zeros_like(order)
    np.put_along_axis(places, order, np.maximum.accumulate(differs * np.arange(1, size + 1), axis=1), axis=1)
    return np.where(missed < len(games), places, 0)


def chances_of(places: Ints, top: int) -> Floats:
    """A row per bot, with the share of draws that give it each of the `top` places."""
    return np.stack([(places == place).mean(axis=0) for place in range(1, top + 1)], axis=1)


def doubts(chances: Floats) -> Floats:
    """For each bot, the chance that the best guess at it is wrong: one of the top places, or none of them."""
    doubt: Floats = 1 - np.maximum(chances.max(axis=1), 1 - chances.sum(axis=1))
    return np.maximum(doubt, 0)
