"""Pairs in which one team does better with the other at the table than chance allows.

Each deal gives each of its teams one surprise: how far it beat what the ratings expected. What a team usually gets,
and what each opponent usually gives to anyone, are taken off. A pair's evidence is then how unlikely the mean of
the deals that they shared would be, had those been drawn by lot from all the first team's deals.
"""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Final, NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import lsqr

from arena_tournaments.model.results import Floats, Ints, Results
from arena_tournaments.ratings.build import build_table

# The chance that a report on an honest field lists any pair at all.
LEVEL: Final = 0.01
# With fewer deals than this together, or apart, a pair is not tested.
LEAST_DEALS: Final = 5
# So many pairs show how far honest ones differ in this field.
_PAIRS_FOR_SPREAD: Final = 30
_MAD_OF_NORMAL: Final = 0.6745
# A team that nearly always wins, or loses, has no surprises but the errors in what was expected of it, and those go
# with who is at the table. So every team is taken to have this much luck besides its own, which is usually about 1.
_LEAST_LUCK: Final = 0.3
# Steps of a tenth find the best tilt well enough to give a deviate to within a thousandth of itself.
_TILTS: Final = np.outer([-1, 1], np.geomspace(1e-3, 10, 100)).ravel()


class Pair(NamedTuple):
    team: str
    helper: str
    deals: int
    # The team's share of meetings won with the helper at the table, and the share that was to be expected there.
    score: float
    expected: float
    # Of so large a gain by luck. `suspects` corrects it for the number of pairs.
    chance: float


class _Deals(NamedTuple):
    """A row for each team in each deal."""

    team: Ints
    # The teams of the deal, as a row of a matrix.
    seated: sparse.csr_array
    meetings: Floats
    points: Floats
    # The points above those expected, in units of `spread`.
    surprise: Floats
    spread: Floats


def suspects(tested: Sequence[Pair]) -> list[int]:
    """The indices of the pairs that chance does not explain, by Bonferroni's rule, strongest first."""
    found = [index for index, pair in enumerate(tested) if pair.chance * len(tested) <= LEVEL]
    return sorted(found, key=lambda index: tested[index].chance)


def weighed_pairs(results: Results, teams: Sequence[str], suspected: set[str], drop_ties: bool) -> list[Pair]:
    """`teams` has the team of each of the results' bots. Only pairs of two `suspected` teams are tested."""
    if not len(results.deal):
        return []
    names, team_of_bot = np.unique(np.array(teams, object), return_inverse=True)
    deals = _deals_of(results, team_of_bot, len(names), drop_ties)
    surprise = _less_the_usual(deals, len(names))
    pairs, evidence = [], []
    ids = [id for id, name in enumerate(names) if name in suspected]
    for team in ids:
        own = np.flatnonzero(deals.team == team)
        seated, deviate = deals.seated[own].tocsc(), _deviate_among(surprise[own])
        for helper in ids:
            together = own[seated.indices[seated.indptr[helper] : seated.indptr[helper + 1]]]
            apart = len(own) - len(together)
            if min(len(together), apart) >= LEAST_DEALS and (meetings := deals.meetings[together].sum()):
                usual = (surprise[own].sum() - surprise[together].sum()) / apart
                gain = ((surprise[together] - usual) * deals.spread[together]).sum() / meetings
                score = float(deals.points[together].sum() / meetings)
                shares = round(score, 4), round(float(np.clip(score - gain, 0, 1)), 4)
                pairs.append(Pair(names[team], names[helper], len(together), *shares, chance=1.0))
                evidence.append(deviate(surprise[together]))
    # Honest styles suit each other a little too, which enough deals would show. A pair must stand out from those.
    wide = max(1.0, np.median(np.abs(evidence)) / _MAD_OF_NORMAL) if len(pairs) >= _PAIRS_FOR_SPREAD else 1.0
    return [pair._replace(chance=float(special.ndtr(-z / wide))) for pair, z in zip(pairs, evidence, strict=True)]


def _deals_of(results: Results, team_of_bot: Ints, teams: int, drop_ties: bool) -> _Deals:
    table = build_table(results, game="", players=results.bots.shape[1], options={}, drop_ties=drop_ties)
    rated = {row.label: row.elo for row in table.rows}
    elo = np.array([rated.get(name, 0.0) for name in results.names])[results.bots]
    sides, ranks = results.sides, results.ranks
    seats = range(elo.shape[1])
    strength = np.stack([elo.mean(axis=1, where=sides == sides[:, [seat]]) for seat in seats], axis=1)
    meetings, points, excess, variance = (np.zeros(elo.shape) for _ in range(4))
    for seat, other in permutations(seats, 2):
        opposed = sides[:, seat] != sides[:, other]
        counts = opposed & ((ranks[:, seat] != ranks[:, other]) | (not drop_ties))
        won = (np.sign(ranks[:, other] - ranks[:, seat]) + 1) / 2
        likely = special.expit((strength[:, seat] - strength[:, other]) * np.log(10) / 400)
        meetings[:, seat] += counts
        points[:, seat] += counts * won
        excess[:, seat] += counts * (won - likely)
        variance[:, seat] += opposed * likely * (1 - likely)
    deal = np.unique(results.deal, return_inverse=True)[1]
    keys, row = np.unique((deal[:, None] * teams + team_of_bot[results.bots]).ravel(), return_inverse=True)
    met, got, above, varies = (
        np.bincount(row, each.ravel()).astype(float) for each in (meetings, points, excess, variance)
    )
    deal_of_row, team = np.divmod(keys, teams)
    seated = sparse.csr_array((np.ones(len(keys)), (deal_of_row, team)), shape=(deal.max() + 1, teams))
    # One upset in a deal that seemed certain must not outweigh all the rest.
    spread = np.sqrt(varies + 0.25)
    return _Deals(team, seated[deal_of_row], met, got, above / spread, spread)


def _less_the_usual(deals: _Deals, teams: int) -> Floats:
    rows = np.arange(len(deals.team))
    own = sparse.csr_array((np.ones(len(rows)), (rows, deals.team)), shape=(len(rows), teams))
    causes = sparse.hstack([own, deals.seated - own], format="csr")
    return np.asarray(deals.surprise - causes @ lsqr(causes, deals.surprise)[0])


def _deviate_among(values: Floats) -> Callable[[Floats], float]:
    """Gives the normal deviate of the mean of some of the values, by likelihood ratio, which allows for their skew."""
    if len(values) < 2 or not (scale := values.std()):
        return lambda some: 0.0
    centre = values.mean()
    cumulant = np.log(np.exp(np.outer(_TILTS, np.clip((values - centre) / scale, -30, 30))).mean(axis=1))

    def deviate(some: Floats) -> float:
        mean = (some.mean() - centre) / scale
        rate = max(0.0, (_TILTS * mean - cumulant).max())
        size = np.sqrt(2 * len(some) * rate / (1 - len(some) / len(values)))
        return float(np.sign(mean) * size * scale / np.hypot(scale, _LEAST_LUCK))

    return deviate
