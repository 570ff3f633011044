"""Deals: how a schedule asks for them, and the order in which a line-up sits for each."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from arena_engine import Setup
from arena_engine.rng import Rng

# The ids of the entrants that play a deal together, sorted.
Lineup = tuple[int, ...]


class Fixture(NamedTuple):
    """`deals` deals of one event for one line-up, numbered from `first`.

    `earlier` counts the deals that the line-up has had before, since partners and copies change from deal to deal.
    """

    event: int
    lineup: Lineup
    first: int
    deals: int
    earlier: int = 0

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + self.deals)


Round = list[Fixture]


class Deal(NamedTuple):
    """One shuffle of the cards, played in every rotation of `seats`, which holds entrants' ids."""

    number: int
    seats: tuple[int, ...]

    def rotated(self, rotation: int) -> tuple[int, ...]:
        return self.seats[rotation:] + self.seats[:rotation]

    def copies(self, rotation: int) -> list[tuple[int, int]]:
        """For each seat, its entrant and how many earlier seats that entrant has too."""
        seats = self.rotated(rotation)
        return [(entrant, seats[:seat].count(entrant)) for seat, entrant in enumerate(seats)]


def with_stragglers(deals: float, left: float) -> float:
    """`deals`, or all that are `left` if those are not many more: the few would cost as many batches as the rest."""
    return left if deals < left <= 1.5 * deals else deals


def seat_order(lineup: Lineup, setup: Setup, deal: int, seed: int, fillers: Sequence[int] = ()) -> tuple[int, ...]:
    """The seat order of one deal. Empty seats go to `fillers`, or else to copies, taking turns from deal to deal."""
    spare = fillers or lineup
    empty = setup.players - len(lineup)
    bots = [*lineup, *(spare[(deal * empty + place) % len(spare)] for place in range(empty))]
    rng = Rng(seed)
    if len(set(setup.sides)) == setup.players:
        return tuple(_shuffled(bots, rng))
    splits = _team_splits(tuple(sorted(bots)))
    # Copies come round every len(spare) deals, so partners change after a whole turn of them.
    split = splits[(deal // len(spare) if empty else deal) % len(splits)]
    teams = [_shuffled(list(team), rng) for team in split]
    return tuple(teams[side].pop() for side in setup.sides)


def _shuffled(bots: list[int], rng: Rng) -> list[int]:
    for last in range(len(bots) - 1, 0, -1):
        other = rng.below(last + 1)
        bots[last], bots[other] = bots[other], bots[last]
    return bots


@cache
def _team_splits(bots: Lineup) -> list[tuple[Lineup, Lineup]]:
    """The ways to make two teams. A team against its own likeness says nothing, so that is a last resort."""
    splits = set()
    for team in combinations(bots, len(bots) // 2):
        rest = tuple(sorted((Counter(bots) - Counter(team)).elements()))
        splits.add((min(team, rest), max(team, rest)))
    return sorted(split for split in splits if split[0] != split[1]) or sorted(splits)
