"""Results in, a table out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Final

import numpy as np
from scipy.special import stdtrit

from arena_engine.errors import ArenaError
from arena_tournaments.model.results import BotDetails, Floats, Ints, Results
from arena_tournaments.ratings.classic import classic_elo
from arena_tournaments.ratings.fit import ELO_PER_UNIT, fit
from arena_tournaments.ratings.pairs import groups_of, pairs_of
from arena_tournaments.ratings.table import PROVISIONAL_BELOW, Method, Row, Table
from arena_tournaments.ratings.tally import Tally, head_to_head, shares

CENTRE: Final = 1500.0
DEFAULT_PRIOR: Final = 1000.0
MAX_PRIOR: Final = 1e6
HEAD_TO_HEAD_ROWS: Final = 50
"""Head-to-head results grow with the square of the bots, so they cover only this many leading rows."""


def build_table(
    results: Results,
    *,
    game: str,
    players: int,
    options: Mapping[str, Any],
    drop_ties: bool,
    prior: float = DEFAULT_PRIOR,
    anchor: str | None = None,
    details: Mapping[str, BotDetails] | None = None,
    method: Method = "fit",
    by_seat: bool = True,
) -> Table:
    """Rates the bots that played in `results`.

    If the bot named `anchor` played, its group is shifted to hold it at 1500. Turn `by_seat` off where the
    columns of `results` are in no particular order.
    """
    if not 1 <= prior <= MAX_PRIOR:
        raise ArenaError(f"The prior must be from 1 to {MAX_PRIOR:,.0f} Elo, not {prior:g}.")
    ties: Final = "drop" if drop_ties else "half"
    table = Table(game=game, players=players, options=dict(options), rows=[], method=method, ties=ties)
    if not len(results.deal):
        return table.model_copy(update={"notes": ["No match has finished yet."]})

    results = results.tidied()
    about = [(details or {}).get(name) or BotDetails(name) for name in results.names]
    held = results.names.index(anchor) if anchor is not None and anchor in results.names else None
    tally, pairs = Tally(results), pairs_of(results, drop_ties)
    groups = _numbered(groups_of(results), held)
    if method == "classic":
        ratings = _Ratings(classic_elo(results, drop_ties), None, tally.deals)
    else:
        fitted = fit(pairs, groups, prior)
        ratings = _Ratings(CENTRE + ELO_PER_UNIT * fitted.strengths, fitted.covariance, tally.deals)
    if held is not None:
        ratings.elo[groups == 0] += CENTRE - ratings.elo[held]

    shown = [bot for bot in range(len(about)) if not about[bot].hidden]
    shown.sort(key=lambda bot: (groups[bot], -ratings.of(bot)))
    clear = {bot: ratings.is_clear(bot, below) for bot, below in pairwise(shown) if groups[bot] == groups[below]}
    rows = [
        Row(
            bot=about[bot].bot,
            version=about[bot].version,
            elo=ratings.of(bot),
            error=ratings.error(bot),
            matches=tally.matches[bot],
            faults=sum(about[bot].faults.values()) or tally.faults[bot],
            provisional=bool(tally.deals[bot] < PROVISIONAL_BELOW),
            group=groups[bot],
            deals=tally.deals[bot],
            clear_of_next=clear.get(bot),
            win_rate=round(tally.wins[bot].sum() / tally.seats[bot].sum(), 4),
            win_rate_by_seat=shares(tally.wins[bot], tally.seats[bot]) if by_seat else [],
            mean_score=tally.mean_scores[bot],
            seconds_per_move=about[bot].seconds_per_move,
            fault_kinds=dict(sorted(about[bot].faults.items())),
            first_fault=about[bot].first_fault,
        )
        for bot in shown
    ]
    fewest_players = int((results.bots >= 0).sum(axis=1).min())
    return table.model_copy(
        update={
            "fewest_players": fewest_players if fewest_players < players else None,
            "rows": rows,
            "matches": len(results.deal),
            "deals": len(np.unique(results.deal)),
            "win_rate_by_seat": shares(tally.wins.sum(axis=0), tally.seats.sum(axis=0)) if by_seat else [],
            "head_to_head": head_to_head(pairs, shown[:HEAD_TO_HEAD_ROWS]),
            "notes": _notes(rows, method, informed=len(pairs.deal) > 0),
        }
    )


@dataclass(frozen=True)
class _Ratings:
    elo: Floats
    covariance: Floats | None
    deals: Ints

    def of(self, bot: int) -> float:
        # Rounding hides the last bits, which alone depend on the order of the matches.
        return round(float(self.elo[bot]), 3)

    def error(self, bot: int) -> float | None:
        if self.covariance is None:
            return None
        return round(_half_width(self.covariance[bot, bot], self.deals[bot]), 3)

    def is_clear(self, bot: int, other: int) -> bool | None:
        if self.covariance is None:
            return None
        variance = self.covariance[bot, bot] + self.covariance[other, other] - 2 * self.covariance[bot, other]
        return self.of(bot) - self.of(other) > _half_width(variance, min(self.deals[bot], self.deals[other]))


def _half_width(variance: float, deals: int) -> float:
    return float(ELO_PER_UNIT * stdtrit(deals, 0.975) * math.sqrt(max(variance, 0.0)))


def _numbered(labels: Ints, held: int | None) -> Ints:
    """The groups numbered from 0: the anchor's first, then by size."""
    order = [label for label, _ in Counter(labels.tolist()).most_common()]
    order.sort(key=lambda label: held is None or label != labels[held])
    return np.argsort(order)[labels]


def _notes(rows: Sequence[Row], method: Method, informed: bool) -> list[str]:
    notes = []
    if not informed:
        notes.append("No match put one bot ahead of another, so these ratings say nothing yet.")
    if (groups := len({row.group for row in rows})) > 1:
        notes.append(f"The bots fall into {groups} groups that never met. Compare ratings only within a group.")
    if any(row.provisional for row in rows):
        notes.append(f"A rating from fewer than {PROVISIONAL_BELOW} deals is provisional.")
    if method == "classic":
        notes.append("Classic Elo depends on the order of the matches, and has no error bars.")
    return notes
