"""One bot's score against another, as a milestone marks it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import NormalDist
from typing import Final, NamedTuple

from arena_engine import Setup
from arena_tournaments.model.matches import PlayedMatch

_Z: Final = NormalDist().inv_cdf(0.975)


class Mark(NamedTuple):
    # The share of meetings in which it finished ahead, so even bots score a half in every game.
    score: float
    # Half the width of the score's 95% interval.
    error: float
    deals: int
    faults: int
    opponent_faults: int


def mark_of(matches: Iterable[PlayedMatch], setup: Setup, bot: int) -> Mark:
    """A tie is a half, unless the game's ratings drop ties. The error is over deals, whose matches share cards."""
    points: dict[int, float] = defaultdict(float)
    meetings: dict[int, int] = defaultdict(int)
    faults = opponent_faults = 0
    for match in matches:
        seat = match.seats.index(bot)
        gaps = [
            rank - match.ranks[seat]
            for rank, side in zip(match.ranks, setup.sides, strict=True)
            if side != setup.sides[seat] and (rank != match.ranks[seat] or not setup.game.drops_ties)
        ]
        points[match.deal] += sum(gap > 0 for gap in gaps) + gaps.count(0) / 2
        meetings[match.deal] += len(gaps)
        faults += sum(fault.seat == seat for fault in match.faults)
        opponent_faults += sum(fault.seat != seat for fault in match.faults)
    if not (total := sum(meetings.values())):
        return Mark(0.5, 0.5, len(meetings), faults, opponent_faults)
    score, usual = sum(points.values()) / total, total / len(meetings)
    squares = sum((points[deal] - score * meetings[deal]) ** 2 for deal in meetings)
    # As if one more deal were won and one lost, so that a few deals that all went one way do not look certain.
    squares += usual**2 * (score**2 + (1 - score) ** 2)
    error = min(1.0, _Z * math.sqrt(squares) / total)
    return Mark(round(score, 4), round(error, 4), len(meetings), faults, opponent_faults)
