"""Line-ups without the weak bots, for a game that tells only who lost.

If every line-up holds a bot that nearly always loses, no match says which of the others is the better.
"""

from typing import TYPE_CHECKING, Final

from arena_tournaments.model.deals import Lineup
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.ratings.table import SELDOM
from arena_tournaments.schedules.field import on_their_own

if TYPE_CHECKING:
    from arena_tournaments.model.results import Results

# With fewer, even bots would too often look uneven.
_FEWEST_MATCHES: Final = 20


def may_need_run_off(event: Event) -> bool:
    """In a larger field, plenty of line-ups are without any given bots."""
    bots = {bot for lineup in event.lineups for bot in event.bots_with(lineup)}
    return event.setup.game.drops_ties and 2 < len(bots) <= 2 * event.setup.players


def run_off(plan: Plan, event: Event, results: "Results") -> list[Lineup]:
    """Line-ups for the bots that seldom lose, if they have had no match on their own."""
    strong = _seldom_losing(results, event.setup.players)
    if len(strong) < 2 or plan.terms.challenger not in (None, *strong):
        return []
    met = {tuple(sorted(strong & event.bots_with(lineup))) for lineup in event.lineups}
    largest = [bots for bots in sorted(met) if len(bots) == max(2, *map(len, met))]
    return [lineup for bots in largest if (lineup := on_their_own(plan, event, bots))]


def _seldom_losing(results: "Results", players: int) -> set[int]:
    import numpy as np

    seats, lost = results.bots + 1, results.ranks > results.ranks.min(axis=1, keepdims=True, initial=players)
    while len(seats) >= _FEWEST_MATCHES:
        bots = np.unique(seats)
        sat, losses = (np.bincount(seats.ravel(), weights)[bots] for weights in (None, lost.ravel()))
        best_first = np.argsort(losses / sat, kind="stable")[:-1]
        seldom = losses[best_first].cumsum() < SELDOM / players * sat[best_first].cumsum()
        strong = bots[best_first[seldom]]
        own = np.isin(seats, strong).all(axis=1)
        if not own.any():
            return set(strong.tolist())
        seats, lost = seats[own], lost[own]
    return set()
