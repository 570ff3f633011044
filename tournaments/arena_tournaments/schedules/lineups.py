"""Choosing line-ups in which bots and pairs of bots meet evenly."""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from math import comb
from typing import Final

from arena_engine.errors import ArenaError
from arena_tournaments.model.deals import Lineup
from arena_tournaments.model.entrants import Entrant

# Up to this many times `limit`, line-ups are listed to see how many keep each owner's bots apart.
_LISTED: Final = 20
_TRIES: Final = 50


def choose_lineups(
    entrants: Sequence[Entrant], seats: int, limit: int, seed: int, challenger: Entrant | None = None
) -> list[Lineup]:
    """Every line-up, or `limit` of them in which bots and pairs meet evenly, as sorted tuples of entrants' ids.

    Two bots of one owner never meet. If too few can sit together, line-ups are shorter than the table.
    """
    fixed = (challenger.id,) if challenger else ()
    owners = {
        entrant.id: entrant.owner or entrant.id
        for entrant in entrants
        if not challenger or (entrant.owner or entrant.id) != (challenger.owner or challenger.id)
    }
    size = min(seats - len(fixed), len(set(owners.values())))
    lineups: list[Lineup] | None = None
    if comb(len(owners), size) <= _LISTED * limit:
        lineups = [each for each in combinations(owners, size) if len({owners[bot] for bot in each}) == size]
    if lineups is None or len(lineups) > limit:
        needed = -(-len(owners) // size) if challenger else -(-(len(owners) - 1) // max(1, size - 1))
        if limit < needed:
            raise ArenaError(
                f"max_lineups = {limit} is too few to bring {len(entrants)} bots together. It needs at least {needed}."
            )
        lineups = list(_even_subset(owners, size, limit, random.Random(seed)))
    # Sorted, neighbouring line-ups share bots, whose processes then stay alive.
    return sorted(tuple(sorted(fixed + lineup)) for lineup in lineups)


def _even_subset(owners: dict[int, str | int], size: int, count: int, rng: random.Random) -> Iterator[Lineup]:
    """Builds line-ups a bot at a time, taking the one that has played least, and least with those already taken."""
    played: Counter[int] = Counter()
    met: dict[int, Counter[int]] = {bot: Counter() for bot in owners}
    used: set[Lineup] = set()
    bots = list(owners)

    def build(noise: int) -> Lineup | None:
        rng.shuffle(bots)
        cost = {bot: played[bot] * size + (rng.randrange(noise) if noise else 0) for bot in bots}
        lineup: Lineup = ()
        taken: set[Hashable] = set()
        while len(lineup) < size:
            ranked = sorted(cost, key=cost.__getitem__)
            free = (bot for bot in ranked if owners[bot] not in taken and tuple(sorted((*lineup, bot))) not in used)
            if (bot := next(free, None)) is None:
                return None
            lineup = tuple(sorted((*lineup, bot)))
            taken.add(owners[bot])
            for other, times in met[bot].items():
                cost[other] += 2 * times
        return lineup

    for _ in range(count):
        lineup = next(filter(None, (build(noise=attempt * size) for attempt in range(_TRIES))), None)
        if lineup is None:
            return
        used.add(lineup)
        played.update(lineup)
        for bot in lineup:
            met[bot].update(other for other in lineup if other != bot)
        yield lineup
