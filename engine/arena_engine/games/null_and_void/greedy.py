"""Place high cards of different colours. Then win the tricks that raise your piles, and spoil the others."""

from arena_engine.games.null_and_void.rules import COLOURS, PLACE, VALUES, NullAndVoidView
from arena_engine.rng import Rng

MIDDLE = 5.5
LATER_CARD = -3.0  # What each card still to come will do to the trick's winner: the others play to spoil.
KEEPING = 0.15  # High cards win tricks and low ones spoil them: the worth of each step from the middle, per card held.


def choose(view: NullAndVoidView, legal: list[int], rng: Rng) -> int:
    if view.placing:
        started = {card // VALUES for card in view.placed}
        return max(legal, key=lambda move: ((move - PLACE) // VALUES not in started, move % VALUES))

    values = [card % VALUES for card in view.trick]
    to_beat = max(values, default=-1)
    to_come = view.players - 1 - len(values)

    def worth(card: int) -> float:
        if card % VALUES > to_beat:
            holds = ((card % VALUES + 1) / VALUES) ** to_come
            return holds * (_gain(view, view.seat, [card, *view.trick]) + LATER_CARD * to_come)
        best = values.index(to_beat)
        winner = (view.leader + best) % view.players
        gain = _gain(view, winner, [*view.trick[best:], card, *view.trick[:best]])
        if view.teams:
            return gain if winner % 2 == view.seat % 2 else -gain
        return -gain / (view.players - 1)

    return max(legal, key=lambda card: worth(card) - KEEPING * len(legal) * abs(card % VALUES - MIDDLE))


def _gain(view: NullAndVoidView, seat: int, cards: list[int]) -> int:
    """How much `cards`, in this order, would add to a seat's piles."""
    tops = dict(divmod(card, VALUES) for card in cards)
    return sum(value - max(view.tops[seat * COLOURS + colour], 0) for colour, value in tops.items())
