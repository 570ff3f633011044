"""All that a table needs to know of its matches."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from arena_tournaments.model.results import Ints, Results
from arena_tournaments.ratings.pairs import Pairs, groups_of
from arena_tournaments.ratings.tally import Tally, points_of, tally_of


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    """Every array here has the bots in this order."""
    tally: Tally
    points: sparse.csr_array
    groups: Ints
    matches: int
    deals: int
    fewest_players: int
    seats: Ints
    wins: Ints
    """These two are by seat, over all bots."""


def evidence_of(results: Results, pairs: Pairs) -> Evidence:
    """`results` must hold a match."""
    tally = tally_of(results)
    return Evidence(
        names=results.names,
        tally=tally,
        points=points_of(pairs),
        groups=groups_of(results),
        matches=len(results.deal),
        deals=len(np.unique(results.deal)),
        fewest_players=int((results.bots >= 0).sum(axis=1).min()),
        seats=tally.seats.sum(axis=0),
        wins=tally.wins.sum(axis=0),
    )
