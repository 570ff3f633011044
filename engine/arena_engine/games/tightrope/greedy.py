"""Head for zero sticks, and get rid of very high and very low cards when it costs nothing."""

from bisect import bisect

from arena_engine.games.tightrope.rules import FACE_DOWN, TightropeView
from arena_engine.rng import Rng

EXTREME_CARD = 3.0  # What it is worth, in sticks, to be rid of the highest or lowest card there is.


def choose(view: TightropeView, legal: list[int], rng: Rng) -> int:
    shown = [card for card in view.trick if card != FACE_DOWN]
    highest, lowest = max(shown, default=0), min(shown, default=100)
    to_come = view.players - 1 - len(shown)
    sticks = view.sticks[view.seat]
    cost_of_blue = abs(sticks + view.stake) - abs(sticks) if view.blue_paid else 0
    cost_of_red = abs(sticks - view.stake) - abs(sticks) if view.red_paid else 0

    def cost(card: int) -> float:
        height = bisect(view.unseen, card) / max(len(view.unseen), 1)
        takes_blue = height**to_come if card > highest else 0
        takes_red = (1 - height) ** to_come if card < lowest else 0
        return takes_blue * cost_of_blue + takes_red * cost_of_red - EXTREME_CARD * abs(2 * height - 1)

    return min(legal, key=cost)
