"""What ratings are measured from.

Results give only gaps. Measured from the mean of all bots, one bot whose place on the scale is unknown, such as a
newcomer or one that always loses, would move every rating and lend every error its own. So the scale hangs on an
anchor, or on the mean of the settled bots.
"""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.special import stdtrit

from arena_tournaments.model.results import Bools, Floats, Ints
from arena_tournaments.ratings.fit import ELO_PER_UNIT, Fit
from arena_tournaments.ratings.table import CENTRE, PROVISIONAL_BELOW

# A gap is well measured if its standard error is within this many times the usual one, or within so many Elo.
_LOOSEST: Final = 3
_ALWAYS_SETTLED_ELO: Final = 60
# The settled bots are gathered round the strongest one whose gaps are within this many times the best measured.
_HUB_SLACK: Final = 2


@dataclass(frozen=True)
class Ratings:
    """Arrays with an entry per bot. Classic Elo has no errors and no covariance."""

    elo: Floats
    deals: Ints
    errors: Floats | None = None
    covariance: Floats | None = None

    def of(self, bot: int) -> float:
        # Rounding hides the last bits, which alone depend on the order of the matches.
        return round(float(self.elo[bot]), 3)

    def error(self, bot: int) -> float | None:
        return None if self.errors is None else round(float(self.errors[bot]), 3)

    def gap_error(self, bot: int, other: int) -> float | None:
        """Half the width of the 95% interval of the gap between two bots."""
        if self.covariance is None:
            return None
        variance = self.covariance[bot, bot] + self.covariance[other, other] - 2 * self.covariance[bot, other]
        deals = min(self.deals[bot], self.deals[other])
        return float(ELO_PER_UNIT * stdtrit(deals, 0.975) * math.sqrt(max(variance, 0.0)))

    def is_clear(self, bot: int, other: int) -> bool | None:
        error = self.gap_error(bot, other)
        return None if error is None else self.of(bot) - self.of(other) > error


def on_scale(fitted: Fit, groups: Ints, deals: Ints, anchor: int | None = None, from_all: bool = False) -> Ratings:
    """Each group with its anchor at 1500; failing that, the mean of its settled bots, or with `from_all` of all."""
    elo, variance = np.full(len(groups), CENTRE), fitted.covariance.diagonal().copy()
    established = ~newcomers(groups, deals)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = groups == group
        if anchor is not None and members[anchor]:
            base = np.array([anchor])
        else:
            base = np.flatnonzero(members) if from_all else _settled(fitted, np.flatnonzero(members & established))
        with_base = fitted.covariance[base].mean(axis=0)
        elo[members] += ELO_PER_UNIT * (fitted.strengths[members] - fitted.strengths[base].mean())
        variance[members] += with_base[base].mean() - 2 * with_base[members]
    errors = ELO_PER_UNIT * stdtrit(deals, 0.975) * np.sqrt(np.maximum(variance, 0))
    return Ratings(elo, deals, errors, fitted.covariance)


def newcomers(groups: Ints, deals: Ints) -> Bools:
    """The provisional bots that are far behind their group in deals. In a table that has just begun, there are none."""
    usual = np.zeros(len(groups))
    for group in np.flatnonzero(np.bincount(groups) > 1):
        # The second most, since a gauntlet's challenger has many more than anyone.
        usual[groups == group] = np.sort(deals[groups == group])[-2]
    return (deals < PROVISIONAL_BELOW) & (2 * deals < usual)


def _settled(fitted: Fit, bots: Ints) -> Ints:
    """Those of `bots` whose gaps to each other are well measured."""
    covariance = fitted.covariance[np.ix_(bots, bots)]
    own = covariance.diagonal()
    gaps = ELO_PER_UNIT * np.sqrt(np.maximum(own[:, None] + own - 2 * covariance, 0))
    middle = max(1, (len(bots) - 1) // 2)
    usual = np.partition(gaps, middle, axis=1)[:, middle]
    hubs = np.flatnonzero(usual <= _HUB_SLACK * usual.min())
    hub = hubs[fitted.strengths[bots[hubs]].round(9).argmax()]
    settled: Ints = bots[gaps[hub] <= max(_LOOSEST * usual[hub], _ALWAYS_SETTLED_ELO)]
    return settled
