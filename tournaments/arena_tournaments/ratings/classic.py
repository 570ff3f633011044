"""Classic Elo: a running update after each match, so the order of the matches matters."""

from typing import Final

import numpy as np

from arena_tournaments.model.results import Floats, Results

START: Final = 1200.0
K_FACTOR: Final = 10.0


def classic_elo(results: Results, drop_ties: bool) -> Floats:
    """Each bot's rating after the last match. A match's updates all use the ratings from before it."""
    ratings = [START] * len(results.names)
    for match in zip(results.bots, results.sides, results.ranks, strict=True):
        entries = zip(*(column.tolist() for column in match), strict=True)
        seats = [(bot, side, rank, ratings[bot]) for bot, side, rank in entries if bot >= 0]
        for index, (bot, side, rank, rating) in enumerate(seats):
            for other, other_side, other_rank, other_rating in seats[:index]:
                if side == other_side or (drop_ties and rank == other_rank):
                    continue
                outcome = 0.5 if rank == other_rank else float(rank < other_rank)
                gain = K_FACTOR * (outcome - 1 / (1 + 10 ** ((other_rating - rating) / 400)))
                ratings[bot] += gain
                ratings[other] -= gain
    return np.array(ratings)
