"""Twist whenever you can, lay a card that gives nothing away, and take the row only when you must."""

from arena_engine.games.take_that.moves import MIRROR, TAKE, TWIST
from arena_engine.games.take_that.rules import TakeThatView
from arena_engine.rng import Rng

MIDDLE = 55


def choose(view: TakeThatView, legal: list[int], rng: Rng) -> int:
    def preference(move: int) -> tuple[bool, bool, bool, int]:
        safe = MIRROR[move % TWIST] not in view.unseen
        # A card near either end has fewer that can follow it.
        return move > TWIST, move != TAKE, safe, abs(move % TWIST - MIDDLE)

    return max(legal, key=preference)
