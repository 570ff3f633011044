"""Keep the cards that do you good. Give each other card to whoever it hurts most, or helps least."""

from arena_engine.games.thirteen.cards import (
    ACCEPT,
    ARROW,
    BANK_ONE,
    BUSTS_AT,
    BUSTS_WITH_LIMIT_AT,
    DRAW,
    HAND,
    LIMIT,
    PLUS_SIGNS,
    REFUSE,
)
from arena_engine.games.thirteen.rules import ThirteenView
from arena_engine.rng import Rng

AVERAGE_VALUE = 2
HAND_WORTH = 0.7  # In plus signs.


def choose(view: ThirteenView, legal: list[int], rng: Rng) -> int:
    if view.offered:
        return ACCEPT if _benefit(view, view.seat) > -HAND_WORTH else REFUSE
    if view.seat in legal and _benefit(view, view.seat) > 0:
        return view.seat
    return min(legal, key=lambda seat: (seat == view.seat, _benefit(view, seat)))


def _benefit(view: ThirteenView, seat: int) -> float:
    """What the face-up card is worth to a seat, in plus signs."""
    card, row = view.card, view.rows[seat]
    if card >= BANK_ONE:
        return _plus_signs(card)
    if card == HAND:
        return HAND_WORTH
    after = row[:-1] if card == ARROW else [*row, card]
    to_draw = AVERAGE_VALUE if DRAW <= card < ARROW else 0
    return _prospects(after, to_draw) - _prospects(row, 0)


def _prospects(row: list[int], to_draw: int) -> float:
    """The row's plus signs and one more to come, less the risk of losing them, which grows as the row fills."""
    limit = BUSTS_WITH_LIMIT_AT if LIMIT in row else BUSTS_AT
    filled = min((sum(card % 10 for card in row) + to_draw) / limit, 1)
    return (sum(map(_plus_signs, row)) + 1) * (1 - filled**2)


def _plus_signs(card: int) -> int:
    return PLUS_SIGNS[card // 10]
