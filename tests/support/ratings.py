"""Results written out by hand, or simulated from known ratings."""

import numpy as np

from arena_tournaments.model.results import Results
from arena_tournaments.ratings.build import build_table
from arena_tournaments.ratings.fit import ELO_PER_UNIT


def results_of(*matches, deals=None, sides=None, **columns):
    """Each match is text such as `ada:1 bob:2 cy:2`: the bot and the rank of each seat."""
    seats = [[seat.split(":") for seat in match.split()] for match in matches]
    names = list(dict.fromkeys(name for match in seats for name, _ in match))
    bots = np.full((len(seats), max(map(len, seats))), -1)
    ranks = np.zeros_like(bots)
    for index, match in enumerate(seats):
        bots[index, : len(match)] = [names.index(name) for name, _ in match]
        ranks[index, : len(match)] = [int(rank) for _, rank in match]
    deal = np.array(deals or range(len(seats)))
    sides = np.broadcast_to(sides or range(bots.shape[1]), bots.shape)
    return Results(names, deal, bots, sides, ranks, **{key: np.array(value) for key, value in columns.items()})


def rate(results, **settings):
    defaults = {"game": "duel", "players": results.bots.shape[1], "options": {}, "drop_ties": False}
    return build_table(results, **{**defaults, **settings})


def by_bot(table):
    return {row.bot: row for row in table.rows}


def simulate(rng, elos, deals, seats=4, shared_luck="seat", one_loser=False):
    """Every rotation of random line-ups, in which each pair's odds follow `elos` exactly.

    In half the deals the luck is the same in every rotation. It stays with the `seat` (good cards) or with the
    `bot` (cards that suit it): the first makes a deal's matches cancel out, the second makes them repeat.
    """
    line_ups = rng.permuted(np.tile(np.arange(len(elos)), (deals, 1)), axis=1)[:, :seats]
    rotations = (np.arange(seats)[:, None] + np.arange(seats)) % seats
    bots = line_ups[:, rotations]
    shared = rng.gumbel(size=(deals, seats))
    shared = shared[:, None, :] if shared_luck == "seat" else shared[:, rotations]
    luck = np.where(rng.random((deals, 1, 1)) < 0.5, shared, rng.gumbel(size=bots.shape))
    strength = np.asarray(elos)[bots] / ELO_PER_UNIT
    if one_loser:
        weakness = luck - strength
        ranks = np.where(weakness == weakness.max(axis=2, keepdims=True), seats, 1)
    else:
        ranks = (-(strength + luck)).argsort(axis=2).argsort(axis=2) + 1
    bots, ranks = bots.reshape(-1, seats), ranks.reshape(-1, seats)
    sides = np.broadcast_to(np.arange(seats), bots.shape)
    return Results([f"bot{number}" for number in range(len(elos))], np.arange(len(bots)) // seats, bots, sides, ranks)
