"""Choosing line-ups in which bots and pairs of bots meet evenly."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import combinations, zip_longest
from math import comb
from typing import Final

from arena_engine.errors import ArenaError
from arena_tournaments.model.deals import Lineup
from arena_tournaments.model.entrants import Entrant

# Up to this many times `limit`, line-ups are listed to see how many keep each owner's bots apart.
_LISTED: Final = 20
_TRIES: Final = 50
# The next line-up of an even order is the best of this many.
_CANDIDATES: Final = 512


def choose_lineups(
    entrants: Sequence[Entrant],
    seats: int,
    limit: int,
    seed: int,
    challenger: Entrant | None = None,
    apart: Collection[tuple[int, int]] = (),
) -> list[Lineup]:
    """Every line-up, or `limit` of them in which bots and pairs meet evenly, as sorted tuples of entrants' ids.

    Two bots of one owner never meet, nor does a pair in `apart`. If too few can sit together, line-ups are shorter
    than the table.
    """
    fixed = (challenger.id,) if challenger else ()
    shuns: dict[int, set[int]] = defaultdict(set)
    for one, other in apart:
        shuns[one].add(other)
        shuns[other].add(one)
    owners = {
        entrant.id: entrant.owner or entrant.id
        for entrant in entrants
        if not challenger
        or (
            (entrant.owner or entrant.id) != (challenger.owner or challenger.id)
            and entrant.id not in shuns[challenger.id]
        )
    }
    lineups: list[Lineup] = [()]
    for size in range(min(seats - len(fixed), len(set(owners.values()))), 0, -1):
        listed = comb(len(owners), size) <= _LISTED * limit
        if listed:
            lineups = [
                each
                for each in combinations(owners, size)
                if len({owners[bot] for bot in each}) == size and all(shuns[bot].isdisjoint(each) for bot in each)
            ]
        if not listed or len(lineups) > limit:
            needed = -(-len(owners) // size) if challenger else -(-(len(owners) - 1) // max(1, size - 1))
            if limit < needed:
                raise ArenaError(
                    f"max_lineups = {limit} is too few to bring {len(entrants)} bots together. "
                    f"It needs at least {needed}."
                )
            lineups = list(_even_subset(owners, shuns, size, limit, random.Random(seed)))
        if not apart or owners.keys() == {bot for lineup in lineups for bot in lineup}:
            break
    # A line-up's place in this order gives its deals their numbers, and so their cards.
    return sorted(tuple(sorted(fixed + lineup)) for lineup in lineups)


def in_even_order(lineups: Sequence[Lineup]) -> list[Lineup]:
    """An order in which, however far one has got, every bot has had about the same part of its line-ups."""
    if len(lineups) < 3:
        return list(lineups)
    import numpy as np

    shuffled = random.Random(0).sample(lineups, len(lineups))
    # Bot 0 is nobody, and fills the short ones.
    seats = np.array(list(zip_longest(*shuffled, fillvalue=0))).T
    each_step = np.bincount(seats.ravel()) / len(seats)
    ahead = np.zeros(len(each_step))
    candidates = np.arange(min(len(seats), _CANDIDATES))
    order = []
    for unseen in range(len(candidates), len(candidates) + len(seats)):
        # One bot that is far ahead must outweigh several that are a little behind.
        best = np.exp(np.minimum(ahead[seats[candidates]], 50)).sum(axis=1).argmin()
        order.append(shuffled[candidates[best]])
        ahead -= each_step
        ahead[seats[candidates[best]]] += 1
        if unseen < len(seats):
            candidates[best] = unseen
        else:
            candidates = np.delete(candidates, best)
    return order


def _even_subset(
    owners: dict[int, str | int], shuns: dict[int, set[int]], size: int, count: int, rng: random.Random
) -> Iterator[Lineup]:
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
        barred: set[int] = set()
        while len(lineup) < size:
            ranked = (bot for bot in sorted(cost, key=cost.__getitem__) if bot not in barred)
            free = (bot for bot in ranked if owners[bot] not in taken and tuple(sorted((*lineup, bot))) not in used)
            if (bot := next(free, None)) is None:
                return None
            lineup = tuple(sorted((*lineup, bot)))
            taken.add(owners[bot])
            for other, times in met[bot].items():
                cost[other] += 2 * times
            barred |= shuns[bot]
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
