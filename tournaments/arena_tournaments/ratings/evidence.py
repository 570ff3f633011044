"""All that a table needs to know of its matches."""

from dataclasses import dataclass

import numpy as np

from arena_tournaments.model.results import Ints, Results
from arena_tournaments.ratings.pairs import Pairs, groups_of, pairs_of
from arena_tournaments.ratings.tally import Tally


@dataclass(frozen=True)
class Evidence:
    names: list[str]
    """The bots that played, sorted. Every array here has them in this order."""
    tally: Tally
    pairs: Pairs
    groups: Ints
    matches: int
    deals: int
    fewest_players: int


def evidence_of(results: Results, drop_ties: bool) -> Evidence:
    """`results` must be tidied, and hold a match."""
    return Evidence(
        names=results.names,
        tally=Tally(results),
        pairs=pairs_of(results, drop_ties),
        groups=groups_of(results),
        matches=len(results.deal),
        deals=len(np.unique(results.deal)),
        fewest_players=int((results.bots >= 0).sum(axis=1).min()),
    )
